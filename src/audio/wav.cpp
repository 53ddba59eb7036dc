// WAV and its 64-bit form RF64 (EBU Tech 3306): chunks with little-endian sizes.
#include <fmt/core.h>

#include "audio/readers.h"
#include "core/byte_reader.h"

namespace smelt::audio {
namespace {

constexpr uint16_t kIntegerTag = 1;
constexpr uint16_t kFloatTag = 3;
constexpr uint16_t kExtensibleTag = 0xFFFE;
// A program that writes to a pipe cannot go back to fill in the size, and leaves one about this large.
constexpr uint32_t kUnknownSize = 0x7FFF0000;
// Some small generators count the header in with the samples.
constexpr size_t kMiscountedBytes = 44;

struct WavFormat {
  uint16_t tag;
  uint16_t channels;
  uint32_t rate;
  uint32_t bytesPerSecond;
  uint16_t frameBytes;
  uint16_t bits;
};

WavFormat readWavFormat(ByteReader chunk) {
  auto format = chunk.read<WavFormat>();
  if (format.tag != kExtensibleTag) return format;
  chunk.skip(8);
  format.tag = chunk.read<uint16_t>();  // the start of its GUID
  return format;
}

std::optional<Loop> readSamplerLoop(ByteReader chunk, Report& report) {
  if (chunk.remaining() < 60) return std::nullopt;
  chunk.skip(28);
  const auto count = chunk.read<uint32_t>();
  chunk.skip(8);
  const auto [direction, first, last] = chunk.read<std::array<uint32_t, 3>>();
  if (count == 0) return std::nullopt;
  if (count > 1 || direction != 0) report.note("audio.loops", "only its first loop is kept, and that plays forwards");
  return Loop{first, size_t{last} + 1};
}

}  // namespace

std::optional<Sound> readWav(ByteView bytes, Report& report) {
  ByteReader reader(bytes, "audio");
  reader.skip(8);
  if (reader.text(4) != "WAVE") throw damagedSound("it is a RIFF file, but no WAV");
  std::optional<WavFormat> format;
  std::optional<ByteView> data;
  std::optional<uint64_t> largeSize;
  std::optional<Loop> loop;
  while (reader.remaining() >= 8) {
    const std::string_view id = reader.text(4);
    uint64_t size = reader.read<uint32_t>();
    if (id == "data" && size >= kUnknownSize && size > reader.remaining())
      size = largeSize.value_or(reader.remaining());
    if (id == "data" && size > reader.remaining() + kMiscountedBytes)
      throw truncatedSound(size, reader.remaining(), "bytes of samples");
    const ByteView chunk = reader.take(static_cast<size_t>(std::min<uint64_t>(size, reader.remaining())));
    if (size % 2 == 1 && !reader.atEnd()) reader.skip(1);
    if (id == "fmt " && !format) format = readWavFormat({chunk, "audio"});
    if (id == "data" && !data) data = chunk;
    if (id == "smpl") loop = readSamplerLoop({chunk, "audio"}, report);
    if (id == "ds64") largeSize = ByteReader(chunk, "audio").read<std::array<uint64_t, 2>>()[1];
  }
  if (!format || !data) throw damagedSound(fmt::format("it has no \"{}\" chunk", format ? "data" : "fmt"));
  if (format->tag != kIntegerTag && format->tag != kFloatTag) return std::nullopt;
  const int sampleBytes = (format->bits + 7) / 8;
  // Samples of 24 bits may lie in four bytes each.
  const bool isPadded = sampleBytes == 3 && format->frameBytes == 4 * format->channels;
  Sound sound = soundOfPcm(*data, {isPadded ? 4 : sampleBytes, format->tag == kFloatTag, false, sampleBytes == 1},
                           format->rate, format->channels);
  sound.loop = loop;
  return sound;
}

}  // namespace smelt::audio
