#include "geometry/triangle_tree.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "geometry/lanes.h"

namespace smelt {
namespace {

constexpr size_t kLeafSize = 4;
// Below this depth a node's triangles are halved as they come, so that no input makes the tree deeper than kMaxDepth.
constexpr size_t kDepthSplitBySpace = 48;
constexpr size_t kMaxDepth = kDepthSplitBySpace + 32;

float lengthSquared(const glm::vec3& vector) { return glm::dot(vector, vector); }

float distanceToSegment(const glm::vec3& fromStart, const glm::vec3& segment) {
  const float along = glm::dot(fromStart, segment);
  const float length = lengthSquared(segment);
  return lengthSquared(fromStart - segment * (along <= 0 ? 0 : along >= length ? 1 : along / length));
}

bool crosses(const glm::vec3& from, const glm::vec3& step, const glm::vec3& a, const glm::vec3& b, const glm::vec3& c) {
  constexpr float kOverlap = 1e-4f;  // so that no ray slips between neighbours
  const glm::vec3 offset = from - a;
  const glm::vec3 normal = glm::cross(b - a, c - a);
  const float facing = -glm::dot(step, normal);
  if (facing == 0) return false;
  const glm::vec3 swept = glm::cross(offset, step);
  const float u = glm::dot(c - a, swept) / facing;
  const float v = -glm::dot(b - a, swept) / facing;
  const float along = glm::dot(offset, normal) / facing;
  return u >= -kOverlap && v >= -kOverlap && u + v <= 1 + kOverlap && along >= 0 && along <= 1;
}

struct TreeItem {
  glm::vec3 centre;
  uint32_t triangle;
};

// Three floats in one load, so four more bytes must follow them. The last lane is zero.
Float4 loadPadded(const void* point) {
  Mask4 lanes;
  std::memcpy(&lanes, point, sizeof lanes);
  return reinterpret_cast<Float4>(lanes & Mask4{-1, -1, -1, 0});
}

float distanceToBox(Float4 point, Float4 low, Float4 high) {
  const Float4 outside = point - minLanes(maxLanes(point, low), high);
  return dotInLast(outside, outside)[3];
}

}  // namespace

float distanceSquared(const glm::vec3& point, const glm::vec3& a, const glm::vec3& b, const glm::vec3& c) {
  const glm::vec3 normal = glm::cross(b - a, c - a);
  const float size = lengthSquared(normal);
  float nearest = INFINITY;
  for (const auto& [from, to] : {std::pair{&a, &b}, {&b, &c}, {&c, &a}}) {
    const glm::vec3 edge = *to - *from;
    const glm::vec3 offset = point - *from;
    if (glm::dot(glm::cross(edge, offset), normal) <= 0 || size == 0)
      nearest = std::min(nearest, distanceToSegment(offset, edge));
  }
  const float height = glm::dot(point - a, normal);
  return nearest < INFINITY ? nearest : height * height / size;
}

// Cuts each node across the middle of its longest side. That takes one pass, where a median would take several.
class TriangleTree::Builder {
 public:
  Builder(TriangleTree& tree, std::span<const uint32_t> indices) : tree_(tree), indices_(indices) {
    items_.reserve(indices.size() / 3);
    const std::vector<glm::vec3>& at = tree.positions_;
    for (uint32_t first = 0; first < indices.size(); first += 3) {
      const glm::vec3 sum = at[indices[first]] + at[indices[first + 1]] + at[indices[first + 2]];
      if (std::isfinite(lengthSquared(sum))) items_.push_back({sum, first});
    }
  }

  void run() {
    if (items_.empty()) return;
    tree_.triangles_.reserve(items_.size());
    tree_.leaves_.reserve(items_.size());
    tree_.nodes_.reserve(items_.size() + 2);
    tree_.nodes_.resize(2);
    tree_.parents_.resize(1);
    build(1, items_, 0);
  }

 private:
  // Returns how many items it has put first.
  static size_t split(std::span<TreeItem> items) {
    Float4 low = loadPadded(items.data());
    Float4 high = low;
    for (const TreeItem& item : items) {
      low = minLanes(low, loadPadded(&item));
      high = maxLanes(high, loadPadded(&item));
    }
    const Float4 size = high - low;
    const int axis = size[0] > size[1] && size[0] > size[2] ? 0 : size[1] > size[2] ? 1 : 2;
    const float middle = low[axis] + size[axis] / 2;
    // Swapping every item spares a branch that could not be predicted.
    size_t lower = 0;
    for (TreeItem& item : items) {
      const bool isLower = (&item.centre.x)[axis] < middle;
      std::swap(item, items[lower]);
      lower += isLower;
    }
    return lower;
  }

  void build(uint32_t node, std::span<TreeItem> items, size_t depth) {
    if (items.size() <= kLeafSize) {
      tree_.nodes_[node].first = static_cast<uint32_t>(tree_.triangles_.size());
      tree_.nodes_[node].count = static_cast<uint32_t>(items.size());
      for (const auto& [centre, first] : items) {
        tree_.triangles_.emplace_back(indices_[first], indices_[first + 1], indices_[first + 2]);
        tree_.leaves_.push_back(node);
      }
      return;
    }
    size_t lower = depth < kDepthSplitBySpace ? split(items) : 0;
    if (lower == 0 || lower == items.size()) lower = items.size() / 2;
    const uint32_t child = tree_.nodes_[node].first = static_cast<uint32_t>(tree_.nodes_.size());
    tree_.nodes_.resize(child + size_t{2});
    tree_.parents_.push_back(node);
    build(child, items.first(lower), depth + 1);
    build(child + 1, items.subspan(lower), depth + 1);
  }

  TriangleTree& tree_;
  std::span<const uint32_t> indices_;
  std::vector<TreeItem> items_;
};

// Looks for the triangle nearest to a point, outwards from a hint: in its leaf, and then beside each of its ancestors.
class TriangleTree::Search {
 public:
  Search(const TriangleTree& tree, const glm::vec3& point, float enough, uint32_t& hint, size_t& budget)
      : tree_(tree), point_(point), lanes_(toLanes(point)), enough_(enough), hint_(hint), budget_(budget) {}

  float run() {
    best_ = distanceTo(hint_);
    // A triangle that is near enough usually exists, and looking for no other rules out nearly every box.
    for (const float reach : {enough_, INFINITY}) {
      if (isOver() || reach <= 0) continue;
      reach_ = reach;
      uint32_t node = tree_.leaves_[hint_];
      for (descend(node); node > 1 && !isOver(); node = tree_.parents_[node / 2]) descend(node ^ 1);
    }
    return best_;
  }

 private:
  bool isOver() const { return !(best_ > enough_) || budget_ == 0; }
  bool isWorthOpening(float distance) const { return distance < best_ && distance <= reach_; }

  float distanceTo(uint32_t triangle) const {
    const glm::uvec3& corners = tree_.triangles_[triangle];
    const std::vector<glm::vec3>& at = tree_.positions_;
    return distanceSquared(point_, at[corners.x], at[corners.y], at[corners.z]);
  }

  float distanceToNode(uint32_t node) const {
    return distanceToBox(lanes_, loadPadded(&tree_.nodes_[node].min), loadPadded(&tree_.nodes_[node].max));
  }

  void descend(uint32_t node) {
    if (isWorthOpening(distanceToNode(node))) open(tree_.nodes_[node]);
  }

  void open(const Node& node) {
    budget_ -= std::min<size_t>(budget_, 1 + node.count);
    if (node.count == 0) {
      const std::array distances{distanceToNode(node.first), distanceToNode(node.first + 1)};
      const uint32_t nearer = distances[1] < distances[0];
      for (const uint32_t side : {nearer, 1 - nearer}) {
        if (!isOver() && isWorthOpening(distances[side])) open(tree_.nodes_[node.first + side]);
      }
    }
    for (uint32_t triangle = node.first; triangle < node.first + node.count && best_ > enough_; ++triangle) {
      const float distance = triangle == hint_ ? best_ : distanceTo(triangle);
      if (distance < best_) hint_ = triangle;
      best_ = std::min(best_, distance);
    }
  }

  const TriangleTree& tree_;
  glm::vec3 point_;
  Float4 lanes_;
  float enough_;
  uint32_t& hint_;
  size_t& budget_;
  float best_ = INFINITY;
  float reach_ = INFINITY;
};

TriangleTree::TriangleTree(std::vector<glm::vec3> positions, std::span<const uint32_t> indices)
    : positions_(std::move(positions)) {
  Builder(*this, indices).run();
  fitBoxes();
}

void TriangleTree::refit(std::vector<glm::vec3> positions) {
  positions_ = std::move(positions);
  fitBoxes();
}

void TriangleTree::fitBoxes() {
  for (size_t index = nodes_.size(); index-- > 1;) {
    Node& node = nodes_[index];
    Float4 low = Float4{} + INFINITY;
    Float4 high = -low;
    for (uint32_t child = node.first; node.count == 0 && child < node.first + 2; ++child) {
      low = minLanes(loadPadded(&nodes_[child].min), low);
      high = maxLanes(loadPadded(&nodes_[child].max), high);
    }
    for (uint32_t triangle = node.first; triangle < node.first + node.count; ++triangle) {
      for (const uint32_t vertex : {triangles_[triangle].x, triangles_[triangle].y, triangles_[triangle].z}) {
        low = minLanes(toLanes(positions_[vertex]), low);
        high = maxLanes(toLanes(positions_[vertex]), high);
      }
    }
    node.min = firstThree(low);
    node.max = firstThree(high);
  }
}

float TriangleTree::nearest(const glm::vec3& point, float enough, uint32_t& hint) const {
  size_t unlimited = SIZE_MAX;
  return nearest(point, enough, hint, unlimited);
}

float TriangleTree::nearest(const glm::vec3& point, float enough, uint32_t& hint, size_t& budget) const {
  return triangles_.empty() ? 0 : Search(*this, point, enough, hint, budget).run();
}

// Calls `visit` with the triangles of each leaf that reaches into `box`, until it returns true or `most` boxes have
// been opened.
template <class Visit>
bool TriangleTree::anyLeaf(const Bounds& box, size_t most, Visit visit) const {
  std::array<uint32_t, kMaxDepth + 2> stack;
  size_t depth = 0;
  if (!nodes_.empty()) stack[depth++] = 1;
  for (size_t opened = 0; depth && opened < most; ++opened) {
    const Node& node = nodes_[stack[--depth]];
    if (glm::any(glm::lessThan(box.max, node.min)) || glm::any(glm::lessThan(node.max, box.min))) continue;
    if (node.count == 0) {
      stack[depth++] = node.first;
      stack[depth++] = node.first + 1;
    } else if (visit(std::span(triangles_).subspan(node.first, node.count))) {
      return true;
    }
  }
  return false;
}

void TriangleTree::collect(const Bounds& box, size_t most, std::vector<glm::uvec3>& found) const {
  // Long, thin triangles have boxes that overlap without end, so the boxes that are opened count too.
  anyLeaf(box, 4 * most, [&](std::span<const glm::uvec3> triangles) {
    found.insert(found.end(), triangles.begin(), triangles.end());
    return found.size() >= most;
  });
}

bool TriangleTree::meets(const glm::vec3& from, const glm::vec3& step) const {
  Bounds box;
  box.add(from);
  box.add(from + step);
  return anyLeaf(box, SIZE_MAX, [&](std::span<const glm::uvec3> triangles) {
    return std::ranges::any_of(triangles, [&](const glm::uvec3& corners) {
      return crosses(from, step, positions_[corners.x], positions_[corners.y], positions_[corners.z]);
    });
  });
}

}  // namespace smelt
