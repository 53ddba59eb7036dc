// The steps of fitting a line to a block's texels that are the same for every format: the principal axis, the nearest
// weights, and the least-squares endpoints for those. Each lane holds one block. Included once per SIMD target.
#if defined(SMELT_TEXTURE_COMMON_LINE_SOLVER_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SMELT_TEXTURE_COMMON_LINE_SOLVER_INL_H
#undef SMELT_TEXTURE_COMMON_LINE_SOLVER_INL_H
#else
#define SMELT_TEXTURE_COMMON_LINE_SOLVER_INL_H
#endif

#include <array>

#include "texture/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace smelt::blockwise::HWY_NAMESPACE {

using namespace smelt::HWY_NAMESPACE;

template <int C>
struct Ends {
  std::array<Floats, C> low;
  std::array<Floats, C> high;
};

template <int C>
struct Line {
  Ends<C> ends;
  Plane indices;
  Floats error;
};

/// With `Masked`, only texels whose `members` entry is 1 count; the others have 0.
template <int C, bool Masked>
class LineSolver {
 protected:
  LineSolver(const Plane* channels, const Plane* members, int highestIndex)
      : texels_(channels), members_(members), highestIndex_(static_cast<float>(highestIndex)) {}

  using Colour = std::array<Floats, C>;

  /// Sums over the texels of a weight, its square and its product with each channel.
  struct WeightSums {
    Floats weight;
    Floats square;
    Colour product;
  };

  /// Maps a texel to its position on the line, in weight indices.
  struct Projection {
    Colour gain;
    Floats offset;
  };

  [[nodiscard]] HWY_INLINE Floats masked(Floats value, int texel) const {
    if constexpr (Masked) return value * (*members_)[texel];
    return value;
  }

  [[nodiscard]] HWY_INLINE Floats project(const Projection& projection, int texel) const {
    Floats position = projection.offset;
    for (int c = 0; c < C; ++c) position += texels_[c][texel] * projection.gain[c];
    return position;
  }

  [[nodiscard]] HWY_INLINE Projection projectionOnto(const Ends<C>& ends) const {
    Floats length = splat(1e-6F);
    for (int c = 0; c < C; ++c) length += (ends.high[c] - ends.low[c]) * (ends.high[c] - ends.low[c]);
    const Floats gain = splat(highestIndex_) / length;
    Projection projection{{}, zero()};
    for (int c = 0; c < C; ++c) {
      projection.gain[c] = (ends.high[c] - ends.low[c]) * gain;
      projection.offset -= ends.low[c] * projection.gain[c];
    }
    return projection;
  }

  /// The two ends of the texels along their principal axis.
  Ends<C> principalExtent() {
    std::array<Colour, C> covariance;
    count_ = splat(Masked ? 0 : kBlockTexels);
    for (int a = 0; a < C; ++a) {
      sum_[a] = zero();
      for (int b = a; b < C; ++b) covariance[a][b] = zero();
    }
    for (int i = 0; i < kBlockTexels; ++i) {
      if constexpr (Masked) count_ += (*members_)[i];
      for (int a = 0; a < C; ++a) {
        const Floats value = masked(texels_[a][i], i);
        sum_[a] += value;
        for (int b = a; b < C; ++b) covariance[a][b] = hn::MulAdd(value, texels_[b][i], covariance[a][b]);
      }
    }
    perTexel_ = splat(1) / count_;
    for (int a = 0; a < C; ++a) {
      for (int b = a; b < C; ++b) {
        covariance[a][b] = covariance[b][a] = covariance[a][b] * count_ - sum_[a] * sum_[b];
      }
    }

    Projection axis{principalAxis(covariance), zero()};
    for (int c = 0; c < C; ++c) axis.offset -= sum_[c] * perTexel_ * axis.gain[c];
    Floats least = zero();
    Floats most = zero();
    for (int i = 0; i < kBlockTexels; ++i) {
      const Floats position = masked(project(axis, i), i);
      least = hn::Min(least, position);
      most = hn::Max(most, position);
    }
    Ends<C> ends;
    for (int c = 0; c < C; ++c) {
      ends.low[c] = sum_[c] * perTexel_ + least * axis.gain[c];
      ends.high[c] = sum_[c] * perTexel_ + most * axis.gain[c];
    }
    return ends;
  }

  /// Power iteration from the row of the widest channel. A flat block gives the zero vector.
  static HWY_INLINE Colour principalAxis(const std::array<Colour, C>& covariance) {
    Colour axis = covariance[0];
    Floats widest = covariance[0][0];
    for (int a = 1; a < C; ++a) {
      const Flags wider = covariance[a][a] > widest;
      widest = hn::Max(widest, covariance[a][a]);
      for (int b = 0; b < C; ++b) axis[b] = hn::IfThenElse(wider, covariance[a][b], axis[b]);
    }
    const Floats shrink = splat(1) / (widest + splat(1));
    for (int round = 0; round < (C == 1 ? 0 : 3); ++round) {
      Colour next;
      for (int a = 0; a < C; ++a) {
        next[a] = zero();
        for (int b = 0; b < C; ++b) next[a] += covariance[a][b] * axis[b];
      }
      for (int a = 0; a < C; ++a) axis[a] = next[a] * shrink;
    }
    Floats length = splat(1e-12F);
    for (int c = 0; c < C; ++c) length += axis[c] * axis[c];
    const Floats toUnit = splat(1) / hn::Sqrt(length);
    for (int c = 0; c < C; ++c) axis[c] *= toUnit;
    return axis;
  }

  /// Moves each end outward or inward by a part of one weight step.
  [[nodiscard]] Ends<C> stretched(const Ends<C>& ends, int restart) const {
    static constexpr std::array<std::array<float, 2>, 12> kSteps{{{-0.45F, -0.45F},
                                                                  {0.7F, -0.2F},
                                                                  {-0.2F, 0.7F},
                                                                  {-0.8F, 0.1F},
                                                                  {0.1F, -0.8F},
                                                                  {0.7F, 0.7F},
                                                                  {1.2F, -0.4F},
                                                                  {-0.4F, 1.2F},
                                                                  {-0.9F, -0.9F},
                                                                  {0.35F, 0.35F},
                                                                  {1.7F, 0.2F},
                                                                  {0.2F, 1.7F}}};
    Ends<C> result;
    for (int c = 0; c < C; ++c) {
      const Floats span = ends.high[c] - ends.low[c];
      result.low[c] = ends.low[c] - span * splat(kSteps[restart][0] / (highestIndex_ + 1));
      result.high[c] = ends.high[c] + span * splat(kSteps[restart][1] / (highestIndex_ + 1));
    }
    return result;
  }

  /// `fitter.weightOf(index)` is the share of the high endpoint, a whole number up to 64.
  template <class Fitter>
  [[nodiscard]] HWY_INLINE WeightSums sumsForNearestWeights(const Ends<C>& ends, const Fitter& fitter) const {
    const Projection projection = projectionOnto(ends);
    WeightSums sums{zero(), zero(), {}};
    sums.product.fill(zero());
    for (int i = 0; i < kBlockTexels; ++i) {
      const Floats weight =
          masked(fitter.weightOf(hn::Round(clampTo(project(projection, i), splat(highestIndex_)))), i);
      sums.weight += weight;
      sums.square = hn::MulAdd(weight, weight, sums.square);
      for (int c = 0; c < C; ++c) sums.product[c] = hn::MulAdd(weight, texels_[c][i], sums.product[c]);
    }
    return sums;
  }

  [[nodiscard]] HWY_INLINE Ends<C> leastSquares(const WeightSums& sums) const {
    const Floats inverse = splat(1) / hn::Max(count_ * sums.square - sums.weight * sums.weight, splat(1));
    Ends<C> ends;
    for (int c = 0; c < C; ++c) {
      const Floats slope = (count_ * sums.product[c] - sums.weight * sum_[c]) * inverse;
      ends.low[c] = (sum_[c] - slope * sums.weight) * perTexel_;
      ends.high[c] = ends.low[c] + slope * splat(64);
    }
    return ends;
  }

  HWY_INLINE void keepIfBetter(const Line<C>& line) {
    const Flags better = line.error < best_.error;
    if (hn::AllFalse(kFloats, better)) return;
    best_.error = hn::Min(line.error, best_.error);
    for (int c = 0; c < C; ++c) {
      best_.ends.low[c] = hn::IfThenElse(better, line.ends.low[c], best_.ends.low[c]);
      best_.ends.high[c] = hn::IfThenElse(better, line.ends.high[c], best_.ends.high[c]);
    }
    for (int i = 0; i < kBlockTexels; ++i) best_.indices[i] = hn::IfThenElse(better, line.indices[i], best_.indices[i]);
  }

  const Plane* texels_;
  const Plane* members_;
  float highestIndex_;
  Floats count_;  // this and the next two are set by `principalExtent`
  Floats perTexel_;
  Colour sum_;
  Line<C> best_;
};

}  // namespace smelt::blockwise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
