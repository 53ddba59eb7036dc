#pragma once

#include <cstdint>

#include <glm/ext/quaternion_double.hpp>
#include <glm/vec3.hpp>

namespace smelt::fbx {

/// The axis that turns first comes first. The values are those of the "RotationOrder" property.
enum class RotationOrder : uint8_t { Xyz, Xzy, Yzx, Yxz, Zxy, Zyx };

glm::dquat fromEuler(const glm::dvec3& degrees, RotationOrder order);
glm::dvec3 toEuler(const glm::dquat& rotation, RotationOrder order);

}  // namespace smelt::fbx
