#pragma once

#include <optional>
#include <span>
#include <vector>

#include "formats/gltf/constants.h"
#include "formats/gltf/source.h"

namespace smelt::gltf {

/// An accessor's elements, flat.
struct Floats {
  std::vector<float> values;
  uint32_t components = 1;
  bool quantised = false;                // so unit vectors and weights have lost their length
  Component wholeType = Component::F32;  // unless they were stored as whole numbers that stand for themselves

  size_t count() const { return values.size() / components; }
};

/// Reads the accessor that `user` names under `key`. With `picks`, which must rise, only those elements.
Floats readFloats(Source& source, const Object& user, std::string_view key, std::span<const uint32_t> picks = {});

struct SparseFloats {
  std::vector<uint32_t> places;  // rising, and never empty
  Floats floats;                 // the elements at those places; all others are zero
};

/// Reads like readFloats, if the accessor has no buffer view of its own and would give `count` elements.
std::optional<SparseFloats> readSparseFloats(Source& source, const Object& user, std::string_view key,
                                             std::span<const uint32_t> picks, size_t count);

std::vector<uint32_t> readIndices(Source& source, const Object& user, std::string_view key);

/// Gives unit length to the first `length` of each element's components.
void normalise(Floats& floats, uint32_t length);

}  // namespace smelt::gltf
