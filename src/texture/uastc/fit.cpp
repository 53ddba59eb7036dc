// Fits one UASTC mode to a batch of blocks, one in each SIMD lane, and records it where it beats a block's best so far.
// line-inl.h fits each of its lines.
#include "texture/uastc/fit.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "texture/uastc/fit.cpp"
#include <hwy/foreach_target.h>  // IWYU pragma: keep

#include "texture/common/fitted-inl.h"
#include "texture/uastc/line-inl.h"

HWY_BEFORE_NAMESPACE();
namespace smelt::uastc::HWY_NAMESPACE {
namespace {

/// The BC7 mode that each UASTC mode is transcoded to.
constexpr std::array<int, kModeCount> kBc7Mode{6, 3, 1, 2, 3, 6, 5, 2, 5, 7, 6, 5, 6, 5, 6, 6, 7, 5, 6};

LineFormat formatOf(int mode, int plane, int channels) {
  constexpr std::array<int, 8> kWeightBits{0, 3, 2, 2, 0, 2, 4, 2};
  constexpr std::array<int, 8> kEndpointBits{0, 7, 5, 8, 0, 7, 8, 6};
  const int bc7 = kBc7Mode[mode];
  return {.scale = &endpointScale(mode),
          .weightBits = kModes[mode].weightBits,
          .bc7WeightBits = kWeightBits[bc7],
          .bc7EndpointBits = plane == 1 ? 8 : kEndpointBits[bc7],
          .bc7Parity = bc7 != 2 && bc7 != 5,
          .bc7OpaqueAlpha = bc7 == 6 && channels == 3,
          .grey = kModes[mode].channels == Channels::GreyAlpha};
}

struct ModeFitter {
  int mode;
  const FitEffort& effort;

  template <int C, bool Masked>
  Line<C> fit(const Plane* channels, const Plane* members, int plane) const {
    return LineFitter<C, Masked>(channels, members, formatOf(mode, plane, C), effort).fit();
  }
};

void record(int mode, const Fitted& fitted, std::span<const Trial> batch, const Chunk& chunk) {
  const auto errors = spill(fitted.error * splat(1 / kErrorScale));
  const float bits = storedBits(mode);
  // Which trials win cannot be predicted, so they are listed without a branch.
  PerLane<float> costs;
  PerLane<uint8_t> contenders;
  size_t count = 0;
  for (size_t lane = 0; lane < batch.size(); ++lane) {
    const Choice& choice = chunk.choices[batch[lane].block];
    costs[lane] = errors[lane] + chunk.prices[batch[lane].block] * bits;
    contenders[count] = static_cast<uint8_t>(lane);
    count += costs[lane] < (chunk.keepsRunnerUp ? choice.runnerUpCost : choice.cost);
  }
  if (count == 0) return;
  const FittedBytes bytes(fitted, kModes[mode].subsets, kModes[mode].planes);
  for (const size_t lane : std::span(contenders).first(count)) {
    const Trial trial = batch[lane];
    Choice& choice = chunk.choices[trial.block];
    Block& block = chunk.blocks[trial.block];
    if (costs[lane] >= choice.cost) {
      choice.runnerUpCost = costs[lane];
      choice.runnerUpMode = static_cast<uint8_t>(mode);
      choice.runnerUpVariant = trial.variant;
      continue;
    }
    if (chunk.keepsRunnerUp && (block.mode != mode || block.variant != trial.variant)) {
      choice.runnerUpCost = choice.cost;
      choice.runnerUpMode = block.mode;
      choice.runnerUpVariant = block.variant;
    }
    choice.cost = costs[lane];
    choice.error = errors[lane];
    block.mode = static_cast<uint8_t>(mode);
    block.variant = trial.variant;
    bytes.copyLane(lane, block);
  }
}

}  // namespace

void tryModeInLanes(int mode, std::span<const Trial> trials, const FitEffort& effort, const Chunk& chunk) {
  for (size_t first = 0; first < trials.size(); first += kLanes) {
    const auto batch = batchAt(trials, first);
    Fitted fitted;
    (kModes[mode].channels == Channels::Rgb ? fitBatch<3, ModeFitter>
                                            : fitBatch<4, ModeFitter>)({mode, effort}, kModes[mode].subsets,
                                                                       kModes[mode].planes, partitionsOf(mode), batch,
                                                                       chunk.sources, fitted);
    record(mode, fitted, batch, chunk);
  }
}

}  // namespace smelt::uastc::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace smelt::uastc {

void tryMode(int mode, std::span<const Trial> trials, const FitEffort& effort, const Chunk& chunk) {
  SMELT_SIMD(tryModeInLanes)(mode, trials, effort, chunk);
}

}  // namespace smelt::uastc
#endif
