#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "platform/path.h"

/// This process and the machine that it runs on.
namespace smelt {

/// "linux", "windows", or under Node its name for the system, such as "darwin".
std::string systemName();

int processId();
bool isRunning(int process);

/// The running program's own file.
Path programFile();

/// As UTF-8. Empty if it is not set.
std::string environmentVariable(const char* name);

/// Both are empty if there is no such place.
Path homeFolder();
Path userCacheFolder();

/// The cores that this process may use.
int coreCount();
/// The most threads that can work at once, whatever is asked for.
int maxThreads();
/// As much of it as this process can address.
uint64_t physicalMemory();
/// Hands the memory that has been freed back to the system.
void releaseFreedMemory();

/// The CPU time that the calling thread has used. WebAssembly has only the time that has passed.
double threadCpuSeconds();

/// A function of a shared library, which is loaded for good. Null, with the cause in `failure`, if there is none.
void* findInLibrary(const Path& library, const char* function, std::string& failure);

}  // namespace smelt
