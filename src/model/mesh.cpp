#include "model/mesh.h"

#include <algorithm>

namespace smelt {

void gatherVertices(Primitive& primitive, std::span<const uint32_t> sources) {
  forEachStream(primitive, [&]<class Stream>(Stream& stream, size_t width) {
    Stream gathered;
    gathered.reserve(sources.size() * width);
    for (const uint32_t source : sources) {
      for (size_t k = 0; k < width; ++k) gathered.push_back(stream[source * width + k]);
    }
    stream = std::move(gathered);
  });
}

void dropUnusedVertices(Primitive& primitive) {
  std::vector<uint32_t> renumbered(primitive.vertexCount(), kNoIndex);
  for (const uint32_t index : primitive.indices) renumbered[index] = 0;
  std::vector<uint32_t> used;
  for (uint32_t vertex = 0; vertex < renumbered.size(); ++vertex) {
    if (renumbered[vertex] == kNoIndex) continue;
    renumbered[vertex] = static_cast<uint32_t>(used.size());
    used.push_back(vertex);
  }
  if (used.size() == renumbered.size()) return;
  for (uint32_t& index : primitive.indices) index = renumbered[index];
  gatherVertices(primitive, used);
}

size_t triangleCount(const Mesh& mesh) {
  size_t count = 0;
  for (const Primitive& primitive : mesh.primitives) count += primitive.triangleCount();
  return count;
}

}  // namespace smelt
