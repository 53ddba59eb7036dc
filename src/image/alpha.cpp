#include "image/alpha.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace smelt {
namespace {

/// Bilinear filtering reaches one pixel, and a compressed block holds four.
constexpr uint8_t kBleedRings = 4;
constexpr uint8_t kUnreached = 255;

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

/// Spreads colour outward a ring of pixels at a time.
class Bleeder {
 public:
  Bleeder(Image& image, Wrap wrapS, Wrap wrapT)
      : image_(image), wrapS_(wrapS), wrapT_(wrapT), rings_(image.pixelCount()) {
    for (size_t i = 0; i < rings_.size(); ++i)
      rings_[i] = image.pixels[Image::kPixelBytes * i + 3] == 0 ? kUnreached : 0;
  }

  void spread(uint8_t ring) {
    Bytes reachedInColumn(image_.width);
    for (int y = 0; y < image_.height; ++y) {
      uint8_t* own = ringsOf(y);
      if (std::memchr(own, kUnreached, image_.width) == nullptr) continue;
      const uint8_t* above = ringsOf(wrapped(y - 1, image_.height, wrapT_));
      const uint8_t* below = ringsOf(wrapped(y + 1, image_.height, wrapT_));
      for (int x = 0; x < image_.width; ++x) reachedInColumn[x] = std::min({above[x], own[x], below[x]}) < ring;
      for (int x = 0; x < image_.width; ++x) {
        if (own[x] != kUnreached) continue;
        const int left = wrapped(x - 1, image_.width, wrapS_);
        const int right = wrapped(x + 1, image_.width, wrapS_);
        if ((reachedInColumn[left] | reachedInColumn[x] | reachedInColumn[right]) == 0) continue;
        meanAround({left, x, right}, y, ring).store(image_.at(x, y));
        own[x] = ring;
      }
    }
  }

  void fillUnreached(const ColourMean& mean) {
    std::array<uint8_t, 3> colour{};
    mean.store(colour.data());
    for (size_t i = 0; i < rings_.size(); ++i) {
      if (rings_[i] == kUnreached) std::ranges::copy(colour, &image_.pixels[Image::kPixelBytes * i]);
    }
  }

 private:
  uint8_t* ringsOf(int y) { return &rings_[static_cast<size_t>(y) * image_.width]; }

  ColourMean meanAround(const std::array<int, 3>& columns, int y, uint8_t ring) {
    ColourMean mean;
    for (int dy = -1; dy <= 1; ++dy) {
      const int row = wrapped(y + dy, image_.height, wrapT_);
      for (const int column : columns) {
        const uint8_t* pixel = image_.at(column, row);
        if (ringsOf(row)[column] < ring) mean.add(pixel, pixel[3] + 1);
      }
    }
    return mean;
  }

  Image& image_;
  Wrap wrapS_;
  Wrap wrapT_;
  Bytes rings_;  // how far each pixel is from a visible one
};

}  // namespace

void bleedColor(Image& image, Wrap wrapS, Wrap wrapT) {
  ColourMean visible;
  bool anyHidden = false;
  for (size_t i = 0; i < image.pixels.size(); i += Image::kPixelBytes) {
    visible.add(&image.pixels[i], image.pixels[i + 3]);
    anyHidden |= image.pixels[i + 3] == 0;
  }
  if (!anyHidden || visible.weight == 0) return;
  Bleeder bleeder(image, wrapS, wrapT);
  for (uint8_t ring = 1; ring <= kBleedRings; ++ring) bleeder.spread(ring);
  bleeder.fillUnreached(visible);
}

double alphaCoverage(const Image& image, double cutoff) {
  const auto histogram = alphaHistogram(image);
  size_t passing = 0;
  for (int alpha = lowestPassing(cutoff); alpha < 256; ++alpha) passing += histogram[alpha];
  return static_cast<double>(passing) / static_cast<double>(image.pixelCount());
}

void holdAlphaCoverage(Image& image, double cutoff, double coverage) {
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
