// Finds a skeleton's body plan from its shape. Only where that finds no biped do the bones' names get a say.
//
// 1. symmetry.cpp finds the pairs of branches that mirror each other, and the plane between them.
// 2. An axis is tried as up. The pairs that reach the ground are legs, and a second pair that stands far enough from
//    the first makes a quadruped.
// 3. Feet, knees, head and tail vote on which way the body faces, which also tells left from right.
// 4. If no leg then hangs downwards, the next axis is tried, since a Z-up rig lies on its back or its face.
//
// humanoid.cpp and quadruped.cpp go on from there to name the bones. A bone's flesh is the skin that it moves. The
// thresholds are empirical, and `tests/web/retarget.test.mjs` scores them on real rigs.
#include "avatar/body.h"

#include <numbers>
#include <optional>
#include <ranges>

#include "avatar/avatar.h"
#include "avatar/named_bones.h"
#include "avatar/symmetry.h"

namespace smelt::rig {
namespace {

// Of the body's height: how far above the lowest point a foot may end. Paws are often posed mid-step.
constexpr double kGroundBand = 0.14;
// Of the body's height: the least drop from a hip to the ground. Toes and tassels have less.
constexpr double kMinLeg = 0.12;
// Of the hips' height: front and hind legs start farther apart than the panels of a skirt do.
constexpr double kMinWheelbase = 0.45;
// Of the hips' height. A paw starts below the first, a hock above it; a biped's ankle may be as high as the second.
constexpr double kPawLevel = 0.25;
constexpr double kAnkleArc = 0.58;
// Degrees. Rigs that split a bone to spread its twist put the halves in one line.
constexpr double kInLine = 6;
// Degrees from a world axis, within which a twisted pose is taken to face along it.
constexpr double kAxisSnap = 20;
// Degrees from the vertical. Even in the middle of a run, one leg is within this.
constexpr double kUprightLeg = 50;
// The knees' weight in the vote on which way a body faces, where the feet's is 1. Birds and mechs bend the other way.
constexpr double kKneeVote = 0.7;
// A vote nearer to zero than this is reported as uncertain, and leans towards glTF's forward axis.
constexpr double kClearVote = 0.15;

// The body seen with one axis as up, and what reaches its ground.
class LimbFinder {
 public:
  LimbFinder(const Rig& rig, const Symmetry& symmetry, const Vec& up)
      : rig_(rig), up_(up), low_(rig.bones.size(), kFar) {
    for (const NodeId id : rig.order | std::views::reverse) {
      const Bone& bone = rig.bones[id];
      const auto touch = [&](const Vec& point) {
        low_[id] = std::min(low_[id], glm::dot(point, up));
        top_ = std::max(top_, glm::dot(point, up));
      };
      for (const SkinPoint& point : bone.flesh) touch(point.position);
      if (bone.fleshed && !rig.hasFlesh) {
        touch(rig.at(id));
        touch(rig.tipOf(id));
      }
      if (bone.parent) low_[bone.parent] = std::min(low_[bone.parent], low_[id]);
    }
    for (const LimbPair& pair : symmetry.pairs) ground_ = std::min(ground_, lowOf(pair));
    for (const LimbPair& pair : symmetry.pairs) {
      const Chain path = pathDown(pair.tops[0]);
      if (lowOf(pair) - ground_ < kGroundBand * height() && heightOf(path[0]) > kMinLeg * height() && path.size() > 1)
        standing.push_back(pair);
    }
    std::ranges::stable_sort(standing, std::greater(), [&](const LimbPair& pair) { return likenessToLegs(pair); });
  }

  std::vector<LimbPair> standing;  // the most like legs first

  double height() const { return top_ - ground_; }
  double heightOf(NodeId id) const { return glm::dot(rig_.at(id), up_) - ground_; }

  /// Follows the branch that gets nearest to the ground; of equals, the one that goes on longest.
  Chain pathDown(NodeId top) const {
    Chain path{top};
    for (Chain next; !(next = rig_.bodyChildren(path.back())).empty();) {
      path.push_back(next[indexOfBest(next, [&](NodeId id) {
        return 0.2 * (rig_.bones[id].reach + glm::distance(rig_.at(id), rig_.at(path.back()))) - low_[id];
      })]);
    }
    return path;
  }

  /// Between the two limbs, halfway down: their tops may be collarbones, which start anywhere along the spine.
  Vec middleOf(const LimbPair& pair) const {
    Vec sum(0);
    for (const NodeId top : pair.tops) {
      const Chain path = pathDown(top);
      sum += rig_.at(path[path.size() / 2]);
    }
    return sum / 2.0;
  }

 private:
  double lowOf(const LimbPair& pair) const { return (low_[pair.tops[0]] + low_[pair.tops[1]]) / 2; }

  // Legs stand on the ground and under the body, with few joints; a robe's panels hang around them, with many.
  double likenessToLegs(const LimbPair& pair) const {
    const Chain path = pathDown(pair.tops[0]);
    const double spread =
        glm::length(across(rig_.at(path.back()) - (rig_.at(pair.tops[0]) + rig_.at(pair.tops[1])) / 2.0, up_));
    const bool named =
        std::ranges::any_of(path, [&](NodeId id) { return rig_.isCalled(id, {"leg", "thigh", "foot"}); });
    return (-4 * (lowOf(pair) - ground_) - spread + 0.5 * heightOf(path[0])) / height() + 0.1 * named -
           0.05 * std::max(0.0, static_cast<double>(path.size()) - 6);
  }

  const Rig& rig_;
  Vec up_;
  ByNode<double> low_;  // of the bone and all below it
  double ground_ = kFar;
  double top_ = -kFar;
};

// How many joints at the start of a path only lead from the trunk out to the hip.
size_t linkCount(const Rig& rig, const Chain& path, const Vec& up, size_t keep) {
  // A bone is the thigh if it points down and has some length, or is long wherever it points. Lengths are shares of the
  // whole path, and angles are degrees from straight down.
  constexpr double kThighAngle = 60;
  constexpr double kFlatThighAngle = 80;
  constexpr double kShortThigh = 0.18;
  constexpr double kLongThigh = 0.35;
  const double whole = arcLengths(rig.bind, path).back();
  size_t count = 0;
  for (; count + keep < path.size(); ++count) {
    if (count == 0 && startsAtItsTwin(rig, path[0])) continue;
    const Vec step = rig.at(path[count + 1]) - rig.at(path[count]);
    if (degreesBetween(step, -up) < kThighAngle && glm::length(step) > kShortThigh * whole) break;
    if (glm::length(step) > kLongThigh * whole) break;
    // With only two bones left, this one must be the thigh, unless it lies all but flat.
    if (count + 3 == path.size() && degreesBetween(step, -up) < kFlatThighAngle) break;
  }
  return count;
}

bool isInLine(const Rig& rig, const Chain& path, size_t i) {
  if (i + 1 >= path.size()) return false;
  const Vec in = rig.at(path[i]) - rig.at(path[i - 1]);
  const Vec out = rig.at(path[i + 1]) - rig.at(path[i]);
  return degreesBetween(in, out) < kInLine && glm::length(out) > 0.4 * glm::length(in);
}

Leg legAlong(const Rig& rig, const LimbFinder& finder, NodeId top, const Vec& up, bool isBiped) {
  Chain path = finder.pathDown(top);
  const auto links = static_cast<ptrdiff_t>(linkCount(rig, path, up, isBiped ? 3 : 2));
  Leg leg{{path.begin(), path.begin() + links}};
  path.erase(path.begin(), path.begin() + links);
  const std::vector<double> arcs = arcLengths(rig.bind, path);
  size_t foot = std::min<size_t>(2, path.size() - 1);
  for (; foot + 1 < path.size(); ++foot) {
    if (isBiped ? arcs[foot] > kAnkleArc * arcs.back() && !isInLine(rig, path, foot)
                : finder.heightOf(path[foot]) < kPawLevel * finder.heightOf(path[0]))
      break;
  }
  leg.toes.assign(path.begin() + static_cast<ptrdiff_t>(foot) + 1, path.end());
  path.resize(foot + 1);
  if (isBiped && path.size() > 3) {
    // The knee is about halfway, and bends where the joints that only split a bone do not.
    const size_t knee = indexOfBest(path, [&](const NodeId& id) {
      const auto i = static_cast<size_t>(&id - path.data());
      if (i == 0 || i == foot) return -kFar;
      const double bend = degreesBetween(rig.at(id) - rig.at(path[i - 1]), rig.at(path[i + 1]) - rig.at(id));
      return 0.1 * std::min(bend / kInLine, 1.0) - std::abs(arcs[i] / arcs[foot] - 0.5);
    });
    path = {path.front(), path[knee], path.back()};
  }
  leg.joints = path;
  return leg;
}

// Positive if the feet and a biped's knees point along `axis`; 1 is as sure as they can make it.
double feetVote(const Rig& rig, const Body& body, const Vec& axis) {
  double sum = 0;
  for (const Leg& leg : body.legs) {
    const Vec toe = leg.toes.empty() ? rig.tipOf(leg.foot()) : rig.at(leg.toes.back());
    Vec ahead = toe + rig.bones[leg.foot()].centre - 2.0 * rig.at(leg.foot());
    if (body.plan == Body::Plan::Biped && leg.joints.size() == 3)
      ahead +=
          across(rig.at(leg.joints[1]) - rig.at(leg.hip()), unit(rig.at(leg.foot()) - rig.at(leg.hip()))) * kKneeVote;
    sum += glm::dot(ahead, axis) / arcLengths(rig.bind, leg.joints).back();
  }
  return std::clamp(10 * sum / static_cast<double>(body.legs.size()), -1.0, 1.0);
}

// Positive if the first pair is the front one. Heads outweigh tails, and riggers start the spine at the hind legs.
double frontVote(const Rig& rig, const LimbFinder& finder, const LimbPair& first, const LimbPair& second,
                 const Vec& axis) {
  std::array<double, 2> beyond{};
  double vote = rig.isUnder(first.hub, second.hub) - rig.isUnder(second.hub, first.hub);
  const auto inLeg = [&](NodeId id) {
    return std::ranges::any_of(std::array{first.tops[0], first.tops[1], second.tops[0], second.tops[1]},
                               [&](NodeId top) { return rig.isUnder(id, top); });
  };
  double named = 0;
  for (const NodeId id : rig.order) {
    if (!rig.bones[id].fleshed || inLeg(id)) continue;
    const int end = glm::dot(rig.bones[id].centre - finder.middleOf(first), axis) > 0    ? 1
                    : glm::dot(rig.bones[id].centre - finder.middleOf(second), axis) < 0 ? -1
                                                                                         : 0;
    if (end) beyond[end < 0] = std::max(beyond[end < 0], rig.bones[id].volume);
    named += end * (rig.isCalled(id, {"head", "neck"}) - rig.isCalled(id, {"tail"}));
  }
  if (beyond[0] + beyond[1] > 0) vote += (beyond[0] - beyond[1]) / (beyond[0] + beyond[1]);
  return vote + std::clamp(named, -1.0, 1.0);
}

std::optional<LimbPair> secondPairOfLegs(const LimbFinder& finder, const Vec& up) {
  const LimbPair& first = finder.standing[0];
  for (const LimbPair& pair : finder.standing | std::views::drop(1)) {
    const Vec trunk = finder.middleOf(pair) - finder.middleOf(first);
    const double hipHeight = (finder.heightOf(first.tops[0]) + finder.heightOf(pair.tops[0])) / 2;
    if (glm::length(across(trunk, up)) > std::max(kMinWheelbase * hipHeight, std::abs(glm::dot(trunk, up))))
      return pair;
  }
  return std::nullopt;
}

Body standOn(const Rig& rig, const Symmetry& symmetry, const Vec& up) {
  const LimbFinder finder(rig, symmetry, up);
  if (finder.standing.empty()) return {};
  const std::optional<LimbPair> second = secondPairOfLegs(finder, up);
  std::vector<LimbPair> legs{finder.standing[0]};
  if (second) legs.push_back(*second);
  Body body{second ? Body::Plan::Quadruped : Body::Plan::Biped, swing(up, kUp)};
  const auto findLegs = [&] {
    body.legs.clear();
    for (const LimbPair& pair : legs) {
      for (const NodeId top : pair.tops) body.legs.push_back(legAlong(rig, finder, top, up, !second));
    }
  };
  findLegs();

  Vec forward = unit(glm::cross(symmetry.normal, up));
  double vote = feetVote(rig, body, forward);
  if (second) {
    if (glm::dot(finder.middleOf(legs[0]) - finder.middleOf(legs[1]), forward) < 0) std::swap(legs[0], legs[1]);
    vote += frontVote(rig, finder, legs[0], legs[1], forward);
  }
  if (std::abs(vote) < kClearVote) {
    body.uncertainties.emplace_back(
        "neither feet nor head say clearly which way it faces, so left and right may be swapped");
    vote += 0.1 * glm::dot(body.upright * forward, kForward);
  }
  body.pairs = symmetry.pairs;
  if (vote < 0) {
    forward = -forward;
    std::ranges::reverse(legs);
    for (LimbPair& pair : legs) std::ranges::reverse(pair.tops);
    for (LimbPair& pair : body.pairs) std::ranges::reverse(pair.tops);
  }
  findLegs();
  body.facing = facingFor(body.upright * glm::cross(up, forward), symmetry.exact);
  body.hips = legs.back().hub;
  body.root = rootAbove(rig, body, body.hips);
  return body;
}

// With the wrong axis as up, a pair of arms can pass for legs. Those run sideways, while real legs hang down.
bool standsTall(const Rig& rig, const Body& body) {
  return std::ranges::any_of(body.legs, [&](const Leg& leg) {
    return degreesBetween(body.inStance(rig.at(leg.foot()) - rig.at(leg.hip())), -kUp) < kUprightLeg;
  });
}

Body bodyByShape(const Rig& rig, const Symmetry& symmetry) {
  for (const Vec& up : {kUp, kForward, -kForward}) {
    if (symmetry.pairs.empty() || std::abs(glm::dot(symmetry.normal, up)) > 0.5) continue;
    Body body = standOn(rig, symmetry, up);
    if (body.plan != Body::Plan::Unknown && standsTall(rig, body)) return body;
  }
  return {};
}

}  // namespace

Body findBody(const Rig& rig) {
  const Symmetry symmetry = findSymmetry(rig);
  Body body = bodyByShape(rig, symmetry);
  // The front legs of an animal are often called arms, and the arms of an ape reach the ground.
  if (body.plan == Body::Plan::Biped || !hasNamedLimbs(rig.named) ||
      (body.plan == Body::Plan::Quadruped && !standsErect(rig, rig.named)))
    return body;
  Avatar avatar{rig.named};
  if (!avatar[Trunk::Hips]) {
    avatar.bones[roleOf(Trunk::Hips)] = rig.commonAncestor(avatar.at(Limb::UpperLeg, 0), avatar.at(Limb::UpperLeg, 1));
    if (!avatar[Trunk::Hips]) return body;
  }
  body = bodyOf(rig, avatar);
  if (body.legs.empty()) return {};
  body.root = rootAbove(rig, body, body.hips);
  body.pairs = symmetry.pairs;
  body.isByNames = true;
  return body;
}

NodeId rootAbove(const Rig& rig, const Body& body, NodeId hips) {
  const auto heightOf = [&](NodeId id) { return body.inStance(rig.at(id)).y; };
  const double ground = body.legs.empty() ? 0 : heightOf(body.legs[0].foot());
  NodeId root = hips;
  for (NodeId id = rig.bones[hips].parent; id; id = rig.bones[id].parent) {
    if (!rig.bones[id].isJoint || !rig.bones[id].flesh.empty()) continue;
    if (heightOf(id) < glm::mix(ground, heightOf(hips), 0.1)) return id;
    root = id;
  }
  return root;
}

Leg legEndingIn(const Rig& rig, const Body& body, NodeId foot) {
  for (const Leg& leg : body.legs) {
    if (!rig.isUnder(foot, leg.hip()) || foot == leg.hip()) continue;
    if (foot == leg.foot()) return leg;
    return {leg.links, rig.between(rig.bones[leg.hip()].parent, foot)};
  }
  NodeId top = foot;
  const auto isTrunk = [&](NodeId id) {
    return !id || std::ranges::count_if(rig.bodyChildren(id),
                                        [&](NodeId child) { return rig.bones[child].bonesBelow > 1; }) > 1;
  };
  while (!isTrunk(rig.bones[top].parent)) top = rig.bones[top].parent;
  Chain path = rig.between(rig.bones[top].parent, foot);
  const auto links = static_cast<ptrdiff_t>(linkCount(rig, path, glm::conjugate(body.upright) * kUp, 3));
  return {{path.begin(), path.begin() + links}, {path.begin() + links, path.end()}};
}

Quat facingFor(const Vec& left, bool symmetric) {
  const double angle = angleAbout(kUp, left, kLeft);
  const double snapped = std::round(angle / (std::numbers::pi / 2)) * (std::numbers::pi / 2);
  return glm::angleAxis(!symmetric && glm::degrees(std::abs(angle - snapped)) < kAxisSnap ? snapped : angle, kUp);
}

std::string_view nameOf(Body::Plan plan) {
  return plan == Body::Plan::Biped ? "biped" : plan == Body::Plan::Quadruped ? "quadruped" : "unknown";
}

}  // namespace smelt::rig
