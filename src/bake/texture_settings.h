#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/settings.h"
#include "image/image.h"
#include "image/resample.h"

namespace smelt {

enum class TextureFormat : uint8_t { Ktx2Uastc, Ktx2Etc1s, Ktx2Astc, Ktx2Bc, Dds, Webp, Png, Auto, Copy };

/// The GPUs that `auto` encodes blocks for. Those of any GPU are transcoded when they are loaded.
enum class GpuFormat : uint8_t { Any, Bc, Astc };

enum class BcChoice : uint8_t { Auto, Bc1, Bc4, Bc5, Bc7 };

/// In the order of their Vulkan formats.
enum class AstcBlock : uint8_t { Size4x4, Size5x4, Size5x5, Size6x5, Size6x6, Size8x5, Size8x6, Size8x8 };

/// The channels that a renderer needs of an image. With red and green, it works out the rest of a normal itself.
enum class SampledChannels : uint8_t { Red, RedGreen, All };

/// Where a texture is drawn: on models, as sprites, or by the browser itself.
enum class TextureType : uint8_t { Model, Sprite, Interface };

/// What the pixels mean, which decides how they are filtered.
enum class TextureRole : uint8_t {
  Auto,    // from the material slot, else the file name, else Color
  None,    // the pixels are encoded as they are
  Color,   // alpha is opacity: it weights the filter, and colour bleeds under transparent texels
  Opaque,  // colour that shows whatever its alpha, as in an opaque material or an emissive map
  Cutout,  // like Color, and every mip keeps the share of texels that pass `alphaCutoff`
  Normal,  // linear, and renormalised in every mip
  Data,    // linear, with four unrelated channels
};

enum class ColorSpace : uint8_t { Auto, Srgb, Linear };

/// How the sides of a block format become multiples of four.
enum class Snap : uint8_t { Resample, Pad };

constexpr double kMaxRdoLambda = 64;

/// Who draws an image, which limits the formats that `auto` may pick.
enum class TextureConsumer : uint8_t {
  Unknown,  // any renderer, 2D or 3D
  Model,    // a material of a shipped model samples it, so glTF must allow its file
  Scene,    // a 3D renderer, though no shipped model
  Browser,  // the DOM, or a spritesheet loader
};

/// What a build knows of an image beyond its settings. Users set none of it.
struct TextureHints {
  TextureConsumer consumer = TextureConsumer::Unknown;
  bool maxSizeIsSet = false;                        // by the user, so that it binds pixel art too
  bool exact = false;                               // it holds pixel art, whatever its count of colours
  bool roleIsGuessed = false;                       // from the name alone, so the pixels may overrule it
  bool measureBlocks = false;                       // fill in BakedTexture::worstBlockError
  SampledChannels channels = SampledChannels::All;  // by the models that use it
  bool triesEtc1s = false;                          // in place of UASTC, where it keeps within `maxLoss`
  bool isStandalone = false;                        // no manifest lists it, so BC blocks need no sibling for other GPUs
  bool keepsLossyFile = false;  // a JPEG or WebP source stays one where the format is PNG, and so keeps its name

  bool operator==(const TextureHints&) const = default;
};

struct TextureSettings {
  TextureFormat format = TextureFormat::Auto;
  int maxSize = 2048;
  bool mipmaps = true;
  Wrap wrapS = Wrap::Repeat;
  Wrap wrapT = Wrap::Repeat;
  ColorSpace colorspace = ColorSpace::Auto;
  bool flipY = false;
  bool flipGreen = false;
  Filter filter = Filter::Lanczos;
  Snap snap = Snap::Resample;
  bool iccProfile = true;  // must be false for an image of a glTF file, whose profile the specification ignores
  TextureRole role = TextureRole::Auto;
  double alphaCutoff = 0.5;
  bool webpSibling = false;
  bool premultiplyAlpha = false;
  bool redOnly = false;
  GpuFormat gpuFormat = GpuFormat::Any;
  BcChoice bc = BcChoice::Auto;
  AstcBlock astcBlock = AstcBlock::Size4x4;

  int webpQuality = 80;
  bool webpLossless = false;
  int uastcLevel = 2;
  std::optional<double> uastcRdoLambda;  // empty for `auto`, which goes by `maxLoss`
  double maxLoss = 1;
  int zstdLevel = 9;
  int etc1sQuality = 128;
  std::optional<double> minPsnr;
  std::optional<int> maxBytes;

  TextureHints hints;

  bool operator==(const TextureSettings&) const = default;
};

Settings declare(TextureSettings& settings);

/// The setting `type`, which a sidecar keeps beside its `texture` block.
Settings declare(TextureType& type);

/// The settings and hints as text, for a cache key.
std::string keyTextOf(TextureSettings settings);

TextureSettings defaultsFor(TextureType type);

/// Replaces an automatic role by `suggested`, and then an automatic colour space by the role's.
/// A colour space that was set outranks a suggestion that contradicts it.
TextureSettings withRole(TextureSettings settings, TextureRole suggested);

constexpr bool isLinear(TextureRole role) { return role == TextureRole::Normal || role == TextureRole::Data; }

constexpr bool isBlockFormat(TextureFormat format) { return format <= TextureFormat::Dds; }

constexpr bool isBcFormat(TextureFormat format) {
  return format == TextureFormat::Ktx2Bc || format == TextureFormat::Dds;
}

/// A browser multiplies PNG and WebP by alpha itself, and glTF forbids it.
inline bool isPremultiplied(const TextureSettings& settings) {
  return settings.premultiplyAlpha && isBlockFormat(settings.format) &&
         settings.hints.consumer != TextureConsumer::Model;
}

}  // namespace smelt
