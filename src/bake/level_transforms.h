#pragma once

#include "model/model.h"

namespace smelt {

/// Shortens the digits of the nodes' transforms. What is drawn stays sealed to its neighbours, and anything else, such
/// as a collider or a marker, moves by about a millimetre at each step of the hierarchy.
void roundTransforms(Model& model);

}  // namespace smelt
