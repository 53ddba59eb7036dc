#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "texture/block_options.h"
#include "texture/common/distinct_blocks.h"
#include "texture/common/prices.h"

namespace smelt::blockwise {

/// Enough blocks to fill the lanes of rare modes, and few enough to stay in the cache.
constexpr uint32_t kChunkBlocks = 1024;

/// Writes a strip's blocks to `out`, and returns their squared error.
using EncodeStrip = std::function<uint64_t(const DistinctBlocks& distinct, Prices& prices, uint8_t* out)>;

/// Cuts an image into strips of blocks, which threads encode on their own. `allowed` is what the options' limit, if
/// any, allows each block.
EncodedBlocks encodeInStrips(const Image& image, const BlockOptions& options, std::span<const float> allowed,
                             size_t blockBytes, const EncodeStrip& encode);

}  // namespace smelt::blockwise
