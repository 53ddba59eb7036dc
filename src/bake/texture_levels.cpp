#include "bake/texture_levels.h"

#include <algorithm>
#include <cmath>

#include "bake/texture_channels.h"
#include "image/mips.h"
#include "image/pixels.h"
#include "texture/texel_block.h"

namespace smelt {
namespace {

MipOptions mipOptionsFor(const Image& source, const TextureSettings& settings, Report& report) {
  const bool opacity = settings.role == TextureRole::Color || settings.role == TextureRole::Cutout;
  MipOptions options{.resample = {.filter = settings.filter,
                                  .srgb = settings.colorspace == ColorSpace::Srgb,
                                  .weightByAlpha = opacity || settings.role == TextureRole::None,
                                  .wrapS = settings.wrapS,
                                  .wrapT = settings.wrapT},
                     .unitNormals = settings.role == TextureRole::Normal && holdsUnitVectors(source),
                     .bleed = opacity};
  if (settings.role == TextureRole::Cutout) options.alphaCutoff = settings.alphaCutoff;
  if (settings.role == TextureRole::Normal && !options.unitNormals) {
    report.warn("texture.not-normals",
                "it is used as a normal map but does not hold unit vectors, so it is not renormalised",
                "Set its role to data or color if it is no normal map.");
  }
  return options;
}

}  // namespace

TextureSize fittedSize(TextureSize source, int maxSize) {
  const int64_t longer = std::max(source.width, source.height);
  if (longer <= maxSize) return source;
  const auto scaled = [&](int64_t side) {
    return static_cast<int>(std::max<int64_t>((side * maxSize + longer / 2) / longer, 1));
  };
  return {scaled(source.width), scaled(source.height)};
}

TextureSize storedSize(TextureSize source, const TextureSettings& settings) {
  const TextureSize fitted = fittedSize(source, settings.maxSize);
  if (!isBlockFormat(settings.format)) return fitted;
  const auto snapped = [&](int side) {
    if (settings.snap == Snap::Pad) return blocksAcross(side) * kBlockSide;
    return std::max(std::min(side + kBlockSide / 2, settings.maxSize) / kBlockSide, 1) * kBlockSide;
  };
  return {snapped(fitted.width), snapped(fitted.height)};
}

std::vector<Image> textureLevels(Image source, const TextureSettings& settings, Report& report) {
  if (settings.flipY) flipVertically(source);
  if (settings.flipGreen) invertGreen(source);
  if (settings.redOnly && isBlockFormat(settings.format)) keepOnlyRed(source);
  const MipOptions options = mipOptionsFor(source, settings, report);
  const TextureSize fitted = fittedSize({source.width, source.height}, settings.maxSize);
  const TextureSize stored = storedSize({source.width, source.height}, settings);
  if (settings.snap == Snap::Pad && stored != fitted) {
    source = std::move(buildMips(std::move(source), fitted.width, fitted.height, 1, options).front());
    source = extended(source, 0, 0, stored.width - fitted.width, stored.height - fitted.height);
  }
  const int levels = settings.mipmaps && isBlockFormat(settings.format) ? fullMipCount(stored.width, stored.height) : 1;
  std::vector<Image> mips = buildMips(std::move(source), stored.width, stored.height, levels, options);
  if (isPremultiplied(settings)) std::ranges::for_each(mips, premultiplyAlpha);
  return mips;
}

}  // namespace smelt
