#include "bake/texture_variants.h"

#include "bake/texture_channels.h"
#include "core/rounding.h"
#include "image/dds.h"
#include "image/lossless.h"
#include "image/pixels.h"
#include "platform/parallel.h"
#include "texture/astc/astc.h"
#include "texture/bc/bc.h"
#include "texture/etc1s/etc1s.h"
#include "texture/ktx2/ktx2.h"
#include "texture/texel_block.h"
#include "texture/uastc/uastc.h"

namespace smelt {
namespace {

struct Encoded {
  Bytes bytes;
  uint64_t squaredError = 0;  // of the first level
  size_t gpuBytes = 0;
  double rdoLambda = 0;
};

EncodedBlocks encodeLevel(const Image& level, const BlockOptions& options, const TextureSettings& settings) {
  if (!isBcFormat(settings.format)) return encodeUastc(level, options);
  if (settings.bc == BcChoice::Bc1) return encodeBc(withOneBitAlpha(level, settings), BcFormat::Bc1, options);
  return encodeBc(level, bcFormatOf(settings), options);
}

/// UASTC and BC, whose encoders trade quality for bytes.
void encodeLineBlocks(std::span<const Image> levels, const TextureSettings& settings, Ktx2Texture& texture,
                      Encoded& encoded) {
  BlockOptions options{settings.uastcLevel, static_cast<float>(settings.uastcRdoLambda.value_or(0))};
  if (!settings.uastcRdoLambda) options.limit = lossLimitOf(levels.front(), settings);
  parallelFor(levels.size(), [&](size_t i) {
    EncodedBlocks blocks = encodeLevel(levels[i], options, settings);
    texture.levels[i] = std::move(blocks.bytes);
    if (i > 0) return;
    encoded.squaredError = blocks.squaredError;
    encoded.rdoLambda = settings.uastcRdoLambda.value_or(roundedTo(std::min(blocks.meanLambda, kMaxRdoLambda), 10));
  });
}

Encoded encodeBlocks(std::span<const Image> levels, bool hasAlpha, const TextureSettings& settings) {
  const Image& top = levels.front();
  Ktx2Texture texture{.width = top.width,
                      .height = top.height,
                      .srgb = settings.colorspace == ColorSpace::Srgb,
                      .hasAlpha = hasAlpha,
                      .premultiplied = isPremultiplied(settings),
                      .levels = std::vector<Bytes>(levels.size()),
                      .redOnly = settings.redOnly};
  Encoded encoded;
  if (settings.format == TextureFormat::Ktx2Etc1s) {
    texture.format = BlockFormat::Etc1s;
    const basis::Etc1sTexture indexed = encodeEtc1s(levels, hasAlpha, settings.etc1sQuality);
    basis::writeBasisLz(indexed, texture);
    encoded.squaredError = squaredErrorOfEtc1s(indexed, hasAlpha, top);
  } else if (settings.format == TextureFormat::Ktx2Astc) {
    texture.format = BlockFormat::Astc;
    texture.footprint = kAstcFootprints[static_cast<size_t>(settings.astcBlock)];
    for (size_t i = 0; i < levels.size(); ++i)
      texture.levels[i] = encodeAstc(levels[i], texture.footprint, texture.srgb, settings.uastcLevel);
    encoded.squaredError =
        squaredError(top, decodeAstc(texture.levels[0], top.width, top.height, texture.footprint, texture.srgb));
  } else {
    encodeLineBlocks(levels, settings, texture, encoded);
  }
  if (isBcFormat(settings.format)) {
    texture.format = BlockFormat::Bc;
    texture.bc = bcFormatOf(settings);
    texture.srgb &= texture.bc == BcFormat::Bc1 || texture.bc == BcFormat::Bc7;  // the others have no such kind
  }
  for (size_t i = 0; i < levels.size(); ++i) encoded.gpuBytes += texture.levelBytes(i);
  encoded.bytes = settings.format == TextureFormat::Dds
                      ? writeDds(texture.bc, top.width, top.height, texture.srgb, texture.levels)
                      : writeKtx2(std::move(texture), settings.zstdLevel);
  return encoded;
}

/// The colour under transparent pixels counts, as it does for the block formats, since a GPU's filter reads it.
Encoded encodeForBrowsers(const Image& image, const TextureSettings& settings) {
  if (settings.format == TextureFormat::Png) return {encodeSmallPng(image), 0};
  if (settings.webpLossless) return {encodeLosslessWebp(image), 0};
  Bytes bytes = encodeWebp(image, settings.webpQuality);
  const uint64_t error = squaredError(image, decodeImage(bytes));
  return {std::move(bytes), error};
}

int measuredChannelsOf(bool hasAlpha, const TextureSettings& settings) {
  if (isBcFormat(settings.format) && settings.bc == BcChoice::Bc4) return 1;
  if (isBcFormat(settings.format) && settings.bc == BcChoice::Bc5) return 2;
  return hasAlpha ? 4 : 3;
}

}  // namespace

TextureVariant encodeVariant(std::span<const Image> levels, bool hasAlpha, const TextureSettings& settings) {
  constexpr std::array<const char*, 7> kNames{"uastc", "etc1s", "astc", "bc", "dds", "webp", "png"};
  const bool blocks = isBlockFormat(settings.format);
  if (!blocks) levels = levels.first(1);
  const Image& top = levels.front();
  hasAlpha &= storesAlpha(settings);
  Encoded encoded = blocks ? encodeBlocks(levels, hasAlpha, settings) : encodeForBrowsers(top, settings);
  const std::string name = kNames[static_cast<size_t>(settings.format)];
  return {.name = name,
          .extension = blocks && settings.format != TextureFormat::Dds ? ".ktx2" : "." + name,
          .bytes = std::move(encoded.bytes),
          .width = top.width,
          .height = top.height,
          .mipLevels = static_cast<int>(levels.size()),
          .psnr = psnrOf(encoded.squaredError, top.pixelCount() * measuredChannelsOf(hasAlpha, settings)),
          .gpuBytes = blocks ? encoded.gpuBytes : top.pixels.size(),
          .rdoLambda = encoded.rdoLambda};
}

}  // namespace smelt
