#pragma once

#include <span>

#include "avatar/hull.h"

namespace smelt::rig {

/// The frames of a clip.
struct Timing {
  std::vector<double> times;  // seconds; evenly spaced but for the last
  double fps = 30;
  bool loops = false;  // the last pose is the first again, farther along
};

/// When one of the donor's feet is on the ground. Each weight runs from 0 to 1.
struct Footing {
  SoleTrack sole;                // its heights are from `ground`
  std::vector<double> support;   // by frame: the foot is down, and the leg must reach it
  std::vector<double> nearness;  // by frame: the foot's height is what the eye checks
  std::vector<double> grip;      // by step: it is down and moves with the ground, which slides under an in-place clip
  std::vector<double> ground;    // by frame: the height of the step under it; empty on a flat floor

  double groundAt(size_t frame) const { return ground.empty() ? 0 : ground[frame]; }
};

std::vector<Footing> findFootings(std::vector<SoleTrack> soles, double legLength, const Timing& timing);

struct Span {
  size_t first;
  size_t last;  // frames, both included
};

/// The runs of frames through which the foot grips.
std::vector<Span> plantedSpans(const Footing& footing);

/// The least, smooth shift along the ground for each frame that makes a sole move by `lacking[step]` more wherever
/// the foot grips. That splits a slide between landing and lift-off, and a plant across a loop's seam stays one.
std::vector<Vec> plantFoot(const Footing& footing, std::span<const Vec> lacking, const Timing& timing);

/// A smooth curve that is nowhere below `values`.
std::vector<double> envelopeOf(std::span<const double> values, const Timing& timing);

}  // namespace smelt::rig
