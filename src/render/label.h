#pragma once

#include <string_view>

#include "image/image.h"

namespace smelt {

constexpr int kLabelHeight = 12;

/// Writes one line of white text with its top left at (x, y), cut off after `width` pixels.
/// The font has only ASCII; any other character becomes a question mark.
void drawLabel(Image& image, std::string_view text, int x, int y, int width);

}  // namespace smelt
