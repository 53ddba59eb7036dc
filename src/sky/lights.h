#pragma once

#include <array>

#include "sky/cubemap.h"

/// A sky as the lights that an engine has anyway. Directions are the world's.
namespace smelt {

/// The radiance in three bands of real spherical harmonics, in the order 1, y, z, x, xy, yz, 3zz - 1, xz, xx - yy.
using Harmonics = std::array<glm::vec3, 9>;

Harmonics harmonicsOf(const Cubemap& sky);

struct Sun {
  glm::vec3 direction{0, 1, 0};  // towards it
  glm::vec3 irradiance{0};       // on a surface that faces it
  float share = 0;               // of all the sky's light; a few hundredths mean that there is no sun to speak of
};

/// The light from within five degrees of the brightest spot.
Sun sunOf(const Cubemap& sky);

}  // namespace smelt
