#include <tiffio.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <memory>

#include "core/limits.h"
#include "image/decoders.h"
#include "image/lossless.h"

namespace smelt::decoders {
namespace {

/// A TIFF in memory, whose errors are kept rather than printed.
class TiffFile {
 public:
  explicit TiffFile(ByteView bytes) : bytes_(bytes) {
    const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(),
                                                                                   TIFFOpenOptionsFree);
    TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), kLargestStrip);
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), keepFirstError, this);
    TIFFOpenOptionsSetWarningHandlerExtR(
        options.get(), [](TIFF*, void*, const char*, const char*, va_list) { return 1; }, nullptr);
    tiff_.reset(TIFFClientOpenExt(
        "image", "rm", this, read, [](thandle_t, void*, tmsize_t) -> tmsize_t { return 0; }, seek,
        [](thandle_t) { return 0; }, [](thandle_t handle) -> toff_t { return self(handle).bytes_.size(); }, nullptr,
        nullptr, options.get()));
    if (!tiff_) throw failure();
  }
  TiffFile(const TiffFile&) = delete;

  TIFF* get() const { return tiff_.get(); }
  Error failure() const { return damaged("TIFF", error_[0] != 0 ? error_.data() : "it is truncated or corrupt"); }

  ClaimedSize size() const {
    uint32_t width = 0;
    uint32_t height = 0;
    TIFFGetField(get(), TIFFTAG_IMAGEWIDTH, &width);
    TIFFGetField(get(), TIFFTAG_IMAGELENGTH, &height);
    return {width, height};
  }

 private:
  static constexpr tmsize_t kLargestStrip = INT32_MAX;

  static TiffFile& self(thandle_t handle) { return *static_cast<TiffFile*>(handle); }

  static int keepFirstError(TIFF*, void* user, const char*, const char* format, va_list arguments) {
    auto& error = self(user).error_;
    if (error[0] == 0) std::vsnprintf(error.data(), error.size(), format, arguments);
    return 1;
  }

  static tmsize_t read(thandle_t handle, void* out, tmsize_t wanted) {
    TiffFile& file = self(handle);
    const ByteView rest = file.bytes_.subspan(std::min<size_t>(file.position_, file.bytes_.size()));
    const size_t count = std::min<size_t>(wanted, rest.size());
    std::copy_n(rest.data(), count, static_cast<uint8_t*>(out));
    file.position_ += count;
    return static_cast<tmsize_t>(count);
  }

  static toff_t seek(thandle_t handle, toff_t offset, int origin) {
    TiffFile& file = self(handle);
    return file.position_ = offset + (origin == SEEK_SET   ? 0
                                      : origin == SEEK_CUR ? file.position_
                                                           : file.bytes_.size());
  }

  ByteView bytes_;
  toff_t position_ = 0;
  std::array<char, 256> error_{};
  std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff_{nullptr, TIFFClose};
};

void divideByAlpha(Image& image) {
  for (size_t i = 0; i < image.pixels.size(); i += Image::kPixelBytes) {
    uint8_t* pixel = &image.pixels[i];
    for (int c = 0; pixel[3] != 0 && c < 3; ++c) {
      pixel[c] = static_cast<uint8_t>(std::min(255, (pixel[c] * 255 + pixel[3] / 2) / pixel[3]));
    }
  }
}

}  // namespace

ClaimedSize tiffSize(ByteView bytes) { return TiffFile(bytes).size(); }

Decoded decodeTiff(ByteView bytes, Report& report) {
  const TiffFile file(bytes);
  uint16_t extraCount = 0;
  uint16_t* extraKinds = nullptr;
  TIFFGetFieldDefaulted(file.get(), TIFFTAG_EXTRASAMPLES, &extraCount, &extraKinds);
  const bool premultiplied = extraCount > 0 && extraKinds[0] == EXTRASAMPLE_ASSOCALPHA;
  if (extraCount > 0 && !premultiplied) {
    // libtiff would multiply colour by alpha, unless it believes that this has been done.
    std::vector<uint16_t> kinds(extraKinds, extraKinds + extraCount);
    kinds[0] = EXTRASAMPLE_ASSOCALPHA;
    TIFFSetField(file.get(), TIFFTAG_EXTRASAMPLES, extraCount, kinds.data());
  }

  const auto [width, height] = file.size();
  Decoded decoded{Image::blank(static_cast<int>(width), static_cast<int>(height)), {}};
  auto* raster = reinterpret_cast<uint32_t*>(decoded.image.pixels.data());
  if (!TIFFReadRGBAImageOriented(file.get(), width, height, raster, ORIENTATION_TOPLEFT, 1)) throw file.failure();
  if (premultiplied) divideByAlpha(decoded.image);
  uint16_t samples = 0;
  uint16_t depth = 0;
  TIFFGetFieldDefaulted(file.get(), TIFFTAG_SAMPLESPERPIXEL, &samples);
  TIFFGetFieldDefaulted(file.get(), TIFFTAG_BITSPERSAMPLE, &depth);
  // libtiff keeps one extra channel, and only beside RGB or 8-bit grey.
  if (samples > 4 || (samples - extraCount == 1 && extraCount > (depth == 8 ? 1 : 0))) {
    report.warn("image.channels-dropped", "some of its alpha channels cannot be read", "Export a PNG to keep one.");
  }

  uint32_t profileSize = 0;
  uint8_t* profile = nullptr;
  if (TIFFGetField(file.get(), TIFFTAG_ICCPROFILE, &profileSize, &profile)) {
    decoded.profile = copyOf({profile, profileSize});
  }
  if (!TIFFLastDirectory(file.get())) warnOfDroppedFrames(report);
  return decoded;
}

}  // namespace smelt::decoders

std::optional<smelt::DeepImage> smelt::decodeDeepTiff(ByteView bytes) {
  const decoders::TiffFile file(bytes);
  const auto field = [&](uint32_t tag) {
    uint16_t value = 0;
    TIFFGetFieldDefaulted(file.get(), tag, &value);
    return value;
  };
  const uint16_t channels = field(TIFFTAG_SAMPLESPERPIXEL);
  const uint16_t colors = field(TIFFTAG_PHOTOMETRIC);
  if (field(TIFFTAG_BITSPERSAMPLE) != 16 || field(TIFFTAG_SAMPLEFORMAT) != SAMPLEFORMAT_UINT || channels > 4 ||
      (colors != PHOTOMETRIC_MINISBLACK && colors != PHOTOMETRIC_RGB) ||
      (channels > 1 && field(TIFFTAG_PLANARCONFIG) != PLANARCONFIG_CONTIG)) {
    return std::nullopt;
  }
  const auto [width, height] = file.size();
  DeepImage image{static_cast<int>(width), static_cast<int>(height), channels,
                  std::vector<uint16_t>(width * height * channels)};
  const auto sampleAt = [&, width = width](uint64_t x, uint64_t y) {
    return &image.samples[(y * width + x) * channels];
  };
  if (TIFFIsTiled(file.get()) == 0) {
    for (uint32_t y = 0; y < height; ++y) {
      if (TIFFReadScanline(file.get(), sampleAt(0, y), y, 0) < 0) throw file.failure();
    }
    return image;
  }
  uint32_t across = 0;
  uint32_t down = 0;
  TIFFGetField(file.get(), TIFFTAG_TILEWIDTH, &across);
  TIFFGetField(file.get(), TIFFTAG_TILELENGTH, &down);
  if (across == 0 || down == 0 || uint64_t{across} * down > limits::kImagePixels) throw file.failure();
  std::vector<uint16_t> tile(size_t{across} * down * channels);
  for (uint64_t top = 0; top < height; top += down) {
    for (uint64_t left = 0; left < width; left += across) {
      if (TIFFReadTile(file.get(), tile.data(), left, top, 0, 0) < 0) throw file.failure();
      for (uint64_t y = top; y < std::min(top + down, height); ++y) {
        std::copy_n(&tile[(y - top) * across * channels], std::min<uint64_t>(across, width - left) * channels,
                    sampleAt(left, y));
      }
    }
  }
  return image;
}
