#include "font/tables.h"

#include <fmt/core.h>

#include "core/limits.h"
#include "font/font.h"

namespace smelt {

// HarfBuzz takes a table that is cut short for an empty one, and would make a font without those glyphs.
FontTables tablesOfFont(ByteView bytes) {
  using namespace std::string_view_literals;
  if (bytes.size() > limits::kFontBytes)
    throw Error("font.too-large", fmt::format("is larger than the limit of {} MiB", limits::kFontBytes >> 20));
  const std::string_view magic = asText(bytes).substr(0, 4);
  if (magic != "\0\1\0\0"sv && magic != "OTTO" && magic != "true")
    throw Error("font.unknown-format", bytes.empty() ? "the file is empty" : "this is not a TrueType or OpenType font");
  ByteReader reader(bytes, "font");
  reader.skip(4);
  uint32_t left = readBigEndian(reader, 2);
  reader.skip(6);
  FontTables tables;
  for (uint64_t total = 0; left > 0; --left) {
    const std::string_view tag = reader.text(4);
    reader.skip(4);
    const uint32_t start = readBigEndian(reader, 4);
    const uint32_t size = readBigEndian(reader, 4);
    if (const uint64_t end = uint64_t{start} + size; end > bytes.size()) {
      throw Error("font.truncated",
                  fmt::format("a table should reach to byte {}, but the file ends at {}", end, bytes.size()),
                  "The file is cut short. Copy it again.");
    }
    if ((total += size) > 2 * uint64_t{bytes.size()}) throw damagedFont("its tables overlap");
    tables.emplace(tag, bytes.subspan(start, size));
  }
  for (const char* tag : {"cmap", "head", "hhea", "hmtx", "maxp"}) {
    if (!tables.contains(tag)) throw damagedFont(fmt::format("it has no \"{}\" table", tag));
  }
  return tables;
}

}  // namespace smelt
