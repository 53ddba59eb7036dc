#pragma once

#include "sky/hdr_image.h"

/// What hdr_image.cpp asks of each format. A decoder may trust that the size has passed the limits.
namespace smelt::hdr {

HdrInfo probeRadiance(ByteView bytes);
HdrImage decodeRadiance(ByteView bytes);

HdrInfo probeExr(ByteView bytes);
HdrImage decodeExr(ByteView bytes);

Error damagedHdr(const std::string& cause);
/// Throws if there are no pixels, or too many.
HdrInfo checkedSize(int64_t width, int64_t height);

}  // namespace smelt::hdr
