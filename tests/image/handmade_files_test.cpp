// DDS, run-length BMP, and what a PNG says of its colours. The files are put together by hand.
#include <random>

#include "image/codec.h"
#include "image/image_files.h"
#include "image/png_chunks.h"
#include "platform/parallel.h"
#include "support/images.h"
#include "support/workspace.h"

namespace smelt::test {
namespace {

Bytes wordsOf(std::initializer_list<uint32_t> words) {
  Bytes bytes;
  for (const uint32_t word : words) appendValue(bytes, word);
  return bytes;
}

/// `format` is the flags, the four letters, the bits of a pixel and the four masks.
Bytes ddsOf(uint32_t width, uint32_t height, std::initializer_list<uint32_t> format, ByteView data) {
  Bytes file = wordsOf({0x20534444, 124, 0x1007, height, width});
  file.resize(76);
  appendValue<uint32_t>(file, 32);
  append(file, wordsOf(format));
  file.resize(128);
  append(file, data);
  return file;
}

constexpr uint32_t kDxt1 = 0x31545844;
constexpr uint32_t kDxt5 = 0x35545844;
constexpr uint32_t kDx10 = 0x30315844;

TEST(Dds, ReadsBlocksByTheirLetters) {
  // Red and blue, and the weights 0 to 3 along the first row.
  const Image four = decodeImage(ddsOf(4, 1, {4, kDxt1}, wordsOf({0x001FF800, 0xE4})));
  EXPECT_EQ(four.pixels, (Bytes{255, 0, 0, 255, 0, 0, 255, 255, 170, 0, 85, 255, 85, 0, 170, 255}));
  const Image three = decodeImage(ddsOf(4, 1, {4, kDxt1}, wordsOf({0xF800001F, 0xE4})));
  EXPECT_EQ(rgbaAt(three, 2, 0), (Rgba{127, 0, 127, 255}));
  EXPECT_EQ(rgbaAt(three, 3, 0), (Rgba{0, 0, 0, 0}));
  // Alpha from 210 to 70, with the weights 1 and 2.
  const Image faded = decodeImage(ddsOf(2, 1, {4, kDxt5}, wordsOf({0x001146D2, 0, 0xF800001F, 0x0C})));
  EXPECT_EQ(faded.pixels, (Bytes{0, 0, 255, 70, 170, 0, 85, 190}));
}

TEST(Dds, ReadsPlainPixelsByTheirMasks) {
  EXPECT_EQ(decodeImage(ddsOf(1, 1, {0x41, 0, 32, 0xFF0000, 0xFF00, 0xFF, 0xFF000000}, Bytes{1, 2, 3, 4})).pixels,
            (Bytes{3, 2, 1, 4}));
  EXPECT_EQ(decodeImage(ddsOf(1, 1, {0x40, 0, 16, 0xF800, 0x7E0, 0x1F}, Bytes{0x10, 0xF8})).pixels,
            (Bytes{255, 0, 132, 255}));
  EXPECT_EQ(decodeImage(ddsOf(1, 1, {0x20000, 0, 8, 0xFF}, Bytes{9})).pixels, (Bytes{9, 9, 9, 255}));
}

TEST(Dds, NamesWhatItCannotRead) {
  const auto codeOf = [](const Bytes& file) { return errorOf([&] { decodeImage(file); }).code; };
  EXPECT_EQ(codeOf(ddsOf(4, 4, {4, kDx10}, wordsOf({95, 3, 0, 1, 0, 0, 0, 0, 0}))), "image.unsupported-dds");  // BC6H
  EXPECT_EQ(codeOf(ddsOf(4, 4, {4, kDx10}, wordsOf({98, 3, 4, 1, 0, 0, 0, 0, 0}))), "image.unsupported-dds");  // a cube
  EXPECT_EQ(codeOf(ddsOf(16000, 16000, {4, kDxt1}, Bytes(8))), "image.damaged");
}

Bytes runLengthBmp(uint32_t bits, ByteView runs) {
  Bytes file{'B', 'M'};
  append(file, wordsOf({0, 0, 14 + 40 + 12, 40, 4, 3, bits << 16 | 1, bits == 8 ? 1U : 2U, 0, 0, 0, 3, 0}));
  append(file, wordsOf({0x0A0000, 0x140000, 0x1E0000}));
  append(file, runs);
  return file;
}

Bytes redsOf(const Image& image) {
  Bytes reds;
  for (size_t i = 0; i < image.pixels.size(); i += 4) reds.push_back(image.pixels[i]);
  return reds;
}

TEST(Bmp, ReadsRunLengthsFromTheBottomRowUp) {
  // A run; three indices one by one; a skip of two to the right and then a run.
  const Bytes expected{10, 10, 30, 30, 30, 10, 20, 10, 20, 20, 20, 20};
  EXPECT_EQ(redsOf(decodeImage(runLengthBmp(8, Bytes{4, 1, 0, 0, 0, 3, 2, 0, 1, 0, 0, 0, 0, 2, 2, 0, 2, 2, 0, 1}))),
            expected);
  EXPECT_EQ(
      redsOf(decodeImage(runLengthBmp(4, Bytes{4, 0x11, 0, 0, 0, 3, 0x20, 0x10, 0, 0, 0, 2, 2, 0, 2, 0x22, 0, 1}))),
      expected);
  EXPECT_THROW(decodeImage(runLengthBmp(8, Bytes{4, 1})), Error);
}

TEST(Bmp, AnyRunsStayInsideTheImage) {
  std::mt19937 random(4);
  for (int round = 0; round < 500; ++round) {
    Bytes runs(40);
    for (uint8_t& byte : runs) byte = random() % 2 == 0 ? random() % 4 : random();
    ignoringErrors([&] { EXPECT_EQ(decodeImage(runLengthBmp(round % 2 == 0 ? 4 : 8, runs)).pixels.size(), 48U); });
  }
}

TEST(Png, RowsThatAreAllPaethDecodeAtAnySize) {
  for (const int channels : {3, 4}) {
    for (const auto& [width, height] : {std::pair{1, 2}, {2, 5}, {19, 6}}) {
      // Any bytes are valid differences, and a transparent colour, which none of them has, asks for the general
      // decoder.
      Bytes rows = noise(1 + channels * width, height, 7).pixels;
      rows.resize(rows.size() / 4);
      for (size_t at = 0; at < rows.size(); at += 1 + channels * width) rows[at] = 4;
      const PngLayout layout{width, height, 8, channels == 3 ? 2 : 6};
      EXPECT_EQ(decodeImage(pngOf(layout, rows)),
                decodeImage(pngOf(layout, rows, pngChunk("tRNS", Bytes{0, 1, 0, 2, 0, 3}))));
    }
  }
}

TEST(Png, AWideImageIsTheSameOnAnyNumberOfThreads) {
  constexpr int kWidth = 3100;
  for (const int channels : {3, 4}) {
    for (const int height : {1, 65, 333}) {
      Bytes rows = noise(1 + channels * kWidth, height, 7).pixels;
      rows.resize(rows.size() / 4);
      for (size_t at = 0; at < rows.size(); at += 1 + channels * kWidth) rows[at] = std::min(rows[at] % 8, 4);
      const PngLayout layout{kWidth, height, 8, channels == 3 ? 2 : 6};
      const Image general = decodeImage(pngOf(layout, rows, pngChunk("tRNS", Bytes{1, 1, 1, 2, 1, 3})));
      for (const int threads : {1, 2, 3})
        runWithThreads(threads, [&] { EXPECT_TRUE(decodeImage(pngOf(layout, rows)) == general) << height; });
    }
  }
}

Bytes gammaChunk(uint32_t gamma) {
  Bytes data;
  appendBigEndian32(data, gamma);
  return pngChunk("gAMA", data);
}

Rgba shownWith(std::initializer_list<Bytes> chunks, Rgba colour, Report& report) {
  Bytes all;
  for (const Bytes& chunk : chunks) append(all, chunk);
  const Bytes file = filteredPng(solid(2, 2, colour), 4, all);
  EXPECT_EQ(rgbaAt(decodeImage(file), 0, 0), colour);  // data keeps its values
  return rgbaAt(decodeImage(file, {.applyProfile = true}, report), 0, 0);
}

TEST(PngColor, GammaCountsUnlessItMeansSrgbOrIsOutranked) {
  constexpr Rgba kGrey{128, 128, 128, 77};
  Report report;
  EXPECT_NEAR(shownWith({gammaChunk(100000)}, kGrey, report)[1], 188, 1);  // half the light
  EXPECT_EQ(shownWith({gammaChunk(45455)}, {9, 20, 128, 77}, report), (Rgba{9, 20, 128, 77}));
  EXPECT_EQ(shownWith({gammaChunk(100000), pngChunk("sRGB", Bytes{0})}, kGrey, report), kGrey);
  EXPECT_EQ(shownWith({gammaChunk(100000), pngChunk("cICP", Bytes{1, 13, 0, 1})}, kGrey, report), kGrey);
  EXPECT_EQ(shownWith({gammaChunk(0)}, kGrey, report), kGrey);
  EXPECT_FALSE(report.has("image.profile-ignored"));
}

TEST(PngColor, CicpGivesThePrimariesAndTheCurve) {
  Report report;
  EXPECT_NEAR(shownWith({pngChunk("cICP", Bytes{1, 8, 0, 1})}, {128, 128, 128, 255}, report)[1], 188, 1);
  // This is sRGB's own red, in Display P3.
  const Rgba red = shownWith({pngChunk("cICP", Bytes{12, 13, 0, 1})}, {234, 51, 35, 255}, report);
  EXPECT_GE(red[0], 254);
  EXPECT_LE(red[1] + red[2], 8);
  shownWith({pngChunk("cICP", Bytes{9, 16, 0, 1})}, {9, 9, 9, 255}, report);
  EXPECT_TRUE(report.has("image.profile-ignored"));
}

}  // namespace
}  // namespace smelt::test
