// Chooses the mode of each UASTC block. Fitting all 19 modes with all their partitions would be slow, and most cannot
// win.
//
//   1. The covariance of a block's texels gives an estimate of its error in each family of modes (common/shape.cpp).
//   2. The likeliest mode for the block's kind is fitted (fit.cpp), which gives a real cost to beat.
//   3. Any other mode is fitted only if its estimate could beat the best cost so far. Modes with one subset come first.
//      Partitions are ranked only for the blocks that are still far off.
//   4. At high levels the winner, and a close runner-up, are fitted again with more effort.
//
// Each step runs over many blocks at once, so that a mode's trials fill the SIMD lanes. Errors are sums of squares over
// a block's 16 texels, in levels of 255. The level picks a row of `kEfforts`, and how far down the lists of attempts to
// go.
#include "texture/uastc/search.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <cmath>
#include <memory>
#include <optional>
#include <vector>

#include "texture/common/shape.h"
#include "texture/uastc/fit.h"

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
    {11, kAlpha, 3, 1},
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
    {9, kAlpha, 3, 1},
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
  std::optional<FitEffort> polish;
};

constexpr std::array<Effort, 5> kEfforts{{
    {1.0F, 1e30F, {}},
    {1.0F, 250, {}},
    {1.05F, 200, {.twoWeights = true}},
    {0.7F, 40, {.iterations = 2}, FitEffort{.iterations = 2, .restarts = 5, .nudges = 1, .twoWeights = true}},
    {0.6F,
     12,
     {.iterations = 2, .restarts = 1, .twoWeights = true},
     FitEffort{.iterations = 2, .restarts = 12, .nudges = 1, .walks = 1, .twoWeights = true}},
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
  ModeSearch(std::span<const TexelBlock> sources, std::span<const uint32_t> which, int level, Prices& prices,
             std::span<Block> blocks)
      : which_(which),
        pricing_(prices),
        level_(level),
        effort_(kEfforts[level]),
        choices_(sources.size()),
        chunk_{sources, prices.ofChunk(), blocks, choices_, effort_.polish.has_value()},
        shapes_(std::make_unique_for_overwrite<Shape[]>(sources.size())),
        trials_(which.size()) {}

  void run() {
    const std::span<Shape> shapes(shapes_.get(), chunk_.sources.size());
    for (const uint32_t i : which_) byKind_[std::countr_zero<uint8_t>(kindOf(chunk_.sources[i]))].push_back(i);
    for (size_t kind = 0; kind < kKindCount; ++kind)
      measureLines(chunk_.sources, byKind_[kind], 1 << kind >= kAlpha, shapes);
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
      measurePartitions(chunk_.sources, byKind_[kind], hasAlpha,
                        hasAlpha ? std::span(&forAlpha, 1) : std::span(forOpaque).first(level_ >= 3 ? 3 : 1), shapes);
    }
    attemptEach(kPartitionedAttempts);
    polish();
  }

 private:
  void attemptEach(std::span<const Attempt> attempts) {
    for (const Attempt& attempt : attempts) {
      if (attempt.fromLevel <= level_) tryMode(attempt.mode, trialsFor(attempt), effort_.trial, chunk_);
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
        count += (guess.error + endpointError) * effort_.optimism + chunk_.prices[i] * storedBits(attempt.mode) <
                 choices_[i].cost;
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
    if (!effort_.polish) return;
    std::array<std::vector<Trial>, kModeCount> byMode;
    for (const uint32_t i : which_) {
      const Choice& choice = choices_[i];
      if (choice.error == 0) continue;
      byMode[chunk_.blocks[i].mode].push_back({i, chunk_.blocks[i].variant});
      const bool isClose = choice.runnerUpCost - choice.cost < choice.error / 4 + 4;
      if (isClose) byMode[choice.runnerUpMode].push_back({i, choice.runnerUpVariant});
    }
    for (int mode = 0; mode < kModeCount; ++mode) tryMode(mode, byMode[mode], *effort_.polish, chunk_);
  }

  std::span<const uint32_t> which_;
  Prices& pricing_;
  int level_;
  Effort effort_;
  std::vector<Choice> choices_;
  Chunk chunk_;
  std::unique_ptr<Shape[]> shapes_;  // set only as far as each block needs
  std::array<std::vector<uint32_t>, kKindCount> byKind_;
  std::vector<Trial> trials_;
};

}  // namespace

void searchModes(std::span<const TexelBlock> sources, std::span<const uint32_t> which, int level, Prices& prices,
                 std::span<Block> blocks) {
  assert(prices.ofChunk().size() == sources.size() && blocks.size() == sources.size());
  if (!which.empty()) ModeSearch(sources, which, level, prices, blocks).run();
}

}  // namespace smelt::uastc
