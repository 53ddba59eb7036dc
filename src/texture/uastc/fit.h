#pragma once

#include <cstdint>
#include <limits>
#include <span>

#include "texture/uastc/block.h"

namespace smelt::uastc {

/// The best encoding of a block so far. GPUs get it as ASTC or as BC7, which decode it slightly differently, so its
/// squared error is a mean of the two in which ASTC counts twice.
struct Choice {
  Block block;
  float error = std::numeric_limits<float>::max();
  float cost = std::numeric_limits<float>::max();  // the error plus the price of the mode's bits
  float runnerUpCost = std::numeric_limits<float>::max();
  uint8_t runnerUpMode = kSolidMode;
  uint8_t runnerUpVariant = 0;
};

struct FitEffort {
  int iterations = 1;       // of weights then least squares, before quantising
  int restarts = 0;         // other starting ranges, to escape local minima
  int nudges = 0;           // rounds that move all endpoints a step with the weights held
  int walks = 0;            // rounds that move one endpoint a step and choose the weights anew
  bool twoWeights = false;  // judge both weights around each texel by their exact error
};

/// Fits `mode` to each trial, one per vector lane, and improves `choices[trial.block]`.
/// `prices[trial.block]` is the error that one stored bit is worth.
void tryMode(int mode, std::span<const Trial> trials, std::span<const TexelBlock> blocks, std::span<const float> prices,
             const FitEffort& effort, std::span<Choice> choices);

}  // namespace smelt::uastc
