#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "recipes/texture_settings.h"
#include "texture/atlas_layout.h"

namespace smelt {

/// Part of every cache key. Change it whenever the same sprites and settings give other pages.
constexpr std::string_view kAtlasBakeVersion = "atlas-1";

struct AtlasSettings {
  LayoutOptions layout;
  bool trim = false;
  bool shareIdentical = false;
};

Settings declare(AtlasSettings& settings);

/// WebP, clamped and without mips, which would mix neighbouring sprites.
TextureSettings atlasPageDefaults();

struct AtlasSprite {
  std::string label;  // for messages
  Image pixels;
  bool trimmable = true;  // a nine-slice sprite is measured from its edges, so it keeps them
};

struct AtlasFrame {
  Placement placement;
  PixelRect kept;  // the part of the sprite that is on the page
};

struct Atlas {
  std::vector<Image> pages;
  std::vector<std::optional<AtlasFrame>> frames;  // per sprite; empty for one that did not fit
};

/// Packs sprites onto pages, and warns of each that does not fit. Sprites of one size are placed in the order given.
Atlas composeAtlas(std::vector<AtlasSprite> sprites, const AtlasSettings& settings, const TextureSettings& pages,
                   Report& report);

/// The settings to bake a composed page with: `pages`, less whatever would move or change its pixels.
TextureSettings settingsForComposedPage(TextureSettings pages, const AtlasSettings& settings);

}  // namespace smelt
