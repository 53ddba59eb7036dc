#include "retarget/stance.h"

#include "model/pose.h"

namespace smelt::rig {
namespace {

// Of the hips' height. A rest pose whose soles are this near to the bind's stands on the ground that viewers show;
// one farther off was saved in the middle of a jump.
constexpr double kRestOnGround = 0.1;
// Of that distance: legs that are this nearly as tall at rest as in the bind pose stand alike.
constexpr double kStandsAlike = 0.1;
// Degrees from the vertical. Capture skeletons rest with their legs spread, and the feet tilted along.
constexpr double kSplayed = 10;
// Of the body's size: points nearer than this are in one place.
constexpr double kSamePlace = 0.01;

RigPose moved(const Placement& change, RigPose pose) {
  for (Placement& placement : pose) placement = change * placement;
  return pose;
}

void closeSplayedLegs(const Rig& rig, const Body& body, RigPose& pose) {
  for (const Leg& leg : body.legs) {
    const double angle = angleAbout(kForward, pose[leg.foot()].position - pose[leg.hip()].position, -kUp);
    if (glm::degrees(std::abs(angle)) > kSplayed) rig.turn(pose, leg.hip(), glm::angleAxis(angle, kForward));
  }
}

// A skeleton that was saved in mid-step has one foot flat, the lower, and the other should be as flat.
void flattenRaisedFoot(const Rig& rig, const Body& body, RigPose& pose) {
  if (body.legs.size() != kSides || body.legs[0].toes.empty() || body.legs[1].toes.empty()) return;
  const auto instep = [&](const Leg& leg) { return pose[leg.toes[0]].position - pose[leg.foot()].position; };
  const auto [flat, raised] =
      std::ranges::minmax(body.legs, {}, [&](const Leg& leg) { return pose[leg.foot()].position.y; });
  const double angle = angleAbout(kLeft, instep(raised), instep(flat));
  if (glm::degrees(std::abs(angle)) > kSplayed) rig.turn(pose, raised.foot(), glm::angleAxis(angle, kLeft));
}

// A prop or a piece of a face may be skinned in one place and then moved to where it belongs. No clip of another rig
// will put it there, so it keeps the offset that it has at rest.
void keepRestOffsets(const Rig& rig, NodeId top, RigPose& pose) {
  if (!rig.named[roleOf(Trunk::Hips)]) return;
  ByNode<int> carriesRole(pose.size());
  for (const NodeId role : rig.named) {
    for (NodeId id = role; id && !carriesRole[id]; id = rig.bones[id].parent) carriesRole[id] = 1;
  }
  for (const NodeId id : rig.subtree(top)) {
    const NodeId parent = rig.fileParents[id];
    if (carriesRole[id] || id == top || !parent || parent != rig.bones[id].parent) continue;
    const Vec shift = pose[parent] * Vec(rig.model.nodes[id].local.translation) - pose[id].position;
    if (glm::length(shift) > kSamePlace * rig.size) rig.carry(pose, id, {shift});
  }
}

// A foot without a skin of its own has the shin's, or else a flat sole under its joints.
Hull soleOf(const Rig& rig, const RigPose& bind, const Leg& leg) {
  const Chain bones = rig.subtree(leg.foot());
  Hull sole(rig, bind, bones);
  if (sole.empty() && rig.hasFlesh) sole = Hull(rig, bind, {rig.bones[leg.foot()].parent});
  if (!sole.empty()) return sole;
  const auto heightOf = [&](NodeId id) { return bind[id].position.y; };
  const double floor = heightOf(std::ranges::min(bones, {}, heightOf));
  for (const NodeId id : bones) sole.add(bind, id, level(bind[id].position) + floor * kUp);
  return sole;
}

Chain trunkOf(const Rig& rig, const Body& body, NodeId top) {
  Chain trunk{top};
  const double middle = body.inStance(rig.at(top)).x;
  for (size_t i = 0; i < trunk.size(); ++i) {
    std::ranges::copy_if(rig.bodyChildren(trunk[i]), std::back_inserter(trunk), [&](NodeId id) {
      return std::abs(body.inStance(rig.bones[id].centre).x - middle) < 0.03 * rig.size && !holds(body.tail, id) &&
             std::ranges::none_of(body.legs, [&](const Leg& leg) { return id == leg.hip(); });
    });
  }
  return trunk;
}

NodeId topOf(const Rig& rig, const Body& body) {
  NodeId top = body.hips;
  for (NodeId id = top; id && rig.hasFlesh; id = rig.bones[id].parent) {
    if (!rig.bones[id].flesh.empty() && rig.bones[id].isJoint &&
        !rig.isUnder(body.root == body.hips ? NodeId() : body.root, id))
      top = id;
  }
  // A Biped of 3ds Max moves by the node at its pelvis, "Bip01" for "Bip01 Pelvis", and so should clips made for it.
  const NodeId centre = rig.fileParents[top];
  const bool isBiped = centre && centre != body.root && centre == rig.bones[top].parent &&
                       rig.name(top).starts_with(rig.name(centre)) && rig.isCalled(top, {"pelvis"}) &&
                       glm::distance(rig.at(centre), rig.at(top)) < kSamePlace * rig.size;
  return isBiped ? centre : top;
}

}  // namespace

Stance::Stance(const Rig& source, const Body& shape)
    : rig(source),
      body(shape),
      fromWorld{Vec(0), shape.facing},
      top(topOf(source, shape)),
      bind(moved({Vec(0), shape.facing * shape.upright}, source.bind)),
      trunk(source, bind, trunkOf(source, shape, top)),
      girdles(1) {
  if (!rig.hasFlesh && body.plan == Body::Plan::Biped) {
    closeSplayedLegs(rig, body, bind);
    flattenRaisedFoot(rig, body, bind);
  }
  if (rig.hasFlesh) keepRestOffsets(rig, top, bind);
  double meanForward = 0;
  for (const Leg& leg : body.legs) {
    soles.push_back(soleOf(rig, bind, leg));
    meanForward += bind[leg.hip()].position.z / static_cast<double>(body.legs.size());
  }
  if (body.legs.size() > kSides) girdles.resize(2);
  for (size_t i = 0; i < body.legs.size(); ++i)
    girdles[girdles.size() > 1 && bind[body.legs[i].hip()].position.z > meanForward].push_back(i);
  if (girdles.back().empty()) girdles.resize(1);

  const double ground = lowestSole(bind);
  const double restGround = lowestSole(rig.rest);
  const double tolerance = kRestOnGround * (pivot(bind).y - ground);
  // A rest pose that stands as the bind does was only moved, however far.
  const bool standsAtRest = !soles.empty() && std::ranges::all_of(soles, [&](const Hull& sole) {
    return std::abs(pivot(rig.rest).y - sole.lowest(rig.rest) - (pivot(bind).y - ground)) < kStandsAlike * tolerance;
  });
  fromWorld.position.y = standsAtRest || std::abs(restGround - ground) < tolerance ? -restGround
                         : body.upright == kNoTurn                                 ? -ground
                                                                                   : 0;
  setDown(bind);
  const RigPose standing = bind;
  bind = moved(fromWorld, rig.rest);
  for (const NodeId id : rig.subtree(top)) bind[id] = standing[id];
  reference = bind;
}

Vec Stance::pivot(const RigPose& pose, size_t girdle) const {
  if (girdles[girdle].empty()) return pose[body.hips].position;
  Vec sum(0);
  for (const size_t leg : girdles[girdle]) sum += pose[body.legs[leg].hip()].position;
  return sum / static_cast<double>(girdles[girdle].size());
}

double Stance::legLength() const {
  if (body.legs.empty()) return std::max(rig.size / 2, 1e-9);
  double sum = 0;
  for (const Leg& leg : body.legs) sum += reference[leg.hip()].position.y;
  return std::max(sum / static_cast<double>(body.legs.size()), 0.01 * rig.size + 1e-9);
}

double Stance::lowestSole(const RigPose& pose) const {
  double lowest = soles.empty() ? 0 : kFar;
  for (const Hull& sole : soles) lowest = std::min(lowest, sole.lowest(pose));
  return lowest;
}

void Stance::setDown(RigPose& pose) const { rig.carry(pose, top, {-lowestSole(pose) * kUp}); }

Motion Stance::play(const Clip& clip, std::span<const double> times) const {
  Motion motion;
  for (const double time : times) motion.push_back(moved(fromWorld, rig.sample(clip, time)));
  return motion;
}

std::vector<double> timesAcross(const Clip& clip, size_t count) {
  std::vector<double> times(count);
  for (size_t i = 0; i < count; ++i) times[i] = durationOf(clip) * static_cast<double>(i) / static_cast<double>(count);
  return times;
}

}  // namespace smelt::rig
