#include "audio/settings.h"

namespace smelt {

Settings declare(AudioSettings& it) {
  return {
      {.name = "format",
       .field = &it.format,
       .help = "What WAV, AIFF and FLAC become",
       .choices = {"opus", "vorbis", "mp3", "copy"}},
      {.name = "bitrate",
       .field = &it.bitrate,
       .help = "The mean kbit/s of all channels; by default by their count and rate",
       .min = 16,
       .max = 512},
      {.name = "mono", .field = &it.mono, .help = "Mix the channels into one"},
      {.name = "trimSilence", .field = &it.trimSilence, .help = "Cut silence off the start and the end"},
      {.name = "silenceLevel",
       .field = &it.silenceLevel,
       .help = "What counts as silence, in dBFS",
       .min = -120,
       .max = 0},
      {.name = "loudness",
       .field = &it.loudness,
       .help = "Bring it to so many LUFS, as far as its peak allows",
       .min = -70,
       .max = 0},
      {.name = "loop", .field = &it.loop, .help = "It loops as a whole, unless it has a start and an end"},
      {.name = "loopStart", .field = &it.loopStart, .help = "The loop's first sample in the source", .min = 0},
      {.name = "loopEnd", .field = &it.loopEnd, .help = "The sample of the source after the loop's last", .min = 1},
  };
}

}  // namespace smelt
