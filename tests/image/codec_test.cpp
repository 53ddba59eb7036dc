#include "image/codec.h"

#include <gmock/gmock.h>

#include <random>

#include "image_files.h"
#include "support/images.h"
#include "support/workspace.h"

namespace smelt::test {
namespace {

using testing::HasSubstr;

Image opaqueNoise(int width, int height) {
  Image image = noise(width, height, 3);
  for (size_t i = 3; i < image.pixels.size(); i += 4) image.pixels[i] = 255;
  return image;
}

struct Sample {
  ImageFormat format;
  Bytes file;
  Image pixels;
};

std::vector<Sample> losslessSamples() {
  const Image rgba = noise(13, 11, 1);
  const Image rgb = opaqueNoise(13, 11);
  return {{ImageFormat::Png, filteredPng(rgba, 4), rgba},
          {ImageFormat::Png, filteredPng(rgb, 3), rgb},
          {ImageFormat::Png, interlacedPng(rgba, 8), rgba},
          {ImageFormat::Png, interlacedPng(rgba, 16), rgba},
          {ImageFormat::Tga, tgaOf(rgba, false), rgba},
          {ImageFormat::Tga, tgaOf(rgba, true), rgba},
          {ImageFormat::Bmp, bmpOf(rgb), rgb},
          {ImageFormat::Tiff, tiffOf(rgba), rgba},
          {ImageFormat::Psd, psdOf(rgb), rgb},
          {ImageFormat::Webp, losslessWebpOf(rgb), rgb}};
}

TEST(Codec, TellsEachFormatByContentAndReadsItExactly) {
  for (const Sample& sample : losslessSamples()) {
    SCOPED_TRACE(extensionOf(sample.format));
    const ImageInfo info = probeImage(sample.file);
    EXPECT_EQ(info.format, sample.format);
    EXPECT_EQ(std::pair(info.width, info.height), std::pair(13, 11));
    EXPECT_EQ(decodeImage(sample.file), sample.pixels);
  }
}

TEST(Codec, UndoesEveryPngFilterAtAnySize) {
  for (const auto& [width, height] : {std::pair{1, 1}, {1, 40}, {2, 7}, {97, 5}, {64, 64}}) {
    EXPECT_EQ(decodeImage(filteredPng(noise(width, height, 2), 4)), noise(width, height, 2));
    EXPECT_EQ(decodeImage(filteredPng(opaqueNoise(width, height), 3)), opaqueNoise(width, height));
  }
}

TEST(Codec, ReadsPalettesWithTransparency) {
  Bytes chunks = pngChunk("PLTE", Bytes{255, 0, 0, 0, 0, 255});
  append(chunks, pngChunk("tRNS", Bytes{40}));
  const Image image = decodeImage(pngOf({2, 1, 1, 3}, Bytes{0, 0b01000000}, chunks));
  EXPECT_EQ(image.pixels, (Bytes{255, 0, 0, 40, 0, 0, 255, 255}));
}

TEST(Codec, ReadsATransparentColourKey) {
  const Bytes key = pngChunk("tRNS", Bytes{0, 1, 0, 2, 0, 3});
  EXPECT_EQ(decodeImage(pngOf({2, 1, 8, 2}, Bytes{0, 1, 2, 3, 4, 5, 6}, key)).pixels,
            (Bytes{1, 2, 3, 0, 4, 5, 6, 255}));
}

TEST(Codec, RoundsSixteenBitGreyWithAlpha) {
  // 0x00FF is nearer to 1 than to 0, and 0xFE00 to 253 than to 254.
  EXPECT_EQ(decodeImage(pngOf({1, 1, 16, 4}, Bytes{0, 0x00, 0xFF, 0xFE, 0x00})).pixels, (Bytes{1, 1, 1, 253}));
}

TEST(Codec, TurnsCmykIntoRgb) {
  const Rgba pixel = rgbaAt(decodeImage(cmykJpeg(8, 8, {0, 255, 255, 51})), 3, 3);
  EXPECT_NEAR(pixel[0], 204, 2);
  EXPECT_NEAR(pixel[1], 0, 2);
  EXPECT_NEAR(pixel[2], 0, 2);
  EXPECT_EQ(pixel[3], 255);
}

TEST(Codec, AppliesAnIccProfileOnlyWhenAsked) {
  Bytes iccp{'p', 0, 0};
  append(iccp, deflated(linearRgbProfile()));
  const Bytes file = filteredPng(solid(2, 2, {128, 128, 128, 77}), 4, pngChunk("iCCP", iccp));
  Report report;
  const Rgba converted = rgbaAt(decodeImage(file, {.applyProfile = true}, report), 0, 0);
  EXPECT_NEAR(converted[1], 188, 1);  // half the light
  EXPECT_EQ(converted[3], 77);
  EXPECT_EQ(rgbaAt(decodeImage(file), 0, 0)[1], 128);
}

TEST(Codec, WarnsOfAProfileThatItCannotUse) {
  Bytes iccp{'p', 0, 0};
  append(iccp, deflated(Bytes(200, 7)));
  Report report;
  const Image image = solid(2, 2, {9, 8, 7, 255});
  EXPECT_EQ(decodeImage(filteredPng(image, 3, pngChunk("iCCP", iccp)), {.applyProfile = true}, report), image);
  EXPECT_TRUE(report.has("image.profile-ignored"));
}

TEST(Codec, AGreyProfileTakesNoColourAway) {
  Bytes iccp{'p', 0, 0};
  append(iccp, deflated(linearGreyProfile()));
  Report report;
  const auto decoded = [&](const Rgba& colour) {
    const Bytes file = filteredPng(solid(2, 2, colour), 3, pngChunk("iCCP", iccp));
    return rgbaAt(decodeImage(file, {.applyProfile = true}, report), 0, 0);
  };
  EXPECT_NEAR(decoded({128, 128, 128, 255})[1], 188, 1);
  EXPECT_FALSE(report.has("image.profile-ignored"));
  EXPECT_EQ(decoded({200, 100, 50, 255}), (Rgba{200, 100, 50, 255}));
  EXPECT_TRUE(report.has("image.profile-ignored"));
}

TEST(Codec, TurnsAPhotoUpright) {
  const Image stored = paint(32, 16, [](int x, int) { return x < 16 ? Rgba{255, 0, 0, 255} : Rgba{0, 0, 255, 255}; });
  Bytes file = encodeJpeg(stored, 95);
  constexpr uint8_t kTurnClockwise = 6;
  file.insert(file.begin() + 2, {0xFF, 0xE1, 0, 30, 'E', 'x',  'i',  'f', 0, 0, 'M', 'M', 0, 42, 0,
                                 0,    0,    8, 0,  1,   0x01, 0x12, 0,   3, 0, 0,   0,   1, 0,  kTurnClockwise,
                                 0,    0});
  const Image upright = decodeImage(file);
  ASSERT_EQ(std::pair(upright.width, upright.height), std::pair(16, 32));
  EXPECT_EQ(probeImage(file).width, 16);
  EXPECT_GT(rgbaAt(upright, 8, 4)[0], 240);
  EXPECT_GT(rgbaAt(upright, 8, 28)[2], 240);
}

/// A 2x1 document whose merged picture is `picture`.
Bytes psdWith(uint8_t mode, uint8_t channels, uint8_t depth, int8_t layerCount, const Bytes& picture) {
  Bytes file{'8', 'B', 'P', 'S', 0, 1, 0, 0, 0, 0, 0, 0, 0, channels, 0, 0, 0, 1, 0, 0, 0, 2, 0, depth, 0, mode};
  file.resize(file.size() + 8);
  append(file, Bytes{0, 0, 0, 6, 0, 0, 0, 2, static_cast<uint8_t>(layerCount >> 7), static_cast<uint8_t>(layerCount)});
  append(file, picture);
  return file;
}

TEST(Codec, UnblendsAPsdOnlyWhereItsAlphaIsTransparency) {
  // PackBits rows for red, green, blue and alpha: a run of two, or two literal bytes.
  const Bytes picture{0, 1, 0, 2, 0, 2, 0, 2, 0, 3, 0xFF, 255, 0xFF, 204, 0xFF, 230, 1, 51, 255};
  EXPECT_EQ(decodeImage(psdWith(3, 4, 8, -1, picture)).pixels, (Bytes{255, 0, 130, 51, 255, 204, 230, 255}));
  EXPECT_EQ(decodeImage(psdWith(3, 4, 8, 1, picture)).pixels, (Bytes{255, 204, 230, 51, 255, 204, 230, 255}));
}

TEST(Codec, ReadsGreyAndCmykPsds) {
  EXPECT_EQ(decodeImage(psdWith(1, 1, 16, 1, {0, 0, 0x40, 0x40, 0xFF, 0xFF})).pixels,
            (Bytes{64, 64, 64, 255, 255, 255, 255, 255}));
  EXPECT_EQ(decodeImage(psdWith(4, 4, 8, 1, {0, 0, 0, 255, 255, 255, 255, 255, 255, 51})).pixels,
            (Bytes{0, 255, 255, 255, 51, 51, 51, 255}));
  EXPECT_EQ(errorOf([] { decodeImage(psdWith(9, 3, 8, 1, Bytes(8))); }).code, "image.unsupported");
}

TEST(Codec, RefusesAPsdWhoseMergedPictureIsOnlyAPlaceholder) {
  const auto savedWith = [](uint8_t hasMergedPicture) {
    Bytes file = psdWith(1, 1, 8, 1, {0, 0, 255, 255});
    const Bytes versionInfo{'8', 'B', 'I', 'M', 0x04, 0x21, 0, 0, 0, 0, 0, 5, 0, 0, 0, 1, hasMergedPicture, 0};
    file[33] = static_cast<uint8_t>(versionInfo.size());
    file.insert(file.begin() + 34, versionInfo.begin(), versionInfo.end());
    return file;
  };
  EXPECT_EQ(decodeImage(savedWith(1)).pixels, Bytes(8, 255));
  EXPECT_THAT(errorOf([&] { decodeImage(savedWith(0)); }).advice, HasSubstr("Maximize compatibility"));
}

TEST(Codec, TakesATgaWhoseAlphaIsAllZeroAsOpaque) {
  Bytes file = tgaOf(solid(2, 2, {1, 2, 3, 0}), false);
  EXPECT_EQ(decodeImage(file), solid(2, 2, {1, 2, 3, 255}));
  file[17] = 0;
  EXPECT_EQ(decodeImage(file), solid(2, 2, {1, 2, 3, 255}));
}

TEST(Codec, RefusesAHugeClaimBeforeAllocating) {
  const Message error = errorOf([] { decodeImage(pngOf({100000, 100000}, Bytes(10))); });
  EXPECT_EQ(error.code, "image.too-large");
  EXPECT_THAT(error.text, HasSubstr("100000 x 100000"));
  EXPECT_EQ(errorOf([] { decodeImage(pngOf({16000, 16000}, Bytes(10))); }).code, "image.damaged");
}

TEST(Codec, RefusesWhatIsNoImage) {
  EXPECT_EQ(errorOf([] { decodeImage({}); }).code, "image.unknown-format");
  EXPECT_EQ(errorOf([] { decodeImage(asBytes("<html><body>404 Not Found</body></html>")); }).code,
            "image.unknown-format");
}

TEST(Codec, ATruncatedFileIsAnErrorOrComplete) {
  std::vector<Sample> samples = losslessSamples();
  const Bytes jpeg = encodeJpeg(artwork(24, 24), 80);
  samples.push_back({ImageFormat::Jpeg, jpeg, decodeImage(jpeg)});
  for (const Sample& sample : samples) {
    for (size_t size = 0; size < sample.file.size(); size += 3) {
      Image image;
      const Message error = errorOf([&] { image = decodeImage(ByteView(sample.file).first(size)); });
      EXPECT_TRUE(!error.code.empty() || image == sample.pixels) << extensionOf(sample.format) << " cut to " << size;
    }
  }
}

TEST(Codec, ADamagedFileIsAnErrorOrHasTheProbedSize) {
  std::mt19937 random(5);
  for (const Sample& sample : losslessSamples()) {
    for (int round = 0; round < 100; ++round) {
      Bytes file = sample.file;
      file[random() % file.size()] ^= 1 << random() % 8;
      errorOf([&] {
        const ImageInfo info = probeImage(file);
        EXPECT_EQ(decodeImage(file).pixels.size(), size_t{4} * info.width * info.height);
      });
    }
  }
}

TEST(Codec, WritesWhatItReadsBack) {
  const Image rgba = artwork(64, 64, true);
  EXPECT_EQ(decodeImage(encodePng(rgba)), rgba);
  EXPECT_EQ(decodeImage(encodePng(artwork(9, 5))), artwork(9, 5));
  EXPECT_GT(psnr(artwork(64, 64), decodeImage(encodeJpeg(artwork(64, 64), 95))), 34);
  const Image webp = decodeImage(encodeWebp(rgba, 90));
  for (size_t i = 3; i < rgba.pixels.size(); i += 4) ASSERT_EQ(webp.pixels[i], rgba.pixels[i]);
  EXPECT_GT(psnr(rgba, webp), 24);
}

}  // namespace
}  // namespace smelt::test
