#pragma once

#include "importers/atlas/atlas_members.h"

namespace smelt {

struct SpriteAnimation {
  std::string name;
  std::vector<size_t> frames;  // indices of the members
  std::vector<double> milliseconds;
  int repeats = 0;  // 0 for ever
};

/// From Aseprite's tags, and from names that differ only in a number at their end, within one sheet or one folder. In
/// the order of their names.
std::vector<SpriteAnimation> findAnimations(std::span<const AtlasMember> members);

/// The manifest's map from name to `frames` by GUID, `durations` and any `repeats`.
Json animationsMapOf(std::span<const SpriteAnimation> animations, std::span<const AtlasMember> members);

}  // namespace smelt
