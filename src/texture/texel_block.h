#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

#include "image/image.h"

namespace smelt {

constexpr int kBlockSide = 4;
constexpr int kBlockTexels = kBlockSide * kBlockSide;

/// A 4x4 block in raster order. Each texel is RGBA with red in the lowest byte.
using TexelBlock = std::array<uint32_t, kBlockTexels>;

constexpr int channelOf(uint32_t texel, int channel) { return static_cast<int>((texel >> (8 * channel)) & 0xFF); }

constexpr int blocksAcross(int texels) { return (texels + kBlockSide - 1) / kBlockSide; }

inline size_t blockCount(int width, int height) {
  return static_cast<size_t>(blocksAcross(width)) * blocksAcross(height);
}

/// Texels beyond the image repeat its edge, so that they do not pull the fit away.
inline TexelBlock readBlock(const Image& image, int blockX, int blockY) {
  TexelBlock block;
  const int left = blockX * kBlockSide;
  if (left + kBlockSide <= image.width && (blockY + 1) * kBlockSide <= image.height) [[likely]] {
    const uint8_t* first = image.at(left, blockY * kBlockSide);
    for (size_t y = 0; y < kBlockSide; ++y)
      std::memcpy(&block[y * kBlockSide], first + y * image.rowBytes(), sizeof(uint32_t) * kBlockSide);
    return block;
  }
  for (int y = 0; y < kBlockSide; ++y) {
    const int row = std::min(blockY * kBlockSide + y, image.height - 1);
    for (int x = 0; x < kBlockSide; ++x) {
      std::memcpy(&block[y * kBlockSide + x], image.at(std::min(left + x, image.width - 1), row), sizeof(uint32_t));
    }
  }
  return block;
}

inline void writeBlock(Image& image, int blockX, int blockY, const TexelBlock& block) {
  if ((blockX + 1) * kBlockSide <= image.width && (blockY + 1) * kBlockSide <= image.height) [[likely]] {
    for (int y = 0; y < kBlockSide; ++y)
      std::memcpy(image.at(blockX * kBlockSide, blockY * kBlockSide + y), &block[y * kBlockSide],
                  sizeof(uint32_t) * kBlockSide);
    return;
  }
  const int columns = std::min(kBlockSide, image.width - blockX * kBlockSide);
  const int rows = std::min(kBlockSide, image.height - blockY * kBlockSide);
  for (int y = 0; y < rows; ++y) {
    std::memcpy(image.at(blockX * kBlockSide, blockY * kBlockSide + y), &block[y * kBlockSide],
                sizeof(uint32_t) * columns);
  }
}

/// Unlike `==`, this is no call of memcmp.
inline bool isSameBlock(const TexelBlock& a, const TexelBlock& b) {
  uint32_t differing = 0;
  for (int i = 0; i < kBlockTexels; ++i) differing |= a[i] ^ b[i];
  return differing == 0;
}

/// Sum of squared differences over all four channels.
inline uint32_t squaredError(const TexelBlock& a, const TexelBlock& b) {
  const auto* first = reinterpret_cast<const uint8_t*>(a.data());
  const auto* second = reinterpret_cast<const uint8_t*>(b.data());
  int sum = 0;
  for (size_t i = 0; i < sizeof(TexelBlock); ++i) {
    const auto difference = static_cast<int16_t>(first[i] - second[i]);
    sum += difference * difference;
  }
  return static_cast<uint32_t>(sum);
}

/// The same between a block of an image and `decoded`, without the texels past the image's edge.
inline uint32_t squaredErrorInside(const Image& image, int blockX, int blockY, const TexelBlock& decoded) {
  TexelBlock source = readBlock(image, blockX, blockY);
  const int columns = image.width - blockX * kBlockSide;
  const int rows = image.height - blockY * kBlockSide;
  for (int i = 0; std::min(columns, rows) < kBlockSide && i < kBlockTexels; ++i) {
    if (i % kBlockSide >= columns || i / kBlockSide >= rows) source[i] = decoded[i];
  }
  return squaredError(source, decoded);
}

}  // namespace smelt
