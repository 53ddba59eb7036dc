#pragma once

#include "bake/texture.h"

namespace smelt {

/// One KTX2 file with a layer for each image, all scaled to the largest's sides. The format is UASTC unless the
/// settings name ASTC or BC blocks. Resolve the role first, as for `bakeTexture`.
BakedTexture bakeTextureArray(std::vector<Image> layers, TextureSettings settings, Report& report);

}  // namespace smelt
