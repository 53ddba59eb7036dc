#include "geometry/transform_mesh.h"

#include <glm/gtc/matrix_inverse.hpp>

namespace smelt {

glm::vec3 unitOr(const glm::vec3& vector, const glm::vec3& fallback) {
  const float length = glm::length(vector);
  return std::isnormal(length) ? vector / length : fallback;
}

void transformPrimitive(Primitive& primitive, const glm::mat4& matrix) {
  const glm::mat3 linear(matrix);
  const float determinant = glm::determinant(linear);
  // Without the overall scale, so that the offsets of unit vectors stay in proportion.
  const glm::mat3 turn = linear / std::cbrt(std::abs(determinant));
  const glm::mat3 normalTurn = glm::inverseTranspose(turn);
  for (glm::vec3& position : primitive.positions) position = matrix * glm::vec4(position, 1);
  for (glm::vec3& normal : primitive.normals) normal = unitOr(normalTurn * normal, normal);
  for (glm::vec4& tangent : primitive.tangents) {
    tangent = {unitOr(turn * glm::vec3(tangent), tangent), determinant < 0 ? -tangent.w : tangent.w};
  }
  for (MorphTarget& target : primitive.targets) {
    for (glm::vec3& offset : target.positions) offset = linear * offset;
    for (glm::vec3& offset : target.normals) offset = normalTurn * offset;
    for (glm::vec3& offset : target.tangents) offset = turn * offset;
  }
  for (size_t face = 0; determinant < 0 && face < primitive.triangleCount(); ++face) {
    std::swap(primitive.indices[3 * face + 1], primitive.indices[3 * face + 2]);
  }
}

}  // namespace smelt
