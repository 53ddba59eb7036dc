#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "bake/texture_settings.h"
#include "core/report.h"
#include "image/codec.h"
#include "platform/bytes.h"

namespace smelt {

struct TextureVariant {
  std::string name;       // uastc, etc1s, astc, bc, dds, webp, png or copy
  std::string extension;  // with its dot
  Bytes bytes;
  int width = 0;
  int height = 0;
  int mipLevels = 1;
  double psnr = 0;       // in dB, of the largest level against the pixels given to the encoder; 99 if exact
  size_t gpuBytes = 0;   // with its mips, on a GPU that has the best format for it
  double rdoLambda = 0;  // as set, or the mean that `auto` came to

  /// "~uastc.ktx2", which follows the source's name in a build.
  std::string suffix() const { return "~" + name + extension; }
  /// To a hundredth of a dB.
  double shownPsnr() const;
};

struct BakedTexture {
  std::vector<TextureVariant> variants;  // the format's own first, then its siblings
  TextureSettings settings;              // as used: with the role and format resolved, and what a target picked
  int width = 0;                         // of the first variant
  int height = 0;
  int mipLevels = 1;
  int srcWidth = 0;
  int srcHeight = 0;
  int contentWidth = 0;  // the part that shows the source, which is all of it unless `snap` padded it
  int contentHeight = 0;
  bool hasAlpha = false;
  std::string_view why;        // the word for what made `auto` pick the format, if it did
  size_t modelVariant = 0;     // the one that a glTF file may point at
  double worstBlockError = 0;  // of the first variant, if the hints ask for it
};

/// A pure function of its arguments. Resolve the role first with `withRole`; one left automatic counts as colour.
/// Only the first form can ship the file itself, as `copy` does, and `auto` does for animations and 16-bit data.
BakedTexture bakeTexture(ByteView source, const TextureSettings& settings, Report& report);
BakedTexture bakeTexture(Image source, const TextureSettings& settings, Report& report);

/// The pixels of a source, with its ICC profile applied if the settings call for that.
Image decodeForBake(ByteView source, const TextureSettings& settings, Report& report);

/// The most memory that baking such an image takes, in bytes, beside the source file itself.
size_t textureBakeMemory(const ImageInfo& source, const TextureSettings& settings);

/// `role`, `width`, `height`, `srcWidth`, `srcHeight`, `mipLevels`, `psnr`, `bytes`, `gpuBytes` and `variants`.
Metrics metricsOf(const BakedTexture& texture);

}  // namespace smelt
