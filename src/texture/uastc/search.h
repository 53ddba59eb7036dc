#pragma once

#include <span>

#include "texture/common/prices.h"
#include "texture/uastc/block.h"

namespace smelt::uastc {

/// Finds the mode, endpoints and weights of the blocks in `which`, none of them solid, at a level from 0 to 4.
/// `sources` is the chunk that `prices` has started, and this sets their prices.
void searchModes(std::span<const TexelBlock> sources, std::span<const uint32_t> which, int level, Prices& prices,
                 std::span<Block> blocks);

}  // namespace smelt::uastc
