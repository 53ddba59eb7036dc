// Orders triangles and vertices, for the GPU and for compression.
//
// The codec stores each vertex as its difference from the one before. Where hard edges split most vertices, as in
// flat-shaded art, the usual order stores each position and its skin weights four to six times over, far apart. With
// those copies side by side they cost next to nothing, though the indices and the normals cost more. In a building, the
// faces that look one way do best side by side: they repeat their normal, one coordinate, and often their steps in
// position and UV. Which order wins depends on the mesh, so each is tried.
#include "geometry/vertex_order.h"

#include <algorithm>
#include <tuple>

#include <meshoptimizer.h>

#include "core/first_equal.h"
#include "geometry/weld.h"
#include "model/bounds.h"
#include "model/quantise.h"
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

// Triangles that share vertices form an island, which goes by one of those vertices.
DisjointSets islandsOf(const std::vector<uint32_t>& indices, size_t vertexCount) {
  DisjointSets islands(vertexCount);
  for (size_t i = 0; i < indices.size(); ++i) islands.join(indices[i], indices[i - i % 3]);
  return islands;
}

// The place on a Z-order curve through the box, in 48 bits.
uint64_t curvePlaceOf(const glm::vec3& position, const Bounds& box) {
  const glm::vec3 size = box.size();
  const glm::vec3 share = (position - box.min) / std::max({size.x, size.y, size.z});
  uint64_t place = 0;
  for (int k = 0; k < 3; ++k) {
    auto bits = static_cast<uint64_t>(share[k] > 0 ? std::min(share[k], 1.0f) * UINT16_MAX : 0);
    bits = (bits | bits << 16) & 0x0000FF0000FF;
    bits = (bits | bits << 8) & 0x00F00F00F00F;
    bits = (bits | bits << 4) & 0x0C30C30C30C3;
    place = place << 1 | ((bits | bits << 2) & 0x249249249249);
  }
  return place;
}

// Sorts whole islands along a curve through space, and with `byNormal` first by the way they face. Each keeps the
// order of its triangles, which suits the GPU's cache.
std::vector<uint32_t> orderIslands(const Primitive& primitive, const std::vector<uint32_t>& indices, bool byNormal) {
  DisjointSets islands = islandsOf(indices, primitive.vertexCount());
  Bounds box;
  for (const glm::vec3& position : primitive.positions) box.add(position);
  std::vector<uint32_t> starts(primitive.vertexCount(), kNoIndex);
  std::vector<std::tuple<uint64_t, uint32_t, uint32_t>> ranked;  // its island's key and first corner, and its own
  for (uint32_t corner = 0; corner < indices.size(); corner += 3) {
    uint32_t& start = starts[islands.find(indices[corner])];
    if (start != kNoIndex) {
      ranked.emplace_back(std::get<0>(ranked[start / 3]), start, corner);
      continue;
    }
    uint64_t facing = 0;
    const glm::vec2 point = byNormal ? toOctahedral(primitive.normals[indices[corner]]) : glm::vec2(0);
    for (const float part : {point.x, point.y})
      facing = facing << 8 | static_cast<uint64_t>(std::abs(part) <= 1 ? part * 127 + 127.5f : 0);
    ranked.emplace_back(facing << 48 | curvePlaceOf(primitive.positions[indices[corner]], box), start = corner, corner);
  }
  std::ranges::sort(ranked);
  std::vector<uint32_t> ordered;
  for (const auto& [key, start, corner] : ranked) ordered.insert(ordered.end(), &indices[corner], &indices[corner] + 3);
  return ordered;
}

// Walks the surface across its seams, and takes each small island of triangles whole when the walk first touches it.
std::vector<uint32_t> orderAlongSurface(const std::vector<uint32_t>& indices, const std::vector<uint32_t>& places) {
  constexpr uint32_t kSmallIsland = 32;
  const size_t count = indices.size() / 3;
  std::vector<uint32_t> joined;
  DisjointSets islands = islandsOf(indices, places.size());
  for (const uint32_t index : indices) joined.push_back(places[index]);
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

struct Order {
  std::vector<uint32_t> indices;
  bool joinsCopies = false;  // of a vertex that hard edges or seams split
};

// Tries each on the same triangles: those that come first in the last order, which must keep neighbours together.
const Order& smallestOrder(const Primitive& primitive, const std::vector<Order>& orders, const PrimitiveSize& sizeOf) {
  // A part of a large mesh tells as much as all of it.
  constexpr size_t kMostTriedCorners = 3 * size_t{8192};
  // A lesser gain than one part in this is lost again once the primitive shares its streams with others.
  constexpr size_t kFewestGained = 64;
  std::vector<bool> tried(primitive.vertexCount());
  for (size_t i = 0; i < std::min(primitive.indices.size(), kMostTriedCorners); ++i)
    tried[orders.back().indices[i]] = true;
  const Order* best = nullptr;
  size_t least = SIZE_MAX;
  for (const Order& order : orders) {
    std::vector<uint32_t> indices;
    for (size_t at = 0; at < order.indices.size(); at += 3) {
      const std::span face(&order.indices[at], 3);
      if (tried[face[0]] && tried[face[1]] && tried[face[2]]) indices.insert(indices.end(), face.begin(), face.end());
    }
    // Morphs follow the positions, and are left out to save time.
    Primitive sample = partOf(primitive, indices).primitive;
    orderVertices(sample, order.joinsCopies ? firstAtSamePlace(sample.positions) : std::vector<uint32_t>());
    if (const size_t size = sizeOf(sample); size < least - least / kFewestGained) {
      least = size;
      best = &order;
    }
  }
  return *best;
}

void orderPrimitive(Primitive& primitive, bool keepsTriangleOrder, const PrimitiveSize& sizeOf) {
  // Below these there is too little to gain.
  constexpr double kFewestCopies = 1.15;
  constexpr size_t kFewestVertices = 48;
  const std::vector<uint32_t> places = sizeOf ? firstAtSamePlace(primitive.positions) : std::vector<uint32_t>();
  size_t distinct = 0;
  for (size_t vertex = 0; vertex < places.size(); ++vertex) distinct += places[vertex] == vertex;
  const bool hasCopies = places.size() >= kFewestVertices &&
                         static_cast<double>(places.size()) >= kFewestCopies * static_cast<double>(distinct);
  std::vector<Order> orders{{primitive.indices}};
  if (!keepsTriangleOrder) orderTriangles(orders[0].indices, primitive.vertexCount());
  if (hasCopies && keepsTriangleOrder) orders.push_back({primitive.indices, true});
  if (hasCopies && !keepsTriangleOrder) {
    const std::vector<uint32_t> alongSurface = orderAlongSurface(primitive.indices, places);
    orders.push_back({alongSurface});
    orders.push_back({alongSurface, true});
    if (!primitive.normals.empty()) orders.push_back({orderIslands(primitive, orders[0].indices, true)});
    orders.push_back({orderIslands(primitive, orders[0].indices, false)});
  }
  const Order& best = hasCopies ? smallestOrder(primitive, orders, sizeOf) : orders[0];
  primitive.indices = best.indices;
  orderVertices(primitive, best.joinsCopies ? places : std::vector<uint32_t>());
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
