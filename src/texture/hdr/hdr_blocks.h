#pragma once

#include <span>

#include <glm/vec3.hpp>

#include "platform/bytes.h"

/// Block encoders for linear light. `texels` are rows of `width`, both sides multiples of four, and finite. Whatever is
/// brighter than kLargestHalf is stored as that.
namespace smelt {

constexpr float kLargestHalf = 65504;

/// Unsigned BC6H, in its four modes of one region.
Bytes encodeBc6h(std::span<const glm::vec3> texels, int width);

/// UASTC HDR 4x4, which is a subset of ASTC HDR that transcodes to BC6H.
Bytes encodeUastcHdr(std::span<const glm::vec3> texels, int width);

}  // namespace smelt
