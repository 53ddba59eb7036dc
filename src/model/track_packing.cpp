// Chooses the keys and the precision of one track.
//
// Dropping keys and rounding values draw on the same allowance, and which pays more depends on the motion. So several
// choices of keys are tried, each with the coarsest grid that it can afford, and the one with the lowest estimated size
// wins. A list of times that no other track uses costs about as much as a dozen keys, which is why short tracks tend to
// keep every frame, or every second one, and long tracks get keys of their own.
#include "model/track_packing.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <optional>

#include <glm/gtc/quaternion.hpp>

#include "model/key_reduction.h"
#include "model/pose.h"
#include "model/quantise.h"

namespace smelt {
namespace {

// Coarser rotations make slow motion tremble, however little they carry.
constexpr int kFewestRotationBits = 10;
constexpr int kMostRotationBits = 16;
constexpr int kMostHalvings = 12;
// Estimates, after compression, for an accessor of times and for each time in it.
constexpr size_t kBitsPerTimeList = 130;
constexpr size_t kBitsPerTime = 9;

using Keys = std::vector<uint32_t>;  // rising indices into the source's keys

class TrackPacker {
 public:
  TrackPacker(const Track& source, const TrackLimit& limit)
      : source_(source),
        limit_(limit),
        width_(widthOf(source)),
        count_(static_cast<uint32_t>(source.times.size())),
        rotates_(source.property == Track::Property::Rotation) {}

  Track pack(std::span<const std::vector<float>> sharedTimes) {
    if (source_.interpolation == Interpolation::Step) return withKeys(changingKeys());
    // A constant is rounded finely, since it costs little, and is then more often equal to another clip's.
    if (tryKeys({0}, 0, 3)) return std::move(*best_);
    for (const uint32_t stride : {count_ - 1, 1U, 2U, 3U}) tryKeys(everyNth(stride), 0);
    for (const std::vector<float>& times : sharedTimes) {
      if (const Keys keys = keysAt(times); !keys.empty()) tryKeys(keys, 0);
    }
    const std::vector<bool> kept = keysWithin(source_, 0.6f * limit_.maxError, limit_.morphSize);
    Keys own;
    for (uint32_t key = 0; key < count_; ++key) {
      if (kept[key]) own.push_back(key);
    }
    tryKeys(own, kBitsPerTimeList + kBitsPerTime * own.size());
    return best_ ? std::move(*best_) : withKeys(own);
  }

 private:
  const float* valueAt(size_t key) const { return &source_.values[key * width_]; }

  Keys changingKeys() const {
    Keys keys{0};
    for (uint32_t key = 1; key < count_; ++key) {
      if (!std::equal(valueAt(key), valueAt(key) + width_, valueAt(key - 1))) keys.push_back(key);
    }
    return keys;
  }

  Keys everyNth(uint32_t stride) const {
    Keys keys;
    for (uint32_t key = 0; key + 1 < count_; key += stride) keys.push_back(key);
    keys.push_back(count_ - 1);
    return keys;
  }

  // Empty unless the source has a key at each of the times, and they span it.
  Keys keysAt(const std::vector<float>& times) const {
    if (times.front() != source_.times.front() || times.back() != source_.times.back()) return {};
    Keys keys;
    for (const float time : times) {
      const auto found = std::ranges::lower_bound(source_.times, time);
      if (found == source_.times.end() || *found != time) return {};
      keys.push_back(static_cast<uint32_t>(found - source_.times.begin()));
    }
    return keys;
  }

  Track withKeys(const Keys& keys) const {
    Track track{Element(source_), source_.node, source_.property, source_.interpolation};
    track.target = source_.target;
    for (const uint32_t key : keys) {
      track.times.push_back(source_.times[key]);
      track.values.insert(track.values.end(), valueAt(key), valueAt(key) + width_);
    }
    return track;
  }

  bool fits(const Track& track, const Keys& keys) const {
    std::vector<float> value(width_);
    for (size_t key = 0, span = 0; key < count_; ++key) {
      if (span + 1 < keys.size() && keys[span + 1] == key) ++span;
      const float* from = &track.values[span * width_];
      if (span + 1 < keys.size() && keys[span] != key) {
        const float length = track.times[span + 1] - track.times[span];
        const float u = length > 0 ? (source_.times[key] - track.times[span]) / length : 0;
        if (rotates_) {
          const glm::quat turn = glm::slerp(quatAt(from), quatAt(from + 4), u);
          value = {turn.x, turn.y, turn.z, turn.w};
        } else {
          for (size_t k = 0; k < width_; ++k) value[k] = from[k] + (from[width_ + k] - from[k]) * u;
        }
        from = value.data();
      }
      if (!(trackDistance(source_, from, valueAt(key), width_, limit_) <= limit_.maxError)) return false;
    }
    return true;
  }

  // The codec stores each value as its difference from the one before.
  static size_t bitsFor(float difference) {
    return 1 + static_cast<size_t>(std::bit_width(static_cast<uint32_t>(std::min(2 * std::abs(difference), 1e9f))));
  }

  // Each of these rounds the track's values, and returns their estimated size in bits.
  static size_t roundRotations(Track& track, int bits) {
    size_t size = 0;
    glm::ivec3 before(0);
    for (size_t at = 0; at < track.values.size(); at += 4) {
      const PackedRotation packed = packRotation(quatAt(&track.values[at]), bits);
      const glm::quat turn = unpackRotation(packed);
      std::ranges::copy(std::array{turn.x, turn.y, turn.z, turn.w}, &track.values[at]);
      for (int k = 0; k < 3; ++k) size += bitsFor(static_cast<float>(packed.others[k] - before[k]));
      before = packed.others;
    }
    return size;
  }

  size_t roundValues(Track& track, float step) const {
    size_t size = 0;
    for (size_t at = 0; at < track.values.size(); ++at) {
      track.values[at] = roundToStep(track.values[at], step);
      size += bitsFor((track.values[at] - (at < width_ ? 0 : track.values[at - width_])) / step);
    }
    return size;
  }

  bool tryKeys(const Keys& keys, size_t bitsForTimes, int firstHalving = 0) {
    const Track exact = withKeys(keys);
    if (!fits(exact, keys)) return false;
    const float unit = limit_.morphSize.empty() ? 1 : std::ranges::max(limit_.morphSize);
    const float coarsest = stepWithin(2 * limit_.maxError / unit);
    for (int halving = firstHalving; halving < kMostHalvings; ++halving) {
      const int bits = std::clamp(-std::ilogb(coarsest) + 1, kFewestRotationBits, kMostRotationBits) + halving;
      Track track = exact;
      const size_t size = bitsForTimes + (rotates_ ? roundRotations(track, std::min(bits, kMostRotationBits))
                                                   : roundValues(track, std::ldexp(coarsest, -halving)));
      if (best_ && size >= bestSize_) return false;
      if (fits(track, keys)) {
        best_ = std::move(track);
        bestSize_ = size;
        return true;
      }
      if (rotates_ && bits >= kMostRotationBits) break;
    }
    return false;
  }

  const Track& source_;
  const TrackLimit& limit_;
  size_t width_;
  uint32_t count_;
  bool rotates_;
  std::optional<Track> best_;
  size_t bestSize_ = 0;
};

}  // namespace

float trackDistance(const Track& track, const float* a, const float* b, size_t width, const TrackLimit& limit) {
  if (track.property == Track::Property::Rotation) {
    // For small angles, the chord between two unit quaternions is half the angle.
    const glm::quat from = glm::normalize(quatAt(a));
    const glm::quat to = glm::normalize(quatAt(b));
    return 2 * glm::length(glm::dot(from, to) < 0 ? from + to : from - to);
  }
  float sum = 0;
  for (size_t k = 0; k < width; ++k)
    sum += limit.morphSize.empty() ? (a[k] - b[k]) * (a[k] - b[k]) : std::abs(a[k] - b[k]) * limit.morphSize[k];
  return limit.morphSize.empty() ? std::sqrt(sum) : sum;
}

Track linearTrackOf(const Track& spline, const TrackLimit& limit) {
  constexpr int kMostPieces = 64;
  const size_t width = widthOf(spline);
  Track linear{Element(spline), spline.node, spline.property};
  linear.target = spline.target;
  std::vector<float> value(width);
  std::vector<float> wanted(width);
  const auto addKey = [&](float time) {
    if (!linear.times.empty() && time <= linear.times.back()) return;
    sampleTrack(spline, time, value);
    linear.times.push_back(time);
    linear.values.insert(linear.values.end(), value.begin(), value.end());
  };
  addKey(spline.times[0]);
  for (size_t key = 1; key < spline.times.size(); ++key) {
    const size_t before = linear.times.size();
    const auto timeAt = [&](int part, int parts) {
      return std::lerp(spline.times[key - 1], spline.times[key], static_cast<float>(part) / static_cast<float>(parts));
    };
    bool fits = false;
    for (int pieces = 1; !fits && pieces <= kMostPieces; pieces *= 2) {
      linear.times.resize(before);
      linear.values.resize(before * width);
      for (int piece = 1; piece <= pieces; ++piece) addKey(timeAt(piece, pieces));
      fits = true;
      for (int quarter = 1; fits && quarter < 4 * pieces; ++quarter) {
        sampleTrack(spline, timeAt(quarter, 4 * pieces), wanted);
        sampleTrack(linear, timeAt(quarter, 4 * pieces), value);
        fits = trackDistance(spline, value.data(), wanted.data(), width, limit) <= limit.maxError;
      }
    }
  }
  return linear;
}

Track packTrack(const Track& source, const TrackLimit& limit, std::span<const std::vector<float>> sharedTimes) {
  return source.times.size() < 2 ? source : TrackPacker(source, limit).pack(sharedTimes);
}

}  // namespace smelt
