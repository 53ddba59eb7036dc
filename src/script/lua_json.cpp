#include "script/lua_json.h"

#include <cmath>

#include <lua.hpp>

#include <utility>
#include "core/json.h"
#include "core/limits.h"
#include "core/text.h"

namespace smelt {
namespace {

// A table may hold one other table many times over, so its size in Lua says nothing of its size as JSON.
class JsonBuilder {
 public:
  explicit JsonBuilder(lua_State* state) : state_(state) {}

  Json valueAt(int index, size_t depth) {
    spend(sizeof(Json));
    switch (lua_type(state_, index)) {
      case LUA_TNIL:
      case LUA_TLIGHTUSERDATA: return nullptr;
      case LUA_TBOOLEAN: return lua_toboolean(state_, index) != 0;
      case LUA_TSTRING: return textAt(index);
      case LUA_TTABLE: return tableAt(lua_absindex(state_, index), depth);
      case LUA_TNUMBER:
        if (lua_isinteger(state_, index)) return static_cast<int64_t>(lua_tointeger(state_, index));
        if (std::isfinite(lua_tonumber(state_, index))) return lua_tonumber(state_, index);
        return luaL_error(state_, "JSON cannot hold NaN or infinity");
      default: return luaL_error(state_, "JSON cannot hold a %s", luaL_typename(state_, index));
    }
  }

 private:
  void spend(size_t bytes) {
    constexpr size_t kMostBytes = size_t{256} << 20;
    if ((spent_ += bytes) > kMostBytes) luaL_error(state_, "the table is too large for JSON");
  }

  std::string textAt(int index) {
    size_t size = 0;
    const char* text = lua_tolstring(state_, index, &size);
    spend(size);
    if (!isUtf8({text, size})) luaL_error(state_, "JSON cannot hold text that is not UTF-8");
    return {text, size};
  }

  Json tableAt(int index, size_t depth) {
    if (depth >= limits::kNesting / 2) luaL_error(state_, "the table holds itself, or is nested too deeply");
    luaL_checkstack(state_, 3, nullptr);
    const size_t length = lua_rawlen(state_, index);
    spend(length * sizeof(Json));
    Json object = Json::object();
    Json list(length, Json());
    for (lua_pushnil(state_); lua_next(state_, index) != 0; lua_pop(state_, 1)) {
      const lua_Integer position = lua_isinteger(state_, -2) ? lua_tointeger(state_, -2) : 0;
      if (position >= 1 && std::cmp_less_equal(position, length)) {
        list[position - 1] = valueAt(-1, depth + 1);
      } else if (length == 0 && lua_type(state_, -2) == LUA_TSTRING) {
        object[textAt(-2)] = valueAt(-1, depth + 1);
      } else {
        luaL_error(state_, "for JSON, a table's keys must be all text, or the numbers from 1 up");
      }
    }
    const bool wasObject = lua_getmetatable(state_, index) != 0;
    if (wasObject) lua_pop(state_, 1);
    return length > 0 || (object.empty() && !wasObject) ? list : object;
  }

  lua_State* state_;
  size_t spent_ = 0;
};

}  // namespace

void pushJson(lua_State* state, const Json& json) {
  luaL_checkstack(state, 3, nullptr);
  if (json.is_structured()) {
    lua_newtable(state);
    if (json.is_object()) {
      // Scripts cannot set metatables, so having one marks what stays an object even when it is empty.
      luaL_newmetatable(state, "object");
      lua_setmetatable(state, -2);
    }
    lua_Integer position = 0;
    for (auto item = json.begin(); item != json.end(); ++item) {
      json.is_array() ? lua_pushinteger(state, ++position)
                      : void(lua_pushlstring(state, item.key().data(), item.key().size()));
      pushJson(state, *item);
      lua_rawset(state, -3);
    }
  } else if (json.is_string()) {
    const auto& text = json.get_ref<const std::string&>();
    lua_pushlstring(state, text.data(), text.size());
  } else if (json.is_number()) {
    json.is_number_float() ? lua_pushnumber(state, json.get<double>()) : lua_pushinteger(state, json.get<int64_t>());
  } else {
    json.is_boolean() ? lua_pushboolean(state, json.get<bool>()) : lua_pushlightuserdata(state, nullptr);
  }
}

Json jsonAt(lua_State* state, int index) { return JsonBuilder(state).valueAt(index, 0); }

}  // namespace smelt
