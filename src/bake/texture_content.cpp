#include "bake/texture_content.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "image/codec.h"
#include "image/lossless.h"
#include "platform/parallel.h"
#include "texture/texel_block.h"

namespace smelt {
namespace {

/// Whether the image changes often in that direction, and nearly always by a step too small to see.
bool drifts(const Image& image, int stepX, int stepY) {
  constexpr int kUnseenLevels = 2;
  constexpr int kRowsApart = 7;
  size_t pairs = 0;
  size_t changes = 0;
  size_t edges = 0;
  for (int y = 0; y + stepY < image.height; y += kRowsApart) {
    for (int x = 0; x + stepX < image.width; ++x, ++pairs) {
      int most = 0;
      for (size_t c = 0; c < Image::kPixelBytes; ++c)
        most = std::max(most, std::abs(image.at(x, y)[c] - image.at(x + stepX, y + stepY)[c]));
      changes += most > 0;
      edges += most > kUnseenLevels;
    }
  }
  return 50 * changes > pairs && 10 * edges < changes;
}

}  // namespace

bool hasFewColors(const Image& image, TextureRole role) {
  constexpr size_t kPaletteColors = 256;
  constexpr size_t kDrawnShades = 32;
  constexpr int kSpriteSide = 128;
  constexpr size_t kLargePixels = size_t{1024} * 1024;
  const auto colors = distinctColors(image, kPaletteColors, true);
  if (!colors) return false;
  const bool isLarge = image.pixelCount() > kLargePixels;
  // Any map of one channel has at most 256 values, so for these the count alone tells nothing.
  if (isLarge && isLinear(role)) return false;
  // A soft painting of low contrast has few colours too. A sheet of gradients drifts in one direction only.
  if (isLarge && drifts(image, 1, 0) && drifts(image, 0, 1)) return false;
  const bool grey =
      std::ranges::all_of(*colors, [](uint32_t color) { return (color & 0xFFFF) == (color >> 8 & 0xFFFF); });
  return !grey || colors->size() <= kDrawnShades || std::max(image.width, image.height) <= kSpriteSide;
}

bool isStillFile(ByteView image, ByteView file) {
  if (std::ranges::equal(image, file)) return true;
  const std::optional<ImageFormat> format = sniffImage(file);
  if (!format || format == ImageFormat::Png || format == ImageFormat::Jpeg || format == ImageFormat::Ktx2) return false;
  return sniffImage(image) == ImageFormat::Png && decodeImage(image) == decodeImage(file);
}

bool looksLikeNormals(const Image& image) {
  constexpr int kUnit = 255 * 255;
  int64_t count = 0;
  int64_t unit = 0;
  int64_t outward = 0;
  int64_t withoutZ = 0;
  int64_t sumX = 0;
  int64_t sumY = 0;
  const size_t stride = image.pixelCount() / 4093 + 1;
  for (size_t i = 0; i < image.pixelCount(); i += stride) {
    const uint8_t* pixel = &image.pixels[i * Image::kPixelBytes];
    if (pixel[3] == 0 || (pixel[0] == 0 && pixel[1] == 0 && pixel[2] == 0)) continue;  // an unused part
    const int x = 2 * pixel[0] - 255;
    const int y = 2 * pixel[1] - 255;
    const int z = 2 * pixel[2] - 255;
    ++count;
    // Light grey happens to be a unit vector.
    const bool grey = std::abs(x - y) + std::abs(y - z) < 32;
    unit += !grey && std::abs(x * x + y * y + z * z - kUnit) < kUnit / 5;
    outward += z > 64;
    withoutZ += pixel[2] == 0;
    sumX += x;
    sumY += y;
  }
  const auto most = [&](int64_t part) { return 10 * part > 9 * count; };
  // Painted and two-channel maps are not of unit length, but their slopes still cancel out.
  const bool level = std::abs(sumX) + std::abs(sumY) < 32 * count;
  return most(unit) || (level && (most(outward) || most(withoutZ)));
}

double worstBlockError(const Image& source, const Image& result, bool alphaIsOpacity) {
  const int columns = blocksAcross(source.width);
  std::vector<int> errors(blockCount(source.width, source.height));
  parallelFor(blocksAcross(source.height), [&](size_t row) {
    const int top = static_cast<int>(row) * kBlockSide;
    for (int y = top; y < std::min(top + kBlockSide, source.height); ++y) {
      for (int x = 0; x < source.width; ++x) {
        const uint8_t* before = source.at(x, y);
        const uint8_t* after = result.at(x, y);
        int& sum = errors[row * columns + x / kBlockSide];
        for (int c = 0; c < 4; ++c) {
          const int difference = (before[c] - after[c]) * (alphaIsOpacity && c < 3 ? before[3] : 255) / 255;
          sum += difference * difference;
        }
      }
    }
  });
  const auto worst = errors.begin() + static_cast<std::ptrdiff_t>(errors.size() / 1000);
  std::ranges::nth_element(errors, worst, std::greater());
  return std::sqrt(*worst / (3.0 * kBlockSide * kBlockSide));
}

}  // namespace smelt
