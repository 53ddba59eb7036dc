#pragma once

#include <string>

#include "core/json_fwd.h"
#include "model/element.h"

/// Extensions that ride along as JSON, and where they keep their indices.
namespace smelt::gltf {

/// Finds the extension's links: from a table for the known ones, and for all, each `...Texture: {index}`.
Extension readExtension(const std::string& name, const Json& value);

/// The JSON with each link's current index, and without the links whose target is gone.
Json writeExtension(const Extension& extension);

}  // namespace smelt::gltf
