#pragma once

#include <utility>
#include <vector>

#include "model/model.h"

namespace smelt {

/// Where a model's nodes were when its skins were bound. The model must outlive it.
class BindPose {
 public:
  /// Throws "outfit.cycle" unless the nodes form trees.
  explicit BindPose(const Model& model);

  bool isJoint(NodeId node) const { return inverseBinds_[node.index] != nullptr; }
  NodeId parent(NodeId node) const { return parents_[node.index]; }
  const glm::mat4& rest(NodeId node) const { return rest_[node.index]; }

  struct Fit {
    float difference = 0;  // the largest among the components of the two bind matrices
    glm::mat4 change{1};   // from this node's space to the other's
  };
  /// Compares a node with one of another model.
  Fit fit(NodeId node, BindPose& other, NodeId target, float tolerance);

 private:
  const glm::mat4& inWorld(NodeId node);

  const Model& model_;
  std::vector<NodeId> parents_;
  std::vector<glm::mat4> rest_;
  std::vector<const glm::mat4*> inverseBinds_;
  std::vector<glm::mat4> inWorld_;  // made on demand
};

}  // namespace smelt
