#pragma once

#include "image/image.h"
#include "texture/block_options.h"

namespace smelt {

EncodedBlocks encodeUastc(const Image& image, const BlockOptions& options);

/// `blocks` must hold the whole image. Throws "ktx2.damaged" for a block that no encoder may write.
Image decodeUastc(ByteView blocks, int width, int height);

}  // namespace smelt
