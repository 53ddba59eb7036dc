#pragma once

#include "avatar/avatar.h"

namespace smelt::rig {

/// What a part of an avatar rests on.
enum class Witness : uint8_t { Shape, ShapeAgainstNames, Names, Both };

struct Witnesses {
  Witness legs = Witness::Shape;
  Witness arms = Witness::Shape;
  Witness trunk = Witness::Shape;
};

/// A confidence below this always comes with an uncertainty, and so with a warning.
constexpr double kSure = 0.9;

/// Checks the avatar as a whole, and sets its evidence, its confidence and its uncertainties.
void judgeAvatar(const Rig& rig, const Witnesses& witnesses, Avatar& avatar);

}  // namespace smelt::rig
