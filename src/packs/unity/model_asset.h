#pragma once

#include <map>

#include "formats/fbx/read.h"
#include "formats/obj/read.h"
#include "formats/unity/meta.h"
#include "packs/unity/assets.h"
#include "packs/unity/prefab.h"

namespace smelt::unity {

/// A model file as Unity imports it: a prefab of its nodes, and meshes and materials with ids.
struct ModelAsset {
  Path path;
  ModelMeta meta;
  Model model;
  Report remarks;  // the reader's
  Prefab prefab;
  std::map<int64_t, NodeId> meshes;  // by file id: the first node that has the mesh
  std::map<int64_t, MaterialId> materials;
};

/// Whether it is a format that both Unity and smelt import.
bool isImportedModel(const Path& path);

/// Throws if it is a model that Unity imports through the program that made it, and smelt does not.
void rejectOtherModel(const Path& path);

/// Reads the model with the scale and clips of its `.meta`, if it has one. The ids are left to `numberParts`.
ModelAsset importModel(const Path& path, FbxOptions options, obj::Parts objParts, Assets& assets, bool scales = true);

/// Fills in the prefab, with the file ids that Unity gives to its objects, meshes and materials.
void numberParts(ModelAsset& asset);

/// Whether the reader's message is about the model's own materials, and so moot once they are replaced.
bool concernsMaterials(const Message& message);

}  // namespace smelt::unity
