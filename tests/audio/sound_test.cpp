#include <cmath>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "audio/bake.h"
#include "audio/decode.h"
#include "audio/passes.h"
#include "support/sounds.h"
#include "support/workspace.h"

namespace smelt::audio {
namespace {

using namespace test;

float largestDifference(const Sound& a, const Sound& b, size_t margin = 0) {
  float largest = 0;
  for (size_t i = margin; i + margin < a.samples.size(); ++i)
    largest = std::max(largest, std::abs(a.samples[i] - b.samples.at(i)));
  return largest;
}

Sound decoded(ByteView bytes) {
  Report report;
  return decodeSound(bytes, report).value_or(Sound());
}

BakedSound baked(const Sound& sound, const AudioSettings& settings) {
  Report report;
  return bakeSound(sound, settings, report);
}

RC_GTEST_PROP(Sound, WavAndAiffGiveTheirSamplesAndLoop, ()) {
  const int bits = *rc::gen::element(8, 16, 24, 32);
  Sound sound = toneOf(*rc::gen::inRange(4000, 200'000), *rc::gen::inRange(1, 9), *rc::gen::inRange(2, 200));
  if (*rc::gen::arbitrary<bool>()) sound.loop = Loop{*rc::gen::inRange<size_t>(0, sound.frames() - 1), sound.frames()};
  for (const Bytes& file : {wavOf(sound, bits), aiffOf(sound, bits)}) {
    const Sound read = decoded(file);
    RC_ASSERT(read.rate == sound.rate && read.channels == sound.channels && read.frames() == sound.frames());
    RC_ASSERT(read.loop == sound.loop);
    RC_ASSERT(largestDifference(sound, read) <= std::ldexp(1.0F, -bits));
  }
}

TEST(Sound, AFileThatIsCutShortIsRefused) {
  for (const Bytes& file : {wavOf(toneOf(8000, 2, 100), 16), aiffOf(toneOf(8000, 2, 100), 16),
                            readFile(checkout() / "tests/fuzz/seeds/sound/flac")}) {
    EXPECT_GT(decoded(file).frames(), 0U);
    for (size_t size = 0; size + 50 < file.size(); ++size)
      EXPECT_TRUE(errorOf([&] { decoded(std::span(file).first(size)); }).code.starts_with("audio.")) << size;
  }
}

TEST(Sound, AStreamedWavWithoutASizeIsReadToItsEnd) {
  Bytes file = wavOf(toneOf(8000, 1, 100), 16);
  std::fill_n(file.begin() + 40, 4, 0xFF);
  EXPECT_EQ(decoded(file).frames(), 100U);
}

TEST(Sound, ResamplingKeepsATone) {
  for (const int rate : {8000, 44'100, 96'000}) {
    const Sound result = resampled(toneOf(rate, 1, rate / 10), 48'000);
    EXPECT_EQ(result.frames(), 4800U);
    EXPECT_LT(largestDifference(result, toneOf(48'000, 1, 4800), 300), 1e-4);
  }
}

// By ITU-R BS.1770, 1 kHz at full scale in one channel measures -3.01.
TEST(Sound, LoudnessIsMeasuredAndReachedAsFarAsThePeakAllows) {
  const Sound tone = toneOf(48'000, 1, 24'000);
  EXPECT_EQ(baked(tone, {}).loudness, -9.0);
  EXPECT_EQ(baked(tone, {}).peak, -6.0);
  EXPECT_EQ(baked(tone, {.loudness = -23}).loudness, -23.0);
  EXPECT_EQ(baked(tone, {.loudness = 0}).peak, -1.0);
}

TEST(Sound, TrimmingMovesTheLoopAndMonoMixes) {
  Sound sound = toneOf(48'000, 2, 1000);
  sound.samples.insert(sound.samples.begin(), 998, 0);
  sound.samples.resize(6000);
  sound.loop = Loop{600, 2000};
  const BakedSound result = baked(sound, {.mono = true, .trimSilence = true});
  EXPECT_EQ(result.channels, 1);
  EXPECT_EQ(result.frames, 1500U);
  EXPECT_EQ(result.loop, (Loop{100, 1500}));
  EXPECT_EQ(result.peak, -8.5);
}

RC_GTEST_PROP(Sound, AnOggFileTellsItsExactLengthAndLoop, ()) {
  const Sound sound =
      toneOf(*rc::gen::element(8000, 44'100, 48'000), *rc::gen::element(1, 1, 2, 6), *rc::gen::inRange(1, 1500));
  const bool loops = *rc::gen::arbitrary<bool>();
  const AudioFormat format = *rc::gen::element(AudioFormat::Opus, AudioFormat::Vorbis);
  const BakedSound result = baked(sound, {.format = format, .loop = loops});
  const OggFacts facts = probeOgg(result.bytes).value_or(OggFacts());
  const size_t frames = (sound.frames() * facts.rate + sound.rate - 1) / sound.rate;
  RC_ASSERT(facts.frames == std::max<size_t>(frames, format == AudioFormat::Vorbis ? 1024 : 0));
  RC_ASSERT(facts.loop == (loops ? std::optional(Loop{0, frames}) : std::nullopt));
}

}  // namespace
}  // namespace smelt::audio

// libvorbis loses a few kB when it sets itself up for 5.1, and nothing outside it can free them.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" const char* __lsan_default_suppressions() { return "leak:vorbis_encode_setup_init"; }
