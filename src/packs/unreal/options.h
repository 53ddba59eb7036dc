#pragma once

#include <optional>
#include <string>

#include "core/settings.h"

namespace smelt {

struct UnrealOptions {
  std::optional<std::string> skeleton;     // for clips, in place of the one that they name
  std::optional<std::string> contentRoot;  // the folder that is /Game/
  std::optional<std::string> oodle;
  int lodLevel = 0;
  bool textures = true;
  bool normalFlip = true;
  std::optional<int> maxSize = 2048;
  bool lossless = false;  // images stay PNG, because another encoder will take them
  bool asLevel = false;   // a map's nodes get the marks that the bake of a level reads
};

/// `--oodle`.
Settings declareOodle(std::optional<std::string>& oodle);
/// That, and `--content-root`.
Settings declareContent(UnrealOptions& options);
/// Those, and `--skeleton`: what any command that reads a package needs.
Settings declareLookups(UnrealOptions& options);
/// Those, and the flags for a mesh and its textures.
Settings declare(UnrealOptions& options);

}  // namespace smelt
