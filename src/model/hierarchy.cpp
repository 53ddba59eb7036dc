#include "model/hierarchy.h"

#include <glm/gtc/quaternion.hpp>

namespace smelt {
namespace {

// Fills in the axes that a zero scale has erased, so that the three make a rotation.
void completeAxes(glm::dmat3& axes, const glm::dvec3& scale) {
  const int missing = (scale.x == 0) + (scale.y == 0) + (scale.z == 0);
  if (missing == 3) axes = glm::dmat3(1);
  for (int k = 0; k < 3 && missing < 3; ++k) {
    const int next = (k + 1) % 3;
    const int last = (k + 2) % 3;
    if (missing == 1 && scale[k] == 0) axes[k] = glm::cross(axes[next], axes[last]);
    if (missing == 2 && scale[k] != 0) {
      const glm::dvec3 other = std::abs(axes[k].x) < 0.9 ? glm::dvec3(1, 0, 0) : glm::dvec3(0, 1, 0);
      axes[next] = glm::normalize(glm::cross(axes[k], other));
      axes[last] = glm::cross(axes[k], axes[next]);
    }
  }
}

}  // namespace

std::vector<NodeId> parentsOf(const Model& model) {
  std::vector<NodeId> parents(model.nodes.size());
  for (size_t i = 0; i < model.nodes.size(); ++i) {
    for (const NodeId child : model.nodes[i].children) parents[child.index] = NodeId(i);
  }
  return parents;
}

std::vector<NodeId> nodesBelow(const Model& model, std::span<const NodeId> roots) {
  std::vector<NodeId> order;
  std::vector<NodeId> stack(roots.rbegin(), roots.rend());
  while (!stack.empty()) {
    order.push_back(stack.back());
    stack.pop_back();
    const std::vector<NodeId>& children = model.nodes[order.back()].children;
    stack.insert(stack.end(), children.rbegin(), children.rend());
  }
  return order;
}

std::vector<NodeId> parentsFirst(const Model& model) {
  const std::vector<NodeId> parents = parentsOf(model);
  std::vector<NodeId> roots;
  for (size_t i = 0; i < parents.size(); ++i) {
    if (!parents[i]) roots.emplace_back(i);
  }
  return nodesBelow(model, roots);
}

std::vector<NodeId> shownNodes(const Model& model) {
  if (model.scenes.empty()) return parentsFirst(model);
  return nodesBelow(model, model.scenes[model.defaultScene ? model.defaultScene : SceneId(0)].roots);
}

glm::mat4 toMatrix(const Transform& transform) {
  glm::mat4 matrix = glm::mat4_cast(transform.rotation);
  for (int k = 0; k < 3; ++k) matrix[k] *= transform.scale[k];
  matrix[3] = glm::vec4(transform.translation, 1);
  return matrix;
}

Transform toTransform(const glm::dmat4& matrix) {
  glm::dmat3 axes(matrix);
  glm::dvec3 scale(glm::length(axes[0]), glm::length(axes[1]), glm::length(axes[2]));
  if (glm::determinant(axes) < 0) scale.x = -scale.x;
  for (int k = 0; k < 3; ++k) {
    if (scale[k] != 0) axes[k] /= scale[k];
  }
  completeAxes(axes, scale);
  return {glm::vec3(matrix[3]), glm::quat(glm::normalize(glm::quat_cast(axes))), glm::vec3(scale)};
}

std::vector<glm::mat4> restMatrices(const Model& model) {
  std::vector<glm::mat4> world(model.nodes.size(), glm::mat4(1));
  for (const NodeId id : parentsFirst(model)) {
    world[id.index] *= toMatrix(model.nodes[id].local);
    for (const NodeId child : model.nodes[id].children) world[child.index] = world[id.index];
  }
  return world;
}

}  // namespace smelt
