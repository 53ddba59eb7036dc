#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/bounds.h"

namespace smelt {

/// The squared distance from `point` to the triangle abc, which may be degenerate.
float distanceSquared(const glm::vec3& point, const glm::vec3& a, const glm::vec3& b, const glm::vec3& c);

/// A hierarchy of boxes over triangles, for finding the nearest, or any in the way.
class TriangleTree {
 public:
  TriangleTree(std::vector<glm::vec3> positions, std::span<const uint32_t> indices);

  /// Moves the vertices, and keeps the hierarchy.
  void refit(std::vector<glm::vec3> positions);

  /// The squared distance to the nearest triangle, or to any that is within `enough` (also squared).
  /// `hint` names a triangle to start from, and receives the one found; start it at 0.
  float nearest(const glm::vec3& point, float enough, uint32_t& hint) const;
  /// Also takes each box and triangle that it tries off `budget`, and settles for the best so far once that is spent.
  float nearest(const glm::vec3& point, float enough, uint32_t& hint, size_t& budget) const;

  /// Whether a short segment crosses any triangle.
  bool meets(const glm::vec3& from, const glm::vec3& step) const;

  /// Adds the triangles that may reach into `box` to `found`, and stops once that holds `most` or more.
  void collect(const Bounds& box, size_t most, std::vector<glm::uvec3>& found) const;

  const std::vector<glm::vec3>& positions() const { return positions_; }
  /// In the tree's order, in which neighbours are near each other.
  const std::vector<glm::uvec3>& triangles() const { return triangles_; }

 private:
  /// The root is node 1. Two children lie side by side, the first at an even index, and after their parent.
  struct Node {
    glm::vec3 min{0};
    uint32_t first = 0;  // a leaf's first triangle, or else the first child
    glm::vec3 max{0};
    uint32_t count = 0;  // of a leaf's triangles
  };
  class Builder;
  class Search;

  void fitBoxes();
  template <class Visit>
  bool anyLeaf(const Bounds& box, size_t most, Visit visit) const;

  std::vector<glm::vec3> positions_;
  std::vector<glm::uvec3> triangles_;
  std::vector<Node> nodes_;
  std::vector<uint32_t> parents_;  // by pair of nodes
  std::vector<uint32_t> leaves_;   // by triangle
};

}  // namespace smelt
