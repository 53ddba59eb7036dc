#pragma once

#include <vector>

#include "core/report.h"
#include "model/references.h"

namespace smelt {

/// The meshes, materials, textures, images, skins, cameras and lights that no node, clip or extension reaches.
std::vector<Entry> findUnused(const Model& model);

/// Removes what findUnused finds.
void pruneUnused(Model& model, Report& report);

}  // namespace smelt
