#pragma once

#include <span>

#include <glm/vec4.hpp>

#include "platform/bytes.h"

/// Puts values into the layouts of meshopt's filters. Each finds the coarsest grid of model/quantise.h that the values
/// lie on, so what a pass has rounded is stored without further loss.
namespace smelt::gltf {

/// Empty unless it is exact.
Bytes toExponentialFilter(std::span<const float> values, uint32_t components);

/// Four bytes for each direction, or four shorts. `w` is kept as a sign. Directions on no grid get 12 bits.
Bytes toOctahedralFilter(std::span<const glm::vec4> directions);

/// Four shorts for each of the quaternions. Those on no grid get 16 bits.
Bytes toQuaternionFilter(std::span<const float> values);

}  // namespace smelt::gltf
