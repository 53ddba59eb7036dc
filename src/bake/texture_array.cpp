#include "bake/texture_array.h"

#include <algorithm>

#include "texture/ktx2/ktx2.h"

namespace smelt {
namespace {

// Every layer must come out in the same blocks, so nothing may be left to depend on its pixels.
TextureSettings withFixedFormat(TextureSettings settings) {
  if (settings.format != TextureFormat::Ktx2Astc && settings.format != TextureFormat::Ktx2Bc)
    settings.format = TextureFormat::Ktx2Uastc;
  if (settings.bc == BcChoice::Auto && settings.format == TextureFormat::Ktx2Bc) settings.bc = BcChoice::Bc7;
  settings.webpSibling = false;
  settings.minPsnr.reset();
  settings.maxBytes.reset();
  settings.hints = {.consumer = TextureConsumer::Scene, .maxSizeIsSet = true, .isStandalone = true};
  return settings;
}

}  // namespace

BakedTexture bakeTextureArray(std::vector<Image> layers, TextureSettings settings, Report& report) {
  settings = withFixedFormat(settings);
  const int width = std::ranges::max_element(layers, {}, &Image::width)->width;
  const int height = std::ranges::max_element(layers, {}, &Image::height)->height;
  BakedTexture array;
  Ktx2Texture file;
  for (Image& layer : layers) {
    if (layer.width != width || layer.height != height) {
      const bool isColor = settings.colorspace == ColorSpace::Srgb;
      layer = resized(layer, width, height, {settings.filter, isColor, isColor, settings.wrapS, settings.wrapT});
    }
    BakedTexture baked = bakeTexture(std::move(layer), settings, report);
    Ktx2Texture blocks = readKtx2(baked.variants[0].bytes);
    if (file.layers == 0) {
      file = std::move(blocks);
      array = std::move(baked);
      array.variants.resize(1);
    } else {
      for (size_t level = 0; level < file.levels.size(); ++level) append(file.levels[level], blocks.levels.at(level));
      file.hasAlpha |= blocks.hasAlpha;
      array.hasAlpha |= baked.hasAlpha;
      array.variants[0].gpuBytes += baked.variants[0].gpuBytes;
      array.variants[0].psnr = std::min(array.variants[0].psnr, baked.variants[0].psnr);
    }
    ++file.layers;
  }
  array.modelVariant = 0;
  array.variants[0].bytes = writeKtx2(std::move(file), settings.zstdLevel);
  return array;
}

}  // namespace smelt
