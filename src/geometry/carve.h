#pragma once

#include <span>

#include "core/report.h"
#include "model/model.h"

namespace smelt {

/// A copy of just these nodes and all below them. Their ancestors, and the joints that their skins need, stay as bare
/// nodes, so everything is where it was and moves as it did.
Model carve(const Model& model, std::span<const NodeId> nodes, Report& report);

/// Moves the whole model so that the centre of its footprint is at X = Z = 0 and its lowest vertex at Y = 0.
void placeOnGround(Model& model);

}  // namespace smelt
