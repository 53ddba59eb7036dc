// Retargeting copies each bone's turn away from a reference pose, which only gives the same pose on both rigs if their
// reference poses look alike. Bind poses often do not: one rig stands in a T and the other in an A. This picks the
// donor's reference pose, and turns the target's limbs to match it.
#include "retarget/reference_pose.h"

#include <fmt/core.h>

#include "core/rounding.h"
#include "core/text.h"
#include "model/find_clip.h"

namespace smelt::rig {
namespace {

// Degrees. A smaller difference usually means that the artist placed the joint differently, so it is kept. A larger one
// is a different pose, such as A against T, so the bone is turned.
constexpr double kPosture = 8;
// Degrees between two rigs' legs at which their bind poses follow different conventions.
constexpr double kOtherConvention = 12;
// Degrees from the vertical within which a leg stands.
constexpr double kStanding = 15;
constexpr double kStandingAnimal = 40;
// Degrees of bend from which a limb shows its bend plane; a straighter one is taken to bend the usual way.
constexpr double kClearBendDegrees = 15;
// A collarbone rises by this share of the arm's angle.
constexpr double kShrug = 0.25;
constexpr size_t kMeanFrames = 24;

Vec lineOf(const RigPose& pose, NodeId from, NodeId to) { return pose[to].position - pose[from].position; }

bool stands(const Stance& stance, double degrees) {
  return std::ranges::all_of(stance.body.legs, [&](const Leg& leg) {
    return degreesBetween(lineOf(stance.reference, leg.hip(), leg.foot()), -kUp) < degrees;
  });
}

bool legsDiffer(const Pairing& pairing) {
  double sum = 0;
  for (size_t i = 0; i < pairing.map.target.legs.size(); ++i) {
    const Chain& own = pairing.map.target.legs[i].joints;
    const Chain& other = pairing.map.donor.legs[i].joints;
    sum += degreesBetween(lineOf(pairing.target.bind, own[0], own[1]), lineOf(pairing.donor.bind, other[0], other[1]));
  }
  return sum > kOtherConvention * static_cast<double>(pairing.map.target.legs.size());
}

// Any other clip, such as a gallop, has a mean pose in which no animal stands.
const Clip* neutralClip(const Model& model) {
  for (const char* word : {"walk", "idle"}) {
    const Clip* best = nullptr;
    for (const Clip& clip : model.clips) {
      // The shortest name is the plain one, and not a variant such as "WalkBackwards".
      if (toLower(clip.name).find(word) != std::string::npos && (!best || clip.name.size() < best->name.size()))
        best = &clip;
    }
    if (best) return best;
  }
  return nullptr;
}

// The feet keep their bind, in which the soles are flat and on the ground.
RigPose meanPose(const Stance& stance, const Clip& clip) {
  RigPose mean(stance.bind.size(), {Vec(0), Quat(0, 0, 0, 0), 0});
  for (const RigPose& pose : stance.play(clip, timesAcross(clip, kMeanFrames))) {
    const Vec travel = level(stance.pivot(pose) - stance.pivot(stance.bind));
    for (const NodeId id : stance.rig.order) {
      const double sign = glm::dot(pose[id].rotation, stance.bind[id].rotation) < 0 ? -1 : 1;
      mean[id] = {mean[id].position + (pose[id].position - travel) / double{kMeanFrames},
                  mean[id].rotation + sign * pose[id].rotation, stance.bind[id].scale};
    }
  }
  for (Placement& placement : mean) placement.rotation = glm::normalize(placement.rotation);
  for (const Leg& leg : stance.body.legs) {
    const Placement shift{level(mean[leg.foot()].position - stance.bind[leg.foot()].position)};
    for (const NodeId id : stance.rig.subtree(leg.foot())) mean[id] = shift * stance.bind[id];
  }
  return mean;
}

class Aligner {
 public:
  explicit Aligner(Pairing& pairing)
      : map_(pairing.map), target_(pairing.target), donor_(pairing.donor), pose_(pairing.target.reference) {}

  MetricList rows;

  void alignHumanoid() {
    const Avatar& avatar = *map_.targetAvatar;
    const bool standing = stands(target_, kStanding) && stands(donor_, kStanding);
    for (size_t side = 0; side < kSides; ++side) {
      alignArm(avatar, *map_.donorAvatar, side);
      if (!map_.target.legs.empty()) alignLeg(map_.target.legs[side], standing);
    }
  }

  // The trunk's joints are wherever the rigger put them, so only chains are comparable.
  void alignPosedAnimal() {
    if (stands(target_, kStandingAnimal)) return;
    for (const Leg& leg : map_.target.legs) alignLeg(leg, false);
    for (const Chain* chain : {&map_.target.neck, &map_.target.tail}) {
      for (const NodeId id : *chain) aim(id);
    }
  }

  void applyRules() {
    for (const NodeId id : target_.rig.order) {
      if (ruleOf(id) == Align::Direction) aim(id, map_.align.at(id).aims);
    }
  }

 private:
  std::optional<Align> ruleOf(NodeId id) const {
    const auto rule = map_.align.find(id);
    return rule == map_.align.end() ? std::nullopt : std::optional(rule->second.align);
  }

  // The way the bone points in each rig: at `aims`, else at the next mapped bone, else at its own tip.
  std::array<Vec, 2> directionsOf(NodeId id, Chain aims = {}) const {
    const NodeId driver = map_.donorOf(id);
    std::erase_if(aims, [&](NodeId each) { return !map_.donorOf(each); });
    if (const NodeId next = aims.empty() ? successorOf(target_.rig, donor_.rig, map_, id) : NodeId()) aims = {next};
    if (aims.empty()) return {towardsTip(target_, id), towardsTip(donor_, driver)};
    std::array sums{Vec(0), Vec(0)};
    for (const NodeId each : aims) {
      sums[0] += lineOf(pose_, id, each);
      sums[1] += lineOf(donor_.reference, driver, map_.donorOf(each));
    }
    return sums;
  }

  static Vec towardsTip(const Stance& stance, NodeId id) {
    const Rig& rig = stance.rig;
    const Chain children = rig.bodyChildren(id);
    const Vec tip =
        children.empty()
            ? rig.tipOf(id)
            : rig.at(children[indexOfBest(children, [&](NodeId child) { return rig.bones[child].bonesBelow; })]);
    return turnBetween(rig.bind[id], stance.reference[id]) * (tip - rig.at(id));
  }

  void apply(NodeId id, const char* what, const Quat& rotation, double threshold = kPosture) {
    const double degrees = glm::degrees(2 * std::acos(std::min(1.0, std::abs(rotation.w))));
    const bool turns = ruleOf(id) ? ruleOf(id) == Align::Direction : degrees > threshold;
    if (turns) target_.rig.turn(pose_, id, rotation);
    if (degrees < 0.5) return;
    rows.emplace_back(Metrics{{"bone", target_.rig.name(id)},
                              {"what", what},
                              {"degrees", roundedTo(degrees, 10)},
                              {"result", turns        ? "turned"
                                         : ruleOf(id) ? "kept by rule"
                                                      : "kept, under 8°"}});
  }

  void aim(NodeId id, const Chain& aims = {}) {
    if (!map_.donorOf(id)) return;
    const auto [own, other] = directionsOf(id, aims);
    apply(id, "direction", swing(own, other));
  }

  // Turns a bone about its own axis, until a line across it lies as the donor's does.
  void roll(NodeId id, const char* what, const Vec& own, const Vec& other, double extraDegrees = 0) {
    const Vec axis = unit(directionsOf(id)[0]);
    if (ruleOf(id) != Align::Keep) apply(id, what, glm::angleAxis(angleAbout(axis, own, other), axis));
    if (extraDegrees != 0) target_.rig.turn(pose_, id, glm::angleAxis(glm::radians(extraDegrees), axis));
  }

  // Where the far end of a limb goes as it bends.
  static Vec bendOf(const Stance& stance, const Chain& joints, const Vec& usual) {
    const Vec upper = lineOf(stance.bind, joints[0], joints[1]);
    const Vec lower = joints.size() > 2 ? lineOf(stance.bind, joints[1], joints[2]) : upper;
    const Vec bend = across(lower, unit(upper));
    const bool shows = degreesBetween(upper, lower) > kClearBendDegrees && degreesBetween(bend, usual) < 100;
    return turnBetween(stance.bind[joints[0]], stance.reference[joints[0]]) * (shows ? bend : usual);
  }

  void alignShoulder(NodeId shoulder, NodeId upper) {
    if (!map_.donorOf(shoulder)) return;
    const auto [own, other] = directionsOf(shoulder);
    const auto [ownArm, otherArm] = directionsOf(upper);
    const double allowed = kShrug * angleAbout(kForward, ownArm, otherArm);
    const double angle = std::clamp(angleAbout(kForward, own, other), std::min(allowed, 0.0), std::max(allowed, 0.0));
    apply(shoulder, "direction", glm::angleAxis(angle, kForward));
  }

  void alignArm(const Avatar& own, const Avatar& other, size_t side) {
    const auto armOf = [&](const Avatar& avatar) {
      return avatar.chain(roleOf(Limb::UpperArm, side), roleOf(Limb::Hand, side));
    };
    const Chain arm = armOf(own);
    if (arm.size() < 2 || armOf(other).size() < 2 || !map_.donorOf(arm[0]) || !map_.donorOf(arm[1])) return;
    alignShoulder(own.at(Limb::Shoulder, side), arm[0]);
    aim(arm[0]);
    roll(arm[0], "bend plane", bendOf(target_, arm, kForward), bendOf(donor_, armOf(other), kForward));
    aim(arm[1]);

    Chain bases;
    for (size_t finger = 1; finger < kFingers; ++finger) {
      const Role base = fingerRole(side, finger, 0);
      if (map_.donorOf(own.bones[base]) && other.bones[base]) bases.push_back(own.bones[base]);
    }
    // The knuckles' line shows where the palm faces. A mitten has only the line from its thumb.
    const NodeId thumb = own.bones[fingerRole(side, 0, 1)];
    const NodeId first = bases.size() == 1 && map_.donorOf(thumb) ? thumb : bases.empty() ? NodeId() : bases.front();
    const bool hasPalm = first && first != bases.back();
    roll(arm[1], "palm roll", hasPalm ? lineOf(pose_, first, bases.back()) : Vec(0),
         hasPalm ? lineOf(donor_.reference, map_.donorOf(first), map_.donorOf(bases.back())) : Vec(0),
         own.transfer.roll[side]);
    if (!bases.empty()) aim(arm.back(), bases);
    for (Role role = fingerRole(side, 0, 0); role <= fingerRole(side, kFingers - 1, kPhalanges - 1); ++role) {
      const NodeId id = own.bones[role];
      if (map_.donorOf(id) && successorOf(target_.rig, donor_.rig, map_, id)) aim(id);
    }
  }

  // A standing leg keeps its step width, and takes only the donor's bend of the knee. The sole stays flat.
  void alignLeg(const Leg& leg, bool standing) {
    const Placement foot = pose_[leg.foot()];
    const bool kneeBendsBack =
        leg.joints.size() == 3 &&
        glm::degrees(angleAbout(kLeft, lineOf(pose_, leg.joints[0], leg.joints[1]),
                                lineOf(pose_, leg.joints[1], leg.joints[2]))) < -kClearBendDegrees;
    if (standing && (kneeBendsBack || leg.joints.size() > 3)) return;
    for (const NodeId id : leg.joints) {
      if (id == leg.foot() || !map_.donorOf(id)) continue;
      const auto [own, other] = directionsOf(id);
      apply(id, "direction", standing ? glm::angleAxis(angleAbout(kLeft, own, other), kLeft) : swing(own, other));
    }
    if (target_.rig.hasFlesh || standing) target_.rig.turn(pose_, leg.foot(), turnBetween(pose_[leg.foot()], foot));
  }

  const BoneMap& map_;
  const Stance& target_;
  const Stance& donor_;
  RigPose& pose_;
};

}  // namespace

std::string chooseDonorReference(Pairing& pairing, const DonorReference& wanted) {
  Stance& donor = pairing.donor;
  const bool isAuto = wanted.kind == DonorReference::Kind::Auto;
  // A humanoid's clips are authored on its bind. An animal's bind is often a posture that its clips never visit.
  if (wanted.kind == DonorReference::Kind::Bind || (isAuto && (pairing.map.donorAvatar || !legsDiffer(pairing))))
    return "bind";
  const Clip* clip =
      isAuto ? neutralClip(donor.rig.model) : &findClip(donor.rig.model, wanted.clip, "retarget.unknown-clip");
  if (!clip) return "bind";
  donor.reference = wanted.time ? donor.play(*clip, std::array{*wanted.time})[0] : meanPose(donor, *clip);
  return wanted.time ? fmt::format("{} at {} s", clip->name, *wanted.time) : "mean of " + clip->name;
}

MetricList alignTargetReference(Pairing& pairing, bool alignLimbs) {
  Aligner aligner(pairing);
  if (alignLimbs && pairing.map.targetAvatar) aligner.alignHumanoid();
  if (alignLimbs && !pairing.map.targetAvatar) aligner.alignPosedAnimal();
  aligner.applyRules();
  pairing.target.setDown(pairing.target.reference);
  return aligner.rows;
}

}  // namespace smelt::rig
