#pragma once

#include "model/model.h"

namespace smelt {

/// Joins the vertices that agree in every stream, and drops unused ones.
void weld(Primitive& primitive);
void weld(Model& model);

}  // namespace smelt
