#pragma once

#include <span>

#include "model/model.h"

namespace smelt {

struct KeyReductionOptions {
  /// How far any vertex or node may stray in world space, as a share of the model's diagonal: 1 mm on a 2 m character.
  float relativeError = 0.0005f;
};

/// Removes linear and stepped keys that the clips can do without. The errors of a chain of bones add up at its tip,
/// so the allowance is shared out along each chain. A track keeps its first and last key.
void reduceKeys(Model& model, const KeyReductionOptions& options = {});

/// The same for one linear track of a transform, with an error in the track's own unit, or in radians.
void reduceKeys(Track& track, float maxError);

/// Which keys that would keep. For morph weights, `morphSize` says what a unit of each counts for.
std::vector<bool> keysWithin(const Track& track, float maxError, std::span<const float> morphSize);

}  // namespace smelt
