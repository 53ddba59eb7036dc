#pragma once

#include <array>
#include <functional>

#include "image/image.h"
#include "image/simd.h"

namespace smelt::test {

using Rgba = std::array<int, 4>;

/// Values are clamped to 0..255.
Image paint(int width, int height, const std::function<Rgba(int x, int y)>& colour);
Image solid(int width, int height, Rgba colour);
Image noise(int width, int height, unsigned seed);

/// Gradients, hard edges, grain, grey and flat regions; with `alpha`, also soft and cut-out transparency.
Image artwork(int width, int height, bool alpha = false);

Rgba rgbaAt(const Image& image, int x, int y);

/// Over RGB if `source` is opaque, else RGBA.
double psnr(const Image& source, const Image& result);

/// Runs `work` once on each SIMD target that this CPU has.
void onEverySimdTarget(const std::function<void()>& work);

}  // namespace smelt::test
