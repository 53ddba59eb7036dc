// Fits one pair of UASTC endpoints and their weights to one block per lane. Included once per SIMD target.
//
// The line starts along the texels' principal axis. The fit then alternates between the nearest weight for each texel
// and the least-squares endpoints for those weights, and rounds the endpoints to values that the mode can store.
// `FitEffort` adds other starting ranges, and small moves of the rounded endpoints, judged by the exact decoded error.
#if defined(SMELT_TEXTURE_UASTC_LINE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SMELT_TEXTURE_UASTC_LINE_INL_H
#undef SMELT_TEXTURE_UASTC_LINE_INL_H
#else
#define SMELT_TEXTURE_UASTC_LINE_INL_H
#endif

#include <array>

#include "texture/common/line_solver-inl.h"
#include "texture/uastc/fit.h"

HWY_BEFORE_NAMESPACE();
namespace smelt::uastc::HWY_NAMESPACE {

using namespace smelt::HWY_NAMESPACE;
using namespace smelt::blockwise::HWY_NAMESPACE;

/// How a mode stores a line, and what is left of it after transcoding to BC7.
struct LineFormat {
  const EndpointScale* scale;
  int weightBits;
  int bc7WeightBits;
  int bc7EndpointBits;  // with the parity bit, if there is one
  bool bc7Parity;       // the lowest bit is shared by an endpoint's channels
  bool bc7OpaqueAlpha;  // an alpha of 255 shares it too
  bool grey;            // red, green and blue must stay equal
};

/// Three times the error of `Choice`, which keeps it a whole number.
constexpr float kErrorScale = 3.0F;

template <int C, bool Masked>
class LineFitter : LineSolver<C, Masked> {
 public:
  LineFitter(const Plane* channels, const Plane* members, const LineFormat& format, const FitEffort& effort)
      : Base(channels, members, (1 << format.weightBits) - 1), format_(format), effort_(effort) {}

  HWY_NOINLINE Line<C> fit() {
    const Ends<C> extent = principalExtent();
    descend(extent, best_);
    for (int restart = 0; restart < effort_.restarts; ++restart) {
      Line<C> line;
      descend(stretched(extent, restart), line);
      keepIfBetter(line);
    }
    for (int round = 0; round < effort_.nudges; ++round) consider(nudged());
    for (int round = 0; round < effort_.walks; ++round) walk();
    return best_;
  }

 private:
  using Base = LineSolver<C, Masked>;
  using Base::best_, Base::count_, Base::highestIndex_, Base::sum_, Base::texels_;
  using Base::keepIfBetter, Base::leastSquares, Base::masked, Base::principalExtent, Base::project,
      Base::projectionOnto, Base::stretched, Base::sumsForNearestWeights;
  using typename Base::Colour, typename Base::Projection, typename Base::WeightSums;
  friend Base;

  [[nodiscard]] HWY_INLINE Floats weightOf(Floats index) const {
    static constexpr std::array<float, 6> kStep{0, 63, 21, 9, 4.25F, 2.0625F};
    const Floats upperHalf = hn::IfThenElseZero(index > splat(highestIndex_ / 2), splat(1));
    return hn::Floor(hn::MulAdd(index, splat(kStep[format_.weightBits]), upperHalf));
  }

  [[nodiscard]] HWY_INLINE Floats bc7WeightOf(Floats index) const {
    const auto highest = static_cast<float>((1 << format_.bc7WeightBits) - 1);
    return hn::Round(hn::Round(index * splat(highest / highestIndex_)) * splat(64 / highest));
  }

  static HWY_INLINE Floats lookUp(const float* table, Floats index) {
    return hn::GatherIndex(kFloats, table, toInts(index));
  }

  [[nodiscard]] HWY_INLINE Floats storable(Floats value) const {
    // ASTC truncates dark values and rounds bright ones up, so aim a little toward the middle.
    const Floats aim = clampTo(value * splat(1 - 0.5F / 256) + splat(0.25F), splat(255));
    if (format_.scale->step == 1) return hn::Round(aim);
    return lookUp(format_.scale->nearest.data(), aim + aim);
  }

  [[nodiscard]] HWY_INLINE Floats stepped(Floats value, bool up) const {
    if (format_.scale->step == 1) return clampTo(value + splat(up ? 1 : -1), splat(255));
    return lookUp(up ? format_.scale->above.data() : format_.scale->below.data(), value);
  }

  /// Rounds the low end, then lets the high end make up for it before rounding that too.
  [[nodiscard]] HWY_INLINE Ends<C> quantised(const Ends<C>& ends, const WeightSums& sums) const {
    const Floats coupling = (sums.weight * splat(64) - sums.square) / hn::Max(sums.square, splat(64 * 64));
    Ends<C> result;
    for (int c = 0; c < C; ++c) {
      result.low[c] = storable(ends.low[c]);
      result.high[c] = storable(ends.high[c] + (ends.low[c] - result.low[c]) * coupling);
    }
    return result;
  }

  HWY_NOINLINE void descend(Ends<C> ends, Line<C>& line) const {
    WeightSums sums;
    int iteration = 0;
    do {
      sums = sumsForNearestWeights(ends, *this);
      ends = leastSquares(sums);
    } while (++iteration < effort_.iterations);
    line.ends = quantised(ends, sums);
    evaluate(line);
  }

  /// The endpoint that the transcoder gives BC7.
  [[nodiscard]] HWY_INLINE Colour asBc7(const Colour& end) const {
    const int bits = format_.bc7EndpointBits;
    if (bits == 8 && !format_.bc7Parity) return end;
    const auto highest = static_cast<float>((1 << bits) - 1);
    const Floats widen = splat(static_cast<float>((1 << bits) + 1) * 256 / static_cast<float>(1 << 2 * bits));
    Colour even;
    Colour odd;
    Floats oddGain = splat(format_.bc7OpaqueAlpha ? 1 : 0);
    for (int c = 0; c < C; ++c) {
      const Floats scaled = end[c] * splat(highest / 255);
      if (!format_.bc7Parity) {
        even[c] = hn::Floor(hn::Round(scaled) * widen);
        continue;
      }
      const Floats half = scaled * splat(0.5F);
      even[c] = hn::Floor(hn::Min(hn::Floor(half + splat(0.5F)) * splat(2), splat(highest - 1)) * widen);
      odd[c] = hn::Floor(hn::MulAdd(hn::Floor(half), splat(2), splat(1)) * widen);
      oddGain += (even[c] - end[c]) * (even[c] - end[c]) - (odd[c] - end[c]) * (odd[c] - end[c]);
    }
    if (!format_.bc7Parity) return even;
    for (int c = 0; c < C; ++c) even[c] = hn::IfThenElse(oddGain > zero(), odd[c], even[c]);
    return even;
  }

  /// A channel decodes as floor(base + slope * weight), which a float holds exactly.
  struct Ramp {
    Floats base;
    Floats slope;

    static HWY_INLINE Ramp astc(Floats low, Floats high) {
      return {hn::MulAdd(low, splat(257.0F / 256), splat(1.0F / 512)), (high - low) * splat(257.0F / 16384)};
    }
    static HWY_INLINE Ramp bc7(Floats low, Floats high) { return {low + splat(0.5F), (high - low) * splat(1.0F / 64)}; }

    [[nodiscard]] HWY_INLINE Floats addError(Floats weight, Floats texel, Floats error) const {
      const Floats difference = hn::Floor(hn::MulAdd(slope, weight, base)) - texel;
      return hn::MulAdd(difference, difference, error);
    }
  };

  struct Decoder {
    std::array<Ramp, C> astc;
    std::array<Ramp, C> bc7;
  };

  /// `Shared` says that BC7 has the very same weights, which are then evenly spaced too.
  template <bool Shared>
  [[nodiscard]] HWY_INLINE Floats errorAt(const Decoder& decoder, int texel, Floats index) const {
    const Floats weight = Shared ? hn::Round(index * splat(64 / highestIndex_)) : weightOf(index);
    const Floats bc7Weight = Shared ? weight : bc7WeightOf(index);
    Floats astcError = zero();
    Floats bc7Error = zero();
    for (int c = 0; c < C; ++c) {
      astcError = decoder.astc[c].addError(weight, texels_[c][texel], astcError);
      bc7Error = decoder.bc7[c].addError(bc7Weight, texels_[c][texel], bc7Error);
    }
    return hn::MulAdd(astcError, splat(2), bc7Error);
  }

  /// Chooses the weights for `line.ends` and measures the exact error.
  HWY_NOINLINE void evaluate(Line<C>& line) const {
    const Colour bc7Low = asBc7(line.ends.low);
    const Colour bc7High = asBc7(line.ends.high);
    Decoder decoder;
    for (int c = 0; c < C; ++c) {
      decoder.astc[c] = Ramp::astc(line.ends.low[c], line.ends.high[c]);
      decoder.bc7[c] = Ramp::bc7(bc7Low[c], bc7High[c]);
    }
    const Projection projection = projectionOnto(line.ends);
    const bool shared = format_.weightBits == format_.bc7WeightBits && format_.weightBits <= 3;
    line.error = shared ? chooseWeights<true>(decoder, projection, line.indices)
                        : chooseWeights<false>(decoder, projection, line.indices);
  }

  template <bool Shared>
  [[nodiscard]] HWY_INLINE Floats chooseWeights(const Decoder& decoder, const Projection& projection,
                                                Plane& HWY_RESTRICT indices) const {
    // Two short loops keep more texels in flight than one long one.
    const Floats highest = splat(highestIndex_ - (effort_.twoWeights ? 1 : 0));
    const Floats rounding = splat(effort_.twoWeights ? 0 : 0.5F);
    for (int i = 0; i < kBlockTexels; ++i) indices[i] = hn::Floor(clampTo(project(projection, i) + rounding, highest));
    Floats error = zero();
    if (!effort_.twoWeights) {
      for (int i = 0; i < kBlockTexels; ++i) error += masked(errorAt<Shared>(decoder, i, indices[i]), i);
      return error;
    }
    for (int i = 0; i < kBlockTexels; ++i) {
      const Floats lowerError = errorAt<Shared>(decoder, i, indices[i]);
      const Floats upperError = errorAt<Shared>(decoder, i, indices[i] + splat(1));
      indices[i] += hn::IfThenElseZero(upperError < lowerError, splat(1));
      error += masked(hn::Min(lowerError, upperError), i);
    }
    return error;
  }

  HWY_NOINLINE void consider(const Ends<C>& ends) {
    Line<C> line;
    line.ends = ends;
    evaluate(line);
    keepIfBetter(line);
  }

  /// With the weights held, channels are independent: each takes the best of the nine pairs around its own.
  [[nodiscard]] HWY_NOINLINE Ends<C> nudged() const {
    Plane weights;
    for (int i = 0; i < kBlockTexels; ++i) weights[i] = weightOf(best_.indices[i]);
    Ends<C> result = best_.ends;
    for (int c = 0; c < C; ++c) {
      const Floats low = best_.ends.low[c];
      const Floats high = best_.ends.high[c];
      const std::array<Floats, 3> highs{high, stepped(high, false), stepped(high, true)};
      Floats least = splat(1e30F);
      for (const Floats& otherLow : std::array<Floats, 3>{low, stepped(low, false), stepped(low, true)}) {
        std::array<Ramp, 3> ramps;
        std::array<Floats, 3> errors;
        for (int k = 0; k < 3; ++k) {
          ramps[k] = Ramp::astc(otherLow, highs[k]);
          errors[k] = zero();
        }
        for (int i = 0; i < kBlockTexels; ++i) {
          for (int k = 0; k < 3; ++k) {
            errors[k] = Masked ? errors[k] + masked(ramps[k].addError(weights[i], texels_[c][i], zero()), i)
                               : ramps[k].addError(weights[i], texels_[c][i], errors[k]);
          }
        }
        for (int k = 0; k < 3; ++k) {
          result.low[c] = hn::IfThenElse(errors[k] < least, otherLow, result.low[c]);
          result.high[c] = hn::IfThenElse(errors[k] < least, highs[k], result.high[c]);
          least = hn::Min(least, errors[k]);
        }
      }
    }
    return result;
  }

  /// Red, green and blue also move together, and only so in a block that is stored as grey.
  void walk() {
    for (const auto end : {&Ends<C>::low, &Ends<C>::high}) {
      for (const bool up : {false, true}) {
        const auto move = [&](int first, int last) {
          Ends<C> ends = best_.ends;
          for (int c = first; c < last; ++c) {
            // A channel that is all 0 or all 255 stays, or an opaque block might turn translucent.
            const Flags held = hn::Or(sum_[c] == zero(), sum_[c] == count_ * splat(255));
            (ends.*end)[c] = hn::IfThenElse(held, (ends.*end)[c], stepped((ends.*end)[c], up));
          }
          consider(ends);
        };
        move(0, std::min(C, 3));
        for (int c = format_.grey ? 3 : 0; C > 1 && c < C; ++c) move(c, c + 1);
      }
    }
  }

  LineFormat format_;
  FitEffort effort_;
};

}  // namespace smelt::uastc::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
