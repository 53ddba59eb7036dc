// Decodes BC1 to BC5 and BC7, as the Khronos Data Format Specification describes them. BC7 has one exact result. The
// others leave the rounding of in-between values open, and here they are rounded down, as most software does.
#include "image/bc_decoder.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "image/bc7_format.h"
#include "platform/parallel.h"

namespace smelt {
namespace {

using BcTexel = std::array<uint8_t, 4>;
using BcTexels = std::array<BcTexel, 16>;

uint64_t wordAt(const uint8_t* at) {
  uint64_t word = 0;
  std::memcpy(&word, at, sizeof(word));
  return word;
}

/// In BC1, endpoints in rising order mean three colours and transparency.
void decodeColorHalf(uint64_t word, bool mayBeClear, BcTexels& texels) {
  const std::array ends{static_cast<int>(word & 0xFFFF), static_cast<int>(word >> 16 & 0xFFFF)};
  const bool hasFour = !mayBeClear || ends[0] > ends[1];
  std::array<BcTexel, 4> palette{};
  for (int c = 0; c < 3; ++c) {
    const int bits = c == 1 ? 6 : 5;
    const int shift = std::array{11, 5, 0}[c];
    const int low = bc7::widened(ends[0] >> shift & ((1 << bits) - 1), bits);
    const int high = bc7::widened(ends[1] >> shift & ((1 << bits) - 1), bits);
    palette[0][c] = low;
    palette[1][c] = high;
    palette[2][c] = hasFour ? (2 * low + high) / 3 : (low + high) / 2;
    palette[3][c] = hasFour ? (low + 2 * high) / 3 : 0;
  }
  for (int i = 0; i < (hasFour ? 4 : 3); ++i) palette[i][3] = 255;
  for (int i = 0; i < 16; ++i) texels[i] = palette[word >> (32 + 2 * i) & 3];
}

/// Endpoints in rising order mean six values, and then the two extremes.
void decodeChannelHalf(uint64_t word, bool isSigned, int channel, BcTexels& texels) {
  const int bias = isSigned ? 0x80 : 0;
  const int low = static_cast<int>(word & 0xFF) ^ bias;
  const int high = static_cast<int>(word >> 8 & 0xFF) ^ bias;
  std::array<int, 8> palette{low, high, 0, 0, 0, 0, 0, 255};
  const int steps = low > high ? 7 : 5;
  for (int i = 1; i < steps; ++i) palette[1 + i] = (low * (steps - i) + high * i) / steps;
  for (int i = 0; i < 16; ++i) texels[i][channel] = palette[word >> (16 + 3 * i) & 7];
}

class Bc7Bits {
 public:
  explicit Bc7Bits(const uint8_t* block) : low_(wordAt(block)), high_(wordAt(block + 8)) {}

  int take(int count) {
    if (count == 0) return 0;
    const auto value = static_cast<int>(low_ & ((1U << count) - 1));
    low_ = low_ >> count | high_ << (64 - count);
    high_ >>= count;
    return value;
  }

 private:
  uint64_t low_;
  uint64_t high_;
};

using Bc7Ends = std::array<std::array<int, 4>, 6>;

Bc7Ends readBc7Ends(Bc7Bits& bits, const bc7::Mode& mode) {
  const int count = 2 * mode.subsets;
  Bc7Ends ends{};
  for (int c = 0; c < 4; ++c) {
    for (int e = 0; e < count; ++e) ends[e][c] = bits.take(c < 3 ? mode.colorBits : mode.alphaBits);
  }
  const int parityBits = mode.parity == bc7::Parity::None ? 0 : 1;
  int parity = 0;
  for (int e = 0; e < count; ++e) {
    if (mode.parity != bc7::Parity::Shared || e % 2 == 0) parity = bits.take(parityBits);
    for (int c = 0; c < 4; ++c) {
      const int stored = c < 3 ? mode.colorBits : mode.alphaBits;
      ends[e][c] = stored == 0 ? 255 : bc7::widened(ends[e][c] << parityBits | parity, stored + parityBits);
    }
  }
  return ends;
}

void decodeBc7(const uint8_t* block, BcTexels& texels) {
  if (block[0] == 0) return;  // the reserved mode, which is transparent black
  const int number = std::countr_zero(block[0]);
  const bc7::Mode& mode = bc7::kModes[number];
  Bc7Bits bits(block);
  bits.take(number + 1);
  const int partition = bits.take(mode.partitionBits);
  const int rotation = bits.take(mode.secondWeightBits != 0 ? 2 : 0);
  const bool swapsPlanes = bits.take(number == 4 ? 1 : 0) != 0;
  const Bc7Ends ends = readBc7Ends(bits, mode);

  const uint32_t subsets = bc7::partitionOf(mode.subsets, partition);
  const auto subsetOf = [&](int texel) { return static_cast<int>(subsets >> 2 * texel & 3); };
  const auto readWeights = [&](int width) {
    std::array<int, 16> weights{};
    for (int i = 0; i < 16; ++i) {
      const bool isAnchor = bc7::anchorOf(mode.subsets, partition, subsetOf(i)) == i;
      weights[i] = bc7::weightValue(width, bits.take(isAnchor ? width - 1 : width));
    }
    return weights;
  };
  std::array<int, 16> forColor = readWeights(mode.weightBits);
  std::array<int, 16> forAlpha = mode.secondWeightBits != 0 ? readWeights(mode.secondWeightBits) : forColor;
  if (swapsPlanes) std::swap(forColor, forAlpha);
  for (int i = 0; i < 16; ++i) {
    const int first = 2 * subsetOf(i);
    for (int c = 0; c < 4; ++c)
      texels[i][c] = bc7::interpolate(ends[first][c], ends[first + 1][c], c < 3 ? forColor[i] : forAlpha[i]);
    if (rotation != 0) std::swap(texels[i][3], texels[i][rotation - 1]);
  }
}

BcTexels decodeBcBlock(BcFormat format, const uint8_t* block, bool isSigned) {
  BcTexels texels{};
  switch (format) {
    case BcFormat::Bc1: decodeColorHalf(wordAt(block), true, texels); break;
    case BcFormat::Bc2:
      decodeColorHalf(wordAt(block + 8), false, texels);
      for (int i = 0; i < 16; ++i) texels[i][3] = 17 * (wordAt(block) >> 4 * i & 15);
      break;
    case BcFormat::Bc3:
      decodeColorHalf(wordAt(block + 8), false, texels);
      decodeChannelHalf(wordAt(block), false, 3, texels);
      break;
    case BcFormat::Bc4:
      decodeChannelHalf(wordAt(block), isSigned, 0, texels);
      for (BcTexel& texel : texels) texel = {texel[0], texel[0], texel[0], 255};
      break;
    case BcFormat::Bc5:
      decodeChannelHalf(wordAt(block), isSigned, 0, texels);
      decodeChannelHalf(wordAt(block + 8), isSigned, 1, texels);
      for (BcTexel& texel : texels) texel = {texel[0], texel[1], blueOfNormal(texel[0], texel[1]), 255};
      break;
    case BcFormat::Bc7: decodeBc7(block, texels); break;
  }
  return texels;
}

}  // namespace

uint8_t blueOfNormal(uint8_t red, uint8_t green) {
  const int x = 2 * red - 255;
  const int y = 2 * green - 255;
  return static_cast<uint8_t>(128 + std::sqrt(static_cast<float>(std::max(255 * 255 - x * x - y * y, 0))) / 2);
}

Image decodeBc(BcFormat format, ByteView blocks, int width, int height, bool isSigned) {
  Image image = Image::blank(width, height);
  const int across = (width + 3) / 4;
  parallelFor((height + 3) / 4, [&](size_t row) {
    const int top = 4 * static_cast<int>(row);
    for (int column = 0; column < across; ++column) {
      const BcTexels texels = decodeBcBlock(format, &blocks[(row * across + column) * blockBytesOf(format)], isSigned);
      for (int y = 0; y < std::min(4, height - top); ++y)
        std::memcpy(image.at(4 * column, top + y), &texels[4 * y], sizeof(BcTexel) * std::min(4, width - 4 * column));
    }
  });
  return image;
}

}  // namespace smelt
