#pragma once

#include <vector>

#include "core/report.h"
#include "model/model.h"

namespace smelt {

/// Merges images of equal bytes, then equal textures, then materials that have the same textures and whose factors
/// agree to two decimals (three for dark values). The first keeps its name. A material that a morph or an extension
/// points at, such as an animated one, stays apart. Returns how many materials went.
size_t mergeEqualMaterials(Model& model, Report& report);

/// For each mesh, the first with the same primitives and materials, whatever its name. One that has morphs, variants,
/// extras or extensions is equal only to itself.
std::vector<MeshId> firstEqualMeshes(const Model& model);

}  // namespace smelt
