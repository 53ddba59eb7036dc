// Chooses the mode of each UASTC block. Fitting all 19 modes with all their partitions would be slow, and most cannot
// win.
//
//   1. The covariance of a block's texels gives an estimate of its error in each family of modes (common/shape.cpp).
//   2. The likeliest mode for the block's kind is fitted (fit.cpp), which gives a real cost to beat.
//   3. Any other mode is fitted only if its estimate could beat the best cost so far. Modes with one subset come first.
//      Partitions are ranked only for the blocks that are still far off.
//   4. The winner, and at high levels a close runner-up, is fitted again with more effort.
//
// Each step runs over many blocks at once, so that a mode's trials fill the SIMD lanes. Errors are sums of squares over
// a block's 16 texels, in levels of 255. The level picks a row of `kEfforts`, and how far down the lists of attempts to
// go.
#include "texture/uastc/search.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <memory>
#include <vector>

#include <cassert>
#include "texture/common/shape.h"

namespace smelt::uastc {
namespace {

enum Kind : uint8_t { kOpaque = 1, kOpaqueGrey = 2, kAlpha = 4, kAlphaGrey = 8 };
constexpr size_t kKindCount = 4;

Kind kindOf(const TexelBlock& block) {
  uint32_t common = ~0U;
  uint32_t tint = 0;
  for (const uint32_t texel : block) {
    common &= texel;
    tint |= (texel ^ texel >> 8) & 0xFFFF;
  }
  if (common >> 24 == 255) return tint != 0 ? kOpaque : kOpaqueGrey;
  return tint != 0 ? kAlpha : kAlphaGrey;
}

/// A mode worth trying on some kinds of block, from some level on.
struct Attempt {
  uint8_t mode;
  uint8_t kinds;
  uint8_t fromLevel;
  uint8_t rank = 0;  // of the partition or second plane, among the shape's guesses
};

// The likeliest winners come first, because each result lets later attempts be skipped.
constexpr auto kFirstAttempts =
    std::to_array<Attempt>({{0, kOpaque, 0}, {15, kOpaqueGrey | kAlphaGrey, 0}, {12, kAlpha, 0}});

constexpr auto kOneSubsetAttempts = std::to_array<Attempt>({
    {6, kOpaque, 0},
    {11, kAlpha, 0},
    {17, kAlphaGrey, 0},
    {5, kOpaque | kOpaqueGrey, 1},
    {1, kOpaque | kOpaqueGrey, 1},
    {10, kAlpha, 1},
    {18, kOpaque | kOpaqueGrey, 2},
    {14, kAlpha | kAlphaGrey, 2},
    {13, kAlpha, 2},
    {11, kAlpha, 2, 1},
    {6, kOpaque, 3, 1},
    {12, kAlphaGrey, 3},
    {6, kOpaque, 4, 2},
    {11, kAlpha, 4, 2},
});

constexpr auto kPartitionedAttempts = std::to_array<Attempt>({
    {4, kOpaque, 1},
    {9, kAlpha, 1},
    {16, kOpaqueGrey | kAlphaGrey, 1},
    {2, kOpaque, 2},
    {9, kAlpha, 2, 1},
    {7, kOpaque, 3},
    {3, kOpaque, 3},
    {4, kOpaque, 3, 1},
    {2, kOpaqueGrey, 3},
    {2, kOpaque, 4, 1},
    {4, kOpaque, 4, 2},
    {4, kOpaque, 4, 3},
    {7, kOpaque, 4, 1},
    {3, kOpaque, 4, 1},
    {9, kAlpha, 4, 2},
    {9, kAlpha, 4, 3},
    {16, kOpaqueGrey | kAlphaGrey, 4, 1},
});

struct Effort {
  float optimism;         // a mode is tried if this share of its estimated error would win
  float partitionsAbove;  // partitioned modes have coarse endpoints, so blocks with less error skip them
  FitEffort trial;
  FitEffort polish;
  int polishedModes;
  float polishBelow = 1e30F;  // polishing gains least on opaque blocks that are far off anyway
};

constexpr std::array<Effort, 5> kEfforts{{
    {1.0F, 1e30F, {}, {}, 0},
    {1.0F, 250, {}, {}, 0},
    {0.9F, 200, {}, {.restarts = 2, .nudges = 1, .twoWeights = true}, 1, 250},
    {0.7F, 40, {.iterations = 2}, {.iterations = 2, .restarts = 5, .nudges = 1, .twoWeights = true}, 2},
    {0.6F,
     12,
     {.iterations = 2, .restarts = 1, .twoWeights = true},
     {.iterations = 2, .restarts = 12, .nudges = 1, .walks = 1, .twoWeights = true},
     2},
}};

/// The guesses that rank a mode's variants; null for a mode of one line.
Guesses Shape::* familyOf(int mode) {
  if (mode == 2) return &Shape::twoSubsetsFine;
  if (mode == 3) return &Shape::threeSubsets;
  if (mode == 7) return &Shape::rareSubsets;
  if (kModes[mode].subsets == 2) return &Shape::twoSubsets;
  return kModes[mode].planes == 2 ? &Shape::secondPlane : nullptr;
}

class ModeSearch {
 public:
  ModeSearch(std::span<const TexelBlock> blocks, std::span<const uint32_t> which, int level, Prices& prices,
             std::span<Choice> choices)
      : blocks_(blocks),
        which_(which),
        pricing_(prices),
        prices_(prices.ofChunk()),
        choices_(choices),
        level_(level),
        effort_(kEfforts[level]),
        shapes_(std::make_unique_for_overwrite<Shape[]>(blocks.size())),
        trials_(which.size()) {}

  void run() {
    const std::span<Shape> shapes(shapes_.get(), blocks_.size());
    for (const uint32_t i : which_) byKind_[std::countr_zero<uint8_t>(kindOf(blocks_[i]))].push_back(i);
    for (size_t kind = 0; kind < kKindCount; ++kind) measureLines(blocks_, byKind_[kind], 1 << kind >= kAlpha, shapes);
    pricing_.set(which_, shapes);
    attemptEach(kFirstAttempts);
    discountFewTones();
    attemptEach(kOneSubsetAttempts);
    const std::array<PartitionFamily, 3> forOpaque{{{partitionsOf(4), &Shape::twoSubsets, &Shape::twoSubsetsFine},
                                                    {partitionsOf(7), &Shape::rareSubsets},
                                                    {partitionsOf(3), &Shape::threeSubsets}}};
    const PartitionFamily forAlpha{partitionsOf(4), &Shape::twoSubsets};
    for (size_t kind = 0; kind < kKindCount; ++kind) {
      const bool hasAlpha = 1 << kind >= kAlpha;
      std::erase_if(byKind_[kind], [&](uint32_t i) { return choices_[i].error <= effort_.partitionsAbove; });
      measurePartitions(blocks_, byKind_[kind], hasAlpha,
                        hasAlpha ? std::span(&forAlpha, 1) : std::span(forOpaque).first(level_ >= 3 ? 3 : 1), shapes);
    }
    attemptEach(kPartitionedAttempts);
    polish();
  }

 private:
  void attemptEach(std::span<const Attempt> attempts) {
    for (const Attempt& attempt : attempts) {
      if (attempt.fromLevel <= level_)
        tryMode(attempt.mode, trialsFor(attempt), blocks_, prices_, effort_.trial, choices_);
    }
  }

  std::span<const Trial> trialsFor(const Attempt& attempt) {
    // The estimates leave out the rounding of endpoints. The fit makes up for part of it, and this is the rest.
    const float step = endpointScale(attempt.mode).step;
    const float endpointError = (step * step - 1) * 0.8F;
    const float roundingShare = kWeightRoundingShare[kModes[attempt.mode].weightBits];
    const auto family = familyOf(attempt.mode);
    // Each trial is written, but counted only if it could win, which avoids a branch that cannot be predicted.
    size_t count = 0;
    for (size_t kind = 0; kind < kKindCount; ++kind) {
      if ((attempt.kinds >> kind & 1) == 0) continue;
      for (const uint32_t i : byKind_[kind]) {
        const Shape& shape = shapes_[i];
        Guess guess =
            family ? (shape.*family)[attempt.rank] : Guess{shape.offLine + shape.alongLine * roundingShare, 0};
        if (attempt.mode == 17) guess.variant = 3;  // its second plane is always alpha
        trials_[count] = {i, guess.variant};
        count +=
            (guess.error + endpointError) * effort_.optimism + prices_[i] * storedBits(attempt.mode) < choices_[i].cost;
      }
    }
    return std::span(trials_).first(count);
  }

  /// Estimates assume texels spread evenly along their line. In text and pixel art they take a few values, which coarse
  /// weights hit as well as fine ones; the first fit shows that by beating its estimate.
  void discountFewTones() {
    for (const uint32_t i : which_) {
      const float ratio =
          std::min(choices_[i].error / (shapes_[i].alongLine * kWeightRoundingShare[4] / 2 + 1e-3F), 1.0F);
      shapes_[i].alongLine *= ratio * ratio;
    }
  }

  /// Fits each block's best mode again, with the slow refinements that would be wasted on modes that lose.
  void polish() {
    if (effort_.polishedModes == 0) return;
    std::array<std::vector<Trial>, kModeCount> byMode;
    for (const uint32_t i : which_) {
      const Choice& choice = choices_[i];
      const bool isOpaque = kModes[choice.block.mode].channels == Channels::Rgb;
      if (choice.error == 0 || (isOpaque && choice.error > effort_.polishBelow)) continue;
      byMode[choice.block.mode].push_back({i, choice.block.variant});
      const bool isClose = choice.runnerUpCost - choice.cost < choice.error / 4 + 4;
      if (effort_.polishedModes > 1 && isClose) byMode[choice.runnerUpMode].push_back({i, choice.runnerUpVariant});
    }
    // Rate-distortion optimisation replaces too many blocks for other starting ranges to pay.
    FitEffort effort = effort_.polish;
    if (pricing_.tradesQuality() && level_ <= 2) effort.restarts = 0;
    for (int mode = 0; mode < kModeCount; ++mode) tryMode(mode, byMode[mode], blocks_, prices_, effort, choices_);
  }

  std::span<const TexelBlock> blocks_;
  std::span<const uint32_t> which_;
  Prices& pricing_;
  std::span<const float> prices_;
  std::span<Choice> choices_;
  int level_;
  Effort effort_;
  std::unique_ptr<Shape[]> shapes_;  // set only as far as each block needs
  std::array<std::vector<uint32_t>, kKindCount> byKind_;
  std::vector<Trial> trials_;
};

}  // namespace

void searchModes(std::span<const TexelBlock> blocks, std::span<const uint32_t> which, int level, Prices& prices,
                 std::span<Choice> choices) {
  assert(prices.ofChunk().size() == blocks.size() && choices.size() == blocks.size());
  if (!which.empty()) ModeSearch(blocks, which, level, prices, choices).run();
}

}  // namespace smelt::uastc
