#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "texture/etc1s/basis_lz.h"

namespace smelt::etc1s {

/// About the bits that BasisLZ's Huffman codes will spend on each choice.
struct Rates {
  Rates(size_t endpointCount, std::span<const uint32_t> selectorDemand);

  static constexpr std::array<float, basis::kPredictionCount> kPredictions{1.2F, 2, 3.5F, 2};
  static constexpr float kStayingAtFront = 0.5F;  // of the history, after a block that used it too

  std::vector<float> deltas;
  std::vector<float> selectors;  // by codebook entry and then by history slot, as the stream names them
};

}  // namespace smelt::etc1s
