#pragma once

#include <optional>

#include "retarget/plant.h"
#include "retarget/stance.h"

namespace smelt::rig {

struct FootworkOptions {
  bool reach = true;         // off, the legs keep the turns of the transfer
  bool plant = true;         // a gripping sole moves only as the donor's does
  bool donorStance = false;  // take the donor's step width
  std::optional<double>
      stride;  // travel for each unit of the donor's; unset, the legs' ratio, or less if they cannot reach
  double bodyClearance = 0;  // extra height while the donor's trunk is on the floor
};

/// What it took to get the feet down. Lengths are in the target's unit.
struct Footwork {
  double stride = 1;
  std::vector<double> bodyDrop;    // by frame
  double rise = 1;                 // the height of a step for each unit of the donor's
  std::vector<double> outOfReach;  // by leg: the most that a supporting foot fell short
};

/// Puts the target's body where the donor's is, at its own scale, and bends the legs onto their goals. `motion` comes
/// from the transfer; all is in stance space.
Footwork solveFootwork(const Pairing& pairing, const Motion& donor, std::span<const Footing> footings,
                       const Timing& timing, const FootworkOptions& options, Motion& motion);

}  // namespace smelt::rig
