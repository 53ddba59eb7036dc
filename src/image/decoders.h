#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/report.h"
#include "image/image.h"
#include "platform/bytes.h"
#include "platform/error.h"

/// What codec.cpp asks of each format. A decoder may trust that its size function has passed the limits.
namespace smelt::decoders {

struct ClaimedSize {
  uint64_t width = 0;
  uint64_t height = 0;
};

struct Decoded {
  Image image;
  Bytes profile;  // ICC, not yet applied
};

Error damaged(std::string_view format, const std::string& cause);
void warnOfDroppedFrames(Report& report);

ClaimedSize pngSize(ByteView bytes);
Decoded decodePng(ByteView bytes, Report& report);

/// The usual kind of PNG, several times faster than the general decoder. Empty for any other kind and for damage.
std::optional<Image> decodePlainPng(ByteView bytes);

/// The ICC profile that a PNG's chunks amount to, given the one that it embeds, if any. Empty for sRGB.
Bytes profileOfPng(ByteView bytes, Bytes embedded);

ClaimedSize asepriteSize(ByteView bytes);
Decoded decodeAseprite(ByteView bytes, Report& report);

ClaimedSize ddsSize(ByteView bytes);
Decoded decodeDds(ByteView bytes, Report& report);

/// Empty for a BMP file of any other kind.
std::optional<Image> decodeRunLengthBmp(ByteView bytes);

ClaimedSize jpegSize(ByteView bytes);
Decoded decodeJpeg(ByteView bytes, Report& report);

ClaimedSize webpSize(ByteView bytes);
Decoded decodeWebp(ByteView bytes, Report& report);

ClaimedSize tiffSize(ByteView bytes);
Decoded decodeTiff(ByteView bytes, Report& report);

bool looksLikeTga(ByteView bytes);
ClaimedSize tgaSize(ByteView bytes);
ClaimedSize bmpSize(ByteView bytes);
ClaimedSize psdSize(ByteView bytes);
ClaimedSize gifSize(ByteView bytes);
Decoded decodeTga(ByteView bytes, Report& report);
Decoded decodeBmp(ByteView bytes, Report& report);
Decoded decodePsd(ByteView bytes, Report& report);
Decoded decodeGif(ByteView bytes, Report& report);

inline uint32_t bigEndian32(const uint8_t* at) {
  return uint32_t{at[0]} << 24 | uint32_t{at[1]} << 16 | uint32_t{at[2]} << 8 | at[3];
}

}  // namespace smelt::decoders
