#pragma once

#include <algorithm>
#include <cstddef>

namespace smelt::etc1s {

/// What a quality, from 1 to 255, asks of each stage. Up to the default of 128, the error comes mostly from sharing
/// selectors, and from the price. Above it the codebooks grow until few blocks share a selector, and what then remains
/// is how well each block's endpoint was searched for.
struct Effort {
  explicit Effort(int quality) {
    for (int step = quality; step != 128; step += step < 128 ? 1 : -1) priceShare *= step < 128 ? 1.018F : 1 / 1.0125F;
    const float high = std::max(static_cast<float>(quality - 128) / 127, 0.0F);
    const float top = high * high;
    clusterPriceFactor = 1.5F - 1.2F * high;
    smoothPriceShare = 0.3F + 0.7F * high;
    busyPriceShare = 1.2F - 0.2F * high;
    mostSelectors = static_cast<size_t>(16.5F * static_cast<float>(quality + 16) * (1 + 2.6F * top));
    blocksPerSelector = 6.4F / (1 + 7 * top);
    seedBlocks = static_cast<size_t>(6 + 12 * top) * mostSelectors;
    neighbours = static_cast<size_t>(12 + (kMostNeighbours - 12) * top);
    lastNeighbours = static_cast<size_t>(8 + (kMostNeighbours - 8) * top);
  }

  static constexpr size_t kMostNeighbours = 48;

  /// The price of a bit, as a share of the unavoidable error, so that a quality costs every image about the same in dB.
  float priceShare = 0.028F;
  float clusterPriceFactor;  // on the price of the bits that one more endpoint takes
  float smoothPriceShare;    // a block's own price lies between these two shares of the image's
  float busyPriceShare;
  size_t mostSelectors;
  float blocksPerSelector;  // of those with detail
  size_t seedBlocks;        // about how many may give the codebook their selector
  size_t neighbours;        // of its endpoint, which such a block tries first
  size_t lastNeighbours;    // which every block tries once it has a selector
};

}  // namespace smelt::etc1s
