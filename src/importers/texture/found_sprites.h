#pragma once

#include "atlas/slicing.h"
#include "engine/importer.h"
#include "importers/texture/sprites.h"

/// Sprites that nobody has listed: those that `slice` cuts, an Aseprite file's frames, and those of an exported sheet.
namespace smelt {

bool isAsepriteName(std::string_view name);
/// Aseprite files are working files, which mostly lie beside their exports. One is an asset only if its sidecar has
/// settings, or if a rule's glob spells out its extension.
bool isAsepriteAskedFor(const Project& project, const Source& file);
bool globNamesAseprite(std::string_view glob);

SliceSettings sliceSettingsOf(const Source& image);

/// Whether `slice` or Aseprite says where its sprites are. A list in the sidecar outranks both.
bool findsOwnSprites(const Source& image);

/// Those, or else what `spriteSheetOf` gives. The image's content must be known. `reader` is the asset that asks.
SpriteSheet spritesOf(ImportContext& context, Asset& reader, const Source& image);

/// For the Read step of a sheet's XML or JSON, with the slices that `inspectData` has found in it.
void stateExportedSlices(ImportContext& context, const std::string& pagePath, const std::string& slices);
/// From the Encode step on: the sprites that such a file puts on the image. Empty if none does, or if the image has its
/// own. Those that leave the image are dropped, with a warning.
std::optional<SpriteSheet> exportedSpritesOf(ImportContext& context, const Source& image, Report& report);

}  // namespace smelt
