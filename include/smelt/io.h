#pragma once

#include <filesystem>

#include "smelt/model.h"
#include "smelt/report.h"

namespace smelt {

/// Reads glTF, GLB, VRM, FBX, OBJ, BVH, PMX or an .outfit.json. Errors and messages name the file.
Model load(const std::filesystem::path& path, Report& report);

/// Writes a .glb or a .vrm, or a .gltf with its files beside it. The file is whole or untouched, never half-written.
void save(const Model& model, const std::filesystem::path& path);

}  // namespace smelt
