// OpenEXR, through tinyexr. That trusts much of a file's layout, so the header and the chunks are checked here first.
#include <algorithm>
#include <map>

#include <tinyexr.h>

#include <utility>
#include "core/byte_reader.h"
#include "core/text.h"
#include "sky/hdr_formats.h"

namespace smelt::hdr {
namespace {

constexpr uint32_t kTiledFlag = 0x200;
constexpr uint32_t kDeepOrMultipartFlags = 0x1800;
// By compression: none, RLE, ZIP by row, ZIP and PIZ, which can be decoded, and then PXR24, and two each of B44 and
// DWA.
constexpr std::array kRowsPerChunk{1, 1, 1, 16, 32, 16, 32, 32, 32, 256};
constexpr size_t kReadableCompressions = 5;

struct ExrLayout {
  HdrInfo info;
  int top = 0;
  int rowsPerChunk = 0;            // 0 if its chunks cannot be found
  std::array<uint32_t, 2> tile{};  // 0 for rows
  size_t headerSize = 0;
};

std::string_view readExrName(ByteReader& reader, ByteView bytes) {
  const std::string_view name = reader.text(asText(bytes.subspan(reader.position())).find('\0'));
  reader.skip(1);
  return name;
}

ExrLayout readExrLayout(ByteView bytes) {
  ByteReader reader(bytes, "hdr");
  const uint32_t flags = reader.read<std::array<uint32_t, 2>>()[1];
  std::map<std::string_view, ByteView> attributes;
  for (std::string_view name; !(name = readExrName(reader, bytes)).empty();) {
    readExrName(reader, bytes);  // its type
    if (!attributes.emplace(name, reader.take(reader.read<uint32_t>())).second)
      throw damagedHdr("its header repeats itself");
  }
  const auto [left, top, right, bottom] = ByteReader(attributes["dataWindow"], "hdr").read<std::array<int32_t, 4>>();
  ExrLayout layout{checkedSize(int64_t{right} - left + 1, int64_t{bottom} - top + 1), top};
  layout.headerSize = reader.position();
  const auto compression = ByteReader(attributes["compression"], "hdr").read<uint8_t>();
  if (compression < kRowsPerChunk.size() && (flags & kDeepOrMultipartFlags) == 0)
    layout.rowsPerChunk = kRowsPerChunk[compression];
  layout.info.isReadable = layout.rowsPerChunk > 0 && compression < kReadableCompressions;
  if ((flags & kTiledFlag) != 0 || attributes.contains("tiles")) {
    layout.tile = ByteReader(attributes["tiles"], "hdr").read<std::array<uint32_t, 2>>();
    const auto isSane = [](uint32_t side) { return side >= 1 && side <= 4096; };
    const ByteView tiles = attributes["tiles"];
    const bool hasKnownLevels = tiles.size() == 9 && (tiles[8] & 0xEC) == 0 && (tiles[8] & 3) != 3;
    if ((flags & kTiledFlag) == 0 || !std::ranges::all_of(layout.tile, isSane) || !hasKnownLevels)
      throw damagedHdr("its tiles make no sense");
  }
  // tinyexr ends the process over a type that it does not expect.
  if (layout.info.isReadable && attributes.contains("type") &&
      trimmed(asText(attributes["type"]), {"\0", 1}) != ((flags & kTiledFlag) != 0 ? "tiledimage" : "scanlineimage"))
    throw damagedHdr("its type does not fit its layout");

  constexpr size_t kMostChannels = 16;
  size_t count = 0;
  int colors = 0;
  ByteReader channels(attributes["channels"], "hdr");
  for (std::string_view name; !(name = readExrName(channels, attributes["channels"])).empty(); ++count) {
    const auto [type, isLinear, everyX, everyY] = channels.read<std::array<uint32_t, 4>>();
    const bool isFloat = type == TINYEXR_PIXELTYPE_HALF || type == TINYEXR_PIXELTYPE_FLOAT;
    layout.info.isReadable &= isFloat && everyX == 1 && everyY == 1 && count < kMostChannels;
    name.remove_prefix(name.rfind('.') + 1);
    colors += name == "R" || name == "G" || name == "B" ? 1 : 0;
  }
  if (count == 0) throw damagedHdr("it has no channels");
  layout.info.hasColor = colors >= 3;
  return layout;
}

// Each chunk of the largest level must lie in the file, and where the table says that it belongs.
void checkExrChunks(ByteView bytes, const ExrLayout& layout) {
  const auto countOf = [](size_t side, size_t step) { return (side + step - 1) / step; };
  const bool isTiled = layout.tile[0] > 0;
  const size_t columns = isTiled ? countOf(layout.info.width, layout.tile[0]) : 1;
  const size_t rows = countOf(layout.info.height, isTiled ? layout.tile[1] : layout.rowsPerChunk);
  ByteReader reader(bytes, "hdr");
  reader.seek(layout.headerSize);
  const std::vector<uint64_t> offsets = reader.readArray<uint64_t>(columns * rows);
  for (size_t i = 0; i < offsets.size(); ++i) {
    reader.seek(static_cast<size_t>(std::min<uint64_t>(offsets[i], SIZE_MAX)));
    const std::array<uint32_t, 4> place{static_cast<uint32_t>(i % columns), static_cast<uint32_t>(i / columns)};
    const bool isInPlace = isTiled
                               ? reader.read<std::array<uint32_t, 4>>() == place
                               : reader.read<int32_t>() == layout.top + static_cast<int64_t>(i) * layout.rowsPerChunk;
    if (!isInPlace || reader.take(reader.read<uint32_t>()).empty())
      throw damagedHdr("a chunk of pixels is out of place");
  }
}

struct ExrFile {
  ExrFile() {
    InitEXRHeader(&header);
    InitEXRImage(&image);
  }
  ExrFile(const ExrFile&) = delete;
  ~ExrFile() {
    FreeEXRImage(&image);
    FreeEXRHeader(&header);
  }

  void load(ByteView bytes) {
    EXRVersion version{};
    if (ParseEXRVersionFromMemory(&version, bytes.data(), bytes.size()) != TINYEXR_SUCCESS ||
        ParseEXRHeaderFromMemory(&header, &version, bytes.data(), bytes.size(), nullptr) != TINYEXR_SUCCESS) {
      throw damagedHdr("its header is not valid");
    }
    std::fill_n(header.requested_pixel_types, header.num_channels, TINYEXR_PIXELTYPE_FLOAT);
    // The order is only that of the chunks in the file, but tinyexr would turn the picture over for it.
    header.line_order = 0;
    header.chunk_count = 0;
    if (LoadEXRImageFromMemory(&image, &header, bytes.data(), bytes.size(), nullptr) != TINYEXR_SUCCESS) {
      InitEXRImage(&image);  // It has freed the planes, and still points at them.
      throw damagedHdr("its pixels cannot be decompressed");
    }
  }

  /// Renderers put their picture into a layer, as in "View.Combined.R". A file without that channel is grey, by its
  /// last: Y follows A.
  int channelNamed(std::string_view wanted) const {
    std::pair best{3, header.num_channels - 1};
    for (int index = 0; index < header.num_channels; ++index) {
      const std::string_view name = header.channels[index].name;
      if (name.substr(name.rfind('.') + 1) != wanted) continue;
      best = std::min(best, {name == wanted ? 0 : name.find("Combined") != name.npos ? 1 : 2, index});
    }
    return best.second;
  }

  EXRHeader header{};
  EXRImage image{};
};

}  // namespace

HdrInfo probeExr(ByteView bytes) {
  const ExrLayout layout = readExrLayout(bytes);
  if (layout.rowsPerChunk > 0) checkExrChunks(bytes, layout);
  return layout.info;
}

HdrImage decodeExr(ByteView bytes) {
  ExrFile file;
  file.load(bytes);
  HdrImage image{file.image.width, file.image.height};
  image.pixels.resize(static_cast<size_t>(image.width) * image.height);
  const auto copyPlanes = [&](unsigned char** planes, int left, int top, int width, int height) {
    for (int c = 0; c < 3; ++c) {
      const auto* plane =
          reinterpret_cast<const float*>(planes[file.channelNamed(std::string_view("RGB").substr(c, 1))]);
      for (size_t y = 0; std::cmp_less(y, std::min(height, image.height - top)); ++y) {
        for (int x = 0; x < std::min(width, image.width - left); ++x)
          image.pixels[(top + y) * image.width + left + x][c] = plane[y * width + x];
      }
    }
  };
  if (file.image.images) copyPlanes(file.image.images, 0, 0, image.width, image.height);
  const int across = file.header.tile_size_x;
  const int down = file.header.tile_size_y;
  for (const EXRTile& tile : std::span(file.image.tiles, file.image.num_tiles))
    copyPlanes(tile.images, tile.offset_x * across, tile.offset_y * down, across, down);
  return image;
}

}  // namespace smelt::hdr
