#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace smelt::audio {

constexpr int kMaxChannels = 8;
constexpr int kMinRate = 1000;
constexpr int kMaxRate = 768'000;

/// In frames, from `start` up to but not including `end`.
struct Loop {
  size_t start = 0;
  size_t end = 0;

  bool operator==(const Loop&) const = default;
};

/// Decoded sound. A frame holds one sample of each channel, in the order of WAV files, and full scale is 1.
struct Sound {
  int rate = 0;
  int channels = 0;
  std::vector<float> samples;
  std::optional<Loop> loop;

  size_t frames() const { return samples.size() / channels; }
  float* frame(size_t index) { return samples.data() + index * channels; }
  const float* frame(size_t index) const { return samples.data() + index * channels; }

  /// The frame that plays at `index`, which may lie before the start or past the end. There it is null for silence,
  /// unless a loop touches that edge and so leads round to its other end.
  const float* playedAt(int64_t index) const {
    const auto count = static_cast<int64_t>(frames());
    if (index >= 0 && index < count) return frame(static_cast<size_t>(index));
    if (!loop || (index < 0 ? loop->start > 0 : loop->end < frames())) return nullptr;
    const auto start = static_cast<int64_t>(loop->start);
    const auto length = static_cast<int64_t>(loop->end) - start;
    return frame(static_cast<size_t>(start + ((index - start) % length + length) % length));
  }
};

}  // namespace smelt::audio
