#pragma once

#include <span>
#include <string>

#include "core/files.h"
#include "formats/common/material_builder.h"

namespace smelt::obj {

/// The `wanted` materials, from the MTL files that `libraries` name. One that they lack is reported.
/// Without a colour of its own a material is grey, or white if it is to show vertex colours.
std::vector<SourceMaterial> readMaterials(std::span<const std::string> wanted, std::span<const std::string> libraries,
                                          bool hasVertexColors, const Path& model, const std::string& encoding,
                                          Files& files, Report& report);

}  // namespace smelt::obj
