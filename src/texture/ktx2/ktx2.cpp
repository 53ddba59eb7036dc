#include "texture/ktx2/ktx2.h"

#include <fmt/format.h>
#include <zstd.h>

#include <array>
#include <memory>

#include "core/byte_reader.h"
#include "core/limits.h"
#include "image/codec.h"
#include "image/mips.h"
#include "platform/error.h"
#include "platform/large_bytes.h"
#include "platform/parallel.h"
#include "texture/texel_block.h"

namespace smelt {
namespace {

constexpr uint32_t kVulkanFirstAstc = 157;  // each footprint has a linear format, and then an sRGB one
constexpr uint32_t kVulkanOpaqueBc1 = 131;
constexpr std::array<uint32_t, 6> kVulkanBc{133, 135, 137, 139, 141, 145};  // by BcFormat; the next is sRGB or signed
constexpr std::array<uint8_t, 6> kBcColorModels{128, 129, 130, 131, 132, 134};
constexpr std::array<uint8_t, 3> kColorModels{166, 163, 162};  // by BlockFormat
constexpr uint32_t kVulkanBc6h = 143;
constexpr uint32_t kVulkanHdrAstc = 1'000'066'000;
constexpr uint8_t kBc6hColorModel = 133;
constexpr uint8_t kUastcHdrColorModel = 167;
constexpr uint8_t kLinearTransfer = 1;
constexpr uint8_t kSrgbTransfer = 2;

enum class Scheme : uint32_t { None, BasisLz, Zstd };

struct Header {
  std::array<uint8_t, 12> identifier{0xAB, 'K', 'T', 'X', ' ', '2', '0', 0xBB, '\r', '\n', 0x1A, '\n'};
  uint32_t vkFormat = 0;
  uint32_t typeSize = 1;
  uint32_t width = 0;
  uint32_t height = 0;
  uint32_t depth = 0;
  uint32_t layerCount = 0;
  uint32_t faceCount = 1;
  uint32_t levelCount = 0;
  Scheme scheme = Scheme::None;
  uint32_t descriptorOffset = 0;
  uint32_t descriptorLength = 0;
  uint32_t keysOffset = 0;
  uint32_t keysLength = 0;
  uint64_t globalOffset = 0;
  uint64_t globalLength = 0;
};

struct LevelEntry {
  uint64_t offset;
  uint64_t length;
  uint64_t uncompressedLength;
};

/// The basic block of the data format descriptor, after its total size.
struct Descriptor {
  uint32_t vendorAndType = 0;
  uint16_t version = 2;
  uint16_t blockSize = 0;
  uint8_t colorModel = 0;
  uint8_t primaries = 0;
  uint8_t transfer = 0;
  uint8_t flags = 0;
  std::array<uint8_t, 4> lastTexel{};
  std::array<uint8_t, 8> planeBytes{};
};

struct Sample {
  uint16_t bitOffset = 0;
  uint8_t lastBit = 0;
  uint8_t channel = 0;
  uint32_t position = 0;
  uint32_t lower = 0;
  uint32_t upper = UINT32_MAX;
};

static_assert(sizeof(Header) == 80 && sizeof(Descriptor) == 24 && sizeof(Sample) == 16);

size_t blockBytesOf(const Ktx2Texture& texture) {
  if (texture.format == BlockFormat::Bc) return blockBytesOf(texture.bc);
  return texture.format == BlockFormat::Etc1s && !texture.hasAlpha ? 8 : 16;
}

uint32_t vulkanFormatOf(const Ktx2Texture& texture) {
  if (texture.isHdr) return texture.format == BlockFormat::Bc ? kVulkanBc6h : kVulkanHdrAstc;
  const uint32_t srgb = texture.srgb ? 1 : 0;
  if (texture.format == BlockFormat::Astc) {
    const auto index = std::ranges::find(kAstcFootprints, texture.footprint) - kAstcFootprints.begin();
    return kVulkanFirstAstc + 2 * static_cast<uint32_t>(index) + srgb;
  }
  if (texture.format != BlockFormat::Bc) return 0;
  const bool isOpaqueBc1 = texture.bc == BcFormat::Bc1 && !texture.hasAlpha;
  return (isOpaqueBc1 ? kVulkanOpaqueBc1 : kVulkanBc[static_cast<size_t>(texture.bc)]) + srgb;
}

std::vector<Sample> samplesOf(const Ktx2Texture& texture) {
  enum Channel : uint8_t {
    kColor,
    kBc1WithAlpha = 1,
    kBc5Green = 1,
    kUastcRgba = 3,
    kEtc1sRed = 3,
    kUastcRed = 4,
    kEtc1sAlpha = 15,
    kFloatColor = 128,
  };
  if (texture.isHdr) return {{.lastBit = 127, .channel = kFloatColor, .upper = std::bit_cast<uint32_t>(1.0F)}};
  const auto whole = [](Channel channel) { return Sample{.lastBit = 127, .channel = channel}; };
  const auto half = [](uint16_t offset, Channel channel) { return Sample{offset, 63, channel}; };
  switch (texture.format) {
    case BlockFormat::Uastc: return {whole(texture.redOnly ? kUastcRed : texture.hasAlpha ? kUastcRgba : kColor)};
    case BlockFormat::Etc1s:
      if (texture.hasAlpha) return {half(0, kColor), half(64, kEtc1sAlpha)};
      return {half(0, texture.redOnly ? kEtc1sRed : kColor)};
    case BlockFormat::Bc:
      if (texture.bc == BcFormat::Bc5) return {half(0, kColor), half(64, kBc5Green)};
      if (texture.bc != BcFormat::Bc7) return {half(0, texture.hasAlpha ? kBc1WithAlpha : kColor)};
      break;
    case BlockFormat::Astc: break;
  }
  return {whole(kColor)};
}

uint8_t colorModelOf(const Ktx2Texture& texture) {
  const bool isBc = texture.format == BlockFormat::Bc;
  if (texture.isHdr) return isBc ? kBc6hColorModel : kUastcHdrColorModel;
  return isBc ? kBcColorModels[static_cast<size_t>(texture.bc)] : kColorModels[static_cast<size_t>(texture.format)];
}

void appendDescriptor(Bytes& out, const Ktx2Texture& texture) {
  const std::vector<Sample> samples = samplesOf(texture);
  // KHR_texture_basisu asks for BT.709 primaries with colour, and for none with data.
  Descriptor descriptor{.blockSize = static_cast<uint16_t>(sizeof(Descriptor) + samples.size() * sizeof(Sample)),
                        .colorModel = colorModelOf(texture),
                        .primaries = texture.srgb || texture.isHdr,
                        .transfer = texture.srgb ? kSrgbTransfer : kLinearTransfer,
                        .flags = texture.premultiplied};
  descriptor.lastTexel = {static_cast<uint8_t>(texture.footprint.width - 1),
                          static_cast<uint8_t>(texture.footprint.height - 1)};
  // Only ETC1S keeps its samples apart.
  for (size_t i = 0; i < samples.size(); ++i)
    descriptor.planeBytes[texture.format == BlockFormat::Etc1s ? i : 0] += (samples[i].lastBit + 1) / 8;
  appendValue<uint32_t>(out, sizeof(uint32_t) + descriptor.blockSize);
  appendValue(out, descriptor);
  append(out, bytesOf(samples));
}

void appendWriterKey(Bytes& out) {
  using namespace std::string_view_literals;
  constexpr std::string_view kEntry = "KTXwriter\0smelt\0"sv;
  static_assert(kEntry.size() % 4 == 0);
  appendValue<uint32_t>(out, kEntry.size());
  append(out, asBytes(kEntry));
}

Bytes compressed(ByteView level, int zstdLevel) {
  constexpr int kJobBytes = 2 << 20;
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, zstdLevel);
  // Blocks borrow from near by, so the quick levels lose nothing by a table that fits the CPU's cache.
  constexpr int kLastQuickLevel = 12;
  if (zstdLevel <= kLastQuickLevel) {
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_hashLog, 17);
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_minMatch, 4);
  }
  if (level.size() > kJobBytes) {
    // zstd writes the same bytes with any number of workers, as long as there is one.
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_nbWorkers, threadCount());
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_jobSize, kJobBytes);
  }
  Bytes out = largeBytes(ZSTD_compressBound(level.size()));
  const size_t size = ZSTD_compress2(context.get(), out.data(), out.size(), level.data(), level.size());
  if (ZSTD_isError(size)) throw Error("ktx2.compress", fmt::format("zstd fails: {}", ZSTD_getErrorName(size)));
  out.resize(size);
  return out;
}

Error unsupported(std::string_view what) {
  return {"ktx2.unsupported", fmt::format("this KTX2 file holds {}", what),
          "smelt reads 2D textures in UASTC, ETC1S, BC and ASTC of up to 8x8. Use the image that it was made from."};
}

bool readBcFormat(uint32_t vulkan, Ktx2Texture& texture) {
  const bool isOpaqueBc1 = vulkan - kVulkanOpaqueBc1 < 2;
  for (size_t i = 0; i < kVulkanBc.size(); ++i) {
    const auto format = static_cast<BcFormat>(i);
    const bool isData = format == BcFormat::Bc4 || format == BcFormat::Bc5;
    if (!isOpaqueBc1 && vulkan - kVulkanBc[i] >= (isData ? 1U : 2U)) continue;
    texture.bc = format;
    texture.hasAlpha = !isData && !isOpaqueBc1;
    return true;
  }
  return false;
}

void readDescriptor(ByteReader& reader, const Header& header, Ktx2Texture& texture) {
  reader.seek(size_t{header.descriptorOffset} + sizeof(uint32_t));
  const auto descriptor = reader.read<Descriptor>();
  const auto sample = reader.read<Sample>();
  texture.srgb = descriptor.transfer == kSrgbTransfer;
  const bool basisLz = header.scheme == Scheme::BasisLz;
  if (!basisLz && header.vkFormat - kVulkanFirstAstc < 2 * kAstcFootprints.size()) {
    texture.format = BlockFormat::Astc;
    texture.footprint = kAstcFootprints[(header.vkFormat - kVulkanFirstAstc) / 2];
    texture.hasAlpha = true;
  } else if (!basisLz && readBcFormat(header.vkFormat, texture)) {
    texture.format = BlockFormat::Bc;
  } else if (header.vkFormat == 0 && descriptor.colorModel == kColorModels[basisLz ? 1 : 0]) {
    texture.format = basisLz ? BlockFormat::Etc1s : BlockFormat::Uastc;
    texture.hasAlpha = basisLz ? descriptor.blockSize > sizeof(Descriptor) + sizeof(Sample)
                               : (sample.channel & 15) == 3 || (sample.channel & 15) == 5;
  } else {
    throw unsupported(fmt::format("Vulkan format {} with colour model {}", header.vkFormat, descriptor.colorModel));
  }
}

Bytes readLevel(ByteView stored, Scheme scheme, size_t size) {
  if (scheme == Scheme::BasisLz || (scheme == Scheme::None && stored.size() == size)) return copyOf(stored);
  // No zstd block holds more than 128 KiB, or takes less than 4 bytes.
  if (scheme == Scheme::Zstd && size / 32768 <= stored.size()) {
    Bytes level(size);
    if (ZSTD_decompress(level.data(), size, stored.data(), stored.size()) == size) return level;
  }
  throw Error("ktx2.damaged", "a mip level does not hold the blocks that its size needs", "Encode the texture again.");
}

}  // namespace

size_t Ktx2Texture::levelBytes(size_t level) const {
  if (format == BlockFormat::Astc) return footprint.bytesFor(mipSide(width, level), mipSide(height, level));
  return blockBytesOf(*this) * blockCount(mipSide(width, level), mipSide(height, level));
}

Bytes writeKtx2(Ktx2Texture texture, int zstdLevel) {
  Header header{.vkFormat = vulkanFormatOf(texture),
                .width = static_cast<uint32_t>(texture.width),
                .height = static_cast<uint32_t>(texture.height),
                .layerCount = static_cast<uint32_t>(texture.layers),
                .faceCount = static_cast<uint32_t>(texture.faces),
                .levelCount = static_cast<uint32_t>(texture.levels.size())};
  if (zstdLevel > 0) header.scheme = Scheme::Zstd;
  if (texture.format == BlockFormat::Etc1s) header.scheme = Scheme::BasisLz;

  std::vector<LevelEntry> entries(texture.levels.size());
  parallelFor(entries.size(), [&](size_t i) {
    entries[i].uncompressedLength = header.scheme == Scheme::BasisLz ? 0 : texture.levels[i].size();
    if (header.scheme == Scheme::Zstd) texture.levels[i] = compressed(texture.levels[i], zstdLevel);
    entries[i].length = texture.levels[i].size();
  });

  Bytes out(sizeof(Header) + entries.size() * sizeof(LevelEntry));
  header.descriptorOffset = static_cast<uint32_t>(out.size());
  appendDescriptor(out, texture);
  header.keysOffset = static_cast<uint32_t>(out.size());
  header.descriptorLength = header.keysOffset - header.descriptorOffset;
  appendWriterKey(out);
  header.keysLength = static_cast<uint32_t>(out.size()) - header.keysOffset;
  if (!texture.globalData.empty()) {
    out.resize(roundUp(out.size(), 8));
    header.globalOffset = out.size();
    header.globalLength = texture.globalData.size();
    append(out, texture.globalData);
  }
  if (header.scheme == Scheme::None) out.resize(roundUp(out.size(), blockBytesOf(texture)));

  size_t end = out.size();
  for (size_t i = entries.size(); i-- > 0; end += entries[i].length) entries[i].offset = end;
  reserveLarge(out, end);
  for (size_t i = entries.size(); i-- > 0;) append(out, texture.levels[i]);
  std::memcpy(out.data(), &header, sizeof(header));
  std::memcpy(out.data() + sizeof(header), entries.data(), entries.size() * sizeof(LevelEntry));
  return out;
}

Ktx2Texture readKtx2(ByteView bytes) {
  const ImageInfo info = probeImage(bytes);
  if (info.format != ImageFormat::Ktx2) throw Error("ktx2.damaged", "this is not a KTX2 file");
  ByteReader reader(bytes, "ktx2");
  const auto header = reader.read<Header>();
  if (header.depth > 1 || header.faceCount != 1) throw unsupported("a cube map or a volume");
  const size_t layers = std::max(header.layerCount, 1U);
  if (layers > 1 &&
      (header.scheme == Scheme::BasisLz || uint64_t{layers} * info.width * info.height > limits::kImagePixels))
    throw unsupported("an array of ETC1S, or a very large one");
  if (header.scheme > Scheme::Zstd) throw unsupported("a supercompression other than zstd and BasisLZ");
  if (header.levelCount > static_cast<uint32_t>(fullMipCount(info.width, info.height))) {
    throw Error("ktx2.damaged", fmt::format("it claims {} mip levels, more than its size allows", header.levelCount));
  }
  const auto entries = reader.readArray<LevelEntry>(std::max(header.levelCount, 1U));

  Ktx2Texture texture{.width = info.width, .height = info.height};
  readDescriptor(reader, header, texture);
  reader.seek(header.globalOffset);
  texture.globalData = copyOf(reader.take(header.globalLength));
  for (size_t i = 0; i < entries.size(); ++i) {
    reader.seek(entries[i].offset);
    texture.levels.push_back(readLevel(reader.take(entries[i].length), header.scheme, layers * texture.levelBytes(i)));
    if (layers > 1) texture.levels.back().resize(texture.levelBytes(i));
  }
  return texture;
}

}  // namespace smelt
