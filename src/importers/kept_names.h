#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "engine/importer.h"

/// The setting `keepNames`, for engines whose scenes name their images and models by path.
namespace smelt {

bool keepsNames(const Source& source);

/// Where a source ships once it is a file of the type `extension`: under its own name if it has that type already, and
/// else with its extension replaced. If a source beside it has the same stem and one of the `rivals` as its extension,
/// both might want that name, so the extension is added, as in "hero.fbx.glb".
std::string keptNameOf(ImportContext& context, const Source& source, std::string_view extension,
                       std::span<const std::string_view> rivals);

}  // namespace smelt
