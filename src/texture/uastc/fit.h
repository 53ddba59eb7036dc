#pragma once

#include <cstdint>
#include <limits>
#include <span>

#include "texture/uastc/block.h"

namespace smelt::uastc {

/// How good a block's best encoding so far is. GPUs get it as ASTC or as BC7, which decode it slightly differently, so
/// its squared error is a mean of the two in which ASTC counts twice.
struct Choice {
  float error = std::numeric_limits<float>::max();
  float cost = std::numeric_limits<float>::max();  // the error plus the price of the mode's bits
  float runnerUpCost = std::numeric_limits<float>::max();
  uint8_t runnerUpMode = kSolidMode;
  uint8_t runnerUpVariant = 0;
};

/// The blocks of one chunk, each at the same place in every list.
struct Chunk {
  std::span<const TexelBlock> sources;
  std::span<const float> prices;  // the error that one stored bit is worth
  std::span<Block> blocks;        // the best encodings so far
  std::span<Choice> choices;
  bool keepsRunnerUp;
};

struct FitEffort {
  int iterations = 1;       // of weights then least squares, before quantising
  int restarts = 0;         // other starting ranges, to escape local minima
  int nudges = 0;           // rounds that move all endpoints a step with the weights held
  int walks = 0;            // rounds that move one endpoint a step and choose the weights anew
  bool twoWeights = false;  // judge both weights around each texel by their exact error
};

/// Fits `mode` to each trial, one per vector lane, and keeps it in the chunk where it is the best so far.
void tryMode(int mode, std::span<const Trial> trials, const FitEffort& effort, const Chunk& chunk);

}  // namespace smelt::uastc
