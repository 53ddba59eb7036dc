#pragma once

#include "doctor/finding.h"
#include "model/model.h"

/// Each fix returns how many values, triangles or primitives it changed.
namespace smelt {

/// Values that are not numbers, degenerate triangles, and missing normals and tangents.
void checkMeshes(const Model& model, Findings& findings);

/// Drops the faces at a position that is not a number, and gives other such values a harmless one.
size_t removeNonNumbers(Model& model);
size_t removeDegenerateTriangles(Model& model);
/// Smooth, but for edges that bend by 60 degrees or more. Good normals stay.
size_t addMissingNormals(Model& model);
size_t addMissingTangents(Model& model);

}  // namespace smelt
