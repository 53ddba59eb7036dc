// Estimates how much error each block of an image can hide.
//
// Detail hides error, which is called contrast masking. It is measured by second differences, so a smooth gradient has
// none, and their square roots are averaged, so a sharp edge between flat areas has little. The calmest block nearby
// counts the most, since the eye finds an error that spills into it.
//
// The constants for colour are a least-squares fit to the 3-norm of Butteraugli, whose 1.0 is a difference that can
// just be seen. Over 18 images encoded in four ways each, `shareOfAllowance` predicts it to about 12% (root mean
// square).
//
// Lanes hold a block's texels, and are summed only as whole numbers.
#include "texture/visibility.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "platform/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "texture/visibility.cpp"
#include <hwy/foreach_target.h>  // IWYU pragma: keep

#include "texture/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace smelt::HWY_NAMESPACE {
namespace {

using Texels = std::array<Floats, 4>;

HWY_INLINE Texels loadTexels(const uint32_t* first) {
  const Ints words = hn::LoadU(kInts, reinterpret_cast<const int32_t*>(first));
  return {byteOf(words, 0), byteOf(words, 1), byteOf(words, 2), byteOf(words, 3)};
}

/// In eighths of a level.
HWY_INLINE Floats lumaOf(const Texels& texels) {
  return hn::MulAdd(texels[0], splat(2), hn::MulAdd(texels[1], splat(5), texels[2]));
}

HWY_INLINE float sumOf(Ints values) { return static_cast<float>(hn::GetLane(hn::SumOfLanes(kInts, values))); }

/// The sum of the square roots of the second differences across and down, in 16ths. `plane` has room to read past its
/// 16 values.
HWY_INLINE Ints rootsOfBends(const float* plane) {
  static constexpr std::array<float, kBlockTexels> kHasRoomAcross{16, 16, 0, 0, 16, 16, 0, 0,
                                                                  16, 16, 0, 0, 16, 16, 0, 0};
  static constexpr std::array<float, kBlockTexels> kHasRoomDown{16, 16, 16, 16, 16, 16, 16, 16};
  Ints sum = hn::Zero(kInts);
  for (size_t first = 0; first < kBlockTexels; first += kLanes) {
    const auto root = [&](size_t step, const float* gains) HWY_ATTR {
      const Floats middle = hn::LoadU(kFloats, plane + first + step);
      const Floats bend =
          hn::LoadU(kFloats, plane + first) + hn::LoadU(kFloats, plane + first + 2 * step) - middle - middle;
      return toInts(hn::Sqrt(hn::Abs(bend)) * hn::LoadU(kFloats, gains + first));
    };
    sum += root(1, kHasRoomAcross.data());
    if (first < kBlockTexels / 2) sum += root(kBlockSide, kHasRoomDown.data());
  }
  return sum;
}

}  // namespace

/// Each block's detail and mean brightness, in levels. Data has unrelated channels, whose detail counts alike.
void lookAlongRowInLanes(const Image& image, int y, bool isColor, float* details, float* means) {
  std::array<std::array<float, kBlockTexels + 2 * kBlockSide>, 3> planes{};
  TexelBlock before{};
  for (int x = 0; x < blocksAcross(image.width); ++x) {
    const TexelBlock block = readBlock(image, x, y);
    if (x > 0 && isSameBlock(block, before)) {
      details[x] = details[x - 1];
      means[x] = means[x - 1];
      continue;
    }
    before = block;
    Ints sum = hn::Zero(kInts);
    for (size_t first = 0; first < kBlockTexels; first += kLanes) {
      const Texels texels = loadTexels(&block[first]);
      sum += toInts(lumaOf(texels));
      for (int c = 0; c < (isColor ? 1 : 3); ++c)
        hn::StoreU(isColor ? lumaOf(texels) : texels[c] * splat(8), kFloats, &planes[c][first]);
    }
    Ints roots = rootsOfBends(planes[0].data());
    if (!isColor) roots += rootsOfBends(planes[1].data()) + rootsOfBends(planes[2].data());
    const float meanRoot = sumOf(roots) / static_cast<float>(16 * kBlockTexels * (isColor ? 1 : 3));
    details[x] = meanRoot * meanRoot / 8;
    means[x] = sumOf(sum) / (8 * kBlockTexels);
  }
}

float colorErrorInLanes(const TexelBlock& source, const TexelBlock& result) {
  constexpr int kSumBias = 1 << 12;  // which keeps the two sums in one number apart
  Ints squares = hn::Zero(kInts);
  Ints lumaSum = hn::Zero(kInts);
  Ints hueSums = hn::Zero(kInts);
  for (size_t first = 0; first < kBlockTexels; first += kLanes) {
    const Texels before = loadTexels(&source[first]);
    const Texels after = loadTexels(&result[first]);
    // A level of a bright channel is more light than one of a dark channel, so in a deep red, red makes the brightness.
    constexpr float kBlackLevel = 16;
    Texels change;
    Texels light;
    for (int c = 0; c < 4; ++c) {
      change[c] = before[c] - after[c];
      light[c] = change[c] * (before[c] + splat(kBlackLevel));
    }
    const Floats luma = hn::Round(lumaOf(light) * splat(8) / (lumaOf(before) + splat(8 * kBlackLevel)));
    const Floats plain = change[0] * change[0] + change[1] * change[1] + change[2] * change[2];
    // In 16ths: nine tenths of three times the brightness, a tenth of the channels, and all of alpha.
    squares += toInts(luma * luma * splat(0.9F * 3 / 4) + plain * splat(1.6F) + change[3] * change[3] * splat(16));
    lumaSum += toInts(luma);
    hueSums += toInts(change[0] - change[1]) + hn::ShiftLeft<14>(toInts(change[2]));
  }
  const int hues = hn::GetLane(hn::SumOfLanes(kInts, hueSums)) + 2 * kSumBias;
  const float luma = sumOf(lumaSum) / 8;
  const auto redToGreen = static_cast<float>((hues & (4 * kSumBias - 1)) - 2 * kSumBias);
  const float blueToLuma = static_cast<float>(hues >> 14) - luma;
  return sumOf(squares) / 16 + (2.1F * luma * luma + 0.1F * redToGreen * redToGreen + 0.11F * blueToLuma * blueToLuma) *
                                   (3.0F / kBlockTexels);
}

/// A shader scales a normal to unit length, so only the part of the error that lies across the normal turns it.
float angleErrorInLanes(const TexelBlock& source, const TexelBlock& result) {
  Ints sum = hn::Zero(kInts);
  for (size_t first = 0; first < kBlockTexels; first += kLanes) {
    const Texels before = loadTexels(&source[first]);
    const Texels after = loadTexels(&result[first]);
    Floats error = (before[3] - after[3]) * (before[3] - after[3]);
    Floats along = zero();
    Floats length = zero();
    for (int c = 0; c < 3; ++c) {
      const Floats normal = before[c] - splat(127.5F);
      const Floats change = before[c] - after[c];
      error += change * change;
      along += normal * change;
      length += normal * normal;
    }
    sum += toInts(hn::Max(error - along * along / length, zero()) * splat(16));
  }
  return sumOf(sum) / 16;
}

}  // namespace smelt::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace smelt {
namespace {

/// What there is around a block to hide its error, in levels.
struct Masking {
  float detail;
  float calmest;  // the least detail of it and its four neighbours
  float coarse;   // the second difference of their means
};

/// The mean squared error of a channel that the block can hide.
float allowedMeanSquare(ErrorMeasure measure, const Masking& masking) {
  if (measure == ErrorMeasure::Color) {
    // The margin is for the images on which the estimate is too low.
    constexpr float kMargin = 0.8F;
    return kMargin * kMargin * std::sqrt(0.5F + 4 * masking.detail + 17.7F * masking.calmest + 3.5F * masking.coarse);
  }
  // For a normal, one level in each channel is an angle of 0.8 degrees. A mirror shows less, and a rough surface more.
  const float flat = measure == ErrorMeasure::Angle ? 0.65F : 1;
  const float levels = std::min(flat + 0.1F * (masking.detail + masking.calmest), 4.0F);
  return levels * levels;
}

}  // namespace

float measuredError(ErrorMeasure measure, const TexelBlock& source, const TexelBlock& result) {
  if (measure == ErrorMeasure::Color) return SMELT_SIMD(colorErrorInLanes)(source, result);
  if (measure == ErrorMeasure::Angle) return SMELT_SIMD(angleErrorInLanes)(source, result);
  return static_cast<float>(squaredError(source, result));
}

std::vector<float> allowedErrors(const Image& image, const LossLimit& limit) {
  const size_t across = blocksAcross(image.width);
  const size_t down = blocksAcross(image.height);
  std::vector<float> details(across * down);
  std::vector<float> means(details.size());
  parallelFor(down, [&](size_t y) {
    SMELT_SIMD(lookAlongRowInLanes)(image, static_cast<int>(y), limit.measure == ErrorMeasure::Color,
                                    &details[y * across], &means[y * across]);
  });

  const float scale = 3 * kBlockTexels * limit.maxLoss * limit.maxLoss;
  std::vector<float> allowed(details.size());
  parallelFor(down, [&](size_t y) {
    for (size_t x = 0, at = y * across; x < across; ++x, ++at) {
      const size_t left = x > 0 ? at - 1 : at;
      const size_t right = x + 1 < across ? at + 1 : at;
      const size_t above = y > 0 ? at - across : at;
      const size_t below = y + 1 < down ? at + across : at;
      const float bends =
          std::abs(means[left] + means[right] - 2 * means[at]) + std::abs(means[above] + means[below] - 2 * means[at]);
      const float calmest = std::min(std::min(details[left], details[right]), std::min(details[above], details[below]));
      allowed[at] = scale * allowedMeanSquare(limit.measure, {details[at], std::min(details[at], calmest), bends / 2});
    }
  });
  return allowed;
}

double shareOfAllowance(const Image& source, const Image& result, ErrorMeasure measure,
                        const std::vector<float>& allowed) {
  const int across = blocksAcross(source.width);
  std::vector<double> rows(blocksAcross(source.height));
  parallelFor(rows.size(), [&](size_t row) {
    const auto y = static_cast<int>(row);
    for (int x = 0; x < across; ++x) {
      const double share =
          measuredError(measure, readBlock(source, x, y), readBlock(result, x, y)) / allowed[row * across + x];
      rows[row] += share * share;
    }
  });
  double sum = 0;
  for (const double row : rows) sum += row;
  // The shares are of squares, so this is the 4-norm of the errors.
  return std::sqrt(std::sqrt(sum / static_cast<double>(allowed.size())));
}

}  // namespace smelt
#endif
