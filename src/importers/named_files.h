#pragma once

#include <string>

#include "core/files.h"
#include "core/text.h"
#include "engine/importer.h"

namespace smelt {

/// Where a path in an asset's settings or text leads: from the asset's folder, or with a slash from the source folder.
/// The file need not exist.
inline Path fileNamedBy(const Asset& asset, const std::string& name, const Project& project, Files& files) {
  const std::string slashed = withForwardSlashes(name);
  const Path folder = slashed.starts_with('/') ? project.source : Path(asset.file).parent();
  const std::string relative = Path(slashed).withoutRoot().text();
  return files.find(folder, relative).value_or((folder / relative).normal());
}

}  // namespace smelt
