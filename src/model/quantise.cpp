#include "model/quantise.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <glm/geometric.hpp>
#include <glm/vec4.hpp>

namespace smelt {

float roundToStep(float value, float step) {
  if (!std::isfinite(value)) return value;
  if (std::abs(value) >= step * 0x1p22f) step = std::ldexp(1.0f, std::ilogb(value) - 22);
  // Adding zero removes a negative zero.
  return std::nearbyint(value / step) * step + 0.0f;
}

float stepWithin(float limit) {
  return std::ldexp(1.0f, std::ilogb(limit > 0x1p-90f ? std::min(limit, 0x1p90f) : 0x1p-90f));
}

glm::vec2 toOctahedral(const glm::vec3& direction) {
  const float sum = std::abs(direction.x) + std::abs(direction.y) + std::abs(direction.z);
  if (!std::isnormal(sum)) return {0, 0};
  const glm::vec3 on = direction / sum;
  if (on.z >= 0) return {on.x, on.y};
  return {std::copysign(1 - std::abs(on.y), on.x + 0.0f), std::copysign(1 - std::abs(on.x), on.y + 0.0f)};
}

glm::vec3 fromOctahedral(const glm::vec2& point) {
  const float z = 1 - std::abs(point.x) - std::abs(point.y);
  const float fold = std::min(z, 0.0f);
  return glm::normalize(glm::vec3(point.x - std::copysign(fold, point.x), point.y - std::copysign(fold, point.y), z));
}

PackedRotation packRotation(const glm::quat& rotation, int bits, int omitted) {
  glm::vec4 parts(rotation.x, rotation.y, rotation.z, rotation.w);
  parts = std::isnormal(glm::length(parts)) ? glm::normalize(parts) : glm::vec4(0, 0, 0, 1);
  if (omitted < 0) {
    omitted = 3;
    for (int k = 0; k < 3; ++k) omitted = std::abs(parts[k]) > std::abs(parts[omitted]) ? k : omitted;
  }
  PackedRotation packed{.omitted = omitted, .bits = bits};
  const float scale = std::copysign(std::numbers::sqrt2_v<float>, parts[omitted]);
  for (int k = 0; k < 3; ++k) {
    const float share = std::clamp(parts[(omitted + 1 + k) % 4] * scale, -1.0f, 1.0f);
    packed.others[k] = static_cast<int>(std::nearbyint(share * static_cast<float>(unitOf(bits))));
  }
  return packed;
}

glm::quat unpackRotation(const PackedRotation& packed) {
  const glm::vec3 others =
      glm::vec3(packed.others) / (std::numbers::sqrt2_v<float> * static_cast<float>(unitOf(packed.bits)));
  glm::vec4 parts;
  parts[packed.omitted] = std::sqrt(std::max(0.0f, 1 - glm::dot(others, others)));
  for (int k = 0; k < 3; ++k) parts[(packed.omitted + 1 + k) % 4] = others[k];
  return {parts.w, parts.x, parts.y, parts.z};
}

}  // namespace smelt
