#pragma once

#include <vector>

#include "geometry/lightmap/chart.h"

namespace smelt::lightmap {

/// A run of cells in one row.
struct Run {
  int y = 0;
  int begin = 0;
  int end = 0;
};

/// The cells that a shape touches, by row and then from the left.
struct Stamp {
  int width = 0;
  int height = 0;
  std::vector<Run> runs;
};

/// Where a UV in cells goes when a chart of that extent is turned by quarters.
glm::vec2 turned(glm::vec2 uv, glm::vec2 extent, int quarters);

/// Every cell that a triangle of the chart touches, at `scale` cells a metre.
Stamp stampOf(const Chart& chart, float scale);

/// Turned as by `turned`, with its width and height as the extent.
Stamp turnedOnce(const Stamp& stamp);

}  // namespace smelt::lightmap
