#pragma once

#include "avatar/avatar.h"

namespace smelt::rig {

/// The pair of limbs above the legs that is most like arms, and not braids, wings or a cape; or null.
const LimbPair* findArms(const Rig& rig, const Body& body);

/// Gives the roles from the shoulder to the hand to the limb that starts at `top`.
void classifyArm(const Rig& rig, const Body& body, NodeId top, size_t side, Avatar& avatar);

/// Whether the first bone of the finger lies in the palm.
bool startsWithMetacarpal(const Rig& rig, const Chain& finger, NodeId hand);

/// Gives the fingers of that side's hand their roles: by their names, and the rest by their places.
void classifyFingers(const Rig& rig, const Body& body, size_t side, Avatar& avatar);

}  // namespace smelt::rig
