#pragma once

#include "bake/model_settings.h"
#include "model/model.h"

namespace smelt {

/// Turns the meshes that are named as collision shapes into colliders, which are not drawn. If the settings ask for it,
/// gives a collider to each drawn mesh whose node, parent and children have none.
void makeColliders(Model& model, const ModelSettings& settings);

/// Leaves only the positions in the meshes that serve as colliders and are not drawn.
void stripColliderMeshes(Model& model);

}  // namespace smelt
