#pragma once

#include <vector>

#include "texture/etc1s/block.h"
#include "texture/etc1s/clusters.h"
#include "texture/etc1s/effort.h"

namespace smelt::etc1s {

/// The first selectors are the four flat ones, which are never fitted again. The others are in order of value.
constexpr size_t kFlatSelectors = kShades;

/// A texture in the making.
struct Draft {
  basis::Etc1sTexture texture;
  size_t firstAlphaEndpoint = 0;         // alpha has grey endpoints of its own, after those of colour
  std::vector<Neighbours> neighbours;    // of each endpoint
  std::vector<uint32_t> selectorDemand;  // of each selector: how many sampled blocks have it as their ideal, at least 1
  float typicalError = 0;                // of a block, with unlimited codebooks
  float price = 0;                       // the squared error, over RGB, that one bit is worth

  /// An alpha slice holds one channel three times, so its errors count a third as much.
  float priceFor(bool isAlpha) const { return isAlpha ? 3 * price : price; }
};

/// First codebooks, and a first endpoint for every block.
Draft makeDraft(const SliceSource& source, const Effort& effort);

}  // namespace smelt::etc1s
