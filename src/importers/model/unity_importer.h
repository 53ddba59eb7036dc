#pragma once

#include "engine/importer.h"

/// Unity's scenes and prefabs, which are models only if a setting marks them as levels or an entry reaches them.
namespace smelt {

bool isUnityLevelName(std::string_view name);
bool isMarkedAsLevel(const Source& source);

/// The Identify step: holds it back if nothing could ask for it, and links it to what its scripts use.
void identifyUnityLevel(ImportContext& context, Asset& asset);
/// The Read step: as that of any model, if something has asked for it.
void readUnityLevel(ImportContext& context, Asset& asset);

}  // namespace smelt
