#pragma once

#include <functional>
#include <string>

#include "core/report.h"
#include "model/model.h"

namespace smelt {

struct Script {
  std::string name;  // for messages
  std::string text;
};

/// Turns a copy of a mesh's material into the one that a script names by `path`.
using MaterialOverride = std::function<void(const std::string& path, Material& material)>;

/// Runs a script's hooks on each primitive of each node. A material or a mesh that its users change in different
/// ways is split. Throws a "script.*" Error with the script's name and line. docs/hooks.md is the manual.
void postprocess(Model& model, const Script& script, const MaterialOverride& overrideMaterial, Report& report);

}  // namespace smelt
