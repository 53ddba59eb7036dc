#pragma once

#include <array>
#include <vector>

#include "image/image.h"

namespace smelt {

/// The Lanczos-3 weights that turn one axis of `from` pixels into `to`.
struct ResampleKernel {
  ResampleKernel(int from, int to);

  int taps = 1;
  std::vector<int> first;      // per output pixel, its first source pixel, which may lie outside the image
  std::vector<float> weights;  // `taps` per output pixel, summing to 1
};

/// Between stored bytes and light from 0 to 1.
struct TransferTables {
  static constexpr int kSteps = 16383;  // fine enough to tell the darkest sRGB values apart

  std::array<float, 256> toLight;
  std::array<uint8_t, kSteps + 1> toByte;  // by round(light * kSteps)
};

const TransferTables& transferTables(bool srgb);

}  // namespace smelt
