#pragma once

#include "geometry/simplify/surface.h"

namespace smelt::simplify {

/// The model's meshes, with the surface's triangles in place of their own.
Table<Mesh> extractMeshes(const Surface& surface, const Model& model);

}  // namespace smelt::simplify
