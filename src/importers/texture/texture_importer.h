#pragma once

#include "bake/image_uses.h"
#include "importers/texture/image_bake.h"

/// Images, as textures and sprites.
namespace smelt {

/// Whether the name, in any letter case, is that of an image that a build encodes.
bool isImageName(std::string_view name);

Json readUnityTextureSettings(ByteView meta, const Source& image, Report& report);

/// The Read step, which lets atlases and `--entry` find the image by its sprites' GUIDs.
void listSprites(ImportContext& context, Asset& image);
/// The Encode step.
void encodeImage(ImportContext& context, Asset& image);
void pruneImage(ImportContext& context, Asset& image);
size_t costOfImageAsset(Asset& image);

/// Encodes pixels with the asset's settings, and gives it their outputs and entries.
void shipAsTexture(ImportContext& context, Asset& asset, const ImageBytes& pixels, const ImageUse& use);

}  // namespace smelt
