#pragma once

#include <string>

#include "core/os.h"
#include "core/report.h"
#include "recipes/model_settings.h"

namespace smelt {

struct LodFileOptions {
  std::string output;
  double ratio = 0.5;
  ModelSettings settings;
};

/// What `smelt lod` does.
void simplifyFile(const Path& input, const LodFileOptions& options, Report& report);

}  // namespace smelt
