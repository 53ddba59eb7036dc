// Fits one BC mode to a batch of blocks, one in each SIMD lane, and records it where it beats a block's best so far.
//
// A line starts along the texels' principal axis, and gets the least-squares endpoints for its nearest weights. With
// the weights held, the error is a quadratic in the endpoints' rounding, which picks the parity bits at little cost.
// The weights are then chosen again for the rounded endpoints, and the error is measured as a GPU would decode them.
#include "texture/bc/fit.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "texture/bc/fit.cpp"
#include <hwy/foreach_target.h>  // IWYU pragma: keep

#include "texture/common/fitted-inl.h"

HWY_BEFORE_NAMESPACE();
namespace smelt::bc::HWY_NAMESPACE {
namespace {

using namespace smelt::HWY_NAMESPACE;
using namespace smelt::blockwise::HWY_NAMESPACE;

struct LineFormat {
  int highestIndex;
  std::array<int, 4> bits;  // of each channel of an endpoint, with the parity bit
  bc7::Parity parity;
  int leastParity;  // 1 if an alpha of 255 shares the bit
  bool isBc7;
};

LineFormat formatOf(int mode, int plane, int channels) {
  const int highest = highestWeightOf(mode, plane);
  if (mode == kBc4) return {highest, {8}, bc7::Parity::None, 0, false};
  if (mode >= kBc1) return {highest, {5, 6, 5}, bc7::Parity::None, 0, false};
  const bc7::Mode& stored = bc7::kModes[bc7ModeOf(mode)];
  const int bits = (plane == 1 ? stored.alphaBits : stored.colorBits) + (stored.parity == bc7::Parity::None ? 0 : 1);
  return {highest, {bits, bits, bits, bits}, stored.parity, channels == 3 && stored.alphaBits != 0 ? 1 : 0, true};
}

template <int C, bool Masked>
class LineFitter : LineSolver<C, Masked> {
 public:
  LineFitter(const Plane* channels, const Plane* members, const LineFormat& format)
      : Base(channels, members, format.highestIndex), format_(format) {}

  HWY_NOINLINE Line<C> fit(const FitEffort& effort) {
    const Ends<C> extent = principalExtent();
    descend(extent, best_);
    Line<C> line;
    for (int restart = 0; restart < effort.restarts; ++restart) {
      if (restart == 0) {
        line.ends = enclosing(extent);
        evaluate(line);
      } else {
        descend(stretched(extent, restart - 1), line);
      }
      keepIfBetter(line);
    }
    for (int round = 0; round < effort.refinements; ++round) {
      descend(best_.ends, line);
      keepIfBetter(line);
    }
    return best_;
  }

 private:
  using Base = LineSolver<C, Masked>;
  using Base::best_, Base::count_, Base::highestIndex_, Base::sum_, Base::texels_;
  using Base::keepIfBetter, Base::leastSquares, Base::masked, Base::principalExtent, Base::project,
      Base::projectionOnto, Base::stretched, Base::sumsForNearestWeights;
  using typename Base::Colour, typename Base::Projection, typename Base::WeightSums;
  friend Base;

  [[nodiscard]] HWY_INLINE Floats weightOf(Floats index) const { return hn::Round(index * splat(64 / highestIndex_)); }

  /// The nearest value that channel `c` can store with that parity bit, as it decodes.
  [[nodiscard]] HWY_INLINE Floats storable(Floats value, int c, int parity) const {
    const auto codes = static_cast<float>(1 << format_.bits[c]);
    const float step = format_.parity == bc7::Parity::None ? 1 : 2;
    const Floats steps = value * splat((codes - 1) / (255 * step)) - splat(static_cast<float>(parity) / 2);
    const Floats code = hn::MulAdd(hn::Round(clampTo(steps, splat(codes / step - 1))), splat(step), splat(parity));
    return hn::Floor(code * splat((codes + 1) * 256 / (codes * codes)));
  }

  /// Rounds the low end, lets the high end make up for it, and takes the parity bits that cost the least.
  [[nodiscard]] HWY_NOINLINE Ends<C> quantised(const Ends<C>& ends, const WeightSums& sums) const {
    const Floats both = sums.weight * splat(64) - sums.square;
    const Floats lowSquares = count_ * splat(64 * 64) - sums.weight * splat(64) - both;
    const Floats coupling = both / hn::Max(sums.square, splat(64 * 64));
    const int mostParity = format_.parity == bc7::Parity::None ? 0 : 1;
    const int leastParity = std::min(format_.leastParity, mostParity);
    Ends<C> best = ends;
    Floats least = splat(3e38F);
    for (int lowBit = leastParity; lowBit <= mostParity; ++lowBit) {
      Ends<C> trial;
      for (int c = 0; c < C; ++c) trial.low[c] = storable(ends.low[c], c, lowBit);
      for (int highBit = leastParity; highBit <= mostParity; ++highBit) {
        if (format_.parity == bc7::Parity::Shared && highBit != lowBit) continue;
        Floats error = zero();
        // Texels that are wholly clear stay so.
        if constexpr (C == 4)
          error = hn::IfThenElseZero(sum_[3] == zero(), splat(static_cast<float>(lowBit + highBit) * 1e30F));
        for (int c = 0; c < C; ++c) {
          const Floats lowMove = trial.low[c] - ends.low[c];
          trial.high[c] = storable(ends.high[c] - lowMove * coupling, c, highBit);
          const Floats highMove = trial.high[c] - ends.high[c];
          error += lowMove * (lowSquares * lowMove + (both + both) * highMove) + sums.square * highMove * highMove;
        }
        for (int c = 0; c < C; ++c) {
          best.low[c] = hn::IfThenElse(error < least, trial.low[c], best.low[c]);
          best.high[c] = hn::IfThenElse(error < least, trial.high[c], best.high[c]);
        }
        least = hn::Min(least, error);
      }
    }
    return best;
  }

  /// Rounds both ends outward. In a nearly flat block, the weights between them then reach values that no endpoint can.
  [[nodiscard]] Ends<C> enclosing(const Ends<C>& ends) const {
    const int parity = format_.parity == bc7::Parity::None ? 0 : format_.leastParity;
    Ends<C> result;
    for (int c = 0; c < C; ++c) {
      const float step =
          (format_.parity == bc7::Parity::None ? 256.0F : 512.0F) / static_cast<float>(1 << format_.bits[c]);
      const Floats outward = hn::IfThenElse(ends.high[c] < ends.low[c], splat(-0.49F * step), splat(0.49F * step));
      result.low[c] = storable(ends.low[c] - outward, c, parity);
      result.high[c] = storable(ends.high[c] + outward, c, parity);
    }
    return result;
  }

  HWY_NOINLINE void descend(const Ends<C>& start, Line<C>& line) const {
    const WeightSums sums = sumsForNearestWeights(start, *this);
    line.ends = quantised(leastSquares(sums), sums);
    evaluate(line);
  }

  /// Chooses the weights for `line.ends` and measures the exact error. BC7 rounds a blend in 64ths to the nearest, and
  /// the others round down a blend in thirds or sevenths. Either is far enough from a tie that MulAdd may fuse.
  HWY_NOINLINE void evaluate(Line<C>& line) const {
    const float scale = format_.isBc7 ? 64 : highestIndex_;
    const Projection projection = projectionOnto(line.ends);
    Colour base;
    Colour slope;
    for (int c = 0; c < C; ++c) {
      base[c] = line.ends.low[c] + splat(format_.isBc7 ? 0.5F : 1.0F / 16);
      slope[c] = (line.ends.high[c] - line.ends.low[c]) * splat(1 / scale);
    }
    const Floats highest = splat(highestIndex_);
    const Floats perIndex = splat(scale / highestIndex_);
    for (int i = 0; i < kBlockTexels; ++i) line.indices[i] = hn::Round(clampTo(project(projection, i), highest));
    Floats error = zero();
    for (int i = 0; i < kBlockTexels; ++i) {
      const Floats weight = hn::Round(line.indices[i] * perIndex);
      Floats own = zero();
      for (int c = 0; c < C; ++c) {
        const Floats difference = hn::Floor(hn::MulAdd(slope[c], weight, base[c])) - texels_[c][i];
        own = hn::MulAdd(difference, difference, own);
      }
      error += masked(own, i);
    }
    line.error = error;
  }

  LineFormat format_;
};

struct ModeFitter {
  int mode;
  const FitEffort& effort;

  template <int C, bool Masked>
  Line<C> fit(const Plane* channels, const Plane* members, int plane) const {
    return LineFitter<C, Masked>(channels, members, formatOf(mode, plane, C)).fit(effort);
  }
};

void fitBc4(const ModeFitter& mode, const Planes& planes, Fitted& fitted) {
  fitOneLine<1>(mode, planes, fitted);
  Ends<4>& ends = fitted.ends[0];
  ends.low = {ends.low[0], ends.low[0], ends.low[0], splat(255)};
  ends.high = {ends.high[0], ends.high[0], ends.high[0], splat(255)};
  fitted.error *= splat(3);
}

/// Texels are opaque or transparent black, and at least one of each block is opaque.
void fitBc1Clear(const ModeFitter& mode, const Planes& planes, Fitted& fitted) {
  Plane members;
  for (int i = 0; i < kBlockTexels; ++i) members[i] = hn::IfThenElseZero(planes[3][i] > zero(), splat(1));
  const Line<3> line = mode.fit<3, true>(planes.data(), &members, 0);
  copyEnds(line, 0, fitted.ends[0]);
  fitted.ends[0].low[3] = fitted.ends[0].high[3] = splat(255);
  for (int i = 0; i < kBlockTexels; ++i)
    fitted.indices[0][i] = hn::IfThenElse(members[i] > zero(), line.indices[i], splat(int{kClearWeight}));
  fitted.error = line.error;
}

}  // namespace

void tryModeInLanes(int mode, bool hasAlpha, std::span<const Trial> trials, std::span<const TexelBlock> blocks,
                    std::span<const float> prices, const FitEffort& effort, std::span<Choice> choices) {
  const int subsets = subsetsOf(mode);
  const ModeTraits& traits = kTraits[mode];
  const auto partitions = std::span(subsets == 2 ? bc7::kTwoSubsets : bc7::kThreeSubsets).first(subsets == 1 ? 0 : 64);
  for (size_t first = 0; first < trials.size(); first += kLanes) {
    const auto batch = batchAt(trials, first);
    Fitted fitted;
    if (mode == kBc4 || mode == kBc1Clear) {
      Planes planes;
      loadPlanes<4>(batch.size(), planes, [&](size_t lane) -> const TexelBlock& { return blocks[batch[lane].block]; });
      (mode == kBc4 ? fitBc4 : fitBc1Clear)({mode, effort}, planes, fitted);
    } else {
      (hasAlpha ? fitBatch<4, ModeFitter> : fitBatch<3, ModeFitter>)({mode, effort}, subsets, traits.planes, partitions,
                                                                     batch, blocks, fitted);
    }
    const FittedBytes bytes(fitted, subsets, traits.planes);
    const auto errors = spill(fitted.error);
    for (size_t lane = 0; lane < batch.size(); ++lane) {
      Choice& choice = choices[batch[lane].block];
      const float cost = errors[lane] + prices[batch[lane].block] * traits.storedBits;
      if (cost >= choice.cost) continue;
      choice.cost = cost;
      choice.error = errors[lane];
      choice.block.mode = static_cast<uint8_t>(mode);
      choice.block.variant = batch[lane].variant;
      bytes.copyLane(lane, choice.block);
    }
  }
}

}  // namespace smelt::bc::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace smelt::bc {

void tryMode(int mode, bool hasAlpha, std::span<const Trial> trials, std::span<const TexelBlock> blocks,
             std::span<const float> prices, const FitEffort& effort, std::span<Choice> choices) {
  SMELT_SIMD(tryModeInLanes)(mode, hasAlpha, trials, blocks, prices, effort, choices);
}

}  // namespace smelt::bc
#endif
