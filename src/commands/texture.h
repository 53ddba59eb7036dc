#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bake/texture_settings.h"
#include "core/report.h"
#include "platform/file_system.h"

namespace smelt {

struct TextureFileJob {
  std::vector<Path> inputs;  // one image; or with `pack`, up to three, where "none" leaves a channel out
  Path output;               // siblings go beside it, as in "rock~webp.webp"
  bool force = false;
  bool pack = false;
  bool array = false;  // of all the inputs
  int mip = 0;         // the level to read of a KTX2 input
  std::optional<Path> comparison;
  TextureType type = TextureType::Model;
  TextureSettings settings;
};

/// Bakes one texture outside any project, and reports its metrics. Writes nothing unless everything succeeded.
void bakeTextureFile(const TextureFileJob& job, Report& report);

}  // namespace smelt
