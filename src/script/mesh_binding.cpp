#include "script/mesh_binding.h"

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>
#include <span>

#include <lua.hpp>

namespace smelt {
namespace {

constexpr std::array<const char*, 7> kAttributes{"position", "normal", "tangent", "uv", "uv1", "color", nullptr};
constexpr std::array<size_t, 6> kWidths{3, 3, 4, 2, 2, 4};
constexpr std::array<const char*, 4> kAlphaModes{"opaque", "mask", "blend", nullptr};

// Empty if the primitive lacks it.
std::span<const float> valuesOf(const Primitive& primitive, int attribute) {
  const auto flat = [](const auto& stream) {
    return std::span(reinterpret_cast<const float*>(stream.data()), bytesOf(stream).size() / sizeof(float));
  };
  if (attribute < 3)
    return attribute == 0   ? flat(primitive.positions)
           : attribute == 1 ? flat(primitive.normals)
                            : flat(primitive.tangents);
  if (attribute == 5) return primitive.colors.empty() ? std::span<const float>() : flat(primitive.colors[0].values);
  return attribute - 3 < std::ssize(primitive.uvs) ? flat(primitive.uvs[attribute - 3]) : std::span<const float>();
}

std::span<float> makeRoomFor(Primitive& primitive, int attribute) {
  const size_t count = primitive.vertexCount();
  if (attribute == 1) primitive.normals.resize(count);
  if (attribute == 2) primitive.tangents.resize(count);
  for (int set = 0; attribute < 5 && set <= attribute - 3; ++set) {
    if (std::ssize(primitive.uvs) == set) primitive.uvs.emplace_back();
    primitive.uvs[set].resize(count, glm::vec2(0));
  }
  if (attribute == 5 && primitive.colors.empty()) primitive.colors.emplace_back();
  if (attribute == 5) primitive.colors[0] = {std::vector<glm::vec4>(count), true};
  const std::span<const float> values = valuesOf(primitive, attribute);
  return {const_cast<float*>(values.data()), values.size()};
}

void pushNumbers(lua_State* state, std::span<const float> values) {
  lua_createtable(state, static_cast<int>(values.size()), 0);
  for (size_t i = 0; i < values.size(); ++i) {
    lua_pushnumber(state, values[i]);
    lua_rawseti(state, -2, static_cast<lua_Integer>(i) + 1);
  }
}

float popNumber(lua_State* state, const char* what, double min, double max) {
  const double value = lua_type(state, -1) == LUA_TNUMBER ? lua_tonumber(state, -1) : NAN;
  if (!(value >= min && value <= max)) luaL_error(state, "%s cannot be %s", what, luaL_tolstring(state, -1, nullptr));
  lua_pop(state, 1);
  return static_cast<float>(value);
}

void readNumbers(lua_State* state, int table, const char* what, std::span<float> values, double min, double max) {
  table = lua_absindex(state, table);
  if (!lua_istable(state, table) || lua_rawlen(state, table) != values.size()) {
    luaL_error(state, "%s needs a list of %d numbers", what, static_cast<int>(values.size()));
  }
  for (size_t i = 0; i < values.size(); ++i) {
    lua_rawgeti(state, table, static_cast<lua_Integer>(i) + 1);
    values[i] = popNumber(state, what, min, max);
  }
}

MeshView& viewOf(lua_State* state) { return *static_cast<MeshView*>(lua_touserdata(state, lua_upvalueindex(1))); }

int getAttribute(lua_State* state) {
  const MeshView& view = viewOf(state);
  const std::span<const float> values =
      valuesOf(view.changed ? *view.changed : *view.source, luaL_checkoption(state, 2, nullptr, kAttributes.data()));
  values.empty() ? lua_pushnil(state) : pushNumbers(state, values);
  return 1;
}

int setAttribute(lua_State* state) {
  MeshView& view = viewOf(state);
  const int attribute = luaL_checkoption(state, 2, nullptr, kAttributes.data());
  std::vector<float> values(kWidths[attribute] * view.source->vertexCount());
  const std::string_view name = kAttributes[attribute];
  readNumbers(state, 3, name.data(), values, name == "color" ? 0 : -FLT_MAX, name == "color" ? 1 : FLT_MAX);
  for (size_t at = 0; (name == "normal" || name == "tangent") && at < values.size(); at += kWidths[attribute]) {
    const float length = std::hypot(std::hypot(values[at], values[at + 1]), values[at + 2]);
    if (!std::isnormal(length)) luaL_error(state, "a %s needs a direction", name.data());
    for (size_t k = 0; k < 3; ++k) values[at + k] /= length;
    if (name == "tangent") values[at + 3] = std::copysign(1.0f, values[at + 3]);
  }
  if (!view.changed) view.changed = *view.source;
  std::copy(values.begin(), values.end(), makeRoomFor(*view.changed, attribute).begin());
  return 0;
}

struct Factor {
  const char* key;
  std::span<float> values;
  double max;
};

std::array<Factor, 8> factorsOf(Material& material) {
  return {{{"color", {&material.baseColor.r, 3}, 1},
           {"opacity", {&material.baseColor.a, 1}, 1},
           {"roughness", {&material.roughness, 1}, 1},
           {"metalness", {&material.metallic, 1}, 1},
           {"emissive", {&material.emissive.r, 3}, 1},
           {"emissiveIntensity", {&material.emissiveStrength, 1}, FLT_MAX},
           {"normalScale", {&material.normalMap.strength, 1}, FLT_MAX},
           {"alphaCutoff", {&material.alphaCutoff, 1}, FLT_MAX}}};
}

void setText(lua_State* state, const char* key, std::string_view text) {
  lua_pushlstring(state, text.data(), text.size());
  lua_setfield(state, -2, key);
}

void pushMaterial(lua_State* state, Material& material) {
  lua_newtable(state);
  for (const auto& [key, values, max] : factorsOf(material)) {
    values.size() == 1 ? lua_pushnumber(state, values[0]) : pushNumbers(state, values);
    lua_setfield(state, -2, key);
  }
  setText(state, "name", material.name);
  setText(state, "alphaMode", kAlphaModes[static_cast<size_t>(material.alphaMode)]);
  lua_pushboolean(state, material.doubleSided);
  lua_setfield(state, -2, "doubleSided");
}

}  // namespace

void pushMesh(lua_State* state, MeshView& view) {
  lua_newtable(state);
  setText(state, "name", view.name);
  setText(state, "meshName", view.meshName);
  for (const auto& [key, number] : {std::pair{"primitive", view.index + 1},
                                    {"vertexCount", view.source->vertexCount()},
                                    {"triangleCount", view.source->triangleCount()}}) {
    lua_pushinteger(state, static_cast<lua_Integer>(number));
    lua_setfield(state, -2, key);
  }
  pushMaterial(state, view.material);
  lua_setfield(state, -2, "material");
  for (const luaL_Reg method : {luaL_Reg{"get", getAttribute}, {"set", setAttribute}}) {
    lua_pushlightuserdata(state, &view);
    lua_pushcclosure(state, method.func, 1);
    lua_setfield(state, -2, method.name);
  }
}

void readMaterial(lua_State* state, int table, Material& material) {
  if (lua_getfield(state, table, "material") != LUA_TTABLE) luaL_error(state, "mesh.material must stay a table");
  const int fields = lua_gettop(state);
  Material untouched = material;
  pushMaterial(state, untouched);
  for (lua_pushnil(state); lua_next(state, fields); lua_pop(state, 2)) {
    lua_pushvalue(state, -2);
    if (lua_rawget(state, fields + 1) == LUA_TNIL)
      luaL_error(state, "a material has no field %s", luaL_tolstring(state, -3, nullptr));
  }
  for (const auto& [key, values, max] : factorsOf(material)) {
    // A value that the file already had out of range is not the script's fault.
    const double min = std::min<double>(0, *std::min_element(values.begin(), values.end()));
    const double greatest = std::max<double>(max, *std::max_element(values.begin(), values.end()));
    lua_getfield(state, fields, key);
    if (values.size() == 1) {
      values[0] = popNumber(state, key, min, greatest);
    } else {
      readNumbers(state, -1, key, values, min, greatest);
    }
  }
  lua_getfield(state, fields, "doubleSided");
  material.doubleSided = lua_toboolean(state, -1);
  const std::string_view mode = lua_getfield(state, fields, "alphaMode") == LUA_TSTRING ? lua_tostring(state, -1) : "";
  const auto found = std::find(kAlphaModes.begin(), kAlphaModes.end() - 1, mode);
  if (!*found) luaL_error(state, "alphaMode must be \"opaque\", \"mask\" or \"blend\"");
  material.alphaMode = static_cast<AlphaMode>(found - kAlphaModes.begin());
  lua_settop(state, fields - 1);
}

}  // namespace smelt
