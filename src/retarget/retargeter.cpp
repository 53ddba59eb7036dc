#include "retarget/retargeter.h"

#include <fmt/core.h>

#include "model/pose.h"
#include "retarget/capture.h"
#include "retarget/even_scale.h"
#include "retarget/measure.h"
#include "retarget/reference_pose.h"
#include "retarget/tail.h"
#include "retarget/twist.h"

namespace smelt::rig {
namespace {

// Frames times nodes of both rigs: about 3 GB of poses.
constexpr double kMaxPlacements = 3e7;
// Of a leg's length: a last pose whose joints are all this near to the first's closes a loop.
constexpr double kSamePose = 0.02;
// Of a leg's length.
constexpr double kVisibleMiss = 0.05;
// A clip that starts farther from the origin, in leg lengths, or from forward, in degrees, will not blend with others.
constexpr double kAway = 1;
constexpr double kTurnedAway = 60;

bool closesLoop(const Stance& stance, const Motion& motion) {
  const Vec travel = stance.pivot(motion.back()) - stance.pivot(motion.front());
  return motion.size() > 2 && std::ranges::all_of(stance.body.legs, [&](const Leg& leg) {
           return std::ranges::all_of(leg.joints, [&](NodeId id) {
             return glm::distance(motion.back()[id].position - travel, motion.front()[id].position) <
                    kSamePose * stance.legLength();
           });
         });
}

// Turns the body a little more in each frame, and its path with it, until it ends at `degrees`.
void steerTo(const Stance& stance, double degrees, Motion& motion) {
  const double lacking = glm::radians(degrees) - headingsOf(stance, motion).back();
  Vec was = level(stance.pivot(motion[0]));
  Vec place = was;
  for (size_t f = 1; f < motion.size(); ++f) {
    const Quat turn = glm::angleAxis(lacking * static_cast<double>(f) / static_cast<double>(motion.size() - 1), kUp);
    const Vec now = level(stance.pivot(motion[f]));
    place += turn * (now - std::exchange(was, now));
    for (Placement& placement : motion[f]) placement = Placement{place - turn * now, turn} * placement;
  }
}

// Brings a clip that starts far off or turned away to the origin, facing forward. A lesser turn is a stance, and stays.
bool recentre(const Stance& stance, const StartKept& kept, Motion& motion) {
  const double heading = headingsOf(stance, {motion[0]})[0];
  const Vec start = level(stance.pivot(motion[0]));
  const Vec home = level(stance.pivot(stance.reference));
  const bool turns = !kept.heading && glm::degrees(std::abs(heading)) > kTurnedAway;
  const bool moves = !kept.position && glm::distance(start, home) > kAway * stance.legLength();
  if (!turns && !moves) return false;
  const Quat turn = glm::angleAxis(turns ? -heading : 0, kUp);
  for (RigPose& pose : motion) stance.rig.carry(pose, stance.top, {(moves ? home : start) - turn * start, turn});
  return true;
}

MetricList describeLegs(const Pairing& pairing) {
  MetricList rows;
  for (size_t i = 0; i < pairing.map.target.legs.size(); ++i) {
    const Leg& own = pairing.map.target.legs[i];
    const Leg& other = pairing.map.donor.legs[i];
    const Rig& rig = pairing.target.rig;
    const double ratio =
        arcLengths(rig.bind, own.joints).back() / arcLengths(pairing.donor.rig.bind, other.joints).back();
    rows.emplace_back(Metrics{{"hip", rig.name(own.hip())},
                              {"foot", rig.name(own.foot())},
                              {"contact", rig.name(own.toes.empty() ? own.foot() : own.toes[0])},
                              {"detached", rig.fileParents[own.foot()] != rig.bones[own.foot()].parent},
                              {"donorFoot", pairing.donor.rig.name(other.foot())},
                              {"ratio", static_cast<float>(ratio)}});
  }
  return rows;
}

}  // namespace

Timing timingOf(const Clip& clip, double fps, size_t nodes) {
  const double duration = durationOf(clip);
  if (duration * fps * static_cast<double>(nodes) > kMaxPlacements) {
    throw Error("retarget.too-long",
                fmt::format("the clip \"{}\" lasts {:.0f} s, too long for these rigs", clip.name, duration),
                "Cut it into parts, or lower --fps.");
  }
  Timing timing{{}, fps};
  for (double f = 0; f < duration * fps - 0.01; ++f) timing.times.push_back(f / fps);
  timing.times.push_back(duration);
  return timing;
}

void rejectNonUniformScale(const Rig& rig, NodeId bone) {
  for (NodeId id = rig.fileParents[bone]; id; id = rig.fileParents[id]) {
    const glm::vec3 scale = glm::abs(rig.model.nodes[id].local.scale);
    if (!isUneven(scale)) continue;
    throw Error(
        "retarget.non-uniform-scale",
        fmt::format("\"{}\" is scaled by {:.3g}, {:.3g} and {:.3g}, which would shear the bones under it as they turn",
                    rig.name(id), scale.x, scale.y, scale.z),
        "Apply the scale in the program that made the rig, and export it again.");
  }
}

Retargeter::Retargeter(const Rig& target, const Rig& donor, const BoneMap& map, const RetargetOptions& options)
    : pairing_{map, {target, map.target}, {donor, map.donor}, matchSameSkeleton(target, donor)}, options_(options) {
  options_.footwork.reach = options.footwork.reach && map.ik;
  const std::string reference = chooseDonorReference(pairing_, map.donorReference);
  MetricList aligned = alignTargetReference(pairing_, options.alignLimbs);
  transfer_.emplace(pairing_, options_.footwork.reach);
  if (map.targetAvatar && options.armSwing > 0 && options_.footwork.reach) clearance_.emplace(pairing_);
  metrics_ = {{"sameSkeleton", !pairing_.twins.empty()},
              {"donorReference", reference},
              {"donorTurnedDegrees",
               std::lround(glm::degrees(angleAbout(kUp, map.target.facing * kForward, map.donor.facing * kForward)))},
              {"legRatio", static_cast<float>(pairing_.ratio())},
              {"root", target.name(options.rootMotion == RootMotion::Hips ? map.target.hips : map.target.root)},
              {"legs", describeLegs(pairing_)},
              {"aligned", std::move(aligned)}};
}

Retargeter::Result Retargeter::run(const Clip& clip, const StartKept& kept) const {
  const Stance& donor = pairing_.donor;
  const Stance& target = pairing_.target;
  Timing timing = timingOf(clip, options_.fps, donor.bind.size() + 3 * target.bind.size());
  Motion played = donor.play(clip, timing.times);
  if (!donor.rig.hasFlesh && (pairing_.twins.empty() || target.rig.hasFlesh)) settleCapture(donor, played);
  const bool wasRecentred = recentre(donor, kept, played);
  timing.loops = closesLoop(donor, played);
  std::vector<SoleTrack> soles;
  for (const Hull& sole : donor.soles) soles.push_back(trackSole(sole, played, donor.legLength()));
  const std::vector<Footing> footings =
      findFootingsOn(groundOf(clip.name, options_.grounds), std::move(soles), donor.legLength(), timing);
  if (options_.headingEnd) {
    steerTo(donor, *options_.headingEnd, played);
    timing.loops = closesLoop(donor, played);
  }

  Motion motion;
  for (const RigPose& pose : played) motion.push_back((*transfer_)(pose));
  const Footwork footwork = solveFootwork(pairing_, played, footings, timing, options_.footwork, motion);
  keepTailAboveGround(pairing_, played, motion);
  const bool isHumanoid = pairing_.map.targetAvatar.has_value();
  for (size_t f = 0; f < motion.size() && isHumanoid && options_.hands; ++f)
    reachWithHands(pairing_, played[f], motion[f]);
  if (clearance_ && !options_.hands) clearance_->keepOutOfTrunk(played, timing, options_.armSwing, motion);
  if (clearance_ && (footings.empty() || footings[0].ground.empty()))
    clearance_->keepAboveFloor(played, timing, motion);
  for (size_t f = 0; f < motion.size() && isHumanoid && options_.twist > 0; ++f)
    spreadTwist(pairing_, options_.twist, motion[f]);
  const std::vector<Vec> removed = placeRootMotion(pairing_, played, options_.rootMotion, footwork.stride, motion);
  Result result{writeClip(target, motion, timing, options_.keys)};

  Outcome outcome{pairing_, timing, played, footings, footwork, target.play(result.clip, timing.times)};
  outcome.start = level(target.pivot(outcome.played[0]) - target.pivot(target.reference));
  for (size_t f = 0; f < removed.size(); ++f) target.rig.carry(outcome.played[f], target.top, {removed[f]});
  result.clip.name = clip.name;
  result.clip.extras = marksOf(target, timing, outcome.played, footings, footwork.bodyDrop);
  result.metrics = measure(outcome);
  result.legs = measureLegs(outcome);
  result.wasRecentred = wasRecentred;
  result.startsAway = glm::length(outcome.start) > kAway * target.legLength();
  result.startsTurned = glm::degrees(std::abs(headingsOf(target, {outcome.played[0]})[0])) > kTurnedAway;
  result.fallsShort =
      std::ranges::any_of(footwork.outOfReach, [&](double miss) { return miss > kVisibleMiss * target.legLength(); });
  return result;
}

}  // namespace smelt::rig
