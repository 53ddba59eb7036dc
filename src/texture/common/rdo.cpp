// Rate-distortion optimisation (RDO) for UASTC and BC: it accepts a little more error to make the file smaller after
// zstd. uastc/uastc.cpp explains the parts of a block. Blocks borrow only within their strip, which it explains too.
//
// Every block takes the same bits, so the file shrinks only where zstd finds bytes that it has already seen. The best
// encodings of two similar blocks almost never share bytes. This pass makes them share, by letting a block borrow from
// an earlier one, its donor. Each block, in the order of the file, takes the cheapest of three options:
//   - keep its own encoding, and pay for all of its bits;
//   - copy a donor whole, and pay only for zstd's reference to it;
//   - take a donor's mode and endpoints, which come before the weights, and pay for the reference and for new weights.
// A choice is never revisited, and takes no account of what later blocks might have borrowed.
//
// The cost of an option is its squared error plus `price` times its estimated bits, the usual Lagrangian form. The
// price comes from prices.cpp. Under a limit on the loss, the error is that of visibility.cpp. The search for a
// block's own encoding uses the same price, and so has already favoured the shorter modes.
//
// Trying every donor exactly would be too slow. Recent blocks are kept in pools, each summed up by eight numbers. A
// SIMD scan of those gives a shortlist (reuse.cpp), and only the best few on it, the finalists, are measured exactly.
// One pool holds whole blocks. Endpoints have pools by whether they have alpha, and by the channel of a second plane.
//
// The costs in bits are estimates of what zstd spends, not its exact ones.
#include "texture/common/rdo.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include <cassert>
#include "texture/bc/block.h"
#include "texture/uastc/block.h"

namespace smelt::blockwise {
namespace {

using Part = Borrowing::Part;

/// A copy with the wrong mean or slope shows as a square, which noise of the same error would not. So that part of the
/// error is added again, this many times.
constexpr float kCoarseErrorWeight = 2;

/// What zstd spends on a match that starts this many blocks back: a fixed part, and one bit for each doubling of the
/// distance. A float's bits, read as an integer, give its base-2 logarithm closely enough.
float matchBits(float distance) {
  constexpr float kNearestMatchBits = 11;
  return kNearestMatchBits + static_cast<float>(std::bit_cast<int32_t>(distance) - (127 << 23)) / (1 << 23);
}

/// Up to a lambda of 1, few donors are near enough to pay, and a short search finds most of those.
bool tradesLittle(const BlockOptions& options) { return !options.limit && options.rdoLambda <= 1; }

/// Each level looks twice as far back as the one before.
size_t linePoolSize(const BlockOptions& options) { return (tradesLittle(options) ? 32 : 64) << options.level; }

size_t wholePoolSize(const BlockOptions& options) {
  return std::min<size_t>((tradesLittle(options) ? 32 : 256) << options.level, DonorPool::kMaxDonors);
}

/// Sums a block with two planes up as its two endpoints, since its colours do not lie on one line.
Features endpointFeaturesOf(const LineBlock& block) {
  Features features;
  for (int i = 0; i < 8; ++i) features[i] = static_cast<float>(2 * channelOf(block.endpoints[0][i / 4], i % 4));
  return features;
}

/// A block that is wholly opaque or wholly clear must stay so, however little the error.
bool keepsOpacity(const TexelBlock& source, const TexelBlock& decoded) {
  uint32_t varying = 0;
  uint32_t changed = 0;
  for (int i = 0; i < kBlockTexels; ++i) {
    varying |= source[i] ^ source[0];
    changed |= source[i] ^ decoded[i];
  }
  const int alpha = channelOf(source[0], 3);
  return channelOf(changed, 3) == 0 || channelOf(varying, 3) != 0 || (alpha != 0 && alpha != 255);
}

}  // namespace

template <class Block>
RateOptimiser<Block>::RateOptimiser(std::vector<Block>& blocks, std::vector<TexelBlock>& decoded,
                                    const BlockOptions& options, float leastWeightBits)
    : blocks_(blocks),
      decoded_(decoded),
      measure_(options.limit ? options.limit->measure : ErrorMeasure::Plain),
      space_(measure_ == ErrorMeasure::Color ? kEyeSpace : kPlainSpace),
      leastWeightBits_(leastWeightBits),
      finalists_(tradesLittle(options) ? std::max(options.level - 1, 1) : options.level + 2),
      wholeBlocks_(wholePoolSize(options)),
      lines_{DonorPool(linePoolSize(options)), DonorPool(linePoolSize(options))},
      twoPlanes_(8, DonorPool(linePoolSize(options) / 2)) {}

template <class Block>
Borrowing RateOptimiser<Block>::optimise(uint32_t index, uint32_t position, const TexelBlock& source, float price) {
  assert(index < blocks_.size() && blocks_.size() == decoded_.size() && price >= 0);
  Block& block = blocks_[index];
  const ModeTraits& mode = traitsOf(block);
  // A block of one colour is exact and mostly zeros, so it borrows nothing. Others may copy it.
  if (mode.isSolid) {
    remember(index, position, false);
    return {};
  }
  // The option to beat is the block's own encoding.
  const Target target{source, summarise(source, space_), {static_cast<float>(position), price}};
  const float ownError = measuredError(measure_, source, decoded_[index]);
  Offer best{.cost = ownError + price * mode.storedBits, .borrowing = {.error = ownError}};
  offerCopies(target, best);

  // Borrowed endpoints cost at least this much: no error, the nearest donor, and the mode with the fewest weight bits.
  const float cheapestBorrowing = price * (matchBits(1) + leastWeightBits_);
  if (best.cost > cheapestBorrowing) {
    const BlockLine line = lineOf(target.summary.planar);
    DonorPool& lines = lines_[!mode.isOpaque && line.mean[3] != 4 * 255];
    offerEndpoints(target, lines, findNearLines(lines, target.query, line), best);
    if (mode.planes == 2) {
      DonorPool& pool = *endpointPoolOf(block);
      offerEndpoints(target, pool, findNearFeatures(pool, target.query, endpointFeaturesOf(block)), best);
    }
  }

  // The donor's bytes now stand here too, which makes them cheaper for the next block to refer to.
  assert(best.borrowing.part == Part::Nothing || best.borrowing.donor < index);
  if (best.pool != nullptr) best.pool->touch(best.slot, position);
  if (best.borrowing.part == Part::Everything) {
    decoded_[index] = decoded_[best.borrowing.donor];
    return best.borrowing;
  }
  if (best.borrowing.part == Part::Endpoints) {
    block = best.block;
    decoded_[index] = best.decoded;
  }
  remember(index, position, best.borrowing.part == Part::Nothing);
  return best.borrowing;
}

template <class Block>
void RateOptimiser<Block>::offerCopies(const Target& target, Offer& best) {
  const Features features = target.summary.features;
  // The measure for colour counts that part itself.
  const float coarseWeight = measure_ == ErrorMeasure::Color ? 0 : kCoarseErrorWeight;
  Shortlist shortlist = findNearFeatures(wholeBlocks_, target.query, features);
  for (int i = 0; i < finalists_; ++i) {
    const auto slot = takeCheapest(shortlist, wholeBlocks_, best.cost);
    if (!slot) return;
    const uint32_t donor = wholeBlocks_.blockAt(*slot);
    const float bits = matchBits(target.query.position - static_cast<float>(wholeBlocks_.lastSeen(*slot)));
    const float error = measuredError(measure_, target.texels, decoded_[donor]);
    const float cost = error + coarseWeight * wholeBlocks_.squaredDistance(*slot, features) + target.query.price * bits;
    if (cost < best.cost && keepsOpacity(target.texels, decoded_[donor])) {
      best = {.cost = cost, .borrowing = {Part::Everything, donor, error}, .pool = &wholeBlocks_, .slot = *slot};
    }
  }
}

template <class Block>
void RateOptimiser<Block>::offerEndpoints(const Target& target, DonorPool& pool, Shortlist shortlist, Offer& best) {
  for (int i = 0; i < finalists_; ++i) {
    const auto slot = takeCheapest(shortlist, pool, best.cost);
    if (!slot) return;
    const uint32_t donor = pool.blockAt(*slot);
    Block block = blocks_[donor];
    const ModeTraits& mode = traitsOf(block);
    const float bits =
        matchBits(target.query.position - static_cast<float>(pool.lastSeen(*slot))) + mode.bitsAfterEndpoints;
    const float charge = target.query.price * bits;
    if (charge >= best.cost) continue;
    const TexelBlock decoded = refitWeights(target.texels, space_, mode, block);
    const float error = measuredError(measure_, target.texels, decoded);
    if (error + charge < best.cost && (mode.isOpaque || keepsOpacity(target.texels, decoded)))
      best = {error + charge, {Part::Endpoints, donor, error}, block, &pool, *slot, decoded};
  }
}

/// Endpoints of several subsets suit only a block with the same partition, which is too rare to search for.
template <class Block>
DonorPool* RateOptimiser<Block>::endpointPoolOf(const Block& block) {
  const ModeTraits& mode = traitsOf(block);
  const bool hasAlpha = (block.endpoints[0][0] & block.endpoints[0][1]) >> 24 != 255;
  if (!mode.lendsEndpoints) return nullptr;
  return mode.planes == 2 ? &twoPlanes_[4 * hasAlpha + block.variant] : &lines_[hasAlpha];
}

/// Makes a block a donor. Borrowed endpoints are in a pool already, so `withEndpoints` is false for those.
template <class Block>
void RateOptimiser<Block>::remember(uint32_t index, uint32_t position, bool withEndpoints) {
  wholeBlocks_.add(index, position, summarise(decoded_[index], space_).features);
  const Block& block = blocks_[index];
  DonorPool* pool = withEndpoints ? endpointPoolOf(block) : nullptr;
  if (pool == nullptr) return;
  if (traitsOf(block).planes == 2) return pool->add(index, position, endpointFeaturesOf(block));

  // A line is summed up as its centre and its direction, in the form that `findNearLines` expects.
  Features features;
  float squaredLength = 1e-6F;
  const std::array<float, 4> low = space_.placeOf(block.endpoints[0][0]);
  const std::array<float, 4> high = space_.placeOf(block.endpoints[0][1]);
  for (int c = 0; c < 4; ++c) {
    features[c] = static_cast<float>(static_cast<int>(2 * (low[c] + high[c])));
    features[4 + c] = high[c] - low[c];
    squaredLength += features[4 + c] * features[4 + c];
  }
  const float length = std::sqrt(squaredLength);
  for (int c = 0; c < 4; ++c)
    features[4 + c] =
        static_cast<float>(static_cast<int>(features[4 + c] * kDirectionScale / length)) / kDirectionScale;
  // Rounding to evenly spaced weights leaves each texel a squared error of one twelfth of the squared step.
  const auto steps = static_cast<float>((1 << traitsOf(block).weightBits[0]) - 1);
  pool->add(index, position, features, 2 * length, kBlockTexels * squaredLength / (steps * steps * 12));
}

template class RateOptimiser<uastc::Block>;
template class RateOptimiser<bc::Block>;

}  // namespace smelt::blockwise
