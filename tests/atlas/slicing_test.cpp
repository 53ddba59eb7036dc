#include "atlas/slicing.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "image/pixels.h"
#include "support/images.h"
#include "support/workspace.h"

namespace smelt::test {
namespace {

std::vector<PixelRect> rectsOf(const Image& sheet, const SliceSettings& settings) {
  std::vector<PixelRect> rects;
  for (const FoundSlice& slice : findSlices(sheet, settings)) rects.push_back(slice.rect);
  return rects;
}

RC_GTEST_PROP(Slicing, EachWayFindsTheCellsThatAreDrawnIn, ()) {
  const int width = *rc::gen::inRange(1, 9);
  const int height = *rc::gen::inRange(1, 9);
  const int columns = *rc::gen::inRange(1, 6);
  const int rows = *rc::gen::inRange(1, 6);
  const int margin = *rc::gen::inRange(1, 4);
  const int spacing = *rc::gen::inRange(1, 4);
  Image sheet = Image::blank(2 * margin + columns * (width + spacing) - spacing,
                             2 * margin + rows * (height + spacing) - spacing);
  std::vector<PixelRect> drawn;
  for (int i = 0; i < columns * rows; ++i) {
    if (*rc::gen::arbitrary<bool>()) continue;
    drawn.push_back(
        {margin + i % columns * (width + spacing), margin + i / columns * (height + spacing), width, height});
    paste(solid(width, height, {1, 2, 3, 1}), sheet, drawn.back().x, drawn.back().y);
  }
  RC_ASSERT(rectsOf(sheet, {.cell = {1.0 * width, 1.0 * height}, .margin = margin, .spacing = spacing}) == drawn);
  RC_ASSERT(rectsOf(sheet, {.count = {1.0 * columns, 1.0 * rows}, .margin = margin, .spacing = spacing}) == drawn);
  RC_ASSERT(rectsOf(sheet, {.gaps = true, .spacing = spacing - 1}) == drawn);
}

TEST(Slicing, APartWithinASpritesBoxOrItsSpacingBelongsToIt) {
  // A corner with a dot inside it, and a dot two pixels to its right, on an opaque backdrop.
  const Image sheet = paint(12, 8, [](int x, int y) {
    const bool isDrawn = (x == 1 && y > 0 && y < 6) || (y == 5 && x > 0 && x < 6) || (y == 2 && (x == 4 || x == 8));
    return isDrawn ? Rgba{0, 0, 0, 255} : Rgba{255, 0, 255, 255};
  });
  EXPECT_EQ(rectsOf(sheet, {.gaps = true}), (std::vector<PixelRect>{{1, 1, 5, 5}, {8, 2, 1, 1}}));
  EXPECT_EQ(rectsOf(sheet, {.gaps = true, .spacing = 2}), (std::vector<PixelRect>{{1, 1, 8, 5}}));
  EXPECT_EQ(errorOf([&] { findSlices(sheet, {.cell = {16}}); }).code, "sprite.grid");
}

}  // namespace
}  // namespace smelt::test
