#include "texture/decode_texture.h"

#include "texture/astc/astc.h"
#include "texture/etc1s/etc1s.h"
#include "texture/uastc/uastc.h"

namespace smelt {
namespace {

Image decodeBcLevel(const Ktx2Texture& texture, size_t level, int width, int height) {
  Image image = decodeBc(texture.bc, texture.levels[level], width, height);
  // BC1 without alpha shows its transparent texels as black.
  for (size_t i = 3; !texture.hasAlpha && i < image.pixels.size(); i += Image::kPixelBytes) image.pixels[i] = 255;
  return image;
}

}  // namespace

Image decodeLevel(const Ktx2Texture& texture, size_t level) {
  const int width = mipSide(texture.width, level);
  const int height = mipSide(texture.height, level);
  switch (texture.format) {
    case BlockFormat::Uastc: return decodeUastc(texture.levels[level], width, height);
    case BlockFormat::Astc: return decodeAstc(texture.levels[level], width, height, texture.footprint, texture.srgb);
    case BlockFormat::Bc: return decodeBcLevel(texture, level, width, height);
    case BlockFormat::Etc1s: break;
  }
  return decodeEtc1s(basis::readBasisLz(texture, level), texture.hasAlpha, width, height);
}

Image decodeTexture(ByteView bytes, const DecodeOptions& options, Report& report) {
  return sniffImage(bytes) == ImageFormat::Ktx2 ? decodeLevel(readKtx2(bytes), 0) : decodeImage(bytes, options, report);
}

Image decodeTexture(ByteView bytes) {
  Report unused;
  return decodeTexture(bytes, {}, unused);
}

Image decodePreview(ByteView bytes, int side) {
  if (sniffImage(bytes) != ImageFormat::Ktx2) return decodeImage(bytes);
  const Ktx2Texture texture = readKtx2(bytes);
  size_t level = 0;
  while (level + 1 < texture.levels.size() && mipSide(std::max(texture.width, texture.height), level + 1) >= side)
    ++level;
  return decodeLevel(texture, level);
}

}  // namespace smelt
