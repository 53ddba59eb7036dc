// The searches behind rate-distortion optimisation (see rdo.cpp). A pool keeps its donors by column, so that one vector
// operation estimates the cost of many. Each estimate carries its donor's slot in its lowest bits; positive floats sort
// as their bits do, so an integer minimum then finds the cheapest donor and its slot at once.
#include "texture/common/reuse.h"

#include <bit>
#include <cassert>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "texture/common/reuse.cpp"
#include <hwy/foreach_target.h>  // IWYU pragma: keep

#include "texture/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace smelt::blockwise::HWY_NAMESPACE {
namespace {

using namespace smelt::HWY_NAMESPACE;

/// `errorOf(column)` estimates a vector of donors, where `column(i)` loads one of their columns.
template <class ErrorOf>
HWY_INLINE Shortlist shortlist(const DonorPool& pool, const DonorQuery& query, const ErrorOf& errorOf) {
  constexpr int32_t kCostMask = INT32_MAX & ~static_cast<int32_t>(DonorPool::kMaxDonors - 1);
  constexpr size_t kVectors = DonorPool::kGroupSize / kLanes;
  const Floats position = splat(query.position);
  const Floats price = splat(query.price / (1 << 23));
  std::array<Ints, kVectors> best;
  best.fill(hn::Set(kInts, INT32_MAX));
  Ints slots = hn::Iota(kInts, 0);
  for (const DonorPool::Group& group : pool.groups()) {
    for (size_t v = 0; v < kVectors; ++v) {
      const auto column = [&](size_t i) HWY_ATTR { return hn::Load(kFloats, &group.columns[i][v * kLanes]); };
      // A reference costs one bit for each doubling of its distance, and a float's bits are close to its logarithm.
      const Ints logDistance = hn::BitCast(kInts, position - column(DonorPool::kLastSeen)) - hn::Set(kInts, 127 << 23);
      const Floats cost = errorOf(column) + hn::ConvertTo(kFloats, logDistance) * price;
      best[v] = hn::Min(best[v], hn::Or(hn::And(hn::BitCast(kInts, cost), hn::Set(kInts, kCostMask)), slots));
      slots += hn::Set(kInts, kLanes);
    }
  }
  Shortlist keys;
  for (size_t v = 0; v < kVectors; ++v) hn::StoreU(best[v], kInts, &keys[v * kLanes]);
  return keys;
}

constexpr size_t kBlockVectors = kBlockTexels / kLanes;

/// Only for whole numbers whose sum stays below 2^24, which is then exact in any order.
HWY_INLINE float exactSum(Floats values) { return hn::GetLane(hn::SumOfLanes(kFloats, values)); }

}  // namespace

BlockSummary summariseInLanes(const TexelBlock& texels, const ErrorSpace& space) {
  static constexpr auto kPatterns = [] {
    constexpr std::array<float, kBlockSide> kRamp{-3, -1, 1, 3};
    constexpr std::array<float, kBlockSide> kBend{4, -4, -4, 4};
    std::array<std::array<float, kBlockTexels>, 4> patterns{};
    for (int i = 0; i < kBlockTexels; ++i) {
      patterns[0][i] = kRamp[i % kBlockSide];
      patterns[1][i] = kRamp[i / kBlockSide];
      patterns[2][i] = kBend[i % kBlockSide];
      patterns[3][i] = kBend[i / kBlockSide];
    }
    return patterns;
  }();
  BlockSummary summary;
  std::array<Floats, 8> sums;
  sums.fill(zero());
  for (size_t first = 0; first < kBlockTexels; first += kLanes) {
    const Ints words = hn::LoadU(kInts, reinterpret_cast<const int32_t*>(&texels[first]));
    const std::array rgb{byteOf(words, 0), byteOf(words, 1), byteOf(words, 2)};
    std::array<Floats, 4> place{zero(), zero(), zero(), byteOf(words, 3)};
    Floats brightness = zero();
    for (int c = 0; c < 3; ++c) {
      place[c] = hn::Round(rgb[0] * splat(space.axes[c][0]) + rgb[1] * splat(space.axes[c][1]) +
                           rgb[2] * splat(space.axes[c][2]));
      brightness += place[c] * splat(4 * space.brightness[c]);
    }
    for (int c = 0; c < 4; ++c) {
      hn::Store(place[c], kFloats, &summary.planar.channels[c][first]);
      sums[c] += place[c];
      sums[4 + c] = hn::MulAdd(hn::Round(brightness), hn::LoadU(kFloats, &kPatterns[c][first]), sums[4 + c]);
    }
  }
  // Each sum is divided by its pattern's length: 4 for a mean, the root of 80 for a slope, and 16 for a curvature.
  // Brightness is in quarters.
  const Features scales{space.meanGain / 4, 0.25F, 0.25F, 0.25F, 1 / 35.8F, 1 / 35.8F, 1.0F / 64, 1.0F / 64};
  for (int i = 0; i < 8; ++i) summary.features[i] = std::floor(exactSum(sums[i]) * scales[i] + 0.5F);
  return summary;
}

/// The axis starts at the texel farthest from the mean, and one power iteration turns it toward the principal axis.
BlockLine lineOfInLanes(const PlanarBlock& block) {
  BlockLine line{};
  std::array<std::array<Floats, kBlockVectors>, 4> centred;
  for (int c = 0; c < 4; ++c) {
    Floats sum = zero();
    for (size_t v = 0; v < kBlockVectors; ++v) sum += centred[c][v] = hn::Load(kFloats, &block.channels[c][v * kLanes]);
    line.mean[c] = std::floor(exactSum(sum) / 4 + 0.5F);
    line.firstTexel[c] = 4 * block.channels[c][0];
    for (Floats& values : centred[c]) values = hn::MulAdd(values, splat(4), splat(-line.mean[c]));
  }
  // The key holds the distance above the texel's index, so one maximum finds both.
  Ints keys = hn::Zero(kInts);
  for (size_t v = 0; v < kBlockVectors; ++v) {
    Floats distance = zero();
    for (int c = 0; c < 4; ++c) distance = hn::MulAdd(centred[c][v], centred[c][v], distance);
    keys = hn::Max(keys, hn::ShiftLeft<4>(toInts(distance)) + hn::Iota(kInts, static_cast<int32_t>(v * kLanes)));
  }
  const int key = hn::GetLane(hn::MaxOfLanes(kInts, keys));
  // Positions along the axis are scaled to whole numbers of up to 256, so that every sum below is exact.
  const int farthest = key / kBlockTexels;
  const float shrink = 256 / static_cast<float>(farthest + 1);
  std::array<Floats, 4> covariance{zero(), zero(), zero(), zero()};
  Floats norm = zero();
  for (size_t v = 0; v < kBlockVectors; ++v) {
    Floats along = zero();
    for (int c = 0; c < 4; ++c)
      along = hn::MulAdd(centred[c][v], splat(4 * block.channels[c][key % kBlockTexels] - line.mean[c]), along);
    along = hn::Round(along * splat(shrink));
    norm = hn::MulAdd(along, along, norm);
    for (int c = 0; c < 4; ++c) covariance[c] = hn::MulAdd(centred[c][v], along, covariance[c]);
  }
  const float scale = 1 / (4 * std::sqrt(exactSum(norm) + 1));
  for (int c = 0; c < 4; ++c) line.deviation[c] = std::floor(exactSum(covariance[c]) * scale + 0.5F);
  return line;
}

/// Takes the least key out.
int32_t takeLeastInLanes(Shortlist& keys) {
  Ints least = hn::LoadU(kInts, keys.data());
  for (size_t first = kLanes; first < keys.size(); first += kLanes)
    least = hn::Min(least, hn::LoadU(kInts, &keys[first]));
  least = hn::MinOfLanes(kInts, least);
  for (size_t first = 0; first < keys.size(); first += kLanes) {
    const Ints own = hn::LoadU(kInts, &keys[first]);
    hn::StoreU(hn::IfThenElse(own == least, hn::Set(kInts, INT32_MAX), own), kInts, &keys[first]);
  }
  return hn::GetLane(least);
}

Shortlist findNearFeaturesInLanes(const DonorPool& pool, const DonorQuery& query, const Features& features) {
  return shortlist(pool, query, [&](const auto& column) HWY_ATTR {
    std::array<Floats, 2> sums{zero(), zero()};
    for (size_t i = 0; i < features.size(); ++i) {
      const Floats difference = column(i) - splat(features[i]);
      sums[i % 2] = hn::MulAdd(difference, difference, sums[i % 2]);
    }
    return sums[0] + sums[1];
  });
}

template <int C>
HWY_INLINE Shortlist findNearLinesOf(const DonorPool& pool, const DonorQuery& query, const BlockLine& line) {
  // Values are in quarters of a level. Their squares are 16 times too large, which sums them over the 16 texels.
  float variance = 0;
  std::array<float, 4> first{};
  for (int c = 0; c < C; ++c) {
    variance += line.deviation[c] * line.deviation[c];
    first[c] = line.firstTexel[c] - line.mean[c];
  }
  return shortlist(pool, query, [&](const auto& column) HWY_ATTR {
    Floats distance = splat(variance);
    Floats centre = zero();
    Floats spread = zero();
    Floats anchor = zero();
    for (int c = 0; c < C; ++c) {
      const Floats offset = splat(line.mean[c]) - column(c);
      const Floats direction = column(4 + c);
      distance = hn::MulAdd(offset, offset, distance);
      centre = hn::MulAdd(offset, direction, centre);
      spread = hn::MulAdd(splat(line.deviation[c]), direction, spread);
      anchor = hn::MulAdd(splat(first[c]), direction, anchor);
    }
    // Texels past the donor's endpoints are clamped. Evenly spread ones reach about 1.7 standard deviations.
    constexpr float kReach = 1.7F;
    const Floats overshoot =
        hn::Max(hn::Abs(centre) + hn::Abs(spread) * splat(kReach) - column(DonorPool::kHalfLength), zero());
    // The first texel's weight has no top bit, so it cannot lie in the upper half of the line.
    const Floats pastMiddle = hn::Max(centre + anchor, zero());
    // The sum is the error off the donor's line, that of rounding weights, and those two kinds of clamping.
    return hn::Max(distance - centre * centre - spread * spread, zero()) + column(DonorPool::kFixedError) +
           overshoot * overshoot * splat(0.2F) + pastMiddle * pastMiddle * splat(1.0F / 16);
  });
}

Shortlist findNearLinesInLanes(const DonorPool& pool, const DonorQuery& query, const BlockLine& line) {
  // Opaque blocks have a pool of their own.
  const bool opaque = line.mean[3] == 4 * 255 && line.deviation[3] == 0;
  return opaque ? findNearLinesOf<3>(pool, query, line) : findNearLinesOf<4>(pool, query, line);
}

TexelBlock refitWeightsInLanes(const TexelBlock& source, const ErrorSpace& space, const ModeTraits& mode,
                               LineBlock& block) {
  static constexpr std::array<float, 6> kAstcWeightStep{0, 63, 21, 9, 4.25F, 2.0625F};
  assert(mode.lendsEndpoints && !mode.isSolid);
  // A channel decodes as floor(widen * (low + weight * span / 64) + rounding), which a float holds exactly.
  const bool isAstc = mode.interpolation == Interpolation::Astc;
  const float widen = isAstc ? 257.0F / 256 : 1;
  const float rounding = isAstc ? 1.0F / 512 : 0.5F;
  std::array<Ints, kBlockVectors> decoded;
  decoded.fill(hn::Zero(kInts));
  for (int plane = 0; plane < mode.planes; ++plane) {
    const uint32_t second = mode.planes == 2 ? 0xFFU << 8 * block.variant : 0;
    const uint32_t own = plane == 1 ? second : ~second;
    std::array<float, 4> low;
    std::array<float, 4> span;
    for (int c = 0; c < 4; ++c) {
      low[c] = static_cast<float>(channelOf(block.endpoints[0][0] & own, c));
      span[c] = static_cast<float>(channelOf(block.endpoints[0][1] & own, c)) - low[c];
    }
    // The nearest point of the line in the error's space is found in RGB, by projecting along this vector.
    std::array<float, 4> pull = span;
    if (mode.planes == 1) {
      pull = {0, 0, 0, span[3]};
      for (const auto& axis : space.axes) {
        const float along = axis[0] * span[0] + axis[1] * span[1] + axis[2] * span[2];
        for (int c = 0; c < 3; ++c) pull[c] += along * axis[c];
      }
    }
    const int highest = (1 << mode.weightBits[plane]) - 1;
    const int highestFirst = highest / 2;
    const float gain = static_cast<float>(highest) /
                       (1e-6F + (pull[0] * span[0] + pull[1] * span[1]) + (pull[2] * span[2] + pull[3] * span[3]));
    const float start = (pull[0] * low[0] + pull[1] * low[1]) + (pull[2] * low[2] + pull[3] * low[3]);
    for (size_t v = 0; v < kBlockVectors; ++v) {
      const Ints words = hn::LoadU(kInts, reinterpret_cast<const int32_t*>(&source[v * kLanes]));
      const Floats along = (byteOf(words, 0) * splat(pull[0]) + byteOf(words, 1) * splat(pull[1])) +
                           (byteOf(words, 2) * splat(pull[2]) + byteOf(words, 3) * splat(pull[3]));
      const Floats limit = hn::IfThenElse(hn::Iota(kFloats, v * kLanes) == zero(), splat(highestFirst), splat(highest));
      const Floats index = hn::Round(clampTo((along - splat(start)) * splat(gain), limit));
      const Floats upperHalf = hn::IfThenElseZero(index > splat(highestFirst), splat(1));
      const Floats weight =
          isAstc ? hn::Floor(hn::MulAdd(index, splat(kAstcWeightStep[mode.weightBits[plane]]), upperHalf))
                 : hn::Round(index * splat(64.0F / static_cast<float>(highest)));
      for (int c = 0; c < 4; ++c) {
        const Floats value = hn::MulAdd(weight, splat(span[c] * widen / 64), splat(low[c] * widen + rounding));
        decoded[v] = hn::Or(decoded[v], hn::ShiftLeftSame(toInts(value), 8 * c));
      }
      constexpr hn::Rebind<uint8_t, decltype(kFloats)> kBytes;
      hn::StoreU(hn::DemoteTo(kBytes, toInts(index)), kBytes, &block.weights[plane][v * kLanes]);
    }
  }
  TexelBlock texels;
  for (size_t v = 0; v < kBlockVectors; ++v)
    hn::StoreU(decoded[v], kInts, reinterpret_cast<int32_t*>(&texels[v * kLanes]));
  return texels;
}

}  // namespace smelt::blockwise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace smelt::blockwise {

void DonorPool::add(uint32_t block, uint32_t position, const Features& features, float halfLength, float fixedError) {
  const size_t slot = added_++ % capacity_;
  const bool startsGroup = slot == groups_.size() * kGroupSize;
  if (startsGroup) groups_.emplace_back();
  if (slot == blocks_.size()) blocks_.emplace_back();
  blocks_[slot] = block;
  // A new group's spare slots repeat its first donor, and lose every tie to it.
  for (size_t target = slot; target < slot + (startsGroup ? kGroupSize : 1); ++target) {
    for (size_t i = 0; i < features.size(); ++i) cell(target, i) = features[i];
    cell(target, kHalfLength) = halfLength;
    cell(target, kFixedError) = fixedError;
    touch(target, position);
  }
}

float DonorPool::squaredDistance(size_t slot, const Features& features) const {
  float sum = 0;
  for (size_t i = 0; i < features.size(); ++i) {
    const float difference = groups_[slot / kGroupSize].columns[i][slot % kGroupSize] - features[i];
    sum += difference * difference;
  }
  return sum;
}

BlockSummary summarise(const TexelBlock& texels, const ErrorSpace& space) {
  return SMELT_SIMD(summariseInLanes)(texels, space);
}

BlockLine lineOf(const PlanarBlock& block) { return SMELT_SIMD(lineOfInLanes)(block); }

std::optional<size_t> takeCheapest(Shortlist& shortlist, const DonorPool& pool, float limit) {
  const int32_t key = SMELT_SIMD(takeLeastInLanes)(shortlist);
  const size_t slot = key % DonorPool::kMaxDonors;
  if (key == INT32_MAX || std::bit_cast<float>(key) > limit || slot >= pool.size()) return std::nullopt;
  return slot;
}

Shortlist findNearFeatures(const DonorPool& pool, const DonorQuery& query, const Features& features) {
  return SMELT_SIMD(findNearFeaturesInLanes)(pool, query, features);
}

Shortlist findNearLines(const DonorPool& pool, const DonorQuery& query, const BlockLine& line) {
  return SMELT_SIMD(findNearLinesInLanes)(pool, query, line);
}

TexelBlock refitWeights(const TexelBlock& source, const ErrorSpace& space, const ModeTraits& mode, LineBlock& block) {
  return SMELT_SIMD(refitWeightsInLanes)(source, space, mode, block);
}

}  // namespace smelt::blockwise
#endif
