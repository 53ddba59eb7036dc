#pragma once

#include "model/model.h"

namespace smelt {

/// The spacing of the grid that positions are rounded to, as a share of the model's diagonal. No vertex moves by more
/// than 0.87 of that, which is a thirtieth of a pixel when the model fills 1080 lines.
constexpr float kPositionSpacing = 1.0f / 26000;

/// The diagonal of what the model draws, in metres.
float drawnSize(const Model& model);

/// Rounds positions, their morphs and the skins' bind matrices to powers of two, so that they compress well as floats.
/// `size` is the diagonal, in metres, of the most that is seen at once, and `tolerance` scales the grid. Small parts,
/// surfaces that lie close together and borders at which meshes meet get a finer one.
void roundPositions(Model& model, float size, float tolerance);

}  // namespace smelt
