#include "platform/process.h"

#include <algorithm>
#include <chrono>

#include "platform/console.h"
#include "platform/node/host.h"
#include "platform/signals.h"

namespace smelt {
namespace {

const nlohmann::json& factsOfProcess() {
  static const auto* const facts = new nlohmann::json(node::callHost("describeProcess").value);
  return *facts;
}

}  // namespace

#ifdef __EMSCRIPTEN__
bool usesWindowsPaths() {
  static const bool kIsWindows = systemName() == "windows";
  return kIsWindows;
}
#endif

std::string systemName() { return factsOfProcess()["system"]; }

int processId() { return factsOfProcess()["id"]; }

bool isRunning(int process) { return node::callHost("isRunning", {process}).value; }

Path programFile() { return factsOfProcess()["program"].get<std::string>(); }

std::string environmentVariable(const char* name) { return node::callHost("variable", {name}).value; }

int coreCount() { return factsOfProcess()["cores"]; }

int maxThreads() { return factsOfProcess()["maxThreads"]; }

uint64_t physicalMemory() { return std::min(factsOfProcess()["memory"].get<uint64_t>(), uint64_t{SIZE_MAX}); }

// WebAssembly's memory only grows.
void releaseFreedMemory() {}

double threadCpuSeconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void* findInLibrary(const Path&, const char*, std::string& failure) {
  failure = "WebAssembly cannot load a native library";
  return nullptr;
}

std::vector<std::string> programArguments(int argc, const char* const* argv) { return {argv + 1, argv + argc}; }

std::string readInput() { return std::string(asText(node::callHost("readInput").bytes)); }

void printOutput(std::string_view text) { node::callHost("print", {"stdout"}, asBytes(text)); }
void printError(std::string_view text) { node::callHost("print", {"stderr"}, asBytes(text)); }

bool errorStreamIsTerminal() { return node::callHost("isTerminal", {2}).value; }

std::vector<Path> outputStreamFiles() {
  const std::vector<std::string> files = node::callHost("outputFiles").value;
  return {files.begin(), files.end()};
}

void catchInterrupts(bool) { node::callHost("catchInterrupts"); }

void endProcessBy(int number) { node::callHost("endProcess", {number}); }

}  // namespace smelt

// web/host calls it for a signal.
extern "C" void smeltInterrupt(int number) { smelt::onInterrupt(number); }
