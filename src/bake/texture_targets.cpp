#include "bake/texture_targets.h"

#include <algorithm>
#include <vector>

#include "bake/texture_variants.h"

namespace smelt {
namespace {

/// A format's settings, from the smallest file to the best.
std::vector<TextureSettings> ladderFor(TextureSettings settings) {
  std::vector<TextureSettings> ladder;
  const auto climb = [&](int& knob, int lowest, int highest) {
    for (knob = lowest; knob <= highest; ++knob) ladder.push_back(settings);
  };
  switch (settings.format) {
    case TextureFormat::Ktx2Uastc:
    case TextureFormat::Ktx2Bc:
    case TextureFormat::Dds:
      // Quarters of an octave, as numbers that print exactly. To meet a size, fewer pixels look better than more
      // lambda.
      for (double octave = settings.minPsnr ? kMaxRdoLambda / 2 : 2; octave >= 1.0 / 32; octave /= 2) {
        for (const double part : {2.0, 1.75, 1.5, 1.25}) {
          settings.uastcRdoLambda = octave * part;
          ladder.push_back(settings);
        }
      }
      settings.uastcRdoLambda = 0;
      climb(settings.uastcLevel, settings.uastcLevel, 4);
      break;
    case TextureFormat::Ktx2Etc1s: climb(settings.etc1sQuality, 1, 255); break;
    case TextureFormat::Webp: climb(settings.webpQuality, settings.webpLossless ? 100 : 1, 100); break;
    default: ladder.push_back(settings); break;
  }
  return ladder;
}

/// Up to twice the loss that is set, from the smallest file to the best.
std::vector<TextureSettings> lossLadderFor(const TextureSettings& settings) {
  std::vector<TextureSettings> ladder;
  for (int eighths = 16; eighths >= 2; --eighths)
    ladder.emplace_back(settings).maxLoss = std::clamp(settings.maxLoss * eighths / 8, 0.25, 8.0);
  return ladder;
}

TextureVariant encodeOnLadder(std::span<const Image> levels, bool hasAlpha, std::vector<TextureSettings> ladder,
                              TextureSettings& settings) {
  const bool byQuality = settings.minPsnr.has_value();
  if (!byQuality) std::ranges::reverse(ladder);
  const auto meets = [&](const TextureVariant& variant) {
    return byQuality ? variant.psnr >= *settings.minPsnr
                     : std::cmp_less_equal(variant.bytes.size(), *settings.maxBytes);
  };

  // Bisects for the first rung that meets the target. Failing that, the last one tried is the last of all.
  TextureVariant chosen;
  size_t chosenRung = 0;
  bool met = false;
  for (size_t low = 0, high = ladder.size(); low < high;) {
    const size_t rung = (low + high) / 2;
    TextureVariant variant = encodeVariant(levels, hasAlpha, ladder[rung]);
    const bool meetsTarget = meets(variant);
    if (meetsTarget || !met) {
      chosen = std::move(variant);
      chosenRung = rung;
    }
    met |= meetsTarget;
    meetsTarget ? high = rung : low = rung + 1;
  }
  settings = ladder[chosenRung];
  return chosen;
}

}  // namespace

TextureVariant encodeForTargets(std::span<const Image> levels, bool hasAlpha, TextureSettings& settings) {
  const TextureSettings asked = settings;
  TextureVariant variant = encodeOnLadder(levels, hasAlpha, ladderFor(asked), settings);
  const bool tradesByEye =
      !asked.uastcRdoLambda && (asked.format == TextureFormat::Ktx2Uastc || isBcFormat(asked.format));
  if (!tradesByEye || asked.minPsnr || std::cmp_less_equal(variant.bytes.size(), *asked.maxBytes)) return variant;
  // Trading by eye hides more loss than any one lambda can, so it is tried before the image is scaled down.
  return encodeOnLadder(levels, hasAlpha, lossLadderFor(asked), settings);
}

}  // namespace smelt
