#pragma once

#include "engine/engine.h"

namespace smelt {

/// Puts the words of `--entry`, if there are any, in place of the project's own entries. A word that is the path of a
/// source from the working folder, or from the project's root, becomes its path among the sources.
void settleEntries(Project& project, const std::vector<std::string>& words);

/// Leaves out all that the project's entries do not link to. It throws for an entry that names no asset.
Selection selectReached(const Project& project);

}  // namespace smelt
