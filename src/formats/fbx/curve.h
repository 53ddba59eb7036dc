#pragma once

#include <cstdint>
#include <vector>

namespace smelt::fbx {

/// One end of a cubic segment.
struct Tangent {
  float slope = 0;          // for each second
  float weight = 1.0f / 3;  // how far the handle reaches, as a share of the segment's duration
};

/// How a curve gets from a key to the next.
enum class Segment : uint8_t { Hold, HoldNext, Linear, Cubic };

struct Key {
  double time = 0;  // seconds
  float value = 0;
  Segment segment = Segment::Linear;
  Tangent in;
  Tangent out;
};

/// What a curve does before its first key or after its last.
struct Extrapolation {
  enum class Mode : uint8_t { Constant, Repeat, RepeatWithOffset, Mirror, KeepSlope };

  Mode mode = Mode::Constant;
  int64_t cycles = -1;  // after which the value holds; negative for no end
};

/// One number over time.
struct Curve {
  std::vector<Key> keys;  // by rising time
  Extrapolation before;
  Extrapolation after;

  /// Needs at least one key.
  double at(double time) const;
  bool isConstant() const;
};

}  // namespace smelt::fbx
