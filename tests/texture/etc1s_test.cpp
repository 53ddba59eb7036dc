#include "texture/etc1s/etc1s.h"

#include <random>

#include "image/pixels.h"
#include "platform/parallel.h"
#include "support/images.h"
#include "support/workspace.h"
#include "texture/decode_texture.h"
#include "texture/etc1s/basis_huffman.h"

namespace smelt::test {
namespace {

using namespace basis;

Bytes fileOf(const Image& image, bool hasAlpha, int quality = 128) {
  Ktx2Texture file{.format = BlockFormat::Etc1s, .width = image.width, .height = image.height, .hasAlpha = hasAlpha};
  writeBasisLz(encodeEtc1s({&image, 1}, hasAlpha, quality), file);
  return writeKtx2(file, 0);
}

TEST(Huffman, CodesAreCompleteAndShortEnoughForAnyCounts) {
  std::vector<uint32_t> fibonacci{1, 1};
  while (fibonacci.size() < 40) fibonacci.push_back(fibonacci.end()[-1] + fibonacci.end()[-2]);
  for (const auto& counts : {fibonacci, std::vector<uint32_t>(16193, 1), std::vector<uint32_t>{0, 5, 0, 1}}) {
    uint32_t kraft = 0;
    for (const uint8_t length : codeLengths(counts)) {
      ASSERT_LE(length, 16);
      kraft += length == 0 ? 0 : 1 << (16 - length);
    }
    EXPECT_EQ(kraft, 1U << 16);
  }
  EXPECT_EQ(codeLengths(std::vector<uint32_t>{8, 4, 2, 2}), (Bytes{1, 2, 3, 3}));
}

TEST(BasisLz, AnyIndicesSurviveTheRoundTrip) {
  std::mt19937 random(1);
  for (int round = 0; round < 60; ++round) {
    Etc1sTexture texture{std::vector<Endpoint>(1 + random() % 300), std::vector<Selector>(1 + random() % 300), {}};
    const auto below = [&](size_t limit) { return static_cast<uint8_t>(random() % limit); };
    for (Endpoint& endpoint : texture.endpoints) endpoint = {{below(32), below(32), below(32)}, below(8)};
    for (Selector& selector : texture.selectors) selector = random() >> round % 32;
    Slice& slice = texture.slices.emplace_back(Slice{1 + below(40), 1 + below(20), {}});
    const unsigned stickiness = 1 << round % 10;  // long runs as well as none
    BlockIndices block;
    for (int i = 0; i < slice.across * slice.down; ++i) {
      if (random() % stickiness == 0) block.endpoint = random() % texture.endpoints.size();
      if (random() % stickiness == 0) block.selector = random() % texture.selectors.size();
      slice.blocks.push_back(block);
    }
    Ktx2Texture file{.width = 4 * slice.across, .height = 4 * slice.down};
    writeBasisLz(texture, file);
    const Etc1sTexture read = readBasisLz(file, 0);
    ASSERT_TRUE(read.endpoints == texture.endpoints);
    ASSERT_EQ(read.selectors, texture.selectors);
    ASSERT_EQ(copyOf(bytesOf(read.slices[0].blocks)), copyOf(bytesOf(slice.blocks)));
  }
}

TEST(Etc1s, DecodesABlockAsTheSpecificationSays) {
  // Base 10, 20, 31 widens to 82, 165, 255; table 1 adds -17, -5, 5 and 17.
  const Etc1sTexture texture{{{{10, 20, 31}, 1}}, {0b11100100}, {{1, 1, {{0, 0}}}}};
  const Image image = decodeEtc1s(texture, false, 4, 4);
  EXPECT_EQ(rgbaAt(image, 0, 0), (Rgba{65, 148, 238, 255}));
  EXPECT_EQ(rgbaAt(image, 3, 0), (Rgba{99, 182, 255, 255}));
}

TEST(Etc1s, MeasuresItsErrorWithoutTheTexelsPastTheEdge) {
  const Image image = noise(13, 7, 3);
  const Etc1sTexture texture = encodeEtc1s({&image, 1}, true, 128);
  EXPECT_EQ(squaredErrorOfEtc1s(texture, true, image), squaredError(image, decodeEtc1s(texture, true, 13, 7)));
}

TEST(Etc1s, QualityBuysPsnrWithBytes) {
  const Image image = artwork(256, 256);
  double lastPsnr = 20;
  size_t lastSize = 0;
  for (const int quality : {1, 64, 128, 255}) {
    const Bytes file = fileOf(image, false, quality);
    EXPECT_GT(psnr(image, decodeTexture(file)), lastPsnr) << quality;
    EXPECT_GT(file.size(), lastSize) << quality;
    lastPsnr = psnr(image, decodeTexture(file));
    lastSize = file.size();
  }
}

TEST(Etc1s, ClearAndOpaqueRegionsStayExact) {
  const Image decoded = decodeTexture(fileOf(artwork(128, 128, true), true, 1));
  for (int i = 0; i < 64; ++i) {
    EXPECT_EQ(rgbaAt(decoded, 120 + i % 8, i / 8)[3], 0);
    EXPECT_EQ(rgbaAt(decoded, 60 + i % 8, 60 + i / 8)[3], 255);
  }
}

TEST(Etc1s, EncodesTheSmallestImages) {
  for (const Image& image :
       {solid(1, 1, {200, 30, 90, 255}), solid(4, 4, {0, 0, 0, 0}), solid(3, 70, {255, 255, 255, 128})}) {
    EXPECT_GT(psnr(image, decodeTexture(fileOf(image, image.pixels[3] != 255))), 38);
  }
}

TEST(Etc1s, GivesTheSameBytesOnEverySimdTarget) {
  for (const Image& image : {artwork(192, 128, true), noise(64, 64, 1)}) {
    const Bytes expected = fileOf(image, true);
    onEverySimdTarget([&] { EXPECT_TRUE(fileOf(image, true) == expected); });
  }
}

TEST(Etc1s, ALargeCodebookIsSearchedAlikeOnEverySimdTarget) {
  const Image image = noise(320, 256, 1);
  ASSERT_GT(encodeEtc1s({&image, 1}, false, 255).selectors.size(), 4096U);
  const Bytes expected = fileOf(image, false, 255);
  onEverySimdTarget([&] { EXPECT_TRUE(fileOf(image, false, 255) == expected); });
}

TEST(Etc1s, GivesTheSameBytesWithAnyNumberOfThreads) {
  const Image image = artwork(1024, 768, true);
  std::array<Bytes, 2> results;
  runWithThreads(1, [&] { results[0] = fileOf(image, true); });
  runWithThreads(8, [&] { results[1] = fileOf(image, true); });
  EXPECT_TRUE(results[0] == results[1]);
}

TEST(Etc1s, ADamagedFileIsAnErrorOrAnImage) {
  const Bytes whole = fileOf(artwork(48, 48, true), true);
  std::mt19937 random(3);
  int errors = 0;
  for (int round = 0; round < 500; ++round) {
    Bytes file = whole;
    file[28 + random() % (file.size() - 28)] ^= 1 << random() % 8;
    errors += !errorOf([&] { EXPECT_EQ(decodeTexture(file).width, 48); }).code.empty();
  }
  EXPECT_GT(errors, 50);
}

}  // namespace
}  // namespace smelt::test
