#pragma once

#include <set>

#include "model/model.h"

namespace smelt {

/// The spacing of the grid that positions are rounded to, as a share of the model's diagonal. No vertex moves by more
/// than 0.87 of that, which is a thirtieth of a pixel when the model fills 1080 lines.
constexpr float kPositionSpacing = 1.0f / 26000;

/// The diagonal of what the model draws, in metres.
float drawnSize(const Model& model);

struct PositionRounding {
  float size = 0;                      // the diagonal, in metres, of the most that is seen at once
  float stepsAlongMesh = 4096;         // the fewest, however large that is
  bool sealsOpenEdges = false;         // for meshes whose neighbours are in another file
  std::set<MeshId> neverStacked = {};  // no copy stands against the sides of their boxes, which need not stay exact
};

/// Rounds positions, their morphs and the skins' bind matrices to powers of two, so that they compress well as floats.
/// `tolerance` scales the grid. Small parts, surfaces that lie close together and borders at which meshes meet get a
/// finer one.
void roundPositions(Model& model, const PositionRounding& rounding, float tolerance);

}  // namespace smelt
