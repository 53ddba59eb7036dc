#include "retarget/measure.h"

#include <numbers>

#include <fmt/core.h>

#include "core/json.h"
#include "core/rounding.h"

namespace smelt::rig {
namespace {

// The bones to compare, as the target's two joints and then the donor's.
std::vector<std::array<NodeId, 4>> limbsOf(const BoneMap& map) {
  std::vector<std::array<NodeId, 4>> limbs;
  for (size_t side = 0; side < kSides && map.targetAvatar; ++side) {
    for (const Limb limb : {Limb::UpperArm, Limb::LowerArm, Limb::UpperLeg, Limb::LowerLeg}) {
      const Role role = roleOf(limb, side);
      limbs.push_back({map.targetAvatar->bones[role], map.targetAvatar->bones[role + 1], map.donorAvatar->bones[role],
                       map.donorAvatar->bones[role + 1]});
      if (std::ranges::count(limbs.back(), NodeId()) > 0) limbs.pop_back();
    }
  }
  for (size_t i = 0; i < map.target.legs.size() && !map.targetAvatar; ++i)
    limbs.push_back(
        {map.target.legs[i].hip(), map.target.legs[i].foot(), map.donor.legs[i].hip(), map.donor.legs[i].foot()});
  return limbs;
}

Vec tripOf(const Stance& stance, const Motion& motion) {
  return level(stance.pivot(motion.back()) - stance.pivot(motion.front()));
}

}  // namespace

Metrics measure(const Outcome& outcome) {
  const Stance& target = outcome.pairing.target;
  double slide = 0;
  double penetration = 0;
  size_t planted = 0;
  for (size_t i = 0; i < outcome.footings.size(); ++i) {
    const SoleTrack own = trackSole(target.soles[i], outcome.played, target.legLength());
    const SoleTrack& other = outcome.footings[i].sole;
    for (size_t f = 0; f < own.heights.size(); ++f)
      penetration = std::max(penetration, std::min(0.0, outcome.pairing.ratio() * other.heights[f]) - own.heights[f] +
                                              outcome.footwork.rise * outcome.footings[i].groundAt(f));
    for (const Span& span : plantedSpans(outcome.footings[i])) {
      planted += span.last - span.first + 1;
      Vec drift(0);
      for (size_t f = span.first; f < span.last; ++f)
        slide = std::max(slide, glm::length(drift += own.slips[f] - outcome.footwork.stride * other.slips[f]));
    }
  }
  std::vector<double> angles;
  for (const auto& [from, to, donorFrom, donorTo] : limbsOf(outcome.pairing.map)) {
    for (size_t f = 0; f < outcome.played.size(); ++f) {
      angles.push_back(degreesBetween(outcome.played[f][to].position - outcome.played[f][from].position,
                                      outcome.donor[f][donorTo].position - outcome.donor[f][donorFrom].position));
    }
  }
  double mean = 0;
  for (const double angle : angles) mean += angle / static_cast<double>(angles.size());
  const std::vector<double>& shortfalls = outcome.footwork.outOfReach;
  const std::vector<double> headings = headingsOf(target, outcome.played);
  return {{"frames", outcome.played.size()},
          {"travel", roundedTo(glm::length(tripOf(target, outcome.played)), 1e3)},
          {"startOffset", roundedTo(glm::length(outcome.start), 1e3)},
          {"headingStart", std::lround(glm::degrees(headings.front()))},
          {"headingEnd", std::lround(glm::degrees(headings.back()))},
          {"stride", roundedTo(outcome.footwork.stride / outcome.pairing.ratio(), 1e2)},
          {"plantedFrames", planted},
          {"footSlide", roundedTo(slide, 1e4)},
          {"groundPenetration", roundedTo(penetration, 1e4)},
          {"outOfReach", roundedTo(shortfalls.empty() ? 0 : std::ranges::max(shortfalls), 1e4)},
          {"limbAngleMean", roundedTo(mean, 10)},
          {"limbAngleWorst", roundedTo(angles.empty() ? 0 : std::ranges::max(angles), 10)}};
}

std::vector<Metrics> measureLegs(const Outcome& outcome) {
  const Stance& target = outcome.pairing.target;
  std::vector<Metrics> rows;
  for (size_t i = 0; i < outcome.footings.size(); ++i) {
    const Leg& leg = target.body.legs[i];
    double reach = 0;
    for (const RigPose& pose : outcome.played) {
      reach = std::max(reach, glm::distance(pose[leg.hip()].position, pose[leg.foot()].position) /
                                  std::max(arcLengths(pose, leg.joints).back(), 1e-12));
    }
    std::string spans;
    for (const Span& span : plantedSpans(outcome.footings[i]))
      spans += fmt::format("{}{:.2f}-{:.2f}", spans.empty() ? "" : " ", outcome.timing.times[span.first],
                           outcome.timing.times[span.last]);
    rows.push_back({{"foot", target.rig.name(leg.foot())},
                    {"reach", roundedTo(reach, 1e2)},
                    {"outOfReach", roundedTo(outcome.footwork.outOfReach[i], 1e4)},
                    {"planted", spans}});
  }
  return rows;
}

std::vector<double> headingsOf(const Stance& stance, const Motion& motion) {
  std::vector<double> headings;
  double heading = 0;
  for (const RigPose& pose : motion) {
    const Vec left = turnBetween(stance.reference[stance.body.hips], pose[stance.body.hips]) * kLeft;
    headings.push_back(heading += std::remainder(angleAbout(kUp, kLeft, left) - heading, 2 * std::numbers::pi));
  }
  return headings;
}

std::string marksOf(const Stance& stance, const Timing& timing, const Motion& played, std::span<const Footing> footings,
                    std::span<const double> bodyDrop) {
  Json marks{{"contacts", Json::object()}};
  for (size_t i = 0; i < footings.size(); ++i) {
    const Leg& leg = stance.body.legs[i];
    Json& spans = marks["contacts"][stance.rig.name(leg.foot())] = Json::array();
    for (const Span& span : plantedSpans(footings[i])) {
      const Vec at = stance.fromWorld.inverse() *
                     played[(span.first + span.last) / 2][leg.toes.empty() ? leg.foot() : leg.toes[0]].position;
      spans.push_back({{"from", roundedTo(timing.times[span.first], 1e4)},
                       {"to", roundedTo(timing.times[span.last], 1e4)},
                       {"at", {roundedTo(at.x, 1e4), roundedTo(at.y, 1e4), roundedTo(at.z, 1e4)}}});
    }
  }
  const Vec travel = glm::conjugate(stance.fromWorld.rotation) * tripOf(stance, played);
  marks["travel"] = {roundedTo(travel.x, 1e4), roundedTo(travel.z, 1e4)};
  marks["fps"] = timing.fps;
  for (const double heading : headingsOf(stance, played))
    marks["heading"].push_back(roundedTo(glm::degrees(heading), 10));
  for (const double drop : bodyDrop) marks["bodyDrop"].push_back(roundedTo(drop, 1e4));
  return toText(Json{{"smelt", marks}});
}

}  // namespace smelt::rig
