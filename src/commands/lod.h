#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bake/model_settings.h"
#include "core/report.h"
#include "platform/file_system.h"

namespace smelt {

struct LodFileOptions {
  std::optional<std::string> output;
  std::optional<std::string> sheet;
  std::vector<double> ratios;  // of the levels below the source; empty for a build's
  /// A level that is made by hand is often the source of further work, so it is rounded less than in a build.
  ModelSettings settings{.tolerance = 0.25};
};

/// What `smelt lod` does.
void simplifyFile(const Path& input, const LodFileOptions& options, Report& report);

}  // namespace smelt
