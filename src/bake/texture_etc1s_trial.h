#pragma once

#include <optional>
#include <span>

#include "bake/texture.h"

namespace smelt {

/// The levels as ETC1S, if its loss is within `maxLoss`. Only then is that format left in `settings`.
std::optional<TextureVariant> encodeEtc1sIfWithinLimit(std::span<const Image> levels, bool hasAlpha,
                                                       TextureSettings& settings);

}  // namespace smelt
