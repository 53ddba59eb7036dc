#pragma once

#include <string_view>

namespace smelt {

std::string_view version();

}  // namespace smelt
