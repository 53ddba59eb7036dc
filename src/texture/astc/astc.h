#pragma once

#include <array>

#include "image/image.h"
#include "platform/bytes.h"

namespace smelt {

/// The texels of a block, which takes 16 bytes.
struct AstcFootprint {
  int width = 4;
  int height = 4;

  size_t bytesFor(int across, int down) const {
    return size_t{16} * ((across + width - 1) / width) * ((down + height - 1) / height);
  }
  bool operator==(const AstcFootprint&) const = default;
};

/// In the order of their Vulkan formats.
inline constexpr std::array<AstcFootprint, 8> kAstcFootprints{
    {{4, 4}, {5, 4}, {5, 5}, {6, 5}, {6, 6}, {8, 5}, {8, 6}, {8, 8}}};

/// Native ASTC by Arm's astcenc. `level` runs over its presets: 0 is fast, 2 thorough and 4 exhaustive.
Bytes encodeAstc(const Image& image, AstcFootprint footprint, bool srgb, int level);

/// `blocks` must hold the whole image.
Image decodeAstc(ByteView blocks, int width, int height, AstcFootprint footprint, bool srgb);

}  // namespace smelt
