// Decoding is a fifth of a fast texture bake, so 8-bit RGB and RGBA files skip zlib and unfilter a pixel at a time.
//
// Inflating is the one step of a bake that runs on a single thread. libdeflate cannot hand out rows before it has
// ended, and zlib, which can, takes over twice as long: more than the other threads would win by starting early.
#include <libdeflate.h>

#include <algorithm>
#include <array>
#include <memory>

#include "image/decoders.h"
#include "platform/large_bytes.h"
#include "platform/parallel.h"

namespace smelt::decoders {
namespace {

constexpr uint8_t kPaeth = 4;
constexpr size_t kSlack = 8;  // pixels are loaded and stored four bytes at a time
constexpr int kBandRows = 64;
constexpr int kLeastColumnPixels = 1024;
constexpr int kMostColumns = 8;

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

/// A place in a row. `above` and `out` are RGBA, and `in` has `channels` bytes a pixel.
struct RowCursor {
  const uint8_t* in;
  const uint8_t* above;
  uint8_t* out;
  size_t channels;
  bool atEdge;

  RowCursor advanced(size_t pixels) const {
    return {in + channels * pixels, above + Image::kPixelBytes * pixels, out + Image::kPixelBytes * pixels, channels,
            atEdge && pixels == 0};
  }
  uint32_t alpha() const { return channels == 3 ? 0xFF000000 : 0; }
  Wide left() const { return atEdge ? Wide{} : loadPixel(out - Image::kPixelBytes); }
  Wide corner() const { return atEdge ? Wide{} : loadPixel(above - Image::kPixelBytes); }
};

template <class Predict>
void unfilter(RowCursor row, int width, Predict predict) {
  const uint32_t alpha = row.alpha();
  Wide left = row.left();
  Wide corner = row.corner();
  for (int x = 0; x < width; ++x, row = row.advanced(1)) {
    const Wide up = loadPixel(row.above);
    left = (loadPixel(row.in) + predict(left, up, corner)) & 0xFF;
    corner = up;
    storePixel(left, alpha, row.out);
  }
}

void unfilterRow(uint8_t filter, const RowCursor& row, int width) {
  switch (filter) {
    case 0: return unfilter(row, width, [](Wide, Wide, Wide) { return Wide{}; });
    case 1: return unfilter(row, width, [](Wide left, Wide, Wide) { return left; });
    case 2: return unfilter(row, width, [](Wide, Wide up, Wide) { return up; });
    case 3: return unfilter(row, width, [](Wide left, Wide up, Wide) { return (left + up) >> 1; });
    default: return unfilter(row, width, [](Wide left, Wide up, Wide corner) { return paeth(left, up, corner); });
  }
}

Wide paired(Wide first, Wide second) { return __builtin_shufflevector(first, second, 0, 1, 2, 3, 8, 9, 10, 11); }

/// Each pixel of a Paeth row waits for the one to its left, and fills only half of a vector. So the other half does the
/// next row, one pixel behind.
void unfilterPaethPair(RowCursor upper, RowCursor lower, int width) {
  const uint32_t alpha = upper.alpha();
  unfilterRow(kPaeth, upper, 1);
  upper = upper.advanced(1);
  Wide left = paired(upper.left(), lower.left());
  Wide corner = paired(upper.corner(), lower.corner());
  for (int x = 1; x < width; ++x, upper = upper.advanced(1), lower = lower.advanced(1)) {
    const Wide up = paired(loadPixel(upper.above), left);
    left = (paired(loadPixel(upper.in), loadPixel(lower.in)) + paeth(left, up, corner)) & 0xFF;
    corner = up;
    const auto pixels = std::bit_cast<std::array<uint32_t, 2>>(__builtin_convertvector(left, Eight));
    const std::array<uint32_t, 2> whole{pixels[0] | alpha, pixels[1] | alpha};
    std::memcpy(upper.out, whole.data(), sizeof(uint32_t));
    std::memcpy(lower.out, &whole[1], sizeof(uint32_t));
  }
  unfilterRow(kPaeth, lower, 1);
}

/// What the data inflates to: each row's filter, and then its differences.
struct FilteredRows {
  uint8_t* bytes;
  size_t channels;
  size_t stride;

  uint8_t filterOf(int y) const { return bytes[stride * y]; }
};

void unfilterTile(const FilteredRows& rows, const Bytes& nothingAbove, PixelRect tile, Image& image) {
  const auto rowAt = [&](int y) {
    const uint8_t* above = y == 0 ? nothingAbove.data() : image.at(0, y - 1);
    return RowCursor{rows.bytes + rows.stride * y + 1, above, image.at(0, y), rows.channels, true}.advanced(tile.x);
  };
  for (int y = tile.y, end = tile.y + tile.height; y < end; ++y) {
    if (y + 1 < end && rows.filterOf(y) == kPaeth && rows.filterOf(y + 1) == kPaeth) {
      unfilterPaethPair(rowAt(y), rowAt(y + 1), tile.width);
      ++y;
    } else {
      unfilterRow(rows.filterOf(y), rowAt(y), tile.width);
    }
  }
}

/// A pixel needs those above it and to its left. So each thread takes a column, one band behind the column before.
void unfilterInColumns(const FilteredRows& rows, int columns, Image& image) {
  const Bytes nothingAbove(image.rowBytes());
  const int bands = (image.height + kBandRows - 1) / kBandRows;
  for (int step = 0; step < bands + columns - 1; ++step) {
    parallelFor(columns, [&](size_t index) {
      const auto column = static_cast<int>(index);
      const int top = (step - column) * kBandRows;
      if (top < 0 || top >= image.height) return;
      const int left = image.width * column / columns;
      const int right = image.width * (column + 1) / columns;
      unfilterTile(rows, nothingAbove, {left, top, right - left, std::min(kBandRows, image.height - top)}, image);
    });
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
    reserveLarge(joined, chunks.back().data() + chunks.back().size() - chunks.front().data());
    for (const ByteView chunk : chunks) append(joined, chunk);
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
  const int columns = std::clamp(std::min(threadCount(), image.width / kLeastColumnPixels), 1, kMostColumns);
  // The filtered rows go at the end of the image's own memory, where the finished pixels never catch up with them.
  const size_t rowsInFlight = std::min(columns == 1 ? 2 : columns * kBandRows, image.height);
  const size_t end = std::max(stride, image.rowBytes()) * (size.height + rowsInFlight);
  image.pixels = largeBytes(end + kSlack);
  const FilteredRows rows{&image.pixels[end - stride * size.height], channels, stride};
  if (!inflate(chunks, std::span(rows.bytes, stride * size.height))) return std::nullopt;
  for (int y = 0; y < image.height; ++y) {
    if (rows.filterOf(y) > kPaeth) return std::nullopt;
  }
  unfilterInColumns(rows, columns, image);
  image.pixels.resize(image.rowBytes() * size.height);
  return image;
}

}  // namespace smelt::decoders
