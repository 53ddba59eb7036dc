// The simplifier's main loop; ../simplify.cpp gives the whole method.
//
// Each edge is queued with a quick estimate of its cost, from edge_plan.cpp: the sum of its ends' quadrics, at the best
// place for the merged vertex. When it reaches the front, `attempt` adds the costs that need the surrounding triangles,
// and puts it back if that makes it dearer than the edges now being taken. An entry is never removed from the queue.
// Instead each vertex counts its changes, and an entry with an old count is skipped.
//
// An edge that would flip a triangle, or has too many around it, is postponed. One that is past the error limit, or
// would leave its primitive too few triangles, is dropped, and is queued again only if one of its ends changes.
//
// A vertex's fan is the corners of all the triangles around it. An edge's sides are the triangles that hold the edge.
#include "geometry/simplify/collapser.h"

#include <algorithm>
#include <cassert>

#include "geometry/simplify/weights.h"
#include "geometry/triangle_tree.h"

namespace smelt::simplify {
namespace {

constexpr size_t kMinFacesInPart = 12;  // a box stays a box
// A face that would turn by more than about 84 degrees counts as flipped.
constexpr float kFlipCosine = 0.1f;
// A triangle whose height is below this share of its base has no direction that could flip.
constexpr float kSliverHeight = 1e-5f;
// A collapse inside a regular mesh keeps eight triangles. With fewer than this, it is at a tip or on a small piece.
constexpr size_t kRegularFan = 6;
// The share of the queued edges that a round covers while nearly all triangles have yet to go.
constexpr double kRoundShare = 0.8;

// A face's corners are 3f, 3f + 1 and 3f + 2, so the third is what the other two lack of their sum.
uint32_t thirdCorner(uint32_t a, uint32_t b) {
  assert(a != b && a / 3 == b / 3);
  return 9 * (a / 3) + 3 - a - b;
}

}  // namespace

Collapser::Collapser(Surface& surface, const SimplifyOptions& options)
    : surface_(surface), options_(options), queue_(surface.vertices.size()), slots_(surface.vertices.size()) {
  for (Vertex& vertex : surface.vertices) vertex.locked |= options.lockBorders && vertex.onBorder;
  for (uint32_t vertex = 0; vertex < surface.vertices.size(); ++vertex) {
    if (surface.vertices[vertex].faceCount > kLargestFan) continue;
    gatherFan(vertex, firstFan_);
    for (const Neighbour& neighbour : findNeighbours(firstFan_)) {
      if (neighbour.vertex > vertex || surface.vertices[neighbour.vertex].faceCount > kLargestFan)
        enqueue(vertex, neighbour);
    }
  }
  flushPlans();
}

// Also unlinks the removed faces that it passes.
void Collapser::gatherFan(uint32_t vertex, std::vector<uint32_t>& fan) {
  fan.clear();
  for (uint32_t* link = &surface_.vertices[vertex].firstCorner; *link != kNoIndex;) {
    if (surface_.faces[*link / 3].removed) {
      *link = surface_.corners[*link].next;
    } else {
      fan.push_back(*link);
      link = &surface_.corners[*link].next;
    }
  }
}

void Collapser::findSides(const std::vector<uint32_t>& fan, uint32_t other) {
  sides_.clear();
  for (const uint32_t corner : fan) {
    for (const uint32_t far : {nextInFace(corner), previousInFace(corner)}) {
      if (surface_.corners[far].vertex == other) sides_.push_back({corner, far});
    }
  }
}

std::span<const Collapser::Neighbour> Collapser::findNeighbours(const std::vector<uint32_t>& fan) {
  static_assert(2 * kLargestFan <= UINT8_MAX);
  assert(fan.size() <= kLargestFan);
  uint8_t count = 0;
  for (const uint32_t corner : fan) {
    for (const uint32_t far : {nextInFace(corner), previousInFace(corner)}) {
      const uint32_t vertex = surface_.corners[far].vertex;
      uint8_t& slot = slots_[vertex];
      const bool isKnown = (slot < count) & (neighbours_[slot].vertex == vertex);
      slot = isKnown ? slot : count;
      count += !isKnown;
      Neighbour& neighbour = neighbours_[slot];
      neighbour.vertex = vertex;
      neighbour.sideCount = 1 + isKnown;
      neighbour.sides[isKnown] = {corner, far};
    }
  }
  return std::span(neighbours_).first(count);
}

// The edge reaches the queue with the next flushPlans.
void Collapser::enqueue(uint32_t first, const Neighbour& neighbour) {
  if (surface_.vertices[first].locked && surface_.vertices[neighbour.vertex].locked) {
    metLockedBorder_ = true;
    return;
  }
  startPlan(surface_, first, neighbour.vertex, std::span(neighbour.sides).first(neighbour.sideCount),
            plans_[planCount_++]);
  if (planCount_ == plans_.size()) flushPlans();
}

void Collapser::flushPlans() {
  const std::span plans = std::span(plans_).first(std::exchange(planCount_, 0));
  if (!plans.empty()) finishPlans(surface_, plans);
  for (const EdgePlan& plan : plans) {
    queue_.push(
        {plan.first, plan.second, surface_.vertices[plan.first].version + surface_.vertices[plan.second].version},
        EdgeQueue::bucketOf(plan.cost));
  }
}

bool Collapser::emptiesAPart() const {
  return std::ranges::any_of(sides_, [&](const EdgeSide& side) {
    return surface_.parts[surface_.faces[side.first / 3].part].faceCount < kMinFacesInPart + sides_.size();
  });
}

// Whether a side reaches a locked vertex that no remaining face joins to the merged one, as at the end of a locked
// border.
bool Collapser::losesLockedEdge() const {
  return std::ranges::any_of(sides_, [&](const EdgeSide& side) {
    const uint32_t tip = surface_.corners[thirdCorner(side.first, side.second)].vertex;
    return surface_.vertices[tip].locked && std::ranges::none_of(kept_, [&](uint32_t corner) {
             return surface_.corners[nextInFace(corner)].vertex == tip ||
                    surface_.corners[previousInFace(corner)].vertex == tip;
           });
  });
}

// A flat-shaded face takes the normal of its new plane, which no wedge knows of. So its turning is paid for here.
std::optional<float> Collapser::shadingCost(const EdgePlan& plan) const {
  float cost = 0;
  for (const uint32_t corner : kept_) {
    const glm::vec3& next = surface_.positionAt(nextInFace(corner));
    const glm::vec3 opposite = surface_.positionAt(previousInFace(corner)) - next;
    const glm::vec3 before = glm::cross(opposite, surface_.positionAt(corner) - next);
    const glm::vec3 after = glm::cross(opposite, plan.position - next);
    const float lengthBefore = glm::length(before);
    const float lengthAfter = glm::length(after);
    if (lengthBefore <= kSliverHeight * glm::dot(opposite, opposite)) continue;
    const float along = glm::dot(before, after) / lengthBefore;
    if (along <= kFlipCosine * lengthAfter) return std::nullopt;
    // Area times the squared change of the unit normal.
    if (surface_.faces[corner / 3].flat) cost += (lengthAfter - along) * kNormalLength * kNormalLength;
  }
  return cost;
}

// A quadric measures the distance to endless planes, so it sees no error when a limb shortens along itself or a small
// piece vanishes. This measures from the points that go to the nearest triangle that stays.
float Collapser::lostSurfaceCost(const EdgePlan& plan) const {
  const Vertex& a = surface_.vertices[plan.first];
  const Vertex& b = surface_.vertices[plan.second];
  const auto lost = [&](const glm::vec3& point) {
    float nearest = INFINITY;
    for (const uint32_t corner : kept_) {
      nearest = std::min(nearest, distanceSquared(point, plan.position, surface_.positionAt(nextInFace(corner)),
                                                  surface_.positionAt(previousInFace(corner))));
    }
    const glm::vec3 span = a.position - b.position;
    return kept_.empty() ? std::max(glm::dot(span, span), glm::dot(point - plan.position, point - plan.position))
                         : nearest;
  };
  float cost = a.area * lost(a.position) + b.area * lost(b.position);
  for (const EdgeSide& side : sides_) {
    const uint32_t face = side.first / 3;
    const Vertex& tip = surface_.vertices[surface_.corners[thirdCorner(side.first, side.second)].vertex];
    cost += tip.faceCount <= sides_.size() ? tip.area * lost(tip.position) : 0;
    cost += glm::length(surface_.normalOf(face)) / 2 * lost((a.position + b.position + tip.position) / 3.0f);
  }
  return kLostShare * cost;
}

void Collapser::attempt(QueuedEdge edge) {
  const Vertex& a = surface_.vertices[edge.first];
  const Vertex& b = surface_.vertices[edge.second];
  if (a.version + b.version != edge.versions) return;
  // An edge that cannot go now may be able to once its neighbours have, so it comes back at twice the cost.
  const auto postpone = [&] { queue_.push(edge, queue_.current() + EdgeQueue::kBucketsPerDoubling); };
  if (a.faceCount + b.faceCount > kLargestFan) return postpone();
  gatherFan(edge.first, firstFan_);
  findSides(firstFan_, edge.second);
  if (sides_.empty() || emptiesAPart()) return;
  gatherFan(edge.second, secondFan_);
  kept_.clear();
  for (const std::vector<uint32_t>* fan : {&firstFan_, &secondFan_}) {
    std::ranges::copy_if(*fan, std::back_inserter(kept_), [&](uint32_t corner) {
      return std::ranges::none_of(sides_, [&](const EdgeSide& side) { return side.first / 3 == corner / 3; });
    });
  }

  if ((a.locked || b.locked) && losesLockedEdge()) return;
  EdgePlan planned;
  startPlan(surface_, edge.first, edge.second, sides_, planned);
  finishPlans(surface_, {&planned, 1});
  const std::optional<float> shading = shadingCost(planned);
  if (!shading) return postpone();
  const bool rough = a.rough || b.rough || kept_.size() < kRegularFan;
  const float distanceCost = planned.cost + (rough ? lostSurfaceCost(planned) : 0);
  // The cost is squared distance times area, so the limit is turned into the same unit. It therefore bounds the root
  // mean square over that area, and not the farthest point. The quadrics' share includes the attributes.
  const double limit = options_.maxError * surface_.parts[surface_.faces[sides_[0].first / 3].part].radius;
  if (distanceCost > limit * limit * (a.area + b.area) && a.area + b.area > 0) {
    metErrorLimit_ = true;
    return;
  }
  const size_t bucket = EdgeQueue::bucketOf(distanceCost + *shading);
  if (bucket > queue_.current()) return queue_.push(edge, bucket);
  if (a.area + b.area > 0) worstError_ = std::max(worstError_, (planned.cost + *shading) / (a.area + b.area));
  collapse(planned);
}

// Moves every wedge of both ends to the new place. Only two that meet on a side become one, so a seam stays a seam.
void Collapser::mergeWedges(Layer& layer, const EdgePlan& plan) {
  std::vector<uint32_t>& wedges = layer.wedgeOfCorner;
  scratch_.clear();
  for (const std::vector<uint32_t>* fan : {&firstFan_, &secondFan_}) {
    for (const uint32_t corner : *fan) {
      if (wedges[corner] == kNoIndex || std::ranges::count(scratch_, wedges[corner])) continue;
      const Float4 offset = toLanes(plan.position - surface_.positionAt(corner));
      for (Float4& channel : layer.of(scratch_.emplace_back(wedges[corner]))) channel += dotInLast(channel, offset);
    }
  }
  for (const EdgeSide& side : sides_) {
    const uint32_t into = wedges[side.first];
    const uint32_t from = wedges[side.second];
    if (into == from) continue;
    const float weight = layer.weights[into] += layer.weights[from];
    const float share = weight > 0 ? layer.weights[from] / weight : 0.5f;
    for (uint32_t k = 0; k < layer.width; ++k) layer.of(into)[k] += (layer.of(from)[k] - layer.of(into)[k]) * share;
    for (const std::vector<uint32_t>* fan : {&firstFan_, &secondFan_}) {
      for (const uint32_t corner : *fan) wedges[corner] = wedges[corner] == from ? into : wedges[corner];
    }
  }
}

void Collapser::collapse(const EdgePlan& plan) {
  assert(!sides_.empty() && plan.first != plan.second);
  assert(surface_.mergedInto[plan.first] == kNoIndex && surface_.mergedInto[plan.second] == kNoIndex);
  for (Layer& layer : surface_.layers) mergeWedges(layer, plan);
  for (const EdgeSide& side : sides_) {
    Face& face = surface_.faces[side.first / 3];
    face.removed = true;
    --surface_.parts[face.part].faceCount;
    surface_.triangles -= surface_.parts[face.part].uses;
    for (uint32_t k = 0; k < 3; ++k) --surface_.vertices[surface_.corners[side.first / 3 * 3 + k].vertex].faceCount;
  }

  // The first vertex takes over the error, the area and the remaining faces of both.
  Vertex& a = surface_.vertices[plan.first];
  Vertex& b = surface_.vertices[plan.second];
  a.error = plan.error.from(toLanes(plan.position - a.position));
  a.position = plan.position;
  a.area += b.area;
  a.faceCount += std::exchange(b.faceCount, 0);
  a.onBorder |= b.onBorder;
  a.locked |= b.locked;
  a.rough |= b.rough;
  ++a.version;
  ++b.version;
  surface_.mergedInto[plan.second] = plan.first;
  a.firstCorner = b.firstCorner = kNoIndex;
  for (const uint32_t corner : kept_) surface_.corners[corner] = {plan.first, std::exchange(a.firstCorner, corner)};
  assert(a.faceCount == kept_.size());
  // The new versions have outdated all of their edges, which are queued again at their new costs.
  for (const Neighbour& neighbour : findNeighbours(kept_)) enqueue(plan.first, neighbour);
  flushPlans();
}

void Collapser::prefetchVertices(size_t first, size_t count) const {
  const std::span vertices =
      std::span(surface_.vertices).subspan(first, std::min(count, surface_.vertices.size() - first));
  for (const Vertex& vertex : vertices) {
    __builtin_prefetch(&vertex);
    if (vertex.firstCorner == kNoIndex) continue;
    __builtin_prefetch(&surface_.corners[vertex.firstCorner]);
    __builtin_prefetch(&surface_.faces[vertex.firstCorner / 3]);
    for (const Layer& layer : surface_.layers) {
      const uint32_t wedge = layer.wedgeOfCorner[vertex.firstCorner];
      if (wedge == kNoIndex) continue;
      __builtin_prefetch(&layer.weights[wedge]);
      __builtin_prefetch(layer.of(wedge).data());
    }
  }
}

SimplifyStop Collapser::run(size_t target) {
  while (surface_.triangles > target) {
    const QueuedEdge* edge = queue_.pop();
    if (edge) {
      if (const auto [first, count] = queue_.blockWorthLoading(); count > 0) prefetchVertices(first, count);
      attempt(*edge);
      continue;
    }
    // Rounds shrink as the target nears, so that the last one leaves no block much coarser than the others.
    const double toGo = 1 - static_cast<double>(target) / static_cast<double>(surface_.triangles);
    if (!queue_.startRound(kRoundShare * toGo)) {
      return metErrorLimit_     ? SimplifyStop::ErrorLimit
             : metLockedBorder_ ? SimplifyStop::LockedBorders
                                : SimplifyStop::FewestTriangles;
    }
  }
  return SimplifyStop::Ratio;
}

}  // namespace smelt::simplify
