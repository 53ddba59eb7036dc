#pragma once

#include "formats/gltf/source.h"
#include "model/model.h"

/// Readers of the top-level lists that have a file to themselves.
namespace smelt::gltf {

std::vector<Mesh> readMeshes(Source& source);

/// Fills the images, textures and materials.
void readMaterials(Source& source, Model& model);

Clip readClip(Source& source, const Object& animation);

}  // namespace smelt::gltf
