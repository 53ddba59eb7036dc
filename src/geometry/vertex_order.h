#pragma once

#include "model/model.h"

namespace smelt {

/// Orders triangles for the GPU's vertex cache, and vertices by first use. Blended materials keep their triangle
/// order, since it decides what is drawn over what.
void optimiseVertexOrder(Model& model);

}  // namespace smelt
