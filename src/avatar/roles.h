#pragma once

#include <array>
#include <cstdint>

#include "model/model.h"

namespace smelt::rig {

enum class Trunk : uint8_t { Hips, Spine, Chest, UpperChest, Neck, Head, Jaw };
enum class Limb : uint8_t { Eye, Shoulder, UpperArm, LowerArm, Hand, UpperLeg, LowerLeg, Foot, Toes };
constexpr size_t kSides = 2;    // left, right
constexpr size_t kFingers = 5;  // thumb to little
constexpr size_t kPhalanges = 3;

/// One of the 55 bones that Unity and VRM know of a humanoid.
using Role = size_t;
constexpr size_t kRoles = 55;
constexpr Role roleOf(Trunk bone) { return static_cast<size_t>(bone); }
constexpr Role roleOf(Limb bone, size_t side) { return 7 + 9 * side + static_cast<size_t>(bone); }
constexpr Role fingerRole(size_t side, size_t finger, size_t phalanx) {
  return 25 + (side * kFingers + finger) * kPhalanges + phalanx;
}

/// The bone of each role, or none.
using RoleBones = std::array<NodeId, kRoles>;

}  // namespace smelt::rig
