#include "texture/uastc/uastc.h"

#include <random>
#include <set>

#include "image/pixels.h"
#include "platform/parallel.h"
#include "support/images.h"
#include "support/workspace.h"
#include "texture/ktx2/ktx2.h"
#include "texture/uastc/block.h"

namespace smelt::test {
namespace {

using namespace uastc;

Image roundTrip(const Image& image, const BlockOptions& options) {
  return decodeUastc(encodeUastc(image, options).bytes, image.width, image.height);
}

size_t downloadBytes(const Image& image, float lambda) {
  return writeKtx2({.width = image.width, .height = image.height, .levels = {encodeUastc(image, {2, lambda}).bytes}}, 9)
      .size();
}

TEST(UastcBlock, EndpointScalesMatchTheSpecificationsTables) {
  const auto values = [](int mode, size_t first, size_t count) {
    const auto& all = endpointScale(mode).valueOf;
    return Bytes(all.begin() + first, all.begin() + first + count);
  };
  EXPECT_EQ(values(3, 0, 12), (Bytes{0, 255, 69, 186, 23, 232, 92, 163, 46, 209, 116, 139}));
  EXPECT_EQ(values(4, 32, 8), (Bytes{26, 229, 58, 197, 91, 164, 123, 132}));
  EXPECT_EQ(values(10, 24, 8), (Bytes{70, 185, 86, 169, 103, 152, 119, 136}));
  EXPECT_EQ(values(6, 110, 6), (Bytes{60, 195, 68, 187, 76, 179}));
  EXPECT_EQ(values(0, 186, 6), (Bytes{118, 137, 122, 133, 126, 129}));
  EXPECT_EQ(weightValue(4, 7), 29);
  EXPECT_EQ(weightValue(4, 8), 35);
  EXPECT_EQ(weightValue(5, 16), 34);
}

TEST(UastcBlock, AnyBitsDecodeTheSameAfterRepacking) {
  std::mt19937 random(1);
  std::set<int> modes;
  for (int round = 0; round < 5000; ++round) {
    PackedBlock bits;
    for (uint8_t& byte : bits) byte = static_cast<uint8_t>(random());
    const auto block = unpack(bits);
    if (!block) continue;
    modes.insert(block->mode);
    ASSERT_EQ(decode(*unpack(pack(*block))), decode(*block)) << int{block->mode};
  }
  EXPECT_EQ(modes.size(), size_t{kModeCount});
}

TEST(UastcBlock, NormalisingChangesNoTexel) {
  std::mt19937 random(2);
  for (int round = 0; round < 2000; ++round) {
    PackedBlock bits;
    for (uint8_t& byte : bits) byte = static_cast<uint8_t>(random());
    auto block = unpack(bits);
    if (!block || block->mode == kSolidMode) continue;
    for (auto& plane : block->weights) {
      for (uint8_t& weight : plane) weight = random() % (1 << kModes[block->mode].weightBits);
    }
    const TexelBlock before = decode(*block);
    normalise(*block);
    ASSERT_EQ(decode(*unpack(pack(*block))), before) << int{block->mode};
  }
}

TEST(Uastc, FlatColoursAndTwoToneBlocksAreExact) {
  const Image tiles = paint(32, 32, [](int x, int y) { return Rgba{x / 4 * 31, y / 4 * 29, 77, 255 - x / 4}; });
  EXPECT_EQ(roundTrip(tiles, {2, 1}), tiles);
  const Image text =
      paint(16, 16, [](int x, int y) { return (x * y) % 3 == 0 ? Rgba{13, 57, 201, 255} : Rgba{251, 243, 99, 255}; });
  EXPECT_EQ(roundTrip(text, {2, 0}), text);
}

TEST(Uastc, EachLevelIsBetterThanTheOneBefore) {
  for (const bool alpha : {false, true}) {
    const Image image = artwork(96, 96, alpha);
    double before = 35;
    for (int level = 0; level <= 4; ++level) {
      const double now = psnr(image, roundTrip(image, {level, 0}));
      EXPECT_GT(now, before) << level;
      before = now;
    }
  }
}

TEST(Uastc, AnOpaqueImageStaysOpaqueAtEveryLevel) {
  Image grey = noise(64, 64, 1);
  for (size_t i = 0; i < grey.pixels.size(); ++i)
    grey.pixels[i] = i % 4 == 3 ? 255 : grey.pixels[i / 4 * 4] % (3 + i / 64);
  for (int level = 0; level <= 4; ++level) {
    EXPECT_TRUE(isOpaque(roundTrip(grey, {level, 0})));
    EXPECT_TRUE(isOpaque(roundTrip(artwork(64, 64), {level, 4})));
  }
}

TEST(Uastc, ReportsTheErrorOfWhatItWroteAtAnySize) {
  for (const auto& [width, height] : {std::pair{1, 1}, {2, 9}, {37, 22}, {64, 64}}) {
    const Image image = artwork(width, height, true);
    const EncodedBlocks blocks = encodeUastc(image, {2, 2});
    const Image decoded = decodeUastc(blocks.bytes, width, height);
    uint64_t expected = 0;
    for (size_t i = 0; i < image.pixels.size(); ++i) {
      expected += (image.pixels[i] - decoded.pixels[i]) * (image.pixels[i] - decoded.pixels[i]);
    }
    EXPECT_EQ(blocks.squaredError, expected);
  }
}

TEST(Uastc, MoreLambdaGivesFewerBytes) {
  const Image image = artwork(256, 256);
  EXPECT_LT(downloadBytes(image, 1), downloadBytes(image, 0) * 0.95);
  EXPECT_LT(downloadBytes(image, 8), downloadBytes(image, 1) * 0.9);
  EXPECT_GT(psnr(image, roundTrip(image, {2, 1})), 46);
}

TEST(Uastc, RdoLeavesClearAndOpaqueBlocksSo) {
  const Image image = artwork(128, 128, true);
  const Image decoded = roundTrip(image, {2, 64});
  for (int y = 0; y < 32; ++y) {
    for (int x = 0; x < 32; ++x) {
      std::set<int> before;
      std::set<int> after;
      for (int i = 0; i < 16; ++i) {
        before.insert(image.at(4 * x + i % 4, 4 * y + i / 4)[3]);
        after.insert(decoded.at(4 * x + i % 4, 4 * y + i / 4)[3]);
      }
      if (before == std::set{0} || before == std::set{255}) {
        ASSERT_EQ(after, before) << x << ", " << y;
      }
    }
  }
}

TEST(Uastc, GivesTheSameBytesOnEverySimdTarget) {
  for (const Image& image : {artwork(96, 64), artwork(64, 96, true), noise(24, 24, 1)}) {
    for (int level = 0; level <= 4; ++level) {
      const BlockOptions options{level, level % 2 == 0 ? 2.0F : 0.0F};
      const Bytes expected = encodeUastc(image, options).bytes;
      onEverySimdTarget([&] { EXPECT_TRUE(encodeUastc(image, options).bytes == expected) << level; });
    }
  }
}

TEST(Uastc, RdoGivesTheSameBytesWithAnyNumberOfThreads) {
  const Image image = artwork(1024, 640, true);
  std::array<Bytes, 2> results;
  runWithThreads(1, [&] { results[0] = encodeUastc(image, {1, 1}).bytes; });
  runWithThreads(8, [&] { results[1] = encodeUastc(image, {1, 1}).bytes; });
  EXPECT_TRUE(results[0] == results[1]);
}

TEST(Uastc, TheReservedModeIsAnError) {
  Bytes block(16);
  block[0] = 0x45;
  EXPECT_EQ(errorOf([&] { decodeUastc(block, 4, 4); }).code, "ktx2.damaged");
}

}  // namespace
}  // namespace smelt::test
