#include "image/codec.h"

#include <fmt/format.h>

#include <array>

#include "core/byte_reader.h"
#include "core/limits.h"
#include "image/color_profile.h"
#include "image/decoders.h"

namespace smelt {
namespace {

using namespace decoders;
using namespace std::string_view_literals;

ClaimedSize ktx2Size(ByteView bytes) {
  ByteReader reader(bytes, "ktx2");
  reader.skip(20);
  const auto width = reader.read<uint32_t>();
  return {width, reader.read<uint32_t>()};
}

Decoded refuseKtx2(ByteView, Report&) {
  throw Error("image.gpu-format", "a KTX2 texture cannot be read here", "Use the image that it was made from.");
}

struct Codec {
  std::string_view name;
  std::string_view extension;
  std::string_view mimeType;
  ClaimedSize (*size)(ByteView);
  Decoded (*decode)(ByteView, Report&);
};

const Codec& codecOf(ImageFormat format) {
  static constexpr std::array<Codec, 11> kCodecs{{
      {"PNG", ".png", "image/png", pngSize, decodePng},
      {"JPEG", ".jpg", "image/jpeg", jpegSize, decodeJpeg},
      {"WebP", ".webp", "image/webp", webpSize, decodeWebp},
      {"TGA", ".tga", "image/x-tga", tgaSize, decodeTga},
      {"BMP", ".bmp", "image/bmp", bmpSize, decodeBmp},
      {"TIFF", ".tif", "image/tiff", tiffSize, decodeTiff},
      {"PSD", ".psd", "image/vnd.adobe.photoshop", psdSize, decodePsd},
      {"GIF", ".gif", "image/gif", gifSize, decodeGif},
      {"KTX2", ".ktx2", "image/ktx2", ktx2Size, refuseKtx2},
      {"DDS", ".dds", "image/vnd-ms.dds", ddsSize, decodeDds},
      {"Aseprite", ".aseprite", "image/x-aseprite", asepriteSize, decodeAseprite},
  }};
  return kCodecs[static_cast<size_t>(format)];
}

}  // namespace

Error decoders::damaged(std::string_view format, const std::string& cause) {
  return {"image.damaged", fmt::format("cannot read this {} image: {}", format, cause),
          "Export it again, for example as an 8-bit PNG."};
}

void decoders::warnOfDroppedFrames(Report& report) {
  report.warn("image.first-frame-only", "the image has several frames or pages, and only the first is used");
}

std::optional<ImageFormat> sniffImage(ByteView bytes) {
  const std::string_view text = asText(bytes);
  if (text.starts_with("\x89PNG\r\n\x1a\n")) return ImageFormat::Png;
  if (text.starts_with("\xff\xd8\xff")) return ImageFormat::Jpeg;
  if (text.starts_with("RIFF") && text.size() >= 12 && text.substr(8, 4) == "WEBP") return ImageFormat::Webp;
  if (text.starts_with("\xabKTX 20\xbb\r\n\x1a\n")) return ImageFormat::Ktx2;
  if (text.starts_with("DDS ")) return ImageFormat::Dds;
  if (text.starts_with("8BPS")) return ImageFormat::Psd;
  if (text.starts_with("GIF87a") || text.starts_with("GIF89a")) return ImageFormat::Gif;
  for (const auto magic : {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}) {
    if (text.starts_with(magic)) return ImageFormat::Tiff;
  }
  if (text.starts_with("BM") && text.size() >= 18 && text.substr(15, 3) == "\0\0\0"sv) return ImageFormat::Bmp;
  if (text.size() >= 6 && text.substr(4, 2) == "\xE0\xA5") return ImageFormat::Aseprite;
  if (looksLikeTga(bytes)) return ImageFormat::Tga;
  return std::nullopt;
}

std::string_view extensionOf(ImageFormat format) { return codecOf(format).extension; }

std::string_view mimeTypeOf(ImageFormat format) { return codecOf(format).mimeType; }

ImageInfo probeImage(ByteView bytes) {
  const auto format = sniffImage(bytes);
  if (!format) {
    throw Error("image.unknown-format", bytes.empty() ? "the file is empty" : "this is not an image that smelt reads",
                "Save it as PNG, JPEG, WebP, TGA, BMP, TIFF or PSD.");
  }
  const auto [width, height] = codecOf(*format).size(bytes);
  if (width == 0 || height == 0) throw damaged(codecOf(*format).name, "it has no pixels");
  if (width > limits::kImageSide || height > limits::kImageSide || width * height > limits::kImagePixels) {
    throw Error("image.too-large",
                fmt::format("the image claims {} x {} pixels, and the limits are {} a side and {} in all", width,
                            height, limits::kImageSide, limits::kImagePixels),
                "Scale it down, or cut it into tiles.");
  }
  return {*format, static_cast<int>(width), static_cast<int>(height)};
}

Image decodeImage(ByteView bytes, const DecodeOptions& options, Report& report) {
  Decoded decoded = codecOf(probeImage(bytes).format).decode(bytes, report);
  if (options.applyProfile && !decoded.profile.empty() && !convertToSrgb(decoded.image, decoded.profile)) {
    report.warn("image.profile-ignored", "the embedded colour profile cannot be used, so colours are taken as sRGB");
  }
  return std::move(decoded.image);
}

Image decodeImage(ByteView bytes) {
  Report unused;
  return decodeImage(bytes, {}, unused);
}

}  // namespace smelt
