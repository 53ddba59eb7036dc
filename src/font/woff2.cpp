// Google's library for this format prints a line to standard error for each font, as Debian builds it.
#include <brotli/encode.h>

#include <utility>
#include "font/font.h"
#include "font/glyph_streams.h"
#include "font/tables.h"

namespace smelt {
namespace {

// The tags that the format knows by their number.
constexpr std::string_view kNumberedTags =
    "cmapheadhheahmtxmaxpnameOS/2postcvt fpgmglyflocaprepCFF VORGEBDTEBLCgasphdmxkernLTSHPCLTVDMXvheavmtxBASEGDEFGPOS"
    "GSUBEBSCJSTFMATHCBDTCBLCCOLRCPALSVG sbixacntavarbdatblocbslncvarfdscfeatfmtxfvargvarhstyjustlcarmortmorxopbdprop"
    "trakZapfSilfGlatGlocFeatSill";
constexpr size_t kUnnumberedTag = 63;
static_assert(kNumberedTags.size() == 4 * kUnnumberedTag);

void putTag(Bytes& directory, std::string_view tag) {
  size_t number = 0;
  while (number < kUnnumberedTag && kNumberedTags.substr(4 * number, 4) != tag) ++number;
  putBigEndian(directory, number, 1);
  if (number == kUnnumberedTag) directory.insert(directory.end(), tag.begin(), tag.end());
}

void putBase128(Bytes& directory, size_t value) {
  for (int shift = 28; shift > 0; shift -= 7) {
    if (value >> shift != 0) putBigEndian(directory, value >> shift | 0x80, 1);
  }
  putBigEndian(directory, value & 0x7F, 1);
}

Bytes packedWithBrotli(const Bytes& data) {
  // Its best would take a minute on a Chinese font, and saves a twentieth.
  constexpr size_t kLargeFontBytes = 2 << 20;
  size_t size = BrotliEncoderMaxCompressedSize(data.size());
  Bytes packed(size);
  if (!BrotliEncoderCompress(data.size() > kLargeFontBytes ? 9 : BROTLI_MAX_QUALITY, BROTLI_DEFAULT_WINDOW,
                             BROTLI_MODE_FONT, data.size(), data.data(), &size, packed.data()))
    throw std::bad_alloc();
  packed.resize(size);
  return packed;
}

}  // namespace

Bytes Font::toWoff2() const {
  constexpr size_t kFlagsAt = 16;
  constexpr size_t kLongOffsetsAt = 51;
  constexpr uint8_t kIsTransformed = 8;
  constexpr size_t kHeaderBytes = 48;
  FontTables tables = tablesOfFont(bytes_);
  tables.erase("DSIG");  // A signature cannot hold for the font that a decoder puts together.
  Bytes head = copyOf(tables["head"]);
  if (head.size() <= kLongOffsetsAt) throw damagedFont("its \"head\" table is cut short");
  if (tables.contains("glyf") != tables.contains("loca")) throw damagedFont("it has half of its outlines' tables");
  head[kFlagsAt] |= kIsTransformed;
  Bytes glyphs;
  if (tables.contains("glyf")) {
    const bool hasLongOffsets = std::exchange(head[kLongOffsetsAt], uint8_t{1}) != 0;
    glyphs = glyphStreamsOf(tables["glyf"], tables["loca"], hasLongOffsets, glyphCount());
  }
  tables["head"] = head;

  Bytes directory;
  Bytes data;
  size_t unpacked = 12;
  for (const auto& [tag, table] : tables) {
    const ByteView stored = tag == "glyf" ? ByteView(glyphs) : tag == "loca" ? ByteView() : table;
    const size_t size = tag == "loca" ? 4 * (glyphCount() + 1) : table.size();
    putTag(directory, tag);
    putBase128(directory, size);
    if (tag == "glyf" || tag == "loca") putBase128(directory, stored.size());
    data.insert(data.end(), stored.begin(), stored.end());
    unpacked += 16 + (size + 3) / 4 * 4;
  }
  const Bytes packed = packedWithBrotli(data);
  const size_t length = (kHeaderBytes + directory.size() + packed.size() + 3) / 4 * 4;
  Bytes file = copyOf(asBytes("wOF2"));
  file.insert(file.end(), bytes_.begin(), bytes_.begin() + 4);
  for (const size_t field : {length, tables.size() << 16, unpacked, packed.size(), size_t{1} << 16})
    putBigEndian(file, field, 4);
  file.resize(kHeaderBytes);
  file.insert(file.end(), directory.begin(), directory.end());
  file.insert(file.end(), packed.begin(), packed.end());
  file.resize(length);
  return file;
}

}  // namespace smelt
