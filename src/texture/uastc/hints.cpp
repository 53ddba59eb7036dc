// Chooses the hints of UASTC blocks. A GPU without ASTC or BC7 needs each block encoded again, as ETC or BC1, while the
// game loads. To keep that quick, the block stores the choices that such an encoder would have to search for. This file
// makes them by predicting the transcoder's result: ETC1's colour in etc-inl.h, and ETC2's alpha and BC1 here.
//
// The hints are those of the Khronos Data Format Specification, "Universal ASTC Compressed Texture Images".
#include "texture/uastc/hints.h"

#include <cstdlib>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "texture/uastc/hints.cpp"
#include <hwy/foreach_target.h>  // IWYU pragma: keep

#include "texture/uastc/etc-inl.h"

HWY_BEFORE_NAMESPACE();
namespace smelt::uastc::HWY_NAMESPACE {
namespace {

/// The positive half of each ETC2 alpha table. Each entry e has a mirror image at -1 - e.
constexpr std::array<std::array<float, 4>, 16> kAlphaModifiers{{{2, 5, 8, 14},
                                                                {2, 6, 9, 12},
                                                                {1, 4, 7, 12},
                                                                {1, 3, 5, 12},
                                                                {2, 5, 7, 11},
                                                                {2, 6, 8, 10},
                                                                {3, 6, 7, 10},
                                                                {2, 4, 7, 10},
                                                                {1, 5, 7, 9},
                                                                {1, 4, 7, 9},
                                                                {1, 3, 7, 9},
                                                                {1, 4, 6, 9},
                                                                {2, 3, 6, 9},
                                                                {0, 1, 2, 9},
                                                                {3, 5, 7, 8},
                                                                {2, 4, 6, 8}}};

/// Returns, per lane, the error of the hints that the blocks had before, over that of the new ones.
template <size_t Finalists>
PerLane<float> chooseColourHints(std::span<const TexelBlock> decoded, std::span<const uint32_t> batch, int tablesToTry,
                                 bool compare, std::span<Block> blocks) {
  Planes planes;
  loadPlanes<3>(batch.size(), planes, [&](size_t lane) -> const TexelBlock& { return decoded[batch[lane]]; });
  PerLane<float> biasFlags{};
  PerLane<int32_t> layouts{};
  std::array<PerLane<float>, 2> tables{};
  for (size_t lane = 0; lane < batch.size(); ++lane) {
    const Hints& hints = blocks[batch[lane]].hints;
    biasFlags[lane] = hasEtcBias(blocks[batch[lane]].mode) ? 1 : 0;
    layouts[lane] = hints.etcBias + kBiasCount * (hints.etcDifferential + 2 * hints.etcFlip);
    for (int half = 0; half < 2; ++half) tables[half][lane] = hints.etcTables[half];
  }
  const EtcSearch<Finalists> search(planes, load(biasFlags) > zero());
  const Floats before = compare ? search.errorOf(load(layouts), {load(tables[0]), load(tables[1])}) : zero();
  const EtcChoice choice = search.run(tablesToTry);
  layouts = spill(choice.layout);
  tables = {spill(choice.tables[0]), spill(choice.tables[1])};
  for (size_t lane = 0; lane < batch.size(); ++lane) {
    Hints& hints = blocks[batch[lane]].hints;
    hints.etcBias = static_cast<uint8_t>(layouts[lane] % kBiasCount);
    hints.etcDifferential = (layouts[lane] / kBiasCount & 1) != 0;
    hints.etcFlip = layouts[lane] >= 2 * kBiasCount;
    hints.etcTables = {static_cast<uint8_t>(tables[0][lane]), static_cast<uint8_t>(tables[1][lane])};
  }
  constexpr float kUnnoticed = 100;  // about what ETC1 does to a flat block at best
  return spill((before + splat(kUnnoticed)) / (choice.error + splat(kUnnoticed)));
}

Floats alphaError(const Plane& alpha, Floats base, Floats multiplier, const std::array<float, 4>& modifiers) {
  std::array<Floats, 8> palette;
  for (size_t k = 0; k < modifiers.size(); ++k) {
    palette[2 * k] = hn::Min(base + multiplier * splat(modifiers[k]), splat(255));
    palette[2 * k + 1] = hn::Max(base - multiplier * splat(modifiers[k] + 1), zero());
  }
  Floats error = zero();
  for (const Floats& value : alpha) {
    Floats nearest = splat(255);
    for (const Floats& entry : palette) nearest = hn::Min(nearest, hn::Abs(value - entry));
    error = hn::MulAdd(nearest, nearest, error);
  }
  return error;
}

void chooseAlphaHints(std::span<const TexelBlock> decoded, std::span<const uint32_t> batch, int level,
                      std::span<Block> blocks) {
  Planes planes;
  loadPlanes<4>(batch.size(), planes, [&](size_t lane) -> const TexelBlock& { return decoded[batch[lane]]; });
  const Plane& alpha = planes[3];
  Floats least = alpha[0];
  Floats most = alpha[0];
  for (const Floats& value : alpha) {
    least = hn::Min(least, value);
    most = hn::Max(most, value);
  }
  Floats lowestError = splat(1e30F);
  Floats best = zero();
  const int stride = level < 2 ? 2 : 1;
  for (int table = stride - 1; table < 16; table += stride) {
    const float reach = kAlphaModifiers[table][3];
    const Floats steps = (most - least) / splat(2 * reach + 1);
    const Floats base = hn::Floor(least + steps * splat(reach + 1) + splat(0.5F));
    for (int extra = 0; extra < 2; ++extra) {
      const Floats multiplier = hn::Min(hn::Max(hn::Floor(steps) + splat(extra), splat(1)), splat(15));
      const Floats error = alphaError(alpha, base, multiplier, kAlphaModifiers[table]);
      best = hn::IfThenElse(error < lowestError, multiplier + splat(16 * table), best);
      lowestError = hn::Min(lowestError, error);
    }
  }
  const auto chosen = spill(toInts(best));
  for (size_t lane = 0; lane < batch.size(); ++lane) {
    blocks[batch[lane]].hints.alphaTable = static_cast<uint8_t>(chosen[lane] / 16);
    blocks[batch[lane]].hints.alphaMultiplier = static_cast<uint8_t>(chosen[lane] % 16);
  }
}

float alphaReach(const Hints& hints) {
  return kAlphaModifiers[hints.alphaTable][3] * static_cast<float>(hints.alphaMultiplier);
}

bool alphaVaries(const TexelBlock& block) {
  uint32_t differing = 0;
  for (const uint32_t texel : block) differing |= texel ^ block[0];
  return differing >> 24 != 0;
}

/// Mode 1 is a BC1 block with finer endpoints, so a transcoder need not search, unless rounding them to 5 or 6 bits
/// would flatten the block. In other modes its own search does better.
void chooseBc1Hints(Block& block) {
  constexpr int kLeastContrast = 24;
  int contrast = 0;
  for (int c = 0; block.mode == 1 && c < 3; ++c) {
    contrast = std::max(contrast, std::abs(channelOf(block.endpoints[0][0], c) - channelOf(block.endpoints[0][1], c)));
  }
  block.hints.bc1KeepsEndpoints = block.hints.bc1KeepsWeights = contrast >= kLeastContrast;
}

}  // namespace

/// With a negative `tolerance`, the old hints are never kept.
void chooseHintsInLanes(std::span<const TexelBlock> decoded, std::span<const uint32_t> which, int level,
                        float tolerance, std::span<Block> blocks) {
  std::vector<Hints> before;
  std::vector<uint32_t> translucent;
  for (const uint32_t index : which) {
    if (tolerance >= 0) before.push_back(blocks[index].hints);
    chooseBc1Hints(blocks[index]);
    if (alphaVaries(decoded[index])) translucent.push_back(index);
  }
  for (size_t first = 0; first < translucent.size(); first += kLanes) {
    chooseAlphaHints(decoded, batchAt<const uint32_t>(translucent, first), level, blocks);
  }
  const auto choose = level < 3 ? chooseColourHints<1> : level < 4 ? chooseColourHints<2> : chooseColourHints<16>;
  const int tablesToTry = level < 2 ? 2 : level < 4 ? 3 : 4;
  for (size_t first = 0; first < which.size(); first += kLanes) {
    const auto batch = batchAt(which, first);
    const auto worsening = choose(decoded, batch, tablesToTry, tolerance >= 0, blocks);
    for (size_t lane = 0; tolerance >= 0 && lane < batch.size(); ++lane) {
      Hints& hints = blocks[batch[lane]].hints;
      const Hints& old = before[first + lane];
      const bool alphaFits = std::abs(alphaReach(hints) - alphaReach(old)) <= alphaReach(hints) / 5;
      if (alphaFits && worsening[lane] <= 1 + tolerance) hints = old;
    }
  }
}

}  // namespace smelt::uastc::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace smelt::uastc {

void chooseHints(std::span<const TexelBlock> decoded, std::span<const uint32_t> which, int level,
                 std::span<Block> blocks) {
  SMELT_SIMD(chooseHintsInLanes)(decoded, which, level, -1, blocks);
}

void reviewHints(std::span<const TexelBlock> decoded, std::span<const uint32_t> which, int level, float tolerance,
                 std::span<Block> blocks) {
  SMELT_SIMD(chooseHintsInLanes)(decoded, which, level, tolerance, blocks);
}

}  // namespace smelt::uastc
#endif
