#pragma once

#include <nlohmann/json_fwd.hpp>

namespace smelt {

/// Headers name Json through this file; only source files include core/json.h, which is slow to compile.
using Json = nlohmann::json;

}  // namespace smelt
