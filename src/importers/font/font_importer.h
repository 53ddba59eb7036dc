#pragma once

#include "engine/importer.h"

namespace smelt {

/// In any letter case.
bool isFontName(std::string_view name);

void encodeFont(ImportContext& context, Asset& asset);
size_t costOfFont(Asset& asset);

}  // namespace smelt
