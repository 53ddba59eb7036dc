// Flattens the visible layers of each frame of an Aseprite file. The blend modes are those of the W3C's "Compositing
// and Blending", and three of arithmetic.
#include <libdeflate.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "core/limits.h"
#include "image/aseprite_file.h"
#include "image/decoders.h"

namespace smelt {
namespace aseprite {
namespace {

enum BlendMode : uint8_t {
  kNormal,
  kMultiply,
  kScreen,
  kOverlay,
  kDarken,
  kLighten,
  kDodge,
  kBurn,
  kHardLight,
  kSoftLight,
  kDifference,
  kExclusion,
  kHue,
  kSaturation,
  kColor,
  kLuminosity,
  kAddition,
  kSubtract,
  kDivide,
};

float blendChannel(int mode, float below, float above) {
  switch (mode) {
    case kMultiply: return below * above;
    case kScreen: return below + above - below * above;
    case kOverlay: return blendChannel(kHardLight, above, below);
    case kDarken: return std::min(below, above);
    case kLighten: return std::max(below, above);
    case kDodge: return blendChannel(kDivide, below, 1 - above);
    case kBurn: return 1 - blendChannel(kDivide, 1 - below, above);
    case kHardLight: return above < 0.5F ? 2 * below * above : blendChannel(kScreen, below, 2 * above - 1);
    case kSoftLight: {
      const float lifted = below <= 0.25F ? ((16 * below - 12) * below + 4) * below : std::sqrt(below);
      return below + (2 * above - 1) * (above <= 0.5F ? below * (1 - below) : lifted - below);
    }
    case kDifference: return std::abs(below - above);
    case kExclusion: return below + above - 2 * below * above;
    case kAddition: return std::min(below + above, 1.0F);
    case kSubtract: return std::max(below - above, 0.0F);
    case kDivide: return below == 0 ? 0 : below >= above ? 1 : below / above;
    default: return above;
  }
}

using Shade = std::array<float, 3>;

float lumaOf(const Shade& shade) { return 0.3F * shade[0] + 0.59F * shade[1] + 0.11F * shade[2]; }

// What would leave the range is drawn towards grey.
Shade withLumaOf(Shade shade, const Shade& other) {
  const float luma = lumaOf(other);
  const float lift = luma - lumaOf(shade);
  for (float& value : shade) value += lift;
  const auto [least, most] = std::ranges::minmax(shade);
  const float kept = least < 0 && luma > least ? luma / (luma - least)
                     : most > 1 && most > luma ? (1 - luma) / (most - luma)
                                               : 1;
  for (float& value : shade) value = luma + (value - luma) * kept;
  return shade;
}

Shade withSaturationOf(Shade shade, const Shade& other) {
  const auto [least, most] = std::ranges::minmax(shade);
  const float saturation = std::ranges::max(other) - std::ranges::min(other);
  for (float& value : shade) value = most > least ? (value - least) * saturation / (most - least) : 0;
  return shade;
}

Shade blendShade(int mode, const Shade& below, Shade above) {
  switch (mode) {
    case kHue: return withLumaOf(withSaturationOf(above, below), below);
    case kSaturation: return withLumaOf(withSaturationOf(below, above), below);
    case kColor: return withLumaOf(above, below);
    case kLuminosity: return withLumaOf(below, above);
    default:
      for (int c = 0; c < 3; ++c) above[c] = blendChannel(mode, below[c], above[c]);
      return above;
  }
}

Shade shadeOf(const uint8_t* color) {
  return {static_cast<float>(color[0]) / 255, static_cast<float>(color[1]) / 255, static_cast<float>(color[2]) / 255};
}

int scaledBy(int value, int opacity) { return (value * opacity + 127) / 255; }

void drawOver(uint8_t* below, Color above, int opacity, int mode) {
  const int alpha = scaledBy(above[3], opacity);
  if (alpha == 0) return;
  const int together = alpha + below[3] - scaledBy(alpha, below[3]);
  const Shade blended = mode == kNormal ? Shade() : blendShade(mode, shadeOf(below), shadeOf(above.data()));
  // Aseprite leans further towards the blend than the W3C does, the more opaque the upper pixel is.
  const int share = mode == kNormal ? 0 : below[3] + scaledBy(255 - below[3], scaledBy(below[3], alpha));
  for (int c = 0; c < 3; ++c) {
    const int color = above[c] + (static_cast<int>(std::lround(255 * blended[c])) - above[c]) * share / 255;
    below[c] += (color - below[c]) * alpha / together;
  }
  below[3] = together;
}

Bytes unpacked(const Grid& grid, int itemBytes) {
  constexpr uint64_t kMostInflation = 1032;  // that deflate is capable of
  const uint64_t size = uint64_t{1} * grid.width * grid.height * itemBytes;
  if (size <=
      std::min<uint64_t>(grid.data.size() * (grid.isCompressed ? kMostInflation : 1), 4 * limits::kImagePixels)) {
    if (!grid.isCompressed) return copyOf(grid.data);
    Bytes bytes(static_cast<size_t>(size));
    const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater(
        libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
    if (inflater && libdeflate_zlib_decompress(inflater.get(), grid.data.data(), grid.data.size(), bytes.data(),
                                               bytes.size(), nullptr) == LIBDEFLATE_SUCCESS)
      return bytes;
  }
  throw decoders::damaged("Aseprite", "a cel does not hold the pixels that its size needs");
}

class FramePainter {
 public:
  FramePainter(const File& file, Image& sheet) : file_(file), sheet_(sheet) {
    for (const auto& [id, tileset] : file.tilesets) tiles_[id] = unpacked(tileset.grid, file.pixelBytes);
  }

  void paint(const Cel& cel, const PixelRect& frame) {
    const Layer& layer = file_.layers[cel.layer];
    const Bytes items = unpacked(cel.grid, cel.tiles ? 4 : file_.pixelBytes);
    if (cel.tiles && !tiles_.contains(layer.tileset))
      throw decoders::damaged("Aseprite", "its tiles lie in another file");
    const Tileset* tileset = cel.tiles ? &file_.tilesets.at(layer.tileset) : nullptr;
    const int64_t right =
        std::min<int64_t>(cel.x + int64_t{cel.grid.width} * (tileset ? tileset->grid.width : 1), frame.width);
    const int64_t bottom =
        std::min<int64_t>(cel.y + int64_t{cel.grid.height} * (tileset ? tileset->tileHeight : 1), frame.height);
    for (int y = std::max(cel.y, 0); y < bottom; ++y) {
      for (int x = std::max(cel.x, 0); x < right; ++x) {
        const uint8_t* pixel =
            tileset ? tilePixel(cel, *tileset, items, x - cel.x, y - cel.y)
                    : &items[(static_cast<size_t>(y - cel.y) * cel.grid.width + (x - cel.x)) * file_.pixelBytes];
        if (pixel)
          drawOver(sheet_.at(frame.x + x, frame.y + y), colorOf(pixel, layer), scaledBy(cel.opacity, layer.opacity),
                   layer.blendMode);
      }
    }
  }

 private:
  Color colorOf(const uint8_t* pixel, const Layer& layer) const {
    if (file_.pixelBytes == 4) return {pixel[0], pixel[1], pixel[2], pixel[3]};
    if (file_.pixelBytes == 2) return {pixel[0], pixel[0], pixel[0], pixel[1]};
    return pixel[0] == file_.transparentIndex && !layer.isBackground ? Color{} : file_.palette[pixel[0]];
  }

  // Null where the map has no tile.
  const uint8_t* tilePixel(const Cel& cel, const Tileset& tileset, const Bytes& map, int x, int y) const {
    const int width = tileset.grid.width;
    const int height = tileset.tileHeight;
    uint32_t tile = 0;
    std::memcpy(&tile, &map[4 * (static_cast<size_t>(y / height) * cel.grid.width + x / width)], sizeof(tile));
    const TileMasks masks = cel.tiles.value_or(TileMasks());
    int across = (tile & masks.flipX) != 0 ? width - 1 - x % width : x % width;
    int down = (tile & masks.flipY) != 0 ? height - 1 - y % height : y % height;
    if ((tile & masks.transpose) != 0) std::swap(across, down);
    const int64_t row = int64_t{tile & masks.index} * height + down;
    if (across >= width || down >= height || row >= tileset.grid.height) return nullptr;
    return &tiles_.at(file_.layers[cel.layer].tileset)[static_cast<size_t>(row * width + across) * file_.pixelBytes];
  }

  const File& file_;
  Image& sheet_;
  std::map<uint32_t, Bytes> tiles_;
};

}  // namespace
}  // namespace aseprite

decoders::Decoded decoders::decodeAseprite(ByteView bytes, Report& report) {
  using namespace aseprite;
  const File file = aseprite::readFile(bytes);
  const auto [width, height] = asepriteSize(bytes);
  Image sheet = Image::blank(static_cast<int>(width), static_cast<int>(height));
  FramePainter painter(file, sheet);
  for (size_t frame = 0; frame < file.cels.size(); ++frame) {
    std::vector<Cel> cels;
    for (const auto& [layer, cel] : file.cels[frame]) {
      if (file.layers[layer].isShown) cels.push_back(cel);
    }
    std::ranges::sort(cels, {}, [](const Cel& cel) { return std::pair(cel.layer + cel.zIndex, cel.zIndex); });
    for (const Cel& cel : cels) painter.paint(cel, file.timeline.frames[frame].rect);
  }
  if (file.blendsGroups)
    report.warn("image.blend-mode", "it blends a whole group, whose layers are drawn one by one",
                "Flatten it in Aseprite.");
  if (file.hasSlices)
    report.note("image.slices", "its slices are left out, but for the first pivot",
                "Set borders in the inspector or the sidecar.");
  return {std::move(sheet)};
}

}  // namespace smelt
