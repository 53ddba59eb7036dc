#include "sky/lights.h"

#include <algorithm>

#include <glm/geometric.hpp>

namespace smelt {
namespace {

float luminanceOf(glm::vec3 color) { return glm::dot(color, {0.2126F, 0.7152F, 0.0722F}); }

}  // namespace

// Ramamoorthi and Hanrahan, "An Efficient Representation for Irradiance Environment Maps", 2001.
Harmonics harmonicsOf(const Cubemap& sky) {
  std::array<glm::dvec3, 9> sums{};
  for (size_t i = 0; i < sky.texels.size(); ++i) {
    const glm::dvec3 d = toWorld(sky.directionOf(i));
    const glm::dvec3 light = sky.texels[i] * sky.solidAngleOf(i);
    const std::array basis{0.282095,
                           0.488603 * d.y,
                           0.488603 * d.z,
                           0.488603 * d.x,
                           1.092548 * d.x * d.y,
                           1.092548 * d.y * d.z,
                           0.315392 * (3 * d.z * d.z - 1),
                           1.092548 * d.x * d.z,
                           0.546274 * (d.x * d.x - d.y * d.y)};
    for (size_t k = 0; k < sums.size(); ++k) sums[k] += basis[k] * light;
  }
  Harmonics harmonics;
  std::ranges::transform(sums, harmonics.begin(), [](glm::dvec3 sum) { return glm::vec3(sum); });
  return harmonics;
}

Sun sunOf(const Cubemap& sky) {
  constexpr float kCosineOfFiveDegrees = 0.99619F;
  // In a coarse mip, one hot texel cannot outshine a sun that covers several.
  Cubemap coarse = halvedCube(sky);
  while (coarse.size > 64) coarse = halvedCube(coarse);
  const glm::vec3 brightest =
      coarse.directionOf(std::ranges::max_element(coarse.texels, {}, luminanceOf) - coarse.texels.begin());
  glm::dvec3 centre(0);
  glm::dvec3 irradiance(0);
  double all = 0;
  for (size_t i = 0; i < sky.texels.size(); ++i) {
    const glm::vec3 direction = sky.directionOf(i);
    const glm::vec3 light = sky.texels[i] * sky.solidAngleOf(i);
    all += luminanceOf(light);
    if (glm::dot(direction, brightest) < kCosineOfFiveDegrees) continue;
    centre += direction * luminanceOf(light);
    irradiance += light;
  }
  if (glm::length(centre) == 0) return {};
  return {toWorld(glm::normalize(centre)), irradiance, static_cast<float>(luminanceOf(irradiance) / all)};
}

}  // namespace smelt
