// AIFF and AIFF-C: chunks with big-endian sizes.
#include <cmath>
#include <map>

#include <fmt/core.h>

#include "audio/readers.h"
#include "core/big_endian.h"
#include "core/text.h"

namespace smelt::audio {
namespace {

// An 80-bit float, of whose mantissa the top half is plenty for a sample rate.
double readExtended(ByteReader& reader) {
  constexpr int kBias = 16383;
  const auto exponent = static_cast<int>(readBigEndian(reader, 2));
  const double mantissa = readBigEndian(reader, 4);
  reader.skip(4);
  return std::ldexp(mantissa, exponent - kBias - 31);
}

// The instrument's sustain loop, which names two markers.
std::optional<Loop> readSustainLoop(ByteReader instrument, ByteReader markers) {
  instrument.skip(8);
  if (readBigEndian(instrument, 2) == 0) return std::nullopt;
  std::map<uint32_t, size_t> positions;
  for (uint32_t left = readBigEndian(markers, 2); left > 0; --left) {
    const uint32_t id = readBigEndian(markers, 2);
    positions[id] = readBigEndian(markers, 4);
    const size_t paddedName = markers.read<uint8_t>() | 1;
    markers.skip(std::min(paddedName, markers.remaining()));
  }
  const size_t start = positions[readBigEndian(instrument, 2)];
  return Loop{start, positions[readBigEndian(instrument, 2)]};
}

}  // namespace

std::optional<Sound> readAiff(ByteView bytes, Report& report) {
  ByteReader reader(bytes, "audio");
  reader.skip(8);
  const std::string_view form = reader.text(4);
  if (form != "AIFF" && form != "AIFC") throw damagedSound("it is an IFF file, but no AIFF");
  std::map<std::string_view, ByteView> chunks;
  while (reader.remaining() >= 8) {
    const std::string_view id = reader.text(4);
    const size_t size = readBigEndian(reader, 4);
    const ByteView chunk = reader.take(std::min(size, reader.remaining()));
    if (id == "COMM" || id == "SSND" || id == "INST" || id == "MARK") chunks.emplace(id, chunk);
    if (size % 2 == 1 && !reader.atEnd()) reader.skip(1);
  }
  for (const char* id : {"COMM", "SSND"}) {
    if (!chunks.contains(id)) throw damagedSound(fmt::format("it has no \"{}\" chunk", id));
  }
  ByteReader common(chunks["COMM"], "audio");
  const auto channels = static_cast<int>(readBigEndian(common, 2));
  const uint32_t frames = readBigEndian(common, 4);
  PcmLayout layout{static_cast<int>(readBigEndian(common, 2) + 7) / 8};
  const double rate = readExtended(common);
  const std::string coding = form == "AIFC" ? toLower(common.text(4)) : "none";
  layout.isFloat = coding == "fl32" || coding == "fl64";
  layout.isUnsigned = coding == "raw ";
  layout.isBigEndian = coding != "sowt";
  if (layout.isFloat) layout.sampleBytes = coding == "fl32" ? 4 : 8;
  const bool isInteger = coding == "none" || coding == "twos" || coding == "in24" || coding == "in32";
  if (!isInteger && !layout.isFloat && !layout.isUnsigned && layout.isBigEndian) return std::nullopt;

  ByteReader data(chunks["SSND"], "audio");
  data.skip(readBigEndian(data, 4));
  data.skip(4);
  const uint64_t size = uint64_t{frames} * channels * layout.sampleBytes;
  if (size > data.remaining()) throw truncatedSound(size, data.remaining(), "bytes of samples");
  Sound sound = soundOfPcm(data.take(static_cast<size_t>(size)), layout, rate, channels);
  if (chunks.contains("INST") && chunks.contains("MARK") &&
      !ignoringErrors([&] { sound.loop = readSustainLoop({chunks["INST"], "audio"}, {chunks["MARK"], "audio"}); })) {
    report.warn("audio.bad-loop", "its loop cannot be read, and is dropped");
  }
  return sound;
}

}  // namespace smelt::audio
