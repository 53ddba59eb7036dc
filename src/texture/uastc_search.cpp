#include "texture/uastc_search.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "texture/tune.h"
#include "texture/uastc_shape.h"

namespace smelt::uastc {
namespace {

enum Kind : uint8_t { kOpaque = 1, kOpaqueGrey = 2, kAlpha = 4, kAlphaGrey = 8 };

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

/// The likeliest winners come first, because each result lets later attempts be skipped.
constexpr std::array kAttempts{
    Attempt{0, kOpaque, 0},
    Attempt{15, kOpaqueGrey | kAlphaGrey, 0},
    Attempt{12, kAlpha, 0},
    Attempt{6, kOpaque, 0},
    Attempt{11, kAlpha, 0},
    Attempt{17, kAlphaGrey, 0},
    Attempt{4, kOpaque, 1},
    Attempt{9, kAlpha, 1},
    Attempt{16, kOpaqueGrey | kAlphaGrey, 1},
    Attempt{5, kOpaque | kOpaqueGrey, 1},
    Attempt{1, kOpaque | kOpaqueGrey, 1},
    Attempt{10, kAlpha, 1},
    Attempt{2, kOpaque, 2},
    Attempt{18, kOpaque | kOpaqueGrey, 2},
    Attempt{14, kAlpha | kAlphaGrey, 2},
    Attempt{13, kAlpha, 2},
    Attempt{6, kOpaque, 2, 1},
    Attempt{11, kAlpha, 2, 1},
    Attempt{9, kAlpha, 2, 1},
    Attempt{7, kOpaque, 3},
    Attempt{3, kOpaque, 3},
    Attempt{4, kOpaque, 3, 1},
    Attempt{2, kOpaqueGrey, 3},
    Attempt{12, kAlphaGrey, 3},
    Attempt{2, kOpaque, 4, 1},
    Attempt{4, kOpaque, 4, 2},
    Attempt{4, kOpaque, 4, 3},
    Attempt{7, kOpaque, 4, 1},
    Attempt{3, kOpaque, 4, 1},
    Attempt{6, kOpaque, 4, 2},
    Attempt{9, kAlpha, 4, 2},
    Attempt{9, kAlpha, 4, 3},
    Attempt{11, kAlpha, 4, 2},
    Attempt{16, kOpaqueGrey | kAlphaGrey, 4, 1},
};

struct Level {
  Partitions partitions;
  float optimism;  // a mode is tried if this share of its estimated error would win
  FitEffort trial;
  FitEffort polish;
  int polishedModes;
};

Level levelOf(int level) {
  std::array<Level, 5> kLevels{{
      {Partitions::None, 1.0F, {}, {}, 0},
      {Partitions::Common, 0.9F, {}, {}, 0},
      {Partitions::Common, 0.8F, {}, {.iterations = 2, .restarts = 2, .nudges = 1, .twoWeights = true}, 1},
      {Partitions::All, 0.7F, {.iterations = 2}, {.iterations = 2, .restarts = 6, .nudges = 1, .twoWeights = true}, 2},
      {Partitions::All,
       0.6F,
       {.iterations = 2, .restarts = 2, .nudges = 1},
       {.iterations = 2, .restarts = 12, .nudges = 1, .walks = 1, .twoWeights = true},
       2},
  }};
  Level l = kLevels[level];
  const auto over = [](auto& field, float v) {
    if (v >= 0) field = static_cast<std::remove_reference_t<decltype(field)>>(v);
  };
  over(l.optimism, TUNE(OPT, -1));
  over(l.trial.iterations, TUNE(TI, -1));
  over(l.trial.restarts, TUNE(TR, -1));
  over(l.trial.nudges, TUNE(TN, -1));
  over(l.trial.twoWeights, TUNE(TT, -1));
  over(l.polish.iterations, TUNE(PI, -1));
  over(l.polish.restarts, TUNE(PR, -1));
  over(l.polish.nudges, TUNE(PN, -1));
  over(l.polish.walks, TUNE(PW, -1));
  over(l.polish.twoWeights, TUNE(PT, -1));
  over(l.polishedModes, TUNE(PM, -1));
  if (TUNE(ALLP, 0) > 0) l.partitions = Partitions::All;
  return l;
}

Guess guessFor(const Attempt& attempt, const Shape& shape) {
  const Mode& mode = kModes[attempt.mode];
  switch (attempt.mode) {
    case 2: return shape.twoSubsetsFine[attempt.rank];
    case 3: return shape.threeSubsets[attempt.rank];
    case 7: return shape.modeSevenSubsets[attempt.rank];
    case 17: return {0, 3};
    default: break;
  }
  if (mode.subsets == 2) return shape.twoSubsets[attempt.rank];
  if (mode.planes == 2) return shape.secondPlane[attempt.rank];
  return {shape.offLine + shape.alongLine * kWeightRoundingShare[mode.weightBits], 0};
}

class ModeSearch {
 public:
  ModeSearch(std::span<const TexelBlock> blocks, std::span<const uint32_t> which, int level, std::span<float> prices,
             std::span<Choice> choices)
      : blocks_(blocks),
        which_(which),
        choices_(choices),
        level_(levelOf(level)),
        shapes_(blocks.size()),
        prices_(prices) {
    for (const uint32_t i : which) byKind_[std::countr_zero<uint8_t>(kindOf(blocks[i]))].push_back(i);
    for (size_t kind = 0; kind < byKind_.size(); ++kind) {
      measureShapes(blocks, byKind_[kind], 1 << kind >= kAlpha, level_.partitions, shapes_);
    }
    setPrices();
  }

  void attempt(const Attempt& attempt) {
    // What rounding the endpoints adds, of which the fit can win back a good part.
    const float step = endpointScale(attempt.mode).step;
    const float endpointError = (step * step - 1) * TUNE(EPE, 0.7F);
    trials_.clear();
    for (size_t kind = 0; kind < byKind_.size(); ++kind) {
      if ((attempt.kinds >> kind & 1) == 0) continue;
      for (const uint32_t i : byKind_[kind]) {
        const Guess guess = guessFor(attempt, shapes_[i]);
        const float hope = (guess.error + endpointError) * level_.optimism + prices_[i] * storedBits(attempt.mode);
        if (hope < choices_[i].cost) trials_.push_back({i, guess.variant});
      }
    }
    tryMode(attempt.mode, trials_, blocks_, prices_, level_.trial, choices_);
  }

  /// Spends the real effort on each block's best modes only.
  void polish() {
    if (level_.polishedModes == 0) return;
    std::array<std::vector<Trial>, kModeCount> byMode;
    for (const uint32_t i : which_) {
      const Choice& choice = choices_[i];
      if (choice.error == 0) continue;
      byMode[choice.block.mode].push_back({i, choice.block.variant});
      if (level_.polishedModes > 1 &&
          choice.runnerUpCost - choice.cost < choice.error * TUNE(RU, 0.25F) + TUNE(RUA, 4)) {
        byMode[choice.runnerUpMode].push_back({i, choice.runnerUpVariant});
      }
    }
    for (int mode = 0; mode < kModeCount; ++mode)
      tryMode(mode, byMode[mode], blocks_, prices_, level_.polish, choices_);
  }

 private:
  /// A bit is worth more where error is high anyway, so smooth regions keep their precision and show no blocks, and one
  /// lambda costs any image about the same in dB. Without a lambda, ties go to the shorter mode.
  void setPrices() {
    const auto expectedError = [](const Shape& shape) {
      return std::min(shape.offLine + shape.alongLine * kWeightRoundingShare[4], shape.secondPlane[0].error) +
             TUNE(PC, 24);
    };
    float sum = 0;
    for (const uint32_t i : which_) sum += expectedError(shapes_[i]);
    const float mean = sum / static_cast<float>(which_.size());
    for (const uint32_t i : which_) {
      prices_[i] = 1e-4F + prices_[i] * TUNE(PK, 0.02) * std::pow(expectedError(shapes_[i]), TUNE(PA, 0.5)) *
                               std::pow(mean, TUNE(PB, 0.5));
    }
  }

  std::span<const TexelBlock> blocks_;
  std::span<const uint32_t> which_;
  std::span<Choice> choices_;
  Level level_;
  std::vector<Shape> shapes_;
  std::span<float> prices_;
  std::array<std::vector<uint32_t>, 4> byKind_;
  std::vector<Trial> trials_;
};

}  // namespace

void searchModes(std::span<const TexelBlock> blocks, std::span<const uint32_t> which, int level,
                 std::span<float> prices, std::span<Choice> choices) {
  if (which.empty()) return;
  ModeSearch search(blocks, which, level, prices, choices);
  for (const Attempt& attempt : kAttempts) {
    if (attempt.fromLevel <= (TUNEI(AL, -1) >= 0 ? TUNEI(AL, -1) : level) &&
        !(TUNEI(SKIP, 0) >> (&attempt - kAttempts.data()) & 1))
      search.attempt(attempt);
  }
  search.polish();
}

}  // namespace smelt::uastc
