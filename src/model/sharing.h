#pragma once

#include "model/model.h"

namespace smelt {

/// The reverse of shareArrays. Passes that work on several threads need it first, since two threads that both ask a
/// shared array for its own items would race.
void unshareArrays(Model& model);

/// Renumbering gives a model lists of its own, even where no index changes. This hands back the shared lists of `base`
/// wherever `result`, which began as a copy of it, still has the same items.
void shareUnchangedLists(Model& result, const Model& base);

}  // namespace smelt
