#pragma once

#include <span>

#include "formats/fbx/curve.h"

namespace smelt::fbx {

/// How a key's slopes follow from its neighbours. Files store the slopes themselves only for `Given`.
struct TangentRule {
  enum class Kind : uint8_t { Given, Auto, Tcb };

  Kind kind = Kind::Given;

  bool flatBesideEqual = false;  // no slope if a neighbour has the same value
  bool noOvershoot = false;      // the handles stay between the neighbours' values
  bool ignoresSpacing = false;   // the slope is that of the line through both neighbours
  float inBias = 0;              // percent towards the following segment's slope; negative for the preceding
  float outBias = 0;

  float tension = 0;
  float continuity = 0;
  float bias = 0;
};

/// Sets the slopes of each key whose rule derives them. There is one rule for each key.
void deriveSlopes(std::span<Key> keys, std::span<const TangentRule> rules);

}  // namespace smelt::fbx
