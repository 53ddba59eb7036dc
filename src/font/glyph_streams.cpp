#include "font/glyph_streams.h"

#include <algorithm>
#include <array>

#include <utility>
#include "core/limits.h"
#include "font/font.h"
#include "font/tables.h"

namespace smelt {
namespace {

void putAll(Bytes& stream, ByteView bytes) { stream.insert(stream.end(), bytes.begin(), bytes.end()); }

// The format's 255UInt16.
void putShortCount(Bytes& stream, size_t count) {
  if (count < 253) return putBigEndian(stream, count, 1);
  if (count < 506) return putBigEndian(stream, 0xFF00 + count - 253, 2);
  if (count < 762) return putBigEndian(stream, 0xFE00 + count - 506, 2);
  putBigEndian(stream, 0xFD0000 + count, 3);
}

void markGlyph(Bytes& bits, size_t glyph) { bits[glyph / 8] |= 0x80 >> (glyph % 8); }

std::vector<int> readSteps(ByteReader& reader, const Bytes& flags, uint8_t isByte, uint8_t isSameOrPositive) {
  std::vector<int> steps;
  for (const uint8_t flag : flags) {
    if (flag & isByte) {
      steps.push_back(reader.read<uint8_t>() * (flag & isSameOrPositive ? 1 : -1));
    } else {
      steps.push_back(flag & isSameOrPositive ? 0 : static_cast<int16_t>(readBigEndian(reader, 2)));
    }
  }
  return steps;
}

std::pair<int, int> extentOfSteps(const std::vector<int>& steps) {
  std::pair extent{steps[0], steps[0]};
  int at = 0;
  for (const int step : steps) {
    at += step;
    extent = {std::min(extent.first, at), std::max(extent.second, at)};
  }
  return extent;
}

class GlyphStreams {
 public:
  explicit GlyphStreams(size_t count) : count_(count), boxes_((count + 31) / 32 * 4), overlaps_((count + 7) / 8) {}

  void add(size_t glyph, ByteView bytes) {
    ByteReader reader(bytes, "font");
    const int contours = bytes.empty() ? 0 : static_cast<int16_t>(readBigEndian(reader, 2));
    putBigEndian(contours_, contours < 0 ? 0xFFFF : contours, 2);
    if (contours == 0) return;
    const ByteView box = reader.take(8);
    if (contours < 0) addComposite(reader);
    if (contours < 0 || !std::ranges::equal(addOutline(glyph, reader, contours), box)) {
      markGlyph(boxes_, glyph);
      putAll(boxes_, box);
    }
    if (flags_.size() > limits::kFontBytes) throw damagedFont("its outlines have too many points");
  }

  Bytes join() const {
    const bool hasOverlaps = std::ranges::any_of(overlaps_, [](uint8_t bits) { return bits != 0; });
    const std::array streams{&contours_, &points_, &flags_, &steps_, &composites_, &boxes_, &instructions_};
    Bytes table;
    for (const size_t field : {size_t{0}, size_t{hasOverlaps}, count_, size_t{1}}) putBigEndian(table, field, 2);
    for (const Bytes* stream : streams) putBigEndian(table, stream->size(), 4);
    for (const Bytes* stream : streams) putAll(table, *stream);
    if (hasOverlaps) putAll(table, overlaps_);
    return table;
  }

 private:
  void addInstructions(ByteView instructions) {
    putShortCount(steps_, instructions.size());
    putAll(instructions_, instructions);
  }

  void addComposite(ByteReader& reader) {
    enum : uint16_t { Words = 1, Scale = 8, More = 0x20, TwoScales = 0x40, Matrix = 0x80, Instructions = 0x100 };
    uint32_t seen = 0;
    for (uint32_t flags = More; flags & More; seen |= flags) {
      flags = readBigEndian(reader, 2);
      putBigEndian(composites_, flags, 2);
      const size_t transform = flags & Scale ? 2 : flags & TwoScales ? 4 : flags & Matrix ? 8 : 0;
      putAll(composites_, reader.take(2 + (flags & Words ? 4 : 2) + transform));
    }
    if (seen & Instructions) addInstructions(reader.take(readBigEndian(reader, 2)));
  }

  // Returns the box that a decoder works out by itself.
  Bytes addOutline(size_t glyph, ByteReader& reader, int contours) {
    enum : uint8_t { OnCurve = 1, ByteX = 2, ByteY = 4, Repeats = 8, SameX = 0x10, SameY = 0x20, Overlaps = 0x40 };
    size_t total = 0;
    for (int i = 0; i < contours; ++i) {
      const size_t end = readBigEndian(reader, 2) + 1;
      if (end < total || end > 0xFFFF) throw damagedFont("the contours of a glyph are out of order");
      putShortCount(points_, end - std::exchange(total, end));
    }
    const ByteView instructions = reader.take(readBigEndian(reader, 2));
    Bytes flags;
    while (flags.size() < total) {
      const auto flag = reader.read<uint8_t>();
      flags.insert(flags.end(), 1 + (flag & Repeats ? reader.read<uint8_t>() : 0), flag);
    }
    flags.resize(total);
    const std::vector<int> xs = readSteps(reader, flags, ByteX, SameX);
    const std::vector<int> ys = readSteps(reader, flags, ByteY, SameY);
    for (size_t i = 0; i < total; ++i) flags_.push_back((flags[i] & OnCurve ? 0 : 0x80) + addStep(xs[i], ys[i]));
    addInstructions(instructions);
    if (flags[0] & Overlaps) markGlyph(overlaps_, glyph);

    const auto [left, right] = extentOfSteps(xs);
    const auto [bottom, top] = extentOfSteps(ys);
    Bytes box;
    for (const int side : {left, bottom, right, top}) putBigEndian(box, static_cast<uint16_t>(side), 2);
    return box;
  }

  // Returns the row of the format's table of triplets, which holds the signs and the high bits.
  size_t addStep(int stepX, int stepY) {
    const auto x = static_cast<size_t>(std::abs(stepX));
    const auto y = static_cast<size_t>(std::abs(stepY));
    const size_t signs = (stepX < 0 ? 0 : 1) + (stepY < 0 ? 0 : 2);
    const auto row = [&](size_t number, size_t bits, int size) {
      putBigEndian(steps_, bits, size);
      return number;
    };
    if (x == 0 && y < 1280) return row(y / 256 * 2 + signs / 2, y, 1);
    if (y == 0 && x < 1280) return row(10 + x / 256 * 2 + signs % 2, x, 1);
    if (x <= 64 && y <= 64)
      return row(20 + (x - 1) / 16 * 16 + (y - 1) / 16 * 4 + signs, (x - 1) % 16 * 16 + (y - 1) % 16, 1);
    if (x <= 768 && y <= 768)
      return row(84 + (x - 1) / 256 * 12 + (y - 1) / 256 * 4 + signs, (x - 1) % 256 * 256 + (y - 1) % 256, 2);
    return x < 4096 && y < 4096 ? row(120 + signs, x << 12 | y, 3) : row(124 + signs, x << 16 | y, 4);
  }

  size_t count_;
  Bytes contours_, points_, flags_, steps_, composites_, boxes_, instructions_, overlaps_;
};

}  // namespace

Bytes glyphStreamsOf(ByteView glyf, ByteView loca, bool hasLongOffsets, size_t glyphCount) {
  ByteReader offsets(loca, "font");
  const auto nextOffset = [&] { return hasLongOffsets ? readBigEndian(offsets, 4) : 2 * readBigEndian(offsets, 2); };
  GlyphStreams streams(glyphCount);
  size_t start = nextOffset();
  for (size_t glyph = 0; glyph < glyphCount; ++glyph) {
    const size_t end = nextOffset();
    if (end < start || end > glyf.size()) throw damagedFont("a glyph lies outside its table");
    streams.add(glyph, glyf.subspan(start, end - start));
    start = end;
  }
  return streams.join();
}

}  // namespace smelt
