#pragma once

#include <vector>

#include "avatar/body.h"

namespace smelt::rig {

struct Symmetry {
  Vec normal = kLeft;           // of the mirror plane, in the world at the bind pose; either side may be the left
  std::vector<LimbPair> pairs;  // the first top of each is on the normal's side
  bool exact = false;           // the longer limbs mirror each other, so the pose is not twisted
};

/// Pairs sibling branches by their lengths, which no pose changes, and finds the plane between them.
Symmetry findSymmetry(const Rig& rig);

/// Whether the first bone of a limb starts on the spine, in one place with the other side's. It only leads out to the
/// shoulder or the hip.
bool startsAtItsTwin(const Rig& rig, NodeId top);

}  // namespace smelt::rig
