// Poses a humanoid in a T from its bones' offsets, which no pose changes. An offset gives a bone's direction, but not
// its roll. That comes from a pair of children where there is one (the hip joints, the shoulders, the knuckles), from
// the bend of an elbow, and otherwise from the habit of riggers to lay each bone's axes along and across the body.
#include "retarget/t_pose.h"

namespace smelt::rig {
namespace {

// Degrees. A bone that points this nearly along one of its own axes follows the habit.
constexpr double kOnOwnAxis = 12;
// Degrees of bend from which an elbow shows its plane.
constexpr double kBentElbow = 10;

Vec spanOf(const RigPose& pose, NodeId from, NodeId to) { return pose[to].position - pose[from].position; }

// The bone's own axis, of the six, that lies nearest to `direction`, in the pose's space.
Vec nearestAxis(const Placement& bone, const Vec& direction) {
  const std::array axes{kLeft, -kLeft, kUp, -kUp, kForward, -kForward};
  return bone.rotation *
         axes[indexOfBest(axes, [&](const Vec& axis) { return glm::dot(bone.rotation * axis, direction); })];
}

void rollTo(const Rig& rig, RigPose& pose, NodeId id, const Vec& axis, const Vec& from, const Vec& to) {
  rig.turn(pose, id, glm::angleAxis(angleAbout(axis, from, to), axis));
}

// Points the bone's `line` along `wanted`, and rolls it until one of its axes lies along `side`.
void square(const Rig& rig, RigPose& pose, NodeId id, const Vec& line, const Vec& wanted, const Vec& side) {
  if (unit(line) == Vec(0)) return;
  rig.turn(pose, id, swing(line, wanted));
  if (degreesBetween(nearestAxis(pose[id], wanted), wanted) < kOnOwnAxis)
    rollTo(rig, pose, id, wanted, nearestAxis(pose[id], side), side);
}

// The line to the next bone of the column, or the bone's own axis where that is nearly the same: a spine is curved at
// rest, and its bones' axes say more than their offsets.
Vec upOf(const RigPose& pose, const Chain& column, size_t i) {
  Vec line(0);
  for (size_t next = i + 1; next < column.size() && unit(line) == Vec(0); ++next)
    line = spanOf(pose, column[i], column[next]);
  const Vec axis = nearestAxis(pose[column[i]], unit(line) == Vec(0) ? kUp : line);
  return unit(line) == Vec(0) || degreesBetween(axis, line) < 2 * kOnOwnAxis ? axis : line;
}

void spreadHand(const Rig& rig, const Avatar& avatar, size_t side, const Vec& out, RigPose& pose) {
  const NodeId hand = avatar.at(Limb::Hand, side);
  Chain knuckles;
  for (size_t finger = 1; finger < kFingers; ++finger) {
    if (const NodeId id = avatar.bones[fingerRole(side, finger, 0)]) knuckles.push_back(id);
  }
  Vec along(0);
  for (const NodeId id : knuckles) along += spanOf(pose, hand, id);
  rig.turn(pose, hand, swing(unit(along) == Vec(0) ? nearestAxis(pose[hand], out) : along, out));
  if (knuckles.size() > 1)
    rollTo(rig, pose, avatar.at(Limb::LowerArm, side), out, spanOf(pose, knuckles.back(), knuckles.front()), kForward);
  for (size_t finger = 1; finger < kFingers; ++finger) {
    const Chain chain = avatar.chain(fingerRole(side, finger, 0), fingerRole(side, finger, kPhalanges - 1));
    for (size_t i = 0; i < chain.size(); ++i) {
      const Chain& below = rig.bones[chain[i]].children;
      const NodeId next = i + 1 < chain.size() ? chain[i + 1] : below.size() == 1 ? below[0] : NodeId();
      if (next && unit(spanOf(pose, chain[i], next)) != Vec(0))
        rig.turn(pose, chain[i], swing(spanOf(pose, chain[i], next), out));
    }
  }
}

}  // namespace

void spreadArms(const Rig& rig, const Avatar& avatar, RigPose& pose) {
  for (size_t side = 0; side < kSides; ++side) {
    const Chain arm = avatar.chain(roleOf(Limb::UpperArm, side), roleOf(Limb::Hand, side));
    if (arm.size() < 2) continue;
    const Vec out = side == 0 ? kLeft : -kLeft;
    rig.turn(pose, arm[0], swing(spanOf(pose, arm[0], arm[1]), out));
    if (arm.size() < 3) continue;
    if (degreesBetween(spanOf(pose, arm[1], arm[2]), out) > kBentElbow)
      rollTo(rig, pose, arm[0], out, spanOf(pose, arm[1], arm[2]), kForward);
    rig.turn(pose, arm[1], swing(spanOf(pose, arm[1], arm[2]), out));
    spreadHand(rig, avatar, side, out, pose);
  }
}

void standStraight(const Rig& rig, const Avatar& avatar, RigPose& pose) {
  const NodeId hips = avatar[Trunk::Hips];
  const Chain spine = avatar.chain(roleOf(Trunk::Spine), roleOf(Trunk::Head));
  Chain column = spine.empty() ? Chain() : rig.between(hips, spine.back());
  column.insert(column.begin(), hips);
  const auto leftOf = [&](Limb limb) { return spanOf(pose, avatar.at(limb, 1), avatar.at(limb, 0)); };
  rig.turn(pose, hips, swing(leftOf(Limb::UpperLeg), kLeft));
  rollTo(rig, pose, hips, kLeft, upOf(pose, column, 0), kUp);
  for (size_t i = 1; i < column.size(); ++i) square(rig, pose, column[i], upOf(pose, column, i), kUp, kLeft);
  for (size_t side = 0; side < kSides; ++side) {
    const Chain leg = avatar.chain(roleOf(Limb::UpperLeg, side), roleOf(Limb::Foot, side));
    for (size_t i = 0; i + 1 < leg.size(); ++i)
      square(rig, pose, leg[i], spanOf(pose, leg[i], leg[i + 1]), -kUp, kLeft);
  }
}

}  // namespace smelt::rig
