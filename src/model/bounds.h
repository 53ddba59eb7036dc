#pragma once

#include <limits>
#include <span>

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "model/pose.h"

namespace smelt {

/// An axis-aligned box, empty until something is added.
struct Bounds {
  glm::vec3 min{std::numeric_limits<float>::infinity()};
  glm::vec3 max{-std::numeric_limits<float>::infinity()};

  void add(const glm::vec3& point) {
    min = glm::min(min, point);
    max = glm::max(max, point);
  }
  void add(const Bounds& other) {
    min = glm::min(min, other.min);
    max = glm::max(max, other.max);
  }
  bool empty() const { return min.x > max.x; }
  glm::vec3 size() const { return empty() ? glm::vec3(0) : max - min; }
  glm::vec3 centre() const { return empty() ? glm::vec3(0) : (min + max) * 0.5f; }
  float diagonal() const { return glm::length(size()); }
};

/// The world box of each node's own mesh as it is drawn, through morphs and skin, by node index.
std::vector<Bounds> boundsByNode(const Model& model, const Pose& pose);

/// The box of the meshes on `nodes`, as they are drawn.
Bounds worldBounds(const Model& model, const Pose& pose, std::span<const NodeId> nodes);

/// The box of all that a viewer shows at rest.
Bounds worldBounds(const Model& model);

/// The same, or for a model without meshes the box of its bones.
Bounds extentOf(const Model& model);

}  // namespace smelt
