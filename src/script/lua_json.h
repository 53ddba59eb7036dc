#pragma once

#include "core/json_fwd.h"

struct lua_State;

namespace smelt {

/// Null becomes a value of its own, since a table cannot hold nil.
void pushJson(lua_State* state, const Json& json);

/// A table with the keys 1 to n is a list, as is an empty one that was no object. Raises a Lua error for what JSON
/// cannot hold.
Json jsonAt(lua_State* state, int index);

}  // namespace smelt
