// Colour bleeding and alpha coverage, two corrections for textures with transparency.
//
// Coverage follows Ignacio Castaño, "Computing Alpha Mipmaps" (2010): find the alpha that the wanted share of pixels
// exceeds, and rescale alpha to move that value onto the cutoff. Here a histogram finds the value, in place of a
// bisection, and the rescaling has two linear parts, so that opaque pixels stay opaque.
#include "image/alpha.h"

#include <algorithm>
#include <array>
#include <cassert>
#include <cmath>
#include <mutex>
#include <vector>

#include "platform/large_bytes.h"
#include "platform/parallel.h"

namespace smelt {
namespace {

/// Bilinear filtering reaches one pixel, and a compressed block holds four.
constexpr int kBleedRings = 4;

int lowestPassing(double cutoff) { return std::clamp(static_cast<int>(std::ceil(cutoff * 255)), 1, 255); }

std::array<size_t, 256> alphaHistogram(const Image& image) {
  std::array<size_t, 256> histogram{};
  for (size_t i = 3; i < image.pixels.size(); i += Image::kPixelBytes) ++histogram[image.pixels[i]];
  return histogram;
}

struct ColourMean {
  std::array<uint64_t, 3> sum{};
  uint64_t weight = 0;

  void add(const uint8_t* pixel, uint64_t pixelWeight) {
    for (int c = 0; c < 3; ++c) sum[c] += pixel[c] * pixelWeight;
    weight += pixelWeight;
  }

  void store(uint8_t* pixel) const {
    for (int c = 0; c < 3; ++c) pixel[c] = static_cast<uint8_t>((sum[c] + weight / 2) / weight);
  }
};

/// Spreads colour outward a ring of pixels at a time. A ring reads only what earlier rings wrote, so its rows can be
/// filled in any order.
class Bleeder {
 public:
  Bleeder(Image& image, Wrap wrapS, Wrap wrapT)
      : image_(image), wrapS_(wrapS), wrapT_(wrapT), reached_(largeBytes(image.pixelCount())), added_(image.height) {
    parallelFor(image.height, [&](size_t y) {
      const uint8_t* row = image.at(0, static_cast<int>(y));
      uint8_t* reached = reachedRow(static_cast<int>(y));
      for (int x = 0, width = image.width; x < width; ++x) reached[x] = row[Image::kPixelBytes * x + 3] != 0;
    });
  }

  void spreadOneRing() {
    parallelFor(image_.height, [&](size_t y) { spreadInto(static_cast<int>(y)); });
    for (int y = 0; y < image_.height; ++y) {
      for (const int x : added_[y]) reachedRow(y)[x] = 1;
      added_[y].clear();
    }
  }

  void fillUnreached(const ColourMean& mean) {
    std::array<uint8_t, 3> colour{};
    mean.store(colour.data());
    parallelFor(image_.height, [&](size_t y) {
      eachUnreached(static_cast<int>(y), [&](int x) { std::ranges::copy(colour, image_.at(x, static_cast<int>(y))); });
    });
  }

 private:
  uint8_t* reachedRow(int y) { return &reached_[static_cast<size_t>(y) * image_.width]; }

  template <class Visit>
  void eachUnreached(int y, const Visit& visit) {
    const uint8_t* reached = reachedRow(y);
    const int width = image_.width;
    const auto* first = static_cast<const uint8_t*>(std::memchr(reached, 0, width));
    for (int x = first == nullptr ? width : static_cast<int>(first - reached); x < width; ++x) {
      if (reached[x] == 0) visit(x);
    }
  }

  void spreadInto(int y) {
    const std::array rows{wrapped(y - 1, image_.height, wrapT_), y, wrapped(y + 1, image_.height, wrapT_)};
    const std::array reached{reachedRow(rows[0]), reachedRow(y), reachedRow(rows[2])};
    const auto inColumn = [&](int x) { return reached[0][x] | reached[1][x] | reached[2][x]; };
    eachUnreached(y, [&, width = image_.width](int x) {
      const std::array columns{wrapped(x - 1, width, wrapS_), x, wrapped(x + 1, width, wrapS_)};
      if ((inColumn(columns[0]) | inColumn(x) | inColumn(columns[2])) == 0) return;
      ColourMean mean;
      for (size_t i = 0; i < rows.size(); ++i) {
        for (const int column : columns) {
          const uint8_t* pixel = image_.at(column, rows[i]);
          if (reached[i][column] != 0) mean.add(pixel, pixel[3] + 1);
        }
      }
      mean.store(image_.at(x, y));
      added_[y].push_back(x);
    });
  }

  Image& image_;
  Wrap wrapS_;
  Wrap wrapT_;
  Bytes reached_;                        // whether each pixel is visible, or has been given a colour
  std::vector<std::vector<int>> added_;  // per row, by the ring in hand
};

}  // namespace

void bleedColor(Image& image, Wrap wrapS, Wrap wrapT) {
  ColourMean visible;
  bool anyHidden = false;
  std::mutex mutex;
  parallelFor(image.height, [&](size_t y) {
    ColourMean row;
    bool hidden = false;
    for (int x = 0; x < image.width; ++x) {
      const uint8_t* pixel = image.at(x, static_cast<int>(y));
      row.add(pixel, pixel[3]);
      hidden |= pixel[3] == 0;
    }
    const std::lock_guard lock(mutex);
    for (int c = 0; c < 3; ++c) visible.sum[c] += row.sum[c];
    visible.weight += row.weight;
    anyHidden |= hidden;
  });
  if (!anyHidden || visible.weight == 0) return;
  Bleeder bleeder(image, wrapS, wrapT);
  for (int ring = 0; ring < kBleedRings; ++ring) bleeder.spreadOneRing();
  bleeder.fillUnreached(visible);
}

double alphaCoverage(const Image& image, double cutoff) {
  const auto histogram = alphaHistogram(image);
  size_t passing = 0;
  for (int alpha = lowestPassing(cutoff); alpha < 256; ++alpha) passing += histogram[alpha];
  return static_cast<double>(passing) / static_cast<double>(image.pixelCount());
}

void holdAlphaCoverage(Image& image, double cutoff, double coverage) {
  assert(coverage >= 0 && coverage <= 1);
  const auto wanted = static_cast<size_t>(std::llround(coverage * static_cast<double>(image.pixelCount())));
  const auto histogram = alphaHistogram(image);
  const int passing = lowestPassing(cutoff);

  // `edge` is the alpha that must land on the cutoff. Of the pixels that have it, only `atEdge` may pass.
  int edge = 255;
  size_t above = 0;
  for (; edge > 1 && above + histogram[edge] < wanted; --edge) above += histogram[edge];
  if (wanted == 0) {
    while (edge > passing && histogram[edge] == 0) --edge;
  }
  assert(above <= wanted);
  const size_t atEdge = std::min(wanted - above, histogram[edge]);
  // Alphas that no pixel has leave a choice of edge, and the one nearest the cutoff changes the image least.
  if (atEdge == histogram[edge]) {
    while (edge > passing && histogram[edge - 1] == 0) --edge;
  }

  std::array<uint8_t, 256> rescaled{};
  for (int alpha = 0; alpha < 256; ++alpha) {
    const int value =
        alpha <= edge ? alpha * passing / edge : passing + (alpha - edge) * (255 - passing) / (255 - edge);
    rescaled[alpha] = static_cast<uint8_t>(alpha == 255 && atEdge == histogram[edge] ? 255 : value);
  }
  // Smooth mips put many pixels on one value; passing an evenly spread part of them keeps the share exact.
  const size_t tied = histogram[edge];
  size_t credit = tied / 2;
  for (size_t i = 3; i < image.pixels.size(); i += Image::kPixelBytes) {
    uint8_t& alpha = image.pixels[i];
    if (alpha == edge && tied != 0) {
      credit += atEdge;
      if (credit < tied) {
        alpha = static_cast<uint8_t>(passing - 1);
        continue;
      }
      credit -= tied;
    }
    alpha = rescaled[alpha];
  }
}

}  // namespace smelt
