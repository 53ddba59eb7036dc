#pragma once

#include <optional>
#include <string>

#include "core/settings.h"
#include "formats/fbx/read.h"
#include "packs/unity/assets.h"

namespace smelt::unity {

struct PackOptions {
  bool enabled = true;
  std::optional<std::string> materials;  // a folder
  std::optional<std::string> index;      // a unity-index.txt
  bool scales = true;                    // a model as its .meta says
};

/// The flags of `convert`, and a sidecar's `unity` block.
Settings declare(PackOptions& options);

/// Reads an FBX or OBJ as its `.meta` says, and replaces its materials by the pack's `.mat` files.
Model readPackModel(const Path& path, const FbxOptions& fbx, const PackOptions& options, Assets& assets);

/// A prefab or a scene, with all that it holds. `forGame` adds what game_parts.h describes.
Model readPrefab(const PackOptions& options, Assets& assets, bool forGame);

}  // namespace smelt::unity
