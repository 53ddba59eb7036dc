#include <gmock/gmock.h>

#include "bake/atlas.h"
#include "bake/texture.h"
#include "bake/texture_content.h"
#include "bake/texture_role.h"
#include "image/lossless.h"
#include "image/pixels.h"
#include "support/images.h"
#include "texture/decode_texture.h"

namespace smelt::test {
namespace {

const TextureSettings kOnModel{.role = TextureRole::Opaque, .hints = {.consumer = TextureConsumer::Model}};
const TextureSettings kInScene{.hints = {.consumer = TextureConsumer::Scene}};

struct Shipped {
  BakedTexture baked;
  Report report;

  Shipped(const Bytes& file, const TextureSettings& settings) { baked = bakeTexture(file, settings, report); }
  Shipped(const Image& image, const TextureSettings& settings) : Shipped(encodePng(image), settings) {}

  const Bytes& bytes() const { return baked.variants[0].bytes; }
  std::string suffix() const { return baked.variants[0].suffix(); }
  Image pixels() const { return decodeTexture(bytes()); }
};

Image pixelArt(int width, int height) {
  return paint(width, height, [](int x, int y) { return Rgba{x * 7 % 5 * 60, (x + y) % 3 * 120, y % 4 * 80, 255}; });
}

/// Too many colours for a palette, and too smooth for any lossy format to show.
Image smoothGrain(int width, int height, bool fades = false) {
  const Image grain = noise(width, height, 3);
  return paint(width, height, [&](int x, int y) {
    const int speck = rgbaAt(grain, x, y)[0] / 32;
    return Rgba{x * 200 / width + speck, y * 200 / height + speck, 90 + speck, fades ? x * 255 / width : 255};
  });
}

Image opaqueNoise(int width, int height) {
  Image image = noise(width, height, 5);
  for (size_t i = 3; i < image.pixels.size(); i += 4) image.pixels[i] = 255;
  return image;
}

TEST(AutoFormat, PicksEtc1sOnlyWhereItsLossIsWithinTheLimit) {
  const Image grain = smoothGrain(256, 256);
  TextureSettings settings = kOnModel;
  EXPECT_EQ(Shipped(grain, settings).suffix(), "~uastc.ktx2");
  settings.maxLoss = 4;
  EXPECT_EQ(Shipped(grain, settings).suffix(), "~etc1s.ktx2");
  EXPECT_EQ(Shipped(grain, settings).baked.settings.format, TextureFormat::Ktx2Etc1s);
  settings.uastcRdoLambda = 1;
  EXPECT_EQ(Shipped(grain, settings).suffix(), "~uastc.ktx2");
}

TEST(AutoFormat, PixelArtShipsExactAtItsOwnSize) {
  for (const Image& art : {pixelArt(18, 18), pixelArt(256, 256), pixelArt(2501, 40)}) {
    const Shipped alone(art, {});
    const Shipped onModel(art, kOnModel);
    EXPECT_EQ(alone.suffix(), "~webp.webp");
    EXPECT_EQ(onModel.suffix(), "~png.png");
    EXPECT_EQ(onModel.baked.settings.format, TextureFormat::Png);
    EXPECT_TRUE(alone.pixels() == art && onModel.pixels() == art);
  }
}

TEST(AutoFormat, ALargeSoftPaintingIsNoPaletteButASheetOfGradientsIs) {
  const auto hills = [](int x, int y) {
    const int level = std::abs(x % 200 - 100) / 4 + std::abs(y % 160 - 80) / 4;
    return Rgba{90 + level, 80 + level, 60 + level, 255};
  };
  const auto swatches = [](int x, int y) { return Rgba{x / 400 * 80, 100 + y / 20, 40, 255}; };
  EXPECT_FALSE(hasFewColors(paint(1100, 1100, hills), TextureRole::Color));
  EXPECT_TRUE(hasFewColors(paint(1100, 1100, swatches), TextureRole::Color));
}

TEST(AutoFormat, NearestSamplingKeepsAnyImageExact) {
  const Image image = smoothGrain(256, 256);
  EXPECT_TRUE(Shipped(image, {.filter = Filter::Nearest}).pixels() == image);
}

TEST(AutoFormat, AUsualTextureIsUastc) {
  const Image grey = paint(256, 256, [](int x, int y) { return Rgba{(x + y) / 2, (x + y) / 2, (x + y) / 2, 255}; });
  for (const Image& image : {smoothGrain(256, 256), grey}) {
    const Shipped shipped(image, kOnModel);
    EXPECT_EQ(shipped.suffix(), "~uastc.ktx2");
    EXPECT_TRUE(shipped.report.messages().empty());
  }
}

TEST(AutoFormat, OnlyMaxSizeScalesAnImageThatNoModelUses) {
  const Shipped odd(smoothGrain(301, 150), {});
  EXPECT_EQ(odd.suffix(), "~webp.webp");
  EXPECT_EQ(std::pair(odd.pixels().width, odd.pixels().height), std::pair(301, 150));
  EXPECT_FALSE(odd.report.has("texture.scaled"));

  const Shipped capped(pixelArt(300, 150), {.maxSize = 100, .hints = {.maxSizeIsSet = true}});
  EXPECT_EQ(capped.pixels().width, 100);
  EXPECT_TRUE(capped.report.has("texture.scaled"));
}

TEST(AutoFormat, WhatMayBeASpriteKeepsItsAlphaOutOfBlocks) {
  EXPECT_EQ(Shipped(smoothGrain(256, 256, true), {}).suffix(), "~webp.webp");
  EXPECT_EQ(Shipped(smoothGrain(256, 256, true), kInScene).suffix(), "~uastc.ktx2");
  EXPECT_EQ(Shipped(smoothGrain(256, 256, true), withRoleFromName({}, "Leaf_Albedo.png")).suffix(), "~uastc.ktx2");
}

TEST(AutoFormat, ABackgroundIsNoLargerThanItsJpeg) {
  for (const int quality : {20, 95}) {
    const Bytes file = encodeJpeg(smoothGrain(640, 360), quality);
    EXPECT_LE(Shipped(file, {}).bytes().size(), file.size());
    EXPECT_EQ(Shipped(file, kInScene).suffix(), "~uastc.ktx2");
  }
}

TEST(AutoFormat, ASmallImageNeverGrows) {
  for (const Bytes& file : {encodeJpeg(artwork(128, 128), 30), encodeWebp(artwork(100, 90, true), 20),
                            encodeSmallPng(artwork(64, 64, true)), encodeSmallPng(solid(1, 1, {1, 2, 3, 4}))}) {
    for (const TextureSettings& settings : {TextureSettings(), kOnModel, kInScene}) {
      EXPECT_LE(Shipped(file, settings).bytes().size(), file.size());
    }
  }
}

TEST(AutoFormat, AFewRuinedBlocksCountThoughTheMeanIsGood) {
  const auto withSwatches = [](int side) {
    Image image = paint(side, side, [](int x, int y) { return Rgba{x / 8, y / 8, 50, 255}; });
    paste(opaqueNoise(side / 16, side / 16), image, 0, 0);
    return image;
  };
  const Image cheap = withSwatches(256);
  EXPECT_GT(Shipped(cheap, {.format = TextureFormat::Ktx2Uastc}).baked.variants[0].psnr, 36);
  EXPECT_TRUE(Shipped(cheap, kOnModel).pixels() == cheap);

  const Shipped costly(withSwatches(1088), kOnModel);
  EXPECT_EQ(costly.suffix(), "~uastc.ktx2");
  EXPECT_TRUE(costly.report.has("texture.lossy-blocks"));
}

TEST(AutoFormat, ANamedFormatIsObeyed) {
  EXPECT_EQ(Shipped(pixelArt(18, 18), {.format = TextureFormat::Ktx2Etc1s}).suffix(), "~etc1s.ktx2");
  const Bytes jpeg = encodeJpeg(artwork(300, 20), 80);
  const Shipped copy(jpeg, {.format = TextureFormat::Copy, .maxSize = 16});
  EXPECT_EQ(copy.bytes(), jpeg);
  EXPECT_EQ(copy.baked.width, 300);
}

TEST(AutoFormat, AModelGetsAPngBesideACopyThatGltfForbids) {
  TextureSettings settings = kOnModel;
  settings.format = TextureFormat::Copy;
  const BakedTexture baked = Shipped(encodeWebp(artwork(20, 20), 80), settings).baked;
  EXPECT_EQ(baked.variants.at(baked.modelVariant).suffix(), "~png.png");
}

TEST(AutoFormat, AHeightMapKeepsItsSixteenBitsUnlessAMaterialSamplesIt) {
  DeepImage heights{2049, 3, 1, {}};
  for (int i = 0; i < 2049 * 3; ++i) heights.samples.push_back(static_cast<uint16_t>(i * 7));
  const Bytes file = encodeDeepPng(heights);
  EXPECT_EQ(Shipped(file, {}).bytes(), file);
  EXPECT_EQ(Shipped(file, {.format = TextureFormat::Png}).bytes(), file);
  EXPECT_NE(Shipped(file, kOnModel).bytes(), file);
}

TEST(AutoFormat, ANameOnlySuggestsANormalMap) {
  const auto roleOf = [](const Image& image) {
    return Shipped(image, withRoleFromName({}, "car_N.png")).baked.settings.role;
  };
  EXPECT_EQ(roleOf(solid(8, 8, {128, 128, 255, 255})), TextureRole::Normal);
  EXPECT_EQ(roleOf(solid(8, 8, {128, 128, 0, 255})), TextureRole::Normal);  // two channels
  EXPECT_EQ(roleOf(solid(8, 8, {201, 201, 201, 255})), TextureRole::Color);
  EXPECT_EQ(roleOf(pixelArt(8, 8)), TextureRole::Color);
}

TEST(AutoFormat, AnAtlasPageOfPixelArtIsExact) {
  const Atlas atlas = composeAtlas({{pixelArt(40, 40)}, {smoothGrain(200, 200)}}, {}, atlasPageDefaults());
  ASSERT_THAT(atlas.holdsExactArt, testing::ElementsAre(true));
  TextureSettings settings = settingsForComposedPage(atlasPageDefaults(), {});
  settings.hints.exact = true;
  Report report;
  EXPECT_TRUE(decodeImage(bakeTexture(atlas.pages[0], settings, report).variants[0].bytes) == atlas.pages[0]);
}

TEST(WorstBlockError, IsThatOfOneBlockAndIgnoresHiddenColour) {
  Image changed = solid(16, 16, {0, 0, 0, 0});
  paste(solid(4, 4, {20, 20, 20, 0}), changed, 4, 8);
  EXPECT_DOUBLE_EQ(worstBlockError(solid(16, 16, {0, 0, 0, 0}), changed, false), 20);
  EXPECT_DOUBLE_EQ(worstBlockError(solid(16, 16, {0, 0, 0, 0}), changed, true), 0);
}

}  // namespace
}  // namespace smelt::test
