#pragma once

#include "config/project.h"

/// Changing smelt.json, which is made if there is none. Thread-safe.
namespace smelt {

/// Applies a JSON merge patch to the rule with that glob, or to a new one, and makes it the last so that it wins.
/// Throws "settings.invalid" and changes nothing if a build would refuse the result.
void patchRule(const Project& project, const std::string& match, const Json& patch);

/// Adds the source at `path` to `include`.
void includeSource(const Project& project, const std::string& path);

}  // namespace smelt
