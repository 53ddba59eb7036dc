#include "atlas/slicing.h"

#include <algorithm>

#include <fmt/core.h>

#include "core/limits.h"
#include "image/pixels.h"

namespace smelt {
namespace {

void checkSpriteCount(size_t count) {
  if (count > limits::kSprites)
    throw Error("sprite.too-many", fmt::format("it would have over {} slices", limits::kSprites),
                "Choose larger cells.");
}

std::vector<FoundSlice> slicesOfGrid(const Image& sheet, const SliceSettings& settings) {
  const std::array sides{sheet.width, sheet.height};
  std::array<int, 2> cell{};
  std::array<int, 2> count{};
  for (size_t axis = 0; axis < sides.size(); ++axis) {
    // One number serves both axes of a cell, and counts the columns of a single row.
    const int room = sides[axis] - settings.margin + settings.spacing;
    const int asked = settings.count.empty()         ? 0
                      : axis < settings.count.size() ? static_cast<int>(settings.count[axis])
                                                     : 1;
    cell[axis] = settings.cell.empty() ? (room - settings.margin) / asked - settings.spacing
                                       : static_cast<int>(settings.cell[std::min(axis, settings.cell.size() - 1)]);
    count[axis] = asked > 0 ? asked : room / (cell[axis] + settings.spacing);
    if (cell[axis] < 1 || count[axis] < 1 || int64_t{count[axis]} * (cell[axis] + settings.spacing) > room)
      throw Error("sprite.grid", fmt::format("the grid does not fit on its {} x {} pixels", sheet.width, sheet.height));
  }
  checkSpriteCount(static_cast<size_t>(count[0]) * count[1]);
  std::vector<FoundSlice> slices;
  for (int row = 0; row < count[1]; ++row) {
    for (int column = 0; column < count[0]; ++column) {
      const PixelRect rect{settings.margin + column * (cell[0] + settings.spacing),
                           settings.margin + row * (cell[1] + settings.spacing), cell[0], cell[1]};
      if (visibleBounds(cropped(sheet, rect)).width > 0) slices.push_back({rect, row, column, row * count[0] + column});
    }
  }
  return slices;
}

// The box around each group of marked pixels that touch, even at a corner. It clears the marks.
std::vector<PixelRect> boxesOfMarks(std::vector<bool>& marks, int width, int height) {
  std::vector<PixelRect> boxes;
  std::vector<std::pair<int, int>> open;
  const auto take = [&](int x, int y) {
    if (x < 0 || y < 0 || x >= width || y >= height || !marks[static_cast<size_t>(y) * width + x]) return;
    marks[static_cast<size_t>(y) * width + x] = false;
    open.emplace_back(x, y);
  };
  for (size_t i = 0; i < marks.size(); ++i) {
    if (!marks[i]) continue;
    take(static_cast<int>(i % width), static_cast<int>(i / width));
    auto [left, top] = open[0];
    auto [right, bottom] = open[0];
    while (!open.empty()) {
      const auto [x, y] = open.back();
      open.pop_back();
      std::tie(left, right) = std::pair(std::min(left, x), std::max(right, x));
      bottom = std::max(bottom, y);
      for (int step = 0; step < 9; ++step) take(x + step % 3 - 1, y + step / 3 - 1);
    }
    boxes.push_back({left, top, right - left + 1, bottom - top + 1});
    checkSpriteCount(boxes.size());
  }
  return boxes;
}

// Parts of a sprite that lie apart, as its eyes or its sparks, belong to it if their boxes meet within `reach` pixels.
std::vector<PixelRect> boxesBetweenGaps(const Image& sheet, int reach) {
  const int width = sheet.width + reach;
  const int height = sheet.height + reach;
  std::vector<bool> marks(static_cast<size_t>(width) * height);
  const bool hasBackdrop = isOpaque(sheet);
  for (int y = 0; y < sheet.height; ++y) {
    for (int x = 0; x < sheet.width; ++x)
      marks[static_cast<size_t>(y) * width + x] =
          hasBackdrop ? std::memcmp(sheet.at(x, y), sheet.at(0, 0), 3) != 0 : sheet.at(x, y)[3] > 0;
  }
  std::vector<PixelRect> boxes = boxesOfMarks(marks, width, height);
  // Boxes that have merged may meet others in turn, but on a real sheet that settles within a few rounds.
  constexpr int kMostRounds = 16;
  for (int round = 0; round < kMostRounds; ++round) {
    for (const PixelRect& box : boxes) {
      for (int y = box.y; y < box.y + box.height + reach; ++y)
        std::fill_n(marks.begin() + static_cast<ptrdiff_t>(y) * width + box.x, box.width + reach, true);
    }
    const size_t before = boxes.size();
    boxes = boxesOfMarks(marks, width, height);
    for (PixelRect& box : boxes) box = {box.x, box.y, box.width - reach, box.height - reach};
    if (boxes.size() == before) break;
  }
  return boxes;
}

// The boxes come from the top down. One that starts below the first sprite of a row starts the next row.
std::vector<FoundSlice> inReadingOrder(const std::vector<PixelRect>& boxes) {
  std::vector<FoundSlice> slices;
  int row = -1;
  int bottom = 0;
  for (const PixelRect& box : boxes) {
    if (row < 0 || box.y >= bottom) {
      ++row;
      bottom = box.y + box.height;
    }
    slices.push_back({box, row});
  }
  std::ranges::stable_sort(slices, {}, [](const FoundSlice& slice) { return std::pair(slice.row, slice.rect.x); });
  for (size_t i = 1; i < slices.size(); ++i) {
    slices[i].index = static_cast<int>(i);
    slices[i].column = slices[i].row == slices[i - 1].row ? slices[i - 1].column + 1 : 0;
  }
  return slices;
}

}  // namespace

Settings declare(SliceSettings& it) {
  constexpr double kSide = limits::kImageSide;
  return {
      {.name = "cell",
       .field = &it.cell,
       .help = "Cut a grid of cells of this width and height",
       .min = 1,
       .max = kSide},
      {.name = "count", .field = &it.count, .help = "Cut a grid of so many columns and rows", .min = 1, .max = kSide},
      {.name = "gaps", .field = &it.gaps, .help = "Cut around each sprite, where there is no grid"},
      {.name = "margin", .field = &it.margin, .help = "The pixels around the grid", .min = 0, .max = 1024},
      {.name = "spacing",
       .field = &it.spacing,
       .help = "The pixels between two cells; with gaps, the widest gap within a sprite",
       .min = 0,
       .max = 1024},
      {.name = "rows", .field = &it.rows, .help = "A name for each row, which makes it an animation"},
      {.name = "fps", .field = &it.fps, .help = "Frames a second of its animations", .min = 0.1, .max = 240},
  };
}

std::vector<FoundSlice> findSlices(const Image& sheet, const SliceSettings& settings) {
  const bool hasGrid = !settings.cell.empty() || !settings.count.empty();
  return hasGrid ? slicesOfGrid(sheet, settings) : inReadingOrder(boxesBetweenGaps(sheet, settings.spacing));
}

}  // namespace smelt
