#include "audio/decode.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <fmt/core.h>

#include "audio/readers.h"
#include "core/limits.h"
#include "core/text.h"

namespace smelt::audio {
namespace {

// Float files may rightly go past full scale, but not by 60 dB.
constexpr float kLoudestSample = 1000;

bool isLossyFile(std::string_view text) {
  const bool isMpegFrame = text.size() > 4 && text[0] == '\xFF' && (text[1] & 0xE0) == 0xE0;
  return isMpegFrame || text.starts_with("OggS") || (text.size() > 8 && text.substr(4, 4) == "ftyp");
}

// Taggers put one before FLAC and MP3 files alike. Its size is in four bytes of seven bits.
size_t sizeOfId3Tag(ByteView bytes) {
  constexpr size_t kHeaderBytes = 10;
  if (bytes.size() < kHeaderBytes || !asText(bytes).starts_with("ID3")) return 0;
  size_t size = 0;
  for (size_t i = 6; i < kHeaderBytes; ++i) size = size << 7 | (bytes[i] & 0x7F);
  return std::min(size + kHeaderBytes, bytes.size());
}

std::optional<Sound> readByContent(ByteView bytes, Report& report) {
  const size_t tag = sizeOfId3Tag(bytes);
  const std::string_view text = asText(bytes.subspan(tag));
  if (text.starts_with("RIFF") || text.starts_with("RF64")) return readWav(asBytes(text), report);
  if (text.starts_with("FORM")) return readAiff(asBytes(text), report);
  if (text.starts_with("fLaC")) return readFlac(asBytes(text));
  if (tag > 0 || isLossyFile(text)) return std::nullopt;
  throw Error("audio.unknown-format", bytes.empty() ? "the file is empty" : "this is not a sound that smelt reads",
              "Save it as WAV, AIFF or FLAC.");
}

}  // namespace

Error damagedSound(const std::string& cause) {
  return {"audio.damaged", fmt::format("cannot read this sound: {}", cause), "Export it again, as a 16-bit WAV file."};
}

Error truncatedSound(uint64_t promised, uint64_t found, std::string_view unit) {
  return {"audio.truncated", fmt::format("the sound should have {} {}, but ends after {}", promised, unit, found),
          "The file is cut short. Copy or export it again."};
}

void checkShape(double rate, int64_t channels, uint64_t frames) {
  if (!(rate >= kMinRate && rate <= kMaxRate)) throw damagedSound(fmt::format("it claims a rate of {} Hz", rate));
  if (channels < 1) throw damagedSound("it has no channels");
  // Opus takes it at 48 kHz, however low its own rate is.
  const double samples = static_cast<double>(frames) * static_cast<double>(channels) * std::max(1.0, 48'000 / rate);
  if (channels <= kMaxChannels && samples <= limits::kSoundSamples) return;
  throw Error("audio.too-large",
              fmt::format("it has {} channels of {} samples, and the limits are {} channels and {} samples in all",
                          channels, frames, kMaxChannels, limits::kSoundSamples),
              "Cut it into parts, or set \"audio\": {\"format\": \"copy\"}.");
}

Sound soundOfPcm(ByteView data, const PcmLayout& layout, double rate, int channels) {
  const size_t size = layout.sampleBytes;
  if (layout.isFloat ? size != 4 && size != 8 : size < 1 || size > 4)
    throw damagedSound(fmt::format("it claims samples of {} bytes", layout.sampleBytes));
  const size_t frames = data.size() / size / std::max(channels, 1);
  checkShape(rate, channels, frames);
  Sound sound{static_cast<int>(std::lround(rate)), channels, std::vector<float>(frames * channels)};
  const uint8_t* at = data.data();
  for (float& sample : sound.samples) {
    uint64_t bits = 0;
    for (size_t i = 0; i < size; ++i) bits = bits << 8 | at[layout.isBigEndian ? i : size - 1 - i];
    at += size;
    const auto word = static_cast<uint32_t>(bits);
    if (layout.isFloat) {
      sample = size == 4 ? std::bit_cast<float>(word) : static_cast<float>(std::bit_cast<double>(bits));
    } else {
      const uint32_t aligned = word << (32 - 8 * size) ^ (layout.isUnsigned ? 1U << 31 : 0);
      sample = static_cast<float>(static_cast<int32_t>(aligned)) * 0x1p-31F;
    }
  }
  return sound;
}

std::optional<Loop> loopOfComments(std::span<const std::string> comments, uint64_t frames) {
  const auto numberOf = [&](std::string_view key) -> std::optional<uint64_t> {
    for (const std::string& comment : comments) {
      std::string text = toLower(comment);
      std::erase(text, '_');
      uint32_t number = 0;
      const char* end = text.data() + text.size();
      if (!text.starts_with(key)) continue;
      const auto parsed = std::from_chars(text.data() + key.size(), end, number);
      if (parsed.ec == std::errc() && parsed.ptr == end) return number;
    }
    return std::nullopt;
  };
  const std::optional<uint64_t> start = numberOf("loopstart=");
  if (!start) return std::nullopt;
  const std::optional<uint64_t> length = numberOf("looplength=");
  const uint64_t end = length ? *start + *length : numberOf("loopend=").value_or(frames);
  return Loop{static_cast<size_t>(*start), static_cast<size_t>(end)};
}

std::optional<Sound> decodeSound(ByteView bytes, Report& report) {
  std::optional<Sound> sound = readByContent(bytes, report);
  if (!sound) return sound;
  size_t wild = 0;
  for (float& sample : sound->samples) {
    if (std::abs(sample) <= kLoudestSample) continue;
    sample = 0;
    ++wild;
  }
  if (wild > 0) report.warn("audio.not-finite", fmt::format("{} samples are no usable number, and are silenced", wild));
  if (std::optional<Loop>& loop = sound->loop; loop) {
    // Editors disagree on whether the end is the loop's last frame or the one after it.
    if (loop->end == sound->frames() + 1) --loop->end;
    if (loop->start < loop->end && loop->end <= sound->frames()) return sound;
    report.warn("audio.bad-loop",
                fmt::format("its loop from sample {} to {} does not lie within its {}, and is dropped", loop->start,
                            loop->end, sound->frames()));
    loop.reset();
  }
  return sound;
}

}  // namespace smelt::audio
