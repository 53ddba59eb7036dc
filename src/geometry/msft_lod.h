#pragma once

#include <span>

#include "core/report.h"
#include "model/model.h"

namespace smelt {

struct LowerLevel {
  const Table<Mesh>* meshes;  // in place of the model's own
  double viewHeight;          // how many metres the screen spans, at the distance from which the level shows
};

/// Gives each mesh node its lower levels as MSFT_lod, with MSFT_screencoverage in its extras. A level replaces a node
/// whole, so the mesh of a node that has children, tracks or extras moves to a new child.
void addMsftLod(Model& model, std::span<const LowerLevel> levels, Report& report);

}  // namespace smelt
