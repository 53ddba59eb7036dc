#include "sky/bake.h"

#include <algorithm>
#include <cmath>

#include "core/rounding.h"
#include "sky/prefilter.h"
#include "texture/hdr/hdr_blocks.h"
#include "texture/ktx2/ktx2.h"

namespace smelt {
namespace {

// Powers of two halve down to the roughest level. A source is stretched a little, but never to twice its size.
int faceSizeOf(int sourceSize, int most) {
  const unsigned fitting = std::bit_floor(static_cast<unsigned>(sourceSize + sourceSize / 3));
  return static_cast<int>(std::clamp(fitting, 2U * kRoughestSize, std::bit_floor(static_cast<unsigned>(most))));
}

Cubemap cubeOf(std::span<const HdrImage> images, SkyLayout layout, int most) {
  if (layout == SkyLayout::Panorama) return cubeOfPanorama(images[0], faceSizeOf(images[0].width / 4, most));
  const Cubemap cube = layout == SkyLayout::Cross ? cubeOfCross(images[0]) : cubeOfFaces(images);
  return resizedCube(cube, faceSizeOf(cube.size, most));
}

Cubemap halvedDownTo(Cubemap cube, int most) {
  while (cube.size > most) cube = halvedCube(cube);
  return cube;
}

SkyFile fileOf(std::span<const Cubemap> levels, BlockFormat format, bool isLighting) {
  constexpr int kZstdLevel = 9;
  Ktx2Texture texture{.format = format, .width = levels[0].size, .height = levels[0].size, .srgb = false};
  texture.isHdr = true;
  texture.faces = kCubeFaces;
  SkyFile file{isLighting, format == BlockFormat::Bc ? "bc6h" : "uastc"};
  for (const Cubemap& level : levels) {
    // The faces follow each other as the rows of one tall image would.
    texture.levels.push_back(format == BlockFormat::Bc ? encodeBc6h(level.texels, level.size)
                                                       : encodeUastcHdr(level.texels, level.size));
    file.gpuBytes += texture.levels.back().size();
  }
  file.bytes = writeKtx2(std::move(texture), kZstdLevel);
  return file;
}

}  // namespace

BakedSky bakeSky(std::span<const HdrImage> images, const SkySettings& settings, SkyParts parts) {
  const Cubemap whole = cubeOf(images, settings.layout, std::max(settings.size, settings.iblSize));
  const Cubemap sky = halvedDownTo(whole, settings.size);
  const std::vector<Cubemap> lighting = prefilteredLevels(halvedDownTo(whole, settings.iblSize));
  BakedSky baked{sky.size, lighting[0].size, roughnessOfLevels(lighting[0].size)};
  for (const BlockFormat format : {BlockFormat::Uastc, BlockFormat::Bc}) {
    if (settings.format == (format == BlockFormat::Bc ? SkyFormat::Uastc : SkyFormat::Bc6h)) continue;
    if (parts == SkyParts::Both || (parts == SkyParts::Needed && baked.size > baked.iblSize))
      baked.files.push_back(fileOf({&sky, 1}, format, false));
    baked.files.push_back(fileOf(lighting, format, true));
  }
  const Cubemap small = halvedDownTo(lighting[0], 128);
  baked.harmonics = harmonicsOf(small);
  baked.sun = sunOf(small);
  return baked;
}

void reportSky(const BakedSky& sky, Report& report) {
  const auto listOf = [](glm::dvec3 values) {
    return MetricList{roundedTo(values.x, 1e5), roundedTo(values.y, 1e5), roundedTo(values.z, 1e5)};
  };
  report.set("size", sky.size);
  report.set("iblSize", sky.iblSize);
  for (const double roughness : sky.roughness) report.append("roughness", roundedTo(roughness, 1e4));
  report.set("sun", Metrics{{"direction", listOf(sky.sun.direction)},
                            {"irradiance", listOf(sky.sun.irradiance)},
                            {"share", roundedTo(sky.sun.share, 1e3)}});
  for (const glm::vec3& coefficient : sky.harmonics) report.append("harmonics", listOf(coefficient));
}

size_t skyBakeMemory(size_t pixels, const SkySettings& settings) {
  const size_t side = std::max(settings.size, settings.iblSize);
  return sizeof(glm::vec3) * (5 * pixels / 2 + 4 * std::min(kCubeFaces * side * side, 2 * pixels));
}

Image previewOf(const HdrImage& image, int width) {
  const int step = (std::max(image.width, image.height) + width - 1) / width;
  Image preview = Image::blank(std::max(image.width / step, 1), std::max(image.height / step, 1));
  for (int y = 0; y < preview.height; ++y) {
    for (int x = 0; x < preview.width; ++x) {
      glm::vec3 sum(0);
      for (int i = 0; i < step * step; ++i)
        sum +=
            image.at(std::min(x * step + i % step, image.width - 1), std::min(y * step + i / step, image.height - 1));
      uint8_t* pixel = preview.at(x, y);
      for (int c = 0; c < 3; ++c) {
        const float toned = 1 - std::exp(-1.3F * sum[c] / static_cast<float>(step * step));
        pixel[c] = static_cast<uint8_t>(std::lround(255 * std::pow(toned, 1 / 2.2F)));
      }
      pixel[3] = 255;
    }
  }
  return preview;
}

}  // namespace smelt
