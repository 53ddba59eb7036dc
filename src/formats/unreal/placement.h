#pragma once

#include <glm/ext/quaternion_double.hpp>

#include "formats/unreal/properties.h"
#include "model/model.h"

namespace smelt::unreal {

/// Where something of a level is, in glTF's space. It has the axes of a converted static mesh: Unreal's Y and Z are
/// exchanged.
struct Placement {
  glm::dvec3 translation{0};
  glm::dquat rotation{1, 0, 0, 0};
  glm::dvec3 scale{1};

  /// Places a child as Unreal does, where scales multiply axis by axis and nothing shears.
  Placement operator*(const Placement& child) const;
  /// This as seen from the position and rotation of `frame`, whose scale does not count.
  Transform within(const Placement& frame) const;
};

/// A Vector or a Rotator property, as it is stored.
glm::dvec3 readTriple(const Properties& owner, std::string_view name, const glm::dvec3& otherwise = {});

/// From centimetres, a rotator's pitch, yaw and roll in degrees, and a scale.
Placement placementOf(const glm::dvec3& location, const glm::dvec3& rotator, const glm::dvec3& scale = glm::dvec3(1));

/// From the properties of a Transform.
Placement placementOf(const Properties& transform);

/// From a matrix in Unreal's space.
Placement placementOf(const glm::dmat4& matrix);

}  // namespace smelt::unreal
