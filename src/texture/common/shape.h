#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "texture/texel_block.h"

namespace smelt::blockwise {

/// A way to divide a block, and the squared error that it promises before endpoints are quantised.
struct Guess {
  float error;
  uint8_t variant;
};

constexpr size_t kGuessCount = 4;
using Guesses = std::array<Guess, kGuessCount>;  // the most promising first

/// What a block's covariance says about each family of modes, without fitting any.
struct Shape {
  float alongLine;  // variance along the principal axis, summed over the texels
  float offLine;    // the rest, which one pair of endpoints cannot reach
  Guesses secondPlane;
  Guesses twoSubsets;      // with 2-bit weights
  Guesses twoSubsetsFine;  // with 3-bit weights
  Guesses rareSubsets;     // of a mode that has partitions of its own
  Guesses threeSubsets;
};

/// The share of `alongLine` that remains as error after rounding weights to this many bits.
constexpr std::array<float, 6> kWeightRoundingShare{1.0F, 0.25F, 0.045F, 0.009F, 0.002F, 0.0005F};

/// Sets the line and the second planes of `shapes[i]`, for each `i` in `which`.
void measureLines(std::span<const TexelBlock> blocks, std::span<const uint32_t> which, bool withAlpha,
                  std::span<Shape> shapes);

/// The partitions that some modes choose among, each with two bits per texel that name its subset.
struct PartitionFamily {
  std::span<const uint32_t> partitions;
  Guesses Shape::* coarse;          // where to rank them for 2-bit weights
  Guesses Shape::* fine = nullptr;  // and for 3-bit weights
};

/// Sets their guesses for each family.
void measurePartitions(std::span<const TexelBlock> blocks, std::span<const uint32_t> which, bool withAlpha,
                       std::span<const PartitionFamily> families, std::span<Shape> shapes);

}  // namespace smelt::blockwise
