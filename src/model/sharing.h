#pragma once

#include "model/model.h"

namespace smelt {

/// The reverse of shareArrays. Passes that work on several threads need it first, since two threads that both ask a
/// shared array for its own items would race.
void unshareArrays(Model& model);

}  // namespace smelt
