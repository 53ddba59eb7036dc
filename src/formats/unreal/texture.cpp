#include "formats/unreal/texture.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>
#include <glm/gtc/packing.hpp>

#include <glm/gtc/color_space.hpp>
#include "core/limits.h"
#include "formats/unreal/properties.h"
#include "image/codec.h"

namespace smelt::unreal {
namespace {

enum class Sample : uint8_t { Byte, Short, Half, Float };

struct PixelFormat {
  std::string_view name;
  size_t channels;
  Sample sample;

  size_t sampleBytes() const { return sample == Sample::Byte ? 1 : sample == Sample::Float ? 4 : 2; }
  size_t pixelBytes() const { return channels * sampleBytes(); }
};

constexpr PixelFormat kFormats[] = {
    {"TSF_BGRA8", 4, Sample::Byte},    {"TSF_G8", 1, Sample::Byte},      {"TSF_RGBA16", 4, Sample::Short},
    {"TSF_G16", 1, Sample::Short},     {"TSF_RGBA16F", 4, Sample::Half}, {"TSF_R16F", 1, Sample::Half},
    {"TSF_RGBA32F", 4, Sample::Float}, {"TSF_R32F", 1, Sample::Float},
};

Error unreadable(std::string_view form) {
  return {"unreal.texture-format", fmt::format("keeps its image as {}, which smelt does not read", form),
          "Export it from the editor."};
}

Wrap wrapOf(const std::string& address) {
  return address == "TA_Clamp" ? Wrap::Clamp : address == "TA_Mirror" ? Wrap::Mirror : Wrap::Repeat;
}

constexpr size_t ceilDivide(size_t value, size_t by) { return (value + by - 1) / by; }

// From 5.5 on, a row holds its difference from the row above, except for the first of each tile. Tiles are strips of
// about 4096 bytes across, cut into pieces of about 32768 pixels.
void undoRowDeltas(Bytes& bytes, size_t width, size_t height, const PixelFormat& format) {
  const size_t stride = width * format.pixelBytes();
  const size_t strips = ceilDivide(stride, 4096);
  const size_t stripBytes = roundUp((stride + strips / 2) / strips, 64);
  for (size_t left = 0; left < stride; left += stripBytes) {
    const size_t across = std::min(stripBytes, stride - left);
    size_t pieces = std::max<size_t>(across / format.pixelBytes() * height / 32768, 1);
    while (pieces > 512) pieces /= 2;
    const size_t tileRows = ceilDivide(height, pieces);
    for (size_t y = 0; y < height; ++y) {
      if (y % tileRows == 0) continue;
      uint8_t* row = &bytes[y * stride + left];
      const uint8_t* above = row - stride;
      if (format.sample == Sample::Byte) {
        std::transform(row, row + across, above, row, std::plus<uint8_t>());
        continue;
      }
      for (size_t i = 0; i < across; i += 2) {
        const unsigned sum = row[i] + above[i] + ((row[i + 1] + above[i + 1]) << 8) - 0x8080u;
        row[i] = sum;
        row[i + 1] = sum >> 8;
      }
    }
  }
}

uint8_t readSample(ByteReader& in, Sample sample, bool toSrgb) {
  if (sample == Sample::Byte) return in.read<uint8_t>();
  if (sample == Sample::Short) return (in.read<uint16_t>() + 128) / 257;
  float value = sample == Sample::Half ? glm::unpackHalf1x16(in.read<uint16_t>()) : in.read<float>();
  value = value > 0 ? std::min(value, 1.0f) : 0;
  if (toSrgb) value = glm::convertLinearToSRGB(glm::vec3(value), 2.4f).x;
  return static_cast<uint8_t>(std::lround(255 * value));
}

Image fromPixels(Bytes bytes, const TextureAsset& texture, Report& report) {
  const auto* format = std::ranges::find(kFormats, texture.format, &PixelFormat::name);
  const size_t size = format->pixelBytes() * texture.width * texture.height;
  if (bytes.size() < size) throw damaged("it has fewer pixels than its size says");
  bytes.resize(size);
  if (texture.compression == "TSCF_UEDELTA") undoRowDeltas(bytes, texture.width, texture.height, *format);
  if (format->pixelBytes() == Image::kPixelBytes && format->sample == Sample::Byte)
    return {texture.width, texture.height, std::move(bytes)};

  if (format->sample != Sample::Byte)
    report.note("unreal.texture-depth", fmt::format("cut its {} pixels to 8 bits from 0 to 1", texture.format));
  Image image = Image::blank(texture.width, texture.height);
  ByteReader in(bytes, "unreal");
  const bool isColor = format->channels == 4 && !texture.isNormalMap() && texture.settings != "TC_Masks";
  for (uint8_t* pixel = image.pixels.data(); !in.atEnd(); pixel += Image::kPixelBytes) {
    for (size_t k = 0; k < format->channels; ++k) pixel[k] = readSample(in, format->sample, isColor && k < 3);
    if (format->channels > 1) continue;
    pixel[1] = pixel[2] = pixel[0];
    pixel[3] = 255;
  }
  return image;
}

}  // namespace

TextureAsset readTextureAsset(const Package& package) {
  if (package.asset().className != "Texture2D")
    throw Error("unreal.not-a-texture", fmt::format("is of the class {}, not a Texture2D", package.asset().className));
  auto [texture, in] = readObject(package, package.asset());
  const Properties source = texture.child("Source");
  in.skip(2);  // what cooking stripped
  return {.width = source.value<int32_t>("SizeX"),
          .height = source.value<int32_t>("SizeY"),
          .parts = size_t{source.value<uint32_t>("NumSlices", 1)} * source.value<uint32_t>("NumLayers", 1) +
                   source.items("Blocks").count,
          .format = source.word("Format", "TSF_Invalid"),
          .compression = source.word("CompressionFormat", source.flag("bPNGCompressed") ? "TSCF_PNG" : "TSCF_None"),
          .settings = texture.word("CompressionSettings", "TC_Default"),
          .srgb = texture.flag("SRGB", true),
          .flipsGreen = texture.flag("bFlipGreenChannel"),
          .nearest = texture.word("Filter") == "TF_Nearest",
          .wrapS = wrapOf(texture.word("AddressX")),
          .wrapT = wrapOf(texture.word("AddressY")),
          .source = package.versions.isUe4() ? readBulkData(in) : readEditorBulkData(in)};
}

void checkSource(const TextureAsset& texture) {
  if (texture.source.size == 0 || texture.width <= 0 || texture.height <= 0)
    throw Error("unreal.no-source", "is a texture with no source image");
  const auto width = static_cast<size_t>(texture.width);
  const auto height = static_cast<size_t>(texture.height);
  if (std::max(width, height) > limits::kImageSide || width * height > limits::kImagePixels)
    throw Error("image.too-large", fmt::format("is {} x {} pixels, which is past the limit", width, height));
  const bool isFile = texture.isImageFile();
  if (!isFile && texture.compression != "TSCF_None" && texture.compression != "TSCF_UEDELTA")
    throw unreadable(texture.compression);
  const auto* format = std::ranges::find(kFormats, texture.format, &PixelFormat::name);
  if (isFile ? texture.format == "TSF_BGRE8" : format == std::end(kFormats)) throw unreadable(texture.format);
  if (texture.compression == "TSCF_UEDELTA" && format->sample > Sample::Short)
    throw unreadable("differences of " + texture.format);
}

Image decodeSource(const TextureAsset& texture, const Oodle& oodle, Report& report) {
  checkSource(texture);
  Bytes bytes = texture.source.unpack(oodle);
  Image image = texture.isImageFile() ? decodeImage(bytes) : fromPixels(std::move(bytes), texture, report);
  // The editor's PNGs hold its pixels in their order in memory, whereas a JPEG is the user's own file.
  if (texture.format == "TSF_BGRA8" && texture.compression != "TSCF_JPEG") {
    for (size_t i = 0; i < image.pixels.size(); i += Image::kPixelBytes)
      std::swap(image.pixels[i], image.pixels[i + 2]);
  }
  if (texture.parts > 1)
    report.warn("unreal.dropped", fmt::format("kept the first of its {} tiles or layers", texture.parts));
  return image;
}

}  // namespace smelt::unreal
