#pragma once

#include <glm/ext/quaternion_float.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

/// The grids that meshopt's filters store values on. A pass rounds values to one of them, and the glTF writer
/// recognises which, so the Model needs no field for its precision.
namespace smelt {

/// The nearest multiple of `step`, a power of two, that also fits the exponential filter's 23 bits.
float roundToStep(float value, float step);
/// The greatest power of two that is at most `limit`, within the filter's range.
float stepWithin(float limit);

/// A direction unfolded onto a square whose coordinates run from -1 to 1.
glm::vec2 toOctahedral(const glm::vec3& direction);
glm::vec3 fromOctahedral(const glm::vec2& point);

/// The integer that stands for 1 among signed numbers of that many bits.
constexpr int unitOf(int bits) { return (1 << (bits - 1)) - 1; }

/// A rotation as three of its components, from which the fourth follows.
struct PackedRotation {
  glm::ivec3 others{0};
  int omitted = 3;  // x, y, z or w
  int bits = 16;
};
/// Omits the largest component, unless `omitted` names one.
PackedRotation packRotation(const glm::quat& rotation, int bits, int omitted = -1);
glm::quat unpackRotation(const PackedRotation& packed);

}  // namespace smelt
