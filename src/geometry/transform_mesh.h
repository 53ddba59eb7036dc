#pragma once

#include "model/model.h"

namespace smelt {

/// Bakes an invertible matrix into the positions, normals, tangents and morphs. A mirror keeps the faces outward.
void transformPrimitive(Primitive& primitive, const glm::mat4& matrix);

/// The unit vector in that direction, or `fallback` if there is none.
glm::vec3 unitOr(const glm::vec3& vector, const glm::vec3& fallback);

}  // namespace smelt
