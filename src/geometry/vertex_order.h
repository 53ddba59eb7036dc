#pragma once

#include <functional>

#include "model/model.h"

namespace smelt {

/// The size that a primitive would have in a file.
using PrimitiveSize = std::function<size_t(const Primitive&)>;

/// Orders triangles for the GPU's vertex cache, and vertices by first use. The triangles of a material that blends keep
/// their order. With `sizeOf`, vertices that share a place are put side by side instead, where that is smaller.
void optimiseVertexOrder(Model& model, const PrimitiveSize& sizeOf = {});

}  // namespace smelt
