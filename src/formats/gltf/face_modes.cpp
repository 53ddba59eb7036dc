#include "formats/gltf/face_modes.h"

#include <array>

namespace smelt::gltf {
namespace {

std::vector<uint32_t> toList(const std::vector<uint32_t>& indices, size_t mode) {
  std::vector<uint32_t> list;
  for (size_t i = mode < kTriangles ? 1 : 2; i < indices.size(); ++i) {
    if (mode < kTriangles) {
      list.insert(list.end(), {indices[i - 1], indices[i]});
    } else if (mode == kTriangleStrip && i % 2) {
      list.insert(list.end(), {indices[i - 1], indices[i - 2], indices[i]});
    } else {
      list.insert(list.end(), {indices[mode == kTriangleFan ? 0 : i - 2], indices[i - 1], indices[i]});
    }
  }
  if (mode == kLineLoop && !list.empty()) list.insert(list.end(), {indices.back(), indices.front()});
  return list;
}

}  // namespace

void unpackFaces(Primitive& primitive, size_t mode) {
  using enum Packing;
  static constexpr std::array kPackings{List, List, Loop, Strip, List, Strip, Fan};
  primitive.topology = mode == kPoints ? Topology::Points : mode < kTriangles ? Topology::Lines : Topology::Triangles;
  primitive.packing = kPackings[mode];
  if (primitive.packing != List) primitive.indices = toList(primitive.indices, mode);
}

PackedFaces packFaces(const Primitive& primitive) {
  const size_t corners = cornersOf(primitive.topology);
  const size_t listMode = std::array{kPoints, kLines, kTriangles}[corners - 1];
  if (primitive.packing == Packing::List) return {listMode};

  // The first face, then the last corner of each further one.
  const std::vector<uint32_t>& list = primitive.indices;
  PackedFaces packed{.indices = {list.begin(), list.begin() + corners - 1}};
  for (size_t i = corners - 1; i < list.size(); i += corners) packed.indices.push_back(list[i]);
  if (primitive.packing == Packing::Loop) packed.indices.pop_back();
  packed.mode = primitive.packing == Packing::Loop  ? kLineLoop
                : primitive.packing == Packing::Fan ? kTriangleFan
                : listMode == kLines                ? kLineStrip
                                                    : kTriangleStrip;
  return toList(packed.indices, packed.mode) == list ? packed : PackedFaces{listMode};
}

}  // namespace smelt::gltf
