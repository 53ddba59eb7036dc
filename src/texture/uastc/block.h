#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "texture/common/line_block.h"

/// The UASTC block format of the Khronos Data Format Specification.
namespace smelt::uastc {

using namespace blockwise;

constexpr int kModeCount = 19;
constexpr int kSolidMode = 8;
constexpr int kNeutralBias = 13;

enum class Channels : uint8_t { Rgb, Rgba, GreyAlpha };

struct Mode {
  uint8_t code;  // the prefix that starts the block
  uint8_t codeBits;
  Channels channels;
  uint8_t subsets;
  uint8_t planes;
  uint8_t weightBits;
  uint8_t endpointBits;
  uint8_t endpointRadix;  // 3 or 5 when each endpoint also has a trit or a quint, else 1
  uint8_t usedBits;       // of 128; the rest are zero
};

constexpr std::array<Mode, kModeCount> kModes{{
    {0x01, 4, Channels::Rgb, 1, 1, 4, 6, 3, 128},       {0x35, 6, Channels::Rgb, 1, 1, 2, 8, 1, 100},
    {0x1D, 5, Channels::Rgb, 2, 1, 3, 4, 1, 119},       {0x03, 5, Channels::Rgb, 3, 1, 2, 2, 3, 118},
    {0x13, 5, Channels::Rgb, 2, 1, 2, 3, 5, 119},       {0x0B, 5, Channels::Rgb, 1, 1, 3, 8, 1, 115},
    {0x1B, 5, Channels::Rgb, 1, 2, 2, 5, 5, 128},       {0x07, 5, Channels::Rgb, 2, 1, 2, 3, 5, 119},
    {0x17, 5, Channels::Rgba, 1, 1, 0, 8, 1, 58},       {0x0F, 5, Channels::Rgba, 2, 1, 2, 4, 1, 127},
    {0x02, 3, Channels::Rgba, 1, 1, 4, 4, 3, 128},      {0x00, 2, Channels::Rgba, 1, 2, 2, 4, 3, 128},
    {0x06, 3, Channels::Rgba, 1, 1, 3, 6, 3, 128},      {0x1F, 5, Channels::Rgba, 1, 2, 1, 8, 1, 124},
    {0x0D, 5, Channels::Rgba, 1, 1, 2, 8, 1, 123},      {0x05, 7, Channels::GreyAlpha, 1, 1, 4, 8, 1, 125},
    {0x15, 6, Channels::GreyAlpha, 2, 1, 2, 8, 1, 128}, {0x25, 6, Channels::GreyAlpha, 1, 2, 2, 8, 1, 123},
    {0x09, 4, Channels::Rgb, 1, 1, 5, 5, 1, 128},
}};

/// Modes 10 to 12 have no room for the ETC1 bias and the second BC1 hint.
constexpr bool hasEtcBias(int mode) { return mode < 10 || mode > 12; }

/// The partitions that a mode can use, each with two bits per texel that name its subset. Empty for one subset.
std::span<const uint32_t> partitionsOf(int mode);

/// The share of the high endpoint, out of 64, that a weight index stands for.
constexpr int weightValue(int bits, int index) {
  constexpr std::array<int, 6> kSixteenthsPerStep{0, 1008, 336, 144, 68, 33};
  return (index * kSixteenthsPerStep[bits] >> 4) + (index >> (bits - 1));
}

/// The endpoint values that a mode can store. They are neither evenly spaced nor in the order of their codes.
struct EndpointScale {
  std::array<float, 512> nearest;  // by floor(2 * value)
  std::array<float, 256> below;    // the next storable value down, or the same at the end
  std::array<float, 256> above;
  std::array<uint8_t, 256> codeOf;  // of a storable value
  std::array<uint8_t, 256> valueOf;
  float step;  // mean distance between values
};

const EndpointScale& endpointScale(int mode);

/// What transcoders to ETC and BC1 read in place of searching.
struct Hints {
  bool bc1KeepsEndpoints = false;
  bool bc1KeepsWeights = false;
  bool etcFlip = false;
  bool etcDifferential = true;
  std::array<uint8_t, 2> etcTables{};
  uint8_t etcBias = kNeutralBias;
  uint8_t alphaTable = 13;
  uint8_t alphaMultiplier = 1;
  uint8_t solidSelector = 0;           // solid blocks only, from dark to light
  std::array<uint8_t, 3> solidBase{};  // solid blocks only
};

struct Block : LineBlock {
  Block() : LineBlock{kSolidMode} {}

  Hints hints;
};

/// About what a block of this mode takes after zstd, which shrinks its hints a little and its unused bits a lot.
constexpr float storedBits(int mode) {
  const float constantAlpha = kModes[mode].channels == Channels::GreyAlpha ? 20 : 0;  // most grey blocks are opaque
  return static_cast<float>(kModes[mode].usedBits) * 0.75F + 28 - constantAlpha;
}

/// The bits that a block still pays for after borrowing endpoints. zstd matches whole bytes, so those are all from the
/// byte in which the weights begin. The first weight of each plane is stored without its top bit.
constexpr float bitsAfterEndpoints(int mode) {
  // The hints lie between a block's mode and its endpoints. A borrower's may differ, and are then stored again.
  constexpr float kUnmatchedHintBits = 4;
  const int weightBits = (kBlockTexels * kModes[mode].weightBits - 1) * kModes[mode].planes;
  const int matchedBits = (kModes[mode].usedBits - weightBits) / 8 * 8;
  return storedBits(mode) - static_cast<float>(matchedBits) + kUnmatchedHintBits;
}

inline constexpr auto kTraits = [] {
  std::array<ModeTraits, kModeCount> traits{};
  for (int i = 0; i < kModeCount; ++i) {
    const Mode& mode = kModes[i];
    traits[i] = {Interpolation::Astc,
                 mode.planes,
                 {mode.weightBits, mode.weightBits},
                 i == kSolidMode,
                 mode.channels == Channels::Rgb,
                 mode.subsets == 1,
                 storedBits(i),
                 bitsAfterEndpoints(i)};
  }
  return traits;
}();

inline const ModeTraits& traitsOf(const Block& block) { return kTraits[block.mode]; }

/// Two bits per texel that name its subset.
inline uint32_t partitionOf(const Block& block) {
  return kModes[block.mode].subsets == 1 ? 0 : partitionsOf(block.mode)[block.variant];
}

using PackedBlock = std::array<uint8_t, 16>;

/// Swaps endpoints until the first weight of each subset and plane lacks its top bit, which is not stored.
void normalise(Block& block);

/// The block must be normalised, with endpoints on its mode's scale.
PackedBlock pack(const Block& block);

/// Empty for the reserved mode and for a partition that does not exist.
std::optional<Block> unpack(const PackedBlock& packed);

TexelBlock decode(const Block& block);

}  // namespace smelt::uastc
