#include "geometry/lightmap/stamp.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <glm/common.hpp>

namespace smelt::lightmap {
namespace {

class Canvas {
 public:
  Canvas(int width, int height) : width_(width), height_(height), cells_(static_cast<size_t>(width) * height) {}

  uint8_t* row(int y) { return &cells_[static_cast<size_t>(y) * width_]; }

  void fillTriangle(const std::array<glm::vec2, 3>& corners) {
    const auto [low, high] = std::minmax({corners[0].y, corners[1].y, corners[2].y});
    for (int y = cell(low, height_); y <= cell(high, height_); ++y) {
      // The triangle's extent within this row is that of its edges, cut to the row.
      float left = INFINITY;
      float right = -INFINITY;
      for (size_t k = 0; k < 3; ++k) {
        glm::vec2 a = corners[k];
        glm::vec2 b = corners[(k + 1) % 3];
        if (a.y > b.y) std::swap(a, b);
        const auto top = static_cast<float>(y);
        if (b.y < top - 1e-3f || a.y > top + 1.001f) continue;
        const auto xAt = [&](float at) { return a.x + (b.x - a.x) * (at - a.y) / (b.y - a.y); };
        const float first = a.y < top && b.y > top ? xAt(top) : a.x;
        const float second = b.y > top + 1 && a.y < top + 1 ? xAt(top + 1) : b.x;
        left = std::min({left, b.y <= top ? b.x : first, a.y >= top + 1 ? a.x : second});
        right = std::max({right, b.y <= top ? b.x : first, a.y >= top + 1 ? a.x : second});
      }
      if (left <= right) std::fill(row(y) + cell(left, width_), row(y) + cell(right, width_) + 1, 1);
    }
  }

  Stamp toStamp() {
    Stamp stamp{width_, height_};
    for (int y = 0; y < height_; ++y) {
      uint8_t* const end = row(y) + width_;
      for (uint8_t* at = row(y); (at = std::find(at, end, 1)) != end;) {
        const auto begin = static_cast<int>(at - row(y));
        at = std::find(at, end, 0);
        stamp.runs.push_back({y, begin, static_cast<int>(at - row(y))});
      }
    }
    return stamp;
  }

 private:
  static int cell(float at, int count) { return std::clamp(static_cast<int>(at), 0, count - 1); }

  int width_;
  int height_;
  std::vector<uint8_t> cells_;
};

}  // namespace

glm::vec2 turned(glm::vec2 uv, glm::vec2 extent, int quarters) {
  for (; quarters; --quarters) {
    uv = {extent.y - uv.y, uv.x};
    extent = {extent.y, extent.x};
  }
  return uv;
}

Stamp stampOf(const Chart& chart, float scale) {
  const glm::ivec2 size = glm::max(glm::ivec2(glm::ceil(chart.size * scale)), 1);
  Canvas canvas(size.x, size.y);
  for (size_t i = 0; i < chart.uvs.size(); i += 3) {
    canvas.fillTriangle({chart.uvs[i] * scale, chart.uvs[i + 1] * scale, chart.uvs[i + 2] * scale});
  }
  return canvas.toStamp();
}

Stamp turnedOnce(const Stamp& stamp) {
  Canvas canvas(stamp.height, stamp.width);
  for (const Run& run : stamp.runs) {
    for (int x = run.begin; x < run.end; ++x) canvas.row(x)[stamp.height - 1 - run.y] = 1;
  }
  return canvas.toStamp();
}

}  // namespace smelt::lightmap
