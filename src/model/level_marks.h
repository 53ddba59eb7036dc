#pragma once

#include <string_view>
#include <vector>

#include "model/model.h"

/// What a reader tells the bake of a level through the extensions of nodes.
namespace smelt {

constexpr std::string_view kBodiesExtension = "KHR_physics_rigid_bodies";
constexpr std::string_view kShapesExtension = "KHR_implicit_shapes";

/// These three never ship. The first marks a node that the game may move. The second is on a node named `_LOD0`, and
/// lists the distances in its own space from which each further level shows; one more says when none does. The third
/// marks a node whose mesh went to another, so that it is not taken for a marker.
constexpr std::string_view kMovesExtension = "SMELT_moves";
constexpr std::string_view kLodDistancesExtension = "SMELT_lod_distances";
constexpr std::string_view kEmptiedExtension = "SMELT_emptied";

/// Has the node collide as the mesh on `geometry`, a node of no scene.
Extension meshCollider(NodeId geometry, bool isConvex, bool isTrigger);

/// One primitive with all of the mesh's triangles, and positions alone.
Mesh bareSurfaceOf(const Mesh& mesh);

}  // namespace smelt
