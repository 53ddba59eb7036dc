#pragma once

#include <string>
#include <string_view>

namespace smelt {

std::string_view version();

/// Differs whenever the running program's file does, even within one version.
std::string programIdentity();

}  // namespace smelt
