#pragma once

#include "model/model.h"

namespace smelt {

/// Throws a "model.*" Error unless every index is in range, the nodes form trees, and all streams and tracks
/// have the right lengths. Every reader ends here, after which passes trust the Model.
/// Values are not judged: a NaN or a bad weight is for the doctor.
void validate(const Model& model);

}  // namespace smelt
