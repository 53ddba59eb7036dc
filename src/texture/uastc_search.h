#pragma once

#include <span>

#include "texture/uastc_fit.h"

namespace smelt::uastc {

/// Finds the mode, endpoints and weights of each block, none of them solid, at a level from 0 to 4.
/// `lambda` above 0 favours modes of fewer bits.
void searchModes(std::span<const TexelBlock> blocks, int level, float lambda, std::span<Choice> choices);

}  // namespace smelt::uastc
