#pragma once

#include <vector>

#include <glm/vec3.hpp>

#include "core/report.h"
#include "platform/bytes.h"

namespace smelt {

/// Linear light, top row first.
struct HdrImage {
  int width = 0;
  int height = 0;
  std::vector<glm::vec3> pixels;

  const glm::vec3& at(int x, int y) const { return pixels[static_cast<size_t>(y) * width + x]; }
};

struct HdrInfo {
  int width = 0;
  int height = 0;
  bool hasColor = true;    // red, green and blue, where data may have a single channel
  bool isReadable = true;  // false for the compressions and kinds of EXR that smelt cannot decode
};

/// Of a Radiance or OpenEXR file, or of any other image. Reads only the header. Throws "hdr.*" or "image.*".
HdrInfo probeHdr(ByteView bytes);

/// Throws for a Radiance file that is cut short. That of an EXR file shows in its table of chunks, which a probe
/// checks.
void checkHdrIsWhole(ByteView bytes);

/// Every value comes out finite and no less than 0. An ordinary image is taken as sRGB.
HdrImage decodeHdr(ByteView bytes, Report& report);

}  // namespace smelt
