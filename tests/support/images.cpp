#include "support/images.h"

#include <algorithm>
#include <cmath>
#include <random>

namespace smelt::test {

Image paint(int width, int height, const std::function<Rgba(int x, int y)>& colour) {
  Image image = Image::blank(width, height);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const Rgba value = colour(x, y);
      for (int c = 0; c < 4; ++c) image.at(x, y)[c] = static_cast<uint8_t>(std::clamp(value[c], 0, 255));
    }
  }
  return image;
}

Image solid(int width, int height, Rgba colour) {
  return paint(width, height, [&](int, int) { return colour; });
}

Image noise(int width, int height, unsigned seed) {
  std::mt19937 random(seed);
  Image image = Image::blank(width, height);
  for (uint8_t& value : image.pixels) value = static_cast<uint8_t>(random());
  return image;
}

Image artwork(int width, int height, bool alpha) {
  std::mt19937 random(7);
  return paint(width, height, [&](int x, int y) {
    const int u = x * 256 / width;
    const int v = y * 256 / height;
    const int grain = static_cast<int>(random() % 13) - 6;
    const int radius = static_cast<int>(std::hypot(u - 128, v - 128));
    Rgba colour{u, v, 255 - u / 2, 255};
    if (v >= 128) colour = {120 + 3 * grain + u / 4, 90 + 2 * grain, 40 + grain + v / 8, 255};
    if (v >= 192 && u >= 128) colour = {u + grain, u + grain, u + grain, 255};
    if (radius < 50)
      colour = (x + 2 * y) / 7 % 2 == 0 ? Rgba{230, 40 + u / 4, 30, 255} : Rgba{20, 60, 200 - v / 4, 255};
    if (u < 32 && v < 32) colour = {10, 200, 90, 255};
    if (alpha) colour[3] = u < 128 ? 700 - 6 * radius : radius < 100 ? 255 : 0;
    return colour;
  });
}

Rgba rgbaAt(const Image& image, int x, int y) {
  const uint8_t* pixel = image.at(x, y);
  return {pixel[0], pixel[1], pixel[2], pixel[3]};
}

double psnr(const Image& source, const Image& result) {
  if (source.width != result.width || source.height != result.height) return 0;
  double sum = 0;
  bool opaque = true;
  for (size_t i = 0; i < source.pixels.size(); ++i) {
    sum += (source.pixels[i] - result.pixels[i]) * (source.pixels[i] - result.pixels[i]);
    opaque &= i % 4 != 3 || source.pixels[i] == 255;
  }
  return std::min(99.0, 10 * std::log10(255.0 * 255 * (opaque ? 3 : 4) * source.pixelCount() / sum));
}

void onEverySimdTarget(const std::function<void()>& work) {
  for (int target = 0; target <= static_cast<int>(bestSimdTarget()); ++target) {
    limitSimdTarget(static_cast<SimdTarget>(target));
    work();
  }
}

}  // namespace smelt::test
