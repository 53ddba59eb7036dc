#pragma once

#include <functional>
#include <span>
#include <vector>

#include "model/pose.h"

namespace smelt {

/// A primitive's vertices in world space, after morphing and skinning.
struct PosedVertices {
  std::vector<glm::vec3> positions;
  std::vector<glm::vec3> normals;  // unit length; empty unless asked for and present
  bool mirrored = false;           // the front faces now wind clockwise
};

enum class WithNormals : bool { No, Yes };

/// The node's GPU instances, or one that changes nothing.
std::vector<Transform> instancesOf(const Node& node);

/// What takes a bound vertex to world space, for each joint. `world` holds every node's world matrix.
std::vector<glm::mat4> jointMatrices(const Skin& skin, std::span<const glm::mat4> world);

/// Morphs by `weights`, then skins by `joints`. A primitive with no influences or no joints follows `nodeWorld`.
PosedVertices poseVertices(const Primitive& primitive, std::span<const float> weights,
                           std::span<const glm::mat4> joints, const glm::mat4& nodeWorld, WithNormals withNormals);

using PosedVisitor = std::function<void(NodeId, const Primitive&, PosedVertices&&)>;

/// Visits each primitive of the meshes on `nodes`, once for each GPU instance.
void forEachPosedPrimitive(const Model& model, const Pose& pose, std::span<const NodeId> nodes, WithNormals withNormals,
                           const PosedVisitor& visit);

}  // namespace smelt
