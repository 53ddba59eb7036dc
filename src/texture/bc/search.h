#pragma once

#include <span>

#include "image/bc_decoder.h"
#include "texture/bc/fit.h"
#include "texture/common/prices.h"

namespace smelt::bc {

/// Finds the mode, endpoints and weights of the blocks in `which`, none of them solid, at a level from 0 to 4. `format`
/// is BC1, BC4 or BC7. `blocks` is the chunk that `prices` has started, and this sets their prices.
void searchModes(BcFormat format, std::span<const TexelBlock> blocks, std::span<const uint32_t> which, int level,
                 Prices& prices, std::span<Choice> choices);

}  // namespace smelt::bc
