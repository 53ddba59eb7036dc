#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

#include "image/image.h"

namespace smelt {

/// A square of linear light with a depth buffer, and several samples to each pixel of the final picture.
/// Positions are in samples from the top left, and a greater Z is nearer.
class Canvas {
 public:
  static constexpr int kSamplesPerSide = 3;

  Canvas(int pixels, const glm::vec3& background);

  int side() const { return side_; }

  struct Sample {
    glm::vec3 color;
    float depth;
  };

  /// Calls `shade(sample, weights of the corners, depth)` for each sample in the triangle that nothing nearer hides.
  /// A sample on an edge that two triangles share belongs to just one.
  template <class Shade>
  void fillTriangle(const std::array<glm::vec3, 3>& corners, Shade&& shade);

  /// A line with round ends, over whatever is there. `width` is in pixels.
  void drawLine(const glm::vec2& from, const glm::vec2& to, float width, const glm::vec3& color);

  /// The mean of each pixel's samples, as sRGB.
  Image resolve() const;

 private:
  int side_;
  std::vector<Sample> samples_;
};

template <class Shade>
void Canvas::fillTriangle(const std::array<glm::vec3, 3>& corners, Shade&& shade) {
  // Whole numbers make the edge tests exact, so no cracks open between triangles.
  constexpr int64_t kUnit = 256;
  constexpr float kFarthest = 1 << 21;
  std::array<int64_t, 3> x{};
  std::array<int64_t, 3> y{};
  for (int k = 0; k < 3; ++k) {
    if (!(std::abs(corners[k].x) < kFarthest && std::abs(corners[k].y) < kFarthest)) return;
    x[k] = std::llround((corners[k].x - 0.5f) * kUnit);
    y[k] = std::llround((corners[k].y - 0.5f) * kUnit);
  }
  const int64_t signedArea = (x[1] - x[0]) * (y[2] - y[0]) - (y[1] - y[0]) * (x[2] - x[0]);
  if (signedArea == 0) return;
  const int64_t sign = signedArea < 0 ? -1 : 1;
  const float perArea = 1 / static_cast<float>(signedArea * sign);
  const int64_t left = std::max<int64_t>(0, (std::ranges::min(x) + kUnit - 1) / kUnit);
  const int64_t right = std::min<int64_t>(side_ - 1, std::ranges::max(x) / kUnit);
  const int64_t top = std::max<int64_t>(0, (std::ranges::min(y) + kUnit - 1) / kUnit);
  const int64_t bottom = std::min<int64_t>(side_ - 1, std::ranges::max(y) / kUnit);

  for (int64_t row = top; row <= bottom; ++row) {
    std::array<int64_t, 3> edge{};
    std::array<int64_t, 3> step{};
    for (int k = 0; k < 3; ++k) {
      const int from = (k + 1) % 3;
      const int64_t dx = (x[(k + 2) % 3] - x[from]) * sign;
      const int64_t dy = (y[(k + 2) % 3] - y[from]) * sign;
      const bool ownsEdge = dy < 0 || (dy == 0 && dx > 0);
      edge[k] = dx * (row * kUnit - y[from]) - dy * (left * kUnit - x[from]) - !ownsEdge;
      step[k] = -dy * kUnit;
    }
    for (int64_t column = left; column <= right; ++column) {
      if ((edge[0] | edge[1] | edge[2]) >= 0) {
        const glm::vec3 weights = glm::vec3(edge[0], edge[1], edge[2]) * perArea;
        const float depth =
            corners[0].z + weights.y * (corners[1].z - corners[0].z) + weights.z * (corners[2].z - corners[0].z);
        Sample& sample = samples_[static_cast<size_t>(row * side_ + column)];
        if (depth > sample.depth) shade(sample, weights, depth);
      }
      for (int k = 0; k < 3; ++k) edge[k] += step[k];
    }
  }
}

}  // namespace smelt
