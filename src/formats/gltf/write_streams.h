#pragma once

#include <string>
#include <utility>
#include <vector>

#include "formats/gltf/binary_builder.h"
#include "formats/gltf/face_modes.h"
#include "model/model.h"

/// Chooses how each array is stored: as it is, or quantised if the builder compresses. All return accessors.
namespace smelt::gltf {

using Attributes = std::vector<std::pair<std::string, size_t>>;

Attributes addAttributes(BinaryBuilder& builder, const Primitive& primitive);
std::vector<Attributes> addTargets(BinaryBuilder& builder, const Primitive& primitive);
size_t addIndices(BinaryBuilder& builder, const Primitive& primitive, const PackedFaces& faces);
/// For what is no vertex attribute. They stay exact.
size_t addFloats(BinaryBuilder& builder, std::span<const float> values, uint32_t components);
size_t addTimes(BinaryBuilder& builder, const Track& track);
size_t addValues(BinaryBuilder& builder, const Track& track);

}  // namespace smelt::gltf
