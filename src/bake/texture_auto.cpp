// The format `auto`. Images that show any change, and small ones, ship exact. The others are encoded lossily and then
// measured, and ship exact after all if the loss would show and exactness is cheap.
#include "bake/texture_auto.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "bake/texture_content.h"
#include "bake/texture_copy.h"
#include "bake/texture_levels.h"
#include "image/lossless.h"
#include "image/pixels.h"
#include "texture/texel_block.h"

namespace smelt {
namespace {

/// Up to here, block compression saves at most 64 KiB on the GPU, and a KTX2 file with mips outweighs its source.
constexpr size_t kSmallPixels = size_t{128} * 128;
/// Up to here, stretching a model's texture to whole blocks moves its texels enough to see.
constexpr size_t kCoarsePixels = size_t{512} * 512;
/// Uncompressed, this is 4 MiB on the GPU. A larger texture stays in blocks even if they show.
constexpr size_t kCheapPixels = size_t{1024} * 1024;
/// Pixel art of up to this size is not held to the default `maxSize`.
constexpr size_t kExactArtPixels = size_t{4096} * 4096;
/// In levels of 255 over one block, which is 26.5 dB. From about here a block stands out from its neighbours.
constexpr double kVisibleBlockError = 12;

class FormatPicker {
 public:
  FormatPicker(const Image& image, ByteView file, const TextureSettings& settings)
      : image_(image), file_(file), settings_(settings), isArt_(isExactArt()) {
    if (isArt_ && !settings.hints.maxSizeIsSet && image.pixelCount() <= kExactArtPixels)
      settings_.maxSize = std::max({settings.maxSize, image.width, image.height});
    size_ = fittedSize({image.width, image.height}, settings_.maxSize);
  }

  BakedTexture bake(Report& report) const {
    const TextureFormat format = lossyFormat();
    if (wantsExact(format)) {
      Report own;
      BakedTexture exact = bakeExact(own);
      if (!settings_.maxBytes || std::cmp_less_equal(bytesOf(exact), *settings_.maxBytes)) {
        report.addMessages(own);
        exact.why = isArt_                                                      ? "art"
                    : image_.pixelCount() <= kSmallPixels                       ? "small"
                    : format == TextureFormat::Webp && isLinear(settings_.role) ? "data"
                                                                                : "size";
        return exact;
      }
    }
    TextureSettings settings = settings_;
    settings.format = format;
    settings.hints.measureBlocks = !settings.minPsnr && !settings.maxBytes;
    settings.hints.triesEtc1s = format == TextureFormat::Ktx2Uastc && !settings.uastcRdoLambda;
    BakedTexture lossy = bakeTexture(image_, settings, report);
    lossy.why = format != TextureFormat::Webp            ? "gpu"
                : consumer() == TextureConsumer::Browser ? "browser"
                : isOpaque(image_)                       ? "picture"
                                                         : "alpha";
    return settings.hints.measureBlocks ? exactIfBetter(std::move(lossy), report) : lossy;
  }

 private:
  static size_t bytesOf(const BakedTexture& baked) { return baked.variants[0].bytes.size(); }

  TextureConsumer consumer() const { return settings_.hints.consumer; }
  bool isForModel() const { return consumer() == TextureConsumer::Model; }
  bool mayBeSprite() const {
    return consumer() != TextureConsumer::Scene && !isForModel() && !isLinear(settings_.role);
  }
  size_t pixels() const { return static_cast<size_t>(size_.width) * size_.height; }
  bool fillsBlocks() const { return size_.width % kBlockSide == 0 && size_.height % kBlockSide == 0; }

  bool hasPowerOfTwoSides() const {
    return std::has_single_bit<unsigned>(image_.width) && std::has_single_bit<unsigned>(image_.height);
  }

  bool isExactArt() const {
    return settings_.hints.exact || settings_.filter == Filter::Nearest || hasFewColors(image_, settings_.role);
  }

  TextureFormat lossyFormat() const {
    const TextureFormat blocks = settings_.gpuFormat == GpuFormat::Bc     ? TextureFormat::Ktx2Bc
                                 : settings_.gpuFormat == GpuFormat::Astc ? TextureFormat::Ktx2Astc
                                                                          : TextureFormat::Ktx2Uastc;
    if (isForModel()) return blocks;
    // 2D renderers multiply colour by alpha as they upload an image, which they cannot do to compressed blocks.
    const bool needsUpload = mayBeSprite() && !settings_.premultiplyAlpha && !isOpaque(image_);
    // Textures for 3D are drawn in powers of two. Any other size is a background or a picture, which is downloaded far
    // more cheaply as WebP, and has no use for mips.
    const bool isPicture = mayBeSprite() && !settings_.premultiplyAlpha && !hasPowerOfTwoSides();
    const bool forBrowser = consumer() == TextureConsumer::Browser || needsUpload || isPicture || !fillsBlocks();
    return forBrowser ? TextureFormat::Webp : blocks;
  }

  bool wantsExact(TextureFormat lossy) const {
    if (isArt_ || image_.pixelCount() <= kSmallPixels) return true;
    // Lossy WebP halves the resolution of colour, and so mixes the channels of data.
    if (lossy == TextureFormat::Webp) return isLinear(settings_.role) || settings_.webpLossless || !fitsWebp();
    // Padding would shift a model's texture coordinates.
    return !fillsBlocks() && (settings_.snap == Snap::Pad || pixels() <= kCoarsePixels);
  }

  bool fitsWebp() const { return std::max(size_.width, size_.height) <= kMaxWebpSide; }

  /// Whether the source file could stand in for a bake.
  bool fileCanShip() const {
    const std::optional<ImageFormat> format = sniffImage(file_);
    const bool loads = format == ImageFormat::Png || format == ImageFormat::Jpeg || format == ImageFormat::Webp ||
                       (format == ImageFormat::Gif && !isForModel());
    return loads && !settings_.flipY && !settings_.flipGreen && size_ == TextureSize{image_.width, image_.height};
  }

  /// Only a filter that reads straight alpha sees the colour under transparent texels. For others it is wasted bytes.
  bool bleeds() const {
    const bool opacity = settings_.role == TextureRole::Color || settings_.role == TextureRole::Cutout;
    return opacity && !mayBeSprite() && settings_.filter != Filter::Nearest && !isOpaque(image_);
  }

  BakedTexture encodeExact(TextureFormat format, Report& report) const {
    TextureSettings settings = settings_;
    settings.format = format;
    settings.webpLossless = format == TextureFormat::Webp;
    settings.minPsnr.reset();
    settings.maxBytes.reset();
    if (settings.role == TextureRole::Color && !bleeds()) settings.role = TextureRole::None;
    BakedTexture baked = bakeTexture(image_, settings, report);
    baked.settings.role = settings_.role;
    return baked;
  }

  /// Core glTF allows only PNG and JPEG. Elsewhere WebP is the smaller, with so few exceptions that the others are
  /// tried only if it outweighs the source.
  BakedTexture bakeExact(Report& report) const {
    const bool webp = !isForModel() && fitsWebp();
    BakedTexture best = encodeExact(webp ? TextureFormat::Webp : TextureFormat::Png, report);
    if (file_.empty() || bytesOf(best) <= file_.size()) return best;
    const auto consider = [&](BakedTexture other) {
      if (bytesOf(other) < bytesOf(best)) best = std::move(other);
    };
    Report repeated;
    if (webp && sniffImage(file_) != ImageFormat::Jpeg) consider(encodeExact(TextureFormat::Png, repeated));
    if (fileCanShip() && (!bleeds() || pixels() <= kSmallPixels)) consider(copyTexture(file_, settings_, true));
    return best;
  }

  BakedTexture exactIfBetter(BakedTexture lossy, Report& report) const {
    const bool blocks = isBlockFormat(lossy.settings.format);
    const bool shows = lossy.worstBlockError > kVisibleBlockError * std::max(settings_.maxLoss, 1.0);
    // Encoding a JPEG or WebP file again can only lose detail, so it must at least save bytes.
    const bool isLossyFile = sniffImage(file_) == ImageFormat::Jpeg || sniffImage(file_) == ImageFormat::Webp;
    if (!blocks && isLossyFile && file_.size() <= bytesOf(lossy) && fileCanShip() && !bleeds()) {
      BakedTexture source = copyTexture(file_, settings_, true);
      source.why = "source";
      return source;
    }
    // Flat 2D art is smaller exact than in blocks. A JPEG file is smaller than any encoding, so it tells nothing.
    const bool mayBeSmaller = mayBeSprite() && !isLossyFile && !file_.empty() && file_.size() < bytesOf(lossy);
    if (mayBeSmaller || (shows && (!blocks || pixels() <= kCheapPixels))) {
      Report repeated;
      BakedTexture exact = bakeExact(repeated);
      exact.why = bytesOf(exact) <= bytesOf(lossy) ? "smaller" : "loss";
      if (bytesOf(exact) <= bytesOf(lossy) || (shows && isCheap(exact, blocks))) return exact;
    }
    if (!shows) return lossy;
    report.warn("texture.lossy-blocks",
                fmt::format("{} changes its worst blocks by {:.0f} levels of 255, which may show from close by",
                            blocks ? "block compression" : "WebP", lossy.worstBlockError),
                "Set its format to png to ship it exact, or name the lossy format to accept that.");
    return lossy;
  }

  /// Two bytes a pixel is one and a half times what blocks and their mips take before zstd.
  bool isCheap(const BakedTexture& exact, bool replacesBlocks) const {
    return bytesOf(exact) <= 2 * pixels() && (!replacesBlocks || pixels() <= kCheapPixels);
  }

  const Image& image_;
  ByteView file_;
  TextureSettings settings_;
  bool isArt_;
  TextureSize size_;
};

}  // namespace

BakedTexture bakeInPickedFormat(const Image& image, ByteView file, const TextureSettings& settings, Report& report) {
  return FormatPicker(image, file, settings).bake(report);
}

}  // namespace smelt
