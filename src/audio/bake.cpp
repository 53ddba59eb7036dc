#include "audio/bake.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "audio/encode.h"
#include "audio/passes.h"
#include "core/rounding.h"

namespace smelt::audio {
namespace {

// EBU R 128 leaves this much below full scale for what lies between the samples, and for a codec's error.
constexpr double kHighestPeak = -1;

float gainOf(double decibels) { return static_cast<float>(std::pow(10.0, decibels / 20)); }

double decibelsOf(float gain) { return 20 * std::log10(static_cast<double>(gain)); }

void applyLoopSettings(Sound& sound, const AudioSettings& settings) {
  if (!settings.loop && !settings.loopStart && !settings.loopEnd) return;
  Loop loop = sound.loop.value_or(Loop{0, sound.frames()});
  if (settings.loopStart) loop.start = *settings.loopStart;
  if (settings.loopEnd) loop.end = *settings.loopEnd;
  if (loop.start >= loop.end || loop.end > sound.frames()) {
    throw Error("settings.invalid", fmt::format("the loop from sample {} to {} does not lie within the sound's {}",
                                                loop.start, loop.end, sound.frames()));
  }
  sound.loop = loop;
}

void bringToLoudness(Sound& sound, double target, Report& report) {
  const std::optional<double> loudness = loudnessOf(sound);
  if (!loudness) return;
  // Rounded, so that the last bits of the measurement cannot reach the file.
  const double wanted = roundedTo(target - *loudness, 100);
  const double gain = std::min(wanted, std::max(0.0, kHighestPeak - decibelsOf(peakOf(sound))));
  if (gain < wanted - 0.1) {
    report.note("audio.too-quiet",
                fmt::format("reaches only {:.1f} LUFS, since more would clip its peak", *loudness + gain),
                "Compress it in a sound editor, or ask for less.");
  }
  const float factor = gainOf(gain);
  for (float& sample : sound.samples) sample *= factor;
}

// At these most listeners cannot tell the result from its source. A low rate has less to keep.
int defaultBitrateOf(const Sound& sound, AudioFormat format) {
  const double opus = sound.channels == 1 ? 64 : sound.channels == 2 ? 112 : 48 * sound.channels;
  const double factor = format == AudioFormat::Opus ? 1 : format == AudioFormat::Vorbis ? 1.15 : 1.4;
  return static_cast<int>(opus * factor * std::sqrt(std::min(sound.rate, 44'100) / 44'100.0));
}

int rateFor(AudioFormat format, int rate) {
  if (format == AudioFormat::Opus) return kOpusRate;
  return format == AudioFormat::Mp3 ? mp3RateFor(rate) : std::clamp(rate, 8000, 48'000);
}

}  // namespace

BakedSound bakeSound(Sound sound, const AudioSettings& settings, Report& report) {
  applyLoopSettings(sound, settings);
  if (settings.mono) mixToMono(sound);
  if (settings.trimSilence) trimSilence(sound, gainOf(settings.silenceLevel));
  if (settings.loudness) bringToLoudness(sound, *settings.loudness, report);
  if (settings.format == AudioFormat::Mp3 && sound.channels > 2) {
    throw Error("audio.channels", fmt::format("it has {} channels, and MP3 holds two", sound.channels),
                "Choose opus or vorbis, or set \"mono\".");
  }
  BakedSound baked{{}, rateFor(settings.format, sound.rate), sound.channels};
  if (const float peak = peakOf(sound); peak > 0) baked.peak = roundedTo(decibelsOf(peak), 10);
  if (const std::optional<double> loudness = loudnessOf(sound)) baked.loudness = roundedTo(*loudness, 10);

  // Few loops are marked as such, and a game may loop any sound.
  const bool isMarked = sound.loop.has_value();
  if (!isMarked && runsRound(sound)) sound.loop = Loop{0, sound.frames()};
  const int bitrate = settings.bitrate.value_or(defaultBitrateOf(sound, settings.format));
  const int sourceRate = sound.rate;
  if (sound.rate != baked.rate) sound = resampled(sound, baked.rate);
  // Chromium cannot decode a Vorbis file whose sound fits into its first two packets.
  constexpr size_t kShortestVorbis = 1024;
  if (settings.format == AudioFormat::Vorbis && sound.frames() < kShortestVorbis)
    sound.samples.resize(kShortestVorbis * sound.channels);
  baked.frames = sound.frames();
  if (isMarked) baked.loop = sound.loop;
  baked.bytes = settings.format == AudioFormat::Opus     ? encodeOpus(sound, bitrate, sourceRate, baked.loop)
                : settings.format == AudioFormat::Vorbis ? encodeVorbis(sound, bitrate, baked.loop)
                                                         : encodeMp3(sound, bitrate);
  return baked;
}

}  // namespace smelt::audio
