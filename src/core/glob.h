#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "platform/path.h"

namespace smelt {

/// Matches one name against a shell pattern with `*`, `?`, `[a-z]` and `[!a-z]`. A backslash takes the next character
/// as it is.
bool matchesWildcard(std::string_view pattern, std::string_view name);

/// The files and folders that a glob names, in order and in any letter case. As in a shell, only a pattern that starts
/// with a dot matches a name that does, and `**` follows no links.
std::vector<Path> expandGlob(const Path& glob);

}  // namespace smelt
