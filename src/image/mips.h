#pragma once

#include <optional>
#include <vector>

#include "image/image.h"
#include "image/resample.h"

namespace smelt {

/// What must stay true of a texture at every size.
struct MipOptions {
  ResampleOptions resample;
  bool unitNormals = false;           // renormalise after filtering
  bool bleed = false;                 // spread colour under transparent pixels
  std::optional<double> alphaCutoff;  // keep the share of pixels that pass this test
};

int fullMipCount(int width, int height);

/// `levelCount` images: `source` at `width` by `height`, then each half the size of the one before.
std::vector<Image> buildMips(Image source, int width, int height, int levelCount, const MipOptions& options);

}  // namespace smelt
