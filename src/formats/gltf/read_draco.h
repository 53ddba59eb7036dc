#pragma once

#include <map>
#include <string>

#include "formats/gltf/read_accessor.h"

namespace smelt::gltf {

struct DracoMesh {
  std::vector<uint32_t> indices;
  std::map<std::string, Floats> attributes;
};

/// Decodes a primitive's KHR_draco_mesh_compression.
DracoMesh readDraco(Source& source, const Object& primitive, const Object& extension);

}  // namespace smelt::gltf
