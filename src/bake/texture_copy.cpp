#include "bake/texture_copy.h"

#include <algorithm>

#include "image/lossless.h"
#include "image/metadata.h"
#include "image/pixels.h"

namespace smelt {
namespace {

/// How many channels of 16 bits a PNG file has; 0 if it has fewer bits.
int deepChannelsOfPng(ByteView png) {
  constexpr size_t kDepthAt = 24;
  if (png.size() < kDepthAt + 2 || png[kDepthAt] != 16) return 0;
  const uint8_t type = png[kDepthAt + 1];
  return ((type & 2) != 0 ? 3 : 1) + ((type & 4) != 0 ? 1 : 0);
}

/// Renderers save colour and normals at 16 bits too, and those lose nothing that shows at 8.
bool isDeepData(int channels, const TextureSettings& settings, ByteView source) {
  if (channels == 0 || settings.role == TextureRole::Normal) return false;
  return channels <= 2 || settings.role == TextureRole::Data || isGrey(decodeImage(source));
}

}  // namespace

BakedTexture copyTexture(ByteView source, const TextureSettings& settings, bool nameByFormat) {
  const ImageInfo info = probeImage(source);
  const bool named = nameByFormat && (info.format == ImageFormat::Png || info.format == ImageFormat::Webp);
  const std::string extension(extensionOf(info.format));
  BakedTexture baked{.settings = settings,
                     .width = info.width,
                     .height = info.height,
                     .srcWidth = info.width,
                     .srcHeight = info.height,
                     .contentWidth = info.width,
                     .contentHeight = info.height,
                     .hasAlpha = !isOpaque(decodeImage(source))};  // which also refuses a damaged file
  baked.settings.format = !named                            ? TextureFormat::Copy
                          : info.format == ImageFormat::Png ? TextureFormat::Png
                                                            : TextureFormat::Webp;
  baked.settings.maxSize = std::max({settings.maxSize, info.width, info.height});
  baked.settings.redOnly = baked.settings.flipY = baked.settings.flipGreen = false;
  TextureVariant& variant = baked.variants.emplace_back();
  variant.name = named ? extension.substr(1) : "copy";
  variant.extension = extension;
  variant.bytes = withoutMetadata(source);
  variant.width = info.width;
  variant.height = info.height;
  variant.psnr = psnrOf(0, 1);
  variant.gpuBytes = Image::kPixelBytes * info.width * info.height;
  return baked;
}

std::optional<BakedTexture> keepWhole(ByteView source, const TextureSettings& settings) {
  const ImageFormat format = probeImage(source).format;
  if (isAnimated(source) || (format == ImageFormat::Png && isDeepData(deepChannelsOfPng(source), settings, source)))
    return copyTexture(source, settings, true);
  // No browser reads TIFF.
  const std::optional<DeepImage> deep = format == ImageFormat::Tiff ? decodeDeepTiff(source) : std::nullopt;
  if (deep && isDeepData(deep->channels, settings, source)) return copyTexture(encodeDeepPng(*deep), settings, true);
  return std::nullopt;
}

}  // namespace smelt
