#include "formats/unreal/placement.h"

#include "formats/unreal/skeleton.h"
#include "formats/unreal/space.h"
#include "model/hierarchy.h"

namespace smelt::unreal {
namespace {

glm::dvec3 exchanged(const glm::dvec3& vector) { return {vector.x, vector.z, vector.y}; }

// Exchanging two axes is a mirror, in which a turn goes the other way round.
Placement fromUnreal(const glm::dvec3& location, const glm::dquat& turn, const glm::dvec3& scale) {
  return {exchanged(location) * kMetresPerUnit, glm::normalize(glm::dquat(turn.w, -turn.x, -turn.z, -turn.y)),
          exchanged(scale)};
}

}  // namespace

Placement Placement::operator*(const Placement& child) const {
  const glm::dvec3 signs = glm::mix(glm::dvec3(1), glm::dvec3(-1), glm::lessThan(scale, glm::dvec3(0)));
  const glm::dquat& turn = child.rotation;
  const glm::dquat mirrored(turn.w, turn.x * signs.y * signs.z, turn.y * signs.x * signs.z, turn.z * signs.x * signs.y);
  return {translation + rotation * (scale * child.translation), rotation * mirrored, scale * child.scale};
}

Transform Placement::within(const Placement& frame) const {
  const glm::dquat back = glm::conjugate(frame.rotation);
  const Transform local{back * (translation - frame.translation),
                        rotation == frame.rotation ? glm::quat(1, 0, 0, 0) : glm::quat(glm::normalize(back * rotation)),
                        scale};
  requireFinite(bytesOf(std::span(&local, 1)), "a transform");
  return local;
}

glm::dvec3 readTriple(const Properties& owner, std::string_view name, const glm::dvec3& otherwise) {
  std::optional<Archive> in = owner.open(name);
  return in ? glm::dvec3{in->real(), in->real(), in->real()} : otherwise;
}

Placement placementOf(const glm::dvec3& location, const glm::dvec3& rotator, const glm::dvec3& scale) {
  // Roll, then pitch, then yaw. Unreal counts the first two against the sense of their axes.
  return fromUnreal(location, glm::dquat(glm::radians(glm::dvec3(-rotator.z, -rotator.x, rotator.y))), scale);
}

Placement placementOf(const Properties& transform) {
  glm::dvec4 turn(0, 0, 0, 1);
  if (std::optional<Archive> in = transform.open("Rotation"))
    turn = glm::dvec4{in->real(), in->real(), in->real(), in->real()};
  return fromUnreal(readTriple(transform, "Translation"), {turn.w, turn.x, turn.y, turn.z},
                    readTriple(transform, "Scale3D", glm::dvec3(1)));
}

Placement placementOf(const glm::dmat4& matrix) {
  const Transform parts = toTransform(matrix);
  return fromUnreal(matrix[3], glm::dquat(parts.rotation), parts.scale);
}

}  // namespace smelt::unreal
