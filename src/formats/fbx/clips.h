#pragma once

#include <optional>
#include <span>

#include "formats/fbx/meshes.h"

namespace smelt::fbx {

/// Bakes each take that moves anything into a clip of linear tracks that starts at 0.
/// With `fps`, samples at just that rate; without, at the file's rate (30 at least) and at its keys.
void addClips(const Document& document, std::span<const Take> takes, const NodeTree& tree,
              std::span<const MorphedNode> morphed, std::optional<double> fps, Model& model, Report& report);

}  // namespace smelt::fbx
