// Removes the keys of a clip that interpolation can stand in for, with the error bounded in world space.
//
// Each track gets a lever from leverage.h. The errors of a chain add up at its tip, so the allowance is divided by the
// number of moving tracks on the busiest chain through the node.
//
// Each track is then reduced on its own, as the Ramer-Douglas-Peucker algorithm reduces a line: keep the first and last
// key, and while a key between two kept ones is off by more than the allowance, keep the worst such key.
#include "model/key_reduction.h"

#include <algorithm>
#include <cassert>

#include <glm/gtc/quaternion.hpp>

#include "model/leverage.h"
#include "model/pose.h"
#include "platform/parallel.h"

namespace smelt {
namespace {

using Property = Track::Property;

// A longer span is split near its middle instead of at its worst key, which keeps the work at n log n.
constexpr size_t kLongSpan = 64;

// Measures, in metres, how far a key lies from what two other keys would give in its place.
struct KeyError {
  const Track& track;
  size_t width;
  float lever;                       // metres for each unit of the track, or for each radian
  std::span<const float> morphSize;  // empty unless the track holds morph weights

  float operator()(size_t first, size_t key, size_t last) const {
    assert(first < key && key < last);
    const float* from = &track.values[first * width];
    const float* to = &track.values[last * width];
    const float* wanted = &track.values[key * width];
    const float u = track.interpolation == Interpolation::Step
                        ? 0
                        : (track.times[key] - track.times[first]) / (track.times[last] - track.times[first]);
    if (track.property == Property::Rotation) {
      return lever * angleBetween(glm::slerp(quatAt(from), quatAt(to), u), quatAt(wanted));
    }
    float sum = 0;
    for (size_t k = 0; k < width; ++k) {
      const float off = from[k] + (to[k] - from[k]) * u - wanted[k];
      sum += morphSize.empty() ? off * off : std::abs(off) * morphSize[k];
    }
    return lever * (morphSize.empty() ? std::sqrt(sum) : sum);
  }
};

std::vector<bool> keysToKeep(size_t count, const KeyError& errorOf, float allowance) {
  std::vector<bool> keep(count);
  keep.front() = keep.back() = true;
  std::vector<std::pair<size_t, size_t>> spans{{0, count - 1}};
  while (!spans.empty()) {
    const auto [first, last] = spans.back();
    spans.pop_back();
    size_t split = first;
    float worst = allowance;
    for (size_t key = first + 1; key < last; ++key) {
      if (const float error = errorOf(first, key, last); error > worst) {
        worst = error;
        split = key;
      }
    }
    if (split == first) continue;
    if (const size_t length = last - first; length > kLongSpan) {
      split = std::clamp(split, first + length / 8, last - length / 8);
    }
    keep[split] = true;
    spans.emplace_back(first, split);
    spans.emplace_back(split, last);
  }
  return keep;
}

void keepKeys(Track& track, const std::vector<bool>& keep) {
  const size_t width = widthOf(track);
  std::vector<float> times;
  std::vector<float> values;
  for (size_t key = 0; key < keep.size(); ++key) {
    if (!keep[key]) continue;
    times.push_back(track.times[key]);
    values.insert(values.end(), &track.values[key * width], &track.values[key * width] + width);
  }
  track.times = std::move(times);
  track.values = std::move(values);
}

void reduceClip(const Model& model, Clip& clip, const RigShape& shape, float maxError) {
  const std::vector<Leverage> nodes = leverages(model, clip, shape);
  const auto worldScale = [&](NodeId id) { return nodes[id.index].parentScale * nodes[id.index].scale; };
  // A skinned mesh's morphs lie on no chain of its joints, yet their errors add up too.
  const bool morphs = std::ranges::count(clip.tracks, Property::Weights, &Track::property) > 0;
  const float share = morphs ? maxError / 2 : maxError;

  parallelFor(clip.tracks.size(), [&](size_t index) {
    Track& track = clip.tracks[index];
    if (!track.node || track.times.size() < 3 || track.interpolation == Interpolation::CubicSpline) return;
    const Leverage& node = nodes[track.node.index];
    KeyError errorOf{track, widthOf(track), node.parentScale, {}};
    float allowance = share / static_cast<float>(std::max(1, node.tracksAbove + node.tracks + node.tracksBelow));
    if (track.property == Property::Rotation) errorOf.lever *= node.scale * node.reach;
    if (track.property == Property::Scale) errorOf.lever *= node.reach;
    if (track.property == Property::Weights) {
      const Node& owner = model.nodes[track.node];
      const NodeId carrier = owner.skin ? model.skins[owner.skin].joints[0] : track.node;
      errorOf.lever = worldScale(carrier) * shape.meshScale[track.node.index];
      errorOf.morphSize = shape.morphSize[owner.mesh.index];
      allowance = share;
    }
    keepKeys(track, keysToKeep(track.times.size(), errorOf, allowance));
  });
}

}  // namespace

void reduceKeys(Track& track, float maxError) {
  keepKeys(track, keysToKeep(track.times.size(), {track, widthOf(track), 1, {}}, maxError));
}

std::vector<bool> keysWithin(const Track& track, float maxError, std::span<const float> morphSize) {
  return keysToKeep(track.times.size(), {track, widthOf(track), 1, morphSize}, maxError);
}

void reduceKeys(Model& model, const KeyReductionOptions& options) {
  if (model.clips.empty()) return;
  const RigShape shape = measureRig(model);
  // A lone point has no size to measure an error against.
  if (shape.diagonal == 0) return;
  for (Clip& clip : model.clips) reduceClip(model, clip, shape, options.relativeError * shape.diagonal);
}

}  // namespace smelt
