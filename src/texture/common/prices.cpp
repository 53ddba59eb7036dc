// Says how much squared error an encoder may accept to save one bit of a block.
//
// With a lambda, the price follows the geometric mean of the block's expected error and that of the blocks around it.
// So smooth regions keep their precision, and one lambda costs any image about the same in dB.
//
// With a limit, the price follows the error that the block can hide (visibility.cpp). How much of that the blocks then
// use depends on the image, so it is measured, and the price of each chunk is scaled for the strip to end at its limit.
// A block can save only so many bits, so the bound on that gain also bounds the error that any block takes on.
#include "texture/common/prices.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace smelt::blockwise {
namespace {

constexpr float kPricePerError = 0.017F;
constexpr float kPricePerAllowedError = 0.03F;
constexpr float kLeastGain = 0.4F;
constexpr float kMostGain = 2.5F;
/// The loss grows with about this power of the gain.
constexpr float kLossPerGain = 1.5F;
/// A tiny price always remains, so that ties go to the shorter mode.
constexpr float kLeastPrice = 1e-4F;

float maskedError(const Shape& shape) {
  const float error = std::min(shape.offLine + shape.alongLine * kWeightRoundingShare[4], shape.secondPlane[0].error);
  // Contrast masks error, so a block may lose more the more it has, up to about two levels a texel.
  return error + std::min(4 + shape.alongLine / 5, 240.0F);
}

}  // namespace

Prices::Prices(const DistinctBlocks& distinct, const BlockOptions& options, std::span<const float> allowed)
    : lambda_(options.rdoLambda),
      uses_(distinct.size()),
      allowed_(allowed.empty() ? 0 : distinct.size(), std::numeric_limits<float>::max()),
      budget_(static_cast<float>(allowed.size())) {
  const std::span<const uint32_t> indices = distinct.indices();
  for (const uint32_t index : indices) ++uses_[index];
  for (size_t position = 0; position < allowed.size(); ++position)
    allowed_[indices[position]] = std::min(allowed_[indices[position]], allowed[position]);
}

void Prices::startChunk(uint32_t first, uint32_t count) {
  first_ = first;
  prices_.assign(count, kLeastPrice);
  if (allowed_.empty()) return;
  spent_ += chunkLoss_;
  spentAtUnitGain_ += std::exchange(chunkLoss_, 0.0F) / std::pow(gain_, kLossPerGain);
  // Imagined blocks at either end keep the first and the last chunks from swinging the gain.
  constexpr float kAssumedBefore = 256;
  constexpr float kAssumedAfter = 1024;
  const auto total = static_cast<float>(uses_.size());
  const float lossPerBlock = (spentAtUnitGain_ + kAssumedBefore) / (static_cast<float>(first) + kAssumedBefore);
  const float leftPerBlock =
      (budget_ - spent_ + kAssumedAfter * budget_ / total) / (total - static_cast<float>(first) + kAssumedAfter);
  gain_ = std::clamp(std::pow(std::max(leftPerBlock, 0.0F) / lossPerBlock, 1 / kLossPerGain), kLeastGain, kMostGain);
}

void Prices::set(std::span<const uint32_t> which, std::span<const Shape> shapes) {
  if (!tradesQuality()) return;
  float sum = 0;
  for (const uint32_t i : which) sum += maskedError(shapes[i]);
  const float mean = sum / static_cast<float>(which.size());
  for (const uint32_t i : which) {
    const float perLambda = kPricePerError * std::sqrt(maskedError(shapes[i]) * mean);
    float price = lambda_ * perLambda;
    if (!allowed_.empty()) {
      price = gain_ * kPricePerAllowedError * allowed_[first_ + i];
      lambdaSum_ += price / perLambda;
    }
    // A repeated block shows its error at every use but is stored only once, so its bits are cheaper in proportion.
    prices_[i] = kLeastPrice + price / static_cast<float>(uses_[first_ + i]);
  }
  pricedCount_ += which.size();
}

}  // namespace smelt::blockwise
