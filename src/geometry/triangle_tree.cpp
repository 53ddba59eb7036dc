#include "geometry/triangle_tree.h"

#include <algorithm>
#include <array>
#include <bit>

#include "platform/parallel.h"

namespace smelt {
namespace {

constexpr size_t kLeafSize = 4;
constexpr size_t kWorthThreads = 50000;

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

struct Item {
  glm::vec3 centre;
  uint32_t triangle;
};

// Libraries order the halves of nth_element each in their own way, so nothing here may depend on that order.
void split(std::span<Item> items) {
  if (items.size() <= kLeafSize) return void(std::ranges::sort(items, {}, &Item::triangle));
  Bounds bounds;
  for (const Item& item : items) bounds.add(item.centre);
  const glm::vec3 size = bounds.size();
  const int axis = size.x > size.y && size.x > size.z ? 0 : size.y > size.z ? 1 : 2;
  const size_t half = items.size() / 2;
  std::ranges::nth_element(items, items.begin() + half, {},
                           [axis](const Item& item) { return std::pair((&item.centre.x)[axis], item.triangle); });
  const std::array halves{items.first(half), items.subspan(half)};
  if (items.size() > kWorthThreads) return parallelFor(2, [&](size_t i) { split(halves[i]); });
  for (const std::span<Item> part : halves) split(part);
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

TriangleTree::TriangleTree(std::vector<glm::vec3> positions, std::span<const uint32_t> indices) {
  std::vector<Item> items;
  items.reserve(indices.size() / 3);
  for (uint32_t at = 0; at < indices.size(); at += 3) {
    const glm::vec3 sum = positions[indices[at]] + positions[indices[at + 1]] + positions[indices[at + 2]];
    if (std::isfinite(lengthSquared(sum))) items.push_back({sum, at});
  }
  split(items);
  triangles_.reserve(items.size());
  for (const auto& [centre, at] : items) triangles_.emplace_back(indices[at], indices[at + 1], indices[at + 2]);
  boxes_.resize(2 * std::bit_ceil(triangles_.size() / kLeafSize + 1));
  refit(std::move(positions));
}

void TriangleTree::refit(std::vector<glm::vec3> positions) {
  positions_ = std::move(positions);
  fit(1, 0, triangles_.size());
}

void TriangleTree::fit(size_t node, size_t begin, size_t end) {
  Bounds box;
  if (end - begin <= kLeafSize) {
    for (size_t i = begin; i < end; ++i) {
      for (int k = 0; k < 3; ++k) box.add(positions_[triangles_[i][k]]);
    }
  } else {
    fit(2 * node, begin, (begin + end) / 2);
    fit(2 * node + 1, (begin + end) / 2, end);
    box = boxes_[2 * node];
    box.add(boxes_[2 * node + 1]);
  }
  boxes_[node] = box;
}

float TriangleTree::distanceTo(const glm::vec3& point, size_t triangle) const {
  const glm::uvec3& corners = triangles_[triangle];
  return distanceSquared(point, positions_[corners.x], positions_[corners.y], positions_[corners.z]);
}

float TriangleTree::nearest(const glm::vec3& point, float enough, uint32_t& hint) const {
  size_t unlimited = SIZE_MAX;
  return nearest(point, enough, hint, unlimited);
}

float TriangleTree::nearest(const glm::vec3& point, float enough, uint32_t& hint, size_t& budget) const {
  if (triangles_.empty()) return 0;
  struct Visit {
    size_t node, begin, end;
    float distance;
  };
  const auto visitOf = [&](size_t node, size_t begin, size_t end) {
    return Visit{node, begin, end, lengthSquared(point - glm::clamp(point, boxes_[node].min, boxes_[node].max))};
  };
  float best = distanceTo(point, hint);
  std::array<Visit, 64> stack;
  size_t depth = 0;
  stack[depth++] = {1, 0, triangles_.size(), 0};
  while (depth && best > enough && budget > 0) {
    const auto [node, begin, end, distance] = stack[--depth];
    if (distance >= best) continue;
    --budget;
    if (end - begin > kLeafSize) {
      const Visit left = visitOf(2 * node, begin, (begin + end) / 2);
      const Visit right = visitOf(2 * node + 1, (begin + end) / 2, end);
      stack[depth++] = left.distance < right.distance ? right : left;
      stack[depth++] = left.distance < right.distance ? left : right;
      continue;
    }
    for (size_t i = begin; i < end && best > enough; ++i) {
      const float candidate = distanceTo(point, i);
      if (candidate < best) hint = static_cast<uint32_t>(i);
      best = std::min(best, candidate);
    }
  }
  return best;
}

void TriangleTree::collect(const Bounds& box, size_t most, std::vector<glm::uvec3>& found) const {
  std::array<std::array<size_t, 3>, 64> stack;
  size_t depth = 0;
  stack[depth++] = {1, 0, triangles_.size()};
  // Long, thin triangles have boxes that overlap without end, so the boxes that are opened count too.
  for (size_t opened = 0; depth && found.size() < most && opened < 4 * most; ++opened) {
    const auto [node, begin, end] = stack[--depth];
    if (glm::any(glm::lessThan(box.max, boxes_[node].min)) || glm::any(glm::lessThan(boxes_[node].max, box.min)))
      continue;
    if (end - begin > kLeafSize) {
      stack[depth++] = {2 * node, begin, (begin + end) / 2};
      stack[depth++] = {2 * node + 1, (begin + end) / 2, end};
    } else {
      found.insert(found.end(), triangles_.data() + begin, triangles_.data() + end);
    }
  }
}

bool TriangleTree::meets(const glm::vec3& from, const glm::vec3& step) const {
  Bounds box;
  box.add(from);
  box.add(from + step);
  return meets(from, step, box, 1, 0, triangles_.size());
}

bool TriangleTree::meets(const glm::vec3& from, const glm::vec3& step, const Bounds& box, size_t node, size_t begin,
                         size_t end) const {
  if (glm::any(glm::lessThan(box.max, boxes_[node].min)) || glm::any(glm::lessThan(boxes_[node].max, box.min))) {
    return false;
  }
  if (end - begin > kLeafSize) {
    const size_t middle = (begin + end) / 2;
    return meets(from, step, box, 2 * node, begin, middle) || meets(from, step, box, 2 * node + 1, middle, end);
  }
  return std::ranges::any_of(std::span(triangles_).subspan(begin, end - begin), [&](const glm::uvec3& corners) {
    return crosses(from, step, positions_[corners.x], positions_[corners.y], positions_[corners.z]);
  });
}

}  // namespace smelt
