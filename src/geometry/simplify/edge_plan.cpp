// What collapsing an edge costs by the quadrics; ../simplify.cpp gives the whole method.
//
// A collapse changes about seven edges, so this runs ten times as often as anything else. Finding the best place is a
// long chain of dependent steps, and is therefore done for four edges at once, each in its own lane.
#include "geometry/simplify/edge_plan.h"

#include <algorithm>
#include <cassert>

namespace smelt::simplify {
namespace {

// Orders the collapses that cost nothing, shortest edge first.
constexpr float kLengthCost = 1e-7f;
// An end of the edge is kept unless the best free place is cheaper by this factor, which rounding cannot explain.
constexpr float kWorthMoving = 1.02f;
// In edge lengths from the edge's middle. Nearly parallel planes meet far away, and a vertex there would be a spike.
constexpr float kMaxStray = 2;

struct FourPoints {
  Float4 x, y, z;

  FourPoints operator+(const FourPoints& other) const { return {x + other.x, y + other.y, z + other.z}; }
  FourPoints operator-(const FourPoints& other) const { return {x - other.x, y - other.y, z - other.z}; }
  FourPoints operator*(Float4 factor) const { return {x * factor, y * factor, z * factor}; }
  Float4 dot(const FourPoints& other) const { return x * other.x + y * other.y + z * other.z; }
};

FourPoints choose(Mask4 mask, const FourPoints& yes, const FourPoints& no) {
  return {mask ? yes.x : no.x, mask ? yes.y : no.y, mask ? yes.z : no.z};
}

struct FourQuadrics {
  FourPoints diagonal, mixed, b;
  Float4 c;

  [[gnu::always_inline]] FourPoints times(const FourPoints& p) const {
    return {diagonal.x * p.x + mixed.x * p.y + mixed.z * p.z, diagonal.y * p.y + mixed.y * p.z + mixed.x * p.x,
            diagonal.z * p.z + mixed.z * p.x + mixed.y * p.y};
  }

  [[gnu::always_inline]] Float4 at(const FourPoints& p) const { return (times(p) + (b + b)).dot(p) + c; }

  // The offset of least error. Along directions in which the error hardly changes, it stays near `start`.
  // It solves Ax = -b. A is singular on a plane or a straight crease, so kStiffness is added to its diagonal first.
  FourPoints minimum(const FourPoints& start) const {
    constexpr Float4 kStiffness = Float4{} + 1e-3f;
    const Float4 trace = diagonal.x + diagonal.y + diagonal.z;
    const Float4 scale = 1 / trace;
    const FourPoints d = diagonal * scale + FourPoints{kStiffness, kStiffness, kStiffness};
    const FourPoints m = mixed * scale;
    const FourQuadrics adjugate{{d.y * d.z - m.y * m.y, d.z * d.x - m.z * m.z, d.x * d.y - m.x * m.x},
                                {m.y * m.z - m.x * d.z, m.z * m.x - m.y * d.x, m.x * m.y - m.z * d.y}};
    const Float4 step = scale / (d.x * adjugate.diagonal.x + m.x * adjugate.mixed.x + m.z * adjugate.mixed.z);
    // The second step removes the pull towards `start` from a well-defined corner.
    const FourPoints first = start - adjugate.times(times(start) + b) * step;
    return choose(trace > 1e-30f, first - adjugate.times(times(first) + b) * step, start);
  }
};

}  // namespace

void startPlan(const Surface& surface, uint32_t first, uint32_t second, std::span<const EdgeSide> sides,
               EdgePlan& plan) {
  const Vertex& a = surface.vertices[first];
  const Vertex& b = surface.vertices[second];
  const Float4 span = (b.positionAndArea() - a.positionAndArea()) * Float4{1, 1, 1, 0};
  Quadric error = b.error.from(-span);
  error += a.error;
  // The two wedges at the ends of each side will become their weighted average. The error that this adds is the squared
  // difference of their functions, which is itself a quadric.
  for (const Layer& layer : surface.layers) {
    std::pair last(kNoIndex, kNoIndex);
    for (const EdgeSide& side : sides) {
      const std::pair wedges(layer.wedgeOfCorner[side.first], layer.wedgeOfCorner[side.second]);
      if (wedges.first == kNoIndex || wedges == std::exchange(last, wedges)) continue;
      const float weightA = layer.weights[wedges.first];
      const float weightB = layer.weights[wedges.second];
      const float weight = weightA > 0 ? weightA * (weightB / (weightA + weightB)) : 0;
      const Float4* other = layer.of(wedges.second).data();
      for (const Float4 own : layer.of(wedges.first)) {
        error.addPlane(own - *other + dotInLast(*other, span), weight);
        ++other;
      }
    }
  }
  plan.error = error;
  plan.first = first;
  plan.second = second;
}

void finishPlans(const Surface& surface, std::span<EdgePlan> plans) {
  assert(!plans.empty() && plans.size() <= kPlansAtOnce);
  // Lanes that are left over repeat the last plan.
  const auto planAt = [&](size_t lane) -> const EdgePlan& { return plans[std::min(lane, plans.size() - 1)]; };
  const auto gather = [&](auto get) {
    return transposed(get(planAt(0)), get(planAt(1)), get(planAt(2)), get(planAt(3)));
  };
  const auto lockedAt = [&](uint32_t EdgePlan::* end) {
    const auto flag = [&](size_t lane) -> int32_t { return surface.vertices[planAt(lane).*end].locked; };
    return Mask4{flag(0), flag(1), flag(2), flag(3)} != 0;
  };
  const auto [xx, yy, zz, c] = gather([](const EdgePlan& plan) { return plan.error.squares; });
  const auto mixed = gather([](const EdgePlan& plan) { return plan.error.mixed; });
  const auto linear = gather([](const EdgePlan& plan) { return plan.error.b; });
  const FourQuadrics error{{xx, yy, zz}, {mixed[0], mixed[1], mixed[2]}, {linear[0], linear[1], linear[2]}, c};
  const auto [ax, ay, az, areaA] =
      gather([&](const EdgePlan& plan) { return surface.vertices[plan.first].positionAndArea(); });
  const auto [bx, by, bz, areaB] =
      gather([&](const EdgePlan& plan) { return surface.vertices[plan.second].positionAndArea(); });
  const FourPoints a{ax, ay, az};
  const FourPoints b{bx, by, bz};
  const FourPoints span = b - a;

  // An end of the edge wins a near tie, so that flat and straight parts keep their exact vertices.
  const Mask4 holdsA = lockedAt(&EdgePlan::first);
  const Mask4 holdsB = lockedAt(&EdgePlan::second);
  const Float4 costAtB = error.at(span);
  const Mask4 endsAtB = holdsB | (~holdsA & (costAtB < c));
  const Float4 costAtEnd = maxLanes(Float4{}, endsAtB ? costAtB : c);
  const Float4 length = span.dot(span);
  const Float4 tieBreak = kLengthCost * length * (length + areaA + areaB);
  const FourPoints middle = span * (Float4{} + 0.5f);
  const FourPoints best = error.minimum(middle);
  const Float4 costAtBest = maxLanes(Float4{}, error.at(best));
  const Mask4 moves = ~(holdsA | holdsB) & (costAtBest * kWorthMoving + tieBreak < costAtEnd) &
                      ((best - middle).dot(best - middle) < kMaxStray * kMaxStray * length);
  const FourPoints position = choose(moves, a + best, choose(endsAtB, b, a));
  const auto results = transposed(position.x, position.y, position.z, (moves ? costAtBest : costAtEnd) + tieBreak);
  for (size_t lane = 0; lane < plans.size(); ++lane) {
    plans[lane].position = firstThree(results[lane]);
    plans[lane].cost = results[lane][3];
  }
}

}  // namespace smelt::simplify
