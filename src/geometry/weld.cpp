#include "geometry/weld.h"

#include <array>

#include "core/first_equal.h"
#include "platform/bytes.h"

namespace smelt {

void weld(Primitive& primitive) {
  struct Stream {
    const char* data;
    size_t stride;
    std::string_view at(size_t vertex) const { return {data + vertex * stride, stride}; }
  };
  std::vector<Stream> streams;
  const auto add = [&](const auto& values, size_t width) {
    streams.push_back({asText(bytesOf(values)).data(), width * sizeof(values[0])});
  };
  forEachVertexStream(primitive, add);
  const std::vector<uint32_t> morphs = primitive.targets.empty() ? std::vector<uint32_t>() : morphClassesOf(primitive);
  if (!morphs.empty()) add(morphs, 1);
  const auto hash = [&](size_t vertex) {
    size_t mixed = 0;
    for (const Stream& stream : streams) mixed = mixed * 31 + std::hash<std::string_view>()(stream.at(vertex));
    return mixed;
  };
  const std::vector<uint32_t> first = firstEqual(primitive.vertexCount(), hash, [&](size_t a, size_t b) {
    return std::ranges::all_of(streams, [&](const Stream& stream) { return stream.at(a) == stream.at(b); });
  });
  for (uint32_t& index : primitive.indices) index = first[index];
  dropUnusedVertices(primitive);
}

void weld(Model& model) {
  for (Mesh& mesh : model.meshes) {
    for (Primitive& primitive : mesh.primitives) weld(primitive);
  }
}

std::vector<uint32_t> firstAtSamePlace(std::span<const glm::vec3> positions) {
  const auto hash = [&](size_t i) {
    const std::array<glm::vec3, 1> position{positions[i] + 0.0f};  // which makes a negative zero positive
    return std::hash<std::string_view>()(asText(bytesOf(position)));
  };
  return firstEqual(positions.size(), hash, [&](size_t a, size_t b) {
    return positions[a] == positions[b] ||
           asText(bytesOf(positions.subspan(a, 1))) == asText(bytesOf(positions.subspan(b, 1)));
  });
}

void unweld(Primitive& primitive) {
  gatherVertices(primitive, primitive.indices);
  std::iota(primitive.indices.begin(), primitive.indices.end(), 0U);
}

}  // namespace smelt
