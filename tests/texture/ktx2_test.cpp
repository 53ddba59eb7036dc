#include "texture/ktx2/ktx2.h"

#include "core/byte_reader.h"
#include "platform/parallel.h"
#include "support/images.h"
#include "support/workspace.h"

namespace smelt::test {
namespace {

Ktx2Texture threeLevels() {
  return {.width = 8, .height = 4, .hasAlpha = true, .levels = {Bytes(32, 1), Bytes(16, 2), Bytes(16, 3)}};
}

uint32_t wordAt(ByteView file, size_t offset) { return ByteReader(file.subspan(offset), "test").read<uint32_t>(); }

TEST(Ktx2, StoresTheSmallestLevelFirstOnSixteenByteBounds) {
  const Bytes file = writeKtx2(threeLevels(), 0);
  EXPECT_EQ(wordAt(file, 40), 3U);
  EXPECT_EQ(wordAt(file, 80), file.size() - 32);
  EXPECT_EQ(wordAt(file, 128), file.size() - 64);
  EXPECT_EQ(wordAt(file, 128) % 16, 0U);
  EXPECT_EQ(file[wordAt(file, 128)], 3);
}

TEST(Ktx2, DescribesColourAndDataAsGltfDemands) {
  Ktx2Texture texture = threeLevels();
  const Bytes colour = writeKtx2(texture, 9);
  const size_t descriptor = wordAt(colour, 48);
  EXPECT_EQ(wordAt(colour, 52), 44U);
  EXPECT_EQ(wordAt(colour, 56), descriptor + 44);
  EXPECT_EQ(wordAt(colour, descriptor + 12), 166U | 1 << 8 | 2 << 16);  // UASTC, BT.709, sRGB
  EXPECT_EQ(colour[descriptor + 31], 3);                                // RGBA
  texture.srgb = false;
  EXPECT_EQ(wordAt(writeKtx2(texture, 9), descriptor + 12), 166U | 1 << 16);  // no primaries, linear
}

TEST(Ktx2, ReadsBackWhatItWrote) {
  for (const int zstd : {0, 9}) {
    const Ktx2Texture read = readKtx2(writeKtx2(threeLevels(), zstd));
    EXPECT_EQ(read.levels, threeLevels().levels);
    EXPECT_TRUE(read.hasAlpha && read.srgb);
  }
}

TEST(Ktx2, ALargeLevelCompressesTheSameWithAnyNumberOfThreads) {
  Ktx2Texture texture{.width = 2560, .height = 2048, .levels = {noise(1280, 1024, 1).pixels}};
  for (uint8_t& byte : texture.levels[0]) byte &= 0x11;
  std::array<Bytes, 2> results;
  runWithThreads(1, [&] { results[0] = writeKtx2(texture, 3); });
  runWithThreads(8, [&] { results[1] = writeKtx2(texture, 3); });
  EXPECT_TRUE(results[0] == results[1]);
}

TEST(Ktx2, EveryTruncationIsAnError) {
  for (const int zstd : {0, 9}) {
    const Bytes file = writeKtx2(threeLevels(), zstd);
    for (size_t size = 0; size < file.size(); ++size) {
      EXPECT_NE(errorOf([&] { readKtx2(ByteView(file).first(size)); }).code, "") << size;
    }
  }
}

TEST(Ktx2, NamesWhatItCannotRead) {
  Bytes cube = writeKtx2(threeLevels(), 0);
  cube[36] = 6;
  EXPECT_EQ(errorOf([&] { readKtx2(cube); }).code, "ktx2.unsupported");
  Bytes bc6h = writeKtx2(threeLevels(), 0);
  bc6h[12] = 143;
  EXPECT_EQ(errorOf([&] { readKtx2(bc6h); }).code, "ktx2.unsupported");
}

}  // namespace
}  // namespace smelt::test
