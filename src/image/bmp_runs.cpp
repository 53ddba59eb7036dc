// BMP files with run lengths, which stb_image does not read. Their pixels are indices of 4 or 8 bits into a palette. A
// pair of bytes is a count and the indices to repeat, or a zero and a command.
#include <algorithm>
#include <array>

#include "core/byte_reader.h"
#include "image/decoders.h"

namespace smelt::decoders {
namespace {

constexpr size_t kBmpFileHeaderBytes = 14;

struct BmpInfo {
  uint32_t size;
  int32_t width;
  int32_t height;  // negative if the top row comes first
  uint16_t planes;
  uint16_t indexBits;
  uint32_t compression;
  std::array<uint32_t, 3> unused;
  uint32_t colorCount;
};

class BmpCanvas {
 public:
  BmpCanvas(ByteReader& reader, const BmpInfo& info, ClaimedSize size)
      : image_(Image::blank(static_cast<int>(size.width), static_cast<int>(size.height))), topFirst_(info.height < 0) {
    const uint32_t most = 1U << info.indexBits;
    palette_.fill({0, 0, 0, 255});
    for (uint32_t i = 0; i < (info.colorCount == 0 ? most : std::min(info.colorCount, most)); ++i) {
      const ByteView color = reader.take(4);
      palette_[i] = {color[2], color[1], color[0], 255};
    }
    // Pixels that the runs skip have the first colour.
    for (size_t at = 0; at < image_.pixels.size(); at += Image::kPixelBytes)
      std::ranges::copy(palette_[0], &image_.pixels[at]);
  }

  bool isFull() const { return y_ >= image_.height; }
  void put(int index) {
    if (x_ < image_.width) std::ranges::copy(palette_[index], image_.at(x_++, topFirst_ ? y_ : image_.height - 1 - y_));
  }
  void skip(int right, int up) {
    x_ = std::min(x_ + right, image_.width);
    y_ += up;
  }
  void endRow() { skip(-x_, 1); }
  Image take() { return std::move(image_); }

 private:
  Image image_;
  std::array<std::array<uint8_t, 4>, 256> palette_{};
  bool topFirst_;
  int x_ = 0;
  int y_ = 0;
};

}  // namespace

std::optional<Image> decodeRunLengthBmp(ByteView bytes) {
  enum Command : uint8_t { kEndRow, kEndImage, kSkip };
  if (bytes.size() < kBmpFileHeaderBytes + sizeof(BmpInfo)) return std::nullopt;
  ByteReader reader(bytes, "image");
  reader.seek(kBmpFileHeaderBytes - sizeof(uint32_t));
  const auto pixelsAt = reader.read<uint32_t>();
  const auto info = reader.read<BmpInfo>();
  const bool hasRuns = (info.compression == 1 && info.indexBits == 8) || (info.compression == 2 && info.indexBits == 4);
  if (info.size < sizeof(BmpInfo) || !hasRuns) return std::nullopt;

  // A file may skip most of its pixels, so only a vast claim on few bytes is refused before it is allocated.
  const ClaimedSize size = bmpSize(bytes);
  if (size.width * size.height / 4096 > bytes.size()) throw damaged("BMP", "it is truncated");
  reader.seek(kBmpFileHeaderBytes + info.size);
  BmpCanvas canvas(reader, info, size);
  const auto indexIn = [&](uint8_t byte, int i) {
    return info.indexBits == 8 ? byte : i % 2 == 0 ? byte >> 4 : byte & 15;
  };
  reader.seek(pixelsAt);
  while (!canvas.isFull()) {
    const ByteView pair = reader.take(2);
    for (int i = 0; i < pair[0]; ++i) canvas.put(indexIn(pair[1], i));
    if (pair[0] != 0) continue;
    if (pair[1] == kEndImage) break;
    if (pair[1] == kEndRow) {
      canvas.endRow();
    } else if (pair[1] == kSkip) {
      const ByteView steps = reader.take(2);
      canvas.skip(steps[0], steps[1]);
    } else {
      // Any other number counts indices that follow one by one, padded to a pair of bytes.
      const ByteView indices = reader.take(size_t{2} * ((pair[1] * info.indexBits + 15) / 16));
      for (int i = 0; i < pair[1]; ++i) canvas.put(indexIn(indices[i * info.indexBits / 8], i));
    }
  }
  return canvas.take();
}

}  // namespace smelt::decoders
