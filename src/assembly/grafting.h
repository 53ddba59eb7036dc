#pragma once

#include <span>
#include <string>

#include "model/remap.h"

/// Small steps that the three merges share.
namespace smelt {

inline bool holdsObject(const Node& node) { return node.mesh || node.camera || node.light; }

/// Moves the mesh, with its skin, weights and instances, the camera and the light.
void moveObjects(Node& from, Node& to);

/// Puts `change` in front of the node's transform, and of its tracks.
void rebase(Model& model, NodeId node, const glm::mat4& change);

/// Replaces each joint number j by `numbers[j]`, and sums the weights that then fall on one joint.
void renumberJoints(Primitive& primitive, std::span<const uint16_t> numbers);

/// The topmost joint with the most joints below it, or none if there is no skin.
NodeId rootJoint(const Model& model);

/// The roots of the scene that a viewer shows, which is made if there is none.
std::vector<NodeId>& shownRoots(Model& model);

/// Tells `remap` of each skin whose joints, once remapped, and bind matrices are those of an earlier one.
void mergeEqualSkins(const Model& model, Remap& remap);

/// Warns of the top-level extensions that Remap::append leaves behind.
void warnOfLostExtensions(const Model& source, const std::string& file, Report& report);

}  // namespace smelt
