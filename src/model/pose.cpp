#include "model/pose.h"

#include <algorithm>
#include <optional>

#include <glm/gtc/quaternion.hpp>

#include "model/hierarchy.h"

namespace smelt {
namespace {

void store(const glm::quat& rotation, std::span<float> out) {
  for (int k = 0; k < 4; ++k) out[k] = rotation[k];
}

// The summed distance between where the joints rest and where they were bound, with bind space put at `space`.
float misfit(const Skin& skin, const glm::mat4& space, std::span<const glm::mat4> rest) {
  float sum = 0;
  for (size_t j = 0; j < skin.joints.size(); ++j) {
    sum += glm::distance(space * glm::inverse(skin.inverseBinds[j])[3], rest[skin.joints[j].index][3]);
  }
  return sum;
}

// Inverse binds start from the mesh's own space, and exporters disagree on where that is in the world: at the origin,
// at the mesh's node, or (once quantised) somewhere that only a joint can tell.
glm::mat4 bindSpace(const Skin& skin, const glm::mat4& meshWorld, std::span<const glm::mat4> rest) {
  const glm::mat4 origin(1);
  const glm::mat4 declared = misfit(skin, meshWorld, rest) < misfit(skin, origin, rest) ? meshWorld : origin;
  const glm::mat4 implied = rest[skin.joints[0].index] * skin.inverseBinds[0];
  return misfit(skin, declared, rest) <= 2 * misfit(skin, implied, rest) ? declared : implied;
}

}  // namespace

Pose restPose(const Model& model) {
  Pose pose;
  pose.locals.reserve(model.nodes.size());
  pose.weights.resize(model.nodes.size());
  for (const Node& node : model.nodes) {
    if (node.mesh) {
      std::vector<float>& weights = pose.weights[pose.locals.size()];
      weights = node.weights.empty() ? model.meshes[node.mesh].weights : node.weights;
      weights.resize(model.meshes[node.mesh].targetCount());
    }
    pose.locals.push_back(node.local);
  }
  return pose;
}

Pose bindPose(const Model& model) {
  const std::vector<glm::mat4> rest = restMatrices(model);
  std::vector<std::optional<glm::mat4>> bound(model.nodes.size());
  for (size_t i = 0; i < model.nodes.size(); ++i) {
    if (!model.nodes[i].skin) continue;
    const Skin& skin = model.skins[model.nodes[i].skin];
    if (skin.joints.empty()) continue;
    const glm::mat4 space = bindSpace(skin, rest[i], rest);
    for (size_t j = 0; j < skin.joints.size(); ++j) {
      std::optional<glm::mat4>& joint = bound[skin.joints[j].index];
      if (!joint && glm::determinant(skin.inverseBinds[j]) != 0) joint = space * glm::inverse(skin.inverseBinds[j]);
    }
  }

  Pose pose = restPose(model);
  std::vector<glm::dmat4> world(model.nodes.size(), glm::dmat4(1));
  for (const NodeId id : parentsFirst(model)) {
    glm::dmat4& matrix = world[id.index];
    if (bound[id.index] && glm::determinant(matrix) != 0) {
      pose.locals[id.index] = toTransform(glm::inverse(matrix) * glm::dmat4(*bound[id.index]));
    }
    matrix *= glm::dmat4(toMatrix(pose.locals[id.index]));
    for (const NodeId child : model.nodes[id].children) world[child.index] = matrix;
  }
  return pose;
}

float durationOf(const Clip& clip) {
  float duration = 0;
  for (const Track& track : clip.tracks) {
    if (!track.times.empty()) duration = std::max(duration, track.times.back());
  }
  return duration;
}

size_t widthOf(const Track& track) {
  const size_t groups = track.times.size() * (track.interpolation == Interpolation::CubicSpline ? 3 : 1);
  return groups ? track.values.size() / groups : 0;
}

void sampleTrack(const Track& track, float time, std::span<float> out) {
  const size_t width = out.size();
  const bool cubic = track.interpolation == Interpolation::CubicSpline;
  const auto valueOf = [&](size_t key) { return track.values.data() + (cubic ? key * 3 + 1 : key) * width; };

  const auto next = static_cast<size_t>(std::ranges::upper_bound(track.times, time) - track.times.begin());
  if (next == 0 || next == track.times.size() || track.interpolation == Interpolation::Step) {
    std::copy_n(valueOf(next ? next - 1 : 0), width, out.begin());
    return;
  }
  const float span = track.times[next] - track.times[next - 1];
  const float u = (time - track.times[next - 1]) / span;
  const float* from = valueOf(next - 1);
  const float* to = valueOf(next);
  const bool rotation = track.property == Track::Property::Rotation;
  if (rotation && !cubic) return store(glm::normalize(glm::slerp(quatAt(from), quatAt(to), u)), out);

  const float blend = cubic ? u * u * (3 - 2 * u) : u;
  for (size_t k = 0; k < width; ++k) {
    out[k] = from[k] + (to[k] - from[k]) * blend;
    if (cubic) out[k] += span * u * (u - 1) * ((u - 1) * from[width + k] + u * (to - width)[k]);
  }
  if (rotation) store(glm::normalize(quatAt(out.data())), out);
}

void applyClip(const Clip& clip, float time, Pose& pose) {
  for (const Track& track : clip.tracks) {
    if (!track.node || track.times.empty()) continue;
    Transform& local = pose.locals[track.node.index];
    std::vector<float>& weights = pose.weights[track.node.index];
    switch (track.property) {
      case Track::Property::Translation: sampleTrack(track, time, {&local.translation.x, 3}); break;
      case Track::Property::Rotation: sampleTrack(track, time, {&local.rotation.x, 4}); break;
      case Track::Property::Scale: sampleTrack(track, time, {&local.scale.x, 3}); break;
      case Track::Property::Weights:
        if (weights.size() == widthOf(track)) sampleTrack(track, time, weights);
        break;
      case Track::Property::Other: break;
    }
  }
}

Pose poseAt(const Model& model, const Clip& clip, float time) {
  Pose pose = restPose(model);
  applyClip(clip, time, pose);
  return pose;
}

std::vector<glm::mat4> worldMatrices(const Model& model, const Pose& pose) {
  std::vector<glm::mat4> world(model.nodes.size(), glm::mat4(1));
  for (const NodeId id : parentsFirst(model)) {
    world[id.index] *= toMatrix(pose.locals[id.index]);
    for (const NodeId child : model.nodes[id].children) world[child.index] = world[id.index];
  }
  return world;
}

float angleBetween(const glm::quat& a, const glm::quat& b) {
  // From the chord, because the arc cosine of a dot product cannot tell small angles apart.
  const float chord = glm::length(glm::dot(a, b) < 0 ? a + b : a - b);
  return 4 * std::asin(std::min(chord / 2, 1.0f));
}

}  // namespace smelt
