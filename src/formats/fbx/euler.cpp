#include "formats/fbx/euler.h"

#include <array>

#include <glm/gtc/quaternion.hpp>

namespace smelt::fbx {
namespace {

std::array<int, 3> axesOf(RotationOrder order) {
  constexpr std::array<int, 3> kAxes[] = {{0, 1, 2}, {0, 2, 1}, {1, 2, 0}, {1, 0, 2}, {2, 0, 1}, {2, 1, 0}};
  return kAxes[static_cast<int>(order)];
}

}  // namespace

glm::dquat fromEuler(const glm::dvec3& degrees, RotationOrder order) {
  glm::dquat rotation(1, 0, 0, 0);
  for (const int axis : axesOf(order)) {
    if (degrees[axis] == 0) continue;
    glm::dvec3 direction(0);
    direction[axis] = 1;
    rotation = glm::angleAxis(glm::radians(degrees[axis]), direction) * rotation;
  }
  return rotation;
}

glm::dvec3 toEuler(const glm::dquat& rotation, RotationOrder order) {
  const auto [first, second, third] = axesOf(order);
  const double parity = (first + 1) % 3 == second ? 1 : -1;
  const glm::dmat3 m = glm::mat3_cast(rotation);
  const double cosine = std::hypot(m[first][first], m[first][second]);
  glm::dvec3 radians(0);
  radians[second] = std::atan2(-parity * m[first][third], cosine);
  if (cosine > 1e-9) {
    radians[first] = std::atan2(parity * m[second][third], m[third][third]);
    radians[third] = std::atan2(parity * m[first][second], m[first][first]);
  } else {  // gimbal lock: the first and third axes coincide
    radians[first] = std::atan2(-parity * m[third][second], m[second][second]);
  }
  return glm::degrees(radians);
}

}  // namespace smelt::fbx
