#include "server/pages.h"

#include <map>

namespace smelt::server {

#ifdef SMELT_INSPECTOR

std::optional<Page> pageAt(std::string_view path) {
  // No asset's path has a name that starts with a dot, so the inspector's files cannot clash with one.
  static const std::map<std::string_view, std::string_view> kNames{
      {"/", "index.html"},
      {"/.smelt/icon.svg", "icon.svg"},
      {"/.smelt/inspector.js", "inspector.js"},
      {"/.smelt/inspector.css", "inspector.css"},
      {"/basis/basis_transcoder.js", "basis_transcoder.js"},
      {"/basis/basis_transcoder.wasm", "basis_transcoder.wasm"},
      {"/pixi-ktx/libktx.js", "libktx.js"},
      {"/pixi-ktx/libktx.wasm", "libktx.wasm"}};
  const auto found = kNames.find(path);
  if (found == kNames.end()) return std::nullopt;
  return Page{found->second, contentOfPage(found->second)};
}

#else

std::optional<Page> pageAt(std::string_view path) {
  if (path != "/") return std::nullopt;
  return Page{"index.html",
              "<!doctype html><title>smelt</title><p>This smelt serves assets, but was built without the inspector "
              "and the transcoders. Install npm, and configure it again with <code>-DSMELT_INSPECTOR=ON</code>."};
}

#endif

}  // namespace smelt::server
