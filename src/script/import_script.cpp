#include "script/import_script.h"

#include <algorithm>

#include <fmt/core.h>
#include <lua.hpp>

#include "core/decode_text.h"
#include "core/json.h"
#include "core/text.h"
#include "script/lua_json.h"
#include "script/sandbox.h"

namespace smelt {
namespace {

constexpr double kImportSeconds = 30;
constexpr size_t kImportBytes = size_t{512} << 20;
constexpr size_t kMostOutputs = 1024;
constexpr size_t kMostWarnings = 50;

// The functions of the `asset` that a script is given.
struct ScriptedAsset {
  const ScriptInput& input;
  std::vector<std::pair<std::string, std::string>>& outputs;
  Report& report;
  size_t written = 0;

  static std::string textArgument(lua_State* state, int index) {
    size_t size = 0;
    const char* text = luaL_checklstring(state, index, &size);
    return {text, size};
  }

  static int pushText(lua_State* state, std::string_view text) {
    lua_pushlstring(state, text.data(), text.size());
    return 1;
  }

  // The source, or the file that the argument names.
  template <class Push>
  int pushFile(lua_State* state, Push push) const {
    if (lua_isnoneornil(state, 1)) return push(input.bytes);
    const SharedBytes bytes = input.read(textArgument(state, 1));
    return bytes ? push(*bytes) : 0;
  }

  int bytes(lua_State* state) {
    return pushFile(state, [&](ByteView file) { return pushText(state, asText(file)); });
  }

  int text(lua_State* state) {
    return pushFile(state, [&](ByteView file) {
      const std::string decoded = decodeText(file);
      if (!isUtf8(decoded))
        throw Error("text.encoding", "the file is not UTF-8, and has no mark that says what else it is");
      std::string lines;
      for (size_t i = 0; i < decoded.size(); ++i) {
        if (decoded.compare(i, 2, "\r\n") != 0) lines += decoded[i];
      }
      return pushText(state, lines);
    });
  }

  int json(lua_State* state) {
    return pushFile(state, [&](ByteView file) {
      pushJson(state, parseJson(decodeText(file)));
      return 1;
    });
  }

  int write(lua_State* state) {
    constexpr std::string_view kAllowed = "abcdefghijklmnopqrstuvwxyz0123456789._~-";
    std::string suffix = textArgument(state, 1);
    const bool isSuffix = suffix.size() <= 64 && suffix.find_first_not_of(kAllowed) == suffix.npos &&
                          !suffix.ends_with('.') && suffix.find("..") == suffix.npos;
    if (!isSuffix) luaL_error(state, "a suffix is up to 64 small letters, digits, and . _ ~ -, as in \".json\"");
    if (std::ranges::count(outputs, suffix, &std::pair<std::string, std::string>::first) > 0)
      luaL_error(state, "\"%s\" is written twice", suffix.c_str());
    outputs.emplace_back(std::move(suffix), lua_istable(state, 2) ? toText(jsonAt(state, 2)) : textArgument(state, 2));
    if ((written += outputs.back().second.size()) > kImportBytes || outputs.size() > kMostOutputs)
      luaL_error(state, "it writes too much");
    return 0;
  }

  int warn(lua_State* state) {
    if (report.messages().size() < kMostWarnings)
      report.warn("script.warning", fmt::format("{:.400}", textArgument(state, 1)));
    return 0;
  }

  template <int (ScriptedAsset::*Function)(lua_State*)>
  void add(lua_State* state, const char* name) {
    lua_pushlightuserdata(state, this);
    const lua_CFunction call = [](lua_State* running) {
      std::string failure;
      try {
        return (static_cast<ScriptedAsset*>(lua_touserdata(running, lua_upvalueindex(1)))->*Function)(running);
      } catch (const Error& error) {
        failure = error.message().text;
      }
      return luaL_error(running, "%s", failure.c_str());
    };
    lua_pushcclosure(state, call, 1);
    lua_setfield(state, -2, name);
  }
};

}  // namespace

Json runImportScript(const Script& script, const ScriptInput& input,
                     std::vector<std::pair<std::string, std::string>>& outputs, Report& report) {
  Sandbox sandbox(script, kImportSeconds, kImportBytes);
  ScriptedAsset asset{input, outputs, report};
  Json result;
  sandbox.run([&](lua_State* state) {
    if (lua_getfield(state, 1, "import") != LUA_TFUNCTION) luaL_error(state, "it defines no function import(asset)");
    lua_newtable(state);
    ScriptedAsset::pushText(state, input.name);
    lua_setfield(state, -2, "name");
    pushJson(state, nullptr);
    lua_setfield(state, -2, "null");
    asset.add<&ScriptedAsset::bytes>(state, "bytes");
    asset.add<&ScriptedAsset::text>(state, "text");
    asset.add<&ScriptedAsset::json>(state, "json");
    asset.add<&ScriptedAsset::write>(state, "write");
    asset.add<&ScriptedAsset::warn>(state, "warn");
    lua_call(state, 1, 1);
    result = jsonAt(state, -1);
  });
  for (const std::string& line : sandbox.printed())
    report.note("script.print", fmt::format("{}: {}", script.name, line));
  return result;
}

}  // namespace smelt
