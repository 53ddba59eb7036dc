#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

namespace smelt::simplify {

struct QueuedEdge {
  uint32_t first = 0;
  uint32_t second = 0;
  uint32_t versions = 0;  // the sum of the two vertices' versions when it was queued
};

/// Hands out edges cheapest first, to within an eighth of their cost. Buckets make that constant time, and first in,
/// first out within each spreads free collapses evenly over a flat region.
///
/// In that order a large mesh would be visited all over at once, and the time would go in waiting for memory. So its
/// vertices are cut into blocks that fit a cache, each with buckets of its own. A round goes through the blocks one by
/// one, and takes from each the edges up to the same cost.
class EdgeQueue {
 public:
  static constexpr size_t kBucketsPerDoubling = 8;

  static size_t bucketOf(float cost) { return cost > 0 ? std::bit_cast<uint32_t>(cost) >> kShift : 0; }

  explicit EdgeQueue(size_t vertexCount);

  /// An edge that is cheaper than its block's current bucket joins that. One past the last bucket is dropped, which is
  /// how an edge that is postponed again and again comes to an end.
  [[gnu::always_inline]] void push(const QueuedEdge& edge, size_t bucket) {
    Block& block = blocks_[edge.first >> blockBits_];
    if (bucket < block.buckets.size()) block.buckets[std::max(bucket, block.current)].emplace_back() = edge;
  }

  /// Starts a round that covers about `share` of the queued edges. Returns false if there are none.
  bool startRound(double share);

  /// Null at the end of the round. The edge is valid until the next push.
  const QueuedEdge* pop() {
    if (!hasNext() && !advance()) return nullptr;
    ++takenFromBlock_;
    return &blocks_[block_].buckets[current()][taken_++];
  }

  /// The first vertex of the current block and its length, just once in a round: when the block has handed out so
  /// many edges that loading all of it into the cache will pay.
  std::pair<size_t, size_t> blockWorthLoading() const {
    constexpr size_t kFewestEdges = 64;
    if (takenFromBlock_ != kFewestEdges || blocks_.size() == 1) return {};
    return {block_ << blockBits_, size_t{1} << blockBits_};
  }

  /// The bucket of the last edge that was handed out.
  size_t current() const { return blocks_[block_].current; }

 private:
  static constexpr int kShift = 20;  // keeps the exponent and three bits

  struct Block {
    std::vector<std::vector<QueuedEdge>> buckets{bucketOf(1e6f)};
    size_t current = 0;
  };

  bool hasNext() const { return taken_ < blocks_[block_].buckets[current()].size(); }
  bool advance();

  int blockBits_;
  std::vector<Block> blocks_;
  size_t block_ = 0;
  size_t taken_ = 0;  // from the current bucket of that block
  size_t takenFromBlock_ = 0;
  size_t lastBucket_ = 0;  // of this round
};

}  // namespace smelt::simplify
