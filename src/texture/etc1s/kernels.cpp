// Lanes hold a block's texels or a codebook's entries. All sums are of whole numbers below 2^24, so exact in any order.
#include "texture/etc1s/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "texture/etc1s/kernels.cpp"
#include <hwy/foreach_target.h>  // IWYU pragma: keep

#include "texture/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace smelt::etc1s::HWY_NAMESPACE {
namespace {

using namespace smelt::HWY_NAMESPACE;

constexpr size_t kVectors = kBlockTexels / kLanes;
using Rgb = std::array<Floats, 3>;

HWY_INLINE Rgb loadTexels(const TexelBlock& block, size_t vector) {
  const Ints texels = hn::LoadU(kInts, reinterpret_cast<const int32_t*>(&block[vector * kLanes]));
  return {byteOf(texels, 0), byteOf(texels, 1), byteOf(texels, 2)};
}

HWY_INLINE std::array<Floats, kShades> errorsOf(const Rgb& texels, const Palette& palette) {
  std::array<Floats, kShades> errors;
  for (int shade = 0; shade < kShades; ++shade) {
    errors[shade] = splat(palette.terms[shade][3]);
    for (int c = 0; c < 3; ++c) errors[shade] = hn::MulAdd(texels[c], splat(palette.terms[shade][c]), errors[shade]);
  }
  return errors;
}

HWY_INLINE Floats leastOf(const std::array<Floats, kShades>& errors) {
  return hn::Min(hn::Min(errors[0], errors[1]), hn::Min(errors[2], errors[3]));
}

HWY_INLINE float total(Floats values) { return hn::GetLane(hn::SumOfLanes(kFloats, values)); }

using ByteTable = std::array<uint8_t, 16>;

/// Returns the first entry, going round from group `start`, with the least saturated sum of its nine look-ups, or -1 if
/// that is 255. In a large codebook that is in order of value, a group's entries agree in their last texels. So with
/// `Prunes`, those alone rule most groups out.
template <bool Prunes>
HWY_INLINE int scanGroups(std::span<const SelectorTable::Group> groups, size_t start,
                          const std::array<uint32_t, kBlockTexels>& texelCosts, const ByteTable& bitCosts) {
  constexpr size_t kPairs = SelectorTable::kPairs;
  constexpr size_t kGroupSize = SelectorTable::kGroupSize;
  int best = -1;
#if HWY_TARGET == HWY_SCALAR
  int least = 255;
  for (size_t step = 0; step < groups.size() * kGroupSize; ++step) {
    const size_t entry = (start * kGroupSize + step) % (groups.size() * kGroupSize);
    const SelectorTable::Group& group = groups[entry / kGroupSize];
    int sum = bitCosts[group.bitsLessOne[entry % kGroupSize]];
    for (size_t pair = kPairs; pair-- > 0 && sum < least;) {
      const int shades = group.pairs[pair][entry % kGroupSize];
      sum += channelOf(texelCosts[2 * pair], shades & 3) + channelOf(texelCosts[2 * pair + 1], shades >> 2);
    }
    if (sum < least) best = static_cast<int>(entry);
    least = std::min(least, sum);
  }
#else
  constexpr hn::CappedTag<uint8_t, kGroupSize> kBytes;
  constexpr hn::Repartition<uint32_t, decltype(kBytes)> kWords;
  constexpr hn::Repartition<uint16_t, decltype(kBytes)> kHalves;
  constexpr size_t kByteLanes = hn::MaxLanes(kBytes);
  constexpr size_t kTellingPairs = 3;
  using Sums = std::array<hn::Vec<decltype(kBytes)>, kGroupSize / kByteLanes>;
  alignas(16) static constexpr ByteTable kSecondShade{0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3};
  std::array<hn::Vec<decltype(kBytes)>, kPairs> tables;
  for (size_t pair = 0; pair < kPairs; ++pair) {
    const auto second = hn::BitCast(kBytes, hn::Set(kWords, texelCosts[2 * pair + 1]));
    tables[pair] = hn::SaturatedAdd(hn::BitCast(kBytes, hn::Set(kWords, texelCosts[2 * pair])),
                                    hn::TableLookupBytes(second, hn::LoadDup128(kBytes, kSecondShade.data())));
  }
  const auto bitTable = hn::LoadDup128(kBytes, bitCosts.data());
  auto least = hn::Set(kBytes, 255);
  const auto lowestOf = [&](const Sums& sums) HWY_ATTR {
    auto lowest = sums[0];
    for (size_t i = 1; i < sums.size(); ++i) lowest = hn::Min(lowest, sums[i]);
    return lowest;
  };
  const auto cannotWin = [&](const Sums& sums)
                             HWY_ATTR { return hn::AllTrue(kBytes, hn::Min(lowestOf(sums), least) == least); };

  for (size_t step = 0, index = start; step < groups.size();
       ++step, index = index + 1 < groups.size() ? index + 1 : 0) {
    const SelectorTable::Group& group = groups[index];
    Sums sums;
    const auto addPairs = [&](size_t first, size_t end) HWY_ATTR {
      for (size_t pair = first; pair < end; ++pair) {
        for (size_t i = 0; i < sums.size(); ++i) {
          const auto shades = hn::Load(kBytes, &group.pairs[pair][i * kByteLanes]);
          sums[i] = hn::SaturatedAdd(sums[i], hn::TableLookupBytes(tables[pair], shades));
        }
      }
    };
    sums.fill(hn::Zero(kBytes));
    addPairs(kPairs - kTellingPairs, kPairs);
    if (Prunes && cannotWin(sums)) continue;
    addPairs(0, kPairs - kTellingPairs);
    for (size_t i = 0; i < sums.size(); ++i) {
      const auto bits = hn::Load(kBytes, &group.bitsLessOne[i * kByteLanes]);
      sums[i] = hn::SaturatedAdd(sums[i], hn::TableLookupBytes(bitTable, bits));
    }
    if (cannotWin(sums)) continue;
    const auto halves = hn::BitCast(kHalves, lowestOf(sums));
    const auto lower = hn::Min(hn::ShiftRight<8>(halves), hn::And(halves, hn::Set(kHalves, 0xFF)));
    least = hn::Set(kBytes, static_cast<uint8_t>(hn::GetLane(hn::MinOfLanes(kHalves, lower))));
    for (size_t i = sums.size(); i-- > 0;) {
      const intptr_t lane = hn::FindFirstTrue(kBytes, sums[i] == least);
      if (lane >= 0) best = static_cast<int>(index * kGroupSize + i * kByteLanes + lane);
    }
  }
#endif
  return best;
}

}  // namespace

BlockSummary summariseInLanes(const TexelBlock& block) {
  Rgb sums{zero(), zero(), zero()};
  Floats squares = zero();
  Floats brightnessSquares = zero();
  Floats darkest = splat(3 * 255);
  Floats lightest = zero();
  for (size_t v = 0; v < kVectors; ++v) {
    const Rgb texels = loadTexels(block, v);
    const Floats brightness = texels[0] + texels[1] + texels[2];
    for (int c = 0; c < 3; ++c) {
      sums[c] += texels[c];
      squares = hn::MulAdd(texels[c], texels[c], squares);
    }
    brightnessSquares = hn::MulAdd(brightness, brightness, brightnessSquares);
    darkest = hn::Min(darkest, brightness);
    lightest = hn::Max(lightest, brightness);
  }
  return {{total(sums[0]), total(sums[1]), total(sums[2])},
          total(squares),
          total(brightnessSquares),
          hn::GetLane(hn::MinOfLanes(kFloats, darkest)),
          hn::GetLane(hn::MaxOfLanes(kFloats, lightest))};
}

void bestErrorsInLanes(const TexelBlock& block, const Palette* palettes, std::span<const uint16_t> candidates,
                       float* errors) {
  std::array<Rgb, kVectors> texels;
  for (size_t v = 0; v < kVectors; ++v) texels[v] = loadTexels(block, v);
  for (const uint16_t candidate : candidates) {
    Floats sum = leastOf(errorsOf(texels[0], palettes[candidate]));
    for (size_t v = 1; v < kVectors; ++v) sum += leastOf(errorsOf(texels[v], palettes[candidate]));
    *errors++ = total(sum);
  }
}

void heldErrorsInLanes(const ShadeSums<int32_t>& sums, const Palette* palettes, std::span<const uint16_t> candidates,
                       float* errors) {
  std::array<Floats, kVectors> factors;
  const auto* flatSums = reinterpret_cast<const int32_t*>(&sums);
  for (size_t v = 0; v < kVectors; ++v) factors[v] = hn::ConvertTo(kFloats, hn::LoadU(kInts, flatSums + v * kLanes));
  for (const uint16_t candidate : candidates) {
    const auto* terms = reinterpret_cast<const float*>(&palettes[candidate]);
    Floats sum = zero();
    for (size_t v = 0; v < kVectors; ++v) sum = hn::MulAdd(factors[v], hn::Load(kFloats, terms + v * kLanes), sum);
    *errors++ = total(sum);
  }
}

void shadeCostsInLanes(const TexelBlock& block, const Palette& palette, ShadeCosts& costs) {
  for (size_t v = 0; v < kVectors; ++v) {
    const auto errors = errorsOf(loadTexels(block, v), palette);
    const Floats least = leastOf(errors);
    for (int shade = 0; shade < kShades; ++shade)
      hn::Store(toInts(errors[shade] - least), kInts, &costs.extra[shade][v * kLanes]);
  }
}

/// The lower of each texel's two bits in a selector.
constexpr std::array<int32_t, kBlockTexels> kLowBit = [] {
  std::array<int32_t, kBlockTexels> masks{};
  for (int i = 0; i < kBlockTexels; ++i) masks[i] = 1 << (2 * i);
  return masks;
}();

Selector bestSelectorInLanes(const ShadeCosts& costs) {
  constexpr hn::RebindToUnsigned<decltype(kInts)> kWords;
  Ints bits = hn::Zero(kInts);
  for (size_t first = 0; first < kBlockTexels; first += kLanes) {
    Ints step = hn::LoadU(kInts, &kLowBit[first]);
    for (int shade = 0; shade < kShades - 1; ++shade) {
      step = hn::IfThenZeroElse(hn::Load(kInts, &costs.extra[shade][first]) == hn::Zero(kInts), step);
      bits = hn::BitCast(kInts, hn::BitCast(kWords, bits) + hn::BitCast(kWords, step));
    }
  }
  Selector selector = 0;
  for (const int32_t lane : spill(bits)) selector |= static_cast<Selector>(lane);
  return selector;
}

int32_t costOfInLanes(const ShadeCosts& costs, Selector selector) {
  Ints sum = hn::Zero(kInts);
  const Ints bits = hn::Set(kInts, static_cast<int32_t>(selector));
  for (size_t first = 0; first < kBlockTexels; first += kLanes) {
    const Ints lowBit = hn::LoadU(kInts, &kLowBit[first]);
    const auto odd = hn::TestBit(bits, lowBit);
    const auto extra = [&](int shade) HWY_ATTR { return hn::Load(kInts, &costs.extra[shade][first]); };
    sum += hn::IfThenElse(hn::TestBit(bits, hn::ShiftLeft<1>(lowBit)), hn::IfThenElse(odd, extra(3), extra(2)),
                          hn::IfThenElse(odd, extra(1), extra(0)));
  }
  return hn::GetLane(hn::SumOfLanes(kInts, sum));
}

void addCostsInLanes(const ShadeCosts& costs, std::array<std::array<float, kBlockTexels>, kShades>& sums) {
  for (int shade = 0; shade < kShades; ++shade) {
    for (size_t first = 0; first < kBlockTexels; first += kLanes) {
      const Floats extra = hn::ConvertTo(kFloats, hn::Load(kInts, &costs.extra[shade][first]));
      hn::StoreU(hn::LoadU(kFloats, &sums[shade][first]) + extra, kFloats, &sums[shade][first]);
    }
  }
}

int cheapestInLanes(std::span<const SelectorTable::Group> groups, size_t start, const ShadeCosts& costs, float price,
                    float limit) {
  // Costs become bytes on a scale where `limit` saturates, so only what could win keeps its precision.
  const Floats scale = splat(255 / limit);
  const auto toByte = [&](Floats cost) HWY_ATTR { return toInts(hn::Min(cost * scale + splat(0.5F), splat(255))); };
  std::array<uint32_t, kBlockTexels> texelCosts;
  alignas(16) ByteTable bitCosts;
  for (size_t first = 0; first < kBlockTexels; first += kLanes) {
    Ints packed = hn::Zero(kInts);
    for (int shade = 0; shade < kShades; ++shade) {
      const Floats extra = hn::ConvertTo(kFloats, hn::Load(kInts, &costs.extra[shade][first]));
      packed = hn::Or(packed, hn::ShiftLeftSame(toByte(extra), 8 * shade));
    }
    hn::StoreU(packed, kInts, reinterpret_cast<int32_t*>(&texelCosts[first]));
    constexpr hn::Rebind<uint8_t, decltype(kFloats)> kBytes;
    hn::StoreU(hn::DemoteTo(kBytes, toByte(hn::Iota(kFloats, first + 1) * splat(price))), kBytes, &bitCosts[first]);
  }
  constexpr size_t kFewestToPrune = 64;
  return groups.size() < kFewestToPrune ? scanGroups<false>(groups, start, texelCosts, bitCosts)
                                        : scanGroups<true>(groups, start, texelCosts, bitCosts);
}

}  // namespace smelt::etc1s::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace smelt::etc1s {

BlockSummary summarise(const TexelBlock& block) { return SMELT_SIMD(summariseInLanes)(block); }

void bestErrors(const TexelBlock& block, const Palette* palettes, std::span<const uint16_t> candidates, float* errors) {
  SMELT_SIMD(bestErrorsInLanes)(block, palettes, candidates, errors);
}

void heldErrors(const ShadeSums<int32_t>& sums, const Palette* palettes, std::span<const uint16_t> candidates,
                float* errors) {
  SMELT_SIMD(heldErrorsInLanes)(sums, palettes, candidates, errors);
}

void shadeCosts(const TexelBlock& block, const Palette& palette, ShadeCosts& costs) {
  SMELT_SIMD(shadeCostsInLanes)(block, palette, costs);
}

int32_t ShadeCosts::of(Selector selector) const { return SMELT_SIMD(costOfInLanes)(*this, selector); }

Selector ShadeCosts::best() const { return SMELT_SIMD(bestSelectorInLanes)(*this); }

void addCosts(const ShadeCosts& costs, std::array<std::array<float, kBlockTexels>, kShades>& sums) {
  SMELT_SIMD(addCostsInLanes)(costs, sums);
}

SelectorTable::SelectorTable(std::span<const Selector> selectors)
    : size_(selectors.size()), groups_((size_ + kGroupSize - 1) / kGroupSize) {
  // Spare entries repeat the last at the highest price, and so lose to it.
  for (size_t i = 0; i < groups_.size() * kGroupSize; ++i) {
    for (size_t pair = 0; pair < kPairs; ++pair) {
      groups_[i / kGroupSize].pairs[pair][i % kGroupSize] = selectors[std::min(i, size_ - 1)] >> (4 * pair) & 15;
    }
    setBits(i, kMaxBits);
    if (i < size_) groupOfLastRow_[selectors[i] >> kLastRowShift] = static_cast<uint8_t>(i / kGroupSize);
  }
}

std::optional<uint16_t> SelectorTable::cheapest(const ShadeCosts& costs, float price, float limit) const {
  // Starting where the ideal selector would stand finds a good entry early, which few groups can then beat.
  const size_t start = groupOfLastRow_[costs.best() >> kLastRowShift];
  const int entry = SMELT_SIMD(cheapestInLanes)(groups_, start, costs, price, limit);
  if (entry < 0) return std::nullopt;
  return static_cast<uint16_t>(entry);
}

}  // namespace smelt::etc1s
#endif
