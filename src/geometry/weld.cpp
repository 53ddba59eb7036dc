#include "geometry/weld.h"

#include "core/bytes.h"
#include "core/first_equal.h"

namespace smelt {

void weld(Primitive& primitive) {
  struct Stream {
    const char* data;
    size_t stride;
    std::string_view at(size_t vertex) const { return {data + vertex * stride, stride}; }
  };
  std::vector<Stream> streams;
  forEachStream(primitive, [&](const auto& values, size_t width) {
    streams.push_back({asText(bytesOf(values)).data(), width * sizeof(values[0])});
  });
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

}  // namespace smelt
