#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "script/postprocess.h"

struct lua_State;

namespace smelt {

/// A Lua state that cannot reach files, processes, the network, the clock or chance, with limits on time and memory.
class Sandbox {
 public:
  /// Runs the top level of the script.
  Sandbox(const Script& script, double cpuSeconds, size_t memoryBytes);
  Sandbox(const Sandbox&) = delete;

  /// Every use of the state goes through here, since any call may raise a Lua error, which leaves as an Error.
  /// `work` finds the script's result at index 1, and must itself throw only through luaL_error.
  void run(const std::function<void(lua_State*)>& work);

  /// The first lines that the script printed.
  const std::vector<std::string>& printed() const { return printed_; }

 private:
  static Sandbox& of(lua_State* state);
  static void* allocate(void* self, void* block, size_t oldSize, size_t newSize);
  static int print(lua_State* state);
  static int locate(lua_State* state);
  void open(lua_State* state);
  void checkTime(lua_State* state);

  std::string name_;
  double deadline_;
  double seconds_;
  size_t memoryLimit_;
  size_t memoryUsed_ = 0;
  bool timedOut_ = false;
  int line_ = 0;  // where the script last was
  std::vector<std::string> printed_;
  std::unique_ptr<lua_State, void (*)(lua_State*)> state_;  // last, as closing it uses the others
};

}  // namespace smelt
