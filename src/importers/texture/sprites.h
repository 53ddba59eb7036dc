#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/json_fwd.h"
#include "engine/asset.h"
#include "image/image.h"

namespace smelt {

/// From 0 to 1 within a sprite, from its top left.
struct Pivot {
  double x = 0.5;
  double y = 0.5;
};

/// Nine-slice insets, in pixels.
struct Border {
  double left = 0;
  double right = 0;
  double top = 0;
  double bottom = 0;
  std::optional<double> scale;
};

/// A sprite's place in an animation.
struct Cue {
  std::string animation;
  int position = 0;
  int repeats = 0;  // of the animation; 0 for ever
};

struct Sprite {
  std::string guid;
  std::string name;
  PixelRect rect;
  Pivot pivot;
  std::optional<Border> border;
  // Another packer's sheet may hold it turned or trimmed. `rect` is then what it takes up on the sheet.
  bool rotated = false;                  // a quarter turn clockwise
  std::optional<PixelRect> trim;         // where the kept part starts, and the size of the whole sprite
  int milliseconds = 0;                  // as a frame; 0 leaves that to the setting `fps`
  std::optional<std::vector<Cue>> cues;  // if its file has tags, which then count in place of its name
};

/// What an image's sidecar says of its sprites. An unsliced image has one, which covers it.
struct SpriteSheet {
  bool sliced = false;
  int width = 0;  // of the image that the slices were drawn on; 0 until known
  int height = 0;
  std::vector<Sprite> sprites;
};

bool isSliced(const Source& image);
/// Throws "settings.invalid". The image's GUID must be known.
SpriteSheet spriteSheetOf(const Source& image);

bool liesWithin(const PixelRect& rect, int width, int height);

/// Fills in what depends on the image's size. Throws "sprite.outside-sheet" or "sprite.border", naming the sprites.
void fitSheetToImage(SpriteSheet& sheet, int width, int height);

/// The GUID of an unsliced image's one sprite.
std::string implicitSpriteGuid(std::string_view textureGuid);

Json toJson(const PixelRect& rect);
Json toJson(const Pivot& pivot);
Json toJson(const Border& border);

}  // namespace smelt
