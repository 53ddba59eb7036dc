#include <gmock/gmock.h>

#include "bake/texture.h"
#include "image/bc_decoder.h"
#include "image/pixels.h"
#include "support/images.h"
#include "texture/decode_texture.h"

namespace smelt::test {
namespace {

uint32_t wordOfFile(const Bytes& file, size_t at) {
  uint32_t word = 0;
  std::memcpy(&word, &file[at], sizeof(word));
  return word;
}

uint32_t vulkanFormatOf(const Image& image, TextureSettings settings) {
  if (settings.format == TextureFormat::Auto) settings.format = TextureFormat::Ktx2Bc;
  Report report;
  return wordOfFile(bakeTexture(image, settings, report).variants[0].bytes, 12);
}

Image domeNormals(bool pointsAway = false) {
  return paint(16, 16, [&](int x, int y) {
    const int blue = blueOfNormal(96 + 4 * x, 96 + 4 * y);
    return Rgba{96 + 4 * x, 96 + 4 * y, pointsAway ? 255 - blue : blue, 255};
  });
}

TEST(BcByRole, EachImageGetsTheFormatThatKeepsWhatIsSampled) {
  enum Vulkan : uint8_t { kBc1Srgb = 132, kBc1ClearSrgb = 134, kBc4 = 139, kBc5 = 141, kBc7 = 145, kBc7Srgb };
  const Image grey = paint(16, 16, [](int x, int y) { return Rgba{x * y, x * y, x * y, 255}; });
  const TextureHints model{.consumer = TextureConsumer::Model};
  EXPECT_EQ(vulkanFormatOf(grey, {}), kBc7Srgb);
  EXPECT_EQ(vulkanFormatOf(grey, {.role = TextureRole::Data}), kBc4);
  EXPECT_EQ(vulkanFormatOf(grey, {.role = TextureRole::Data, .hints = model}), kBc7);  // roughness is read from green
  EXPECT_EQ(vulkanFormatOf(artwork(16, 16), {.role = TextureRole::Data}), kBc7);
  EXPECT_EQ(vulkanFormatOf(artwork(16, 16), {.role = TextureRole::Data, .redOnly = true, .hints = model}), kBc4);
  EXPECT_EQ(vulkanFormatOf(domeNormals(), {.role = TextureRole::Normal}), kBc5);
  EXPECT_EQ(vulkanFormatOf(domeNormals(true), {.role = TextureRole::Normal}), kBc7);
  EXPECT_EQ(vulkanFormatOf(artwork(16, 16), {.bc = BcChoice::Bc1}), kBc1Srgb);
  EXPECT_EQ(vulkanFormatOf(artwork(16, 16, true), {.bc = BcChoice::Bc1}), kBc1ClearSrgb);
}

TEST(BcByRole, AnOverrideThatDropsChannelsWarns) {
  Report report;
  bakeTexture(artwork(16, 16), {.format = TextureFormat::Dds, .bc = BcChoice::Bc1}, report);
  EXPECT_FALSE(report.has("texture.channels-dropped"));
  bakeTexture(artwork(16, 16), {.format = TextureFormat::Dds, .bc = BcChoice::Bc4}, report);
  EXPECT_TRUE(report.has("texture.channels-dropped"));
}

TEST(RedOnly, TheDescriptorNamesTheOneChannel) {
  for (const auto& [format, channel] : {std::pair{TextureFormat::Ktx2Uastc, 4}, {TextureFormat::Ktx2Etc1s, 3}}) {
    Report report;
    const Bytes file =
        bakeTexture(artwork(16, 16, true), {.format = format, .role = TextureRole::Data, .redOnly = true}, report)
            .variants[0]
            .bytes;
    EXPECT_EQ(wordOfFile(file, 52), 44U);  // the descriptor has one sample
    EXPECT_EQ(file[wordOfFile(file, 48) + 31], channel);
    EXPECT_TRUE(isOpaque(decodeTexture(file)));
    EXPECT_TRUE(report.has("texture.red-only"));
  }
}

TEST(AstcBlockSize, LargerBlocksTakeLessOfTheGpu) {
  Report report;
  const Image image = artwork(28, 20);
  const TextureSettings settings{
      .format = TextureFormat::Ktx2Astc, .mipmaps = false, .astcBlock = AstcBlock::Size8x6, .uastcLevel = 0};
  const TextureVariant variant = bakeTexture(image, settings, report).variants[0];
  EXPECT_EQ(variant.gpuBytes, 4U * 4 * 16);
  EXPECT_EQ(wordOfFile(variant.bytes, 12), 170U);
  EXPECT_NEAR(psnr(image, decodeTexture(variant.bytes)), variant.psnr, 0.01);
}

}  // namespace
}  // namespace smelt::test
