// Shared by the kernels that work on one block per vector lane. Highway includes it once per SIMD target.
//
// Lanes never mix, and MulAdd appears only where the result is exact, so every target computes the same bits.
#if defined(SMELT_TEXTURE_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SMELT_TEXTURE_LANES_INL_H
#undef SMELT_TEXTURE_LANES_INL_H
#else
#define SMELT_TEXTURE_LANES_INL_H
#endif

#include <hwy/highway.h>

#include <array>

#include "image/simd.h"
#include "texture/texel_block.h"

HWY_BEFORE_NAMESPACE();
namespace smelt::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, kBlockTexels> kFloats;
constexpr hn::RebindToSigned<decltype(kFloats)> kInts;
constexpr size_t kLanes = hn::MaxLanes(kFloats);

using Floats = hn::Vec<decltype(kFloats)>;
using Ints = hn::Vec<decltype(kInts)>;
using Flags = hn::Mask<decltype(kFloats)>;

/// One channel of a block in each lane.
using Plane = std::array<Floats, kBlockTexels>;
using Planes = std::array<Plane, 4>;

template <class T>
using PerLane = std::array<T, kLanes>;

HWY_INLINE Floats splat(float value) { return hn::Set(kFloats, value); }

HWY_INLINE Floats splat(int value) { return hn::Set(kFloats, static_cast<float>(value)); }

HWY_INLINE Floats zero() { return hn::Zero(kFloats); }

HWY_INLINE Ints toInts(Floats value) { return hn::ConvertTo(kInts, value); }

HWY_INLINE Floats clampTo(Floats value, Floats highest) { return hn::Min(hn::Max(value, zero()), highest); }

HWY_INLINE Floats load(const PerLane<float>& values) { return hn::LoadU(kFloats, values.data()); }

HWY_INLINE Ints load(const PerLane<int32_t>& values) { return hn::LoadU(kInts, values.data()); }

HWY_INLINE PerLane<float> spill(Floats value) {
  PerLane<float> values;
  hn::StoreU(value, kFloats, values.data());
  return values;
}

HWY_INLINE PerLane<int32_t> spill(Ints value) {
  PerLane<int32_t> values;
  hn::StoreU(value, kInts, values.data());
  return values;
}

HWY_INLINE Floats byteOf(Ints words, int index) {
  return hn::ConvertTo(kFloats, hn::And(hn::ShiftRightSame(words, 8 * index), hn::Set(kInts, 0xFF)));
}

/// Transposes blocks into lanes. Spare lanes repeat the last of the `count` blocks that `blockAt` gives.
template <class BlockAt>
HWY_INLINE void loadPlanes(size_t count, int channels, Planes& planes, const BlockAt& blockAt) {
  std::array<PerLane<int32_t>, kBlockTexels> texels;
  for (size_t lane = 0; lane < kLanes; ++lane) {
    const TexelBlock& block = blockAt(std::min(lane, count - 1));
    for (int i = 0; i < kBlockTexels; ++i) texels[i][lane] = static_cast<int32_t>(block[i]);
  }
  for (int channel = 0; channel < channels; ++channel) {
    for (int i = 0; i < kBlockTexels; ++i) planes[channel][i] = byteOf(load(texels[i]), channel);
  }
}

/// Keeps each lane's `Count` lowest scores in order. A label of up to 8 bits rides in the low bits of the score.
template <size_t Count>
class Ranking {
 public:
  Ranking() { keys_.fill(hn::Set(kInts, INT32_MAX)); }

  /// Scores must not be negative.
  HWY_INLINE void offer(Floats score, int label) {
    Ints key = hn::Or(hn::And(hn::BitCast(kInts, score), hn::Set(kInts, 0x7FFFFF00)), hn::Set(kInts, label));
    for (Ints& kept : keys_) {
      const Ints lower = hn::Min(kept, key);
      key = hn::Max(kept, key);
      kept = lower;
    }
  }

  [[nodiscard]] HWY_INLINE Floats score(size_t rank) const { return hn::BitCast(kFloats, keys_[rank]); }
  [[nodiscard]] HWY_INLINE Ints label(size_t rank) const { return hn::And(keys_[rank], hn::Set(kInts, 0xFF)); }

 private:
  std::array<Ints, Count> keys_;
};

}  // namespace smelt::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
