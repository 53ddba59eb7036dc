#pragma once

#include "builder/build.h"

namespace smelt {

/// Answers the Model Context Protocol on standard input and output, and returns when the input ends. Meanwhile it
/// keeps the project built, as `smelt serve` does, and those threads go on until the process ends.
void serveMcp(const Path& folder, const BuildOptions& options);

}  // namespace smelt
