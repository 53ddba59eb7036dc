#pragma once

#include <span>
#include <string>
#include <vector>

#include "bake/atlas.h"
#include "core/json_fwd.h"
#include "importers/atlas/animations.h"

/// An atlas's frames as games read them. `frames` and `members` go together, index by index.
namespace smelt {

/// The manifest's map from sprite GUID to frame.
Json framesMapOf(std::span<const AtlasFrame> frames, std::span<const AtlasMember> members);

struct SheetPage {
  int index = 0;
  AtlasSize size;
  std::string image;                    // file names, beside the sheet
  std::vector<std::string> otherPages;  // their sheets, which PixiJS then loads too
  std::string textureKey;               // under which Phaser is to load the first page
};

/// One page in the JSON hash format that PixiJS and Phaser load.
Json spritesheetOf(const SheetPage& page, std::span<const AtlasFrame> frames, std::span<const AtlasMember> members,
                   std::span<const SpriteAnimation> animations);

}  // namespace smelt
