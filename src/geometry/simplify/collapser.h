#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "geometry/simplify.h"
#include "geometry/simplify/edge_plan.h"
#include "geometry/simplify/edge_queue.h"
#include "geometry/simplify/surface.h"

namespace smelt::simplify {

/// Collapses a surface's edges, cheapest first.
class Collapser {
 public:
  Collapser(Surface& surface, const SimplifyOptions& options);

  /// Goes on until at most `target` triangles are left, or no edge can go.
  SimplifyStop run(size_t target);

  /// The largest cost so far, as a distance. It counts the quadrics and the shading, but not lostSurfaceCost.
  float worstError() const { return std::sqrt(worstError_); }

 private:
  // The hub of a larger fan waits until its rim has thinned, which keeps each collapse to constant time.
  static constexpr size_t kLargestFan = 64;

  /// An edge from the vertex at hand, with up to two of its sides.
  struct Neighbour {
    uint32_t vertex;
    uint32_t sideCount;
    std::array<EdgeSide, 2> sides;
  };

  void gatherFan(uint32_t vertex, std::vector<uint32_t>& fan);
  void findSides(const std::vector<uint32_t>& fan, uint32_t other);
  /// Valid until the next call.
  std::span<const Neighbour> findNeighbours(const std::vector<uint32_t>& fan);
  void enqueue(uint32_t first, const Neighbour& neighbour);
  void flushPlans();
  void prefetchVertices(size_t first, size_t count) const;
  void attempt(QueuedEdge edge);
  bool emptiesAPart() const;
  bool losesLockedEdge() const;
  /// Empty if a face would flip.
  std::optional<float> shadingCost(const EdgePlan& plan) const;
  float lostSurfaceCost(const EdgePlan& plan) const;
  void mergeWedges(Layer& layer, const EdgePlan& plan);
  void collapse(const EdgePlan& plan);

  Surface& surface_;
  SimplifyOptions options_;
  EdgeQueue queue_;
  float worstError_ = 0;
  bool metErrorLimit_ = false;
  bool metLockedBorder_ = false;
  // Scratch, about the edge at hand.
  std::vector<uint32_t> firstFan_;
  std::vector<uint32_t> secondFan_;
  std::vector<uint32_t> kept_;  // the corners of both fans whose faces outlive the collapse
  std::vector<EdgeSide> sides_;
  std::array<Neighbour, 2 * kLargestFan> neighbours_{};
  std::vector<uint8_t> slots_;                // by vertex: where it last was among the neighbours
  std::array<EdgePlan, kPlansAtOnce> plans_;  // of edges that wait to be queued
  size_t planCount_ = 0;
  std::vector<uint32_t> scratch_;
};

}  // namespace smelt::simplify
