#pragma once

#include <span>
#include <string>
#include <vector>

#include "formats/common/material_builder.h"

/// `convert --texture MATERIAL=FILE`, for a model that names no texture, or one that cannot be found.
namespace smelt {

struct AssignedTexture {
  std::string material;
  SourceMap image;
};

/// Throws if a word is malformed, or its file is no image.
std::vector<AssignedTexture> readAssignedTextures(std::span<const std::string> words);

/// Makes each image the base colour of the materials of that name. A name that the model lacks is an error if
/// `mustMatch`, and else a warning.
void assignTextures(Model& model, std::span<const AssignedTexture> textures, bool mustMatch, Report& report);

}  // namespace smelt
