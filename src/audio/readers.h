#pragma once

#include <span>
#include <string>

#include "audio/decode.h"

/// What decode.cpp asks of each format, and what those share.
namespace smelt::audio {

std::optional<Sound> readWav(ByteView bytes, Report& report);
std::optional<Sound> readAiff(ByteView bytes, Report& report);
Sound readFlac(ByteView bytes);

Error damagedSound(const std::string& cause);
Error truncatedSound(uint64_t promised, uint64_t found, std::string_view unit);

/// Throws unless smelt can hold a sound of that shape.
void checkShape(double rate, int64_t channels, uint64_t frames);

struct PcmLayout {
  int sampleBytes = 2;
  bool isFloat = false;
  bool isBigEndian = false;
  bool isUnsigned = false;
};

/// Whole frames of `data`.
Sound soundOfPcm(ByteView data, const PcmLayout& layout, double rate, int channels);

/// From Vorbis comments such as "LOOPSTART=4410", with LOOPLENGTH or LOOPEND, as many engines read them.
std::optional<Loop> loopOfComments(std::span<const std::string> comments, uint64_t frames);

}  // namespace smelt::audio
