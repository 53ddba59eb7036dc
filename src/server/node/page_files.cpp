// Node loads all of a WebAssembly program at each start, so the pages lie beside it and are read when they are asked
// for.
#include <map>
#include <mutex>

#include "core/files.h"
#include "platform/process.h"
#include "server/pages.h"

namespace smelt::server {

std::string_view contentOfPage(std::string_view name) {
  static std::mutex mutex;
  static std::map<std::string_view, Bytes> contents;
  const std::lock_guard lock(mutex);
  Bytes& content = contents[name];
  if (content.empty()) content = readFile(programFile().parent() / "pages" / std::string(name));
  return asText(content);
}

}  // namespace smelt::server
