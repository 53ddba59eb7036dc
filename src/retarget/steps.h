#pragma once

#include <string>

#include "retarget/plant.h"

namespace smelt::rig {

enum class Ground : uint8_t { Flat, Stairs, Platforms };

/// Which clips are on stairs and on platforms: each a regular expression for part of the name, "all" or "none".
struct GroundNames {
  std::string stairs = "stair";
  std::string platforms = "platform";
};

/// Throws "settings.invalid" for a faulty expression.
Ground groundOf(const std::string& clip, const GroundNames& names);

/// As findFootings, but first finds the level that each foot stands on, and measures the sole's height from that.
std::vector<Footing> findFootingsOn(Ground ground, std::vector<SoleTrack> soles, double legLength,
                                    const Timing& timing);

}  // namespace smelt::rig
