// DirectDraw Surface files. The old header names a block format by four letters, or describes a pixel by bit masks. The
// letters "DX10" announce a second header, which names any format by its DXGI number.
#include "image/dds.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "core/byte_reader.h"
#include "image/decoders.h"
#include "platform/large_bytes.h"

namespace smelt {
namespace {

using FourLetters = std::array<char, 4>;
using ChannelMasks = std::array<uint32_t, 4>;

constexpr uint32_t kDdsHasAlpha = 0x3;
constexpr uint32_t kDdsHasLetters = 0x4;
constexpr uint32_t kDdsIsGrey = 0x20000;
constexpr FourLetters kDx10{'D', 'X', '1', '0'};

struct DdsHeader {
  FourLetters magic{'D', 'D', 'S', ' '};
  uint32_t size = 124;
  uint32_t flags = 0xA1007;  // which fields count: the capabilities, sides, format, mips and linear size
  uint32_t height = 0;
  uint32_t width = 0;
  uint32_t linearSize = 0;
  uint32_t depth = 0;
  uint32_t mipCount = 0;
  std::array<uint32_t, 11> reserved{};
  uint32_t formatSize = 32;
  uint32_t formatFlags = kDdsHasLetters;
  FourLetters letters{};
  uint32_t pixelBits = 0;
  ChannelMasks masks{};
  uint32_t capabilities = 0x1000;  // a texture
  uint32_t shape = 0;              // the bits of a cube map's faces, and of a volume
  std::array<uint32_t, 3> unused{};
};

struct Dx10Header {
  uint32_t format = 0;
  uint32_t dimension = 3;  // 2D
  uint32_t flags = 0;
  uint32_t arraySize = 1;
  uint32_t alphaMode = 0;
};

static_assert(sizeof(DdsHeader) == 128 && sizeof(Dx10Header) == 20);

struct DdsBlockFormat {
  BcFormat format;
  std::string_view letters;
  uint32_t firstDxgi;  // typeless; the next is unsigned, and the one after it sRGB or signed
};

constexpr std::array<DdsBlockFormat, 6> kDdsBlockFormats{{{BcFormat::Bc1, "DXT1", 70},
                                                          {BcFormat::Bc2, "DXT3 DXT2", 73},
                                                          {BcFormat::Bc3, "DXT5 DXT4", 76},
                                                          {BcFormat::Bc4, "ATI1 BC4U BC4S", 79},
                                                          {BcFormat::Bc5, "ATI2 BC5U BC5S", 82},
                                                          {BcFormat::Bc7, "", 97}}};

struct DdsPixelFormat {
  uint32_t bits;
  ChannelMasks masks;
};

Error unsupportedDds(const std::string& what) {
  return {"image.unsupported-dds", fmt::format("this DDS file holds {}", what),
          "smelt reads 2D textures in BC1 to BC5, BC7 and plain 8-bit formats. Use the image that it was made from."};
}

DdsPixelFormat pixelFormatOfDxgi(uint32_t dxgi) {
  if (dxgi >= 27 && dxgi <= 29) return {32, {0xFF, 0xFF00, 0xFF0000, 0xFF000000}};
  if (dxgi == 87 || dxgi == 90 || dxgi == 91) return {32, {0xFF0000, 0xFF00, 0xFF, 0xFF000000}};
  if (dxgi == 88 || dxgi == 92 || dxgi == 93) return {32, {0xFF0000, 0xFF00, 0xFF, 0}};
  if (dxgi == 24) return {32, {0x3FF, 0xFFC00, 0x3FF00000, 0xC0000000}};
  if (dxgi == 49) return {16, {0xFF, 0xFF00, 0, 0}};
  if (dxgi == 56) return {16, {0xFFFF, 0xFFFF, 0xFFFF, 0}};
  if (dxgi == 61) return {8, {0xFF, 0xFF, 0xFF, 0}};
  if (dxgi == 65) return {8, {0, 0, 0, 0xFF}};
  if (dxgi == 85) return {16, {0xF800, 0x7E0, 0x1F, 0}};
  if (dxgi == 86) return {16, {0x7C00, 0x3E0, 0x1F, 0x8000}};
  if (dxgi == 115) return {16, {0xF00, 0xF0, 0xF, 0xF000}};
  throw unsupportedDds(fmt::format("the DXGI format {}", dxgi));
}

DdsPixelFormat pixelFormatOf(const DdsHeader& header) {
  if (header.pixelBits == 0 || header.pixelBits > 32 || header.pixelBits % 8 != 0)
    throw unsupportedDds(fmt::format("pixels of {} bits", header.pixelBits));
  DdsPixelFormat format{header.pixelBits, header.masks};
  if ((header.formatFlags & kDdsIsGrey) != 0) format.masks[1] = format.masks[2] = format.masks[0];
  if ((header.formatFlags & kDdsHasAlpha) == 0) format.masks[3] = 0;
  return format;
}

ByteView takeDdsData(ByteReader& reader, size_t size) {
  if (size > reader.remaining()) throw decoders::damaged("DDS", "it is truncated");
  return reader.take(size);
}

Image readDdsPixels(ByteReader& reader, const DdsPixelFormat& format, int width, int height) {
  const size_t pixelBytes = format.bits / 8;
  const ByteView data = takeDdsData(reader, pixelBytes * width * height);
  Image image = Image::blank(width, height);
  for (size_t i = 0; i < image.pixelCount(); ++i) {
    uint32_t pixel = 0;
    std::memcpy(&pixel, &data[i * pixelBytes], pixelBytes);
    for (size_t c = 0; c < Image::kPixelBytes; ++c) {
      const uint64_t mask = format.masks[c];
      image.pixels[i * Image::kPixelBytes + c] = mask != 0 ? ((pixel & mask) * 255 + mask / 2) / mask
                                                 : c == 3  ? 255
                                                           : 0;
    }
  }
  return image;
}

}  // namespace

decoders::ClaimedSize decoders::ddsSize(ByteView bytes) {
  if (bytes.size() < sizeof(DdsHeader)) throw damaged("DDS", "it is truncated");
  const auto header = ByteReader(bytes, "image").read<DdsHeader>();
  return {header.width, header.height};
}

decoders::Decoded decoders::decodeDds(ByteView bytes, Report&) {
  constexpr uint32_t kCubeOrVolume = 0x200200;
  constexpr uint32_t kDx10Cube = 0x4;
  ByteReader reader(bytes, "image");
  const auto header = reader.read<DdsHeader>();
  const bool hasLetters = (header.formatFlags & kDdsHasLetters) != 0;
  const bool isDx10 = hasLetters && header.letters == kDx10;
  const Dx10Header dx10 = isDx10 ? reader.read<Dx10Header>() : Dx10Header();
  if ((header.shape & kCubeOrVolume) != 0 || (dx10.flags & kDx10Cube) != 0 || dx10.arraySize > 1 || dx10.dimension > 3)
    throw unsupportedDds("a cube map, array or volume");

  const auto width = static_cast<int>(header.width);
  const auto height = static_cast<int>(header.height);
  if (!hasLetters) return {readDdsPixels(reader, pixelFormatOf(header), width, height), {}};
  const std::string_view letters(header.letters.data(), header.letters.size());
  for (const DdsBlockFormat& known : kDdsBlockFormats) {
    if (isDx10 ? dx10.format - known.firstDxgi > 2 : known.letters.find(letters) == std::string_view::npos) continue;
    const bool isSigned = isDx10 ? dx10.format == known.firstDxgi + 2 : letters.ends_with('S');
    const size_t size = blockBytesOf(known.format) * ((width + 3) / 4) * ((height + 3) / 4);
    return {decodeBc(known.format, takeDdsData(reader, size), width, height, isSigned), {}};
  }
  if (!isDx10) throw unsupportedDds(fmt::format("the format 0x{:08X}", std::bit_cast<uint32_t>(header.letters)));
  return {readDdsPixels(reader, pixelFormatOfDxgi(dx10.format), width, height), {}};
}

Bytes writeDds(BcFormat format, int width, int height, bool srgb, std::span<const Bytes> levels) {
  constexpr uint32_t kHasMips = 0x400008;
  const DdsBlockFormat& known = kDdsBlockFormats[static_cast<size_t>(format)];
  // More programs know the letters than the numbers, but they disagree on the order of the channels of "ATI2".
  const bool isDx10 = format == BcFormat::Bc5 || format == BcFormat::Bc7;
  DdsHeader header{.height = static_cast<uint32_t>(height),
                   .width = static_cast<uint32_t>(width),
                   .linearSize = static_cast<uint32_t>(levels[0].size()),
                   .mipCount = static_cast<uint32_t>(levels.size()),
                   .letters = kDx10};
  if (!isDx10) std::copy_n(known.letters.begin(), header.letters.size(), header.letters.begin());
  if (levels.size() > 1) header.capabilities |= kHasMips;

  size_t size = sizeof(DdsHeader) + sizeof(Dx10Header);
  for (const Bytes& level : levels) size += level.size();
  Bytes out;
  reserveLarge(out, size);
  appendValue(out, header);
  if (isDx10) appendValue(out, Dx10Header{.format = known.firstDxgi + (srgb && format == BcFormat::Bc7 ? 2 : 1)});
  for (const Bytes& level : levels) append(out, level);
  return out;
}

}  // namespace smelt
