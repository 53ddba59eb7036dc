#pragma once

#include <span>

#include <glm/ext/quaternion_float.hpp>

#include "retarget/donors.h"

namespace smelt {

/// Where a new clip came from.
struct RetargetedClip {
  const Donor* donor;
  const Clip* source;
  ClipId clip;
  glm::quat donorFacing;  // each turns its rig to face +Z
  glm::quat targetFacing;
};

/// Gives the model the donors' clips that the settings choose. Metrics: `donors`, with how each was paired, and
/// `clips` and `feet`, with what was measured on each.
std::vector<RetargetedClip> addRetargetedClips(Model& model, std::span<const Donor> donors,
                                               const RetargetSettings& settings, const DonorSource& source,
                                               Report& report);

}  // namespace smelt
