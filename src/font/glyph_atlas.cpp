#include "font/glyph_atlas.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>
#include <freetype/freetype.h>
#include <freetype/ftmodapi.h>
#include <hb.h>

#include <utility>
#include "atlas/layout.h"
#include "core/limits.h"
#include "image/pixels.h"

namespace smelt {
namespace {

// FreeType and HarfBuzz measure in 64ths of a pixel here.
int roundedPixels(int64_t length) { return static_cast<int>(std::lround(static_cast<double>(length) / 64)); }

class GlyphPainter {
 public:
  GlyphPainter(const Font& font, const FontSettings& settings) : settings_(settings) {
    FT_Library library = nullptr;
    if (FT_Init_FreeType(&library) != 0) throw std::bad_alloc();
    library_.reset(library);
    const int spread = settings.distanceRange / 2;
    FT_Property_Set(library, "bsdf", "spread", &spread);
    if (FT_New_Memory_Face(library, font.bytes().data(), static_cast<FT_Long>(font.bytes().size()), 0, &face_) != 0 ||
        !FT_IS_SCALABLE(face_) || FT_Set_Pixel_Sizes(face_, 0, settings.size) != 0) {
      throw damagedFont("it has no outlines to draw");
    }
  }

  int base() const { return roundedPixels(face_->size->metrics.ascender); }
  int lineHeight() const { return roundedPixels(face_->size->metrics.height); }

  Image paint(unsigned index, GlyphAtlas::Glyph& glyph) {
    const auto failure = [&] {
      return damagedFont(fmt::format("the glyph of U+{:04X} cannot be drawn", uint32_t{glyph.character}));
    };
    // Hints fit a glyph to a grid that a game's scaled and moving text does not keep to.
    if (FT_Load_Glyph(face_, index, FT_LOAD_NO_HINTING | FT_LOAD_NO_BITMAP) != 0) throw failure();
    FT_GlyphSlot slot = face_->glyph;
    const FT_Bitmap& bitmap = slot->bitmap;
    if (std::cmp_greater(std::max(bitmap.width, bitmap.rows), settings_.pageSize - 2 * settings_.distanceRange)) {
      throw Error("font.glyph-too-large",
                  fmt::format("the glyph of U+{:04X} does not fit on a page", uint32_t{glyph.character}),
                  "Lower \"size\", or raise \"pageSize\".");
    }
    glyph.advance = roundedPixels(slot->advance.x);
    if (slot->outline.n_points == 0) return {};
    if (FT_Render_Glyph(slot, FT_RENDER_MODE_NORMAL) != 0) throw failure();
    if (bitmap.width == 0 || bitmap.rows == 0) return {};
    // A field that is made from the pixels has no seams where a glyph's contours overlap.
    if (settings_.atlas == FontAtlasKind::Sdf && FT_Render_Glyph(slot, FT_RENDER_MODE_SDF) != 0) throw failure();
    glyph.left = slot->bitmap_left;
    glyph.top = base() - slot->bitmap_top;
    Image image = whiteImage(static_cast<int>(bitmap.width), static_cast<int>(bitmap.rows));
    for (int y = 0; y < image.height; ++y) {
      for (int x = 0; x < image.width; ++x) image.at(x, y)[3] = bitmap.buffer[y * bitmap.pitch + x];
    }
    return image;
  }

  static Image whiteImage(int width, int height) {
    Image image = Image::blank(width, height);
    for (size_t i = 0; i < image.pixels.size(); ++i) image.pixels[i] = i % Image::kPixelBytes == 3 ? 0 : 255;
    return image;
  }

 private:
  const FontSettings& settings_;
  std::unique_ptr<FT_LibraryRec_, decltype(&FT_Done_FreeType)> library_{nullptr, FT_Done_FreeType};
  FT_Face face_ = nullptr;  // which the library owns
};

// Shaping each pair finds kerning wherever the font keeps it. The pairs grow with the square of the characters, so only
// the first so many are tried, and none of the East Asian scripts, which have no kerning to speak of.
std::vector<GlyphAtlas::Kerning> kerningsOf(hb_font_t* font, const Characters& characters) {
  constexpr size_t kMostKerned = 512;
  constexpr char32_t kFirstEastAsian = 0x2E80;
  std::vector<uint32_t> kerned(characters.begin(), characters.lower_bound(kFirstEastAsian));
  kerned.resize(std::min(kerned.size(), kMostKerned));
  std::vector<hb_feature_t> features;
  for (const char* tag : {"liga", "clig", "calt", "rlig"})
    features.push_back({hb_tag_from_string(tag, 4), 0, HB_FEATURE_GLOBAL_START, HB_FEATURE_GLOBAL_END});
  const std::unique_ptr<hb_buffer_t, decltype(&hb_buffer_destroy)> owner(hb_buffer_create(), hb_buffer_destroy);
  hb_buffer_t* buffer = owner.get();
  std::vector<GlyphAtlas::Kerning> kernings;
  for (const uint32_t first : kerned) {
    hb_codepoint_t glyph = 0;
    hb_font_get_nominal_glyph(font, first, &glyph);
    for (const uint32_t second : kerned) {
      hb_buffer_clear_contents(buffer);
      hb_buffer_add_utf32(buffer, std::array{first, second}.data(), 2, 0, 2);
      // Or else it would ask the machine's locale.
      hb_buffer_set_language(buffer, hb_language_from_string("und", -1));
      hb_buffer_set_direction(buffer, HB_DIRECTION_LTR);
      hb_buffer_guess_segment_properties(buffer);
      hb_shape(font, buffer, features.data(), features.size());
      unsigned count = 0;
      const hb_glyph_position_t* places = hb_buffer_get_glyph_positions(buffer, &count);
      if (count != 2 || places[1].x_advance == 0 || hb_buffer_get_glyph_infos(buffer, nullptr)->codepoint != glyph)
        continue;
      const int amount =
          roundedPixels(int64_t{places[0].x_advance} + places[1].x_offset - hb_font_get_glyph_h_advance(font, glyph));
      if (amount != 0) kernings.push_back({first, second, amount});
    }
  }
  return kernings;
}

void pasteOntoPages(GlyphAtlas& atlas, std::span<const Image> images, int pageSize) {
  std::vector<AtlasSize> sizes;
  for (const Image& image : images) sizes.push_back({std::max(image.width, 1), std::max(image.height, 1)});
  const AtlasLayout layout = layOutAtlas(sizes, {.pageSize = pageSize, .padding = 2, .extrude = 0});
  AtlasSize largest{4, 4};
  for (const AtlasSize& page : layout.pages)
    largest = {std::max(largest.width, page.width), std::max(largest.height, page.height)};
  atlas.pages.assign(std::max<size_t>(layout.pages.size(), 1), GlyphPainter::whiteImage(largest.width, largest.height));
  for (size_t i = 0; i < images.size(); ++i) {
    const SpritePlacement& place = layout.placements[i].value();
    atlas.glyphs[i].page = place.page;
    atlas.glyphs[i].rect = {place.x, place.y, images[i].width, images[i].height};
    paste(images[i], atlas.pages[place.page], place.x, place.y);
  }
}

}  // namespace

GlyphAtlas drawGlyphAtlas(const Font& font, const Characters& characters, const FontSettings& settings) {
  const std::unique_ptr<hb_font_t, decltype(&hb_font_destroy)> shaper(hb_font_create(font.face()), hb_font_destroy);
  hb_font_set_scale(shaper.get(), 64 * settings.size, 64 * settings.size);
  GlyphPainter painter(font, settings);
  GlyphAtlas atlas{painter.lineHeight(), painter.base()};
  std::vector<Image> images;
  size_t pixels = 0;
  for (const char32_t character : characters) {
    hb_codepoint_t index = 0;
    hb_font_get_nominal_glyph(shaper.get(), character, &index);
    images.push_back(painter.paint(index, atlas.glyphs.emplace_back(GlyphAtlas::Glyph{character})));
    pixels += images.back().pixelCount();
    if (images.size() > limits::kSprites || pixels > limits::kImagePixels / 4)
      throw Error("font.too-large", "its glyphs are too many or too large for an atlas",
                  "Lower \"size\", or choose fewer characters.");
  }
  pasteOntoPages(atlas, images, settings.pageSize);
  atlas.kernings = kerningsOf(shaper.get(), characters);
  return atlas;
}

}  // namespace smelt
