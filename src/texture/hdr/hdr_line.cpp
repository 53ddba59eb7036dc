#include "texture/hdr/hdr_line.h"

#include <algorithm>
#include <cmath>

#include <glm/geometric.hpp>

#include <utility>
#include "platform/parallel.h"

namespace smelt::hdr {
namespace {

glm::vec3 halfBitsOf(glm::vec3 light) {
  // A channel this far below its texel's brightest is not seen, yet its logarithm would take up most of the line.
  const float floor = std::min(std::max({light.r, light.g, light.b}), kLargestHalf) / 1024;
  for (int c = 0; c < 3; ++c) {
    const float value = std::clamp(light[c], floor, kLargestHalf);
    constexpr int32_t kBiasDifference = (127 - 15) << 23;
    light[c] = value < 0x1p-14F ? value * 0x1p24F
                                : static_cast<float>(std::bit_cast<int32_t>(value) - kBiasDifference) * 0x1p-13F;
  }
  return light;
}

// By power iteration, from grey, which most blocks vary along.
glm::vec3 principalAxisOf(const Texels& centred) {
  std::array<glm::vec3, 3> covariance{};
  for (const glm::vec3& texel : centred) {
    for (int c = 0; c < 3; ++c) covariance[c] += texel * texel[c];
  }
  glm::vec3 axis = glm::normalize(glm::vec3(0.9F, 1, 0.8F));
  for (int round = 0; round < 4; ++round) {
    const glm::vec3 next = covariance[0] * axis.r + covariance[1] * axis.g + covariance[2] * axis.b;
    if (glm::dot(next, next) < 1e-6F) break;
    axis = glm::normalize(next);
  }
  return axis;
}

}  // namespace

Bytes encodeBlocks(std::span<const glm::vec3> texels, int width, PackedBits (*encode)(Texels)) {
  Bytes blocks(texels.size());  // 16 bytes for 16 texels
  parallelFor(texels.size() / width / 4, [&](size_t row) {
    const size_t first = 4 * row * width;
    for (size_t x = 0; std::cmp_less(x, width); x += 4) {
      Texels block;
      for (size_t i = 0; i < block.size(); ++i) block[i] = halfBitsOf(texels[first + i / 4 * width + x + i % 4]);
      std::memcpy(&blocks[first + 4 * x], encode(block).words.data(), 16);
    }
  });
  return blocks;
}

Line fitLine(const Texels& texels) {
  glm::vec3 mean(0);
  for (const glm::vec3& texel : texels) mean += texel / 16.0F;
  Texels centred = texels;
  for (glm::vec3& texel : centred) texel -= mean;
  const glm::vec3 axis = principalAxisOf(centred);
  std::array<float, 16> places{};
  std::ranges::transform(centred, places.begin(), [&](glm::vec3 texel) { return glm::dot(texel, axis); });
  const auto [low, high] = std::ranges::minmax(places);
  if (high - low < 1) return {mean, mean};

  // The steps that the extremes give, and then the least-squares line through the texels at those steps.
  float meanStep = 0;
  for (float& place : places) {
    place = static_cast<float>(
        static_cast<int>(15 * (place - low) / (high - low) + 0.5F));  // NOLINT(bugprone-incorrect-roundings)
    meanStep += place / 16;
  }
  glm::vec3 slope(0);
  float variance = 0;
  for (size_t i = 0; i < places.size(); ++i) {
    slope += centred[i] * (places[i] - meanStep);
    variance += (places[i] - meanStep) * (places[i] - meanStep);
  }
  slope /= variance;
  return {mean - slope * meanStep, mean + slope * (15 - meanStep)};
}

Steps stepsAlong(const Line& line, const Texels& texels, const Steps& weights) {
  const glm::vec3 span = line[1] - line[0];
  const glm::vec3 scale = span * (64 / std::max(glm::dot(span, span), 1e-6F));
  Steps steps{};
  for (size_t i = 0; i < steps.size(); ++i) {
    const float place = std::clamp(glm::dot(texels[i] - line[0], scale), 0.0F, 64.0F);
    const int below = std::min(static_cast<int>(place * (15.0F / 64)), 14);
    steps[i] = below + (2 * place > static_cast<float>(weights[below] + weights[below + 1]) ? 1 : 0);
  }
  return steps;
}

}  // namespace smelt::hdr
