#include "model/pose.h"

#include <algorithm>
#include <array>
#include <optional>
#include <ranges>

#include <glm/gtc/quaternion.hpp>

#include "model/hierarchy.h"

namespace smelt {
namespace {

void store(const glm::quat& rotation, std::span<float> out) {
  for (int k = 0; k < 4; ++k) out[k] = rotation[k];
}

// A posed skeleton has many joints that would tell the same.
constexpr size_t kJointsAsked = 16;
// How many times better than the true space an askew one may fit a posed skeleton.
constexpr float kAskewFit = 10;

struct BoundJoint {
  NodeId node;
  glm::mat4 inverseBind;
  glm::mat4 bind;
};

// Some exporters, Sketchfab's among them, give each joint without weights the identity, which says nothing of it.
std::vector<BoundJoint> boundJointsOf(const Skin& skin) {
  const auto blanks = static_cast<size_t>(std::ranges::count(skin.inverseBinds, glm::mat4(1)));
  const bool skipsBlanks = blanks > 2 && blanks < skin.joints.size();
  std::vector<BoundJoint> joints;
  for (size_t j = 0; j < skin.joints.size(); ++j) {
    const glm::mat4& matrix = skin.inverseBinds[j];
    if (glm::determinant(matrix) != 0 && !(skipsBlanks && matrix == glm::mat4(1)))
      joints.push_back({skin.joints[j], matrix, glm::inverse(matrix)});
  }
  return joints;
}

// The nearest matrix that only swaps, flips and scales the axes.
glm::mat3 alongAxes(const glm::mat3& matrix) {
  glm::mat3 snapped(0);
  for (int k = 0; k < 3; ++k) {
    const glm::vec3 size = glm::abs(matrix[k]);
    const int axis = size.x >= std::max(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
    snapped[k][axis] = glm::sign(matrix[k][axis]) * glm::length(matrix[k]);
  }
  return glm::determinant(snapped) != 0 ? snapped : matrix;
}

// Inverse binds start from the mesh's own space, and exporters disagree on where that is in the world: at the origin,
// at the mesh's node, there in other axes or units, or (once quantised) somewhere that only a joint can tell. A joint
// that rests in a pose tells it a little askew, so the others come first.
glm::mat4 bindSpace(std::span<const BoundJoint> joints, const glm::mat4& meshWorld, std::span<const glm::mat4> rest) {
  // The summed distance between where the joints rest and where they were bound.
  const auto misfit = [&](const glm::mat4& space) {
    float sum = 0;
    for (const BoundJoint& joint : joints) sum += glm::distance(space * joint.bind[3], rest[joint.node.index][3]);
    return sum;
  };
  std::vector<glm::mat4> told;
  std::array<std::vector<glm::mat4>, 3> guesses{{{glm::mat4(1), meshWorld}}};  // the likeliest first
  for (size_t j = 0; j < joints.size(); j += joints.size() / kJointsAsked + 1) {
    const glm::mat4& place = rest[joints[j].node.index];
    const glm::mat4 axes(alongAxes(told.emplace_back(place * joints[j].inverseBind)));
    const auto at = [&](const glm::vec3& origin) { return glm::mat4(axes[0], axes[1], axes[2], glm::vec4(origin, 1)); };
    guesses[1].insert(guesses[1].end(), {axes, at(meshWorld[3])});
    guesses[2].push_back(at(place[3] - axes * joints[j].bind[3]));
  }
  glm::mat4 best = std::ranges::min(guesses.back(), {}, misfit);
  const float least = misfit(best);
  for (const std::vector<glm::mat4>& spaces : guesses | std::views::reverse) {
    const glm::mat4 space = std::ranges::min(spaces, {}, misfit);
    if (misfit(space) <= 2 * least) best = space;
  }
  const glm::mat4 askew = std::ranges::min(told, {}, misfit);
  return kAskewFit * misfit(askew) < misfit(best) ? askew : best;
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
    const std::vector<BoundJoint> joints = boundJointsOf(model.skins[model.nodes[i].skin]);
    if (std::ranges::all_of(joints, [&](const BoundJoint& joint) { return bound[joint.node.index].has_value(); }))
      continue;
    const glm::mat4 space = bindSpace(joints, rest[i], rest);
    for (const BoundJoint& joint : joints) {
      if (!bound[joint.node.index]) bound[joint.node.index] = space * joint.bind;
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
