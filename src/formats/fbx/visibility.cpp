#include "formats/fbx/visibility.h"

#include <algorithm>

#include <fmt/core.h>

namespace smelt::fbx {
namespace {

// 3ds Max fades a node with values between 0 and 1, and it shows at any of them.
bool isVisibleAt(const Take& take, const Animated& animated, const SceneNode& node, double time) {
  return take.evaluate(animated, glm::dvec3(node.object->properties.real(kVisibility, 1)), time).x > 0;
}

bool isVisibleAtRest(const SceneNode& node) { return node.object->properties.real(kVisibility, 1) > 0; }

// Exporters bake a constant curve for every node, which is no animation.
bool switches(const Take& take, const SceneNode& node) {
  const Animated* animated = take.find(node.object, kVisibility);
  if (!animated) return false;
  std::vector<const Curve*> curves;
  take.collectCurves(*animated, curves);
  return !curves.empty() || isVisibleAt(take, *animated, node, take.start) != isVisibleAtRest(node);
}

}  // namespace

std::vector<const SceneNode*> markSwitchedNodes(std::span<const Take> takes, const NodeTree& tree, Model& model) {
  std::vector<const SceneNode*> switched;
  for (const SceneNode& node : tree.nodes()) {
    if (std::ranges::none_of(takes, [&](const Take& take) { return switches(take, node); })) continue;
    switched.push_back(&node);
    model.nodes[node.id].extensions.push_back(
        {"KHR_node_visibility", fmt::format(R"({{"visible":{}}})", isVisibleAtRest(node))});
  }
  return switched;
}

std::optional<Track> bakeVisibility(const Take& take, const SceneNode& node, const Sampling& sampling) {
  const Animated* animated = take.find(node.object, kVisibility);
  if (!animated) return std::nullopt;
  std::vector<const Curve*> curves;
  take.collectCurves(*animated, curves);
  Track track{.property = Track::Property::Other, .interpolation = Interpolation::Step};
  track.target.extensions.push_back(
      {"KHR_animation_pointer",
       fmt::format(R"({{"pointer":"/nodes/{}/extensions/KHR_node_visibility/visible"}})", node.id.index),
       {Link{"/pointer", Kind::Node, node.id.index}}});
  const std::vector<double> times = sampleTimes(curves, sampling);
  for (const double time : times) {
    const float value = isVisibleAt(take, *animated, node, time) ? 1 : 0;
    const auto at = static_cast<float>(time - times[0]);
    if (!track.times.empty() && (at <= track.times.back() || (value == track.values.back() && time != times.back())))
      continue;
    track.times.push_back(at);
    track.values.push_back(value);
  }
  return track;
}

}  // namespace smelt::fbx
