#pragma once

#include "audio/settings.h"
#include "audio/sound.h"
#include "platform/bytes.h"

namespace smelt::audio {

struct BakedSound {
  Bytes bytes;
  int rate = 0;
  int channels = 0;
  uint64_t frames = 0;
  std::optional<Loop> loop = {};
  // Of what the encoder was given, and empty for silence.
  std::optional<double> peak = {};      // in dBFS
  std::optional<double> loudness = {};  // in LUFS
};

/// A pure function of its arguments. The format must not be Copy.
BakedSound bakeSound(Sound sound, const AudioSettings& settings, Report& report);

}  // namespace smelt::audio
