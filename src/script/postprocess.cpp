#include "script/postprocess.h"

#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include <fmt/core.h>
#include <lua.hpp>

#include "core/hash.h"
#include "model/remap.h"
#include "script/mesh_binding.h"
#include "script/sandbox.h"

namespace smelt {
namespace {

constexpr double kCpuSeconds = 5;
constexpr double kCpuSecondsPerVertex = 2e-5;
constexpr size_t kMemoryBytes = size_t{256} << 20;
constexpr size_t kMemoryBytesPerVertex = 1024;

struct Use {
  NodeId node;
  MeshView view;
  bool kept = true;
  std::string overridePath = {};
};

struct ImportOptions {
  std::set<std::string> excluded;
  std::map<std::string, std::string> overrides;
};

bool pushHook(lua_State* state, const char* name) {
  const int type = lua_getfield(state, 1, name);
  if (type != LUA_TNIL && type != LUA_TFUNCTION) luaL_error(state, "%s must be a function", name);
  return type == LUA_TFUNCTION;
}

// Calls `visit` with the key and the value of each item of the table at the top's field `key`.
template <class Visit>
void forEachText(lua_State* state, const char* key, Visit visit) {
  const int type = lua_getfield(state, -1, key);
  if (type != LUA_TNIL && type != LUA_TTABLE) luaL_error(state, "%s must be a table", key);
  for (lua_pushnil(state); type == LUA_TTABLE && lua_next(state, -2); lua_pop(state, 1)) {
    if (lua_type(state, -1) != LUA_TSTRING) luaL_error(state, "%s must hold text", key);
    visit(lua_type(state, -2) == LUA_TSTRING ? lua_tostring(state, -2) : "", lua_tostring(state, -1));
  }
  lua_pop(state, type == LUA_TTABLE ? 1 : 2);
}

ImportOptions resolveImportOptions(Sandbox& sandbox, std::deque<Use>& uses) {
  ImportOptions options;
  sandbox.run([&](lua_State* state) {
    if (!pushHook(state, "filterMesh") && !pushHook(state, "fixupMesh") && !pushHook(state, "resolveImportOptions")) {
      luaL_error(state, "it defines none of filterMesh, fixupMesh and resolveImportOptions");
    }
    if (!pushHook(state, "resolveImportOptions")) return;
    lua_newtable(state);
    for (size_t i = 0; i < uses.size(); ++i) {
      pushMesh(state, uses[i].view);
      lua_rawseti(state, -2, static_cast<lua_Integer>(i) + 1);
    }
    lua_pushliteral(state, "materials");
    lua_call(state, 2, 1);
    if (lua_isnil(state, -1)) return;
    if (!lua_istable(state, -1)) luaL_error(state, "resolveImportOptions must return a table");
    forEachText(state, "excludeMeshes", [&](const char*, const char* name) { options.excluded.insert(name); });
    forEachText(state, "materialOverrides",
                [&](const char* name, const char* path) { options.overrides[name] = path; });
  });
  return options;
}

void runMeshHooks(Sandbox& sandbox, Use& use) {
  sandbox.run([&](lua_State* state) {
    pushMesh(state, use.view);
    if (pushHook(state, "filterMesh")) {
      lua_pushvalue(state, 2);
      lua_call(state, 1, 1);
      use.kept = lua_isnil(state, -1) || lua_toboolean(state, -1);
    }
    if (!use.kept || !pushHook(state, "fixupMesh")) return;
    lua_Debug hook{};
    lua_pushvalue(state, -1);
    lua_getinfo(state, ">S", &hook);
    lua_pushvalue(state, 2);
    lua_call(state, 1, 0);

    // The hook has returned by now, so a bad value is blamed on its first line.
    lua_pushcfunction(state, [](lua_State* inner) {
      readMaterial(inner, 1, *static_cast<Material*>(lua_touserdata(inner, 2)));
      return 0;
    });
    lua_pushvalue(state, 2);
    lua_pushlightuserdata(state, &use.view.material);
    if (lua_pcall(state, 2, 0, 0) == LUA_OK) return;
    luaL_error(state, "script:%d: for the mesh \"%s\", %s", hook.linedefined, use.view.name.c_str(),
               lua_tostring(state, -1));
  });
}

// The first user's result stays the material itself; each other result becomes `<name>_v<N>`.
class MaterialVersions {
 public:
  explicit MaterialVersions(Model& model) : model_(model) {}

  MaterialId find(MaterialId original, const Material& result) {
    if (!original && result == Material()) return {};
    auto& versions = versions_[original];
    const auto known = std::ranges::find(versions, result, &std::pair<Material, MaterialId>::first);
    if (known != versions.end()) return known->second;
    const MaterialId id = original && versions.empty() ? original : model_.materials.add({});
    model_.materials[id] = result;
    if (!versions.empty() && !result.name.empty()) model_.materials[id].name += fmt::format("_v{}", versions.size());
    return versions.emplace_back(result, id).second;
  }

 private:
  Model& model_;
  std::map<MaterialId, std::vector<std::pair<Material, MaterialId>>> versions_;
};

std::string fingerprintOf(const std::vector<Primitive>& primitives) {
  std::string bytes;
  for (const Primitive& primitive : primitives) {
    bytes += fmt::format("|{}|", primitive.material.index);
    bytes += asText(bytesOf(primitive.indices));
    forEachStream(primitive, [&](const auto& stream, size_t) { bytes += asText(bytesOf(stream)); });
    for (const MorphTarget& target : primitive.targets) bytes += asText(bytesOf(target.vertices));
  }
  return sha256(asBytes(bytes)).hex();
}

void applyResults(Model& model, std::deque<Use>& uses, const MaterialOverride& overrideMaterial, Report& report) {
  MaterialVersions materials(model);
  std::map<std::string, MaterialId> overridden;
  std::map<std::pair<MeshId, std::string>, MeshId> meshes;
  const Table<Mesh> before = std::move(model.meshes);  // moved, as the views point into it
  model.meshes = before;
  std::vector<bool> reused(before.size());
  std::vector<Primitive> primitives;
  for (Use& use : uses) {
    Node& node = model.nodes[use.node];
    if (use.kept) {
      Primitive& primitive = primitives.emplace_back(std::move(use.view.changed).value_or(*use.view.source));
      if (use.overridePath.empty()) {
        primitive.material = materials.find(primitive.material, use.view.material);
      } else if (!(primitive.material = overridden[use.overridePath])) {
        overrideMaterial(use.overridePath, use.view.material);
        primitive.material = overridden[use.overridePath] = model.materials.add(use.view.material);
      }
    }
    if (use.view.index + 1 < before[node.mesh].primitives.size()) continue;
    MeshId& version = meshes[{node.mesh, fingerprintOf(primitives)}];
    if (!version) {
      version = reused[node.mesh.index] ? addCopyOfMesh(model, node.mesh) : node.mesh;
      reused[node.mesh.index] = true;
      model.meshes[version].primitives = std::move(primitives);
    }
    node.mesh = version;
    primitives.clear();
  }
  Remap remap(model);
  for (size_t i = 0; i < model.meshes.size(); ++i) {
    if (model.meshes[i].primitives.empty()) remap.remove(MeshId(i));
  }
  remap.apply(model, report);
}

}  // namespace

void postprocess(Model& model, const Script& script, const MaterialOverride& overrideMaterial, Report& report) {
  std::deque<Use> uses;
  size_t vertices = 0;
  size_t largest = 0;
  for (size_t i = 0; i < model.nodes.size(); ++i) {
    const Node& node = model.nodes[i];
    for (size_t k = 0; node.mesh && k < model.meshes[node.mesh].primitives.size(); ++k) {
      const Mesh& mesh = model.meshes[node.mesh];
      const Primitive& primitive = mesh.primitives[k];
      uses.push_back({NodeId(i),
                      {node.name,
                       mesh.name,
                       k,
                       &primitive,
                       {},
                       primitive.material ? model.materials[primitive.material] : Material()}});
      vertices += primitive.vertexCount();
      largest = std::max(largest, primitive.vertexCount());
    }
  }
  {
    Sandbox sandbox(script, kCpuSeconds + kCpuSecondsPerVertex * static_cast<double>(vertices),
                    kMemoryBytes + kMemoryBytesPerVertex * largest);
    ImportOptions options = resolveImportOptions(sandbox, uses);
    std::set<std::string> unmatched = options.excluded;
    for (const auto& [name, path] : options.overrides) unmatched.insert(name);
    for (Use& use : uses) {
      unmatched.erase(use.view.name);
      use.kept = !options.excluded.contains(use.view.name);
      if (options.overrides.contains(use.view.name)) use.overridePath = options.overrides[use.view.name];
      if (use.kept) runMeshHooks(sandbox, use);
    }
    for (const std::string& name : unmatched)
      report.warn("script.unknown-mesh",
                  fmt::format("{} names the mesh \"{}\", which is not there", script.name, name));
    for (const std::string& line : sandbox.printed())
      report.note("script.print", fmt::format("{}: {}", script.name, line));
  }
  applyResults(model, uses, overrideMaterial, report);
}

}  // namespace smelt
