#include "formats/fbx/clips.h"

#include <algorithm>
#include <atomic>
#include <set>

#include <fmt/core.h>
#include <glm/gtc/quaternion.hpp>

#include "core/text.h"
#include "formats/fbx/read_takes.h"
#include "formats/fbx/sample_times.h"
#include "formats/fbx/visibility.h"
#include "platform/parallel.h"

namespace smelt::fbx {
namespace {

constexpr double kMinRate = 30;
// Of all tracks in all takes, before keys are reduced: a gigabyte, or an hour of a hundred bones at 60 fps.
constexpr size_t kMaxFloats = size_t{1} << 28;

using Parts = std::array<const Animated*, Placement::kPartCount>;

Track emptyTrack(NodeId node, Track::Property property, std::span<const double> times) {
  Track track;
  track.node = node;
  track.property = property;
  track.times.reserve(times.size());
  for (const double time : times) track.times.push_back(static_cast<float>(time - times[0]));
  return track;
}

template <class Vector>
void appendKey(Track& track, const Vector& value) {
  for (int k = 0; k < Vector::length(); ++k) track.values.push_back(value[k]);
}

bool staysAt(const Track& track, const glm::vec3& rest) {
  const float tolerance = 1e-5f * glm::length(rest);
  for (size_t i = 0; i < track.values.size(); ++i) {
    if (std::abs(track.values[i] - rest[static_cast<int>(i % 3)]) > tolerance) return false;
  }
  return true;
}

bool hasKeys(const Animated* animated) {
  const auto keyed = [](const Channels& channels) {
    return std::ranges::any_of(channels.curves, [](const Curve& curve) { return !curve.keys.empty(); });
  };
  return animated && std::ranges::any_of(*animated, keyed);
}

class TakeBaker {
 public:
  TakeBaker(const Take& take, const Sampling& sampling, const NodeTree& tree, const Model& model,
            std::atomic<size_t>& floats)
      : take_(take), sampling_(sampling), tree_(tree), model_(model), floats_(floats) {}

  std::vector<Track> bakeNode(const SceneNode& node) const {
    Parts parts{};
    std::vector<const Curve*> curves;
    bool animated = false;
    for (size_t part = 0; part < parts.size(); ++part) {
      parts[part] = take_.find(node.object, Placement::kNames[part]);
      if (parts[part]) take_.collectCurves(*parts[part], curves);
      animated = animated || parts[part];
    }
    std::unordered_map<const SceneNode*, const Animated*> scalesAbove;
    for (const SceneNode* at = &node; at->inheritance != Inheritance::Plain; at = at->parent) {
      const Animated* scale = take_.find(at->parent->object, Placement::kNames[Placement::kScale]);
      if (!scale) continue;
      take_.collectCurves(*scale, curves);
      scalesAbove.emplace(at->parent, scale);
    }
    if (!animated && scalesAbove.empty()) return {};

    const std::vector<double> times = timesFor(curves, 13);
    std::vector<Track> tracks;
    for (const auto property : {Track::Property::Translation, Track::Property::Rotation, Track::Property::Scale}) {
      tracks.push_back(emptyTrack(node.id, property, times));
    }
    if (node.unscaler) tracks.push_back(emptyTrack(node.unscaler, Track::Property::Scale, times));

    double now = 0;
    const NodeTree::ScaleOf scaleOf = [&](const SceneNode& above) {
      const auto scale = scalesAbove.find(&above);
      const glm::dvec3& rest = above.rest.parts[Placement::kScale];
      return scale == scalesAbove.end() ? rest : take_.evaluate(*scale->second, rest, now, {Blending::Kind::Scale});
    };
    const Transform& rest = model_.nodes[node.id].local;
    glm::quat previous = rest.rotation;
    bool turns = false;
    for (const double time : times) {
      now = time;
      const LocalTransforms local = tree_.localOf(node, placementAt(node, parts, time), scaleOf);
      previous = glm::dot(previous, local.node.rotation) < 0 ? -local.node.rotation : local.node.rotation;
      turns = turns || glm::length(previous - rest.rotation) > 1e-6f;
      appendKey(tracks[0], local.node.translation);
      appendKey(tracks[1], previous);
      appendKey(tracks[2], local.node.scale);
      if (node.unscaler) appendKey(tracks[3], local.unscale);
    }

    // A keyed track stays even if it equals the rest pose: on another file's rig, the rest pose is a different one.
    const bool needed[] = {hasKeys(parts[Placement::kTranslation]) || !staysAt(tracks[0], rest.translation),
                           hasKeys(parts[Placement::kRotation]) || turns, !staysAt(tracks[2], rest.scale),
                           node.unscaler && !staysAt(tracks[3], model_.nodes[node.unscaler].local.scale)};
    for (size_t i = tracks.size(); i-- > 0;) {
      if (!needed[i]) tracks.erase(tracks.begin() + static_cast<ptrdiff_t>(i));
    }
    return tracks;
  }

  std::vector<Track> bakeMorphs(const MorphedNode& morphed) const {
    std::vector<const Animated*> sliders;
    std::vector<const Curve*> curves;
    for (const BlendChannel& channel : morphed.channels) {
      sliders.push_back(take_.find(channel.owner, channel.property));
      if (sliders.back()) take_.collectCurves(*sliders.back(), curves);
    }
    if (std::ranges::count(sliders, nullptr) == std::ssize(sliders)) return {};

    const size_t width = model_.meshes[model_.nodes[morphed.node].mesh].targetCount();
    const std::vector<double> times = timesFor(curves, width + 1);
    Track track = emptyTrack(morphed.node, Track::Property::Weights, times);
    track.values.resize(times.size() * width);
    for (size_t key = 0; key < times.size(); ++key) {
      for (size_t c = 0; c < sliders.size(); ++c) {
        const BlendChannel& channel = morphed.channels[c];
        const double rest = channel.restPercent;
        channel.apply(sliders[c] ? take_.evaluate(*sliders[c], glm::dvec3(rest), times[key]).x : rest,
                      std::span(track.values).subspan(key * width, width));
      }
    }
    return {std::move(track)};
  }

 private:
  std::vector<double> timesFor(std::span<const Curve* const> curves, size_t floatsPerKey) const {
    std::vector<double> times = sampleTimes(curves, sampling_);
    if ((floats_ += times.size() * floatsPerKey) > kMaxFloats) {
      throw Error("fbx.too-large", "the takes are too long to bake", "Export shorter takes, or lower --fps.");
    }
    return times;
  }

  Placement placementAt(const SceneNode& node, const Parts& parts, double time) const {
    Placement placement = node.rest;
    for (size_t part = 0; part < parts.size(); ++part) {
      if (!parts[part]) continue;
      Blending blending{.order = placement.order};
      if (part == Placement::kRotation) blending.kind = Blending::Kind::Rotation;
      if (part == Placement::kScale) blending.kind = Blending::Kind::Scale;
      placement.parts[part] = take_.evaluate(*parts[part], placement.parts[part], time, blending);
    }
    return placement;
  }

  const Take& take_;
  Sampling sampling_;
  const NodeTree& tree_;
  const Model& model_;
  std::atomic<size_t>& floats_;
};

void reportUnbaked(const Take& take, const NodeTree& tree, std::span<const MorphedNode> morphed, Report& report) {
  std::set<std::pair<const Object*, std::string_view>> baked;
  for (const Layer& layer : take.layers) baked.emplace(layer.object, "Weight");
  for (const MorphedNode& node : morphed) {
    for (const BlendChannel& channel : node.channels) baked.emplace(channel.owner, channel.property);
  }
  std::vector<std::string> names;
  for (const auto& [target, animated] : take.properties) {
    const auto& [object, property] = target;
    if (baked.contains(target) ||
        (tree.find(object) && (property == kVisibility || std::ranges::count(Placement::kNames, property))))
      continue;
    // Blender animates each shape key twice: on its channel, and as a property of the geometry.
    if (object->kind == "Geometry" && object->sourceOf("Deformer", "BlendShape")) continue;
    const auto changes = [](const Channels& channels) {
      return !std::ranges::all_of(channels.curves, &Curve::isConstant);
    };
    if (std::ranges::any_of(animated, changes)) names.push_back(fmt::format("{} of \"{}\"", property, object->name));
  }
  if (names.empty()) return;
  std::ranges::sort(names);
  report.warn("fbx.unbound-track",
              fmt::format("take \"{}\" animates what glTF cannot: {}", take.name, listNames(names)));
}

}  // namespace

void addClips(const Document& document, std::span<const Take> takes, const NodeTree& tree,
              std::span<const MorphedNode> morphed, std::optional<double> fps, Model& model, Report& report) {
  const double rate = fps.value_or(std::max(frameRate(document), kMinRate));
  const size_t nodeCount = tree.nodes().size();
  std::atomic<size_t> floats = 0;
  const std::vector<const SceneNode*> switched = markSwitchedNodes(takes, tree, model);
  for (const Take& take : takes) {
    reportUnbaked(take, tree, morphed, report);
    if (take.properties.empty()) continue;
    const Sampling sampling{take.start, take.stop, rate, !fps};
    const TakeBaker baker(take, sampling, tree, model, floats);
    std::vector<std::vector<Track>> baked(nodeCount + morphed.size());
    parallelFor(baked.size(), [&](size_t i) {
      baked[i] = i < nodeCount ? baker.bakeNode(tree.nodes()[i]) : baker.bakeMorphs(morphed[i - nodeCount]);
    });

    Clip clip{{take.name}};
    for (std::vector<Track>& tracks : baked) std::ranges::move(tracks, std::back_inserter(clip.tracks));
    for (const SceneNode* node : switched) {
      if (std::optional<Track> track = bakeVisibility(take, *node, sampling)) clip.tracks.push_back(std::move(*track));
    }
    if (clip.tracks.empty()) {
      report.note("fbx.still-take",
                  fmt::format("left out take \"{}\", which moves no node and no blend shape", take.name));
      continue;
    }
    if (sampling.isSparse()) {
      report.warn("fbx.long-take",
                  fmt::format("take \"{}\" lasts {:.0f} s; sampled it around its keys instead of at every frame",
                              take.name, take.stop - take.start));
    }
    model.clips.add(std::move(clip));
  }
}

}  // namespace smelt::fbx
