#include "sky/hdr_image.h"

#include <cmath>

#include <fmt/core.h>

#include "core/limits.h"
#include "image/codec.h"
#include "sky/hdr_formats.h"
#include "texture/hdr/hdr_blocks.h"

namespace smelt {
namespace {

bool isRadiance(ByteView bytes) { return asText(bytes).starts_with("#?"); }

bool isExr(ByteView bytes) { return asText(bytes).starts_with("v/1\1"); }

HdrImage linearOf(const Image& image) {
  std::array<float, 256> linear{};
  for (size_t i = 0; i < linear.size(); ++i) {
    const double value = static_cast<double>(i) / 255;
    linear[i] = static_cast<float>(value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4));
  }
  HdrImage result{image.width, image.height};
  result.pixels.reserve(image.pixelCount());
  for (size_t i = 0; i < image.pixels.size(); i += Image::kPixelBytes)
    result.pixels.emplace_back(linear[image.pixels[i]], linear[image.pixels[i + 1]], linear[image.pixels[i + 2]]);
  return result;
}

// The sun is often brighter than a half float can hold, and its light counts. Only what would overflow a sum is cut.
void clampToUsable(HdrImage& image, Report& report) {
  constexpr float kBrightest = 1e12F;
  size_t unusable = 0;
  for (glm::vec3& pixel : image.pixels) {
    bool isUsable = true;
    for (int c = 0; c < 3; ++c) {
      const float value = pixel[c];
      if (value >= 0 && value <= kBrightest) continue;
      isUsable &= value < 0 && std::isfinite(value);  // colours outside the gamut are slightly negative
      pixel[c] = value > 0 ? kLargestHalf : 0;
    }
    unusable += isUsable ? 0 : 1;
  }
  if (unusable == 0) return;
  report.warn("hdr.not-finite",
              fmt::format("{} texels are NaN or infinite, and are clamped to between 0 and 65504", unusable),
              "Export it with 32 bits a channel if its sun has overflowed.");
}

}  // namespace

Error hdr::damagedHdr(const std::string& cause) {
  return {"hdr.damaged", fmt::format("cannot read this HDR image: {}", cause), "Copy or export it again."};
}

HdrInfo hdr::checkedSize(int64_t width, int64_t height) {
  if (width < 1 || height < 1) throw damagedHdr("it has no pixels");
  constexpr auto kSide = static_cast<int64_t>(limits::kImageSide);
  if (width <= kSide && height <= kSide && width * height <= static_cast<int64_t>(limits::kHdrPixels))
    return {static_cast<int>(width), static_cast<int>(height)};
  throw Error("hdr.too-large",
              fmt::format("the image claims {} x {} pixels, and the limits are {} a side and {} in all", width, height,
                          limits::kImageSide, limits::kHdrPixels),
              "Scale it down.");
}

HdrInfo probeHdr(ByteView bytes) {
  if (isRadiance(bytes)) return hdr::probeRadiance(bytes);
  if (isExr(bytes)) return hdr::probeExr(bytes);
  const ImageInfo info = probeImage(bytes);
  return hdr::checkedSize(info.width, info.height);
}

void checkHdrIsWhole(ByteView bytes) {
  if (isRadiance(bytes)) hdr::decodeRadiance(bytes);
}

HdrImage decodeHdr(ByteView bytes, Report& report) {
  if (!probeHdr(bytes).isReadable) {
    throw Error("hdr.unsupported", "is an EXR file with several parts, deep pixels, or PXR24, B44 or DWA compression",
                "Export it with ZIP or PIZ compression, or as a .hdr file.");
  }
  HdrImage image = isRadiance(bytes) ? hdr::decodeRadiance(bytes)
                   : isExr(bytes)    ? hdr::decodeExr(bytes)
                                     : linearOf(decodeImage(bytes, {.applyProfile = true}, report));
  clampToUsable(image, report);
  return image;
}

}  // namespace smelt
