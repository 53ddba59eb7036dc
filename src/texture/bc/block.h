#pragma once

#include <array>
#include <cstdint>

#include "image/bc7_format.h"
#include "texture/common/line_block.h"

/// The blocks of BC7, BC1 and BC4, as the encoder sees them.
namespace smelt::bc {

using namespace blockwise;

/// The modes 0 to 7 are BC7's. Its variants and the other formats follow as further modes.
enum ModeNumber : uint8_t {
  kSwappedMode4 = 8,  // whose colour has the finer weights
  kSolidMode5,
  kBc1,
  kBc1Clear,  // three colours, and the weight `kClearWeight` for a transparent texel
  kBc4,       // whose channel is repeated in red, green and blue
  kModeCount,
};

constexpr uint8_t kClearWeight = 3;

constexpr int bc7ModeOf(int mode) { return mode == kSwappedMode4 ? 4 : mode == kSolidMode5 ? 5 : mode; }

constexpr int subsetsOf(int mode) { return mode < kSwappedMode4 ? bc7::kModes[mode].subsets : 1; }

/// Endpoints are held as they decode, and each channel in its own place, whatever rotation BC7 stores it with.
struct Block : LineBlock {};

inline constexpr auto kTraits = [] {
  std::array<ModeTraits, kModeCount> traits{};
  for (int i = 0; i < kBc1; ++i) {
    const bc7::Mode& mode = bc7::kModes[bc7ModeOf(i)];
    const bool lends = mode.subsets == 1;
    // zstd gains little on a block's own bytes, but later blocks can borrow endpoints only from one of a single subset.
    const float bits = lends ? 120 : 126;
    traits[i] = {Interpolation::Bc7,
                 static_cast<uint8_t>(mode.secondWeightBits == 0 ? 1 : 2),
                 {mode.weightBits, mode.secondWeightBits},
                 i == kSolidMode5,
                 mode.alphaBits == 0,
                 lends,
                 bits,
                 bc7ModeOf(i) == 4 ? 76.0F : 61.0F};
  }
  traits[kSwappedMode4].weightBits = {3, 2};
  for (const int i : {kBc1, kBc1Clear, kBc4})
    traits[i] = {Interpolation::Bc7, 1, {}, false, i != kBc1Clear, false, 58, 0};
  return traits;
}();

inline const ModeTraits& traitsOf(const Block& block) { return kTraits[block.mode]; }

/// The largest weight that picks a colour on a line.
constexpr int highestWeightOf(int mode, int plane) {
  if (mode < kBc1) return (1 << kTraits[mode].weightBits[plane]) - 1;
  return mode == kBc1 ? 3 : mode == kBc1Clear ? 2 : 7;
}

/// BC1 and BC4 fill only the first word.
using PackedBlock = std::array<uint64_t, 2>;

/// Swaps endpoints until the weight of each anchor in a BC7 block lacks its top bit, which is not stored.
void normalise(Block& block);

/// A BC7 block must be normalised.
PackedBlock pack(const Block& block);

TexelBlock decode(const Block& block);

/// The best block of one colour in `mode`, which is kSolidMode5, kBc1 or kBc4. Only BC1 may miss the colour.
Block solidBlock(int mode, uint32_t texel);

}  // namespace smelt::bc
