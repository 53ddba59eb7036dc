#include "texture/bc/bc.h"

#include <random>

#include "image/codec.h"
#include "image/dds.h"
#include "image/pixels.h"
#include "platform/parallel.h"
#include "support/images.h"
#include "support/workspace.h"
#include "texture/decode_texture.h"

namespace smelt::test {
namespace {

constexpr std::array kEncodedFormats{BcFormat::Bc1, BcFormat::Bc4, BcFormat::Bc5, BcFormat::Bc7};

Image throughBc(const Image& image, BcFormat format, const BlockOptions& options) {
  return decodeBc(format, encodeBc(image, format, options).bytes, image.width, image.height);
}

/// Artwork that the format can hold: for BC1, with holes of transparent black.
Image artworkFor(BcFormat format, int width, int height) {
  const Image image = artwork(width, height, true);
  if (format != BcFormat::Bc1) return image;
  return paint(width, height, [&](int x, int y) {
    const Rgba texel = rgbaAt(image, x, y);
    return texel[3] < 128 ? Rgba{} : Rgba{texel[0], texel[1], texel[2], 255};
  });
}

TEST(Bc, ReportsTheErrorOfWhatItWroteAtAnySizeAndLevel) {
  for (const BcFormat format : kEncodedFormats) {
    const size_t channels = format == BcFormat::Bc4 ? 1 : format == BcFormat::Bc5 ? 2 : 4;
    int level = 0;
    for (const auto& [width, height] : {std::pair{1, 1}, {2, 9}, {37, 22}, {48, 48}, {64, 64}}) {
      const Image image = artworkFor(format, width, height);
      for (const float lambda : {0.0F, 3.0F}) {
        const EncodedBlocks blocks = encodeBc(image, format, {level, lambda});
        const Image decoded = decodeBc(format, blocks.bytes, width, height);
        uint64_t expected = 0;
        for (size_t i = 0; i < image.pixels.size(); ++i) {
          const int difference = i % 4 < channels ? image.pixels[i] - decoded.pixels[i] : 0;
          expected += difference * difference;
        }
        EXPECT_EQ(blocks.squaredError, expected) << static_cast<int>(format) << " at " << width;
      }
      ++level;
    }
  }
}

TEST(Bc, EveryModeOfBc7IsWrittenAsItWasMeasured) {
  std::mt19937 random(3);
  // Blocks of two or three noisy tones, of every contrast, ask for every mode.
  Image image = Image::blank(128, 128);
  for (int block = 0; block < 32 * 32; ++block) {
    const std::array<uint32_t, 3> tones{static_cast<uint32_t>(random()), static_cast<uint32_t>(random()),
                                        static_cast<uint32_t>(random())};
    const uint32_t grain = 0x01010101U * ((1U << block % 7) - 1);
    TexelBlock texels;
    for (int i = 0; i < kBlockTexels; ++i)
      texels[i] = (tones[(block % 2 == 0 ? i / 4 : i % 4) * (1 + block % 3) / 4] ^ (random() & grain)) |
                  (block < 800 ? 0xFF000000 : 0);
    writeBlock(image, block % 32, block / 32, texels);
  }
  const EncodedBlocks blocks = encodeBc(image, BcFormat::Bc7, {4});
  EXPECT_EQ(blocks.squaredError, squaredError(image, decodeBc(BcFormat::Bc7, blocks.bytes, 128, 128)));
  int modes = 0;
  for (size_t at = 0; at < blocks.bytes.size(); at += 16) modes |= blocks.bytes[at] & -blocks.bytes[at];
  EXPECT_EQ(modes, 0xFF);
}

TEST(Bc, FlatColoursAreExactInBc7AndBc4) {
  const Image tiles = paint(64, 64, [](int x, int y) {
    const int value = y / 4 * 16 + x / 4;
    return Rgba{value, 255 - value, value * 7 % 256, value * 3 % 256};
  });
  EXPECT_EQ(throughBc(tiles, BcFormat::Bc7, {0, 1}), tiles);
  EXPECT_EQ(encodeBc(tiles, BcFormat::Bc4, {0}).squaredError, 0U);
}

TEST(Bc, EachLevelOfBc7IsBetterAndKeepsAnImageOpaque) {
  const Image image = artwork(96, 96);
  double before = 40;
  for (int level = 0; level <= 4; ++level) {
    const Image decoded = throughBc(image, BcFormat::Bc7, {level});
    EXPECT_GT(psnr(image, decoded), before) << level;
    before = psnr(image, decoded);
    EXPECT_TRUE(isOpaque(decoded));
    EXPECT_TRUE(isOpaque(throughBc(image, BcFormat::Bc7, {level, 16})));
  }
}

TEST(Bc, ClearBlocksStayClear) {
  const Image grain = noise(32, 32, 2);
  const Image image =
      paint(32, 32, [&](int x, int y) { return Rgba{8 * x + rgbaAt(grain, x, y)[0] / 40, 8 * y, 99, x < 16 ? 0 : y}; });
  for (const float lambda : {0.0F, 32.0F}) {
    const Image decoded = throughBc(image, BcFormat::Bc7, {3, lambda});
    for (int i = 0; i < 16 * 32; ++i) ASSERT_EQ(rgbaAt(decoded, i % 16, i / 16)[3], 0);
  }
}

TEST(Bc, RdoShrinksTheFileWhichReadsBack) {
  const Image image = artwork(192, 192);
  for (const BcFormat format : kEncodedFormats) {
    const auto fileOf = [&](const Bytes& blocks) {
      return writeKtx2(
          {.format = BlockFormat::Bc, .width = 192, .height = 192, .srgb = false, .levels = {blocks}, .bc = format}, 9);
    };
    const Bytes blocks = encodeBc(image, format, {2, 8}).bytes;
    EXPECT_LT(fileOf(blocks).size(), 0.99 * fileOf(encodeBc(image, format, {2}).bytes).size())
        << static_cast<int>(format);
    EXPECT_EQ(decodeTexture(fileOf(blocks)), decodeBc(format, blocks, 192, 192));
    EXPECT_EQ(decodeImage(writeDds(format, 192, 192, true, {&blocks, 1})), decodeBc(format, blocks, 192, 192));
  }
}

TEST(Bc, GivesTheSameBytesOnEverySimdTargetAndThreadCount) {
  for (const BcFormat format : kEncodedFormats) {
    const Image image = artworkFor(format, 64, 48);
    for (const BlockOptions& options : {BlockOptions{0}, {2, 0, LossLimit()}, {4, 2}}) {
      const Bytes expected = encodeBc(image, format, options).bytes;
      onEverySimdTarget([&] { EXPECT_TRUE(encodeBc(image, format, options).bytes == expected) << options.level; });
    }
  }
  const Image large = artwork(1024, 320);
  std::array<Bytes, 2> results;
  runWithThreads(1, [&] { results[0] = encodeBc(large, BcFormat::Bc7, {0, 0, LossLimit()}).bytes; });
  runWithThreads(8, [&] { results[1] = encodeBc(large, BcFormat::Bc7, {0, 0, LossLimit()}).bytes; });
  EXPECT_TRUE(results[0] == results[1]);
}

}  // namespace
}  // namespace smelt::test
