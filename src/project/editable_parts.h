#pragma once

#include "core/json_fwd.h"
#include "project/model_recipe.h"

namespace smelt {

/// Writes a model's textures, .mat.json, .mesh.json and .prefab.json beside it, keeping their GUIDs and what users have
/// changed, and removes those in `before` that are no longer needed and were not edited.
/// `before` and the result are a sidecar's `generated` block.
Json writeEditableParts(const Project& project, const Asset& asset, const PreparedModel& prepared, const Json& before,
                        Report& report);

}  // namespace smelt
