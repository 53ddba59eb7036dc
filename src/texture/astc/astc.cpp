#include "texture/astc/astc.h"

// Without this, the header declares C++ names that the shared library does not export.
#define ASTCENC_DYNAMIC_LIBRARY
#include <astcenc.h>

#include <array>
#include <memory>

#include "platform/error.h"
#include "platform/parallel.h"

namespace smelt {
namespace {

using Context = std::unique_ptr<astcenc_context, decltype(&astcenc_context_free)>;

constexpr astcenc_swizzle kRgba{ASTCENC_SWZ_R, ASTCENC_SWZ_G, ASTCENC_SWZ_B, ASTCENC_SWZ_A};

void check(astcenc_error status) {
  if (status != ASTCENC_SUCCESS)
    throw Error("texture.astc", std::string("astcenc: ") + astcenc_get_error_string(status));
}

Context makeContext(AstcFootprint footprint, bool srgb, float preset, unsigned flags, int threads) {
  astcenc_config config{};
  check(astcenc_config_init(srgb ? ASTCENC_PRF_LDR_SRGB : ASTCENC_PRF_LDR, footprint.width, footprint.height, 1, preset,
                            flags, &config));
  astcenc_context* context = nullptr;
  check(astcenc_context_alloc(&config, threads, &context));
  return {context, astcenc_context_free};
}

astcenc_image describe(const Image& image, void** slice) {
  return {static_cast<unsigned>(image.width), static_cast<unsigned>(image.height), 1, ASTCENC_TYPE_U8, slice};
}

}  // namespace

Bytes encodeAstc(const Image& image, AstcFootprint footprint, bool srgb, int level) {
  const std::array presets{ASTCENC_PRE_FAST, ASTCENC_PRE_MEDIUM, ASTCENC_PRE_THOROUGH, ASTCENC_PRE_VERYTHOROUGH,
                           ASTCENC_PRE_EXHAUSTIVE};
  const int threads = threadCount();
  const Context context = makeContext(footprint, srgb, presets[level], 0, threads);
  void* slice = const_cast<uint8_t*>(image.pixels.data());
  astcenc_image source = describe(image, &slice);
  Bytes blocks(footprint.bytesFor(image.width, image.height));
  // Each call takes blocks until none is left, and a block's bytes do not depend on who takes it.
  parallelFor(threads, [&](size_t thread) {
    check(astcenc_compress_image(context.get(), &source, &kRgba, blocks.data(), blocks.size(), thread));
  });
  return blocks;
}

Image decodeAstc(ByteView blocks, int width, int height, AstcFootprint footprint, bool srgb) {
  const Context context = makeContext(footprint, srgb, ASTCENC_PRE_FAST, ASTCENC_FLG_DECOMPRESS_ONLY, 1);
  Image image = Image::blank(width, height);
  void* slice = image.pixels.data();
  astcenc_image target = describe(image, &slice);
  check(astcenc_decompress_image(context.get(), blocks.data(), blocks.size(), &target, &kRgba, 0));
  return image;
}

}  // namespace smelt
