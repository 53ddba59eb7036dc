// Ogg Opus (RFC 7845). A lossy codec errs differently on the two sides of a loop's seam, which is heard as a click. So
// the encoder hears the loop go round before the sound starts and after it ends, and gets many bits at the seam.
#include <algorithm>

#include <opus_multistream.h>

#include "audio/encode.h"
#include "audio/ogg.h"

namespace smelt::audio {
namespace {

constexpr int kPacketFrames = 960;
// The encoder's filter against DC takes about so many packets to settle. The decoder needs only the last of them.
constexpr int kWarmUpPackets = 16;
constexpr int kSeamBitsPerChannel = 256'000;
constexpr int kSeamReach = 240;  // in frames, which is twice the overlap of two packets

struct OpusLayout {
  int family = 0;
  int streams = 0;
  int coupled = 0;
  std::array<uint8_t, kMaxChannels> mapping{};
};

Bytes opusHeadOf(const Sound& sound, const OpusLayout& layout, int skipped, int sourceRate) {
  Bytes head = copyOf(asBytes("OpusHead\1"));
  appendValue<uint8_t>(head, sound.channels);
  appendValue<uint16_t>(head, skipped);
  appendValue<uint32_t>(head, sourceRate);
  appendValue<uint16_t>(head, 0);  // gain
  appendValue<uint8_t>(head, layout.family);
  if (layout.family == 0) return head;
  appendValue<uint8_t>(head, layout.streams);
  appendValue<uint8_t>(head, layout.coupled);
  append(head, std::span(layout.mapping).first(sound.channels));
  return head;
}

Bytes opusTagsOf(const std::optional<Loop>& loop) {
  Bytes tags = copyOf(asBytes("OpusTags"));
  const auto addText = [&](std::string_view text) {
    appendValue<uint32_t>(tags, text.size());
    append(tags, asBytes(text));
  };
  addText("smelt");
  const std::vector<std::string> comments = commentsOfLoop(loop);
  appendValue<uint32_t>(tags, comments.size());
  for (const std::string& comment : comments) addText(comment);
  return tags;
}

// `first` is the first frame that the packet decodes to.
bool touchesSeam(const Sound& sound, int64_t first) {
  const auto touches = [&](size_t seam) {
    const int64_t offset = static_cast<int64_t>(seam) - first;
    return offset > -kSeamReach && offset < kPacketFrames + kSeamReach;
  };
  return sound.loop && (touches(sound.loop->start) || touches(sound.loop->end));
}

}  // namespace

Bytes encodeOpus(const Sound& sound, int bitrate, int sourceRate, const std::optional<Loop>& tagged) {
  OpusLayout layout{sound.channels > 2 ? 1 : 0};
  const std::unique_ptr<OpusMSEncoder, decltype(&opus_multistream_encoder_destroy)> owner(
      opus_multistream_surround_encoder_create(kOpusRate, sound.channels, layout.family, &layout.streams,
                                               &layout.coupled, layout.mapping.data(), OPUS_APPLICATION_AUDIO, nullptr),
      opus_multistream_encoder_destroy);
  OpusMSEncoder* encoder = owner.get();
  if (!encoder) throw std::bad_alloc();
  // The speech coder keeps no waveform, which a seam relies on.
  opus_multistream_encoder_ctl(encoder, OPUS_SET_SIGNAL(OPUS_SIGNAL_MUSIC));
  opus_multistream_encoder_ctl(encoder, OPUS_SET_VBR_CONSTRAINT(0));
  opus_multistream_encoder_ctl(encoder, OPUS_SET_COMPLEXITY(10));
  opus_int32 delay = 0;
  opus_multistream_encoder_ctl(encoder, OPUS_GET_LOOKAHEAD(&delay));

  const bool isLedInto = sound.playedAt(-1) != nullptr;
  const int64_t firstKept = isLedInto ? -kPacketFrames : 0;
  const auto frames = static_cast<int64_t>(sound.frames());
  const auto skipped = static_cast<int>(delay - firstKept);
  OggWriter ogg;
  ogg.add(opusHeadOf(sound, layout, skipped, sourceRate), 0, true);
  ogg.add(opusTagsOf(tagged), 0, true);

  std::vector<float> input(size_t{kPacketFrames} * sound.channels);
  Bytes packet(size_t{1500} * sound.channels);
  for (int64_t first = kWarmUpPackets * firstKept; first - delay < frames; first += kPacketFrames) {
    for (int i = 0; i < kPacketFrames; ++i) {
      const float* frame = sound.playedAt(first + i);
      for (int c = 0; c < sound.channels; ++c)
        input[i * sound.channels + c] = frame ? frame[channelAtOggPlace(sound.channels, c)] : 0;
    }
    const int bits = touchesSeam(sound, first - delay) ? kSeamBitsPerChannel * sound.channels : 1000 * bitrate;
    opus_multistream_encoder_ctl(encoder, OPUS_SET_BITRATE(bits));
    // The first packets that are kept cannot lean on those that are not.
    opus_multistream_encoder_ctl(encoder, OPUS_SET_PREDICTION_DISABLED(isLedInto && first <= 0));
    const int size = opus_multistream_encode_float(encoder, input.data(), kPacketFrames, packet.data(),
                                                   static_cast<int>(packet.size()));
    if (size < 0) throw std::runtime_error(opus_strerror(size));
    const int64_t decoded = first + kPacketFrames - delay;
    // Players work out where a stream starts from its first page, which they cannot if that also trims its end.
    if (first >= firstKept)
      ogg.add(std::span(packet).first(size), skipped + std::min(decoded, frames), first == 0, decoded >= frames);
  }
  return ogg.take();
}

}  // namespace smelt::audio
