#pragma once

#include "audio/sound.h"
#include "platform/bytes.h"

namespace smelt::test {

/// 1 kHz at half of full scale, and in each further channel at half of the one before.
audio::Sound toneOf(int rate, int channels, size_t frames);

/// With its loop. The rate of an AIFF file must be a whole number.
Bytes wavOf(const audio::Sound& sound, int bits);
Bytes aiffOf(const audio::Sound& sound, int bits);

}  // namespace smelt::test
