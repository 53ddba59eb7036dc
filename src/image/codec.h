#pragma once

#include <optional>
#include <string_view>

#include "core/report.h"
#include "image/image.h"
#include "platform/bytes.h"

namespace smelt {

/// KTX2 is recognised and measured here, but decoded by `decodeTexture` in texture/decode_texture.h.
enum class ImageFormat : uint8_t { Png, Jpeg, Webp, Tga, Bmp, Tiff, Psd, Gif, Ktx2, Dds, Aseprite };

struct ImageInfo {
  ImageFormat format = ImageFormat::Png;
  int width = 0;
  int height = 0;
};

/// By content. Empty if the bytes start like no image that smelt reads.
std::optional<ImageFormat> sniffImage(ByteView bytes);

/// ".png" and "image/png".
std::string_view extensionOf(ImageFormat format);
std::string_view mimeTypeOf(ImageFormat format);

/// Reads only the header. Throws "image.unknown-format", "image.damaged" or "image.too-large".
ImageInfo probeImage(ByteView bytes);

struct DecodeOptions {
  /// Convert to sRGB from an embedded ICC profile, or from what a PNG says of its colours. Data, and images inside glTF
  /// files, must keep their values.
  bool applyProfile = false;
};

/// Throws as probeImage does. Warns of what it leaves out, such as further pages or frames.
Image decodeImage(ByteView bytes, const DecodeOptions& options, Report& report);
Image decodeImage(ByteView bytes);

/// Without an alpha channel if the image is opaque.
Bytes encodePng(const Image& image);
/// Drops alpha. `quality` is 1 to 100.
Bytes encodeJpeg(const Image& image, int quality);
/// Lossy colour with lossless alpha. `quality` is 1 to 100.
Bytes encodeWebp(const Image& image, int quality);

}  // namespace smelt
