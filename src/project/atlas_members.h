#pragma once

#include <span>
#include <string>
#include <vector>

#include "project/importer.h"
#include "project/texture_sprites.h"

namespace smelt {

struct AtlasMember {
  const Asset* image = nullptr;
  bool sliced = false;
  int sheetWidth = 0;  // what the sprite's rectangle is measured on; 0 for the image itself
  int sheetHeight = 0;
  Sprite sprite;    // an unsliced image's has no rectangle
  std::string key;  // its name, or where several share that, its label

  /// "ui/icons.png#coin", or "ui/panel.png".
  std::string label() const { return image->name() + (sliced ? "#" + sprite.name : ""); }
};

/// The sprites that `members` name, each once, in GUID order. A member is the GUID of a sprite or of an image, or a
/// glob of images from the atlas's folder. Warns of those that name nothing, and throws if an image failed to build.
std::vector<AtlasMember> findAtlasMembers(const Build& build, const Asset& atlas, std::span<const std::string> members,
                                          Report& report);

}  // namespace smelt
