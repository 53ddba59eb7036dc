#pragma once

#include <map>
#include <string>
#include <vector>

#include "formats/unreal/built_mesh.h"
#include "formats/unreal/material.h"
#include "formats/unreal/payload.h"
#include "formats/unreal/skeleton.h"

namespace smelt::unreal {

struct MaterialSlot {
  std::string name;
  std::string importedName;
  std::string material;                       // its package; empty if it has none
  std::vector<MaterialAsset> instances = {};  // of that material, which a level keeps inside itself; nearest first
};

struct MeshLevel {
  enum class Form : uint8_t { Description, ImportData, RawMesh };

  Payload source;  // empty if the editor generated this level
  Form form = Form::Description;
  bool keepsEmptySections = false;  // so a section has the number of its material in the source
  bool dropsCollapsed = true;       // triangles
  glm::vec3 buildScale{1};
  std::map<uint32_t, uint32_t> slotOfSection;  // where the user has chosen
};

/// A SkeletalMesh or a StaticMesh, with its geometry still packed. The package must outlive it.
struct MeshAsset {
  std::string name;
  std::vector<Bone> bones;  // none if it is static
  std::vector<MaterialSlot> slots;
  std::vector<MeshLevel> levels;
  std::optional<BuiltMesh> built;
  size_t morphTargets = 0;
  std::vector<std::string> extras;  // what else it has, such as "2 sockets"

  /// Whether the level is read from `built`, which serves where the source is missing or needs Oodle.
  bool usesBuilt(size_t level) const {
    return built && level == 0 && (levels[0].source.size == 0 || levels[0].source.codec == Payload::Codec::Oodle);
  }
};

MeshAsset readMeshAsset(const Package& package);

/// Throws "unreal.no-source" if the level does not exist, or has no geometry of its own, and "unreal.no-oodle" if
/// it needs a library that is not there.
void checkLevel(const MeshAsset& asset, size_t level, const Oodle& oodle);

Geometry readGeometry(const Package& package, const MeshAsset& asset, size_t level, const Oodle& oodle, Report& report);

/// The bones and the mesh, with a grey material for each slot, in their order.
Model toModel(const MeshAsset& asset, size_t level, Geometry geometry, Report& report);

}  // namespace smelt::unreal
