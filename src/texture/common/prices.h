#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "texture/block_options.h"
#include "texture/common/distinct_blocks.h"
#include "texture/common/shape.h"

namespace smelt::blockwise {

/// The squared error that one bit is worth, for each distinct block of a strip. It works on one chunk at a time.
class Prices {
 public:
  /// `allowed` is by position in the strip, and empty unless the options have a limit.
  Prices(const DistinctBlocks& distinct, const BlockOptions& options, std::span<const float> allowed);

  bool tradesQuality() const { return lambda_ > 0 || !allowed_.empty(); }
  uint32_t usesOf(uint32_t index) const { return uses_[index]; }

  void startChunk(uint32_t first, uint32_t count);
  /// Prices the chunk's blocks in `which` by their shapes, which go by place in the chunk.
  void set(std::span<const uint32_t> which, std::span<const Shape> shapes);
  /// By place in the chunk.
  std::span<const float> ofChunk() const { return prices_; }

  /// Notes the measured error that a distinct block has ended up with, which steers the prices of later chunks.
  void spend(uint32_t index, float error) {
    if (allowed_.empty()) return;
    const float share = error / allowed_[index];
    chunkLoss_ += static_cast<float>(uses_[index]) * share * share;
  }

  /// What a limit has amounted to: the sum of the lambdas that give the same prices, and how many there are.
  double lambdaSum() const { return lambdaSum_; }
  size_t pricedCount() const { return pricedCount_; }

 private:
  float lambda_;
  std::vector<uint32_t> uses_;
  std::vector<float> allowed_;  // the least of each distinct block's places
  uint32_t first_ = 0;
  std::vector<float> prices_;
  float budget_;     // for the sum of the squared shares of the allowance: one for each place in the strip
  float spent_ = 0;  // of that, before this chunk
  float spentAtUnitGain_ = 0;
  float chunkLoss_ = 0;
  float gain_ = 1;  // on this chunk's prices
  double lambdaSum_ = 0;
  size_t pricedCount_ = 0;
};

}  // namespace smelt::blockwise
