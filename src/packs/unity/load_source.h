#pragma once

#include "io/load_model.h"
#include "packs/unity/load.h"

namespace smelt {

struct SourceOptions {
  unity::PackOptions unity;
  /// Look for `.mat` files near an FBX even if it has no `.meta`. A build does not: every FBX would depend on its
  /// neighbours.
  bool searchesWithoutMeta = false;
  /// Keep the axes that Unity gives each node, which an `.anim` is made for.
  bool unityAxes = false;
  /// Read a scene too, and give it or a prefab the colliders, cameras and marks of a level.
  bool asLevel = false;
};

/// loadModel for a file that may be part of an engine's pack: with what the pack says of it, and prefabs too.
Model loadPackSource(const Path& path, Files& files, unity::MetaScans& scans, Report& report,
                     const SourceOptions& source, const LoadOptions& options = {});

}  // namespace smelt
