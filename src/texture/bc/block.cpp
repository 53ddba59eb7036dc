// Packs and decodes the encoder's blocks. The layouts are those of the Khronos Data Format Specification.
#include "texture/bc/block.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <utility>

namespace smelt::bc {
namespace {

using Weights = std::array<uint8_t, kBlockTexels>;

class BlockWriter {
 public:
  /// `count` is less than 64.
  void put(uint64_t value, int count) {
    words_[used_ / 64] |= value << used_ % 64;
    if (used_ < 64 && used_ + count > 64) words_[1] |= value >> (64 - used_);
    used_ += count;
  }

  const PackedBlock& words() const { return words_; }

 private:
  PackedBlock words_{};
  int used_ = 0;
};

/// Joins the weights, `bits` of each, by halving the number of fields three times.
uint64_t joinWeights(const Weights& weights, int bits) {
  std::array<uint64_t, 2> halves = std::bit_cast<std::array<uint64_t, 2>>(weights);
  for (uint64_t& half : halves) {
    half = (half & 0x00FF00FF00FF00FF) | (half >> 8 & 0x00FF00FF00FF00FF) << bits;
    half = (half & 0x0000FFFF0000FFFF) | (half >> 16 & 0x0000FFFF0000FFFF) << 2 * bits;
    half = (half & 0xFFFFFFFF) | (half >> 32) << 4 * bits;
  }
  return halves[0] | halves[1] << 8 * bits;
}

/// Spreads eight pairs of bits over eight bytes.
uint64_t bytesOfPairs(uint64_t pairs) {
  pairs = (pairs | pairs << 24) & 0x000000FF000000FF;
  pairs = (pairs | pairs << 12) & 0x000F000F000F000F;
  return (pairs | pairs << 6) & 0x0303030303030303;
}

/// Leaves out the top bit of each anchor, from the last to the first so that the others stay where they are.
void putWeights(BlockWriter& writer, const Weights& weights, int bits, int subsets, int partition) {
  uint64_t joined = joinWeights(weights, bits);
  std::array<int, 3> anchors{};
  for (int s = 1; s < subsets; ++s) anchors[s] = bc7::anchorOf(subsets, partition, s);
  if (subsets == 3 && anchors[1] > anchors[2]) std::swap(anchors[1], anchors[2]);
  for (int s = subsets; s-- > 0;) {
    const uint64_t below = (uint64_t{1} << ((anchors[s] + 1) * bits - 1)) - 1;
    joined = (joined & below) | (joined >> 1 & ~below);
  }
  writer.put(joined, kBlockTexels * bits - subsets);
}

/// With the mode known, every field's place is a constant.
template <int Number>
[[gnu::flatten]] PackedBlock packBc7(const Block& block) {
  constexpr bc7::Mode mode = bc7::kModes[Number];
  const bool hasTwoPlanes = mode.secondWeightBits != 0;
  BlockWriter writer;
  writer.put(1U << Number, Number + 1);
  if (mode.subsets > 1) writer.put(block.variant, mode.partitionBits);
  if (hasTwoPlanes) writer.put((block.variant + 1) % 4, 2);
  if (Number == 4) writer.put(block.mode == kSwappedMode4 ? 1 : 0, 1);

  for (int c = 0; c < (mode.alphaBits == 0 ? 3 : 4); ++c) {
    const int bits = c < 3 ? mode.colorBits : mode.alphaBits;
    const int channel = !hasTwoPlanes ? c : c == 3 ? block.variant : c == block.variant ? 3 : c;
    uint64_t fields = 0;
    for (int e = 0; e < 2 * mode.subsets; ++e)
      fields |= static_cast<uint64_t>(channelOf(block.endpoints[e / 2][e % 2], channel) >> (8 - bits)) << e * bits;
    writer.put(fields, 2 * mode.subsets * bits);
  }
  for (int e = 0; mode.parity != bc7::Parity::None && e < 2 * mode.subsets;
       e += mode.parity == bc7::Parity::Shared ? 2 : 1)
    writer.put(block.endpoints[e / 2][e % 2] >> (7 - mode.colorBits) & 1, 1);

  const int firstPlane = block.mode == kSwappedMode4 ? 1 : 0;
  putWeights(writer, block.weights[firstPlane], mode.weightBits, mode.subsets, block.variant);
  if (hasTwoPlanes) putWeights(writer, block.weights[1 - firstPlane], mode.secondWeightBits, 1, 0);
  return writer.words();
}

/// The order of the endpoints tells a decoder which of its two palettes to use, and weights are stored with the two
/// endpoints first.
PackedBlock packShort(const Block& block) {
  const auto stored = [&](uint32_t end) -> uint64_t {
    if (block.mode == kBc4) return end & 0xFF;
    return (channelOf(end, 0) >> 3) << 11 | (channelOf(end, 1) >> 2) << 5 | channelOf(end, 2) >> 3;
  };
  uint64_t first = stored(block.endpoints[0][0]);
  uint64_t second = stored(block.endpoints[0][1]);
  const bool swaps = block.mode == kBc1Clear ? first > second : first < second;
  if (swaps) std::swap(first, second);

  const int highest = highestWeightOf(block.mode, 0);
  std::array<uint8_t, 8> codes{0, 0, 0, kClearWeight};
  for (int i = 0; i <= highest; ++i)
    codes[swaps ? highest - i : i] = first == second || i == 0 ? 0 : i == highest ? 1 : i + 1;
  Weights weights;
  for (int i = 0; i < kBlockTexels; ++i) weights[i] = codes[block.weights[0][i]];
  if (block.mode == kBc4) return {first | second << 8 | joinWeights(weights, 3) << 16};
  return {first | second << 16 | joinWeights(weights, 2) << 32};
}

/// Two channels at a time, each in a half of the word.
uint32_t blend(const std::array<uint32_t, 2>& ends, uint32_t weight) {
  constexpr uint32_t kEven = 0x00FF00FF;
  const auto half = [&](int shift) {
    return ((ends[0] >> shift & kEven) * (64 - weight) + (ends[1] >> shift & kEven) * weight + 0x00200020) >> 6 & kEven;
  };
  return half(0) | half(8) << 8;
}

using SolidEnds = std::array<std::array<uint8_t, 2>, 256>;

/// For each value, the endpoints of `bits` whose weight 1 comes nearest to it, and of those the closest pair, on
/// which GPUs that round differently agree the most.
template <class Decode>
SolidEnds solidEndsOf(int bits, const Decode& decodeWeightOne) {
  SolidEnds table{};
  for (int value = 0; value < 256; ++value) {
    int least = INT32_MAX;
    const int nearest = value >> (8 - bits);
    for (int a = std::max(nearest - 3, 0); a <= std::min(nearest + 3, (1 << bits) - 1); ++a) {
      for (int b = std::max(nearest - 3, 0); b <= std::min(nearest + 3, (1 << bits) - 1); ++b) {
        const int low = bc7::widened(a, bits);
        const int high = bc7::widened(b, bits);
        const int cost = 256 * std::abs(decodeWeightOne(low, high) - value) + std::abs(a - b);
        if (cost < least) table[value] = {static_cast<uint8_t>(low), static_cast<uint8_t>(high)};
        least = std::min(least, cost);
      }
    }
  }
  return table;
}

}  // namespace

void normalise(Block& block) {
  if (block.mode >= kBc1) return;
  const ModeTraits& mode = traitsOf(block);
  const int subsets = subsetsOf(block.mode);
  const uint32_t partition = bc7::partitionOf(subsets, block.variant);
  for (int plane = 0; plane < mode.planes; ++plane) {
    const int highest = highestWeightOf(block.mode, plane);
    const uint32_t own = mode.planes == 2 ? 0xFFU << 8 * block.variant : 0;
    for (int s = 0; s < subsets; ++s) {
      // Half of all lines need the swap, so a branch would be mispredicted.
      const uint64_t flip = block.weights[plane][bc7::anchorOf(subsets, block.variant, s)] > highest / 2 ? highest : 0;
      const uint32_t change = (block.endpoints[s][0] ^ block.endpoints[s][1]) & (plane == 1 ? own : ~own) &
                              -static_cast<uint32_t>(flip & 1);
      for (uint32_t& end : block.endpoints[s]) end ^= change;
      const uint32_t others = partition ^ 0x55555555U * s;
      const uint32_t members = ~(others | others >> 1);
      auto halves = std::bit_cast<std::array<uint64_t, 2>>(block.weights[plane]);
      halves[0] ^= bytesOfPairs(members & 0x5555) * flip;
      halves[1] ^= bytesOfPairs(members >> 16 & 0x5555) * flip;
      block.weights[plane] = std::bit_cast<Weights>(halves);
    }
  }
}

PackedBlock pack(const Block& block) {
  static constexpr std::array kPackers{packBc7<0>, packBc7<1>, packBc7<2>, packBc7<3>,
                                       packBc7<4>, packBc7<5>, packBc7<6>, packBc7<7>};
  return block.mode < kBc1 ? kPackers[bc7ModeOf(block.mode)](block) : packShort(block);
}

TexelBlock decode(const Block& block) {
  TexelBlock texels;
  if (block.mode >= kBc1) {
    const int highest = highestWeightOf(block.mode, 0);
    std::array<uint32_t, 8> palette{};
    for (int i = 0; i <= highest; ++i) {
      for (int c = 0; c < 4; ++c) {
        const int sum = channelOf(block.endpoints[0][0], c) * (highest - i) + channelOf(block.endpoints[0][1], c) * i;
        palette[i] |= static_cast<uint32_t>(sum / highest) << 8 * c;
      }
    }
    for (int i = 0; i < kBlockTexels; ++i) texels[i] = palette[block.weights[0][i]];
    return texels;
  }
  const ModeTraits& mode = traitsOf(block);
  const uint32_t partition = bc7::partitionOf(subsetsOf(block.mode), block.variant);
  for (int i = 0; i < kBlockTexels; ++i)
    texels[i] =
        blend(block.endpoints[partition >> 2 * i & 3], bc7::weightValue(mode.weightBits[0], block.weights[0][i]));
  for (int i = 0; mode.planes == 2 && i < kBlockTexels; ++i) {
    const uint32_t own = 0xFFU << 8 * block.variant;
    texels[i] = (texels[i] & ~own) |
                (blend(block.endpoints[0], bc7::weightValue(mode.weightBits[1], block.weights[1][i])) & own);
  }
  return texels;
}

Block solidBlock(int mode, uint32_t texel) {
  const auto third = [](int low, int high) { return (2 * low + high) / 3; };
  static const SolidEnds kOfSeven =
      solidEndsOf(7, [](int low, int high) { return bc7::interpolate(low, high, bc7::weightValue(2, 1)); });
  static const SolidEnds kOfSix = solidEndsOf(6, third);
  static const SolidEnds kOfFive = solidEndsOf(5, third);
  Block block{{.mode = static_cast<uint8_t>(mode), .variant = 3, .endpoints = {{{texel, texel}}}}};
  if (mode == kBc4) return block;
  if (mode == kBc1 && channelOf(texel, 3) == 0) {
    block.mode = kBc1Clear;
    block.weights[0].fill(kClearWeight);
    return block;
  }
  for (int e = 0; e < 2; ++e) {
    block.endpoints[0][e] &= 0xFF000000;
    for (int c = 0; c < 3; ++c) {
      const SolidEnds& table = mode != kBc1 ? kOfSeven : c == 1 ? kOfSix : kOfFive;
      block.endpoints[0][e] |= uint32_t{table[channelOf(texel, c)][e]} << 8 * c;
    }
  }
  block.weights[0].fill(1);
  return block;
}

}  // namespace smelt::bc
