// Near endpoints and recent selectors are named most often, and so get the shortest codes. Measuring how often, in a
// trial pass over part of the image, gains less than the same time spent on the search.
#include "texture/etc1s/rates.h"

#include <bit>
#include <numeric>

namespace smelt::etc1s {
namespace {

/// Within 0.01 of log2, in plain arithmetic so that every CPU agrees.
float roughLog2(size_t value) {
  const auto bits = std::bit_cast<int32_t>(static_cast<float>(value));
  const float fraction = static_cast<float>(bits & 0x7FFFFF) / (1 << 23);
  return static_cast<float>((bits >> 23) - 127) + fraction + 0.346F * fraction * (1 - fraction);
}

}  // namespace

Rates::Rates(size_t endpointCount, std::span<const uint32_t> selectorDemand) {
  for (size_t delta = 0; delta < endpointCount; ++delta)
    deltas.push_back(2 + 1.4F * roughLog2(std::min(delta, endpointCount - delta) + 1));
  // About half of all blocks take their selector from the history, which costs the others one more bit.
  const float anyEntry = 1 + roughLog2(std::accumulate(selectorDemand.begin(), selectorDemand.end(), size_t{0}));
  for (const uint32_t demand : selectorDemand) selectors.push_back(anyEntry - roughLog2(demand));
  for (size_t slot = 0; slot < basis::kHistorySize; ++slot) selectors.push_back(3 + roughLog2(slot + 1));
}

}  // namespace smelt::etc1s
