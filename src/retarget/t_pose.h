#pragma once

#include "avatar/avatar.h"

namespace smelt::rig {

/// Turns the arms of a pose that faces +Z out to the sides, straight and with the palms down.
void spreadArms(const Rig& rig, const Avatar& avatar, RigPose& pose);

/// Stands the trunk and the legs of a pose upright and straight, facing +Z. The feet are left to the caller.
void standStraight(const Rig& rig, const Avatar& avatar, RigPose& pose);

}  // namespace smelt::rig
