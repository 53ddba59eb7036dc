#pragma once

#include "core/files.h"
#include "core/report.h"
#include "packs/unreal/options.h"

namespace smelt {

/// Tells of each package in a folder, at any depth, whether it converts with the Oodle that is at hand, or why not.
/// Without `all`, the table of files leaves out the classes that are no model, and the clips of a rig that has many.
void listUnrealPack(const Path& folder, bool all, const UnrealOptions& options, Report& report);

/// Sets the metric `unreal` to what the package says of itself. Returns whether it loads as a model.
bool describeUnrealPackage(const Path& file, Files& files, const UnrealOptions& options, Report& report);

}  // namespace smelt
