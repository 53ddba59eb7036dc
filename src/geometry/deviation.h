#pragma once

#include "model/model.h"

namespace smelt {

/// How far apart the surfaces of a model and its simplified `level` get, in metres: the larger of the two
/// directions, at rest and, if they are skinned or morphed, through the source's clips. It is the largest distance
/// found at sample points and poses, plus a quarter for what lies between the samples.
/// The two must have the same nodes, skins and meshes, in the same order.
float measureDeviation(const Model& source, const Model& level);

}  // namespace smelt
