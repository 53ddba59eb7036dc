#pragma once

#include "avatar/rig.h"

/// Edits to the timing and the travel of one clip.
namespace smelt {

/// The part between two times, starting at 0. A spline is sampled at `fps`.
Clip trimmedClip(const Clip& clip, float from, float to, double fps);

/// Takes out the travel along the ground: all that a root bone has, and of the hips' an even pace, so that they keep
/// their sway.
void makeInPlace(const rig::Rig& rig, Clip& clip, double fps);

/// Spreads the difference between the last pose and the first evenly over the clip. Travel along the ground stays.
void closeLoop(const rig::Rig& rig, Clip& clip, double fps);

}  // namespace smelt
