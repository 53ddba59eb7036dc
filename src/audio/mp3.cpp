#include <algorithm>
#include <mutex>

#include <lame/lame.h>

#include "audio/encode.h"

namespace smelt::audio {

int mp3RateFor(int rate) {
  for (const int allowed : {8000, 11'025, 12'000, 16'000, 22'050, 24'000, 32'000, 44'100}) {
    if (allowed >= rate) return allowed;
  }
  return 48'000;
}

Bytes encodeMp3(const Sound& sound, int bitrate) {
  constexpr size_t kFramesAtOnce = 4096;
  // LAME fills tables that all its encoders share, and fills them again for each.
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  const std::unique_ptr<lame_global_flags, decltype(&lame_close)> owner(lame_init(), lame_close);
  lame_t lame = owner.get();
  if (!lame) throw std::bad_alloc();
  lame_set_num_channels(lame, sound.channels);
  lame_set_in_samplerate(lame, sound.rate);
  lame_set_out_samplerate(lame, sound.rate);
  lame_set_VBR(lame, vbr_abr);
  lame_set_VBR_mean_bitrate_kbps(lame, bitrate);
  if (lame_init_params(lame) < 0) throw std::runtime_error("LAME refuses its settings");

  Bytes file;
  Bytes piece(size_t{1} << 16);
  const auto room = static_cast<int>(piece.size());
  const auto keep = [&](int size) {
    if (size < 0) throw std::runtime_error("LAME fails");
    append(file, std::span(piece).first(size));
  };
  for (size_t at = 0; at < sound.frames(); at += kFramesAtOnce) {
    const auto count = static_cast<int>(std::min(kFramesAtOnce, sound.frames() - at));
    const float* frames = sound.frame(at);
    keep(sound.channels == 1 ? lame_encode_buffer_ieee_float(lame, frames, frames, count, piece.data(), room)
                             : lame_encode_buffer_interleaved_ieee_float(lame, frames, count, piece.data(), room));
  }
  keep(lame_encode_flush(lame, piece.data(), room));
  // The first frame was left blank for this tag, which tells a decoder how much to trim from each end.
  lame_get_lametag_frame(lame, file.data(), file.size());
  return file;
}

}  // namespace smelt::audio
