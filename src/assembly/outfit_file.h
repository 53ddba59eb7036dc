#pragma once

#include <functional>

#include "core/files.h"
#include "smelt/outfit.h"

namespace smelt {

/// Whether the name ends in .outfit.json.
bool isOutfitFile(const Path& path);

using PartLoader = std::function<Model(const Path&, Report&)>;

/// Loads the parts that an outfit file lists, and assembles them. Messages name a part's file as the outfit does.
SharedOutfit readOutfit(const Path& path, Files& files, const PartLoader& load, Report& report);

}  // namespace smelt
