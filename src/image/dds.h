#pragma once

#include <span>

#include "image/bc_decoder.h"

namespace smelt {

/// A 2D texture with its mips, the largest first. Only BC7 can be marked as sRGB.
Bytes writeDds(BcFormat format, int width, int height, bool srgb, std::span<const Bytes> levels);

}  // namespace smelt
