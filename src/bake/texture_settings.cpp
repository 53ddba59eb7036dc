#include "bake/texture_settings.h"

#include <fmt/format.h>

#include "core/json.h"
#include "core/limits.h"

namespace smelt {
namespace {

Settings declarePixelSettings(TextureSettings& settings) {
  return {
      {.name = "format",
       .flag = "--format NAME",
       .field = &settings.format,
       .help = "What to encode; in a build, auto picks by content, and copy ships the file as it is",
       .choices = {"ktx2-uastc", "ktx2-etc1s", "ktx2-astc", "ktx2-bc", "dds", "webp", "png", "auto", "copy"}},
      {.name = "maxSize",
       .flag = "--max-size N",
       .field = &settings.maxSize,
       .help = "Scale down to this many pixels on the longer side",
       .min = 1,
       .max = double{limits::kImageSide}},
      {.name = "mipmaps", .flag = "--no-mipmaps", .field = &settings.mipmaps, .help = "Bake mip levels into KTX2"},
      {.name = "wrapS",
       .flag = "--wrap-s MODE",
       .field = &settings.wrapS,
       .help = "How the sampler wraps across, which mips follow",
       .choices = {"repeat", "clamp", "mirror"}},
      {.name = "wrapT",
       .flag = "--wrap-t MODE",
       .field = &settings.wrapT,
       .help = "How the sampler wraps down",
       .choices = {"repeat", "clamp", "mirror"}},
      {.name = "colorspace",
       .flag = "--colorspace NAME",
       .field = &settings.colorspace,
       .help = "sRGB for colour, linear for data; auto follows the role",
       .choices = {"auto", "srgb", "linear"}},
      {.name = "flipY", .flag = "--flip-y", .field = &settings.flipY, .help = "Turn the image upside down"},
      {.name = "flipGreen",
       .flag = "--flip-green",
       .field = &settings.flipGreen,
       .help = "Invert green, between OpenGL and DirectX normal maps"},
      {.name = "filter",
       .flag = "--filter NAME",
       .field = &settings.filter,
       .help = "How to resample; nearest suits pixel art and palettes",
       .choices = {"lanczos", "nearest"}},
      {.name = "snap",
       .flag = "--snap HOW",
       .field = &settings.snap,
       .help = "How KTX2 sides become multiples of 4; sliced sheets are always padded",
       .choices = {"resample", "pad"}},
      {.name = "iccProfile",
       .flag = "--no-icc-profile",
       .field = &settings.iccProfile,
       .help = "Convert colour from an embedded ICC profile to sRGB"},
      {.name = "role",
       .flag = "--role NAME",
       .field = &settings.role,
       .help = "What the pixels mean; auto goes by the material slot, else the file name",
       .choices = {"auto", "none", "color", "opaque", "cutout", "normal", "data"}},
      {.name = "alphaCutoff",
       .flag = "--alpha-cutoff A",
       .field = &settings.alphaCutoff,
       .help = "The alpha test of a cutout",
       .min = 0,
       .max = 1},
      {.name = "webpSibling",
       .flag = "--webp-sibling",
       .field = &settings.webpSibling,
       .help = "Beside a KTX2 file, also write a WebP that browsers can show"},
      {.name = "premultiplyAlpha",
       .flag = "--premultiply-alpha",
       .field = &settings.premultiplyAlpha,
       .help = "Multiply colour by alpha in KTX2, so that a PixiJS sprite stays compressed on the GPU"},
      {.name = "redOnly",
       .flag = "--red-only",
       .field = &settings.redOnly,
       .help = "Keep only the red channel of data in blocks, as for a lone occlusion map"},
  };
}

Settings declareEncoderSettings(TextureSettings& settings) {
  return {
      {.name = "gpuFormat",
       .field = &settings.gpuFormat,
       .help = "The GPU's own blocks, which the format auto then ships beside UASTC",
       .choices = {"any", "bc", "astc"}},
      {.name = "bc",
       .flag = "--bc N",
       .field = &settings.bc,
       .help = "Which BC format; auto is 7 for colour, 5 for normals and 4 for one channel",
       .choices = {"auto", "1", "4", "5", "7"}},
      {.name = "astcBlock",
       .flag = "--astc-block SIZE",
       .field = &settings.astcBlock,
       .help = "The pixels in each 16 bytes of native ASTC",
       .choices = {"4x4", "5x4", "5x5", "6x5", "6x6", "8x5", "8x6", "8x8"}},
      {.name = "webpLossless",
       .flag = "--webp-lossless",
       .field = &settings.webpLossless,
       .help = "Keep every pixel in WebP, whatever webpQuality says"},
      {.name = "webpQuality",
       .flag = "--webp-quality Q",
       .field = &settings.webpQuality,
       .help = "WebP quality",
       .min = 1,
       .max = 100},
      {.name = "uastcLevel",
       .flag = "--uastc-level N",
       .field = &settings.uastcLevel,
       .help = "UASTC, BC and ASTC effort, from fastest to best",
       .min = 0,
       .max = 4},
      {.name = "uastcRdoLambda",
       .flag = "--rdo LAMBDA",
       .field = &settings.uastcRdoLambda,
       .help = "UASTC and BC quality to trade for a smaller download; 0 is off",
       .min = 0,
       .max = kMaxRdoLambda,
       .choices = {"auto"}},
      {.name = "maxLoss",
       .flag = "--max-loss X",
       .field = &settings.maxLoss,
       .help = "The loss that auto allows, as a multiple of what can just be seen",
       .min = 0.25,
       .max = 8},
      {.name = "zstdLevel",
       .flag = "--zstd LEVEL",
       .field = &settings.zstdLevel,
       .help = "zstd level for UASTC, BC and ASTC in KTX2; 0 is off",
       .min = 0,
       .max = 22},
      {.name = "etc1sQuality",
       .flag = "--quality Q",
       .field = &settings.etc1sQuality,
       .help = "ETC1S quality",
       .min = 1,
       .max = 255},
      {.name = "minPsnr",
       .flag = "--min-psnr DB",
       .field = &settings.minPsnr,
       .help = "Pick the settings of the smallest file with this PSNR",
       .min = 0,
       .max = 99},
      {.name = "maxBytes",
       .flag = "--max-bytes N",
       .field = &settings.maxBytes,
       .help = "Pick the settings of the best file of at most this size",
       .min = 1},
  };
}

}  // namespace

Settings declare(TextureSettings& settings) {
  return declarePixelSettings(settings) + declareEncoderSettings(settings);
}

Settings declare(TextureType& type) {
  return {{.name = "type",
           .flag = "--type NAME",
           .field = &type,
           .help = "Where the texture is drawn, which sets the other defaults",
           .choices = {"3d", "2d", "ui"}}};
}

std::string keyTextOf(TextureSettings settings) {
  const TextureHints& hints = settings.hints;
  return fmt::format("{} {} {} {} {} {} {}", toText(valuesOf(declare(settings))), static_cast<int>(hints.consumer),
                     hints.maxSizeIsSet, hints.exact, hints.roleIsGuessed, static_cast<int>(hints.channels),
                     hints.keepsLossyFile);
}

TextureSettings defaultsFor(TextureType type) {
  TextureSettings settings;
  if (type == TextureType::Model) return settings;
  if (type == TextureType::Interface) settings.hints.consumer = TextureConsumer::Browser;
  settings.mipmaps = false;
  settings.wrapS = settings.wrapT = Wrap::Clamp;
  settings.webpSibling = true;
  return settings;
}

TextureSettings withRole(TextureSettings settings, TextureRole suggested) {
  if (settings.role == TextureRole::Auto) {
    const bool linear = settings.colorspace == ColorSpace::Linear;
    const bool contradicted = settings.colorspace == ColorSpace::Srgb && isLinear(suggested);
    const bool unknown = suggested == TextureRole::Auto || contradicted;
    settings.role = !unknown       ? suggested
                    : linear       ? TextureRole::Data
                    : contradicted ? TextureRole::Opaque
                                   : TextureRole::Color;
  }
  if (settings.colorspace == ColorSpace::Auto) {
    settings.colorspace = isLinear(settings.role) ? ColorSpace::Linear : ColorSpace::Srgb;
  }
  return settings;
}

}  // namespace smelt
