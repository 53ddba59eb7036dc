#pragma once

#include <array>
#include <cstdint>

/// The tables of BC7, from the Khronos Data Format Specification, "BPTC Compressed Texture Image Formats".
namespace smelt::bc7 {

/// A bit that is appended to every channel of an endpoint, and which a subset's two endpoints may share.
enum class Parity : uint8_t { None, PerEndpoint, Shared };

struct Mode {
  uint8_t subsets;
  uint8_t partitionBits;
  uint8_t colorBits;  // of an endpoint, without its parity bit
  uint8_t alphaBits;
  Parity parity;
  uint8_t weightBits;
  uint8_t secondWeightBits;  // of the plane that one channel has to itself, if there is one
};

constexpr std::array<Mode, 8> kModes{{
    {3, 4, 4, 0, Parity::PerEndpoint, 3, 0},
    {2, 6, 6, 0, Parity::Shared, 3, 0},
    {3, 6, 5, 0, Parity::None, 2, 0},
    {2, 6, 7, 0, Parity::PerEndpoint, 2, 0},
    {1, 0, 5, 6, Parity::None, 2, 3},
    {1, 0, 7, 8, Parity::None, 2, 2},
    {1, 0, 7, 7, Parity::PerEndpoint, 4, 0},
    {2, 6, 5, 5, Parity::PerEndpoint, 2, 0},
}};

/// Each partition has two bits per texel that name its subset.
inline constexpr std::array<uint32_t, 64> kTwoSubsets{
    0x50505050, 0x40404040, 0x54545454, 0x54505040, 0x50404000, 0x55545450, 0x55545040, 0x54504000,
    0x50400000, 0x55555450, 0x55544000, 0x54400000, 0x55555440, 0x55550000, 0x55555500, 0x55000000,
    0x55150100, 0x00004054, 0x15010000, 0x00405054, 0x00004050, 0x15050100, 0x05010000, 0x40505054,
    0x00404050, 0x05010100, 0x14141414, 0x05141450, 0x01155440, 0x00555500, 0x15014054, 0x05414150,
    0x44444444, 0x55005500, 0x11441144, 0x05055050, 0x05500550, 0x11114444, 0x41144114, 0x44111144,
    0x15055054, 0x01055040, 0x05041050, 0x05455150, 0x14414114, 0x50050550, 0x41411414, 0x00141400,
    0x00041504, 0x00105410, 0x10541000, 0x04150400, 0x50410514, 0x41051450, 0x05415014, 0x14054150,
    0x41050514, 0x41505014, 0x40011554, 0x54150140, 0x50505500, 0x00555050, 0x15151010, 0x54540404};
inline constexpr std::array<uint32_t, 64> kThreeSubsets{
    0xAA685050, 0x6A5A5040, 0x5A5A4200, 0x5450A0A8, 0xA5A50000, 0xA0A05050, 0x5555A0A0, 0x5A5A5050,
    0xAA550000, 0xAA555500, 0xAAAA5500, 0x90909090, 0x94949494, 0xA4A4A4A4, 0xA9A59450, 0x2A0A4250,
    0xA5945040, 0x0A425054, 0xA5A5A500, 0x55A0A0A0, 0xA8A85454, 0x6A6A4040, 0xA4A45000, 0x1A1A0500,
    0x0050A4A4, 0xAAA59090, 0x14696914, 0x69691400, 0xA08585A0, 0xAA821414, 0x50A4A450, 0x6A5A0200,
    0xA9A58000, 0x5090A0A8, 0xA8A09050, 0x24242424, 0x00AA5500, 0x24924924, 0x24499224, 0x50A50A50,
    0x500AA550, 0xAAAA4444, 0x66660000, 0xA5A0A5A0, 0x50A050A0, 0x69286928, 0x44AAAA44, 0x66666600,
    0xAA444444, 0x54A854A8, 0x95809580, 0x96969600, 0xA85454A8, 0x80959580, 0xAA141414, 0x96960000,
    0xAAAA1414, 0xA05050A0, 0xA0A5A5A0, 0x96000000, 0x40804080, 0xA9A8A9A8, 0xAAAAAA44, 0x2A4A5254};

/// By partition, the anchors: the second subset's of two, and then the second's and the third's of three.
inline constexpr std::array<std::array<uint8_t, 64>, 3> kAnchors{
    {{15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 2,  8, 2, 2, 8,
      8,  15, 2,  8,  2,  2,  8,  8,  2,  2,  15, 15, 6,  8,  2,  8,  15, 15, 2, 8, 2, 2,
      2,  15, 15, 6,  6,  2,  6,  8,  15, 15, 2,  2,  15, 15, 15, 15, 15, 2,  2, 15},
     {3,  3,  15, 15, 8, 3,  15, 15, 8,  8,  6, 6,  6, 5,  3, 3,  3,  3,  8,  15, 3,  3,
      6,  10, 5,  8,  8, 6,  8,  5,  15, 15, 8, 15, 3, 5,  6, 10, 8,  15, 15, 3,  15, 5,
      15, 15, 15, 15, 3, 15, 5,  5,  5,  8,  5, 10, 5, 10, 8, 13, 15, 12, 3,  3},
     {15, 8, 8, 3,  15, 15, 3,  8,  15, 15, 15, 15, 15, 15, 15, 8,  15, 8,  15, 3,  15, 8,
      15, 8, 3, 15, 6,  10, 15, 15, 10, 8,  15, 3,  15, 10, 10, 8,  9,  10, 6,  15, 8,  15,
      3,  6, 6, 8,  15, 3,  15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 3,  15, 15, 8}}};

constexpr uint32_t partitionOf(int subsets, int index) {
  return subsets == 1 ? 0 : subsets == 2 ? kTwoSubsets[index] : kThreeSubsets[index];
}

/// The texel of a subset whose weight is stored without its top bit.
constexpr int anchorOf(int subsets, int partition, int subset) {
  return subset == 0 ? 0 : kAnchors[subsets + subset - 3][partition];
}

/// The share of the high endpoint, out of 64, that a weight index stands for.
constexpr int weightValue(int bits, int index) {
  constexpr std::array<int, 5> kSixtyFourthsPerStep{0, 0, 1365, 585, 273};
  return (index * kSixtyFourthsPerStep[bits] + 32) >> 6;
}

constexpr int interpolate(int low, int high, int weight) { return (low * (64 - weight) + high * weight + 32) >> 6; }

/// Widens a value of 4 to 8 bits to 8, by repeating its top bits.
constexpr int widened(int value, int bits) { return value << (8 - bits) | value >> (2 * bits - 8); }

}  // namespace smelt::bc7
