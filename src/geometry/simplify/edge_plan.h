#pragma once

#include <span>

#include "geometry/simplify/surface.h"

namespace smelt::simplify {

/// A face on an edge, by its corners at the edge's first and second vertex.
struct EdgeSide {
  uint32_t first;
  uint32_t second;
};

/// Where an edge's merged vertex should go, and what the quadrics say that costs.
struct EdgePlan {
  Quadric error;  // measured from the first vertex
  glm::vec3 position{0};
  float cost = 0;
  uint32_t first = 0;
  uint32_t second = 0;
};

/// The error that the merged vertex would have. The position and the cost are left to finishPlans.
void startPlan(const Surface& surface, uint32_t first, uint32_t second, std::span<const EdgeSide> sides,
               EdgePlan& plan);

constexpr size_t kPlansAtOnce = 4;

/// Finishes up to kPlansAtOnce plans, in the time of one.
void finishPlans(const Surface& surface, std::span<EdgePlan> plans);

}  // namespace smelt::simplify
