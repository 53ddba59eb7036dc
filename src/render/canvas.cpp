#include "render/canvas.h"

#include <limits>

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "image/resample_kernel.h"

namespace smelt {

Canvas::Canvas(int pixels, const glm::vec3& background)
    : side_(pixels * kSamplesPerSide),
      samples_(static_cast<size_t>(side_) * side_, {background, -std::numeric_limits<float>::infinity()}) {}

void Canvas::drawLine(const glm::vec2& from, const glm::vec2& to, float width, const glm::vec3& color) {
  if (!std::isfinite(from.x + from.y + to.x + to.y)) return;
  const float radius = width * kSamplesPerSide / 2;
  const glm::ivec2 low = glm::clamp(glm::min(from, to) - radius, 0.0f, static_cast<float>(side_));
  const glm::ivec2 high = glm::clamp(glm::max(from, to) + radius + 1.0f, 0.0f, static_cast<float>(side_));
  const glm::vec2 along = to - from;
  const float length = std::max(glm::length(along), 1e-6f);
  for (int row = low.y; row < high.y; ++row) {
    for (int column = low.x; column < high.x;) {
      const glm::vec2 offset = glm::vec2(column, row) + 0.5f - from;
      const float share = std::clamp(glm::dot(offset, along) / (length * length), 0.0f, 1.0f);
      const float gap = glm::length(offset - along * share) - radius;
      if (gap <= 0) samples_[static_cast<size_t>(row) * side_ + column].color = color;
      column += static_cast<int>(std::clamp(gap, 1.0f, static_cast<float>(side_)));
    }
  }
}

Image Canvas::resolve() const {
  const TransferTables& srgb = transferTables(true);
  Image image = Image::blank(side_ / kSamplesPerSide, side_ / kSamplesPerSide);
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) {
      glm::vec3 sum(0);
      for (int k = 0; k < kSamplesPerSide * kSamplesPerSide; ++k) {
        const size_t row = static_cast<size_t>(y) * kSamplesPerSide + k / kSamplesPerSide;
        sum += glm::clamp(samples_[row * side_ + x * kSamplesPerSide + k % kSamplesPerSide].color, 0.0f, 1.0f);
      }
      sum *= static_cast<float>(TransferTables::kSteps) / (kSamplesPerSide * kSamplesPerSide);
      uint8_t* pixel = image.at(x, y);
      for (int k = 0; k < 3; ++k) pixel[k] = sum[k] > 0 ? srgb.toByte[std::lround(sum[k])] : 0;
      pixel[3] = 255;
    }
  }
  return image;
}

}  // namespace smelt
