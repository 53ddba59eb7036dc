#pragma once

#include "core/settings.h"
#include "image/image.h"

/// Finding the sprites on a sheet.
namespace smelt {

struct SliceSettings {
  std::vector<double> cell;
  std::vector<double> count;
  bool gaps = false;
  int margin = 0;
  int spacing = 0;
  std::vector<std::string> rows;
  double fps = 10;

  bool cuts() const { return gaps || !cell.empty() || !count.empty(); }
};

Settings declare(SliceSettings& settings);

struct FoundSlice {
  PixelRect rect;
  int row = 0;
  int column = 0;
  /// From the top left, along the rows. In a grid the empty cells count too, so that drawing in one renames no other.
  int index = 0;
};

/// In the order of `index`, without the empty cells. Throws "sprite.grid" or "sprite.too-many".
std::vector<FoundSlice> findSlices(const Image& sheet, const SliceSettings& settings);

}  // namespace smelt
