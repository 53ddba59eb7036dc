// Decoding is a fifth of a fast texture bake, so 8-bit RGB and RGBA files skip zlib and unfilter a pixel at a time.
#include <libdeflate.h>

#include <algorithm>
#include <array>
#include <memory>

#include "image/decoders.h"
#include "platform/large_bytes.h"

namespace smelt::decoders {
namespace {

constexpr uint8_t kPaeth = 4;
constexpr size_t kSlack = 8;  // pixels are loaded and stored four bytes at a time

/// The compiler's own vectors, since one pixel fits the baseline instructions of every CPU.
using Narrow = uint8_t __attribute__((vector_size(16)));
using Eight = uint8_t __attribute__((vector_size(8)));
using Wide = int16_t __attribute__((vector_size(16)));
using Words = uint32_t __attribute__((vector_size(16)));

Wide loadPixel(const uint8_t* at) {
  uint32_t pixel = 0;
  std::memcpy(&pixel, at, sizeof(pixel));
  const auto bytes = std::bit_cast<Narrow>(Words{pixel});
  return std::bit_cast<Wide>(
      __builtin_shufflevector(bytes, Narrow{}, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23));
}

void storePixel(Wide pixel, uint32_t alpha, uint8_t* at) {
  const auto packed = static_cast<uint32_t>(std::bit_cast<uint64_t>(__builtin_convertvector(pixel, Eight))) | alpha;
  std::memcpy(at, &packed, sizeof(packed));
}

Wide paeth(Wide left, Wide above, Wide corner) {
  const auto magnitude = [](Wide value) { return value > -value ? value : -value; };
  const Wide fromLeft = magnitude(above - corner);
  const Wide fromAbove = magnitude(left - corner);
  const Wide fromCorner = magnitude(left + (above - corner - corner));
  const Wide nearer = fromAbove < fromCorner ? fromAbove : fromCorner;
  return fromLeft > nearer ? (fromAbove > fromCorner ? corner : above) : left;
}

/// `above` and `out` are RGBA; `in` has `channels` bytes a pixel.
template <class Predict>
void unfilter(const uint8_t* in, size_t channels, const uint8_t* above, uint8_t* out, int width, Predict predict) {
  const uint32_t alpha = channels == 3 ? 0xFF000000 : 0;
  Wide left{};
  Wide corner{};
  for (int x = 0; x < width; ++x, in += channels, above += Image::kPixelBytes, out += Image::kPixelBytes) {
    const Wide up = loadPixel(above);
    left = (loadPixel(in) + predict(left, up, corner)) & 0xFF;
    corner = up;
    storePixel(left, alpha, out);
  }
}

bool unfilterRow(const uint8_t* in, size_t channels, const uint8_t* above, uint8_t* out, int width) {
  const auto with = [&](auto predict) { unfilter(in + 1, channels, above, out, width, predict); };
  switch (in[0]) {
    case 0: with([](Wide, Wide, Wide) { return Wide{}; }); return true;
    case 1: with([](Wide left, Wide, Wide) { return left; }); return true;
    case 2: with([](Wide, Wide up, Wide) { return up; }); return true;
    case 3: with([](Wide left, Wide up, Wide) { return (left + up) >> 1; }); return true;
    case kPaeth: with([](Wide left, Wide up, Wide corner) { return paeth(left, up, corner); }); return true;
    default: return false;
  }
}

Wide loadPixelPair(const uint8_t* first, const uint8_t* second) {
  std::array<uint32_t, 2> pixels{};
  std::memcpy(pixels.data(), first, sizeof(uint32_t));
  std::memcpy(&pixels[1], second, sizeof(uint32_t));
  const auto bytes = std::bit_cast<Narrow>(Words{pixels[0], pixels[1]});
  return std::bit_cast<Wide>(
      __builtin_shufflevector(bytes, Narrow{}, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23));
}

/// Each pixel of a Paeth row waits for the one to its left, and fills only half of a vector. So the other half does the
/// next row, one pixel behind. Its pixels go to `next`, since their own place may still hold the first row's input.
void unfilterPaethPair(const uint8_t* in, size_t channels, const uint8_t* above, uint8_t* out, uint8_t* next,
                       int width) {
  const uint32_t alpha = channels == 3 ? 0xFF000000 : 0;
  const uint8_t* inNext = in + 1 + channels * (width - 1);
  Wide left{};
  Wide corner{};
  for (int x = 0; x <= width; ++x, in += channels, inNext += channels) {
    // At either end, one half has no pixel of its own.
    const size_t at = Image::kPixelBytes * std::min(x, width - 1);
    const Wide up = __builtin_shufflevector(loadPixel(above + at), left, 0, 1, 2, 3, 8, 9, 10, 11);
    const Wide kept = x == 0 ? Wide{0xFF, 0xFF, 0xFF, 0xFF} : Wide{} + 0xFF;
    left = (loadPixelPair(in, inNext) + paeth(left, up, corner)) & kept;
    corner = up;
    const auto pixels = std::bit_cast<std::array<uint32_t, 2>>(__builtin_convertvector(left, Eight));
    const std::array<uint32_t, 2> whole{pixels[0] | alpha, pixels[1] | alpha};
    if (x < width) std::memcpy(out + at, whole.data(), sizeof(uint32_t));
    if (x > 0) std::memcpy(next + Image::kPixelBytes * (x - 1), &whole[1], sizeof(uint32_t));
  }
}

/// The IDAT chunks. Empty if the file is cut short or names a transparent colour.
std::vector<ByteView> dataChunks(ByteView bytes) {
  std::vector<ByteView> chunks;
  for (size_t at = 8; at + 12 <= bytes.size();) {
    const size_t length = bigEndian32(&bytes[at]);
    const std::string_view type = asText(bytes.subspan(at + 4, 4));
    if (length > bytes.size() - at - 12 || type == "tRNS") return {};
    if (type == "IEND") return chunks;
    if (type == "IDAT") chunks.push_back(bytes.subspan(at + 8, length));
    if (type == "IHDR" && libdeflate_crc32(0, &bytes[at + 4], length + 4) != bigEndian32(&bytes[at + 8 + length]))
      break;
    at += 12 + length;
  }
  return {};
}

bool inflate(const std::vector<ByteView>& chunks, std::span<uint8_t> out) {
  Bytes joined;
  if (chunks.size() > 1) {
    joined = largeBytes(chunks.back().data() + chunks.back().size() - chunks.front().data());
    auto end = joined.begin();
    for (const ByteView chunk : chunks) end = std::ranges::copy(chunk, end).out;
    joined.erase(end, joined.end());
  }
  const ByteView stream = chunks.size() > 1 ? joined : chunks.front();
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> decompressor(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  return decompressor && libdeflate_zlib_decompress(decompressor.get(), stream.data(), stream.size(), out.data(),
                                                    out.size(), nullptr) == LIBDEFLATE_SUCCESS;
}

}  // namespace

std::optional<Image> decodePlainPng(ByteView bytes) {
  const std::vector<ByteView> chunks = dataChunks(bytes);
  if (chunks.empty() || bytes.size() < 33) return std::nullopt;
  const uint8_t depth = bytes[24];
  const uint8_t colorType = bytes[25];
  if (depth != 8 || (colorType != 2 && colorType != 6) || (bytes[26] | bytes[27] | bytes[28]) != 0) return std::nullopt;

  const ClaimedSize size = pngSize(bytes);
  Image image{static_cast<int>(size.width), static_cast<int>(size.height), {}};
  const size_t channels = colorType == 2 ? 3 : 4;
  const size_t stride = 1 + channels * size.width;
  // The filtered rows go at the end of the image's own memory, where the finished pixels never catch up with them.
  const size_t end = std::max(stride, image.rowBytes()) * size.height + kSlack;
  image.pixels = largeBytes(end + kSlack);
  uint8_t* filtered = &image.pixels[end - stride * size.height];
  if (!inflate(chunks, std::span(filtered, stride * size.height))) return std::nullopt;

  const Bytes nothingAbove(image.rowBytes());
  Bytes nextRow(image.rowBytes());
  for (int y = 0; y < image.height; ++y) {
    const uint8_t* above = y == 0 ? nothingAbove.data() : image.at(0, y - 1);
    const uint8_t* row = filtered + stride * y;
    if (y + 1 < image.height && row[0] == kPaeth && row[stride] == kPaeth) {
      unfilterPaethPair(row + 1, channels, above, image.at(0, y), nextRow.data(), image.width);
      std::ranges::copy(nextRow, image.at(0, ++y));
    } else if (!unfilterRow(row, channels, above, image.at(0, y), image.width)) {
      return std::nullopt;
    }
  }
  image.pixels.resize(image.rowBytes() * size.height);
  return image;
}

}  // namespace smelt::decoders
