#pragma once

#include <set>
#include <vector>

#include "model/model.h"

namespace smelt {

struct BatchOptions {
  std::vector<bool> kept;     // by node: it may move, and keeps its mesh
  std::set<MeshId> unmerged;  // meshes that must stay as they are, on nodes or as instances
  bool instancing = true;     // if not, a repeated mesh stays on its nodes
  double cellSize = 0;        // in metres; 0 splits by the number of triangles
};

/// Draws the default scene in few calls. Repeated meshes become GPU instances, and the others merge by material, both
/// in cells that can be culled. What hangs below a kept node is batched in that node's space, and so still follows it.
/// The nodes that gave up their meshes are left in place, and returned.
std::vector<NodeId> batchStaticMeshes(Model& model, const BatchOptions& options);

}  // namespace smelt
