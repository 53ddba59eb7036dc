// The angles that keep a slim donor's arms beside its body put a stout target's inside. Each arm is therefore swung out
// about the shoulder by the least angle that clears the trunk. A hand that would go through the floor is lifted by its
// arm, and a long prop is tilted at the wrist. Each correction is a smooth curve over the clip.
#include "retarget/clearance.h"

namespace smelt::rig {
namespace {

// Degrees.
constexpr double kSteepestTilt = 80;
constexpr double kSearchStep = 1;
// Of a bone's vertices: those beyond are pouches and belts, which an arm may brush.
constexpr double kBulk = 0.85;
// In radii of the trunk. Skin is soft, and the barrels are rough.
constexpr double kTouch = 0.1;
// Of a leg's length.
constexpr double kFloorSlack = 0.02;
// Of the forearm's length: a hand with skin farther from its wrist holds something.
constexpr double kHandReach = 1.5;

double bulkOf(std::vector<double> values) {
  if (values.empty()) return 0;
  const auto at = values.begin() + static_cast<ptrdiff_t>(kBulk * static_cast<double>(values.size()));
  std::ranges::nth_element(values, at);
  return *at;
}

// The least angle, in steps, at which `fault` is zero; or else the one at which it is least.
template <class Fault>
double leastAngle(double most, Fault&& fault) {
  double best = 0;
  double least = fault(0.0);
  for (int step = 1; step * kSearchStep <= most && least > 0; ++step) {
    const double now = fault(glm::radians(step * kSearchStep));
    if (now >= least) continue;
    best = glm::radians(step * kSearchStep);
    least = now;
  }
  return best;
}

}  // namespace

ArmClearance::Figure::Figure(const Stance& source, const Avatar& avatar) : stance(source) {
  const Rig& rig = stance.rig;
  const auto placed = [&](NodeId id, const SkinPoint& point) {
    return stance.bind[id] * (rig.bind[id].inverse() * Vec(point.position));
  };
  for (const NodeId id : avatar.chain(roleOf(Trunk::Hips), roleOf(Trunk::UpperChest))) {
    if (rig.bones[id].flesh.empty()) continue;
    Barrel barrel{id, stance.bind[id] * (rig.bind[id].inverse() * rig.bones[id].centre), {}};
    for (int axis = 0; axis < 3; ++axis) {
      std::vector<double> offsets;
      for (const SkinPoint& point : rig.bones[id].flesh)
        offsets.push_back(std::abs(placed(id, point)[axis] - barrel.centre[axis]));
      barrel.radii[axis] = bulkOf(std::move(offsets));
    }
    if (std::min({barrel.radii.x, barrel.radii.y, barrel.radii.z}) > 0) barrels.push_back(barrel);
  }
  for (size_t side = 0; side < kSides; ++side) {
    const Chain joints = avatar.chain(roleOf(Limb::UpperArm, side), roleOf(Limb::Hand, side));
    Arm& arm = arms.emplace_back(
        Arm{joints, 0, Hull(rig, stance.bind, joints.size() == 3 ? rig.subtree(joints[2]) : Chain())});
    if (joints.size() < 3) continue;
    const Vec forearm = rig.at(joints[2]) - rig.at(joints[1]);
    std::vector<double> offsets;
    for (const SkinPoint& point : rig.bones[joints[1]].flesh)
      offsets.push_back(glm::length(across(Vec(point.position) - rig.at(joints[1]), unit(forearm))));
    arm.thickness = bulkOf(std::move(offsets)) / 2;
    arm.holdsProp = std::ranges::any_of(arm.hand.placed(stance.bind), [&](const Vec& point) {
      return glm::distance(point, stance.bind[joints[2]].position) > kHandReach * glm::length(forearm);
    });
    if (arm.hand.empty()) arm.hand.add(stance.bind, joints[2], stance.bind[joints[2]].position);
  }
}

double ArmClearance::Figure::depthOf(size_t side, const RigPose& pose, const Quat& turn) const {
  const Arm& arm = arms[side];
  const Vec shoulder = pose[arm.joints[0]].position;
  double depth = 0;
  for (const double along : {0.0, 0.5, 1.0}) {
    const Vec point =
        shoulder + turn * (glm::mix(pose[arm.joints[1]].position, pose[arm.joints[2]].position, along) - shoulder);
    for (const Barrel& barrel : barrels) {
      const Vec offset = (stance.bind[barrel.bone] * (pose[barrel.bone].inverse() * point) - barrel.centre) /
                         (barrel.radii + arm.thickness);
      depth = std::max(depth, (1 - glm::length(level(offset))) * fade(std::abs(offset.y), 1, 1.5));
    }
  }
  return depth;
}

ArmClearance::ArmClearance(const Pairing& pairing)
    : target_(pairing.target, *pairing.map.targetAvatar),
      donor_(pairing.donor, *pairing.map.donorAvatar),
      ratio_(pairing.ratio()),
      isOneBody_(!pairing.twins.empty() && !pairing.donor.rig.hasFlesh) {}

void ArmClearance::keepOutOfTrunk(const Motion& donor, const Timing& timing, double mostDegrees, Motion& motion) const {
  for (size_t side = 0; side < kSides && !target_.barrels.empty() && !isOneBody_; ++side) {
    const Chain& joints = target_.arms[side].joints;
    if (joints.size() < 3) continue;
    const NodeId chest = target_.barrels.back().bone;
    const auto outwards = [&](size_t f, double angle) {
      return glm::angleAxis(side == 0 ? angle : -angle,
                            turnBetween(target_.stance.bind[chest], motion[f][chest]) * kForward);
    };
    std::vector<double> angles;
    for (size_t f = 0; f < motion.size(); ++f) {
      const double allowed =
          kTouch + (donor_.arms[side].joints.size() == 3 ? donor_.depthOf(side, donor[f], kNoTurn) : 0);
      // How far the arm is from the donor's already counts against the swing.
      const Chain& other = donor_.arms[side].joints;
      double apart = 0;
      for (size_t i = 0; i + 1 < other.size(); ++i) {
        apart += degreesBetween(motion[f][joints[i + 1]].position - motion[f][joints[i]].position,
                                donor[f][other[i + 1]].position - donor[f][other[i]].position) /
                 static_cast<double>(other.size() - 1);
      }
      angles.push_back(leastAngle(mostDegrees - apart, [&](double angle) {
        return target_.depthOf(side, motion[f], outwards(f, angle)) - allowed;
      }));
    }
    angles = envelopeOf(angles, timing);
    for (size_t f = 0; f < motion.size(); ++f) {
      if (angles[f] > 0) target_.stance.rig.turn(motion[f], joints[0], outwards(f, angles[f]));
    }
  }
}

// A sword's tip is raised, and so is the butt of a staff, which lowers its tip.
void ArmClearance::tiltProp(const Arm& arm, std::span<const double> floors, const Timing& timing,
                            Motion& motion) const {
  const NodeId hand = arm.joints[2];
  const RigPose& bind = target_.stance.bind;
  const size_t tip =
      indexOfBest(arm.hand.placed(bind), [&](const Vec& point) { return glm::distance(point, bind[hand].position); });
  std::vector<Vec> axes;
  std::array<std::vector<double>, 2> tilts;  // up, down
  for (size_t f = 0; f < motion.size(); ++f) {
    const Vec wrist = motion[f][hand].position;
    const std::vector<Vec> points = arm.hand.placed(motion[f]);
    // The axis of an upright prop would spin, so it leans on the one before.
    axes.push_back(unit(glm::cross(unit(points[tip] - wrist), kUp) + (f == 0 ? 1e-3 * kLeft : 0.2 * axes.back())));
    const bool isTipDown = points[tip].y < wrist.y;
    tilts[isTipDown].push_back(0);
    tilts[!isTipDown].push_back(leastAngle(kSteepestTilt, [&](double angle) {
      double lowest = kFar;
      const Quat tilt = glm::angleAxis(isTipDown ? angle : -angle, axes[f]);
      for (const Vec& point : points) lowest = std::min(lowest, (wrist + tilt * (point - wrist)).y);
      return floors[f] - lowest;
    }));
  }
  const std::vector<double> up = envelopeOf(tilts[0], timing);
  const std::vector<double> down = envelopeOf(tilts[1], timing);
  for (size_t f = 0; f < motion.size(); ++f) {
    if (up[f] != down[f] && axes[f] != Vec(0))
      target_.stance.rig.turn(motion[f], hand, glm::angleAxis(up[f] - down[f], axes[f]));
  }
}

void ArmClearance::keepAboveFloor(const Motion& donor, const Timing& timing, Motion& motion) const {
  const Rig& rig = target_.stance.rig;
  for (size_t side = 0; side < kSides && !isOneBody_; ++side) {
    const Arm& arm = target_.arms[side];
    if (arm.joints.size() < 3) continue;
    const NodeId hand = arm.joints[2];
    std::vector<double> floors;
    for (const RigPose& pose : donor) {
      const Hull& other = donor_.arms[side].hand;
      floors.push_back(std::min(0.0, other.empty() ? 0 : ratio_ * other.lowest(pose)) -
                       kFloorSlack * target_.stance.legLength());
    }
    if (arm.holdsProp) tiltProp(arm, floors, timing, motion);
    std::vector<double> lifts;
    for (size_t f = 0; f < motion.size(); ++f) {
      const double lowest = arm.holdsProp ? motion[f][hand].position.y - arm.thickness : arm.hand.lowest(motion[f]);
      lifts.push_back(std::max(0.0, floors[f] - lowest));
    }
    lifts = envelopeOf(lifts, timing);
    const HingedLimb limb = hingedArm(target_.stance, arm.joints);
    for (size_t f = 0; f < motion.size(); ++f) {
      if (lifts[f] > 0) reach(rig, limb, motion[f][hand].position + lifts[f] * kUp, motion[f]);
    }
  }
}

}  // namespace smelt::rig
