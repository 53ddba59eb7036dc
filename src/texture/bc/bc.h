#pragma once

#include "image/bc_decoder.h"
#include "texture/block_options.h"

namespace smelt {

/// `format` is BC1, BC4, BC5 or BC7. BC4 stores red, and BC5 red and green. For BC1 every texel must be opaque or
/// transparent black.
EncodedBlocks encodeBc(const Image& image, BcFormat format, const BlockOptions& options);

}  // namespace smelt
