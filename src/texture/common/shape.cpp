// Estimates a block's error in each family of modes without fitting any, so that a search can skip hopeless ones.
//
// The texels' variance has a part along their principal axis, which weights follow to within their rounding, and a part
// off it, which one line cannot reach. Both come from sums of the channels and of their products. Those sums add up, so
// a subset's cost little, and the last subset's are the block's less the others'. Each SIMD lane holds one block.
#include "texture/common/shape.h"

#include <bit>
#include <cassert>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "texture/common/shape.cpp"
#include <hwy/foreach_target.h>  // IWYU pragma: keep

#include "texture/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace smelt::blockwise::HWY_NAMESPACE {
namespace {

using namespace smelt::HWY_NAMESPACE;

/// Sums of each channel and of each product of two channels. They are integers below 2^24, so exact.
template <int C>
struct Moments {
  static constexpr int kCount = C + C * (C + 1) / 2;
  std::array<Floats, kCount> sums;

  static constexpr int product(int a, int b) { return C + a * C - a * (a - 1) / 2 + b - a; }

  static HWY_INLINE Moments of(const Planes& planes, int texel) {
    Moments moments;
#pragma GCC unroll 4
    for (int a = 0; a < C; ++a) {
      moments.sums[a] = planes[a][texel];
#pragma GCC unroll 4
      for (int b = a; b < C; ++b) moments.sums[product(a, b)] = planes[a][texel] * planes[b][texel];
    }
    return moments;
  }

  HWY_INLINE void add(const Moments& other) {
#pragma GCC unroll 14
    for (int i = 0; i < kCount; ++i) sums[i] += other.sums[i];
  }

  [[nodiscard]] HWY_INLINE Moments without(const Moments& part) const {
    Moments rest;
#pragma GCC unroll 14
    for (int i = 0; i < kCount; ++i) rest.sums[i] = sums[i] - part.sums[i];
    return rest;
  }
};

struct Spread {
  Floats total;
  Floats offLine;

  [[nodiscard]] HWY_INLINE Floats errorWith(int weightBits) const {
    return offLine + (total - offLine) * splat(kWeightRoundingShare[weightBits]);
  }
};

/// Bounds the largest eigenvalue of the covariance by its trace and norm, which is tight when one axis dominates.
/// Channel `Apart`, if any, has a line of its own.
template <int C, int Apart = -1>
HWY_INLINE Spread spreadOf(const Moments<C>& moments, int texels) {
  constexpr float kAxes = Apart < 0 ? C : C - 1;
  Floats apart = zero();
  Floats trace = zero();
  Floats diagonal = zero();
  Floats offDiagonal = zero();
#pragma GCC unroll 4
  for (int a = 0; a < C; ++a) {
    const Floats mean = moments.sums[a] * splat(1.0F / static_cast<float>(texels));
#pragma GCC unroll 4
    for (int b = a; b < C; ++b) {
      const Floats covariance = moments.sums[Moments<C>::product(a, b)] - mean * moments.sums[b];
      if (a == Apart || b == Apart) {
        if (a == b) apart = covariance;
      } else if (a == b) {
        trace += covariance;
        diagonal += covariance * covariance;
      } else {
        offDiagonal += covariance * covariance;
      }
    }
  }
  const Floats meanAxis = trace * splat(1.0F / kAxes);
  const Floats excess = hn::Max(diagonal + offDiagonal + offDiagonal - trace * meanAxis, zero());
  const Floats principal = meanAxis + hn::Sqrt(excess * splat((kAxes - 1) / kAxes));
  return {hn::Max(trace + apart, zero()), hn::Max(trace - principal, zero())};
}

template <int C>
class BlockMoments {
 public:
  explicit BlockMoments(const Planes& planes) {
    for (int i = 0; i < kBlockTexels; ++i) texels_[i] = Moments<C>::of(planes, i);
    whole_ = sumOver(kEveryTexel);
  }

  /// Offers each partition to `coarse` for 2-bit weights and, if given, to `fine` for 3-bit weights.
  HWY_NOINLINE void rankPartitions(std::span<const uint32_t> partitions, Ranking<kGuessCount>& coarse,
                                   Ranking<kGuessCount>* fine) const {
    int label = 0;
    for (const uint32_t partition : partitions) {
      uint32_t members = partition & kEveryTexel;
      const uint32_t third = partition >> 1 & kEveryTexel;
      if (third == 0 && std::popcount(members) > kBlockTexels / 2) members ^= kEveryTexel;
      assert(members != 0);
      const Moments<C> second = sumOver(members);
      Spread spread = spreadOf(second, std::popcount(members));
      const int texelsLeft = kBlockTexels - std::popcount(members | third);
      if (third == 0) {
        include(spread, whole_.without(second), texelsLeft);
      } else {
        const Moments<C> last = sumOver(third);
        include(spread, last, std::popcount(third));
        include(spread, whole_.without(second).without(last), texelsLeft);
      }
      coarse.offer(spread.errorWith(2), label);
      if (fine != nullptr) fine->offer(spread.errorWith(3), label);
      ++label;
    }
  }

 private:
  static constexpr uint32_t kEveryTexel = 0x55555555;

  static HWY_INLINE void include(Spread& spread, const Moments<C>& moments, int texels) {
    const Spread part = spreadOf(moments, texels);
    spread = {spread.total + part.total, spread.offLine + part.offLine};
  }

  [[nodiscard]] HWY_INLINE Moments<C> sumOver(uint32_t members) const {
    Moments<C> sum;
    sum.sums.fill(zero());
    for (; members != 0; members &= members - 1) sum.add(texels_[std::countr_zero(members) / 2]);
    return sum;
  }

  std::array<Moments<C>, kBlockTexels> texels_;
  Moments<C> whole_;
};

void scatter(const Ranking<kGuessCount>& ranking, std::span<const uint32_t> batch, std::span<Shape> shapes,
             Guesses Shape::* family) {
  for (size_t rank = 0; rank < kGuessCount; ++rank) {
    const auto errors = spill(ranking.score(rank));
    const auto labels = spill(ranking.label(rank));
    for (size_t lane = 0; lane < batch.size(); ++lane) {
      (shapes[batch[lane]].*family)[rank] = {errors[lane], static_cast<uint8_t>(labels[lane])};
    }
  }
}

template <int C>
HWY_INLINE Planes planesOf(std::span<const TexelBlock> blocks, std::span<const uint32_t> batch) {
  Planes planes;
  loadPlanes<C>(batch.size(), planes, [&](size_t lane) -> const TexelBlock& { return blocks[batch[lane]]; });
  return planes;
}

template <int C>
void measureLinesOf(std::span<const TexelBlock> blocks, std::span<const uint32_t> batch, std::span<Shape> shapes) {
  const Planes planes = planesOf<C>(blocks, batch);
  Moments<C> whole = Moments<C>::of(planes, 0);
  for (int i = 1; i < kBlockTexels; ++i) whole.add(Moments<C>::of(planes, i));
  const Spread line = spreadOf(whole, kBlockTexels);
  const auto total = spill(line.total);
  const auto offLine = spill(line.offLine);
  for (size_t lane = 0; lane < batch.size(); ++lane) {
    shapes[batch[lane]].alongLine = total[lane] - offLine[lane];
    shapes[batch[lane]].offLine = offLine[lane];
  }

  Ranking<kGuessCount> secondPlane;
  secondPlane.offer(spreadOf<C, 0>(whole, kBlockTexels).errorWith(2), 0);
  secondPlane.offer(spreadOf<C, 1>(whole, kBlockTexels).errorWith(2), 1);
  secondPlane.offer(spreadOf<C, 2>(whole, kBlockTexels).errorWith(2), 2);
  if constexpr (C == 4) secondPlane.offer(spreadOf<C, 3>(whole, kBlockTexels).errorWith(2), 3);
  scatter(secondPlane, batch, shapes, &Shape::secondPlane);
}

template <int C>
void measurePartitionsOf(std::span<const TexelBlock> blocks, std::span<const uint32_t> batch,
                         std::span<const PartitionFamily> families, std::span<Shape> shapes) {
  const BlockMoments<C> moments(planesOf<C>(blocks, batch));
  for (const PartitionFamily& family : families) {
    Ranking<kGuessCount> coarse;
    Ranking<kGuessCount> fine;
    moments.rankPartitions(family.partitions, coarse, family.fine != nullptr ? &fine : nullptr);
    scatter(coarse, batch, shapes, family.coarse);
    if (family.fine != nullptr) scatter(fine, batch, shapes, family.fine);
  }
}

}  // namespace

void measureLinesInLanes(std::span<const TexelBlock> blocks, std::span<const uint32_t> which, bool withAlpha,
                         std::span<Shape> shapes) {
  for (size_t first = 0; first < which.size(); first += kLanes)
    (withAlpha ? measureLinesOf<4> : measureLinesOf<3>)(blocks, batchAt(which, first), shapes);
}

void measurePartitionsInLanes(std::span<const TexelBlock> blocks, std::span<const uint32_t> which, bool withAlpha,
                              std::span<const PartitionFamily> families, std::span<Shape> shapes) {
  for (size_t first = 0; first < which.size(); first += kLanes)
    (withAlpha ? measurePartitionsOf<4> : measurePartitionsOf<3>)(blocks, batchAt(which, first), families, shapes);
}

}  // namespace smelt::blockwise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace smelt::blockwise {

void measureLines(std::span<const TexelBlock> blocks, std::span<const uint32_t> which, bool withAlpha,
                  std::span<Shape> shapes) {
  SMELT_SIMD(measureLinesInLanes)(blocks, which, withAlpha, shapes);
}

void measurePartitions(std::span<const TexelBlock> blocks, std::span<const uint32_t> which, bool withAlpha,
                       std::span<const PartitionFamily> families, std::span<Shape> shapes) {
  SMELT_SIMD(measurePartitionsInLanes)(blocks, which, withAlpha, families, shapes);
}

}  // namespace smelt::blockwise
#endif
