#pragma once

#include "model/model.h"

namespace smelt {

/// Joins the vertices that agree in every stream, and drops unused ones.
void weld(Primitive& primitive);
void weld(Model& model);

/// For each position, the first that is equal to it.
std::vector<uint32_t> firstAtSamePlace(std::span<const glm::vec3> positions);

/// Gives each corner of each face a vertex of its own.
void unweld(Primitive& primitive);

}  // namespace smelt
