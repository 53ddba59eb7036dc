#pragma once

#include "image/image.h"

namespace smelt {

enum class Filter : uint8_t { Lanczos, Nearest };

struct ResampleOptions {
  Filter filter = Filter::Lanczos;  // nearest makes no new colours, for pixel art and palettes
  bool srgb = true;                 // filter in linear light
  bool weightByAlpha = true;        // alpha is opacity, so hidden colour must not leak into what is seen
  Wrap wrapS = Wrap::Clamp;
  Wrap wrapT = Wrap::Clamp;
};

Image resized(const Image& image, int width, int height, const ResampleOptions& options);

}  // namespace smelt
