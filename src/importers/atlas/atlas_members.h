#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/importer.h"
#include "importers/texture/sprites.h"

namespace smelt {

struct AtlasMember {
  std::shared_ptr<const Source> image;  // with its content
  bool sliced = false;
  int sheetWidth = 0;  // what the sprite's rectangle is measured on; 0 for the image itself
  int sheetHeight = 0;
  Sprite sprite;    // an unsliced image's has no rectangle
  std::string key;  // its name, or where several share that, its label

  /// "ui/icons.png#coin", or "ui/panel.png".
  std::string label() const { return image->name() + (sliced ? "#" + sprite.name : ""); }
};

/// The sprites that `members` name, each once, in GUID order. A member is the GUID of a sprite or of an image, or a
/// glob of images from the atlas's folder. Warns of those that name nothing.
std::vector<AtlasMember> findAtlasMembers(ImportContext& context, Asset& atlas, std::span<const std::string> members);

/// From the Read step on: the paths of the images that `members` name as a whole.
std::vector<std::string> wholeImagesOf(ImportContext& context, const Asset& atlas,
                                       std::span<const std::string> members);

/// Whether that member of the atlas names the image, or a sprite of it.
bool namesImage(const Asset& atlas, const std::string& member, const Asset& image);

/// Runs `work` on a member's image, and turns its error into the atlas's. The image's own build tells the cause.
void withMemberImage(const std::string& path, const std::function<void()>& work);

}  // namespace smelt
