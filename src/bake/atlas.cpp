#include "bake/atlas.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "bake/texture_content.h"
#include "core/text.h"
#include "image/alpha.h"
#include "image/pixels.h"
#include "platform/parallel.h"

namespace smelt {
namespace {

bool bleeds(const TextureSettings& pages) {
  const TextureRole role = withRole(pages, TextureRole::Auto).role;
  return role == TextureRole::Color || role == TextureRole::Cutout;
}

/// Cuts the sprite down to the part that it returns. A wholly clear sprite keeps one pixel.
PixelRect trim(AtlasSprite& sprite) {
  PixelRect kept = visibleBounds(sprite.pixels);
  if (kept.width == 0) kept = {0, 0, 1, 1};
  sprite.pixels = cropped(sprite.pixels, kept);
  return kept;
}

/// The distinct images, and for each sprite the index of its own.
struct Pieces {
  std::vector<const Image*> images;
  std::vector<size_t> ofSprite;
};

Pieces piecesOf(const std::vector<AtlasSprite>& sprites, bool shareIdentical) {
  Pieces pieces;
  std::map<std::pair<int, std::string_view>, size_t> known;
  for (const AtlasSprite& sprite : sprites) {
    size_t index = pieces.images.size();
    if (shareIdentical)
      index = known.try_emplace({sprite.pixels.width, asText(sprite.pixels.pixels)}, index).first->second;
    if (index == pieces.images.size()) pieces.images.push_back(&sprite.pixels);
    pieces.ofSprite.push_back(index);
  }
  return pieces;
}

Image drawPage(int page, const Pieces& pieces, const AtlasLayout& layout, int extrude, bool bleed) {
  Image image = Image::blank(layout.pages[page].width, layout.pages[page].height);
  const auto drawSprites = [&] {
    for (size_t i = 0; i < pieces.images.size(); ++i) {
      const auto& place = layout.placements[i];
      if (!place || place->page != page) continue;
      const Image turned = place->rotated ? rotatedClockwise(*pieces.images[i]) : Image();
      paste(extended(place->rotated ? turned : *pieces.images[i], extrude, extrude, extrude, extrude), image,
            place->x - extrude, place->y - extrude);
    }
  };
  drawSprites();
  if (bleed) {
    // Black between sprites would seep into them in a lossy format. Drawing again undoes any spill onto a neighbour.
    bleedColor(image, Wrap::Clamp, Wrap::Clamp);
    drawSprites();
  }
  return image;
}

}  // namespace

Settings declare(AtlasSettings& settings) {
  return {
      {.name = "pageSize",
       .field = &settings.layout.pageSize,
       .help = "The most pixels on either side of a page",
       .min = 4,
       .max = 16384},
      {.name = "padding",
       .field = &settings.layout.padding,
       .help = "Empty pixels between two sprites' gutters",
       .min = 0,
       .max = 256},
      {.name = "extrude",
       .field = &settings.layout.extrude,
       .help = "Pixels by which each sprite's edge is repeated",
       .min = 0,
       .max = 256},
      {.name = "maxPages",
       .field = &settings.layout.maxPages,
       .help = "Leave out, and report, what needs more pages",
       .min = 1},
      {.name = "trim", .field = &settings.trim, .help = "Cut transparent margins off"},
      {.name = "rotate", .field = &settings.layout.rotate, .help = "Let sprites lie on their side"},
      {.name = "shareIdentical", .field = &settings.shareIdentical, .help = "Store sprites with the same pixels once"},
      {.name = "shipMembers", .field = &settings.shipMembers, .help = "Also ship each image by itself"},
  };
}

TextureSettings atlasPageDefaults() { return defaultsFor(TextureType::Interface); }

Atlas composeAtlas(std::vector<AtlasSprite> sprites, const AtlasSettings& settings, const TextureSettings& pages) {
  Atlas atlas{.frames = std::vector<AtlasFrame>(sprites.size())};
  std::vector<uint8_t> isExactArt(sprites.size());
  parallelFor(sprites.size(), [&](size_t i) {
    AtlasSprite& sprite = sprites[i];
    isExactArt[i] = sprite.nearest || hasFewColors(sprite.pixels, TextureRole::Color);
    AtlasFrame& frame = atlas.frames[i];
    frame.size = {sprite.pixels.width, sprite.pixels.height};
    frame.kept =
        settings.trim && sprite.trimmable ? trim(sprite) : PixelRect{0, 0, frame.size.width, frame.size.height};
    if (bleeds(pages)) bleedColor(sprite.pixels, Wrap::Clamp, Wrap::Clamp);
  });
  const Pieces pieces = piecesOf(sprites, settings.shareIdentical);
  std::vector<AtlasSize> sizes;
  for (const Image* image : pieces.images) sizes.push_back({image->width, image->height});
  const AtlasLayout layout = layOutAtlas(sizes, settings.layout);

  for (size_t i = 0; i < sprites.size(); ++i) atlas.frames[i].placement = layout.placements[pieces.ofSprite[i]];
  atlas.holdsExactArt.resize(layout.pages.size());
  for (size_t i = 0; i < sprites.size(); ++i) {
    const auto& placement = atlas.frames[i].placement;
    if (placement && isExactArt[i] != 0) atlas.holdsExactArt[placement->page] = true;
  }
  atlas.pages.resize(layout.pages.size());
  parallelFor(atlas.pages.size(), [&](size_t page) {
    atlas.pages[page] = drawPage(static_cast<int>(page), pieces, layout, settings.layout.extrude, bleeds(pages));
  });
  return atlas;
}

void reportLeftOut(std::span<const AtlasFrame> frames, std::span<const std::string> labels,
                   const LayoutOptions& options, Report& report) {
  std::vector<std::string> leftOver;
  for (size_t i = 0; i < frames.size(); ++i) {
    const PixelRect& kept = frames[i].kept;
    if (frames[i].placement) continue;
    if (std::max(kept.width, kept.height) <= largestSpriteSide(options)) {
      leftOver.push_back(labels[i]);
      continue;
    }
    report.warn(
        "atlas.sprite-too-large",
        fmt::format("{} is left out: it is {} x {}, and a page of {} holds {} a side inside its gutter", labels[i],
                    kept.width, kept.height, options.pageSize, std::max(largestSpriteSide(options), 0)),
        "Raise pageSize, or scale the sprite down.");
  }
  if (leftOver.empty()) return;
  report.warn("atlas.overflow",
              fmt::format("maxPages {} leaves no room for {}", *options.maxPages, listNames(leftOver, leftOver.size())),
              "Raise maxPages or pageSize, or move some sprites to another atlas.");
}

TextureFormat pageFormatOf(const TextureSettings& pages) {
  return pages.format == TextureFormat::Auto   ? TextureFormat::Webp
         : pages.format == TextureFormat::Copy ? TextureFormat::Png
                                               : pages.format;
}

TextureSettings settingsForComposedPage(TextureSettings pages, const AtlasSettings& settings) {
  pages = withRole(pages, TextureRole::Auto);
  pages.maxSize = std::max(pages.maxSize, settings.layout.pageSize);
  pages.snap = Snap::Pad;
  // Colour has been bled sprite by sprite; doing it again across the page would mix neighbours.
  if (pages.role == TextureRole::Color) pages.role = TextureRole::None;
  return pages;
}

}  // namespace smelt
