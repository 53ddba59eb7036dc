#pragma once

#include <cstdint>
#include <vector>

#include "texture/texel_block.h"

/// A fast estimate of whether an encoder's error can be seen.
namespace smelt {

enum class ErrorMeasure : uint8_t {
  Color,  // by eye: brightness counts more than hue, and a wrong mean more than noise
  Angle,  // between unit normals
  Plain,  // all channels alike
};

struct LossLimit {
  ErrorMeasure measure = ErrorMeasure::Color;
  float maxLoss = 1;  // as a multiple of the error that can just be seen, in levels and not in their squares
};

/// On the scale of a sum of squares over the block, in levels of 255.
float measuredError(ErrorMeasure measure, const TexelBlock& source, const TexelBlock& result);

/// For each 4x4 block in raster order, the `measuredError` that the limit allows there.
std::vector<float> allowedErrors(const Image& image, const LossLimit& limit);

/// How much of its allowance an encoded image has used, where 1 is all of it. The worst regions count the most.
double shareOfAllowance(const Image& source, const Image& result, ErrorMeasure measure,
                        const std::vector<float>& allowed);

}  // namespace smelt
