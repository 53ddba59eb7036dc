#pragma once

#include <array>
#include <cstdint>

#include "texture/texel_block.h"

/// What the UASTC and BC encoders share. In both, a block holds lines through colour space, each given by two
/// endpoints, and for each texel a weight that picks a colour on its line.
namespace smelt::blockwise {

struct LineBlock {
  uint8_t mode = 0;
  uint8_t variant = 0;                                 // the partition, or the channel that has the second plane
  std::array<std::array<uint32_t, 2>, 3> endpoints{};  // per subset, low and high, as texels; a solid colour is first
  std::array<std::array<uint8_t, kBlockTexels>, 2> weights{};  // indices, per plane
};

/// How a GPU turns a weight into a colour.
enum class Interpolation : uint8_t { Astc, Bc7 };

/// What rate-distortion optimisation needs to know of a mode. Each format has a `traitsOf(block)`.
struct ModeTraits {
  Interpolation interpolation;
  uint8_t planes;
  std::array<uint8_t, 2> weightBits;  // per plane
  bool isSolid;
  bool isOpaque;             // whatever its endpoints
  bool lendsEndpoints;       // it has one subset, and endpoints long enough for zstd to match
  float storedBits;          // about what it takes after zstd
  float bitsAfterEndpoints;  // the part of that which remains if its endpoints are an earlier block's
};

/// A block to try in some mode.
struct Trial {
  uint32_t block;
  uint8_t variant;
};

inline bool isSolid(const TexelBlock& block) {
  uint32_t differing = 0;
  for (const uint32_t texel : block) differing |= texel ^ block[0];
  return differing == 0;
}

}  // namespace smelt::blockwise
