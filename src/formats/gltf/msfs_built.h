#pragma once

#include <string>
#include <vector>

#include "formats/gltf/read_accessor.h"
#include "model/mesh.h"

/// Files from Microsoft Flight Simulator's package builder, which declare one thing and hold another.
namespace smelt::gltf {

constexpr std::string_view kMsfsBuiltExtension = "ASOBO_asset_optimized";

bool isMsfsBuilt(const Source& source);

/// Narrows the indices to the primitive's own slice, winds them as glTF does, and drops the extras that said so.
void decodeBuiltIndices(const Object& object, Primitive& primitive);

/// Turns what `attributes` declares under `name` into what it means.
void decodeBuiltAttribute(const Source& source, const Object& attributes, const std::string& name, Floats& floats);

}  // namespace smelt::gltf
