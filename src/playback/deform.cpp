#include "playback/deform.h"

#include <algorithm>

#include <glm/gtc/quaternion.hpp>

#include "model/hierarchy.h"
#include "model/morph_target.h"
#include "model/skinning.h"
#include "model/skinning_modes.h"

namespace smelt {
namespace {

const float* valuesOf(const std::vector<NamedStream>& streams, std::string_view name, uint32_t components) {
  const auto found = std::ranges::find(streams, name, &NamedStream::name);
  return found != streams.end() && found->components == components ? found->values.data() : nullptr;
}

// The vertex turns about the centre C, which follows both joints by way of two points on their axis.
Transform sphericalBlend(std::span<const Transform> joints, const glm::u16vec4& numbers, const glm::vec4& weights,
                         const std::array<glm::vec3, 3>& points) {
  const auto& [centre, r0, r1] = points;
  const Transform& a = joints[numbers.x];
  const Transform& b = joints[numbers.y];
  const glm::vec3 mean = r0 * weights.x + r1 * weights.y;
  const glm::vec3 moved = (a.translation + a.rotation * (centre + (r0 - mean) / 2.0f)) * weights.x +
                          (b.translation + b.rotation * (centre + (r1 - mean) / 2.0f)) * weights.y;
  const glm::quat turn = glm::normalize(glm::slerp(a.rotation, b.rotation, weights.y));
  return {moved - turn * centre, turn};
}

Transform dualQuaternionBlend(std::span<const Transform> joints, const glm::u16vec4& numbers,
                              const glm::vec4& weights) {
  glm::quat real(0, 0, 0, 0);
  glm::quat dual(0, 0, 0, 0);
  for (int k = 0; k < 4; ++k) {
    const Transform& joint = joints[numbers[k]];
    const glm::quat part = joint.rotation * (glm::dot(joint.rotation, real) < 0 ? -weights[k] : weights[k]);
    real += part;
    dual += glm::quat(0, joint.translation) * part;
  }
  const glm::quat move = dual * glm::inverse(real);
  return {{move.x, move.y, move.z}, glm::normalize(real)};
}

void blendRigidly(const Primitive& primitive, std::span<const float> weights, std::span<const glm::mat4> matrices,
                  SkinnedVertices& result) {
  const float* modes = valuesOf(primitive.custom, kSkinningModeStream, 1);
  constexpr auto kSdef = static_cast<float>(SkinningMode::Sdef);
  if (!modes || std::all_of(modes, modes + primitive.vertexCount(), [](float mode) { return mode < kSdef; })) return;
  std::array<const float*, 3> sdef{};
  for (size_t k = 0; k < 3; ++k) sdef[k] = valuesOf(primitive.custom, kSdefStreams[k], 3);
  std::vector<Transform> joints;
  for (const glm::mat4& matrix : matrices) joints.push_back(toTransform(matrix));
  const auto scaled = [&](uint16_t joint) { return glm::distance(joints[joint].scale, glm::vec3(1)) > 1e-3f; };
  const PosedVertices morphed = poseVertices(primitive, weights, {}, glm::mat4(1), WithNormals::Yes);
  const InfluenceSet& set = primitive.influences[0];
  for (size_t i = 0; i < primitive.vertexCount(); ++i) {
    // Neither blend has room for scale, so such a vertex stays linear.
    if (!(modes[i] >= kSdef) || std::ranges::any_of(std::span(&set.joints[i].x, 4), scaled)) continue;
    if (modes[i] == kSdef && std::ranges::count(sdef, nullptr)) continue;
    const auto point = [&](size_t k) { return glm::vec3(sdef[k][3 * i], sdef[k][3 * i + 1], sdef[k][3 * i + 2]); };
    const Transform blend = modes[i] == kSdef
                                ? sphericalBlend(joints, set.joints[i], set.weights[i], {point(0), point(1), point(2)})
                                : dualQuaternionBlend(joints, set.joints[i], set.weights[i]);
    result.positions[i] = blend.translation + blend.rotation * morphed.positions[i];
    if (!result.normals.empty()) result.normals[i] = blend.rotation * morphed.normals[i];
  }
}

}  // namespace

SkinnedVertices deform(const Primitive& primitive, std::span<const float> weights, std::span<const glm::mat4> joints,
                       const glm::mat4& nodeWorld) {
  PosedVertices posed = poseVertices(primitive, weights, joints, nodeWorld, WithNormals::Yes);
  SkinnedVertices result{std::move(posed.positions), std::move(posed.normals)};
  if (!joints.empty() && !primitive.influences.empty()) blendRigidly(primitive, weights, joints, result);
  if (!primitive.uvs.empty()) result.uvs = primitive.uvs[0];
  for (size_t t = 0; t < weights.size(); ++t) {
    if (weights[t] == 0 || result.uvs.empty()) continue;
    const MorphTarget& target = primitive.targets[t];
    const float* offsets = valuesOf(target.others, "TEXCOORD_0", 2);
    for (size_t i = 0; offsets && i < entryCount(target, result.uvs.size()); ++i) {
      result.uvs[vertexOfEntry(target, i)] += glm::vec2(offsets[2 * i], offsets[2 * i + 1]) * weights[t];
    }
  }
  return result;
}

}  // namespace smelt
