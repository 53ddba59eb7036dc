#include "texture/uastc/block.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

namespace smelt::uastc {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::array<uint32_t, 30> kTwoSubsets{0x50505050, 0x40404040, 0x01010101, 0x54505040, 0x05151555, 0x55545450,
                                               0x00010515, 0x01051555, 0x50400000, 0x00000105, 0x55544000, 0x01155555,
                                               0x00000115, 0x00005555, 0x55555500, 0x00555555, 0x55551501, 0x40545555,
                                               0x00405054, 0x00004050, 0x15050100, 0x50545555, 0x15050501, 0x00404050,
                                               0x50545455, 0x14141414, 0x55000055, 0x11111111, 0x00550055, 0x05145041};
constexpr std::array<uint32_t, 19> kModeSevenSubsets{0x00005500, 0x10101010, 0x00010505, 0x50504000, 0x55005555,
                                                     0x04040404, 0x55555040, 0x50505054, 0x05500005, 0x00005454,
                                                     0x15150000, 0x05000005, 0x00005054, 0x55554000, 0x14555555,
                                                     0x01050505, 0x01015555, 0x01051450, 0x00005455};
constexpr std::array<uint32_t, 11> kThreeSubsets{0xa5a50000, 0xaa005555, 0xaa000055, 0x0000aa55, 0x25252525, 0x94949494,
                                                 0x58585858, 0x56560202, 0x92929292, 0x55aa0055, 0xa05050a0};

constexpr size_t kMaxEndpointValues = 18;

constexpr int repeatBits(int value, int bits, int totalBits) {
  int result = 0;
  for (int shift = totalBits - bits; shift > -bits; shift -= bits) {
    result |= shift >= 0 ? value << shift : value >> -shift;
  }
  return result;
}

/// ASTC's endpoint unquantisation: the lowest bit mirrors the value, the others and the trit or quint place it.
constexpr int unquantise(const Mode& mode, int code) {
  const int bits = mode.endpointBits;
  if (mode.endpointRadix == 1) return repeatBits(code, bits, 8);
  const int upper = (code & ((1 << bits) - 1)) >> 1;
  int coarse = 0;
  int digitStep = 0;
  if (mode.endpointRadix == 3) {
    coarse = bits == 2 ? upper * 0x116 : upper << (10 - bits) | (bits == 4 ? upper : upper >> 4);
    digitStep = bits == 2 ? 93 : (bits == 4 ? 22 : 5);
  } else {
    coarse = bits == 3 ? upper << 7 | upper << 1 | upper >> 1 : upper << 5 | upper >> 3;
    digitStep = bits == 3 ? 26 : 6;
  }
  const int mirror = (code & 1) != 0 ? 0x1FF : 0;
  return (mirror & 0x80) | (((code >> bits) * digitStep + coarse) ^ mirror) >> 2;
}

constexpr EndpointScale makeScale(const Mode& mode) {
  EndpointScale scale{};
  std::array<bool, 256> storable{};
  const int count = mode.endpointRadix << mode.endpointBits;
  for (int code = 0; code < count; ++code) {
    const int value = unquantise(mode, code);
    storable[value] = true;
    scale.codeOf[value] = static_cast<uint8_t>(code);
    scale.valueOf[code] = static_cast<uint8_t>(value);
  }
  for (int value = 0, last = 0; value < 256; last = storable[value] ? value : last, ++value) {
    scale.below[value] = static_cast<float>(last);
  }
  for (int value = 255, last = 255; value >= 0; last = storable[value] ? value : last, --value) {
    scale.above[value] = static_cast<float>(last);
  }
  for (int halves = 0; halves < 512; ++halves) {
    const int whole = halves / 2;
    const float low = storable[whole] ? static_cast<float>(whole) : scale.below[whole];
    scale.nearest[halves] = static_cast<float>(halves) < low + scale.above[whole] ? low : scale.above[whole];
  }
  scale.step = 255.0F / static_cast<float>(count - 1);
  return scale;
}

constexpr auto kScales = [] {
  std::array<EndpointScale, kModeCount> scales{};
  for (int mode = 0; mode < kModeCount; ++mode) scales[mode] = makeScale(kModes[mode]);
  return scales;
}();

/// One bit per texel: the first of each subset.
uint32_t anchorsOf(uint32_t partition) {
  uint32_t anchors = 0;
  for (uint32_t subset = 0; subset < 3; ++subset) {
    const uint32_t differing = partition ^ (subset * 0x55555555U);
    const uint32_t members = ~(differing | differing >> 1) & 0x55555555U;
    if (members != 0) anchors |= 1U << (std::countr_zero(members) / 2);
  }
  return anchors;
}

constexpr std::array<int, 4> kColour{0, 1, 2, 3};
constexpr std::array<int, 2> kGreyAlpha{0, 3};

constexpr std::span<const int> storedChannels(const Mode& mode) {
  if (mode.channels == Channels::GreyAlpha) return kGreyAlpha;
  return std::span(kColour).first(mode.channels == Channels::Rgb ? 3 : 4);
}

struct DigitGroup {
  size_t digits;
  int bits;
};

/// Up to five trits or three quints are stored together as one number.
constexpr DigitGroup nextDigitGroup(const Mode& mode, size_t remaining) {
  constexpr std::array<int, 6> kTritBits{0, 2, 4, 5, 7, 8};
  if (mode.endpointRadix == 5) return {3, 7};
  const size_t digits = std::min<size_t>(remaining, 5);
  return {digits, kTritBits[digits]};
}

__extension__ using Bits128 = unsigned __int128;

struct FieldWriter {
  Bits128 bits = 0;
  int position = 0;

  void operator()(uint64_t value, int count) {
    bits |= static_cast<Bits128>(value) << position;
    position += count;
  }
};

struct FieldReader {
  Bits128 bits = 0;

  template <class Field>
  void operator()(Field& value, int count) {
    value = static_cast<Field>(static_cast<uint32_t>(bits) & ((1U << count) - 1));
    bits >>= count;
  }
};

/// Visits, in stored order, the fields between the mode code and the endpoints.
template <class BlockType, class Visitor>
void visitHeader(int modeNumber, BlockType& block, Visitor& field) {
  auto& hints = block.hints;
  const Mode& mode = kModes[modeNumber];
  if (modeNumber == kSolidMode) {
    field(hints.etcDifferential, 1);
    field(hints.etcTables[0], 3);
    field(hints.solidSelector, 2);
    for (auto& channel : hints.solidBase) field(channel, 5);
    return;
  }
  field(hints.bc1KeepsEndpoints, 1);
  if (hasEtcBias(modeNumber)) field(hints.bc1KeepsWeights, 1);
  field(hints.etcFlip, 1);
  field(hints.etcDifferential, 1);
  for (auto& table : hints.etcTables) field(table, 3);
  if (hasEtcBias(modeNumber)) field(hints.etcBias, 5);
  if (mode.channels != Channels::Rgb) {
    field(hints.alphaTable, 4);
    field(hints.alphaMultiplier, 4);
  }
  if (mode.subsets > 1) field(block.variant, mode.subsets == 3 ? 4 : 5);
  if (mode.planes > 1 && mode.channels != Channels::GreyAlpha) field(block.variant, 2);
}

template <int M>
void writeEndpoints(const Block& block, FieldWriter& write) {
  constexpr Mode kMode = kModes[M];
  std::array<uint8_t, kMaxEndpointValues> codes{};
  size_t count = 0;
  for (int subset = 0; subset < kMode.subsets; ++subset) {
    for (const int channel : storedChannels(kMode)) {
      for (const uint32_t endpoint : block.endpoints[subset]) {
        codes[count++] = kScales[M].codeOf[channelOf(endpoint, channel)];
      }
    }
  }
  for (size_t first = 0; kMode.endpointRadix > 1 && first < count;) {
    const DigitGroup group = nextDigitGroup(kMode, count - first);
    uint32_t number = 0;
    for (size_t i = group.digits; i-- > 0;)
      number = number * kMode.endpointRadix + (codes[first + i] >> kMode.endpointBits);
    write(number, group.bits);
    first += group.digits;
  }
  uint64_t lowBits = 0;
  for (size_t i = count; i-- > 0;)
    lowBits = lowBits << kMode.endpointBits | (codes[i] & ((1U << kMode.endpointBits) - 1));
  write(lowBits, static_cast<int>(count) * kMode.endpointBits);
}

void readEndpoints(Block& block, FieldReader& read) {
  const Mode& mode = kModes[block.mode];
  const size_t count = storedChannels(mode).size() * 2 * mode.subsets;
  std::array<uint32_t, kMaxEndpointValues> digits{};
  for (size_t first = 0; mode.endpointRadix > 1 && first < count;) {
    const DigitGroup group = nextDigitGroup(mode, count - first);
    uint32_t number = 0;
    read(number, group.bits);
    for (size_t i = 0; i < group.digits; ++i, number /= mode.endpointRadix)
      digits[first++] = number % mode.endpointRadix;
  }
  size_t next = 0;
  for (int subset = 0; subset < mode.subsets; ++subset) {
    if (mode.channels == Channels::Rgb) block.endpoints[subset].fill(0xFF000000U);
    for (const int channel : storedChannels(mode)) {
      const uint32_t place = mode.channels == Channels::GreyAlpha && channel == 0 ? 0x010101U : 1U << (8 * channel);
      for (uint32_t& endpoint : block.endpoints[subset]) {
        uint32_t lowBits = 0;
        read(lowBits, mode.endpointBits);
        endpoint |= kScales[block.mode].valueOf[digits[next++] << mode.endpointBits | lowBits] * place;
      }
    }
  }
}

/// Closes up eight bytes of `bits` bits each.
uint64_t squeezed(uint64_t bytes, int bits) {
  bytes = (bytes & 0x00FF00FF00FF00FF) | (bytes & 0xFF00FF00FF00FF00) >> (8 - bits);
  bytes = (bytes & 0x0000FFFF0000FFFF) | (bytes & 0xFFFF0000FFFF0000) >> (16 - 2 * bits);
  return (bytes & 0xFFFFFFFF) | (bytes & 0xFFFFFFFF00000000) >> (32 - 4 * bits);
}

template <int M>
void writeWeights(const Block& block, FieldWriter& write) {
  constexpr Mode kMode = kModes[M];
  const int texelBits = kMode.weightBits * kMode.planes;
  auto halves = std::bit_cast<std::array<uint64_t, 2>>(block.weights[0]);
  const auto second = std::bit_cast<std::array<uint64_t, 2>>(block.weights[1]);
  for (size_t i = 0; i < halves.size(); ++i) {
    halves[i] = squeezed(halves[i] | (kMode.planes == 2 ? second[i] << kMode.weightBits : 0), texelBits);
  }
  Bits128 bits = halves[0] | static_cast<Bits128>(halves[1]) << (8 * texelBits);
  // An anchor's top bits are zero and are not stored. Taking the last out first leaves the others where they are.
  for (uint32_t anchors = kMode.subsets == 1 ? 1 : anchorsOf(partitionOf(block)); anchors != 0;
       anchors ^= std::bit_floor(anchors)) {
    for (int plane = kMode.planes; plane > 0; --plane) {
      const int position = static_cast<int>(std::bit_width(anchors) - 1) * texelBits + plane * kMode.weightBits - 1;
      const Bits128 below = (Bits128{1} << position) - 1;
      bits = (bits & below) | (bits >> 1 & ~below);
    }
  }
  write.bits |= bits << write.position;
}

/// Spreads a texel's channels over 16-bit fields, in the order red, blue, green, alpha.
uint64_t widen(uint32_t texel) { return (texel & 0x00FF00FFU) | static_cast<uint64_t>(texel & 0xFF00FF00U) << 24; }

/// The specification's 16-bit interpolation and truncation, on all four channels at once.
uint32_t interpolate(uint64_t low, uint64_t high, uint64_t weight) {
  constexpr uint64_t kEach = 0x0001000100010001;
  const uint64_t sum = low * (64 - weight) + high * weight;
  const uint64_t result = (sum + ((sum + 32 * kEach) >> 8 & 0xFF * kEach)) >> 6 & 0xFF * kEach;
  return static_cast<uint32_t>(result | result >> 24);
}

constexpr auto kWeightValues = [] {
  std::array<std::array<uint8_t, 32>, 6> values{};
  for (int bits = 1; bits <= 5; ++bits) {
    for (int index = 0; index < 1 << bits; ++index)
      values[bits][index] = static_cast<uint8_t>(weightValue(bits, index));
  }
  return values;
}();

template <int M>
void normaliseIn(Block& block) {
  if (M == kSolidMode) return;
  constexpr Mode kMode = kModes[M];
  const uint32_t partition = kMode.subsets == 1 ? 0 : partitionOf(block);
  const auto highest = static_cast<uint8_t>((1 << kMode.weightBits) - 1);
  const uint32_t secondPlane = kMode.planes == 2 ? 0xFFU << (8 * block.variant) : 0;
  for (uint32_t anchors = kMode.subsets == 1 ? 1 : anchorsOf(partition); anchors != 0; anchors &= anchors - 1) {
    const int anchor = std::countr_zero(anchors);
    const uint32_t subset = partition >> (2 * anchor) & 3;
    for (int plane = 0; plane < kMode.planes; ++plane) {
      auto& weights = block.weights[plane];
      // Half of all blocks swap, so a mask is quicker than a branch.
      const uint32_t swaps = weights[anchor] > highest / 2 ? ~0U : 0;
      auto& [low, high] = block.endpoints[subset];
      const uint32_t swapped = (low ^ high) & swaps & (plane == 1 ? secondPlane : ~secondPlane);
      low ^= swapped;
      high ^= swapped;
      if (kMode.subsets == 1) {
        for (uint8_t& weight : weights) weight ^= highest & swaps;
        continue;
      }
      for (int i = 0; i < kBlockTexels; ++i) weights[i] ^= (partition >> (2 * i) & 3) == subset ? highest & swaps : 0;
    }
  }
}

template <int M>
[[gnu::flatten]] PackedBlock packIn(const Block& block) {
  FieldWriter write;
  write(kModes[M].code, kModes[M].codeBits);
  if (M == kSolidMode) write(block.endpoints[0][0], 32);
  visitHeader(M, block, write);
  if constexpr (M != kSolidMode) {
    writeEndpoints<M>(block, write);
    writeWeights<M>(block, write);
  }
  return std::bit_cast<PackedBlock>(write.bits);
}

template <int M>
TexelBlock decodeIn(const Block& block) {
  TexelBlock texels;
  if (M == kSolidMode) {
    texels.fill(block.endpoints[0][0]);
    return texels;
  }
  constexpr Mode kMode = kModes[M];
  const auto& values = kWeightValues[kMode.weightBits];
  const auto shade = [&](int subset, int index) {
    return interpolate(widen(block.endpoints[subset][0]), widen(block.endpoints[subset][1]), values[index]);
  };
  if (kMode.weightBits > 3) {
    for (int i = 0; i < kBlockTexels; ++i) texels[i] = shade(0, block.weights[0][i]);
    return texels;
  }
  std::array<std::array<uint32_t, 8>, 3> palettes;
  for (int subset = 0; subset < kMode.subsets; ++subset) {
    for (int index = 0; index < 1 << kMode.weightBits; ++index) palettes[subset][index] = shade(subset, index);
  }
  const uint32_t partition = kMode.subsets == 1 ? 0 : partitionOf(block);
  for (int i = 0; i < kBlockTexels; ++i) texels[i] = palettes[partition >> (2 * i) & 3][block.weights[0][i]];
  if (kMode.planes == 2) {
    const uint32_t secondPlane = 0xFFU << (8 * block.variant);
    for (int i = 0; i < kBlockTexels; ++i) texels[i] ^= (texels[i] ^ palettes[0][block.weights[1][i]]) & secondPlane;
  }
  return texels;
}

/// The work that every block needs is compiled once for each mode, so that its loops and shifts are constants.
struct ModeCode {
  void (*normalise)(Block&);
  PackedBlock (*pack)(const Block&);
  TexelBlock (*decode)(const Block&);
};

constexpr auto kModeCode = []<int... M>(std::integer_sequence<int, M...>) {
  return std::array{ModeCode{normaliseIn<M>, packIn<M>, decodeIn<M>}...};
}(std::make_integer_sequence<int, kModeCount>());

}  // namespace

std::span<const uint32_t> partitionsOf(int mode) {
  if (kModes[mode].subsets == 1) return {};
  if (kModes[mode].subsets == 3) return kThreeSubsets;
  if (mode == 7) return kModeSevenSubsets;
  return kTwoSubsets;
}

const EndpointScale& endpointScale(int mode) { return kScales[mode]; }

void normalise(Block& block) { kModeCode[block.mode].normalise(block); }

PackedBlock pack(const Block& block) { return kModeCode[block.mode].pack(block); }

TexelBlock decode(const Block& block) { return kModeCode[block.mode].decode(block); }

std::optional<Block> unpack(const PackedBlock& packed) {
  const auto mode = std::ranges::find_if(
      kModes, [&](const Mode& candidate) { return (packed[0] & ((1 << candidate.codeBits) - 1)) == candidate.code; });
  if (mode == kModes.end()) return std::nullopt;
  Block block;
  block.mode = static_cast<uint8_t>(mode - kModes.begin());
  FieldReader read{std::bit_cast<Bits128>(packed) >> mode->codeBits};
  if (block.mode == kSolidMode) {
    block.endpoints[0][0] = static_cast<uint32_t>(read.bits);
    read.bits >>= 32;
  }
  if (mode->planes == 2) block.variant = 3;  // grey with alpha does not store it
  visitHeader(block.mode, block, read);
  if (block.mode == kSolidMode) return block;
  if (mode->subsets > 1 && block.variant >= partitionsOf(block.mode).size()) return std::nullopt;
  readEndpoints(block, read);
  const uint32_t anchors = anchorsOf(partitionOf(block));
  for (int i = 0; i < kBlockTexels; ++i) {
    for (int plane = 0; plane < mode->planes; ++plane) {
      read(block.weights[plane][i], mode->weightBits - static_cast<int>(anchors >> i & 1));
    }
  }
  return block;
}

}  // namespace smelt::uastc
