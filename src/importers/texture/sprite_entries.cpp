#include "importers/texture/sprite_entries.h"

#include "core/json.h"
#include "engine/manifest.h"
#include "importers/atlas/atlas_frames.h"
#include "importers/texture/found_sprites.h"
#include "importers/texture/image_settings.h"

namespace smelt {
namespace {

// A game finds a slice in the shipped image by scaling the sheet's size to it, so the sheet includes any padding.
Json sheetSide(int drawnOn, const Json& metrics, const char* stored, const char* content) {
  if (metrics.is_null()) return drawnOn;
  const int64_t scaled = drawnOn * metrics.at(stored).get<int64_t>();
  const int64_t divisor = metrics.at(content);
  return scaled % divisor == 0 ? Json(scaled / divisor)
                               : Json(static_cast<double>(scaled) / static_cast<double>(divisor));
}

ManifestEntry entryOfSprite(const Source& image, const SpriteSheet& sheet, const Sprite& sprite, const Json& metrics) {
  Json fields = {{"texture", image.guid},
                 {"name", sprite.name},
                 {"rect", toJson(sprite.rect)},
                 {"pivot", toJson(sprite.pivot)},
                 {"sheetW", sheetSide(sheet.width, metrics, "width", "contentWidth")},
                 {"sheetH", sheetSide(sheet.height, metrics, "height", "contentHeight")}};
  if (sprite.border) fields["border"] = toJson(*sprite.border);
  if (sprite.rotated) fields["rotated"] = true;
  if (sprite.trim) fields["trim"] = toJson(*sprite.trim);
  return makeEntry(sprite.guid, image.path + "#" + (sheet.sliced ? sprite.guid : "default"), "sprite", {},
                   {{"name", sprite.name}, {"sprite", std::move(fields)}});
}

// The image is then an atlas of one page, on which each sprite lies where it was drawn.
void shipSpritesheet(Asset& asset, const SpriteSheet& sheet, std::span<const AtlasMember> members,
                     std::span<const SpriteAnimation> animations, Json& fields) {
  const Json& metrics = fields["textureCache"];
  const std::string page = asset.outputs[0].path;
  const bool isAsDrawn = metrics["contentWidth"] == sheet.width && metrics["contentHeight"] == sheet.height &&
                         fields["texture"]["flipY"] == false;
  if (!isAsDrawn || extensionOf(page) == ".dds")
    return asset.report.note("sprite.no-sheet", "ships scaled, flipped or as DDS, so it gets no spritesheet",
                             "Its slices are in the manifest, and the runtime loads them.");
  std::vector<AtlasFrame> frames;
  for (const Sprite& sprite : sheet.sprites) {
    const auto& [x, y, width, height] = sprite.rect;
    frames.push_back({SpritePlacement{0, x, y}, {width, height}, {0, 0, width, height}});
  }
  const SheetPage layout{0, {metrics["width"], metrics["height"]}, Path(page).filename(), {}, Path(asset.path).stem()};
  asset.outputs.push_back(
      outputOfText(asset.path + "~sheet.json", toText(spritesheetOf(layout, frames, members, animations))));
  fields["spritesheet"] = asset.outputs.back().path;
}

}  // namespace

void listImageAndSprites(Asset& asset, const Source& image, SpriteSheet sheet, Json fields) {
  const Json metrics = fields.value("textureCache", Json());
  if (!metrics.is_null()) fitSheetToImage(sheet, metrics.at("srcWidth"), metrics.at("srcHeight"));
  if (!sheet.sliced && textureTypeOf(image) == TextureType::Model) sheet.sprites.clear();
  if (sheet.sliced && !sheet.sprites.empty()) {
    const auto shared = std::make_shared<const Source>(image);
    std::vector<AtlasMember> members;
    for (const Sprite& sprite : sheet.sprites)
      members.push_back({shared, true, sheet.width, sheet.height, sprite, sprite.name});
    const std::vector<SpriteAnimation> animations = findAnimations(members);
    if (!animations.empty()) fields["animations"] = animationsMapOf(animations, members);
    if (findsOwnSprites(image) && !metrics.is_null()) shipSpritesheet(asset, sheet, members, animations, fields);
  }
  asset.entries = {makeEntry(asset.guid, asset.path, "texture", asset.outputs, std::move(fields))};
  for (const Sprite& sprite : sheet.sprites) asset.entries.push_back(entryOfSprite(image, sheet, sprite, metrics));
}

}  // namespace smelt
