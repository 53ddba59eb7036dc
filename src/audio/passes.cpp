#include "audio/passes.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <mutex>
#include <numeric>

#include <ebur128.h>

namespace smelt::audio {
namespace {

double meanSquareOf(const Sound& sound, size_t first, size_t count) {
  const auto addSquare = [](double sum, double sample) { return sum + sample * sample; };
  return std::accumulate(sound.frame(first), sound.frame(first + count), 0.0, addSquare) / static_cast<double>(count);
}

}  // namespace

void mixToMono(Sound& sound) {
  const size_t frames = sound.frames();
  for (size_t i = 0; i < frames; ++i)
    sound.samples[i] = std::accumulate(sound.frame(i), sound.frame(i + 1), 0.0F) / static_cast<float>(sound.channels);
  sound.samples.resize(frames);
  sound.channels = 1;
}

void trimSilence(Sound& sound, float threshold) {
  const auto isHeard = [&](float sample) { return std::abs(sample) > threshold; };
  std::vector<float>& samples = sound.samples;
  size_t first = (std::ranges::find_if(samples, isHeard) - samples.begin()) / sound.channels;
  size_t end =
      sound.frames() - (std::find_if(samples.rbegin(), samples.rend(), isHeard) - samples.rbegin()) / sound.channels;
  if (first >= end) return;  // a file of silence is meant as a pause
  if (sound.loop) {
    first = std::min(first, sound.loop->start);
    end = std::max(end, sound.loop->end);
    sound.loop = Loop{sound.loop->start - first, sound.loop->end - first};
  }
  samples = {sound.frame(first), sound.frame(end)};
}

bool runsRound(const Sound& sound) {
  const size_t window = sound.rate / 50;
  if (sound.frames() < 4 * window) return false;
  const double start = meanSquareOf(sound, 0, window);
  const double end = meanSquareOf(sound, sound.frames() - window, window);
  constexpr double kTwelveDecibels = 16;
  return kTwelveDecibels * std::min(start, end) > std::max({start, end, meanSquareOf(sound, 0, sound.frames())});
}

float peakOf(const Sound& sound) {
  float peak = 0;
  for (const float sample : sound.samples) peak = std::max(peak, std::abs(sample));
  return peak;
}

std::optional<double> loudnessOf(const Sound& sound) {
  // libebur128 sets constants that all its meters share, and sets them again for each.
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  const std::unique_ptr<ebur128_state, void (*)(ebur128_state*)> meter(
      ebur128_init(sound.channels, sound.rate, EBUR128_MODE_I), [](ebur128_state* state) { ebur128_destroy(&state); });
  if (!meter) throw std::bad_alloc();
  ebur128_add_frames_float(meter.get(), sound.samples.data(), sound.frames());
  // The meter needs one block of 400 ms, so a shorter sound is followed by silence.
  const size_t block = sound.rate * 41 / 100;
  const size_t missing = block - std::min(block, sound.frames());
  ebur128_add_frames_float(meter.get(), std::vector<float>(missing * sound.channels).data(), missing);
  double loudness = 0;
  ebur128_loudness_global(meter.get(), &loudness);
  return std::isfinite(loudness) ? std::optional(loudness) : std::nullopt;
}

}  // namespace smelt::audio
