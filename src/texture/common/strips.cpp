#include "texture/common/strips.h"

#include <algorithm>
#include <cassert>
#include <vector>

#include "platform/large_bytes.h"
#include "platform/parallel.h"

namespace smelt::blockwise {

EncodedBlocks encodeInStrips(const Image& image, const BlockOptions& options, std::span<const float> allowed,
                             size_t blockBytes, const EncodeStrip& encode) {
  assert(options.level >= 0 && options.level <= 4 && options.rdoLambda >= 0);
  // A strip's size is fixed, so that the bytes do not depend on how many threads there are.
  constexpr size_t kStripBlocks = 16384;
  struct Totals {
    uint64_t error = 0;
    double lambdas = 0;
    size_t priced = 0;
  };
  const size_t count = blockCount(image.width, image.height);
  EncodedBlocks encoded{largeBytes(count * blockBytes)};
  std::vector<Totals> strips((count + kStripBlocks - 1) / kStripBlocks);
  parallelFor(strips.size(), [&](size_t strip) {
    const size_t first = strip * kStripBlocks;
    const size_t length = std::min(kStripBlocks, count - first);
    const DistinctBlocks distinct(image, first, length);
    Prices prices(distinct, options, allowed.empty() ? allowed : allowed.subspan(first, length));
    const uint64_t error = encode(distinct, prices, &encoded.bytes[first * blockBytes]);
    strips[strip] = {error, prices.lambdaSum(), prices.pricedCount()};
  });
  size_t priced = 0;
  for (const Totals& strip : strips) {
    encoded.squaredError += strip.error;
    encoded.meanLambda += strip.lambdas;
    priced += strip.priced;
  }
  encoded.meanLambda /= static_cast<double>(std::max<size_t>(priced, 1));
  return encoded;
}

}  // namespace smelt::blockwise
