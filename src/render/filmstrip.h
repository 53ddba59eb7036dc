#pragma once

#include <span>
#include <string>
#include <vector>

#include "render/renderer.h"

namespace smelt {

struct Frame {
  const Renderer* renderer = nullptr;
  Pose pose;
  std::string label;
};

using Strip = std::vector<Frame>;

/// `count` frames at even steps from the clip's first key to its last, each labelled with the clip and the time.
Strip framesOf(const Renderer& renderer, const Clip& clip, int count);

/// Throws unless a sheet of that many frames stays within the limits for images.
void checkSheetSize(size_t columns, size_t rows, int pixels);

/// One row for each strip, with a label over each frame. In a row, the frames of one model share a scale and a
/// ground level, and the camera follows the model sideways.
Image drawFilmstrips(std::span<const Strip> strips, View view, const DrawOptions& options);

}  // namespace smelt
