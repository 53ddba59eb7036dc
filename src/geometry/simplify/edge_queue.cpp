#include "geometry/simplify/edge_queue.h"

#include <numeric>
#include <utility>

namespace smelt::simplify {
namespace {

// A vertex takes about 300 bytes, with its corners and wedges. So the first is 20 MB, and a block 2.5 MB.
constexpr size_t kMostVerticesInOneBlock = 65536;
constexpr int kBlockBits = 13;

}  // namespace

EdgeQueue::EdgeQueue(size_t vertexCount)
    : blockBits_(vertexCount > kMostVerticesInOneBlock ? kBlockBits : 31), blocks_((vertexCount >> blockBits_) + 1) {}

bool EdgeQueue::startRound(double share) {
  std::vector<size_t> counts(blocks_[0].buckets.size());
  for (const Block& block : blocks_) {
    for (size_t bucket = block.current; bucket < counts.size(); ++bucket)
      counts[bucket] += block.buckets[bucket].size();
  }
  std::partial_sum(counts.begin(), counts.end(), counts.begin());
  const auto wanted = static_cast<size_t>(share * static_cast<double>(counts.back()));
  const auto last = std::ranges::upper_bound(counts.begin(), counts.end() - 1, blocks_.size() > 1 ? wanted : SIZE_MAX);
  lastBucket_ = static_cast<size_t>(last - counts.begin());
  block_ = takenFromBlock_ = 0;
  return counts.back() > 0;
}

// Leaves the current bucket, which is used up, for the next in this round that holds an edge.
bool EdgeQueue::advance() {
  if (std::exchange(taken_, 0) > 0) blocks_[block_].buckets[current()] = std::vector<QueuedEdge>();
  while (!hasNext()) {
    if (current() < lastBucket_) {
      ++blocks_[block_].current;
    } else if (block_ + 1 < blocks_.size()) {
      ++block_;
      takenFromBlock_ = 0;
    } else {
      return false;
    }
  }
  return true;
}

}  // namespace smelt::simplify
