#include "formats/fbx/placement.h"

#include <glm/gtc/quaternion.hpp>

namespace smelt::fbx {

Placement::Placement(const Properties& node)
    : usesRotationSpace(node.integer("RotationActive", 1) != 0 && node.integer("RotationSpaceForLimitOnly", 0) == 0) {
  for (size_t part = 0; part < kPartCount; ++part) parts[part] = node.vector(kNames[part], glm::dvec3(part == kScale));
  // Order 6, "spheric", turns as XYZ does.
  const int64_t stored = node.integer("RotationOrder", 0);
  if (usesRotationSpace && stored > 0 && stored < 6) order = static_cast<RotationOrder>(stored);
}

FileTransform Placement::collapse() const {
  glm::dquat rotation = fromEuler(parts[kRotation], order);
  if (usesRotationSpace) {
    rotation = fromEuler(parts[kPreRotation], RotationOrder::Xyz) * rotation *
               glm::conjugate(fromEuler(parts[kPostRotation], RotationOrder::Xyz));
  }
  // The translation is where the node's origin ends up: scaled about one pivot, then turned about the other.
  const glm::dvec3 scaled = parts[kScalingOffset] + parts[kScalingPivot] * (1.0 - parts[kScale]);
  const glm::dvec3 turned =
      parts[kRotationOffset] + parts[kRotationPivot] + rotation * (scaled - parts[kRotationPivot]);
  return {parts[kTranslation] + turned, rotation, parts[kScale]};
}

glm::dmat4 geometricTransform(const Properties& node) {
  glm::dmat4 matrix = glm::mat4_cast(fromEuler(node.vector("GeometricRotation", glm::dvec3(0)), RotationOrder::Xyz));
  const glm::dvec3 scale = node.vector("GeometricScaling", glm::dvec3(1));
  for (int k = 0; k < 3; ++k) matrix[k] *= scale[k];
  matrix[3] = glm::dvec4(node.vector("GeometricTranslation", glm::dvec3(0)), 1);
  return matrix;
}

}  // namespace smelt::fbx
