#include <algorithm>
#include <cmath>

#include <vorbis/vorbisenc.h>

#include "audio/encode.h"
#include "audio/ogg.h"

namespace smelt::audio {
namespace {

class VorbisEncoder {
 public:
  // A quality suits every rate and count of channels, where many bitrates are refused. Stereo at 44.1 kHz takes about
  // 64 kbit/s at quality 0, and twice that for each 0.4 more.
  VorbisEncoder(const Sound& sound, int bitrate) {
    const double asStereo = bitrate * (sound.channels == 1 ? 1.6 : 2.0 / sound.channels) *
                            std::sqrt(44'100.0 / std::min(sound.rate, 44'100));
    const double quality = std::clamp(0.4 * std::log2(asStereo / 64), -0.1, 1.0);
    vorbis_info_init(&info_);
    if (vorbis_encode_init_vbr(&info_, sound.channels, sound.rate, static_cast<float>(quality)) != 0)
      throw std::runtime_error("Vorbis refuses its settings");
    vorbis_analysis_init(&state_, &info_);
    vorbis_block_init(&state_, &block_);
  }
  VorbisEncoder(const VorbisEncoder&) = delete;
  ~VorbisEncoder() {
    vorbis_block_clear(&block_);
    vorbis_dsp_clear(&state_);
    vorbis_info_clear(&info_);
  }

  void writeHeaders(const std::optional<Loop>& loop) {
    vorbis_comment comments;
    vorbis_comment_init(&comments);
    for (const std::string& comment : commentsOfLoop(loop)) vorbis_comment_add(&comments, comment.c_str());
    std::array<ogg_packet, 3> headers{};
    vorbis_analysis_headerout(&state_, &comments, &headers[0], &headers[1], &headers[2]);
    vorbis_comment_clear(&comments);
    for (size_t i = 0; i < headers.size(); ++i) write(headers[i], i != 1);
  }

  /// No frames end the stream.
  void add(const float* frames, int count) {
    float** planes = vorbis_analysis_buffer(&state_, count);
    for (int c = 0; c < info_.channels; ++c) {
      const int channel = channelAtOggPlace(info_.channels, c);
      for (int i = 0; i < count; ++i) planes[c][i] = frames[i * info_.channels + channel];
    }
    vorbis_analysis_wrote(&state_, count);
    while (vorbis_analysis_blockout(&state_, &block_) == 1) {
      vorbis_analysis(&block_, nullptr);
      vorbis_bitrate_addblock(&block_);
      // As in Opus, the first page must not also be the one that trims the end.
      for (ogg_packet packet; vorbis_bitrate_flushpacket(&state_, &packet) == 1;) write(packet, ++packets_ == 2);
    }
  }

  Bytes take() { return ogg_.take(); }

 private:
  void write(const ogg_packet& packet, bool endsPage) {
    ogg_.add({packet.packet, static_cast<size_t>(packet.bytes)}, packet.granulepos, endsPage, packet.e_o_s != 0);
  }

  vorbis_info info_{};
  vorbis_dsp_state state_{};
  vorbis_block block_{};
  OggWriter ogg_;
  size_t packets_ = 0;
};

}  // namespace

Bytes encodeVorbis(const Sound& sound, int bitrate, const std::optional<Loop>& tagged) {
  constexpr size_t kFramesAtOnce = 4096;
  VorbisEncoder encoder(sound, bitrate);
  encoder.writeHeaders(tagged);
  for (size_t at = 0; at < sound.frames(); at += kFramesAtOnce)
    encoder.add(sound.frame(at), static_cast<int>(std::min(kFramesAtOnce, sound.frames() - at)));
  encoder.add(nullptr, 0);
  return encoder.take();
}

}  // namespace smelt::audio
