#pragma once

#include <cstdint>
#include <optional>

#include "platform/bytes.h"
#include "texture/visibility.h"

namespace smelt {

/// For the UASTC and BC encoders.
struct BlockOptions {
  int level = 2;                   // from 0, the fastest, to 4, the best
  float rdoLambda = 0;             // how much quality to trade for bytes after zstd; 0 trades none
  std::optional<LossLimit> limit;  // in place of `rdoLambda`: each block trades as much as cannot be seen

  bool tradesQuality() const { return limit || rdoLambda > 0; }
};

struct EncodedBlocks {
  Bytes bytes;                // in raster order
  uint64_t squaredError = 0;  // of the decoded image, over the channels that the format stores
  double meanLambda = 0;      // what a limit amounted to
};

}  // namespace smelt
