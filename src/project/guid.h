#pragma once

#include <string>
#include <string_view>

namespace smelt {

/// 8-4-4-4-12 hex digits, in either case.
bool isGuid(std::string_view text);

/// Always the same GUID for the same two texts: a path and a salt, or a parent's GUID and a name.
std::string deriveGuid(std::string_view first, std::string_view second = {});

}  // namespace smelt
