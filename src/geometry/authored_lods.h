#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/report.h"
#include "model/model.h"

/// What artists say about levels of detail through the names of nodes.
namespace smelt {

struct LodName {
  std::string base;
  size_t level = 0;
};

/// Splits "Rock_LOD2", in any letter case.
std::optional<LodName> parseLodName(std::string_view name);

/// For a mesh, its primitives at levels 1, 2 and so on: as many as it has itself, and in its space.
using AuthoredLods = std::map<MeshId, std::vector<std::vector<Primitive>>>;

/// Takes the meshes off the nodes `X_LOD1`, `X_LOD2`, ... that have a namesake `X_LOD0` or `X`. The nodes stay.
AuthoredLods takeAuthoredLods(Model& model, Report& report);

/// The meshes on nodes that are named as Unreal names collision shapes: `UCX_`, `UBX_`, `USP_` and `UCP_`.
std::vector<MeshId> collisionMeshes(const Model& model);

}  // namespace smelt
