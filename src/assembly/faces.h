#pragma once

#include <map>
#include <span>
#include <vector>

#include "model/model.h"

namespace smelt {

inline size_t faceCount(const Primitive& primitive) { return primitive.indices.size() / cornersOf(primitive.topology); }

inline size_t faceCount(const Model& model) {
  size_t count = 0;
  for (const Mesh& mesh : model.meshes) {
    for (const Primitive& primitive : mesh.primitives) count += faceCount(primitive);
  }
  return count;
}

/// By mesh and primitive, each vertex's new number or kNoIndex. Empty for a primitive that went.
using VertexNumbers = std::map<std::pair<MeshId, uint32_t>, std::vector<uint32_t>>;

/// Removes the faces, whose numbers must rise, with the vertices and primitives that only they used.
/// A mesh may be left empty.
VertexNumbers removeFaces(Model& model, std::span<const uint32_t> faces);

}  // namespace smelt
