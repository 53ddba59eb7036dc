#pragma once

#include "engine/importer.h"

namespace smelt {

/// In any letter case.
bool isHdrName(std::string_view name);
/// Whether its settings make an ordinary image a sky.
bool isMarkedAsSky(const Source& image);

void readSky(ImportContext& context, Asset& asset);
void encodeSky(ImportContext& context, Asset& asset);
size_t costOfSky(Asset& asset);

}  // namespace smelt
