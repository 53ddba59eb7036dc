#pragma once

#include <set>
#include <vector>

#include "bake/model_settings.h"
#include "core/report.h"
#include "model/model.h"

namespace smelt {

/// A level of a game, ready to write.
struct BakedLevel {
  Model model;
  /// Its large meshes that other levels may have too. Their bytes do not depend on this level.
  std::set<MeshId> props;
  /// The simpler versions of its meshes; see makeDetails.
  std::vector<Model> details;
  size_t triangles = 0;
  size_t drawCalls = 0;
  size_t colliders = 0;
};

/// Batches what is static, and makes the colliders and the levels of detail. A node keeps its mesh and can be moved if
/// a clip, a skin or an extension refers to it, its reader has marked it, or `keep` names it. A node whose mesh is
/// batched stays, without the mesh, only if it has extras or a collider.
BakedLevel bakeLevel(Model model, const ModelSettings& settings, Report& report);

}  // namespace smelt
