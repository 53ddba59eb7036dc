#pragma once

#include "engine/importer.h"

/// An .atlas.json, which packs the sprites that it names onto pages.
namespace smelt {

void identifyAtlas(ImportContext& context, Asset& atlas);
void readAtlas(ImportContext& context, Asset& atlas);
void encodeAtlas(ImportContext& context, Asset& atlas);
/// From the Read step on: whether the image, or a sprite of it, is a member.
bool atlasHolds(Asset& atlas, const Asset& image);
size_t costOfAtlas(Asset& atlas);

/// Throws what a build would for an .atlas.json with that content.
void checkAtlasFile(ByteView bytes);

}  // namespace smelt
