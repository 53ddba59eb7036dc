#include <algorithm>
#include <cmath>
#include <exception>

#include <FLAC/stream_decoder.h>

#include "audio/readers.h"

namespace smelt::audio {
namespace {

// The state of libFLAC's callbacks. No exception may cross its frames, so the first is kept for later.
struct FlacReader {
  ByteView rest;
  Sound sound = {};
  uint64_t promisedFrames = 0;  // 0 if the encoder did not know
  std::vector<std::string> comments = {};
  bool isDamaged = false;
  std::exception_ptr failure = {};

  template <class Work>
  static bool guarded(void* self, Work work) {
    auto& reader = *static_cast<FlacReader*>(self);
    try {
      if (!reader.failure) work(reader);
    } catch (...) {
      reader.failure = std::current_exception();
    }
    return !reader.failure;
  }

  void takeMetadata(const FLAC__StreamMetadata& block) {
    if (block.type == FLAC__METADATA_TYPE_STREAMINFO && sound.samples.empty()) {
      const auto& info = block.data.stream_info;
      checkShape(info.sample_rate, info.channels, info.total_samples);
      sound = {static_cast<int>(info.sample_rate), static_cast<int>(info.channels)};
      promisedFrames = info.total_samples;
    } else if (block.type == FLAC__METADATA_TYPE_VORBIS_COMMENT) {
      for (const auto& entry : std::span(block.data.vorbis_comment.comments, block.data.vorbis_comment.num_comments))
        comments.emplace_back(asText({entry.entry, entry.length}));
    }
  }

  void takeBlock(const FLAC__FrameHeader& header, const FLAC__int32* const* channels) {
    if (static_cast<int>(header.channels) != sound.channels) throw damagedSound("its count of channels changes");
    checkShape(sound.rate, sound.channels, sound.frames() + header.blocksize);
    const float scale = std::ldexp(1.0F, 1 - static_cast<int>(header.bits_per_sample));
    for (size_t i = 0; i < header.blocksize; ++i) {
      for (int c = 0; c < sound.channels; ++c) sound.samples.push_back(static_cast<float>(channels[c][i]) * scale);
    }
  }
};

FLAC__StreamDecoderReadStatus readFlacBytes(const FLAC__StreamDecoder*, FLAC__byte* buffer, size_t* size, void* self) {
  ByteView& rest = static_cast<FlacReader*>(self)->rest;
  *size = std::min(*size, rest.size());
  std::ranges::copy(rest.first(*size), buffer);
  rest = rest.subspan(*size);
  return *size > 0 ? FLAC__STREAM_DECODER_READ_STATUS_CONTINUE : FLAC__STREAM_DECODER_READ_STATUS_END_OF_STREAM;
}

FLAC__StreamDecoderWriteStatus takeFlacBlock(const FLAC__StreamDecoder*, const FLAC__Frame* frame,
                                             const FLAC__int32* const* channels, void* self) {
  return FlacReader::guarded(self, [&](FlacReader& reader) { reader.takeBlock(frame->header, channels); })
             ? FLAC__STREAM_DECODER_WRITE_STATUS_CONTINUE
             : FLAC__STREAM_DECODER_WRITE_STATUS_ABORT;
}

void takeFlacMetadata(const FLAC__StreamDecoder*, const FLAC__StreamMetadata* block, void* self) {
  FlacReader::guarded(self, [&](FlacReader& reader) { reader.takeMetadata(*block); });
}

// A tag after the last sample also loses the decoder its place, and is no damage.
void noteFlacDamage(const FLAC__StreamDecoder*, FLAC__StreamDecoderErrorStatus, void* self) {
  auto& reader = *static_cast<FlacReader*>(self);
  reader.isDamaged |= reader.promisedFrames == 0 || reader.sound.frames() < reader.promisedFrames;
}

}  // namespace

Sound readFlac(ByteView bytes) {
  const std::unique_ptr<FLAC__StreamDecoder, decltype(&FLAC__stream_decoder_delete)> decoder(
      FLAC__stream_decoder_new(), FLAC__stream_decoder_delete);
  if (!decoder) throw std::bad_alloc();
  FlacReader reader{bytes};
  FLAC__stream_decoder_set_metadata_respond(decoder.get(), FLAC__METADATA_TYPE_VORBIS_COMMENT);
  FLAC__stream_decoder_init_stream(decoder.get(), readFlacBytes, nullptr, nullptr, nullptr, nullptr, takeFlacBlock,
                                   takeFlacMetadata, noteFlacDamage, &reader);
  FLAC__stream_decoder_process_until_end_of_stream(decoder.get());
  if (reader.failure) std::rethrow_exception(reader.failure);
  Sound& sound = reader.sound;
  if (sound.channels == 0) throw damagedSound("it has no header");
  if (sound.frames() < reader.promisedFrames) throw truncatedSound(reader.promisedFrames, sound.frames(), "samples");
  if (reader.isDamaged) throw damagedSound("a block of samples fails its checksum");
  sound.loop = loopOfComments(reader.comments, sound.frames());
  return std::move(sound);
}

}  // namespace smelt::audio
