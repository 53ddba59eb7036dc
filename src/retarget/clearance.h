#pragma once

#include "retarget/limb_ik.h"
#include "retarget/plant.h"

namespace smelt::rig {

/// Keeps a humanoid's arms out of its trunk, and its hands and what they hold above the floor, as far as the donor's
/// are.
class ArmClearance {
 public:
  /// The pairing must have avatars, and outlive this.
  explicit ArmClearance(const Pairing& pairing);

  /// No arm ends up more than about `mostDegrees` from the donor's.
  void keepOutOfTrunk(const Motion& donor, const Timing& timing, double mostDegrees, Motion& motion) const;
  void keepAboveFloor(const Motion& donor, const Timing& timing, Motion& motion) const;

 private:
  /// The skin of one bone of the trunk, as an upright cylinder of oval section in the bind pose.
  struct Barrel {
    NodeId bone;
    Vec centre;
    Vec radii;
  };
  struct Arm {
    Chain joints;
    double thickness = 0;
    Hull hand;
    bool holdsProp = false;
  };
  struct Figure {
    Figure(const Stance& source, const Avatar& avatar);
    /// How far the forearm is inside the trunk, in radii of that, after a turn of the arm about its shoulder.
    double depthOf(size_t side, const RigPose& pose, const Quat& turn) const;

    const Stance& stance;
    std::vector<Barrel> barrels;
    std::vector<Arm> arms;
  };

  void tiltProp(const Arm& arm, std::span<const double> floors, const Timing& timing, Motion& motion) const;

  Figure target_;
  Figure donor_;
  double ratio_;
  bool isOneBody_;
};

}  // namespace smelt::rig
