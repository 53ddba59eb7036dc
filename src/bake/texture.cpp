#include "bake/texture.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "bake/texture_auto.h"
#include "bake/texture_channels.h"
#include "bake/texture_content.h"
#include "bake/texture_copy.h"
#include "bake/texture_etc1s_trial.h"
#include "bake/texture_levels.h"
#include "bake/texture_role.h"
#include "bake/texture_targets.h"
#include "bake/texture_variants.h"
#include "core/rounding.h"
#include "image/pixels.h"
#include "texture/decode_texture.h"
#include "texture/texel_block.h"

namespace smelt {
namespace {

bool hasTargets(const TextureSettings& settings) { return settings.minPsnr || settings.maxBytes; }

bool isTooLarge(const BakedTexture& baked) {
  return baked.settings.maxBytes && std::cmp_greater(baked.variants[0].bytes.size(), *baked.settings.maxBytes);
}

TextureSettings inFormat(TextureSettings settings, TextureFormat format) {
  settings.format = format;
  return settings;
}

/// Leaves in `settings` what a target or the limit on loss has picked.
TextureVariant encodeFirstVariant(std::span<const Image> levels, bool hasAlpha, TextureSettings& settings) {
  if (hasTargets(settings)) return encodeForTargets(levels, hasAlpha, settings);
  std::optional<TextureVariant> etc1s =
      settings.hints.triesEtc1s ? encodeEtc1sIfWithinLimit(levels, hasAlpha, settings) : std::nullopt;
  return etc1s ? std::move(*etc1s) : encodeVariant(levels, hasAlpha, settings);
}

/// glTF has no place for a GPU's own blocks, and other GPUs cannot read them.
bool needsUastcSibling(const TextureSettings& settings) {
  return settings.format == TextureFormat::Ktx2Astc || (isBcFormat(settings.format) && !settings.hints.isStandalone);
}

BakedTexture bakeAtOneSize(Image source, const TextureSettings& asked, Report& report) {
  const TextureSettings settings = withStoredChannels(asked, source);
  reportDroppedChannels(source, settings, report);
  const TextureSize sourceSize{source.width, source.height};
  const TextureSize fitted = fittedSize(sourceSize, settings.maxSize);
  const TextureSize stored = storedSize(sourceSize, settings);
  const TextureSize content = settings.snap == Snap::Pad ? fitted : stored;
  BakedTexture baked{.settings = settings,
                     .width = stored.width,
                     .height = stored.height,
                     .srcWidth = source.width,
                     .srcHeight = source.height,
                     .contentWidth = content.width,
                     .contentHeight = content.height,
                     .hasAlpha = !settings.redOnly && !isOpaque(source)};

  // A browser needs no multiples of four. A padded sheet keeps its padding, so that one set of slices fits both files.
  const bool wantsWebp = settings.webpSibling && isBlockFormat(settings.format);
  const TextureSettings webp = inFormat(settings, TextureFormat::Webp);
  Report repeated;
  TextureSettings straight = settings;
  straight.mipmaps = straight.premultiplyAlpha = false;
  std::vector<Image> forWebp;
  if (wantsWebp && content != fitted) {
    forWebp = textureLevels(source, webp, repeated);
  } else if (wantsWebp && isPremultiplied(settings)) {
    forWebp = textureLevels(source, straight, repeated);
  }
  const std::vector<Image> levels = textureLevels(std::move(source), settings, report);

  baked.variants.push_back(encodeFirstVariant(levels, baked.hasAlpha, baked.settings));
  baked.mipLevels = baked.variants[0].mipLevels;
  baked.settings.premultiplyAlpha = isPremultiplied(settings);
  if (isTooLarge(baked)) return baked;
  if (needsUastcSibling(settings)) {
    baked.modelVariant = 1;
    baked.variants.push_back(encodeVariant(levels, baked.hasAlpha, inFormat(settings, TextureFormat::Ktx2Uastc)));
  }
  if (settings.hints.measureBlocks) {
    const bool alphaIsOpacity = !isLinear(settings.role) && settings.role != TextureRole::Opaque;
    baked.worstBlockError =
        worstBlockError(levels[0], decodeTexture(baked.variants[baked.modelVariant].bytes), alphaIsOpacity);
  }
  if (wantsWebp) baked.variants.push_back(encodeVariant(forWebp.empty() ? levels : forWebp, baked.hasAlpha, webp));
  return baked;
}

/// Halves the size until the file fits. A sheet's slices and a floor on quality both forbid that.
BakedTexture bakeWithinBytes(const Image& source, TextureSettings settings, Report& report) {
  BakedTexture baked = bakeAtOneSize(source, settings, report);
  const TextureSize wanted{baked.width, baked.height};
  const bool mayShrink = settings.snap != Snap::Pad && !settings.minPsnr;
  while (mayShrink && isTooLarge(baked) && std::max(baked.width, baked.height) > kBlockSide) {
    settings.maxSize = std::max(baked.width, baked.height) / 2;
    Report repeated;
    baked = bakeAtOneSize(source, settings, repeated);
  }
  if (!isTooLarge(baked) && wanted != TextureSize{baked.width, baked.height}) {
    report.warn("texture.scaled-to-fit",
                fmt::format("it is scaled from {} x {} to {} x {} to fit in {} bytes", wanted.width, wanted.height,
                            baked.width, baked.height, *settings.maxBytes));
  }
  return baked;
}

void requireTargetsMet(const BakedTexture& baked) {
  const TextureVariant& variant = baked.variants[0];
  if (const auto& least = baked.settings.minPsnr; least && variant.psnr < *least) {
    throw Error("texture.target-missed",
                fmt::format("{} reaches {:.2f} dB at best, not {} dB", variant.name, variant.psnr, *least),
                "Lower the target, or choose a better format: ETC1S, UASTC and PNG rise in that order.");
  }
  if (isTooLarge(baked)) {
    throw Error("texture.target-missed",
                fmt::format("{} takes at least {} bytes{}, not {}", variant.name, variant.bytes.size(),
                            baked.settings.minPsnr ? " at that PSNR" : "", *baked.settings.maxBytes),
                "Raise the target, or choose ktx2-etc1s or webp.");
  }
}

BakedTexture bakeCopy(ByteView source, const TextureSettings& settings, Report& report) {
  BakedTexture baked = copyTexture(source, settings, false);
  const ImageFormat format = probeImage(source).format;
  if (format == ImageFormat::Tiff || format == ImageFormat::Psd) {
    report.warn("texture.metadata-kept", "a copy of a TIFF or PSD file keeps whatever it tells of its author",
                "Set its format to png.");
  }
  if (settings.hints.consumer == TextureConsumer::Model && format != ImageFormat::Png && format != ImageFormat::Jpeg) {
    baked.modelVariant = 1;
    const TextureSettings png = inFormat(baked.settings, TextureFormat::Png);
    baked.variants.push_back(bakeAtOneSize(decodeForBake(source, png, report), png, report).variants[0]);
  }
  return baked;
}

/// A JPEG or WebP source in its own format, and as it is unless its pixels must change.
BakedTexture bakeInSourceFormat(ByteView source, const TextureSettings& settings, Report& report) {
  constexpr int kJpegQuality = 92;
  const ImageInfo info = probeImage(source);
  if (std::max(info.width, info.height) <= settings.maxSize && !settings.flipY && !settings.flipGreen)
    return copyTexture(source, settings, false);
  TextureSettings exact =
      inFormat(settings, info.format == ImageFormat::Webp ? TextureFormat::Webp : TextureFormat::Png);
  exact.webpLossless = true;
  BakedTexture baked = bakeAtOneSize(decodeForBake(source, settings, report), exact, report);
  if (info.format == ImageFormat::Webp) return baked;
  TextureVariant& variant = baked.variants[0];
  const Image pixels = decodeImage(variant.bytes);
  variant.bytes = encodeJpeg(pixels, kJpegQuality);
  variant.psnr = psnrOf(squaredError(pixels, decodeImage(variant.bytes)), 3 * pixels.pixelCount());
  variant.name = "copy";
  variant.extension = ".jpg";
  baked.settings.format = TextureFormat::Copy;
  return baked;
}

bool keepsSourceFormat(ByteView source, const TextureSettings& settings) {
  const std::optional<ImageFormat> format = settings.hints.keepsLossyFile ? sniffImage(source) : std::nullopt;
  return format == ImageFormat::Jpeg ||
         (format == ImageFormat::Webp && settings.hints.consumer != TextureConsumer::Model);
}

/// A model's texture coordinates fit any size, but a game may count on the pixels of another image.
void reportSizeCap(const BakedTexture& baked, const TextureSettings& asked, Report& report) {
  const int longer = std::max(baked.srcWidth, baked.srcHeight);
  if (asked.hints.consumer == TextureConsumer::Model || longer <= std::max(asked.maxSize, baked.settings.maxSize))
    return;
  const std::string text = fmt::format("it is scaled from {} x {} to {} x {}, since maxSize is {}", baked.srcWidth,
                                       baked.srcHeight, baked.contentWidth, baked.contentHeight, asked.maxSize);
  if (asked.hints.maxSizeIsSet) return report.note("texture.scaled", text);
  report.warn("texture.scaled", text, "Raise maxSize to keep its size, or set it to accept this.");
}

}  // namespace

double TextureVariant::shownPsnr() const { return roundedTo(psnr, 100); }

Image decodeForBake(ByteView source, const TextureSettings& settings, Report& report) {
  const TextureSettings resolved = withRole(settings, TextureRole::Auto);
  const bool isColour = resolved.colorspace == ColorSpace::Srgb && resolved.role != TextureRole::None;
  return decodeTexture(source, {.applyProfile = settings.iccProfile && isColour}, report);
}

BakedTexture bakeTexture(ByteView source, const TextureSettings& settings, Report& report) {
  TextureSettings resolved = withRole(settings, TextureRole::Auto);
  if (resolved.hints.roleIsGuessed) resolved = withConfirmedRole(resolved, decodeTexture(source));
  if (resolved.format == TextureFormat::Copy) return bakeCopy(source, resolved, report);
  const bool picks = resolved.format == TextureFormat::Auto;
  if (resolved.hints.consumer != TextureConsumer::Model && (picks || resolved.format == TextureFormat::Png)) {
    std::optional<BakedTexture> whole = keepWhole(source, resolved);
    if (whole && (picks || whole->settings.format == TextureFormat::Png)) return std::move(*whole);
  }
  BakedTexture baked = keepsSourceFormat(source, resolved) ? bakeInSourceFormat(source, resolved, report)
                       : picks ? bakeInPickedFormat(decodeForBake(source, resolved, report), source, resolved, report)
                               : bakeTexture(decodeForBake(source, resolved, report), resolved, report);
  reportSizeCap(baked, resolved, report);
  return baked;
}

BakedTexture bakeTexture(Image source, const TextureSettings& settings, Report& report) {
  TextureSettings resolved = withConfirmedRole(withRole(settings, TextureRole::Auto), source);
  if (resolved.format == TextureFormat::Auto) return bakeInPickedFormat(source, {}, resolved, report);
  if (resolved.format == TextureFormat::Copy) resolved.format = TextureFormat::Png;
  BakedTexture baked = settings.maxBytes ? bakeWithinBytes(source, resolved, report)
                                         : bakeAtOneSize(std::move(source), resolved, report);
  requireTargetsMet(baked);
  return baked;
}

size_t textureBakeMemory(const ImageInfo& source, const TextureSettings& settings) {
  constexpr size_t kScratchBytes = size_t{32} << 20;
  const TextureSize stored = storedSize({source.width, source.height}, settings);
  const size_t sourceBytes = Image::kPixelBytes * source.width * source.height;
  const size_t storedBytes = Image::kPixelBytes * stored.width * stored.height;
  // A decoder may hold a second copy; then come the mips, their blocks and the file.
  const size_t encoding = storedBytes * 5 / 2 + (settings.maxBytes ? sourceBytes : 0);
  // Picking a format keeps the source, decodes the result, and may encode lossless WebP, which takes the most.
  if (settings.format == TextureFormat::Auto) return kScratchBytes + 2 * sourceBytes + 4 * storedBytes;
  return kScratchBytes + std::max(2 * sourceBytes, encoding);
}

Metrics metricsOf(const BakedTexture& texture) {
  MetricList variants;
  for (const TextureVariant& variant : texture.variants) {
    variants.emplace_back(Metrics{{"variant", variant.name},
                                  {"width", variant.width},
                                  {"height", variant.height},
                                  {"psnr", variant.shownPsnr()},
                                  {"bytes", variant.bytes.size()},
                                  {"gpuBytes", variant.gpuBytes}});
  }
  TextureSettings settings = texture.settings;
  const Settings declared = declare(settings);
  const Setting& role = *std::ranges::find(declared, "role", &Setting::name);
  const TextureVariant& first = texture.variants.front();
  Metrics metrics{{"role", role.choices[static_cast<size_t>(settings.role)]},
                  {"width", texture.width},
                  {"height", texture.height},
                  {"srcWidth", texture.srcWidth},
                  {"srcHeight", texture.srcHeight},
                  {"mipLevels", texture.mipLevels},
                  {"psnr", first.shownPsnr()},
                  {"bytes", first.bytes.size()},
                  {"gpuBytes", first.gpuBytes}};
  if (isBcFormat(settings.format)) {
    const Setting& bc = *std::ranges::find(declared, "bc", &Setting::name);
    metrics.emplace(metrics.begin() + 1, "bc", bc.choices[static_cast<size_t>(settings.bc)]);
  }
  if (hasTargets(settings)) {
    Metrics picked{{"maxSize", settings.maxSize}};
    if (settings.format == TextureFormat::Ktx2Uastc || isBcFormat(settings.format)) {
      picked.insert(picked.end(), {{"uastcLevel", settings.uastcLevel}, {"uastcRdoLambda", first.rdoLambda}});
      if (!settings.uastcRdoLambda) picked.emplace_back("maxLoss", settings.maxLoss);
    }
    if (settings.format == TextureFormat::Ktx2Etc1s) picked.emplace_back("etc1sQuality", settings.etc1sQuality);
    if (settings.format == TextureFormat::Webp) picked.emplace_back("webpQuality", settings.webpQuality);
    metrics.emplace_back("picked", std::move(picked));
  }
  metrics.emplace_back("variants", std::move(variants));
  return metrics;
}

}  // namespace smelt
