// Chooses the ETC1 hints of one UASTC block per lane. Included once per SIMD target.
#if defined(SMELT_TEXTURE_UASTC_ETC_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SMELT_TEXTURE_UASTC_ETC_INL_H
#undef SMELT_TEXTURE_UASTC_ETC_INL_H
#else
#define SMELT_TEXTURE_UASTC_ETC_INL_H
#endif

#include <algorithm>
#include <array>
#include <utility>

#include "texture/etc_tables.h"
#include "texture/lanes-inl.h"
#include "texture/uastc/block.h"

HWY_BEFORE_NAMESPACE();
namespace smelt::uastc::HWY_NAMESPACE {

using namespace smelt::HWY_NAMESPACE;

constexpr int kBiasCount = 32;

/// The steps that a bias can add to one channel of the first and the second half's base colour.
constexpr std::array<std::array<int, 2>, 9> kStepPairs{
    {{-1, -1}, {0, 0}, {1, 1}, {-2, -2}, {-1, 0}, {1, 0}, {0, -1}, {0, 1}, {1, -1}}};

/// For each bias and channel, an index into kStepPairs.
constexpr auto kBiasPairs = [] {
  std::array<std::array<int, 3>, kBiasCount> pairs{};
  for (int bias = 0; bias < 27; ++bias) pairs[bias] = {bias % 3, bias / 3 % 3, bias / 9};
  constexpr std::array<std::array<int, 3>, 4> kOneChannelBiases{{{2, 5, 6}, {7, 11, 15}, {18, 19, 20}, {21, 24, 8}}};
  for (int kind = 0; kind < 4; ++kind) {
    for (int c = 0; c < 3; ++c) {
      pairs[kOneChannelBiases[kind][c]] = {1, 1, 1};
      pairs[kOneChannelBiases[kind][c]][c] = 4 + kind;
    }
  }
  for (const auto& [bias, pair] : {std::pair{10, 3}, {27, 4}, {28, 8}, {29, 7}, {30, 6}, {31, 5}})
    pairs[bias].fill(pair);
  return pairs;
}();

/// The six steps of each bias, plus 2, in four bits each.
constexpr auto kPackedSteps = [] {
  std::array<int32_t, kBiasCount> packed{};
  for (int bias = 0; bias < kBiasCount; ++bias) {
    for (int i = 0; i < 6; ++i) packed[bias] |= (kStepPairs[kBiasPairs[bias][i / 2]][i % 2] + 2) << (4 * i);
  }
  return packed;
}();

/// Each table's small modifier, with its large one in the next byte.
constexpr auto kPackedModifiers = [] {
  std::array<int32_t, kEtcTableCount> packed{};
  for (int table = 0; table < kEtcTableCount; ++table)
    packed[table] = kEtcModifiers[table][2] | kEtcModifiers[table][3] << 8;
  return packed;
}();

struct EtcChoice {
  Floats error;
  Ints layout;  // the bias, then a bit for differential mode and one for flip
  std::array<Floats, 2> tables;
};

/// Ranks the 128 layouts by how near their base colours come to each half's mean, then decodes the best few.
template <size_t Finalists>
class EtcSearch {
 public:
  EtcSearch(const Planes& planes, Flags hasBias) : planes_(planes), hasBias_(hasBias) {
    for (int i = 0; i < kBlockTexels; ++i) luma_[i] = lumaOf({planes[0][i], planes[1][i], planes[2][i]});
    for (int flip = 0; flip < 2; ++flip) halves_[flip] = {measureHalf(flip, 0), measureHalf(flip, 1)};
  }

  [[nodiscard]] EtcChoice run(int tablesToTry) const {
    Ranking<Finalists> ranking;
    if constexpr (Finalists == 1) {
      // The split that leaves less error to its halves nearly always wins, so only its layouts are ranked.
      const Flags flip =
          halves_[1][0].residual + halves_[1][1].residual < halves_[0][0].residual + halves_[0][1].residual;
      offerLayouts(halvesOf(flip), 0, ranking);
      const Ints flipBit = hn::IfThenElseZero(hn::RebindMask(kInts, flip), hn::Set(kInts, kFlipBit));
      return judge(hn::Or(ranking.label(0), flipBit), tablesToTry);
    }
    offerLayouts(halves_[0], 0, ranking);
    offerLayouts(halves_[1], kFlipBit, ranking);
    EtcChoice best = judge(ranking.label(0), tablesToTry);
    for (size_t rank = 1; rank < Finalists; ++rank) {
      const EtcChoice other = judge(ranking.label(rank), tablesToTry);
      const Flags better = other.error < best.error;
      best.error = hn::Min(best.error, other.error);
      best.layout = hn::IfThenElse(hn::RebindMask(kInts, better), other.layout, best.layout);
      for (int half = 0; half < 2; ++half)
        best.tables[half] = hn::IfThenElse(better, other.tables[half], best.tables[half]);
    }
    return best;
  }

  /// The error of hints that are given whole.
  [[nodiscard]] Floats errorOf(Ints layout, const std::array<Floats, 2>& tables) const {
    return judge(layout, 1, &tables).error;
  }

 private:
  using Rgb = std::array<Floats, 3>;
  static constexpr int kHalfTexels = kBlockTexels / 2;
  static constexpr int kDifferentialBit = 32;
  static constexpr int kFlipBit = 64;

  struct Half {
    Rgb mean;
    Floats swing;     // mean square of the brightness changes that selectors can follow
    Floats residual;  // the squared error, per texel, that they cannot
  };

  using Halves = std::array<Half, 2>;

  /// The transcoder picks selectors by this weighting.
  static HWY_INLINE Floats lumaOf(const Rgb& colour) {
    return hn::MulAdd(colour[0], splat(54), hn::MulAdd(colour[1], splat(183), colour[2] * splat(19)));
  }

  static constexpr int texelOf(int flip, int half, int i) {
    return flip == 1 ? half * 8 + i : i / 2 * 4 + half * 2 + i % 2;
  }

  [[nodiscard]] Half measureHalf(int flip, int half) const {
    Half result{{zero(), zero(), zero()}, zero(), zero()};
    for (int i = 0; i < kHalfTexels; ++i) {
      for (int c = 0; c < 3; ++c) result.mean[c] += planes_[c][texelOf(flip, half, i)] * splat(1.0F / kHalfTexels);
    }
    const Floats meanLuma = result.mean[0] * splat(54) + result.mean[1] * splat(183) + result.mean[2] * splat(19);
    Floats variance = zero();
    Floats lumaVariance = splat(1);
    Floats covariance = zero();
    for (int i = 0; i < kHalfTexels; ++i) {
      const int texel = texelOf(flip, half, i);
      const Floats luma = luma_[texel] - meanLuma;
      Floats brightness = zero();
      for (int c = 0; c < 3; ++c) {
        const Floats deviation = planes_[c][texel] - result.mean[c];
        variance += deviation * deviation;
        brightness += deviation;
      }
      lumaVariance += luma * luma;
      covariance += luma * brightness;
    }
    covariance = hn::Max(covariance, zero());
    result.swing = covariance * covariance / lumaVariance * splat(1.0F / (9 * kHalfTexels));
    result.residual = hn::Max(variance * splat(1.0F / kHalfTexels) - result.swing * splat(3 * 0.92F), zero());
    return result;
  }

  /// The transcoder's rule: a base at either end of its range first moves inward.
  [[nodiscard]] HWY_INLINE Floats biased(Floats level, Floats step, Floats limit) const {
    const Floats inward = hn::IfThenElseZero(level == zero(), splat(1)) - hn::IfThenElseZero(level == limit, splat(1));
    const Floats moved = level + inward + step;
    return hn::IfThenElse(hasBias_, hn::IfThenElse(moved < zero(), splat(3), moved), level);
  }

  /// One channel of both halves' base colours, from 0 to 255.
  [[nodiscard]] HWY_INLINE std::array<Floats, 2> bases(const std::array<Floats, 2>& levels,
                                                       const std::array<Floats, 2>& steps, Flags differential) const {
    const Floats limit = hn::IfThenElse(differential, splat(31), splat(15));
    const Floats widen = hn::IfThenElse(differential, splat(8.25F), splat(17));
    const Floats first = biased(levels[0], steps[0], limit);
    const Floats second = biased(levels[1], steps[1], limit);
    const Floats reachable = hn::Min(hn::Max(second, first - splat(4)), first + splat(3));
    return {hn::Floor(first * widen), hn::Floor(hn::IfThenElse(differential, reachable, second) * widen)};
  }

  static HWY_INLINE Floats levelOf(Floats mean, Flags differential) {
    return hn::Floor(mean * hn::IfThenElse(differential, splat(31.0F / 255), splat(15.0F / 255)) + splat(0.5001F));
  }

  [[nodiscard]] HWY_INLINE Halves halvesOf(Flags flip) const {
    Halves halves;
    for (int half = 0; half < 2; ++half) {
      const Half& upright = halves_[0][half];
      const Half& flipped = halves_[1][half];
      for (int c = 0; c < 3; ++c) halves[half].mean[c] = hn::IfThenElse(flip, flipped.mean[c], upright.mean[c]);
      halves[half].swing = hn::IfThenElse(flip, flipped.swing, upright.swing);
      halves[half].residual = hn::IfThenElse(flip, flipped.residual, upright.residual);
    }
    return halves;
  }

  HWY_INLINE void offerLayouts(const Halves& halves, int flipBit, Ranking<Finalists>& ranking) const {
    offerBiases<kStepPairs.size()>(halves, flipBit | kDifferentialBit, ranking);
    // A step of the individual mode is 17 levels, so a quick search only moves both halves alike.
    offerBiases<(Finalists > 4 ? kStepPairs.size() : 3)>(halves, flipBit, ranking);
  }

  /// Those that use only the first `Pairs` of kStepPairs.
  template <size_t Pairs>
  void offerBiases(const Halves& halves, int layout, Ranking<Finalists>& ranking) const {
    const Flags differential = splat(layout & kDifferentialBit) > zero();
    std::array<std::array<std::array<Floats, 3>, Pairs>, 3> misses;  // of each half, and their squares
    for (int c = 0; c < 3; ++c) {
      const std::array<Floats, 2> levels{levelOf(halves[0].mean[c], differential),
                                         levelOf(halves[1].mean[c], differential)};
      for (size_t pair = 0; pair < Pairs; ++pair) {
        const auto base = bases(levels, {splat(kStepPairs[pair][0]), splat(kStepPairs[pair][1])}, differential);
        const Floats first = base[0] - halves[0].mean[c];
        const Floats second = base[1] - halves[1].mean[c];
        misses[c][pair] = {first, second, first * first + second * second};
      }
    }
    const Floats residual = halves[0].residual + halves[1].residual;
    // Selectors make up for most of a miss that is the same in every channel, and in a flat half for all of it.
    constexpr float kFlatSwing = 12;
    std::array<Floats, 2> madeUp;
    for (int half = 0; half < 2; ++half)
      madeUp[half] = splat(0.9F / 3) + splat(0.099F / 3 * kFlatSwing) / (halves[half].swing + splat(kFlatSwing));

    const Floats unlessNeutral = residual + hn::IfThenZeroElse(hasBias_, splat(1e9F));
#pragma GCC unroll 32
    for (int bias = 0; bias < kBiasCount; ++bias) {
      if (std::cmp_greater_equal(std::max({kBiasPairs[bias][0], kBiasPairs[bias][1], kBiasPairs[bias][2]}), Pairs))
        continue;
      std::array<Floats, 3> sum;
      for (int i = 0; i < 3; ++i) {
        sum[i] =
            misses[0][kBiasPairs[bias][0]][i] + misses[1][kBiasPairs[bias][1]][i] + misses[2][kBiasPairs[bias][2]][i];
      }
      const Floats miss = sum[2] - (sum[0] * sum[0] * madeUp[0] + sum[1] * sum[1] * madeUp[1]);
      ranking.offer(miss + (bias == kNeutralBias ? residual : unlessNeutral), layout + bias);
    }
  }

  [[nodiscard]] HWY_NOINLINE EtcChoice judge(Ints layout, int tablesToTry,
                                             const std::array<Floats, 2>* tables = nullptr) const {
    const Flags flip = hn::RebindMask(kFloats, hn::TestBit(layout, hn::Set(kInts, kFlipBit)));
    const Flags differential = hn::RebindMask(kFloats, hn::TestBit(layout, hn::Set(kInts, kDifferentialBit)));
    const Ints steps = hn::GatherIndex(kInts, kPackedSteps.data(), hn::And(layout, hn::Set(kInts, kBiasCount - 1)));
    const auto stepAt = [&](int i) {
      return hn::ConvertTo(kFloats, hn::And(hn::ShiftRightSame(steps, 4 * i), hn::Set(kInts, 15))) - splat(2);
    };
    const Halves halves = halvesOf(flip);
    std::array<Rgb, 2> base;
    std::array<Floats, 2> offset{zero(), zero()};
    for (int c = 0; c < 3; ++c) {
      const std::array<Floats, 2> mean{halves[0].mean[c], halves[1].mean[c]};
      const auto both = bases({levelOf(mean[0], differential), levelOf(mean[1], differential)},
                              {stepAt(2 * c), stepAt(2 * c + 1)}, differential);
      for (int half = 0; half < 2; ++half) {
        base[half][c] = both[half];
        offset[half] += (both[half] - mean[half]) * splat(1.0F / 3);
      }
    }

    EtcChoice choice{zero(), layout, {}};
    for (int half = 0; half < 2; ++half) {
      std::array<std::array<Floats, 4>, kHalfTexels> texels;
      for (int i = 0; i < kHalfTexels; ++i) {
        for (int c = 0; c < 4; ++c) {
          const Plane& plane = c < 3 ? planes_[c] : luma_;
          texels[i][c] = hn::IfThenElse(flip, plane[texelOf(1, half, i)], plane[texelOf(0, half, i)]);
        }
      }
      const Floats swing = halves[half].swing + offset[half] * offset[half];
      Floats table = tables != nullptr ? (*tables)[half] : firstTable(swing, tablesToTry);
      Floats least = splat(1e30F);
      choice.tables[half] = table;
      for (int attempt = 0; attempt < tablesToTry; ++attempt, table += splat(1)) {
        const Floats error = halfError(texels, base[half], table);
        choice.tables[half] = hn::IfThenElse(error < least, table, choice.tables[half]);
        least = hn::Min(least, error);
      }
      choice.error += least;
    }
    return choice;
  }

  /// The first of `count` neighbouring tables that are centred on the likeliest.
  static HWY_INLINE Floats firstTable(Floats swing, int count) {
    constexpr std::array<float, 7> kBetweenTables{7.5F, 14.5F, 22, 32, 43, 57, 86};
    constexpr std::array<float, 7> kOnTables{11, 18.5F, 27, 38, 50, 68, 200};
    Floats table = splat(-((count - 1) / 2));
    for (const float bound : count % 2 == 1 ? kBetweenTables : kOnTables) {
      table += hn::IfThenElseZero(swing > splat(bound * bound), splat(1));
    }
    return clampTo(table, splat(kEtcTableCount - count));
  }

  static HWY_INLINE Floats halfError(const std::array<std::array<Floats, 4>, kHalfTexels>& texels, const Rgb& base,
                                     Floats table) {
    const Ints modifiers = hn::GatherIndex(kInts, kPackedModifiers.data(), toInts(table));
    const Floats small = byteOf(modifiers, 0);
    const Floats large = byteOf(modifiers, 1);
    std::array<Rgb, 4> palette;
    for (int c = 0; c < 3; ++c) {
      palette[0][c] = hn::Max(base[c] - large, zero());
      palette[1][c] = hn::Max(base[c] - small, zero());
      palette[2][c] = hn::Min(base[c] + small, splat(255));
      palette[3][c] = hn::Min(base[c] + large, splat(255));
    }
    std::array<Floats, 3> bounds;
    for (int k = 0; k < 3; ++k) bounds[k] = (lumaOf(palette[k]) + lumaOf(palette[k + 1])) * splat(0.5F);
    Rgb error{zero(), zero(), zero()};
    for (const auto& texel : texels) {
      const std::array<Flags, 3> below{texel[3] < bounds[0], texel[3] < bounds[1], texel[3] < bounds[2]};
      for (int c = 0; c < 3; ++c) {
        const Floats difference =
            texel[c] - hn::IfThenElse(below[1], hn::IfThenElse(below[0], palette[0][c], palette[1][c]),
                                      hn::IfThenElse(below[2], palette[2][c], palette[3][c]));
        error[c] = hn::MulAdd(difference, difference, error[c]);
      }
    }
    return error[0] + error[1] + error[2];
  }

  const Planes& planes_;
  Flags hasBias_;
  Plane luma_;
  std::array<Halves, 2> halves_;  // by flip
};

}  // namespace smelt::uastc::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
