#pragma once

#include <span>

#include "project/asset.h"
#include "project/project.h"

namespace smelt {

/// Reads the asset's sidecar, and gathers the layers of its settings.
void loadSettings(const Project& project, Asset& asset);

/// Gives each asset without a GUID one that derives from its path, and fails the later of two that share one.
void assignGuids(std::span<Asset> assets);

/// Creates the asset's sidecar, unless it has one or needs none.
void createSidecar(Asset& asset);

}  // namespace smelt
