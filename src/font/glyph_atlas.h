#pragma once

#include "font/font.h"
#include "font/settings.h"
#include "image/image.h"

namespace smelt {

/// Glyphs on pages. All lengths are in pixels.
struct GlyphAtlas {
  struct Glyph {
    char32_t character = 0;
    int page = 0;
    PixelRect rect = {};
    int left = 0;  // of the rectangle, from the pen
    int top = 0;   // of the rectangle, from the top of the line
    int advance = 0;
  };

  struct Kerning {
    char32_t first;
    char32_t second;
    int amount;
  };

  int lineHeight = 0;
  int base = 0;  // the baseline, from the top of the line
  std::vector<Glyph> glyphs;
  std::vector<Kerning> kernings;
  std::vector<Image> pages;  // all of one size, and white, with the coverage or the distance in alpha
};

/// The font must have the characters. Throws "font.*".
GlyphAtlas drawGlyphAtlas(const Font& font, const Characters& characters, const FontSettings& settings);

/// AngelCode BMFont's XML, which is the one form that PixiJS and Phaser both load. The pages' names are left for
/// `withPageNames` to fill in.
std::string bmFontOf(const GlyphAtlas& atlas, const std::string& family, const FontSettings& settings);
std::string withPageNames(std::string_view bmFont, std::span<const std::string> names);

}  // namespace smelt
