#pragma once

#include "engine/importer.h"

namespace smelt {

/// The Read step: runs the Lua importer that smelt.json declares, since other assets must know which files it names.
void runScripted(ImportContext& context, Asset& asset);
void encodeScripted(ImportContext& context, Asset& asset);

}  // namespace smelt
