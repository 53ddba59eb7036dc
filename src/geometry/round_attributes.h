#pragma once

#include "model/model.h"

namespace smelt {

/// Rounds normals, tangents, UVs, colours and skin weights as far as each primitive's materials hide it. `tolerance`
/// scales the errors that are allowed, and `uvTolerance` that of the first UV set further.
void roundAttributes(Model& model, float tolerance, float uvTolerance);

/// Removes the UVs of primitives whose materials have no texture, unless there is a second set, as for a lightmap.
void dropUnusedUvs(const Model& model, Mesh& mesh);

}  // namespace smelt
