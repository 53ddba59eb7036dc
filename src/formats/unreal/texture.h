#pragma once

#include <string>

#include "core/report.h"
#include "formats/unreal/payload.h"
#include "image/image.h"

namespace smelt::unreal {

/// A Texture2D, with the image that was imported still packed. The package must outlive it.
struct TextureAsset {
  int width = 0;
  int height = 0;
  size_t parts = 1;         // slices, layers and UDIM tiles
  std::string format;       // "TSF_BGRA8"
  std::string compression;  // "TSCF_PNG"
  std::string settings;     // "TC_Normalmap"
  bool srgb = true;
  bool flipsGreen = false;  // so the source has green up, as glTF does
  bool nearest = false;
  Wrap wrapS = Wrap::Repeat;
  Wrap wrapT = Wrap::Repeat;
  Payload source;

  bool isImageFile() const { return compression == "TSCF_PNG" || compression == "TSCF_JPEG"; }
  bool isNormalMap() const { return settings == "TC_Normalmap"; }
  /// Floats are light, which decodeSource brings to sRGB.
  bool isData() const { return settings == "TC_Masks" || (!srgb && !format.ends_with('F')); }
};

/// Throws "unreal.not-a-texture" for other classes.
TextureAsset readTextureAsset(const Package& package);

/// Throws what decodeSource would for a source that is missing, too large or of a form that is not read.
void checkSource(const TextureAsset& texture);

/// The top level of the first part, as the artist saw it.
Image decodeSource(const TextureAsset& texture, const Oodle& oodle, Report& report);

}  // namespace smelt::unreal
