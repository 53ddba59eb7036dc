#pragma once

#include <string>
#include <string_view>

#include "core/json_fwd.h"
#include "core/report.h"
#include "core/settings.h"
#include "platform/path.h"

/// Commands with their options as JSON, for the C API and the npm package.
namespace smelt::cli {

/// A setting's key among the options: "maxSize" for "--max-size N", "mipmaps" for "--no-mipmaps", "input" for "INPUT".
std::string optionNameOf(const Setting& setting);

/// Runs a command. Unless it `mayStay`, one that would never end is refused. Only Cancelled leaves it.
void runRequest(std::string_view command, std::string_view options, const Progress& progress, bool mayStay,
                Report& report);

/// `smelt --request FILE`, which prints its progress as lines of JSON.
void runRequestFile(const Path& file, Report& report);

/// 0, 1 for a failure, or 2 for bad usage.
int exitStatusOf(const Report& report);

}  // namespace smelt::cli
