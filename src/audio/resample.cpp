// Band-limited interpolation by a windowed sinc, read from a table (Smith and Gossett, "A flexible sampling-rate
// conversion method", 1984).
#include <algorithm>
#include <cmath>
#include <numbers>

#include "audio/passes.h"
#include "platform/parallel.h"

namespace smelt::audio {
namespace {

constexpr int kZeroCrossings = 32;  // on each side
constexpr int kTableSteps = 512;    // between two of them
// Of the lower Nyquist frequency. The window then has died away by that frequency itself.
constexpr double kCutoff = 0.94;

const std::vector<float>& sincTable() {
  static const std::vector<float> kTable = [] {
    std::vector<float> table(kZeroCrossings * kTableSteps + 2);
    table[0] = 1;
    for (int i = 1; i < kZeroCrossings * kTableSteps; ++i) {
      const double x = std::numbers::pi * i / kTableSteps;
      const double blackman = 0.42 + 0.5 * std::cos(x / kZeroCrossings) + 0.08 * std::cos(2 * x / kZeroCrossings);
      table[i] = static_cast<float>(blackman * std::sin(x) / x);
    }
    return table;
  }();
  return kTable;
}

// `width` is the kernel's bandwidth, as a share of the source's.
void interpolate(const Sound& sound, double position, double width, float* out) {
  const std::vector<float>& table = sincTable();
  const double reach = kZeroCrossings / width;
  const auto last = static_cast<int64_t>(std::floor(position + reach));
  for (auto i = static_cast<int64_t>(std::ceil(position - reach)); i <= last; ++i) {
    const float* frame = sound.playedAt(i);
    if (!frame) continue;
    const auto place = static_cast<float>(std::abs(static_cast<double>(i) - position) * width * kTableSteps);
    const auto below = static_cast<int>(place);
    const float weight = table[below] + (place - static_cast<float>(below)) * (table[below + 1] - table[below]);
    for (int c = 0; c < sound.channels; ++c) out[c] += weight * frame[c];
  }
  for (int c = 0; c < sound.channels; ++c) out[c] *= static_cast<float>(width);
}

}  // namespace

Sound resampled(const Sound& sound, int rate) {
  const auto scaled = [&](size_t frames) {
    return static_cast<size_t>((uint64_t{frames} * rate + sound.rate - 1) / sound.rate);
  };
  Sound result{rate, sound.channels, std::vector<float>(scaled(sound.frames()) * sound.channels)};
  // Each part is stretched onto its own whole frames: what comes before the loop, the loop, and the rest.
  std::array<size_t, 4> from{0, 0, sound.frames(), sound.frames()};
  if (sound.loop) from = {0, sound.loop->start, sound.loop->end, sound.frames()};
  std::array<size_t, 4> to{};
  std::ranges::transform(from, to.begin(), scaled);
  if (sound.loop && to[1] < to[2]) result.loop = Loop{to[1], to[2]};
  const double width = kCutoff * std::min(1.0, static_cast<double>(rate) / sound.rate);

  constexpr size_t kFramesPerTask = 16384;
  parallelFor((result.frames() + kFramesPerTask - 1) / kFramesPerTask, [&](size_t task) {
    for (size_t i = task * kFramesPerTask; i < std::min(result.frames(), (task + 1) * kFramesPerTask); ++i) {
      const size_t part = i < to[1] ? 0 : i < to[2] ? 1 : 2;
      const double step =
          sound.loop ? static_cast<double>(from[part + 1] - from[part]) / static_cast<double>(to[part + 1] - to[part])
                     : static_cast<double>(sound.rate) / rate;
      interpolate(sound, static_cast<double>(from[part]) + static_cast<double>(i - to[part]) * step, width,
                  result.frame(i));
    }
  });
  return result;
}

}  // namespace smelt::audio
