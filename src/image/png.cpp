#include <spng.h>

#include <memory>

#include "image/codec.h"
#include "image/decoders.h"
#include "image/metadata.h"
#include "image/pixels.h"

namespace smelt {
namespace {

using Context = std::unique_ptr<spng_ctx, decltype(&spng_ctx_free)>;

void check(int status) {
  if (status != 0) throw decoders::damaged("PNG", status == SPNG_IO_EOF ? "it is truncated" : spng_strerror(status));
}

/// Row by row, so that 16-bit images are rounded without being held whole.
Image decodeAnyPng(spng_ctx* context) {
  spng_ihdr header{};
  check(spng_get_ihdr(context, &header));
  Image image = Image::blank(static_cast<int>(header.width), static_cast<int>(header.height));
  if (header.bit_depth < 16) {
    check(spng_decode_image(context, image.pixels.data(), image.pixels.size(), SPNG_FMT_RGBA8, SPNG_DECODE_TRNS));
    return image;
  }
  check(spng_decode_image(context, nullptr, 0, SPNG_FMT_RGBA16, SPNG_DECODE_TRNS | SPNG_DECODE_PROGRESSIVE));
  std::vector<uint16_t> wide(image.rowBytes());
  for (int status = 0; status != SPNG_EOI;) {
    spng_row_info info{};
    check(spng_get_row_info(context, &info));
    uint8_t* row = image.at(0, static_cast<int>(info.row_num));
    // An interlaced pass writes only some of a row's pixels.
    for (size_t i = 0; header.interlace_method != 0 && i < wide.size(); ++i) wide[i] = row[i] * 257;
    status = spng_decode_row(context, wide.data(), wide.size() * sizeof(uint16_t));
    if (status != SPNG_EOI) check(status);
    for (size_t i = 0; i < wide.size(); ++i) row[i] = static_cast<uint8_t>((wide[i] + 128) / 257);
  }
  return image;
}

}  // namespace

decoders::ClaimedSize decoders::pngSize(ByteView bytes) {
  if (bytes.size() < 24) check(SPNG_IO_EOF);
  if (asText(bytes.subspan(12, 4)) != "IHDR") check(SPNG_ENOIHDR);
  return {bigEndian32(&bytes[16]), bigEndian32(&bytes[20])};
}

decoders::Decoded decoders::decodePng(ByteView bytes, Report& report) {
  // Deflate shrinks at most 1032 times, and a pixel is at least one bit.
  const ClaimedSize size = pngSize(bytes);
  if (size.width * size.height / 8 / 1032 > bytes.size()) check(SPNG_IO_EOF);

  const Context context(spng_ctx_new(0), spng_ctx_free);
  check(spng_set_png_buffer(context.get(), bytes.data(), bytes.size()));
  Decoded decoded;
  if (spng_iccp iccp{}; spng_get_iccp(context.get(), &iccp) == 0) {
    decoded.profile = copyOf(asBytes({iccp.profile, iccp.profile_len}));
  }
  decoded.profile = profileOfPng(bytes, std::move(decoded.profile));
  if (isAnimated(bytes)) warnOfDroppedFrames(report);
  std::optional<Image> plain = decodePlainPng(bytes);
  decoded.image = plain ? std::move(*plain) : decodeAnyPng(context.get());
  return decoded;
}

Bytes encodePng(const Image& image) {
  const bool opaque = isOpaque(image);
  const Bytes colours = opaque ? withoutAlpha(image) : Bytes();
  const ByteView pixels = opaque ? colours : image.pixels;
  spng_ihdr header{
      .width = static_cast<uint32_t>(image.width),
      .height = static_cast<uint32_t>(image.height),
      .bit_depth = 8,
      .color_type = static_cast<uint8_t>(opaque ? SPNG_COLOR_TYPE_TRUECOLOR : SPNG_COLOR_TYPE_TRUECOLOR_ALPHA)};
  Bytes out;
  const auto write = [](spng_ctx*, void* user, void* data, size_t length) {
    append(*static_cast<Bytes*>(user), {static_cast<const uint8_t*>(data), length});
    return 0;
  };
  const Context context(spng_ctx_new(SPNG_CTX_ENCODER), spng_ctx_free);
  int status = spng_set_png_stream(context.get(), write, &out);
  if (status == 0) status = spng_set_ihdr(context.get(), &header);
  if (status == 0) {
    status = spng_encode_image(context.get(), pixels.data(), pixels.size(), SPNG_FMT_PNG, SPNG_ENCODE_FINALIZE);
  }
  if (status != 0) throw Error("image.encode", std::string("cannot write a PNG: ") + spng_strerror(status));
  return out;
}

}  // namespace smelt
