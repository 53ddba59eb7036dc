#pragma once

#include <limits>
#include <span>

#include "texture/bc/block.h"

namespace smelt::bc {

/// The best encoding of a block so far.
struct Choice {
  Block block;
  float error = std::numeric_limits<float>::max();  // exact, over all four channels
  float cost = std::numeric_limits<float>::max();   // the error plus the price of the mode's bits
};

struct FitEffort {
  int restarts = 0;     // other starting ranges, to escape local minima
  int refinements = 0;  // rounds that fit the endpoints again to the best weights so far
};

/// Fits `mode` to each trial, one per vector lane, and improves `choices[trial.block]`. Without `hasAlpha` the blocks
/// must be opaque, and stay so. `prices[trial.block]` is the error that one stored bit is worth.
void tryMode(int mode, bool hasAlpha, std::span<const Trial> trials, std::span<const TexelBlock> blocks,
             std::span<const float> prices, const FitEffort& effort, std::span<Choice> choices);

}  // namespace smelt::bc
