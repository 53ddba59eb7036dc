// Radiance's RGBE files (Ward, "Real Pixels", Graphics Gems II).
#include <algorithm>
#include <charconv>
#include <cmath>

#include <utility>
#include "core/byte_reader.h"
#include "core/text.h"
#include "sky/hdr_formats.h"

namespace smelt::hdr {
namespace {

using Rgbe = std::array<uint8_t, 4>;

struct RadianceHeader {
  HdrInfo info;
  bool isBottomUp = false;
  size_t size = 0;
};

RadianceHeader readRadianceHeader(ByteView bytes) {
  const std::string_view text = asText(bytes);
  RadianceHeader header;
  const auto nextLine = [&] {
    const size_t end = text.find('\n', header.size);
    if (end == text.npos) throw damagedHdr("its header has no end");
    const size_t start = std::exchange(header.size, end + 1);
    return trimmed(text.substr(start, end - start), " \r");
  };
  for (std::string_view line = nextLine(); !line.empty(); line = nextLine()) {
    if (line.starts_with("FORMAT=") && !line.ends_with("rle_rgbe")) throw damagedHdr("its colours are not RGB");
  }
  const std::string_view size = nextLine();
  const size_t across = size.find("+X");
  header.isBottomUp = size.starts_with("+Y");
  if (across == size.npos || !(header.isBottomUp || size.starts_with("-Y")))
    throw damagedHdr("its size is missing, or its rows are turned or mirrored");
  const auto numberAt = [&](size_t at) {
    const std::string_view digits = trimmed(size.substr(at), " ");
    int64_t number = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), number);
    return number;
  };
  header.info = checkedSize(numberAt(across + 2), numberAt(2));
  return header;
}

void readRgbeRow(ByteReader& reader, std::span<Rgbe> row) {
  const auto first = reader.read<Rgbe>();
  if (row.size() < 8 || first[0] != 2 || first[1] != 2 || first[2] >= 128) {
    row[0] = first;
    for (Rgbe& pixel : row.subspan(1)) pixel = reader.read<Rgbe>();
    return;
  }
  if (std::cmp_not_equal(first[2] << 8 | first[3], row.size()))
    throw damagedHdr("a row has another width than the image");
  for (size_t channel = 0; channel < first.size(); ++channel) {
    for (size_t x = 0; x < row.size();) {
      const auto code = reader.read<uint8_t>();
      const bool isRun = code > 128;
      const size_t count = isRun ? code - 128 : code;
      if (count == 0 || count > row.size() - x) throw damagedHdr("a run of pixels leaves its row");
      const ByteView values = reader.take(isRun ? 1 : count);
      for (size_t i = 0; i < count; ++i) row[x++][channel] = values[isRun ? 0 : i];
    }
  }
}

}  // namespace

HdrInfo probeRadiance(ByteView bytes) { return readRadianceHeader(bytes).info; }

HdrImage decodeRadiance(ByteView bytes) {
  const auto [info, isBottomUp, headerSize] = readRadianceHeader(bytes);
  ByteReader reader(bytes.subspan(headerSize), "hdr");
  std::array<float, 256> scales{};
  for (int exponent = 1; exponent < 256; ++exponent) scales[exponent] = std::ldexp(1.0F, exponent - 136);
  // The pixels grow row by row, so that a header which lies about the size costs nothing.
  HdrImage image{info.width, info.height};
  image.pixels.reserve(std::min(static_cast<size_t>(info.width) * info.height, bytes.size()));
  std::vector<Rgbe> row(info.width);
  for (int y = 0; y < info.height; ++y) {
    readRgbeRow(reader, row);
    if (isBottomUp) std::ranges::reverse(row);
    for (const auto& [red, green, blue, exponent] : row)
      image.pixels.push_back(glm::vec3(red, green, blue) * scales[exponent]);
  }
  if (isBottomUp) std::ranges::reverse(image.pixels);
  return image;
}

}  // namespace smelt::hdr
