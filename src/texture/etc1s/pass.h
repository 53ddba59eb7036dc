#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "texture/etc1s/draft.h"

namespace smelt::etc1s {

/// For each shade and texel, the error that the shade would add over a selector's blocks.
template <class Number>
using SelectorCosts = std::array<std::array<Number, kBlockTexels>, kShades>;

/// The blocks that chose each entry, summed up. All are whole numbers, so parts add up the same in any order.
struct Tally {
  std::vector<ShadeSums<int64_t>> endpointSums;
  std::vector<SelectorCosts<int64_t>> selectorCosts;
  /// The entries that a wholly clear or opaque block uses. Fitting them again could change that block.
  std::vector<bool> endpointIsPinned;
  std::vector<bool> selectorIsPinned;
};

/// Gives each block, in stream order, the endpoint and selector with the least error plus price times bits.
Tally assignBlocks(const SliceSource& source, const Effort& effort, Draft& draft);

}  // namespace smelt::etc1s
