#pragma once

#include <map>
#include <vector>

#include "core/report.h"
#include "model/model.h"

/// What artists say about levels of detail through the names of nodes.
namespace smelt {

/// The mesh nodes `X_LOD1`, `X_LOD2`, ..., in any letter case, with their namesake `X_LOD0` or `X`: by level.
std::vector<std::map<size_t, NodeId>> lodFamilies(const Model& model);

/// For a mesh, its primitives at levels 1, 2 and so on: as many as it has itself, and in its space.
using AuthoredLods = std::map<MeshId, std::vector<std::vector<Primitive>>>;

/// Takes the meshes off each family's lower levels. The nodes stay.
AuthoredLods takeAuthoredLods(Model& model, Report& report);

/// The meshes on nodes that are named as Unreal names collision shapes: `UCX_`, `UBX_`, `USP_` and `UCP_`.
std::vector<MeshId> collisionMeshes(const Model& model);

}  // namespace smelt
