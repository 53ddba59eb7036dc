#include "platform/process.h"

#include "platform/disk.h"

namespace smelt {
namespace {

// Files in memory have no user, and so no home.
Path folderInVariable(const char* name) {
  const Path folder = &currentDisk() == &systemDisk() ? environmentVariable(name) : "";
  return folder.isAbsolute() ? folder : Path();
}

}  // namespace

Path homeFolder() { return folderInVariable(usesWindowsPaths() ? "USERPROFILE" : "HOME"); }

Path userCacheFolder() {
  if (Path cache = folderInVariable("XDG_CACHE_HOME"); !cache.empty()) return cache;
  if (usesWindowsPaths()) return folderInVariable("LOCALAPPDATA");
  return homeFolder().empty() ? Path() : homeFolder() / ".cache";
}

}  // namespace smelt
