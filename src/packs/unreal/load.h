#pragma once

#include "core/files.h"
#include "core/report.h"
#include "model/model.h"
#include "packs/unreal/options.h"

namespace smelt {

/// A .uasset or a .umap.
bool isUnrealPackage(const Path& path);
bool isUnrealMap(const Path& path);

/// Whether a package of that class has geometry or motion.
bool isUnrealModelClass(std::string_view className);

/// A mesh with its materials, a skeleton, a clip on its skeleton, or a level. `path` is where `bytes` came from; the
/// packages that it names are looked for from there. With `clipsOnly` a skeletal mesh gives just its bones.
Model readUnrealModel(SharedBytes bytes, const Path& path, Files& files, const UnrealOptions& options, bool clipsOnly,
                      Report& report);

/// Throws what converting a model or a texture would, short of unpacking its source.
void checkUnrealPackage(const Path& path, Files& files, const UnrealOptions& options);

/// Adds the messages of a job over many packages, with one in place of all the warnings that Oodle is missing, and
/// one in place of all the notes of packages that do not ship.
void addFoldingUnrealMessages(Report& report, const Report& job);

constexpr std::string_view kUnrealNotShipped = "unreal.not-shipped";  // whose text is the class

}  // namespace smelt
