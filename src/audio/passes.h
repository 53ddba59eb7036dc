#pragma once

#include "audio/sound.h"

namespace smelt::audio {

/// The mean of the channels.
void mixToMono(Sound& sound);

/// Cuts off the start and the end up to the first sample that is louder than `threshold`, but no part of the loop.
void trimSilence(Sound& sound, float threshold);

/// Whether the sound was evidently made to go round: it is about as loud at its end as at its start, and no quieter
/// there than it is on the whole.
bool runsRound(const Sound& sound);

/// The largest magnitude of any sample.
float peakOf(const Sound& sound);

/// Integrated loudness by EBU R 128, in LUFS. Empty for silence.
std::optional<double> loudnessOf(const Sound& sound);

/// At another rate, with its length rounded up to a whole frame. A loop stays seamless: it comes to a whole number of
/// frames too, for which the pitch moves by at most one frame in the loop's length.
Sound resampled(const Sound& sound, int rate);

}  // namespace smelt::audio
