#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "core/files.h"

namespace smelt {

/// Looks for a texture that is not near its model, from each folder above `modelFolder` in turn.
///
/// An author's path often ends as the texture's place in the project does, so its ends are tried first. Then the file's
/// name, with any of `extensions`, is sought in and below the pack's own folders for textures. Of several files with
/// that name, the one whose folders are most like the author's is taken, and none if that is a tie.
/// At last a file of that name anywhere in the project is taken, if it is the only one.
std::optional<Path> findFarTexture(Files& files, const Path& modelFolder, std::string_view reference,
                                   std::span<const std::string_view> extensions);

}  // namespace smelt
