#include "retarget/write_clip.h"

#include "model/key_reduction.h"
#include "model/pose.h"

namespace smelt::rig {
namespace {

// Leg lengths. Hips that end nearer than this to where they began only sway.
constexpr double kTravels = 0.25;
// Degrees. An error in the hips or a leg moves a planted foot, so these bones keep more keys.
constexpr double kLegDegrees = 0.01;
// What rounding leaves of no change: in radians, as a factor, and of the body's size.
constexpr float kRounding = 1e-6f;

using Property = Track::Property;

bool carriesFeet(const Stance& target, NodeId id) {
  return std::ranges::any_of(target.body.legs, [&](const Leg& leg) { return target.rig.isUnder(leg.foot(), id); });
}

void addTracks(const Stance& target, NodeId id, std::span<const Transform> locals, const Timing& timing,
               const KeyTolerance& tolerance, Clip& clip) {
  const Transform& rest = target.rig.model.nodes[id].local;
  const NodeId parent = target.rig.fileParents[id];
  const double parentScale = parent ? std::abs(target.bind[parent].scale) : 1;
  const auto add = [&](Property property, auto member, double allowed, auto&& moves) {
    if (std::ranges::none_of(locals, moves)) return;
    Track& track = clip.tracks.emplace_back(
        Track{{}, id, property, Interpolation::Linear, {timing.times.begin(), timing.times.end()}});
    for (const Transform& local : locals)
      track.values.insert(track.values.end(), &(local.*member).x, &(local.*member).x + (local.*member).length());
    if (allowed > 0) reduceKeys(track, static_cast<float>(allowed));
  };
  const bool reduces = tolerance.distance > 0 && tolerance.degrees > 0;
  const double degrees = carriesFeet(target, id) ? std::min(tolerance.degrees, kLegDegrees) : tolerance.degrees;
  add(Property::Translation, &Transform::translation, reduces * tolerance.distance / parentScale,
      [&](const Transform& local) {
        return glm::distance(local.translation, rest.translation) * parentScale > kRounding * target.rig.size;
      });
  add(Property::Rotation, &Transform::rotation, reduces * glm::radians(degrees),
      [&](const Transform& local) { return angleBetween(local.rotation, glm::normalize(rest.rotation)) > kRounding; });
  add(Property::Scale, &Transform::scale, reduces * glm::radians(degrees) * glm::length(rest.scale),
      [&](const Transform& local) {
        return glm::distance(local.scale, rest.scale) > 4 * kRounding * glm::length(rest.scale);
      });
}

}  // namespace

std::vector<Vec> placeRootMotion(const Pairing& pairing, const Motion& donor, RootMotion mode, double stride,
                                 Motion& motion) {
  const Stance& target = pairing.target;
  const NodeId root = target.body.root;
  const NodeId donorRoot = pairing.donor.body.root;
  const bool hasRoot = root != target.top && target.rig.isUnder(target.top, root);
  std::vector<Vec> removed(motion.size(), Vec(0));
  if (mode == RootMotion::Auto && hasRoot && !pairing.twins.empty() && pairing.twins[root]) return removed;

  const auto hipsAt = [&](size_t f) { return level(target.pivot(motion[f]) - target.pivot(target.reference)); };
  const auto donorRootAt = [&](size_t f) {
    return stride * level(donor[f][donorRoot].position - pairing.donor.bind[donorRoot].position);
  };
  const size_t last = motion.size() - 1;
  const Vec trip = hipsAt(last) - hipsAt(0);
  // A donor's own root says best what is travel, if the hips go with it.
  const bool followsRoot = donorRoot != pairing.donor.body.hips &&
                           glm::distance(donorRootAt(last) - donorRootAt(0), trip) < kTravels * target.legLength();
  const bool travels = glm::length(trip) > kTravels * target.legLength();
  for (size_t f = 0; f <= last; ++f) {
    const Vec travel = followsRoot ? donorRootAt(f) : travels ? hipsAt(f) : Vec(0);
    Placement wanted = target.bind[root];
    if (mode == RootMotion::None) {
      // An even pace comes out, so that the hips keep their sway.
      removed[f] =
          followsRoot ? travel : trip * (static_cast<double>(f) / static_cast<double>(std::max<size_t>(last, 1)));
      // A clip that was cut from a longer take starts wherever that had got to.
      if (!followsRoot && glm::length(hipsAt(0)) > kTravels * target.legLength()) removed[f] += hipsAt(0);
    } else if (mode != RootMotion::Hips) {
      wanted.position += travel;
      const Vec heading = turnBetween(pairing.donor.bind[donorRoot], donor[f][donorRoot]) * kForward;
      if (followsRoot) wanted.rotation = glm::angleAxis(angleAbout(kUp, kForward, heading), kUp) * wanted.rotation;
    }
    if (hasRoot) target.rig.carry(motion[f], root, wanted * motion[f][root].inverse(), target.top);
  }
  for (size_t f = 0; f <= last; ++f) target.rig.carry(motion[f], target.top, {-removed[f]});
  return removed;
}

Clip writeClip(const Stance& target, const Motion& motion, const Timing& timing, const KeyTolerance& tolerance) {
  Clip clip;
  const Rig& rig = target.rig;
  std::vector<Transform> locals(motion.size());
  for (const NodeId id : rig.fileOrder) {
    const Transform& rest = rig.model.nodes[id].local;
    const NodeId parent = rig.fileParents[id];
    for (size_t f = 0; f < motion.size(); ++f) {
      locals[f] = transformOf((parent ? motion[f][parent] : target.fromWorld).inverse() * motion[f][id], rest);
      if (glm::dot(locals[f].rotation, f ? locals[f - 1].rotation : rest.rotation) < 0)
        locals[f].rotation = -locals[f].rotation;
    }
    addTracks(target, id, locals, timing, tolerance, clip);
  }
  // A clip needs a track, if only to hold its length.
  if (clip.tracks.empty()) {
    const glm::quat& rest = rig.model.nodes[target.top].local.rotation;
    clip.tracks.push_back({{},
                           target.top,
                           Property::Rotation,
                           Interpolation::Linear,
                           {static_cast<float>(timing.times.back())},
                           {rest.x, rest.y, rest.z, rest.w}});
  }
  return clip;
}

}  // namespace smelt::rig
