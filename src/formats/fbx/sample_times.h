#pragma once

#include <span>
#include <vector>

#include "formats/fbx/curve.h"

namespace smelt::fbx {

struct Sampling {
  double start = 0;  // seconds
  double stop = 0;
  double rate = 30;
  bool onKeys = true;  // also sample at each key, so that one between two frames is not cut off

  /// Too long to sample frame by frame, as a take is that has one stray key days away.
  bool isSparse() const { return (stop - start) * rate > 1 << 18; }
};

/// When to sample something that depends on `curves`: the frames, the keys, and both sides of each step.
/// The times rise, and still do as floats counted from the start.
std::vector<double> sampleTimes(std::span<const Curve* const> curves, const Sampling& sampling);

}  // namespace smelt::fbx
