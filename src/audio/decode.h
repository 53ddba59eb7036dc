#pragma once

#include "audio/sound.h"
#include "core/report.h"
#include "platform/bytes.h"

namespace smelt::audio {

/// Reads WAV, AIFF or FLAC, by content. Empty for a file that is compressed with loss already, whatever its container.
/// Throws "audio.*".
std::optional<Sound> decodeSound(ByteView bytes, Report& report);

/// What the headers of an Ogg Vorbis or Ogg Opus file say.
struct OggFacts {
  int rate = 0;
  int channels = 0;
  uint64_t frames = 0;
  std::optional<Loop> loop;
};

/// Empty for anything else. Throws "audio.truncated".
std::optional<OggFacts> probeOgg(ByteView bytes);

}  // namespace smelt::audio
