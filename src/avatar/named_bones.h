#pragma once

#include "avatar/rig.h"

namespace smelt::rig {

/// An upper arm, a forearm and a hand, or a thigh, a shin and a foot. The last may be none.
using LimbBones = std::array<NodeId, 3>;

inline LimbBones limbOf(const RoleBones& bones, Limb upper, size_t side) {
  const Role first = roleOf(upper, side);
  return {bones[first], bones[first + 1], bones[first + 2]};
}

/// How well three bones would do as the limb that starts with `upper`, by their names, their skin, their places in the
/// tree and their proportions. Each plain name is worth 1.
double scoreLimb(const Rig& rig, Limb upper, const LimbBones& limb);

/// A humanoid as its names describe it.
struct NamedBones {
  RoleBones bones;  // a pair of limbs is there for both sides or for neither, and the trunk only with both pairs
  std::vector<std::pair<NodeId, NodeId>> links;  // a bone, and the one that it should hang from; parents first
};

/// Needs only the rig's words, file order, bind pose and flesh.
NamedBones readNamedBones(const Rig& rig);

/// Sets the bones' anatomical parents to what the names imply, wherever the file hangs a part from a control.
void linkNamedBones(Rig& rig, const NamedBones& named);

inline bool hasNamedLimbs(const RoleBones& bones) {
  return bones[roleOf(Limb::UpperArm, 0)] && bones[roleOf(Limb::UpperLeg, 0)];
}

/// Whether the legs point away from the shoulders, as a person's do and a dog's do not. Needs both pairs of limbs.
bool standsErect(const Rig& rig, const RoleBones& bones);

}  // namespace smelt::rig
