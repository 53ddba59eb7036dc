#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "atlas/layout.h"
#include "bake/texture_settings.h"

namespace smelt {

struct AtlasSettings {
  LayoutOptions layout;
  bool trim = false;
  bool shareIdentical = false;
  bool shipMembers = false;
};

Settings declare(AtlasSettings& settings);

/// For browsers, clamped and without mips, which would mix neighbouring sprites.
TextureSettings atlasPageDefaults();

struct AtlasSprite {
  Image pixels;
  bool trimmable = true;  // a nine-slice sprite is measured from its edges, so it keeps them
  bool nearest = false;   // its own settings mark it as pixel art
};

struct AtlasFrame {
  std::optional<SpritePlacement> placement;  // empty for a sprite that did not fit
  AtlasSize size;                            // of the whole sprite
  PixelRect kept;                            // the part of it that trimming left
};

struct Atlas {
  std::vector<Image> pages;
  std::vector<bool> holdsExactArt;  // per page; give it to the page's bake as `hints.exact`
  std::vector<AtlasFrame> frames;   // per sprite
};

/// Packs sprites onto pages. Those of one size are placed in the order given.
Atlas composeAtlas(std::vector<AtlasSprite> sprites, const AtlasSettings& settings, const TextureSettings& pages);

/// Warns of each sprite that did not fit, by its label.
void reportLeftOut(std::span<const AtlasFrame> frames, std::span<const std::string> labels,
                   const LayoutOptions& options, Report& report);

/// The format that every page ships in: WebP for `auto`, lossless or not, and PNG for `copy`.
TextureFormat pageFormatOf(const TextureSettings& pages);

/// The settings to bake a composed page with: `pages`, less whatever would move or change its pixels.
TextureSettings settingsForComposedPage(TextureSettings pages, const AtlasSettings& settings);

}  // namespace smelt
