#pragma once

#include <vector>

#include "model/model.h"

namespace smelt {

/// Each node's parent, or none.
std::vector<NodeId> parentsOf(const Model& model);

/// `roots` and everything below them, depth first, each parent before its children.
std::vector<NodeId> nodesBelow(const Model& model, std::span<const NodeId> roots);

/// Every node, each parent before its children.
std::vector<NodeId> parentsFirst(const Model& model);

/// The nodes that a viewer shows: those of the default scene, else of the first, else all.
std::vector<NodeId> shownNodes(const Model& model);

glm::mat4 toMatrix(const Transform& transform);

/// The nearest Transform; shear is lost. A mirror becomes a negative X scale.
Transform toTransform(const glm::dmat4& matrix);

/// Each node's world matrix at rest.
std::vector<glm::mat4> restMatrices(const Model& model);

}  // namespace smelt
