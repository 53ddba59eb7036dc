#pragma once

#include "model/model.h"

namespace smelt {

/// The spacing, a power of two, of a grid that is fine enough for the model's thinnest part.
float gridStepOf(const Model& model);

/// Rounds positions and their morphs to the grid, and other morphs and tiled UVs to grids of their own, so that
/// they compress well as floats. One grid serves the whole model, so borders between parts stay closed.
void snapToGrid(Model& model, float step);

}  // namespace smelt
