#pragma once

#include "core/settings.h"

namespace smelt {

enum class AudioFormat : uint8_t { Opus, Vorbis, Mp3, Copy };

struct AudioSettings {
  AudioFormat format = AudioFormat::Opus;
  std::optional<int> bitrate;
  bool mono = false;
  bool trimSilence = false;
  double silenceLevel = -60;
  std::optional<double> loudness;
  bool loop = false;
  std::optional<int> loopStart;
  std::optional<int> loopEnd;
};

Settings declare(AudioSettings& settings);

}  // namespace smelt
