#pragma once

#include <optional>
#include <string>

#include "core/os.h"
#include "core/report.h"

namespace smelt {

struct ImportOptions {
  std::optional<std::string> project;
  std::optional<std::string> output;  // for a model from outside the sources
};

/// What `smelt import` does. A model from outside the sources is first copied in, as one GLB.
void importModel(const Path& file, const ImportOptions& options, Report& report);

}  // namespace smelt
