// Fits a mode to a batch of blocks, one in each SIMD lane. Every mode comes down to lines through colour space: one for
// each subset, or one for the channel that has a second plane and one for the rest. A format supplies
// `mode.fit<C, Masked>(channels, members, plane)`, which fits one line. Included once per SIMD target.
#if defined(SMELT_TEXTURE_COMMON_FITTED_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SMELT_TEXTURE_COMMON_FITTED_INL_H
#undef SMELT_TEXTURE_COMMON_FITTED_INL_H
#else
#define SMELT_TEXTURE_COMMON_FITTED_INL_H
#endif

#include <array>
#include <cstring>
#include <span>

#include "texture/common/line_block.h"
#include "texture/common/line_solver-inl.h"

HWY_BEFORE_NAMESPACE();
namespace smelt::blockwise::HWY_NAMESPACE {

using namespace smelt::HWY_NAMESPACE;

/// One fitted block per lane.
struct Fitted {
  std::array<Ends<4>, 3> ends;
  std::array<Plane, 2> indices;
  Floats error;
};

template <int C>
void copyEnds(const Line<C>& line, int firstChannel, Ends<4>& ends) {
  for (int c = 0; c < C; ++c) {
    ends.low[firstChannel + c] = line.ends.low[c];
    ends.high[firstChannel + c] = line.ends.high[c];
  }
}

template <int C, class Mode>
void fitOneLine(const Mode& mode, const Planes& planes, Fitted& fitted) {
  const Line<C> line = mode.template fit<C, false>(planes.data(), nullptr, 0);
  copyEnds(line, 0, fitted.ends[0]);
  fitted.indices[0] = line.indices;
  fitted.error = line.error;
}

/// Swaps each lane's channel `chosen` with channel `last`; `at` maps a channel to its vector.
template <class At>
HWY_INLINE void swapWithLast(Floats chosen, int last, const At& at) {
  for (int c = 0; c < last; ++c) {
    const Flags swapped = chosen == splat(c);
    const Floats value = at(c);
    at(c) = hn::IfThenElse(swapped, at(last), value);
    at(last) = hn::IfThenElse(swapped, value, at(last));
  }
}

template <int C, class Mode>
void fitTwoPlanes(const Mode& mode, Planes& planes, Floats chosen, Fitted& fitted) {
  for (int i = 0; i < kBlockTexels; ++i) swapWithLast(chosen, C - 1, [&](int c) -> Floats& { return planes[c][i]; });
  fitOneLine<C - 1>(mode, planes, fitted);
  const Line<1> line = mode.template fit<1, false>(&planes[C - 1], nullptr, 1);
  copyEnds(line, C - 1, fitted.ends[0]);
  fitted.indices[1] = line.indices;
  fitted.error += line.error;
  swapWithLast(chosen, C - 1, [&](int c) -> Floats& { return fitted.ends[0].low[c]; });
  swapWithLast(chosen, C - 1, [&](int c) -> Floats& { return fitted.ends[0].high[c]; });
}

template <int C, class Mode>
void fitSubsets(const Mode& mode, int subsets, const Planes& planes, Ints partition, Fitted& fitted) {
  fitted.error = zero();
  fitted.indices[0].fill(zero());
  for (int subset = 0; subset < subsets; ++subset) {
    Plane members;
    for (int i = 0; i < kBlockTexels; ++i) {
      const Ints own = hn::And(hn::ShiftRightSame(partition, 2 * i), hn::Set(kInts, 3));
      members[i] = hn::IfThenElseZero(hn::RebindMask(kFloats, own == hn::Set(kInts, subset)), splat(1));
    }
    const Line<C> line = mode.template fit<C, true>(planes.data(), &members, 0);
    copyEnds(line, 0, fitted.ends[subset]);
    for (int i = 0; i < kBlockTexels; ++i) fitted.indices[0][i] += line.indices[i] * members[i];
    fitted.error += line.error;
  }
}

HWY_INLINE PerLane<int32_t> packBytes(const Floats* four) {
  const Floats lower = hn::MulAdd(four[2], splat(65536), hn::MulAdd(four[1], splat(256), four[0]));
  return spill(hn::Or(toInts(lower), hn::ShiftLeft<24>(toInts(four[3]))));
}

/// Fits the first `C` channels of each trial's block. `partitions` is empty for a mode of one subset.
template <int C, class Mode>
void fitBatch(const Mode& mode, int subsets, int planeCount, std::span<const uint32_t> partitions,
              std::span<const Trial> batch, std::span<const TexelBlock> blocks, Fitted& fitted) {
  Planes planes;
  loadPlanes<C>(batch.size(), planes, [&](size_t lane) -> const TexelBlock& { return blocks[batch[lane].block]; });
  PerLane<int32_t> variants;
  for (size_t lane = 0; lane < kLanes; ++lane) {
    const uint8_t variant = batch[std::min(lane, batch.size() - 1)].variant;
    variants[lane] = static_cast<int32_t>(partitions.empty() ? variant : partitions[variant]);
  }
  for (Ends<4>& ends : fitted.ends) ends.low[3] = ends.high[3] = splat(255);
  if (subsets > 1) {
    fitSubsets<C>(mode, subsets, planes, load(variants), fitted);
  } else if (planeCount == 2) {
    fitTwoPlanes<C>(mode, planes, hn::ConvertTo(kFloats, load(variants)), fitted);
  } else {
    fitOneLine<C>(mode, planes, fitted);
  }
}

/// The lanes of a `Fitted` as bytes, from which each block can take its own.
class FittedBytes {
 public:
  HWY_INLINE FittedBytes(const Fitted& fitted, int subsets, int planes) : subsets_(subsets), planes_(planes) {
    for (int s = 0; s < subsets; ++s)
      ends_[s] = {packBytes(fitted.ends[s].low.data()), packBytes(fitted.ends[s].high.data())};
    for (int p = 0; p < planes; ++p) {
      for (size_t y = 0; y < kBlockSide; ++y) rows_[p][y] = packBytes(&fitted.indices[p][y * kBlockSide]);
    }
  }

  HWY_INLINE void copyLane(size_t lane, LineBlock& block) const {
    for (int s = 0; s < subsets_; ++s)
      block.endpoints[s] = {static_cast<uint32_t>(ends_[s][0][lane]), static_cast<uint32_t>(ends_[s][1][lane])};
    for (int p = 0; p < planes_; ++p) {
      for (size_t y = 0; y < kBlockSide; ++y)
        std::memcpy(&block.weights[p][y * kBlockSide], &rows_[p][y][lane], kBlockSide);
    }
  }

 private:
  int subsets_;
  int planes_;
  std::array<std::array<PerLane<int32_t>, 2>, 3> ends_;
  std::array<std::array<PerLane<int32_t>, kBlockSide>, 2> rows_;
};

}  // namespace smelt::blockwise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
