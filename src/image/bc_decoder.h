#pragma once

#include "image/image.h"
#include "platform/bytes.h"

namespace smelt {

/// The block formats of desktop GPUs, each of 4x4 texels.
enum class BcFormat : uint8_t { Bc1, Bc2, Bc3, Bc4, Bc5, Bc7 };

constexpr size_t blockBytesOf(BcFormat format) { return format == BcFormat::Bc1 || format == BcFormat::Bc4 ? 8 : 16; }

/// `blocks` must hold the whole image. BC4 comes out grey, and BC5 as a normal map, with its blue worked out.
/// `isSigned` is for those two, whose range of -1 to 1 then maps to 0 to 255.
Image decodeBc(BcFormat format, ByteView blocks, int width, int height, bool isSigned = false);

/// The blue of the unit normal that has this red and green, and points out of the surface.
uint8_t blueOfNormal(uint8_t red, uint8_t green);

}  // namespace smelt
