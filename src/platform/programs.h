#pragma once

#include <string>
#include <vector>

#include "platform/path.h"

/// What handing a build to a cluster needs. Only Linux has it; elsewhere both calls throw "system.program".
namespace smelt {

struct ProgramResult {
  bool succeeded = false;
  std::string out;
  std::string err;
};

/// Runs the program `words[0]` from the PATH and waits for it. No shell sees the words. It inherits the environment,
/// except for the variables whose names start with `hiddenPrefix`. Throws "system.program" if it cannot be started.
ProgramResult runProgram(std::vector<std::string> words, std::string_view hiddenPrefix = {});

/// Lets only the current user into the folder.
void makePrivate(const Path& folder);

}  // namespace smelt
