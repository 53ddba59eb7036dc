#pragma once

#include <optional>
#include <string_view>

namespace smelt::server {

/// A file that comes with the program: one of the inspector's, or a transcoder.
struct Page {
  std::string_view name;  // whose extension tells its type
  std::string_view content;
};

std::optional<Page> pageAt(std::string_view path);

/// For `pageAt`. scripts/embed.mjs writes it for a native program.
std::string_view contentOfPage(std::string_view name);

}  // namespace smelt::server
