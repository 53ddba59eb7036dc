#pragma once

#include <string>

#include "core/report.h"
#include "retarget/footwork.h"

namespace smelt::rig {

/// A clip as it was written, beside the one that it came from. Both motions are in stance space.
struct Outcome {
  const Pairing& pairing;
  const Timing& timing;
  const Motion& donor;
  std::span<const Footing> footings;
  const Footwork& footwork;
  Motion played;  // with any travel that was taken out put back
  Vec start;      // of the hips as written, from where they rest
};

/// Foot slide and ground penetration beyond the donor's own, and the angles between the two rigs' limbs.
Metrics measure(const Outcome& outcome);

/// A row for each leg: how far it is stretched, what it falls short by, and when it is planted.
std::vector<Metrics> measureLegs(const Outcome& outcome);

/// By frame: the radians that the hips have turned to the left from the reference pose, without jumps.
std::vector<double> headingsOf(const Stance& stance, const Motion& motion);

/// JSON for a game's controller: when and where each foot is planted, the travel, the heading and any drop of the body.
std::string marksOf(const Stance& stance, const Timing& timing, const Motion& played, std::span<const Footing> footings,
                    std::span<const double> bodyDrop = {});

}  // namespace smelt::rig
