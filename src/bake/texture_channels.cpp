#include "bake/texture_channels.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "image/pixels.h"

namespace smelt {
namespace {

/// The share of a sample of the pixels that pass `test`. Black ones, the unused part of a baked map, are left out.
template <class Test>
double shareOfUsedPixels(const Image& image, const Test& test) {
  const size_t stride = image.pixelCount() / 1021 + 1;
  int used = 0;
  int passed = 0;
  for (size_t i = 0; i < image.pixelCount(); i += stride) {
    const uint8_t* pixel = &image.pixels[i * Image::kPixelBytes];
    if (pixel[0] == 0 && pixel[1] == 0 && pixel[2] == 0) continue;
    ++used;
    passed += test(pixel) ? 1 : 0;
  }
  return used == 0 ? 1 : static_cast<double>(passed) / used;
}

/// True of normals in tangent space, and not of those in object space, half of which point away.
bool blueFollowsFromRedAndGreen(const Image& image) {
  return shareOfUsedPixels(image, [](const uint8_t* pixel) {
           return std::abs(pixel[2] - blueOfNormal(pixel[0], pixel[1])) <= 24;
         }) > 0.95;
}

bool alphaIsOpacity(const TextureSettings& settings) {
  return !isLinear(settings.role) && settings.role != TextureRole::Opaque;
}

BcChoice pickedBc(const Image& image, const TextureSettings& settings) {
  if (settings.redOnly) return BcChoice::Bc4;
  if (settings.colorspace == ColorSpace::Srgb) return BcChoice::Bc7;
  // A material reads roughness from green and metalness from blue, even of a grey image.
  const bool forModel = settings.hints.consumer == TextureConsumer::Model;
  if (settings.role != TextureRole::Normal)
    return !forModel && isOpaque(image) && isGrey(image) ? BcChoice::Bc4 : BcChoice::Bc7;
  const bool needsTwo = forModel ? settings.hints.channels == SampledChannels::RedGreen : isOpaque(image);
  return needsTwo && blueFollowsFromRedAndGreen(image) ? BcChoice::Bc5 : BcChoice::Bc7;
}

}  // namespace

bool holdsUnitVectors(const Image& image) {
  const auto isUnit = [](const uint8_t* pixel) {
    int squaredLength = 0;
    for (int c = 0; c < 3; ++c) squaredLength += (2 * pixel[c] - 255) * (2 * pixel[c] - 255);
    return squaredLength > 255 * 255 / 2 && squaredLength < 255 * 255 * 3 / 2 && pixel[2] != 0;
  };
  return shareOfUsedPixels(image, isUnit) >= 0.5;
}

LossLimit lossLimitOf(const Image& image, const TextureSettings& settings) {
  const ErrorMeasure measure = settings.role == TextureRole::Normal && holdsUnitVectors(image) ? ErrorMeasure::Angle
                               : isLinear(settings.role) || settings.colorspace == ColorSpace::Linear
                                   ? ErrorMeasure::Plain
                                   : ErrorMeasure::Color;
  return {measure, static_cast<float>(settings.maxLoss)};
}

TextureSettings withStoredChannels(TextureSettings settings, const Image& image) {
  settings.redOnly &= isBlockFormat(settings.format) && settings.colorspace == ColorSpace::Linear;
  if (isBcFormat(settings.format) && settings.bc == BcChoice::Auto) settings.bc = pickedBc(image, settings);
  return settings;
}

BcFormat bcFormatOf(const TextureSettings& settings) {
  switch (settings.bc) {
    case BcChoice::Bc1: return BcFormat::Bc1;
    case BcChoice::Bc4: return BcFormat::Bc4;
    case BcChoice::Bc5: return BcFormat::Bc5;
    default: return BcFormat::Bc7;
  }
}

bool storesAlpha(const TextureSettings& settings) {
  if (!isBcFormat(settings.format) || settings.bc == BcChoice::Bc7) return !settings.redOnly;
  return settings.bc == BcChoice::Bc1 && alphaIsOpacity(settings);
}

void reportDroppedChannels(const Image& image, const TextureSettings& settings, Report& report) {
  if (settings.redOnly) {
    if (!isGrey(image) || !isOpaque(image))
      report.note("texture.red-only",
                  "only its red channel ships, since that is all that an occlusion map is read for");
    return;
  }
  if (!isBcFormat(settings.format) || settings.bc == BcChoice::Bc7 || settings.bc == pickedBc(image, settings)) return;
  const char* dropped = nullptr;
  if (!isOpaque(image)) dropped = storesAlpha(settings) ? "all but one bit of its alpha" : "its alpha";
  if (settings.bc == BcChoice::Bc4 && !isGrey(image)) dropped = "all but its red";
  if (settings.bc == BcChoice::Bc5 && !blueFollowsFromRedAndGreen(image)) dropped = "all but its red and green";
  if (dropped != nullptr)
    report.warn("texture.channels-dropped", fmt::format("this BC format drops {}", dropped),
                "Set bc to auto or 7 to keep it.");
}

void keepOnlyRed(Image& image) {
  for (size_t i = 0; i < image.pixels.size(); i += Image::kPixelBytes) {
    image.pixels[i + 1] = image.pixels[i + 2] = image.pixels[i];
    image.pixels[i + 3] = 255;
  }
}

Image withOneBitAlpha(Image image, const TextureSettings& settings) {
  const double least = alphaIsOpacity(settings) ? 255 * settings.alphaCutoff : 0;
  for (size_t i = 0; i < image.pixels.size(); i += Image::kPixelBytes) {
    if (image.pixels[i + 3] >= least) {
      image.pixels[i + 3] = 255;
    } else {
      std::fill_n(&image.pixels[i], Image::kPixelBytes, 0);
    }
  }
  return image;
}

}  // namespace smelt
