#pragma once

#include <optional>
#include <string>

#include "model/model.h"

struct lua_State;

/// One primitive of one node, as a hook sees it. These may raise Lua errors.
namespace smelt {

struct MeshView {
  std::string name;  // the node's
  std::string meshName;
  size_t index = 0;
  const Primitive* source = nullptr;
  std::optional<Primitive> changed = {};  // made by the first `set`
  Material material = {};
};

/// Pushes the table that hooks get. `view` must outlive the state.
void pushMesh(lua_State* state, MeshView& view);

/// Reads the material back from such a table.
void readMaterial(lua_State* state, int table, Material& material);

}  // namespace smelt
