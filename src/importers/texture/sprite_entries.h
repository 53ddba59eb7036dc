#pragma once

#include "importers/texture/sprites.h"

namespace smelt {

/// Gives the asset its manifest entries: its own, with `fields`, and one for each sprite. Without a `textureCache`
/// among the fields, the image ships as it is. A sheet that finds its own sprites also gets a spritesheet among its
/// outputs. `image` has the settings that count.
void listImageAndSprites(Asset& asset, const Source& image, SpriteSheet sheet, Json fields);

}  // namespace smelt
