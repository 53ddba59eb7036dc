// ETC1S is a fraction of the download of UASTC, but few images can hide its error. Encoding each both ways would be
// slow, so a small sample of an image's blocks is encoded first. Only if that passes is the whole encoded, and
// measured.
#include "bake/texture_etc1s_trial.h"

#include "bake/texture_channels.h"
#include "bake/texture_variants.h"
#include "texture/decode_texture.h"
#include "texture/etc1s/etc1s.h"

namespace smelt {
namespace {

/// Neighbouring ETC1S blocks err alike, which shows as bands, and a measure of single blocks misses that.
constexpr double kMostEtc1sShare = 0.8;

/// The sample's blocks have the codebooks to themselves, so it does better than the whole image will.
double shareOfSample(const Image& image, bool hasAlpha, ErrorMeasure measure, const std::vector<float>& allowed) {
  constexpr int kBestQuality = 255;
  constexpr int kSampleSide = 16;  // in blocks
  const auto across = static_cast<uint64_t>(blocksAcross(image.width));
  Image sample = Image::blank(kSampleSide * kBlockSide, kSampleSide * kBlockSide);
  std::vector<float> sampleAllowed;
  for (uint32_t i = 0; i < kSampleSide * kSampleSide; ++i) {
    // Steps of the golden ratio spread evenly, and fall in with no pattern of the image.
    const uint64_t block = uint64_t{i * 0x9E3779B9U} * allowed.size() >> 32;
    writeBlock(sample, static_cast<int>(i % kSampleSide), static_cast<int>(i / kSampleSide),
               readBlock(image, static_cast<int>(block % across), static_cast<int>(block / across)));
    sampleAllowed.push_back(allowed[block]);
  }
  const Image result =
      decodeEtc1s(encodeEtc1s({&sample, 1}, hasAlpha, kBestQuality), hasAlpha, sample.width, sample.height);
  return shareOfAllowance(sample, result, measure, sampleAllowed);
}

}  // namespace

std::optional<TextureVariant> encodeEtc1sIfWithinLimit(std::span<const Image> levels, bool hasAlpha,
                                                       TextureSettings& settings) {
  const Image& top = levels.front();
  const LossLimit limit = lossLimitOf(top, settings);
  const std::vector<float> allowed = allowedErrors(top, limit);
  if (shareOfSample(top, hasAlpha, limit.measure, allowed) > kMostEtc1sShare) return std::nullopt;

  TextureSettings trial = settings;
  trial.format = TextureFormat::Ktx2Etc1s;
  TextureVariant variant = encodeVariant(levels, hasAlpha, trial);
  if (shareOfAllowance(top, decodeTexture(variant.bytes), limit.measure, allowed) > kMostEtc1sShare)
    return std::nullopt;
  settings = trial;
  return variant;
}

}  // namespace smelt
