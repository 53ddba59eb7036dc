#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "texture/etc1s/block.h"

/// The ETC1S encoder's inner loops. Errors leave out the block's own sum of squares, which no choice changes.
namespace smelt::etc1s {

/// A block's brightness is the sum of its three channels.
struct BlockSummary {
  std::array<float, 3> sums;
  float squares;
  float brightnessSquares;
  float darkest;
  float lightest;
};

BlockSummary summarise(const TexelBlock& block);

/// The error of each candidate palette, with the best selector for it.
void bestErrors(const TexelBlock& block, const Palette* palettes, std::span<const uint16_t> candidates, float* errors);

/// The error of each candidate palette, with the selector that gave `sums`.
void heldErrors(const ShadeSums<int32_t>& sums, const Palette* palettes, std::span<const uint16_t> candidates,
                float* errors);

/// What each shade would add to each texel's least error.
struct alignas(64) ShadeCosts {
  std::array<std::array<int32_t, kBlockTexels>, kShades> extra;

  int32_t of(Selector selector) const;
  /// The darkest of each texel's best shades.
  Selector best() const;
};

void shadeCosts(const TexelBlock& block, const Palette& palette, ShadeCosts& costs);

void addCosts(const ShadeCosts& costs, std::array<std::array<float, kBlockTexels>, kShades>& sums);

/// A selector codebook laid out so that byte shuffles price 16 to 64 entries at once.
class SelectorTable {
 public:
  static constexpr size_t kGroupSize = 64;
  static constexpr size_t kPairs = kBlockTexels / 2;
  static constexpr int kMaxBits = 16;

  struct alignas(64) Group {
    std::array<std::array<uint8_t, kGroupSize>, kPairs> pairs;  // the shades of two texels
    std::array<uint8_t, kGroupSize> bitsLessOne;
  };

  explicit SelectorTable(std::span<const Selector> selectors);

  void setBits(size_t selector, int bits) {
    groups_[selector / kGroupSize].bitsLessOne[selector % kGroupSize] =
        static_cast<uint8_t>(std::clamp(bits, 1, kMaxBits) - 1);
  }

  /// The entry with about the least extra error plus `price` times its bits, if that is below `limit`.
  std::optional<uint16_t> cheapest(const ShadeCosts& costs, float price, float limit) const;

 private:
  static constexpr int kLastRowShift = 24;
  static_assert(basis::kMaxCodebookEntries / kGroupSize <= UINT8_MAX);

  size_t size_;
  std::vector<Group> groups_;
  std::array<uint8_t, 256> groupOfLastRow_{};  // a group with an entry that ends in that row
};

}  // namespace smelt::etc1s
