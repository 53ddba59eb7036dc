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

void record(int mode, const Fitted& fitted, std::span<const Trial> batch, std::span<const float> prices,
            std::span<Choice> choices) {
  const FittedBytes bytes(fitted, kModes[mode].subsets, kModes[mode].planes);
  const auto errors = spill(fitted.error * splat(1 / kErrorScale));
  for (size_t lane = 0; lane < batch.size(); ++lane) {
    const Trial trial = batch[lane];
    Choice& choice = choices[trial.block];
    const float cost = errors[lane] + prices[trial.block] * storedBits(mode);
    if (cost >= choice.cost) {
      if (cost >= choice.runnerUpCost) continue;
      choice.runnerUpCost = cost;
      choice.runnerUpMode = static_cast<uint8_t>(mode);
      choice.runnerUpVariant = trial.variant;
      continue;
    }
    if (choice.block.mode != mode || choice.block.variant != trial.variant) {
      choice.runnerUpCost = choice.cost;
      choice.runnerUpMode = choice.block.mode;
      choice.runnerUpVariant = choice.block.variant;
    }
    choice.cost = cost;
    choice.error = errors[lane];
    choice.block.mode = static_cast<uint8_t>(mode);
    choice.block.variant = trial.variant;
    bytes.copyLane(lane, choice.block);
  }
}

}  // namespace

void tryModeInLanes(int mode, std::span<const Trial> trials, std::span<const TexelBlock> blocks,
                    std::span<const float> prices, const FitEffort& effort, std::span<Choice> choices) {
  for (size_t first = 0; first < trials.size(); first += kLanes) {
    const auto batch = batchAt(trials, first);
    Fitted fitted;
    (kModes[mode].channels == Channels::Rgb ? fitBatch<3, ModeFitter>
                                            : fitBatch<4, ModeFitter>)({mode, effort}, kModes[mode].subsets,
                                                                       kModes[mode].planes, partitionsOf(mode), batch,
                                                                       blocks, fitted);
    record(mode, fitted, batch, prices, choices);
  }
}

}  // namespace smelt::uastc::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace smelt::uastc {

void tryMode(int mode, std::span<const Trial> trials, std::span<const TexelBlock> blocks, std::span<const float> prices,
             const FitEffort& effort, std::span<Choice> choices) {
  SMELT_SIMD(tryModeInLanes)(mode, trials, blocks, prices, effort, choices);
}

}  // namespace smelt::uastc
#endif
