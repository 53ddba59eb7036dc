#pragma once

#include <string>

#include "core/files.h"
#include "image/image.h"
#include "sky/lights.h"
#include "sky/settings.h"

namespace smelt {

/// A KTX2 cube map.
struct SkyFile {
  bool isLighting = false;
  std::string variant;  // uastc or bc6h
  Bytes bytes;
  size_t gpuBytes = 0;
};

struct BakedSky {
  int size = 0;
  int iblSize = 0;
  std::vector<double> roughness;  // of each level of the lighting
  std::vector<SkyFile> files;
  Harmonics harmonics{};
  Sun sun;
};

enum class SkyParts : uint8_t {
  Both,
  Lighting,
  Needed,  // no sky of its own if the lighting's first level is as large
};

/// `images` are the six faces, or else one image. The layout must be resolved, and the format must not be Copy.
BakedSky bakeSky(std::span<const HdrImage> images, const SkySettings& settings, SkyParts parts);

/// The most memory that decoding and baking so many pixels takes, in bytes.
size_t skyBakeMemory(size_t pixels, const SkySettings& settings);

/// `size`, `iblSize`, `roughness`, `sun` and `harmonics`.
void reportSky(const BakedSky& sky, Report& report);

inline bool hasPanoramaShape(const HdrInfo& info) {
  return info.hasColor && std::abs(info.width - 2 * info.height) <= 1;
}

/// Whether a file's name tells of a lightmap or of data, which may have a panorama's shape by chance.
bool namesData(std::string_view name);

/// The names of all six faces, in the order of a Cubemap, from the name of any one: "sky_px.png" or "right.jpg".
/// Each face has one or more spellings. Empty if the name tells of no face.
std::vector<std::vector<std::string>> namesOfFaces(const std::string& name);
/// Those files, beside `face`. Throws "sky.layout" if one is missing.
std::vector<Path> findFaces(const Path& face, Files& files);

/// Scaled down to at most `width`, and toned for a screen.
Image previewOf(const HdrImage& image, int width);

}  // namespace smelt
