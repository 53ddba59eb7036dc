// The chunks of an Aseprite file, as its published specification lays them out.
#include "image/aseprite_file.h"

#include <algorithm>
#include <numeric>

#include <utility>
#include "core/byte_reader.h"
#include "core/limits.h"
#include "image/codec.h"
#include "image/decoders.h"

namespace smelt {
namespace aseprite {
namespace {

constexpr size_t kHeaderBytes = 128;
constexpr size_t kMostTaggedFrames = 1 << 20;

struct Header {
  uint32_t fileSize;
  uint16_t magic;
  uint16_t frames;
  uint16_t width;
  uint16_t height;
  uint16_t depth;
  uint16_t flags;
  std::array<uint8_t, 12> unused;
  uint8_t transparentIndex;
};

// The sheet is about as wide as it is high.
int columnsFor(const Header& header) {
  int columns = 1;
  while (columns < header.frames && int64_t{columns} * columns * header.width < int64_t{header.frames} * header.height)
    ++columns;
  return columns;
}

class ChunkReader {
 public:
  ChunkReader(File& file, const Header& header) : file_(file), header_(header) {}

  void read(uint16_t type, ByteReader chunk) {
    switch (type) {
      case 0x0004: return readOldPalette(chunk, 255);
      case 0x0011: return readOldPalette(chunk, 63);
      case 0x2004: return readLayer(chunk);
      case 0x2005: return readCel(chunk);
      case 0x2018: return readTags(chunk);
      case 0x2019: return readPalette(chunk);
      case 0x2022: return readSlice(chunk);
      case 0x2023: return readTileset(chunk);
      default: return;
    }
  }

 private:
  static std::string_view readString(ByteReader& chunk) { return chunk.text(chunk.read<uint16_t>()); }

  void readOldPalette(ByteReader& chunk, int brightest) {
    uint8_t index = 0;
    for (auto packets = chunk.read<uint16_t>(); packets > 0 && !hasNewPalette_; --packets) {
      index += chunk.read<uint8_t>();
      const int count = chunk.read<uint8_t>();
      for (int i = 0; i < (count == 0 ? 256 : count); ++i) {
        Color& color = file_.palette[index++] = {0, 0, 0, 255};
        for (int c = 0; c < 3; ++c) color[c] = chunk.read<uint8_t>() * 255 / brightest;
      }
    }
  }

  // A later frame's palette would recolour the earlier frames too, so only the first frame's counts.
  void readPalette(ByteReader& chunk) {
    if (file_.cels.size() > 1) return;
    const auto [size, first, last, unused, alsoUnused] = chunk.read<std::array<uint32_t, 5>>();
    for (uint32_t i = first; i <= last && i < file_.palette.size(); ++i) {
      const bool hasName = (chunk.read<uint16_t>() & 1) != 0;
      file_.palette[i] = chunk.read<Color>();
      if (hasName) readString(chunk);
    }
    hasNewPalette_ = true;
  }

  void readLayer(ByteReader& chunk) {
    enum Flag : uint8_t { kVisible = 1, kBackground = 8, kReference = 64 };
    enum Type : uint8_t { kGroup = 1, kTilemap = 2 };
    const auto [flags, type, depth, width, height, blendMode] = chunk.read<std::array<uint16_t, 6>>();
    const int opacity = chunk.read<Color>()[0];
    readString(chunk);
    groupsShown_.resize(depth, true);
    const bool isShown = (flags & (kVisible | kReference)) == kVisible && (depth == 0 || groupsShown_.back());
    groupsShown_.push_back(isShown);
    file_.blendsGroups |= type == kGroup && (header_.flags & 2) != 0 && isShown && (blendMode != 0 || opacity != 255);
    file_.layers.push_back({isShown, (flags & kBackground) != 0, blendMode, (header_.flags & 1) != 0 ? opacity : 255,
                            type == kTilemap ? chunk.read<uint32_t>() : 0});
  }

  void readCel(ByteReader& chunk) {
    enum Type : uint8_t { kRaw, kLinked, kCompressed, kTilemap };
    Cel cel{chunk.read<uint16_t>(), chunk.read<int16_t>(), chunk.read<int16_t>(), chunk.read<uint8_t>()};
    const auto type = chunk.read<uint16_t>();
    cel.zIndex = chunk.read<int16_t>();
    chunk.skip(5);
    if (std::cmp_greater_equal(cel.layer, file_.layers.size()) || type > kTilemap)
      throw decoders::damaged("Aseprite", "a cel has no layer, or is of an unknown kind");
    if (type == kLinked) {
      const size_t frame = chunk.read<uint16_t>();
      if (frame >= file_.cels.size() || !file_.cels[frame].contains(cel.layer))
        throw decoders::damaged("Aseprite", "a cel is linked to one that is not there");
      cel.grid = file_.cels[frame][cel.layer].grid;
      cel.tiles = file_.cels[frame][cel.layer].tiles;
    } else {
      cel.grid = {chunk.read<uint16_t>(), chunk.read<uint16_t>(), {}, type != kRaw};
      if (type == kTilemap) {
        if (chunk.read<uint16_t>() != 32) throw decoders::damaged("Aseprite", "its tiles do not have 32 bits");
        cel.tiles = chunk.read<TileMasks>();
        chunk.skip(10);
      }
      cel.grid.data = chunk.take(chunk.remaining());
    }
    file_.cels.back()[cel.layer] = cel;
  }

  void readTags(ByteReader& chunk) {
    for (int left = chunk.read<std::array<uint16_t, 5>>()[0]; left > 0; --left) {
      const int first = chunk.read<uint16_t>();
      const int last = std::min<int>(chunk.read<uint16_t>(), header_.frames - 1);
      const auto direction = chunk.read<uint8_t>();
      AsepriteTimeline::Tag tag{{}, std::vector<int>(std::max(last - first + 1, 0)), chunk.read<uint16_t>()};
      chunk.skip(10);
      tag.name = readString(chunk);
      std::iota(tag.frames.begin(), tag.frames.end(), first);
      if ((direction & 1) != 0) std::ranges::reverse(tag.frames);
      for (int i = last - first - 1; (direction & 2) != 0 && i > 0; --i) tag.frames.push_back(tag.frames[i]);
      if ((taggedFrames_ += tag.frames.size()) > kMostTaggedFrames)
        throw decoders::damaged("Aseprite", "its tags hold over a million frames");
      if (!tag.frames.empty()) file_.timeline.tags.push_back(std::move(tag));
    }
  }

  void readSlice(ByteReader& chunk) {
    const auto [keys, flags, unused] = chunk.read<std::array<uint32_t, 3>>();
    file_.hasSlices |= flags != 2 || file_.timeline.pivot.has_value();
    if (keys == 0 || (flags & 2) == 0 || file_.timeline.pivot) return;
    readString(chunk);
    const auto [frame, x, y, width, height] = chunk.read<std::array<int32_t, 5>>();
    if ((flags & 1) != 0) chunk.skip(16);
    const auto [across, down] = chunk.read<std::array<int32_t, 2>>();
    file_.timeline.pivot = {int64_t{x} + across, int64_t{y} + down};
  }

  void readTileset(ByteReader& chunk) {
    const auto [id, flags, count] = chunk.read<std::array<uint32_t, 3>>();
    const auto [width, height] = chunk.read<std::array<uint16_t, 2>>();
    chunk.skip(16);
    readString(chunk);
    if ((flags & 1) != 0) chunk.skip(8);
    if ((flags & 2) == 0) return;  // it lies in another file
    if (width == 0 || height == 0 || uint64_t{count} * width * height > limits::kImagePixels)
      throw decoders::damaged("Aseprite", "a tileset is empty or too large");
    file_.tilesets[id] = {height, {width, static_cast<int>(count * height), chunk.take(chunk.read<uint32_t>())}};
  }

  File& file_;
  const Header& header_;
  bool hasNewPalette_ = false;
  size_t taggedFrames_ = 0;
  std::vector<bool> groupsShown_;
};

}  // namespace

File readFile(ByteView bytes) {
  ByteReader reader(bytes, "image");
  const auto header = reader.read<Header>();
  reader.seek(kHeaderBytes);
  if (header.depth != 8 && header.depth != 16 && header.depth != 32)
    throw decoders::damaged("Aseprite", "its colour depth is unknown");
  File file{header.width, header.height, header.depth / 8, header.transparentIndex};
  ChunkReader chunks(file, header);
  const int columns = columnsFor(header);
  // Each size includes its own four bytes.
  const auto takeSized = [](ByteReader& from) { return ByteReader(from.take(from.read<uint32_t>() - 4), "image"); };
  for (int i = 0; i < header.frames; ++i) {
    ByteReader frame = takeSized(reader);
    const auto [magic, oldCount, milliseconds, unused] = frame.read<std::array<uint16_t, 4>>();
    const auto count = frame.read<uint32_t>();
    if (magic != 0xF1FA) throw decoders::damaged("Aseprite", "a frame is not where it should be");
    file.timeline.frames.push_back(
        {{i % columns * file.width, i / columns * file.height, file.width, file.height}, milliseconds});
    file.cels.emplace_back();
    for (uint32_t left = count > 0 ? count : oldCount; left > 0; --left) {
      ByteReader chunk = takeSized(frame);
      const auto type = chunk.read<uint16_t>();
      chunks.read(type, chunk);
    }
  }
  return file;
}

}  // namespace aseprite

decoders::ClaimedSize decoders::asepriteSize(ByteView bytes) {
  const auto header = ByteReader(bytes, "image").read<aseprite::Header>();
  const uint64_t columns = aseprite::columnsFor(header);
  return {columns * header.width, (header.frames + columns - 1) / columns * header.height};
}

AsepriteTimeline readAsepriteTimeline(ByteView bytes) {
  if (probeImage(bytes).format != ImageFormat::Aseprite)
    throw decoders::damaged("Aseprite", "it is another kind of image");
  return aseprite::readFile(bytes).timeline;
}

}  // namespace smelt
