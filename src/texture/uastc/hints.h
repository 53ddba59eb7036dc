#pragma once

#include <cstdint>
#include <span>

#include "texture/uastc/block.h"

namespace smelt::uastc {

/// Sets the hints of `blocks[i]` for each `i` in `which`, none of them solid, by predicting what a transcoder will make
/// of `decoded[i]`. `level` is the encoder's.
void chooseHints(std::span<const TexelBlock> decoded, std::span<const uint32_t> which, int level,
                 std::span<Block> blocks);

/// As chooseHints, but a block keeps the hints that it has unless that adds more than `tolerance` times its ETC error.
void reviewHints(std::span<const TexelBlock> decoded, std::span<const uint32_t> which, int level, float tolerance,
                 std::span<Block> blocks);

/// A block of one colour, with the nearest colour that ETC1 has.
Block solidBlock(uint32_t texel);

}  // namespace smelt::uastc
