#pragma once

#include <map>

#include "core/json_fwd.h"
#include "script/postprocess.h"

namespace smelt {

struct ScriptInput {
  std::string name;  // the source's file name
  ByteView bytes;
  /// Another file, by the path that the script gives. Null if it is missing.
  std::function<SharedBytes(const std::string&)> read;
};

/// Calls the script's `import`, and returns what that does. `outputs` receives each suffix with its content, in the
/// order of writing. Throws a "script.*" Error with the script's name and line. docs/hooks.md is the manual.
Json runImportScript(const Script& script, const ScriptInput& input,
                     std::vector<std::pair<std::string, std::string>>& outputs, Report& report);

}  // namespace smelt
