#pragma once

#include <vector>

#include "model/mesh.h"

/// glTF's strips, fans and loops, to and from the Model's lists.
namespace smelt::gltf {

enum Mode : size_t { kPoints, kLines, kLineLoop, kLineStrip, kTriangles, kTriangleStrip, kTriangleFan };

/// Sets the topology and packing, and turns the indices into a list.
void unpackFaces(Primitive& primitive, size_t mode);

struct PackedFaces {
  size_t mode = kTriangles;
  std::vector<uint32_t> indices;  // empty if the primitive's list is written as it is
};

PackedFaces packFaces(const Primitive& primitive);

}  // namespace smelt::gltf
