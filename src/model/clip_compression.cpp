// Compresses clips with the error measured where it shows: at the skin, after it has gone through the hierarchy.
//
// Each track starts with a share of the allowance that is somewhat too generous, and track_packing.cpp stores it within
// that. The clip is then played beside its source, and the two are compared at points as far from each node as its
// farthest vertex. Where they part by too much, the tracks of that node and of its ancestors get less, and are packed
// again.
//
// Measuring at such stand-ins for the skin follows Nicholas Frechette's Animation Compression Library.
#include "model/clip_compression.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "model/hierarchy.h"
#include "model/leverage.h"
#include "model/pose.h"
#include "model/track_packing.h"
#include "platform/parallel.h"

namespace smelt {
namespace {

constexpr float kFirstGenerosity = 1.5f;
constexpr int kMostRounds = 12;
constexpr float kPlantedShare = 1.0f / 3;
// What is this near the lowest joint, as a share of the rig's size, counts as on the ground.
constexpr float kGroundHeight = 0.06f;
// These bind a node that carries little or nothing, since a game may attach something to it.
constexpr float kMostRadians = 0.008f;
constexpr float kMostScaleShare = 0.004f;
constexpr float kMostMorphWeight = 1.0f / 64;
// A camera or a light turns all that it faces. At this many times the model's size, the allowance is under a pixel.
constexpr float kViewReach = 2;
// These two keep the time linear in the size of a clip.
constexpr size_t kMostPosedNodes = 1'000'000;
constexpr size_t kMostSharedTimes = 12;

struct AnimatedRig {
  RigShape shape;
  Pose rest;
  std::vector<NodeId> parents;
  std::vector<float> size;  // by node: of the animated thing that it is part of, in metres
};

// A door in a town is judged by its own size, and not by the town's.
AnimatedRig rigOf(const Model& model) {
  AnimatedRig rig{measureRig(model), restPose(model), parentsOf(model), std::vector<float>(model.nodes.size())};
  const float diagonal = std::exchange(rig.shape.diagonal, 0.0f);
  std::vector<bool> animated(model.nodes.size());
  for (const Clip& clip : model.clips) {
    for (const Track& track : clip.tracks) {
      if (track.node) animated[track.node.index] = true;
    }
  }
  const std::vector<Leverage> atRest = leverages(model, {}, rig.shape);
  for (const NodeId id : rig.shape.order) {
    const NodeId parent = rig.parents[id.index];
    const float scale = atRest[id.index].parentScale * atRest[id.index].scale;
    const float own = 2 * atRest[id.index].reach * scale;
    const bool isCarried = parent && animated[parent.index];
    rig.size[id.index] = isCarried ? rig.size[parent.index] : own > 0 ? std::min(own, diagonal) : diagonal;
    if (isCarried) animated[id.index] = true;
    if (!animated[id.index] || !(scale > 0)) continue;
    const bool views = model.nodes[id].camera || model.nodes[id].light;
    float& radius = rig.shape.radius[id.index];
    radius = std::max(radius, (views ? kViewReach : kMinReach) * rig.size[id.index] / scale);
  }
  return rig;
}

std::vector<float> restValueOf(const Pose& rest, const Track& track) {
  const auto& [move, turn, scale] = rest.locals[track.node.index];
  switch (track.property) {
    case Track::Property::Translation: return {move.x, move.y, move.z};
    case Track::Property::Rotation: return {turn.x, turn.y, turn.z, turn.w};
    case Track::Property::Scale: return {scale.x, scale.y, scale.z};
    default: return rest.weights[track.node.index];
  }
}

bool drivesNode(const Track& track) {
  return track.node && track.property != Track::Property::Other && !track.values.empty() &&
         std::ranges::all_of(track.values, [](float value) { return std::isfinite(value); });
}

class ClipCompressor {
 public:
  ClipCompressor(const Model& model, const Clip& source, const AnimatedRig& rig, float relativeError)
      : model_(model),
        source_(source),
        rig_(rig),
        relativeError_(relativeError),
        nodes_(leverages(model, source, rig.shape)),
        shares_(model.nodes.size(), kFirstGenerosity),
        packed_(source) {
    for (const NodeId id : rig.shape.order) {
      const Leverage& node = nodes_[id.index];
      if (node.tracksAbove + node.tracks + node.tracksBelow > 0) posed_.push_back(id);
    }
  }

  Clip compress() {
    const std::vector<float> times = timesToCheck();
    std::vector<float> cuts(model_.nodes.size(), 0);
    for (int round = 0; round < kMostRounds; ++round) {
      for (size_t i = 0; i < source_.tracks.size(); ++i) {
        const Track& track = source_.tracks[i];
        if (drivesNode(track) && cuts[track.node.index] < 1) packed_.tracks[i] = pack(track);
      }
      cuts = findCuts(times);
      if (std::ranges::min(cuts) == 1) break;
      for (size_t i = 0; i < cuts.size(); ++i) shares_[i] *= cuts[i];
    }
    return std::move(packed_);
  }

 private:
  // The errors of a chain are mostly independent, so they add up as the root of their number.
  TrackLimit limitOf(const Track& track, std::vector<float>& morphSize) const {
    const uint32_t index = track.node.index;
    const Leverage& node = nodes_[index];
    const float allowed = relativeError_ * rig_.size[index];
    const float looseness = relativeError_ / kClipError;
    const auto chain = static_cast<float>(std::max(1, node.tracksAbove + node.tracks + node.tracksBelow));
    const float error = shares_[index] * allowed / std::sqrt(chain) / (node.parentScale > 0 ? node.parentScale : 1);
    if (track.property == Track::Property::Translation) return {error};
    if (track.property == Track::Property::Rotation)
      return {std::min(looseness * kMostRadians, error / (node.scale * node.reach))};
    if (track.property == Track::Property::Scale)
      return {std::min(looseness * kMostScaleShare * node.scale, error / node.reach)};
    const Node& owner = model_.nodes[index];
    const Leverage& carrier = owner.skin ? nodes_[model_.skins[owner.skin].joints[0].index] : node;
    const float scale = carrier.parentScale * carrier.scale * rig_.shape.meshScale[index];
    for (const float size : rig_.shape.morphSize[owner.mesh.index])
      morphSize.push_back(std::max(size * scale, allowed / 2 / (looseness * kMostMorphWeight)));
    return {allowed / 2, morphSize};
  }

  Track pack(const Track& source) {
    std::vector<float> morphSize;
    const TrackLimit limit = limitOf(source, morphSize);
    if (!(limit.maxError > 0)) return source;
    const bool isSpline = source.interpolation == Interpolation::CubicSpline;
    const Track linear = isSpline ? linearTrackOf(source, {limit.maxError / 2, morphSize}) : Track();
    const Track& keys = isSpline ? linear : source;

    // A stepped track may switch between two values that are close, and must stay exact.
    const std::vector<float> rest = restValueOf(rig_.rest, source);
    const float nearRest = keys.interpolation == Interpolation::Step ? limit.maxError / 64 : limit.maxError / 2;
    bool rests = rest.size() == widthOf(keys);
    for (size_t at = 0; rests && at < keys.values.size(); at += rest.size())
      rests = trackDistance(keys, &keys.values[at], rest.data(), rest.size(), limit) <= nearRest;
    if (rests) return {Element(keys), keys.node, keys.property, Interpolation::Linear, {0}, rest, 1, keys.target};

    Track packed = packTrack(keys, {limit.maxError * (isSpline ? 0.75f : 1), morphSize}, sharedTimes_);
    // A spline's key holds three values, which are not rounded and so take about three times the bits.
    if (isSpline && packed.times.size() > 9 * source.times.size()) return source;
    if (packed.times.size() > 2 && std::ranges::count(sharedTimes_, packed.times.view()) == 0) {
      if (sharedTimes_.size() == kMostSharedTimes) sharedTimes_.erase(sharedTimes_.begin());
      sharedTimes_.push_back(packed.times);
    }
    return packed;
  }

  std::vector<float> timesToCheck() const {
    std::vector<float> all;
    for (const Track& track : source_.tracks) all.insert(all.end(), track.times.begin(), track.times.end());
    std::ranges::sort(all);
    all.erase(std::unique(all.begin(), all.end()), all.end());
    const size_t stride = 1 + all.size() / (1 + kMostPosedNodes / (1 + posed_.size()));
    std::vector<float> times;
    for (size_t i = 0; i < all.size(); i += stride) times.push_back(all[i]);
    return times;
  }

  void place(const Clip& clip, float time, Pose& pose, std::vector<glm::mat4>& world) const {
    applyClip(clip, time, pose);
    for (const NodeId id : posed_) {
      const NodeId parent = rig_.parents[id.index];
      world[id.index] = toMatrix(pose.locals[id.index]);
      if (parent) world[id.index] = world[parent.index] * world[id.index];
    }
  }

  // By node: the factor by which the allowance of its tracks must shrink, or 1.
  std::vector<float> findCuts(const std::vector<float>& times) const {
    std::vector<float> cuts(model_.nodes.size(), 1);
    std::array poses{rig_.rest, rig_.rest};
    std::vector<glm::mat4> wanted(cuts.size(), glm::mat4(0));
    std::vector<glm::mat4> before = wanted;
    std::vector<glm::mat4> got = wanted;
    for (const float time : times) {
      std::swap(before, wanted);
      place(source_, time, poses[0], wanted);
      place(packed_, time, poses[1], got);
      float ground = INFINITY;
      for (const NodeId id : posed_) ground = std::min(ground, wanted[id.index][3].y);
      for (const NodeId id : posed_) {
        const glm::mat4 off = got[id.index] - wanted[id.index];
        float error = 0;
        for (int axis = 0; axis < 3; ++axis) {
          const glm::vec4 turned = off[axis] * rig_.shape.radius[id.index];
          error = std::max({error, glm::length(off[3] + turned), glm::length(off[3] - turned)});
        }
        const float allowed = relativeError_ * rig_.size[id.index];
        const bool planted = wanted[id.index][3].y < ground + kGroundHeight * rig_.size[id.index] &&
                             glm::distance(wanted[id.index][3], before[id.index][3]) < allowed;
        const float excess = std::max(error, planted ? glm::length(off[3]) / kPlantedShare : 0) / allowed;
        if (excess > 1) cuts[id.index] = std::min(cuts[id.index], std::clamp(1 / excess, 0.5f, 0.85f));
      }
    }
    for (auto id = posed_.rbegin(); id != posed_.rend(); ++id) {
      if (const NodeId parent = rig_.parents[id->index])
        cuts[parent.index] = std::min(cuts[parent.index], cuts[id->index]);
    }
    return cuts;
  }

  const Model& model_;
  const Clip& source_;
  const AnimatedRig& rig_;
  float relativeError_;
  std::vector<Leverage> nodes_;
  std::vector<float> shares_;  // by node
  std::vector<NodeId> posed_;  // that move or lead to one that does, parents first
  std::vector<std::vector<float>> sharedTimes_;
  Clip packed_;
};

// Engines take a clip's start and length from its keys. All constants get the start, and so share one list of times.
void keepTimeRange(Clip& clip, float start, float end) {
  for (Track& track : clip.tracks) {
    if (!drivesNode(track) || track.times.size() != 1 || track.interpolation == Interpolation::CubicSpline) continue;
    track.times[0] = start;
    track.interpolation = Interpolation::Linear;
  }
  const auto holder = std::ranges::find_if(
      clip.tracks, [](const Track& track) { return track.interpolation != Interpolation::CubicSpline; });
  if (holder == clip.tracks.end()) return;
  const auto width = static_cast<ptrdiff_t>(widthOf(*holder));
  if (std::ranges::none_of(clip.tracks, [&](const Track& track) { return track.times.front() <= start; })) {
    const std::vector<float> first(holder->values.begin(), holder->values.begin() + width);
    holder->times.insert(holder->times.begin(), start);
    holder->values.insert(holder->values.begin(), first.begin(), first.end());
  }
  if (durationOf(clip) < end) {
    const std::vector<float> last(holder->values.end() - width, holder->values.end());
    holder->times.push_back(end);
    holder->values.insert(holder->values.end(), last.begin(), last.end());
  }
}

void dropIdleTracks(Table<Clip>& clips, const Pose& rest) {
  std::set<std::pair<NodeId, Track::Property>> moved;
  for (const Clip& clip : clips) {
    for (const Track& track : clip.tracks) {
      if (!drivesNode(track) || track.values != restValueOf(rest, track)) moved.emplace(track.node, track.property);
    }
  }
  const auto isIdle = [&](const Track& track) {
    return !moved.contains({track.node, track.property}) && track.extras.empty() && track.extensions.empty();
  };
  for (Clip& clip : clips) {
    // glTF forbids a clip without tracks.
    if (std::ranges::all_of(clip.tracks, isIdle)) {
      clip.tracks.resize(std::min<size_t>(clip.tracks.size(), 1));
    } else {
      std::erase_if(clip.tracks.edit(), isIdle);
    }
  }
}

}  // namespace

void compressClips(Model& model, float tolerance) {
  if (model.clips.empty() || model.nodes.empty()) return;
  const AnimatedRig rig = rigOf(model);
  Table<Clip> packed(model.clips.size());
  parallelFor(packed.size(), [&](size_t i) {
    packed[i] = ClipCompressor(model, model.clips[i], rig, tolerance * kClipError).compress();
  });
  // Clips that come without a mesh are played on another model, whose rest pose may differ.
  if (!model.meshes.empty()) dropIdleTracks(packed, rig.rest);
  for (size_t i = 0; i < packed.size(); ++i) {
    float start = INFINITY;
    for (const Track& track : model.clips[i].tracks) start = std::min(start, track.times.front());
    keepTimeRange(packed[i], start, durationOf(model.clips[i]));
  }
  model.clips = std::move(packed);
}

}  // namespace smelt
