#pragma once

#include "audio/sound.h"
#include "platform/bytes.h"

/// Each file decodes to exactly the frames of the sound, in a decoder that honours its format's trimming.
/// Bitrates are in kbit/s for all channels together, and are a mean: the encoders spend where it is heard.
namespace smelt::audio {

constexpr int kOpusRate = 48'000;

/// The sound must be at kOpusRate, and its loop gets a clean seam. `sourceRate` and `tagged` are only recorded.
Bytes encodeOpus(const Sound& sound, int bitrate, int sourceRate, const std::optional<Loop>& tagged);

Bytes encodeVorbis(const Sound& sound, int bitrate, const std::optional<Loop>& tagged);

/// The lowest rate of MP3 that loses nothing of `rate`, or its highest.
int mp3RateFor(int rate);
/// The sound must be at such a rate, with one or two channels.
Bytes encodeMp3(const Sound& sound, int bitrate);

}  // namespace smelt::audio
