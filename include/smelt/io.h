#pragma once

#include <filesystem>
#include <span>

#include "smelt/model.h"
#include "smelt/report.h"

namespace smelt {

/// Reads glTF, GLB, VRM, FBX, OBJ, BVH, PMX or an .outfit.json. Errors and messages name the file.
Model load(const std::filesystem::path& path, Report& report);

/// Writes a .glb or a .vrm, or a .gltf with its files beside it. The file is whole or untouched, never half-written.
void save(const Model& model, const std::filesystem::path& path);

struct MemoryFile {
  std::string path;  // relative, with forward slashes
  ByteView bytes;
};

/// Reads the first of the files, in the format that its name tells. The others are what it may refer to, such as
/// textures and buffers. Nothing is read from a disk.
Model loadFromMemory(std::span<const MemoryFile> files, Report& report);

/// The bytes of a .glb.
Bytes saveToMemory(const Model& model);

/// Throws an Error if an index, a count or the hierarchy is wrong. Every model that smelt returns passes; call it on
/// one that you have built or changed before you hand that on.
void validate(const Model& model);

}  // namespace smelt
