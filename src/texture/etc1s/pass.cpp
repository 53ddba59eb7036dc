// The main pass of the ETC1S encoder: it gives each block the endpoint and selector that cost least, in error and in
// bits.
//
// The bits depend on the blocks before. BasisLZ names an endpoint cheaply if the block to the left, above or above left
// has it, and otherwise by its distance in the codebook from the previous one. It names a selector cheaply if that is
// in a history of recent ones. So the pass visits blocks in the order of the file, and keeps the same state as the
// writer.
//
// Only a few endpoints are tried for a block: those of the three neighbouring blocks, and those near its own in colour.
// All selectors are, by a SIMD scan (kernels.cpp). The pass also tallies its choices, to which the codebooks are
// then fitted.
#include "texture/etc1s/pass.h"

#include <cassert>
#include <mutex>

#include "platform/parallel.h"
#include "texture/etc1s/kernels.h"
#include "texture/etc1s/rates.h"

namespace smelt::etc1s {
namespace {

using basis::BlockIndices;
using basis::IndexedHistory;

/// A strip is the unit of work for a thread. Its size, and so the bytes, do not depend on how many threads there are.
constexpr size_t kLeastStripBlocks = 32768;
constexpr size_t kStripsPerSlice = 64;
/// How many of an endpoint's neighbours get the costly test with free selectors.
constexpr size_t kFirstNeighbours = 4;

struct Band {
  size_t slice;
  int firstRow;
  int endRow;
};

std::vector<std::vector<Band>> stripsOf(const basis::Etc1sTexture& texture) {
  // Each strip has a tally as large as the codebooks, so a large texture has longer strips and not more.
  const size_t stripBlocks = std::max(kLeastStripBlocks, texture.slices[0].blocks.size() / kStripsPerSlice);
  std::vector<std::vector<Band>> strips;
  size_t blocks = stripBlocks;
  for (size_t index = 0; index < texture.slices.size(); ++index) {
    const basis::Slice& slice = texture.slices[index];
    for (int row = 0; row < slice.down; ++row, blocks += slice.across) {
      if (blocks >= stripBlocks) {
        strips.emplace_back();
        blocks = 0;
      }
      if (blocks == 0 || row == 0) strips.back().push_back({index, row, row});
      ++strips.back().back().endRow;
    }
  }
  return strips;
}

/// The endpoints that a block might take, each with the bits of naming it.
struct Candidates {
  static constexpr size_t kMax = basis::kByDelta + 1 + Effort::kMostNeighbours;

  std::array<uint16_t, kMax> endpoints;
  std::array<float, kMax> bits;
  std::array<float, kMax> errors;
  size_t count = 0;

  std::span<const uint16_t> list() const { return {endpoints.data(), count}; }

  /// Of equal endpoints the first wins, as it does when the stream is written.
  uint16_t cheapest(float price) const {
    size_t best = 0;
    float least = 1e30F;
    for (size_t i = 0; i < count; ++i) {
      const float cost = errors[i] + price * bits[i];
      best = cost < least ? i : best;
      least = std::min(least, cost);
    }
    return endpoints[best];
  }
};

class StripAssigner {
 public:
  StripAssigner(const SliceSource& source, const Effort& effort, const Rates& rates, std::span<const Palette> palettes,
                const SelectorTable& table, Draft& draft)
      : source_(source),
        effort_(effort),
        rates_(rates),
        palettes_(palettes),
        draft_(draft),
        selectors_(draft.texture.selectors),
        table_(table),
        history_(selectors_.size()),
        endpointSums_(palettes.size()),
        selectorCosts_(selectors_.size()) {}

  void assign(const Band& band) {
    basis::Slice& slice = draft_.texture.slices[band.slice];
    const bool alpha = source_.isAlpha(band.slice);
    previous_ = static_cast<uint16_t>(alpha ? draft_.firstAlphaEndpoint : 0);
    for (int y = band.firstRow; y < band.endRow; ++y) {
      BlockIndices* block = &slice.blocks[static_cast<size_t>(y) * slice.across];
      for (int x = 0; x < slice.across; ++x, ++block) {
        // Another thread may be changing the row above this band, so the band's first row does not look at it.
        const bool hasAbove = y > band.firstRow;
        predicted_ = {x > 0 ? previous_ : kNone, hasAbove ? block[-slice.across].endpoint : kNone,
                      hasAbove && x > 0 ? block[-slice.across - 1].endpoint : kNone};
        const TexelBlock texels = source_.read(band.slice, x, y);
        if (x > 0 && isSettled_ && isSameBlock(texels, lastTexels_)) {
          *block = block[-1];
        } else {
          // Wholly opaque or wholly clear blocks must stay so, whatever it costs.
          const bool isPinned = alpha && isClearOrOpaque(texels);
          choose(texels, isPinned ? kPinnedPrice : draft_.priceFor(alpha), *block);
          if (isPinned) pinned_.push_back(*block);
          isSettled_ = block->selector == history_.front();
          lastTexels_ = texels;
        }
        record(*block);
      }
    }
  }

  void addTo(Tally& total) const {
    for (size_t i = 0; i < endpointSums_.size(); ++i) accumulate(total.endpointSums[i], endpointSums_[i]);
    for (size_t i = 0; i < selectorCosts_.size(); ++i) {
      for (int shade = 0; shade < kShades; ++shade) {
        for (int texel = 0; texel < kBlockTexels; ++texel)
          total.selectorCosts[i][shade][texel] += static_cast<int64_t>(selectorCosts_[i][shade][texel]);
      }
    }
    for (const BlockIndices block : pinned_)
      total.endpointIsPinned[block.endpoint] = total.selectorIsPinned[block.selector] = true;
  }

 private:
  static constexpr uint16_t kNone = UINT16_MAX;
  static constexpr float kPinnedPrice = 0.0625F;

  static bool isClearOrOpaque(const TexelBlock& texels) {
    return (texels[0] == 0 || texels[0] == 0xFFFFFF) && std::ranges::count(texels, texels[0]) == kBlockTexels;
  }

  size_t deltaTo(uint16_t endpoint) const {
    return endpoint - previous_ + (endpoint < previous_ ? palettes_.size() : 0);
  }

  void offerPredicted(Candidates& candidates) const {
    for (size_t i = 0; i < predicted_.size(); ++i) {
      if (predicted_[i] == kNone || (i > 0 && predicted_[i] == predicted_[0]) ||
          (i > 1 && predicted_[i] == predicted_[1]))
        continue;
      candidates.endpoints[candidates.count] = predicted_[i];
      candidates.bits[candidates.count++] = Rates::kPredictions[i];
    }
  }

  void offerAround(uint16_t endpoint, size_t neighbours, Candidates& candidates) const {
    const float deltaFlag = Rates::kPredictions[basis::kByDelta];
    const auto offer = [&](uint16_t other) {
      assert(candidates.count < Candidates::kMax);
      candidates.endpoints[candidates.count] = other;
      candidates.bits[candidates.count++] = deltaFlag + rates_.deltas[deltaTo(other)];
    };
    offer(endpoint);
    for (size_t i = 0; i < neighbours; ++i) offer(draft_.neighbours[endpoint][i]);
  }

  /// Trying every pair would be too slow. So this picks the endpoint that is best with an ideal selector, then the best
  /// selector of the codebook for it, and then the endpoint again for that selector.
  void choose(const TexelBlock& texels, float price, BlockIndices& block) {
    Candidates candidates;
    offerPredicted(candidates);
    const size_t predictedCount = candidates.count;
    offerAround(block.endpoint, kFirstNeighbours, candidates);
    bestErrors(texels, palettes_.data(), candidates.list(), candidates.errors.data());
    // Where little error is unavoidable the texture is smooth, and flattening it would show.
    const float unavoidable =
        *std::min_element(candidates.errors.begin(), candidates.errors.begin() + candidates.count) +
        static_cast<float>(squaredError(texels, {}));
    price *= std::min(effort_.smoothPriceShare + unavoidable / draft_.typicalError, effort_.busyPriceShare);
    const uint16_t first = candidates.cheapest(price);

    shadeCosts(texels, palettes_[first], costs_);
    block.selector = chooseSelector(price);

    sums_ = shadeSumsOf(texels, selectors_[block.selector]);
    candidates.count = predictedCount;
    offerAround(first, effort_.lastNeighbours, candidates);
    heldErrors(sums_, palettes_.data(), candidates.list(), candidates.errors.data());
    block.endpoint = candidates.cheapest(price);
    if (block.endpoint != first) shadeCosts(texels, palettes_[block.endpoint], costs_);
  }

  size_t symbolOf(uint16_t selector) const {
    const uint8_t slot = history_.slotOf(selector);
    return slot == IndexedHistory::kAbsent ? selector : selectors_.size() + slot;
  }

  uint16_t chooseSelector(float price) const {
    uint16_t best = history_.front();
    const float frontBits = wasFront_ ? Rates::kStayingAtFront : rates_.selectors[selectors_.size()];
    float least = static_cast<float>(costs_.of(selectors_[best])) + price * frontBits;
    const auto consider = [&](uint16_t selector) {
      const float cost =
          static_cast<float>(costs_.of(selectors_[selector])) + price * rates_.selectors[symbolOf(selector)];
      if (cost < least) best = selector;
      least = std::min(least, cost);
    };
    constexpr float kCheapestOtherBits = 5;
    if (least <= price * kCheapestOtherBits) return best;
    // A scan's precision is a share of its limit, so a result far below the limit is worth a second scan.
    for (float limit = 1e30F; least < limit / 30;) {
      limit = least;
      if (const auto found = table_.cheapest(costs_, price, limit)) consider(*found);
    }
    return best;
  }

  void record(const BlockIndices& block) {
    previous_ = block.endpoint;
    accumulate(endpointSums_[block.endpoint], sums_);

    wasFront_ = block.selector == history_.front();
    if (block.selector >= kFlatSelectors) addCosts(costs_, selectorCosts_[block.selector]);
    if (wasFront_) return;
    for (const uint16_t moved : {history_.meet(block.selector), block.selector}) {
      table_.setBits(moved, static_cast<int>(2 * rates_.selectors[symbolOf(moved)] + 1) / 2);
    }
  }

  const SliceSource& source_;
  const Effort& effort_;
  const Rates& rates_;
  std::span<const Palette> palettes_;
  Draft& draft_;
  const std::vector<Selector>& selectors_;
  SelectorTable table_;
  IndexedHistory history_;
  std::vector<ShadeSums<int64_t>> endpointSums_;
  std::vector<BlockIndices> pinned_;
  std::vector<SelectorCosts<float>> selectorCosts_;  // half the cache of integers, and always summed in one order

  std::array<uint16_t, basis::kByDelta> predicted_{};
  uint16_t previous_ = 0;
  bool wasFront_ = false;
  bool isSettled_ = false;  // an equal block can only make the same choice
  TexelBlock lastTexels_{};
  ShadeCosts costs_{};
  ShadeSums<int32_t> sums_{};
};

}  // namespace

Tally assignBlocks(const SliceSource& source, const Effort& effort, Draft& draft) {
  const std::vector<Palette> palettes(draft.texture.endpoints.begin(), draft.texture.endpoints.end());
  const size_t selectorCount = draft.texture.selectors.size();
  const Rates rates(palettes.size(), draft.selectorDemand);
  SelectorTable table(draft.texture.selectors);
  for (size_t i = 0; i < selectorCount; ++i) table.setBits(i, static_cast<int>(2 * rates.selectors[i] + 1) / 2);

  const auto strips = stripsOf(draft.texture);
  Tally total{std::vector<ShadeSums<int64_t>>(palettes.size()), std::vector<SelectorCosts<int64_t>>(selectorCount),
              std::vector<bool>(palettes.size()), std::vector<bool>(selectorCount)};
  std::mutex mutex;
  parallelFor(strips.size(), [&](size_t strip) {
    StripAssigner assigner(source, effort, rates, palettes, table, draft);
    for (const Band& band : strips[strip]) assigner.assign(band);
    const std::lock_guard lock(mutex);
    assigner.addTo(total);
  });
  return total;
}

}  // namespace smelt::etc1s
