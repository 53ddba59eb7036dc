#pragma once

#include "engine/importer.h"

namespace smelt {

/// Whether an .array.json lists the images of a texture array. Any other is the game's own data.
bool identifyArray(Asset& asset);
void readArray(ImportContext& context, Asset& asset);
void encodeArray(ImportContext& context, Asset& asset);

}  // namespace smelt
