#include "support/sounds.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace smelt::test {
namespace {

struct ChunkWriter {
  bool isBigEndian;
  Bytes bytes = {};

  void add(int size, std::initializer_list<uint64_t> values) {
    for (const uint64_t value : values) {
      for (int i = 0; i < size; ++i) bytes.push_back(value >> 8 * (isBigEndian ? size - 1 - i : i));
    }
  }

  void addSamples(const audio::Sound& sound, int bits) {
    const int64_t middle = bits == 8 && !isBigEndian ? 128 : 0;
    for (const float sample : sound.samples)
      add(bits / 8, {static_cast<uint64_t>(middle + std::llround(std::ldexp(sample, bits - 1)))});
  }

  void chunk(std::string_view id, const std::function<void(ChunkWriter&)>& fill) {
    ChunkWriter inner{isBigEndian};
    fill(inner);
    append(bytes, asBytes(id));
    add(4, {inner.bytes.size()});
    append(bytes, inner.bytes);
    bytes.resize(roundUp(bytes.size(), 2));
  }
};

}  // namespace

audio::Sound toneOf(int rate, int channels, size_t frames) {
  audio::Sound sound{rate, channels};
  for (size_t i = 0; i < frames; ++i) {
    for (int c = 0; c < channels; ++c)
      sound.samples.push_back(
          static_cast<float>(std::ldexp(std::sin(2000 * std::numbers::pi * static_cast<double>(i) / rate), -1 - c)));
  }
  return sound;
}

Bytes wavOf(const audio::Sound& sound, int bits) {
  const uint64_t channels = sound.channels;
  const uint64_t rate = sound.rate;
  const uint64_t size = bits / 8;
  ChunkWriter file{false};
  file.chunk("RIFF", [&](ChunkWriter& riff) {
    append(riff.bytes, asBytes("WAVE"));
    riff.chunk("fmt ", [&](ChunkWriter& out) {
      out.add(2, {1, channels});
      out.add(4, {rate, rate * channels * size});
      out.add(2, {channels * size, 8 * size});
    });
    riff.chunk("data", [&](ChunkWriter& out) { out.addSamples(sound, bits); });
    if (const auto loop = sound.loop)
      riff.chunk("smpl", [&](ChunkWriter& out) {
        out.add(4, {0, 0, 0, 60, 0, 0, 0, 1, 0, 0, 0, loop->start, loop->end - 1, 0, 0});
      });
  });
  return file.bytes;
}

Bytes aiffOf(const audio::Sound& sound, int bits) {
  const uint64_t rate = sound.rate;
  ChunkWriter file{true};
  file.chunk("FORM", [&](ChunkWriter& form) {
    append(form.bytes, asBytes("AIFF"));
    form.chunk("COMM", [&](ChunkWriter& out) {
      out.add(2, {static_cast<uint64_t>(sound.channels), sound.frames() >> 16, sound.frames(),
                  static_cast<uint64_t>(bits), uint64_t{16382} + std::bit_width(rate)});
      out.add(8, {rate << std::countl_zero(rate)});
    });
    if (const auto loop = sound.loop) {
      form.chunk("MARK", [&](ChunkWriter& out) {
        out.add(2, {2, 7, loop->start >> 16, loop->start, 0x0141, 9, loop->end >> 16, loop->end, 0});
      });
      form.chunk("INST", [&](ChunkWriter& out) { out.add(2, {0, 0, 0, 0, 1, 7, 9, 0, 0, 0}); });
    }
    form.chunk("SSND", [&](ChunkWriter& out) {
      out.add(8, {0});
      out.addSamples(sound, bits);
    });
  });
  return file.bytes;
}

}  // namespace smelt::test
