#pragma once

#include "core/report.h"
#include "sky/settings.h"

namespace smelt {

struct SkyJob {
  std::string input;  // for six faces, any one of them
  std::optional<std::string> folder;
  std::optional<std::string> name;
  std::optional<std::string> iblName;
  bool iblOnly = false;
  bool force = false;
  SkySettings settings;
};

/// Writes a sky's cube map and its lighting's, outside any project, and reports its sun and its harmonics.
void bakeSkyFile(const SkyJob& job, Report& report);

}  // namespace smelt
