#include "retarget/clip_time.h"

#include "avatar/body.h"
#include "model/pose.h"

namespace smelt {
namespace {

using rig::Vec;

// Seconds. A key this near to a cut is the cut's own.
constexpr float kSameTime = 1e-4f;
// Of the body's size: a shorter trip is a drift, which closing a loop removes.
constexpr double kLeastTrip = 0.1;

Track trimmedTrack(const Track& track, float from, float to, double fps, bool everyFrame) {
  std::vector<float> times{from};
  const auto add = [&](float time) {
    if (time > times.back() + kSameTime && time < to - kSameTime) times.push_back(time);
  };
  std::vector<float> inner = track.times;
  for (int f = 1; (everyFrame || track.interpolation == Interpolation::CubicSpline) && from + f / fps < to; ++f)
    inner.push_back(static_cast<float>(from + f / fps));
  std::ranges::sort(inner);
  for (const float time : inner) add(time);
  if (to > from) times.push_back(to);

  Track part = track;
  part.times.clear();
  part.values.clear();
  const bool steps = track.interpolation == Interpolation::Step;
  if (!steps) part.interpolation = Interpolation::Linear;
  std::vector<float> value(widthOf(track));
  for (const float time : times) {
    sampleTrack(track, steps ? time + kSameTime : time, value);
    part.times.push_back(time - from);
    part.values.insert(part.values.end(), value.begin(), value.end());
  }
  return part;
}

Vec tripOfNode(const rig::Rig& rig, const Clip& clip, NodeId id) {
  return rig::level(rig.sample(clip, durationOf(clip))[id].position - rig.sample(clip, 0)[id].position);
}

// The indices of the translation tracks, parents first.
std::vector<size_t> movesOf(const rig::Rig& rig, const Clip& clip) {
  rig::ByNode<size_t> trackOf(rig.bones.size(), clip.tracks.size());
  for (size_t i = 0; i < clip.tracks.size(); ++i) {
    const Track& track = clip.tracks[i];
    if (track.node && track.property == Track::Property::Translation && track.times.size() > 1) trackOf[track.node] = i;
  }
  std::vector<size_t> moves;
  for (const NodeId id : rig.fileOrder) {
    if (trackOf[id] < clip.tracks.size()) moves.push_back(trackOf[id]);
  }
  return moves;
}

// The hips, or of a thing without legs the highest node that moves.
NodeId travellerOf(const rig::Rig& rig, const Clip& clip) {
  if (const NodeId hips = rig::findBody(rig).hips) return hips;
  const std::vector<size_t> moves = movesOf(rig, clip);
  return moves.empty() ? NodeId() : clip.tracks[moves[0]].node;
}

// Moves each key by what `shift` gives for its time and its place in the world.
template <class Shift>
void shiftInWorld(const rig::Rig& rig, Clip& clip, size_t index, Shift&& shift) {
  Track track = clip.tracks[index];
  const NodeId parent = rig.fileParents[track.node];
  for (size_t key = 0; key < track.times.size(); ++key) {
    const rig::RigPose pose = rig.sample(clip, track.times[key]);
    const Vec place = pose[track.node].position + shift(track.times[key], pose[track.node].position);
    const glm::vec3 local = parent ? pose[parent].inverse() * place : place;
    std::copy_n(&local.x, 3, &track.values[3 * key]);
  }
  clip.tracks[index] = std::move(track);
}

void closeTrack(Track& track, float duration) {
  const size_t width = widthOf(track);
  const std::vector<float> first(track.values.begin(), track.values.begin() + static_cast<ptrdiff_t>(width));
  const std::vector<float> last(track.values.end() - static_cast<ptrdiff_t>(width), track.values.end());
  for (size_t key = 0; key < track.times.size(); ++key) {
    const float share = track.times[key] / duration;
    float* value = &track.values[key * width];
    if (track.property != Track::Property::Rotation) {
      for (size_t k = 0; k < width; ++k) value[k] += share * (first[k] - last[k]);
      continue;
    }
    const glm::quat gap = glm::conjugate(quatAt(last.data())) * quatAt(first.data());
    const glm::quat turn = glm::normalize(quatAt(value) * glm::slerp(glm::quat(1, 0, 0, 0), gap, share));
    std::copy_n(&turn.x, 4, value);
  }
}

}  // namespace

Clip trimmedClip(const Clip& clip, float from, float to, double fps) {
  Clip part{Element(clip)};
  for (const Track& track : clip.tracks) part.tracks.push_back(trimmedTrack(track, from, to, fps, false));
  return part;
}

void makeInPlace(const rig::Rig& rig, Clip& clip, double fps) {
  const NodeId hips = travellerOf(rig, clip);
  const float duration = durationOf(clip);
  if (!hips || duration == 0) return;
  const Vec trip = tripOfNode(rig, clip, hips);
  // Feet that are IK targets travel beside the hips, and not under them.
  rig::Chain done;
  for (const size_t index : movesOf(rig, clip)) {
    const NodeId id = clip.tracks[index].node;
    if (std::ranges::any_of(done, [&](NodeId top) { return rig.isUnderInFile(id, top); })) continue;
    const Vec own = tripOfNode(rig, clip, id);
    if (glm::length(own - trip) >= glm::length(own)) continue;
    done.push_back(id);
    clip.tracks[index] = trimmedTrack(clip.tracks[index], 0, duration, fps, false);
    const Vec start = rig.sample(clip, 0)[id].position;
    const bool isRoot = id != hips && rig.isUnderInFile(hips, id) && rig.bones[id].flesh.empty();
    shiftInWorld(rig, clip, index, [&](float time, const Vec& place) {
      return isRoot ? rig::level(start - place) : -trip * double{time / duration};
    });
  }
}

void closeLoop(const rig::Rig& rig, Clip& clip, double fps) {
  const float duration = durationOf(clip);
  if (duration == 0) return;
  const NodeId hips = travellerOf(rig, clip);
  const Vec trip = hips ? tripOfNode(rig, clip, hips) : Vec(0);
  const bool travels = glm::length(trip) > kLeastTrip * rig.size;
  const rig::RigPose start = rig.sample(clip, 0);
  std::vector<size_t> carriers;
  for (const size_t index : travels ? movesOf(rig, clip) : std::vector<size_t>()) {
    const NodeId id = clip.tracks[index].node;
    const auto carries = [&](size_t other) { return rig.isUnderInFile(id, clip.tracks[other].node); };
    if (std::ranges::none_of(carriers, carries) &&
        glm::length(tripOfNode(rig, clip, id) - trip) < glm::length(trip) / 2)
      carriers.push_back(index);
  }
  for (size_t i = 0; i < clip.tracks.size(); ++i) {
    Track& track = clip.tracks[i];
    if (track.times.size() < 2 || track.interpolation == Interpolation::Step) continue;
    track =
        trimmedTrack(track, 0, duration, fps, track.property == Track::Property::Rotation && track.times.size() > 2);
    if (std::ranges::count(carriers, i) == 0) closeTrack(track, duration);
  }
  for (const size_t index : carriers) {
    const NodeId id = clip.tracks[index].node;
    const Vec gap = start[id].position + trip - rig.sample(clip, duration)[id].position;
    shiftInWorld(rig, clip, index, [&](float time, const Vec&) { return gap * double{time / duration}; });
  }
}

}  // namespace smelt
