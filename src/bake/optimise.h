#pragma once

#include <optional>

#include "bake/lods.h"

namespace smelt {

/// Encodes each image of the model's materials in the format that a build would pick for it. KTX2 is left alone.
void embedPickedTextures(Model& model, std::optional<int> maxSize, Report& report);

/// What a build does to a model before it encodes the textures: prunes, merges equal materials, cuts the author's
/// paths.
void tidyAsBuilt(Model& model, Report& report);

/// The first level that a build would make of the model.
Lod bakeFirstLod(Model model, ModelSettings settings, Report& report);

}  // namespace smelt
