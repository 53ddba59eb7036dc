#pragma once

#include <string>

#include <ogg/ogg.h>

#include "audio/sound.h"
#include "platform/bytes.h"

namespace smelt::audio {

/// One logical stream of Ogg pages (RFC 3533).
class OggWriter {
 public:
  OggWriter();
  OggWriter(const OggWriter&) = delete;
  ~OggWriter();

  /// `granule` counts the frames up to the packet's end. Headers must end their page.
  void add(ByteView packet, int64_t granule, bool endsPage, bool isLast = false);
  Bytes take() { return std::move(file_); }

 private:
  ogg_stream_state stream_{};
  Bytes file_;
};

/// The channel of a Sound that Vorbis and Opus keep at `place`.
int channelAtOggPlace(int channels, int place);

/// LOOPSTART and LOOPLENGTH, for engines that look for them.
std::vector<std::string> commentsOfLoop(const std::optional<Loop>& loop);

}  // namespace smelt::audio
