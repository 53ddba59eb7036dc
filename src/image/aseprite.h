#pragma once

#include <optional>
#include <string>
#include <vector>

#include "image/image.h"

namespace smelt {

/// The animation in an Aseprite file. `decodeImage` gives its frames as one sheet.
struct AsepriteTimeline {
  struct Frame {
    PixelRect rect;  // on that sheet
    int milliseconds = 0;
  };

  struct Tag {
    std::string name;
    std::vector<int> frames;  // as they play, so there and back for ping-pong
    int repeats = 0;          // 0 for ever
  };

  std::vector<Frame> frames;
  std::vector<Tag> tags;
  /// Of its first slice that has one, in pixels of a frame.
  std::optional<std::pair<int64_t, int64_t>> pivot;
};

/// Throws as probeImage does.
AsepriteTimeline readAsepriteTimeline(ByteView bytes);

}  // namespace smelt
