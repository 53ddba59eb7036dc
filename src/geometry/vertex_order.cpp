// Orders triangles and vertices, for the GPU and for compression.
//
// The codec stores each vertex as its difference from the one before. Where hard edges split most vertices, as in
// flat-shaded art, the usual order stores each position and its skin weights four to six times over, far apart. With
// those copies side by side they cost next to nothing, though the indices and the normals cost more. Which order wins
// depends on the mesh, so both are tried.
#include "geometry/vertex_order.h"

#include <algorithm>

#include <meshoptimizer.h>

#include "core/first_equal.h"
#include "geometry/weld.h"
#include "platform/parallel.h"

namespace smelt {
namespace {

// meshoptimizer's best order takes time quadratic in the triangles at one vertex. Its order for a FIFO cache does not.
void orderTriangles(std::vector<uint32_t>& indices, size_t vertexCount) {
  constexpr uint32_t kLargestFan = 1024;
  constexpr unsigned kCacheSize = 16;
  std::vector<uint32_t> fans(vertexCount);
  if (std::ranges::any_of(indices, [&](uint32_t vertex) { return ++fans[vertex] > kLargestFan; })) {
    meshopt_optimizeVertexCacheFifo(indices.data(), indices.data(), indices.size(), vertexCount, kCacheSize);
  } else {
    meshopt_optimizeVertexCacheStrip(indices.data(), indices.data(), indices.size(), vertexCount);
  }
}

// Walks the surface across its seams, and takes each small island of triangles whole when the walk first touches it.
std::vector<uint32_t> orderAlongSurface(const std::vector<uint32_t>& indices, const std::vector<uint32_t>& places) {
  constexpr uint32_t kSmallIsland = 32;
  const size_t count = indices.size() / 3;
  std::vector<uint32_t> joined;
  DisjointSets islands(places.size());
  for (size_t i = 0; i < indices.size(); ++i) {
    joined.push_back(places[indices[i]]);
    islands.join(indices[i], indices[i - i % 3]);
  }
  std::vector<uint32_t> walk = joined;
  orderTriangles(walk, places.size());

  // The optimiser returns corners and not triangles, so each is looked up again. Equal ones are chained together.
  joined.insert(joined.end(), walk.begin(), walk.end());
  const std::vector<uint32_t> equal = firstEqual(
      2 * count,
      [&](size_t i) {
        return (joined[3 * i] * uint64_t{1'000'003} + joined[3 * i + 1]) * 998'244'353 + joined[3 * i + 2];
      },
      [&](size_t a, size_t b) { return std::equal(&joined[3 * a], &joined[3 * a] + 3, &joined[3 * b]); });
  std::vector<uint32_t> waiting(count, kNoIndex);
  std::vector<uint32_t> next(count);
  std::vector<uint32_t> sizes(places.size());
  for (auto face = static_cast<uint32_t>(count); face-- > 0;) {
    next[face] = std::exchange(waiting[equal[face]], face);
    ++sizes[islands.find(indices[3 * size_t{face}])];
  }
  std::vector<uint32_t> reached(places.size(), kNoIndex);
  std::vector<std::array<uint32_t, 3>> ranked;  // its island's rank, its own, and the triangle
  for (uint32_t step = 0; step < count; ++step) {
    uint32_t& first = waiting[equal[count + step]];
    const uint32_t face = std::exchange(first, next[first]);
    const uint32_t island = islands.find(indices[3 * size_t{face}]);
    reached[island] = std::min(reached[island], step);
    ranked.push_back({sizes[island] <= kSmallIsland ? reached[island] : step, step, face});
  }
  std::ranges::sort(ranked);
  std::vector<uint32_t> ordered;
  for (const auto& [island, step, face] : ranked)
    ordered.insert(ordered.end(), &indices[3 * size_t{face}], &indices[3 * size_t{face}] + 3);
  return ordered;
}

// Numbers the vertices by first use. With `places`, a vertex brings along all that are at its place.
void orderVertices(Primitive& primitive, const std::vector<uint32_t>& places = {}) {
  std::vector<uint32_t> ranks(primitive.vertexCount(), kNoIndex);
  std::vector<uint32_t> sources;
  for (const uint32_t index : primitive.indices) {
    if (ranks[index] != kNoIndex) continue;
    ranks[index] = static_cast<uint32_t>(sources.size());
    sources.push_back(index);
  }
  if (!places.empty()) {
    std::vector<uint32_t> earliest(places.size(), kNoIndex);
    for (const uint32_t vertex : sources) earliest[places[vertex]] = std::min(earliest[places[vertex]], ranks[vertex]);
    std::ranges::stable_sort(sources, {}, [&](uint32_t vertex) { return earliest[places[vertex]]; });
    for (uint32_t rank = 0; rank < sources.size(); ++rank) ranks[sources[rank]] = rank;
  }
  for (uint32_t& index : primitive.indices) index = ranks[index];
  gatherVertices(primitive, sources);
}

void orderPrimitive(Primitive& primitive, bool keepsTriangleOrder, const PrimitiveSize& sizeOf) {
  // Below these there is too little to gain, and the first part of a large mesh tells as much as all of it.
  constexpr double kFewestCopies = 1.15;
  constexpr size_t kFewestVertices = 48;
  constexpr size_t kMostTriedCorners = 3 * size_t{8192};
  const std::vector<uint32_t> places = sizeOf ? firstAtSamePlace(primitive.positions) : std::vector<uint32_t>();
  size_t distinct = 0;
  for (size_t vertex = 0; vertex < places.size(); ++vertex) distinct += places[vertex] == vertex;
  const bool hasCopies = places.size() >= kFewestVertices &&
                         static_cast<double>(places.size()) >= kFewestCopies * static_cast<double>(distinct);
  std::array<std::vector<uint32_t>, 2> orders{primitive.indices};
  if (hasCopies) orders[1] = keepsTriangleOrder ? orders[0] : orderAlongSurface(primitive.indices, places);
  if (!keepsTriangleOrder) orderTriangles(orders[0], primitive.vertexCount());

  size_t best = 0;
  size_t least = SIZE_MAX;
  for (size_t choice = 0; hasCopies && choice < 3; ++choice) {
    // Morphs follow the positions, and are left out to save time.
    std::vector<MorphTarget> targets = std::exchange(primitive.targets, {});
    const std::span<const uint32_t> order = orders[choice > 0];
    Primitive sample = partOf(primitive, order.first(std::min(order.size(), kMostTriedCorners))).primitive;
    primitive.targets = std::move(targets);
    orderVertices(sample, choice == 2 ? firstAtSamePlace(sample.positions) : std::vector<uint32_t>());
    if (const size_t size = sizeOf(sample); size < least) {
      least = size;
      best = choice;
    }
  }
  primitive.indices = std::move(orders[best > 0]);
  orderVertices(primitive, best == 2 ? places : std::vector<uint32_t>());
}

}  // namespace

void optimiseVertexOrder(Model& model, const PrimitiveSize& sizeOf) {
  std::vector<Primitive*> primitives;
  for (Mesh& mesh : model.meshes) {
    for (Primitive& primitive : mesh.primitives) {
      if (primitive.topology == Topology::Triangles) primitives.push_back(&primitive);
    }
  }
  parallelFor(primitives.size(), [&](size_t i) {
    const MaterialId material = primitives[i]->material;
    orderPrimitive(*primitives[i], material && model.materials[material].alphaMode == AlphaMode::Blend, sizeOf);
  });
}

}  // namespace smelt
