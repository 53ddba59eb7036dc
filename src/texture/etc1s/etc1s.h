#pragma once

#include <span>

#include "image/image.h"
#include "texture/etc1s/basis_lz.h"

namespace smelt {

/// All levels share one pair of codebooks. `quality` runs from 1 to 255.
basis::Etc1sTexture encodeEtc1s(std::span<const Image> levels, bool hasAlpha, int quality);

/// The image in the texture's first slice, with its alpha from the second.
Image decodeEtc1s(const basis::Etc1sTexture& texture, bool hasAlpha, int width, int height);

/// The squared difference of that image from `source`, without holding it whole.
uint64_t squaredErrorOfEtc1s(const basis::Etc1sTexture& texture, bool hasAlpha, const Image& source);

}  // namespace smelt
