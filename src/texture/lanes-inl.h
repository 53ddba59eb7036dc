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
#include <span>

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

/// As many of `items` from `first` on as there are lanes.
template <class Item>
HWY_INLINE std::span<Item> batchAt(std::span<Item> items, size_t first) {
  return items.subspan(first, std::min(kLanes, items.size() - first));
}

#if HWY_TARGET != HWY_SCALAR
/// One row of every fourth block, side by side.
template <class Tag>
HWY_INLINE hn::Vec<Tag> rowOfEveryFourth(Tag tag, const TexelBlock* const* blocks, size_t row) {
  if constexpr (hn::MaxLanes(Tag()) == kBlockSide) {
    return hn::LoadU(tag, reinterpret_cast<const int32_t*>(&(*blocks[0])[row * kBlockSide]));
  } else {
    constexpr hn::Half<Tag> kHalf;
    return hn::Combine(tag, rowOfEveryFourth(kHalf, blocks + hn::MaxLanes(kHalf), row),
                       rowOfEveryFourth(kHalf, blocks, row));
  }
}
#endif

/// The four texels of one row, with a block in each lane.
HWY_INLINE std::array<Ints, kBlockSide> rowInLanes(const PerLane<const TexelBlock*>& blocks, size_t row) {
  std::array<Ints, kBlockSide> texels;
#if HWY_TARGET == HWY_SCALAR
  for (size_t x = 0; x < kBlockSide; ++x)
    texels[x] = hn::Set(kInts, static_cast<int32_t>((*blocks[0])[row * kBlockSide + x]));
#else
  for (size_t i = 0; i < kBlockSide; ++i) texels[i] = rowOfEveryFourth(kInts, &blocks[i], row);
  // Interleaving twice transposes each group of four lanes.
  for (int round = 0; round < 2; ++round) {
    texels = {hn::InterleaveLower(kInts, texels[0], texels[2]), hn::InterleaveUpper(kInts, texels[0], texels[2]),
              hn::InterleaveLower(kInts, texels[1], texels[3]), hn::InterleaveUpper(kInts, texels[1], texels[3])};
  }
#endif
  return texels;
}

/// Transposes the first `Channels` of blocks into lanes. Spare lanes repeat the last of the `count` blocks that
/// `blockAt` gives.
template <int Channels, class BlockAt>
HWY_INLINE void loadPlanes(size_t count, Planes& planes, const BlockAt& blockAt) {
  PerLane<const TexelBlock*> blocks;
  for (size_t lane = 0; lane < kLanes; ++lane) blocks[lane] = &blockAt(std::min(lane, count - 1));
  for (size_t row = 0; row < kBlockSide; ++row) {
    const std::array<Ints, kBlockSide> texels = rowInLanes(blocks, row);
    for (size_t x = 0; x < kBlockSide; ++x) {
      for (int channel = 0; channel < Channels; ++channel)
        planes[channel][row * kBlockSide + x] = byteOf(texels[x], channel);
    }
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
