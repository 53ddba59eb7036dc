#include "model/mesh.h"

#include <algorithm>

namespace smelt {
namespace {

template <class T>
std::vector<T> gathered(const SharedArray<T>& stream, std::span<const uint32_t> sources, size_t width = 1) {
  std::vector<T> values;
  if (stream.empty()) return values;
  values.reserve(sources.size() * width);
  for (const uint32_t source : sources) {
    for (size_t k = 0; k < width; ++k) values.push_back(stream[source * width + k]);
  }
  return values;
}

}  // namespace

void gatherVertices(Primitive& primitive, std::span<const uint32_t> sources) {
  forEachVertexStream(primitive, [&](auto& stream, size_t width) { stream = gathered(stream, sources, width); });
  gatherTargets(primitive.targets, sources);
}

PrimitivePart partOf(const Primitive& whole, std::span<const uint32_t> indices) {
  std::vector<uint32_t> used(indices.begin(), indices.end());
  std::ranges::sort(used);
  used.erase(std::unique(used.begin(), used.end()), used.end());
  Primitive part;
  for (const uint32_t index : indices) part.indices.push_back(std::ranges::lower_bound(used, index) - used.begin());
  part.positions = gathered(whole.positions, used);
  part.normals = gathered(whole.normals, used);
  part.tangents = gathered(whole.tangents, used);
  for (const auto& set : whole.uvs) part.uvs.push_back(gathered(set, used));
  for (const ColorSet& set : whole.colors) part.colors.push_back({gathered(set.values, used), set.hasAlpha});
  for (const InfluenceSet& set : whole.influences)
    part.influences.push_back({gathered(set.joints, used), gathered(set.weights, used)});
  for (const NamedStream& stream : whole.custom)
    part.custom.push_back({stream.name, stream.components, gathered(stream.values, used, stream.components)});
  return {std::move(part), std::move(used)};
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
