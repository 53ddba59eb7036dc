#pragma once

#include "sky/cubemap.h"

namespace smelt {

/// The side of the roughest level. A smaller one could not hold diffuse light, which is read from there too.
constexpr int kRoughestSize = 8;

/// The roughness of each level, from 0 to 1. Level L of N has the roughness r for which L / N = r (2 - r), as three.js
/// and Filament expect.
std::vector<double> roughnessOfLevels(int size);

/// The sky as mirrors of rising roughness show it, for image-based lighting. The first level is the sky itself, whose
/// size must be a power of two above kRoughestSize.
std::vector<Cubemap> prefilteredLevels(const Cubemap& sky);

}  // namespace smelt
