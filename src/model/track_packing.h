#pragma once

#include <span>
#include <vector>

#include "model/model.h"

namespace smelt {

struct TrackLimit {
  float maxError = 0;  // in the track's own unit, or in radians; for morph weights, the sum over `morphSize`
  std::span<const float> morphSize = {};
};

/// How far two values of the track lie apart, in the limit's unit.
float trackDistance(const Track& track, const float* a, const float* b, size_t width, const TrackLimit& limit);

/// A cubic spline as linear keys, close enough together to stay within the limit.
Track linearTrackOf(const Track& spline, const TrackLimit& limit);

/// The keys and the precision that store a linear track in the fewest bits, within the limit at every key of the
/// source. A list in `sharedTimes` costs nothing to use. A track that hardly moves gets one key, and any other keeps
/// its first and last. A stepped track only loses the keys that repeat the one before.
Track packTrack(const Track& source, const TrackLimit& limit, std::span<const std::vector<float>> sharedTimes);

}  // namespace smelt
