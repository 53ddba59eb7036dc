#pragma once

#include <array>

#include "geometry/lightmap/chart.h"

namespace smelt::lightmap {

/// A patch with vertices of its own.
struct Sheet {
  std::vector<uint32_t> faces;
  std::vector<std::array<uint32_t, 3>> triangles;
  std::vector<glm::dvec2> uvs;  // by vertex
};

/// Moves the UVs so that each triangle is as near to a turned copy of its true shape as it can be.
void relax(const Shell& shell, Sheet& sheet);

}  // namespace smelt::lightmap
