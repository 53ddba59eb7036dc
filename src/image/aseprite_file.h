#pragma once

#include <map>

#include <array>
#include "image/aseprite.h"

/// An Aseprite file's chunks, as aseprite_file.cpp reads them for aseprite_draw.cpp. Pixels stay in the file's bytes.
namespace smelt::aseprite {

using Color = std::array<uint8_t, 4>;

struct Layer {
  bool isShown = true;  // as are all its groups
  bool isBackground = false;
  int blendMode = 0;
  int opacity = 255;
  uint32_t tileset = 0;
};

/// Pixels, or the tiles of a map.
struct Grid {
  int width = 0;
  int height = 0;
  ByteView data;
  bool isCompressed = true;
};

struct TileMasks {
  uint32_t index;
  uint32_t flipX;
  uint32_t flipY;
  uint32_t transpose;
};

struct Cel {
  int layer = 0;
  int x = 0;
  int y = 0;
  int opacity = 255;
  int zIndex = 0;
  Grid grid = {};
  std::optional<TileMasks> tiles = {};
};

/// Its tiles lie one below the other.
struct Tileset {
  int tileHeight = 0;
  Grid grid;
};

struct File {
  int width = 0;  // of a frame
  int height = 0;
  int pixelBytes = 4;  // RGBA, grey and alpha, or an index
  uint8_t transparentIndex = 0;
  std::array<Color, 256> palette{};
  std::vector<Layer> layers;
  std::map<uint32_t, Tileset> tilesets;
  std::vector<std::map<int, Cel>> cels;  // by frame, and then by layer
  bool blendsGroups = false;
  bool hasSlices = false;  // other than one that only gives the pivot
  AsepriteTimeline timeline;
};

File readFile(ByteView bytes);

}  // namespace smelt::aseprite
