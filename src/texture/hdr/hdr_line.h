#pragma once

#include <array>
#include <functional>

#include "texture/hdr/hdr_blocks.h"

/// What BC6H and ASTC HDR share. Both put a block's texels at 16 steps along a line, in a space that is close to the
/// bits of a half float, and so to the logarithm of the light.
namespace smelt::hdr {

using Texels = std::array<glm::vec3, 16>;
using Steps = std::array<uint8_t, 16>;
using Line = std::array<glm::vec3, 2>;

/// 128 bits, filled from the lowest.
struct PackedBits {
  std::array<uint64_t, 2> words{};
  int size = 0;

  void add(uint32_t value, int count) {
    const uint64_t bits = value & ((uint64_t{1} << count) - 1);
    words[size / 64] |= bits << size % 64;
    if (size < 64 && size + count > 64) words[1] |= bits >> (64 - size);
    size += count;
  }
};

/// Calls `encode` with each block, as the bits of half floats, with fractions.
Bytes encodeBlocks(std::span<const glm::vec3> texels, int width, PackedBits (*encode)(Texels));

/// The ends that suit the texels best.
Line fitLine(const Texels& texels);

/// The nearest step of each texel, where step i lies `weights[i]` 64ths along the line.
Steps stepsAlong(const Line& line, const Texels& texels, const Steps& weights);

}  // namespace smelt::hdr
