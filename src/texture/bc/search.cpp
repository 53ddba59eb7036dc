// Chooses the mode of each BC7 block, in the way of uastc/search.cpp: mode 6 gives a cost to beat, and another mode is
// fitted only where the block's shape promises to beat it. The winner is then fitted again with more effort. A block of
// BC1 or BC4 has just one mode that suits it.
#include "texture/bc/search.h"

#include <algorithm>
#include <memory>
#include <vector>

namespace smelt::bc {
namespace {

/// A mode worth trying from some level on.
struct Bc7Attempt {
  uint8_t mode;
  uint8_t fromLevel;
  Guesses Shape::* family;
  uint8_t rank;         // among the shape's guesses
  float share;          // of the guessed error, where the mode has finer weights than the guess assumes
  float endpointError;  // what rounding the endpoints adds
};

constexpr auto kOpaquePlaneAttempts = std::to_array<Bc7Attempt>({
    {5, 0, &Shape::secondPlane, 0, 1, 2},
    {4, 1, &Shape::secondPlane, 0, 0.7F, 24},
    {kSwappedMode4, 1, &Shape::secondPlane, 0, 0.7F, 24},
    {5, 3, &Shape::secondPlane, 1, 1, 2},
    {4, 4, &Shape::secondPlane, 1, 0.7F, 24},
    {kSwappedMode4, 4, &Shape::secondPlane, 1, 0.7F, 24},
});

constexpr auto kAlphaPlaneAttempts = std::to_array<Bc7Attempt>({
    {5, 0, &Shape::secondPlane, 0, 1, 2},
    {4, 0, &Shape::secondPlane, 0, 0.5F, 32},
    {kSwappedMode4, 1, &Shape::secondPlane, 0, 0.5F, 32},
    {5, 2, &Shape::secondPlane, 1, 1, 2},
    {4, 3, &Shape::secondPlane, 1, 0.5F, 32},
    {kSwappedMode4, 3, &Shape::secondPlane, 1, 0.5F, 32},
});

constexpr auto kOpaqueSubsetAttempts = std::to_array<Bc7Attempt>({
    {1, 0, &Shape::twoSubsetsFine, 0, 1, 10},
    {3, 1, &Shape::twoSubsets, 0, 1, 2},
    {2, 3, &Shape::threeSubsets, 0, 1, 70},
    {0, 3, &Shape::rareSubsets, 0, 1, 120},
    {1, 3, &Shape::twoSubsetsFine, 1, 1, 10},
    {3, 3, &Shape::twoSubsets, 1, 1, 2},
    {1, 4, &Shape::twoSubsetsFine, 2, 1, 10},
    {3, 4, &Shape::twoSubsets, 2, 1, 2},
    {1, 4, &Shape::twoSubsetsFine, 3, 1, 10},
    {3, 4, &Shape::twoSubsets, 3, 1, 2},
    {2, 4, &Shape::threeSubsets, 1, 1, 70},
    {0, 4, &Shape::rareSubsets, 1, 1, 120},
});

constexpr auto kAlphaSubsetAttempts = std::to_array<Bc7Attempt>({
    {7, 0, &Shape::twoSubsets, 0, 1, 40},
    {7, 3, &Shape::twoSubsets, 1, 1, 40},
    {7, 4, &Shape::twoSubsets, 2, 1, 40},
});

struct BcEffort {
  float optimism;         // a mode is tried if this share of its estimated error would win
  float partitionsAbove;  // blocks with less error skip the partitioned modes
  size_t partitions;      // how many to rank; the format lists the most useful first
  FitEffort trial;
  FitEffort polish;
};

constexpr std::array<BcEffort, 5> kBcEfforts{{
    {1.1F, 200, 16, {}, {}},
    {1, 60, 16, {}, {1, 0}},
    {0.9F, 40, 32, {}, {2, 1}},
    {0.7F, 6, 64, {1, 1}, {6, 2}},
    {0.5F, 0, 64, {4, 1}, {13, 3}},
}};

bool isOpaqueBlock(const TexelBlock& block) {
  uint32_t common = ~0U;
  for (const uint32_t texel : block) common &= texel;
  return common >> 24 == 255;
}

/// Searches for blocks that are all opaque, or that all have alpha.
class BcSearch {
 public:
  BcSearch(std::span<const TexelBlock> blocks, std::span<const uint32_t> which, bool hasAlpha, int level,
           std::span<const float> prices, std::span<Shape> shapes, std::span<Choice> choices)
      : blocks_(blocks),
        which_(which),
        hasAlpha_(hasAlpha),
        level_(level),
        effort_(kBcEfforts[level]),
        prices_(prices),
        shapes_(shapes),
        choices_(choices),
        trials_(which.size()) {}

  void fitAll(int mode, const FitEffort& effort) {
    for (size_t i = 0; i < which_.size(); ++i) trials_[i] = {which_[i], 0};
    tryMode(mode, hasAlpha_, trials_, blocks_, prices_, effort, choices_);
  }

  void searchBc7() {
    fitAll(6, effort_.trial);
    attemptEach(hasAlpha_ ? kAlphaPlaneAttempts : kOpaquePlaneAttempts, which_);
    std::vector<uint32_t> farOff;
    std::ranges::copy_if(which_, std::back_inserter(farOff),
                         [&](uint32_t i) { return choices_[i].error > effort_.partitionsAbove; });
    // Mode 0 has only the first 16 partitions, and no use for their coarse ranking, which the last family replaces.
    const std::array<PartitionFamily, 3> families{
        {{std::span(bc7::kTwoSubsets).first(effort_.partitions), &Shape::twoSubsets,
          hasAlpha_ ? nullptr : &Shape::twoSubsetsFine},
         {std::span(bc7::kThreeSubsets).first(16), &Shape::threeSubsets, &Shape::rareSubsets},
         {bc7::kThreeSubsets, &Shape::threeSubsets}}};
    measurePartitions(blocks_, farOff, hasAlpha_, std::span(families).first(hasAlpha_ || level_ < 3 ? 1 : 3), shapes_);
    attemptEach(hasAlpha_ ? std::span<const Bc7Attempt>(kAlphaSubsetAttempts) : kOpaqueSubsetAttempts, farOff);
    polish();
  }

 private:
  void attemptEach(std::span<const Bc7Attempt> attempts, std::span<const uint32_t> which) {
    for (const Bc7Attempt& attempt : attempts) {
      if (attempt.fromLevel > level_) continue;
      // Each trial is written, but counted only if it could win, which avoids a branch that cannot be predicted.
      size_t count = 0;
      for (const uint32_t i : which) {
        const Guess guess = (shapes_[i].*attempt.family)[attempt.rank];
        trials_[count] = {i, guess.variant};
        const float error = (guess.error * attempt.share + attempt.endpointError) * effort_.optimism;
        count += error + prices_[i] * kTraits[attempt.mode].storedBits < choices_[i].cost;
      }
      tryMode(attempt.mode, hasAlpha_, std::span(trials_).first(count), blocks_, prices_, effort_.trial, choices_);
    }
  }

  void polish() {
    if (effort_.polish.restarts + effort_.polish.refinements == 0) return;
    std::array<std::vector<Trial>, kModeCount> byMode;
    for (const uint32_t i : which_) {
      if (choices_[i].error > 0) byMode[choices_[i].block.mode].push_back({i, choices_[i].block.variant});
    }
    for (int mode = 0; mode < kModeCount; ++mode)
      tryMode(mode, hasAlpha_, byMode[mode], blocks_, prices_, effort_.polish, choices_);
  }

  std::span<const TexelBlock> blocks_;
  std::span<const uint32_t> which_;
  bool hasAlpha_;
  int level_;
  BcEffort effort_;
  std::span<const float> prices_;
  std::span<Shape> shapes_;
  std::span<Choice> choices_;
  std::vector<Trial> trials_;
};

}  // namespace

void searchModes(BcFormat format, std::span<const TexelBlock> blocks, std::span<const uint32_t> which, int level,
                 Prices& prices, std::span<Choice> choices) {
  if (which.empty()) return;
  const auto storage = std::make_unique_for_overwrite<Shape[]>(blocks.size());
  const std::span<Shape> shapes(storage.get(), blocks.size());
  std::array<std::vector<uint32_t>, 2> byAlpha;
  for (const uint32_t i : which) byAlpha[isOpaqueBlock(blocks[i]) ? 0 : 1].push_back(i);
  for (const bool hasAlpha : {false, true}) measureLines(blocks, byAlpha[hasAlpha], hasAlpha, shapes);
  prices.set(which, shapes);
  for (const bool hasAlpha : {false, true}) {
    BcSearch search(blocks, byAlpha[hasAlpha], hasAlpha, level, prices.ofChunk(), shapes, choices);
    if (format == BcFormat::Bc7) {
      search.searchBc7();
    } else {
      search.fitAll(format == BcFormat::Bc4 ? kBc4 : hasAlpha ? kBc1Clear : kBc1, {1 + 3 * level, std::min(level, 2)});
    }
  }
}

}  // namespace smelt::bc
