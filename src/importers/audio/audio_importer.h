#pragma once

#include "engine/importer.h"

namespace smelt {

/// In any letter case.
bool isSoundName(std::string_view name);

void encodeSound(ImportContext& context, Asset& asset);
size_t costOfSound(Asset& asset);

}  // namespace smelt
