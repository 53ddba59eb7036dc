#pragma once

#include "formats/fbx/node_tree.h"

namespace smelt::fbx {

/// Puts cameras and lights on their nodes, and sets the nodes' `aim`.
void addCamerasAndLights(NodeTree& tree, const Space& space, Model& model, Report& report);

}  // namespace smelt::fbx
