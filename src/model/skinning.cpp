#include "model/skinning.h"

#include <algorithm>

#include <glm/geometric.hpp>
#include <glm/mat3x3.hpp>

#include "model/hierarchy.h"
#include "model/morph_target.h"

namespace smelt {
namespace {

// The inverse transpose up to a positive factor, which exists even when the matrix is flat.
glm::mat3 normalMatrix(const glm::mat3& m) {
  const glm::mat3 cofactors(glm::cross(m[1], m[2]), glm::cross(m[2], m[0]), glm::cross(m[0], m[1]));
  return glm::dot(m[0], cofactors[0]) < 0 ? -cofactors : cofactors;
}

void addScaled(std::vector<glm::vec3>& values, const MorphTarget& target, const std::vector<glm::vec3>& offsets,
               float weight) {
  for (size_t i = 0; i < std::min(values.size(), offsets.size()); ++i)
    values[vertexOfEntry(target, i)] += offsets[i] * weight;
}

glm::mat4 blendJoints(const Primitive& primitive, size_t vertex, std::span<const glm::mat4> joints) {
  glm::mat4 sum(0);
  for (const InfluenceSet& set : primitive.influences) {
    for (int k = 0; k < 4; ++k) {
      const float weight = set.weights[vertex][k];
      if (weight != 0) sum += joints[set.joints[vertex][k]] * weight;
    }
  }
  return sum;
}

}  // namespace

std::vector<Transform> instancesOf(const Node& node) {
  if (node.instances.empty()) return {Transform{}};
  std::vector<Transform> instances(node.instances[0].values.size() / node.instances[0].components);
  for (const NamedStream& stream : node.instances) {
    for (size_t i = 0; i < std::min(instances.size(), stream.values.size() / stream.components); ++i) {
      const float* v = &stream.values[i * stream.components];
      if (stream.name == "TRANSLATION" && stream.components == 3) instances[i].translation = {v[0], v[1], v[2]};
      if (stream.name == "ROTATION" && stream.components == 4) instances[i].rotation = quatAt(v);
      if (stream.name == "SCALE" && stream.components == 3) instances[i].scale = {v[0], v[1], v[2]};
    }
  }
  return instances;
}

std::vector<glm::mat4> jointMatrices(const Skin& skin, std::span<const glm::mat4> world) {
  std::vector<glm::mat4> matrices(skin.joints.size());
  for (size_t j = 0; j < matrices.size(); ++j) matrices[j] = world[skin.joints[j].index] * skin.inverseBinds[j];
  return matrices;
}

PosedVertices poseVertices(const Primitive& primitive, std::span<const float> weights,
                           std::span<const glm::mat4> joints, const glm::mat4& nodeWorld, WithNormals withNormals) {
  PosedVertices posed{.positions = primitive.positions};
  if (withNormals == WithNormals::Yes) posed.normals = primitive.normals;
  for (size_t t = 0; t < std::min(weights.size(), primitive.targets.size()); ++t) {
    if (weights[t] == 0) continue;
    const MorphTarget& target = primitive.targets[t];
    addScaled(posed.positions, target, target.positions, weights[t]);
    addScaled(posed.normals, target, target.normals, weights[t]);
  }

  const bool skinned = !joints.empty() && !primitive.influences.empty();
  glm::mat4 matrix = nodeWorld;
  glm::mat3 forNormals = normalMatrix(matrix);
  for (size_t i = 0; i < posed.positions.size(); ++i) {
    if (skinned) matrix = blendJoints(primitive, i, joints);
    posed.positions[i] = matrix * glm::vec4(posed.positions[i], 1);
    if (posed.normals.empty()) continue;
    if (skinned) forNormals = normalMatrix(matrix);
    const glm::vec3 normal = forNormals * posed.normals[i];
    if (const float length = glm::length(normal); length > 0) posed.normals[i] = normal / length;
  }
  // glTF takes the winding from the node, even for a skin.
  posed.mirrored = glm::determinant(glm::mat3(nodeWorld)) < 0;
  return posed;
}

void forEachPosedPrimitive(const Model& model, const Pose& pose, std::span<const NodeId> nodes, WithNormals withNormals,
                           const PosedVisitor& visit) {
  const std::vector<glm::mat4> world = worldMatrices(model, pose);
  for (const NodeId id : nodes) {
    const Node& node = model.nodes[id];
    if (!node.mesh) continue;
    const std::vector<glm::mat4> joints =
        node.skin ? jointMatrices(model.skins[node.skin], world) : std::vector<glm::mat4>();
    for (const Transform& instance : instancesOf(node)) {
      const glm::mat4 placement = world[id.index] * toMatrix(instance);
      for (const Primitive& primitive : model.meshes[node.mesh].primitives) {
        visit(id, primitive, poseVertices(primitive, pose.weights[id.index], joints, placement, withNormals));
      }
    }
  }
}

}  // namespace smelt
