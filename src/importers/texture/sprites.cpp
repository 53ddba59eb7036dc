#include "importers/texture/sprites.h"

#include <set>

#include <fmt/core.h>

#include "config/guid.h"
#include "core/json.h"
#include "core/limits.h"
#include "core/text.h"

namespace smelt {
namespace {

const Json* memberOf(const Json& object, const char* key) {
  const auto found = object.find(key);
  return found == object.end() || found->is_null() ? nullptr : &*found;
}

/// Applies the keys of `parent[key]`, and returns whether it is there. `owner` leads any message.
bool readObject(const Json& parent, const char* key, const std::string& owner, const Settings& fields) {
  const Json* object = memberOf(parent, key);
  if (object == nullptr) return false;
  if (!object->is_object()) throw Error("settings.invalid", fmt::format("{}\"{}\" must be an object", owner, key));
  for (const Setting& field : fields) {
    const Json* value = memberOf(*object, field.name.data());
    if (value != nullptr) applySetting(field, *value, fmt::format("{}\"{}.{}\"", owner, key, field.name));
  }
  return true;
}

void readPivotAndBorder(const Json& json, const std::string& owner, Sprite& sprite) {
  readObject(json, "pivot", owner, {{.name = "x", .field = &sprite.pivot.x}, {.name = "y", .field = &sprite.pivot.y}});
  Border border;
  const Settings insets{{.name = "l", .field = &border.left, .min = 0},
                        {.name = "r", .field = &border.right, .min = 0},
                        {.name = "t", .field = &border.top, .min = 0},
                        {.name = "b", .field = &border.bottom, .min = 0},
                        {.name = "scale", .field = &border.scale, .min = 0}};
  if (readObject(json, "border", owner, insets)) sprite.border = border;
}

Sprite readSlice(const Json& json, size_t index, const Source& image) {
  Sprite sprite{.name = fmt::format("{}_{}", Path(image.path).stem().text(), index)};
  const std::string place = fmt::format("\"sprites[{}]", index);
  if (!json.is_object()) throw Error("settings.invalid", place + "\" must be an object");
  if (const Json* name = memberOf(json, "name")) applySetting({.field = &sprite.name}, *name, place + ".name\"");
  sprite.guid = deriveGuid(image.guid, sprite.name);
  if (const Json* guid = memberOf(json, "guid")) applySetting({.field = &sprite.guid}, *guid, place + ".guid\"");

  const std::string owner = fmt::format("sprite \"{}\": ", sprite.name);
  if (!isGuid(sprite.guid)) throw Error("settings.invalid", owner + "\"guid\" must be 8-4-4-4-12 hex digits");
  constexpr double kFar = 1e9;
  PixelRect& rect = sprite.rect;
  readObject(json, "rect", owner,
             {{.name = "x", .field = &rect.x, .min = -kFar, .max = kFar},
              {.name = "y", .field = &rect.y, .min = -kFar, .max = kFar},
              {.name = "w", .field = &rect.width, .min = 1, .max = kFar},
              {.name = "h", .field = &rect.height, .min = 1, .max = kFar}});
  if (rect.width == 0 || rect.height == 0) throw Error("settings.invalid", owner + "\"rect\" must have x, y, w and h");
  readPivotAndBorder(json, owner, sprite);
  return sprite;
}

/// The sidecar if it says anything of sprites, else Unity's settings. Null if there is neither.
const Json* spriteSettingsOf(const Source& image) {
  for (const char* key : {"spriteMode", "sprites", "pivot", "border"}) {
    if (image.sidecar && memberOf(*image.sidecar, key) != nullptr) return image.sidecar.get();
  }
  return image.engineSettings.get();
}

}  // namespace

bool isSliced(const Source& image) {
  const Json* settings = spriteSettingsOf(image);
  if (settings == nullptr) return false;
  const Json* mode = memberOf(*settings, "spriteMode");
  const Json* sprites = memberOf(*settings, "sprites");
  return sprites != nullptr && !sprites->empty() && (mode == nullptr || *mode != "single");
}

SpriteSheet spriteSheetOf(const Source& image) {
  const Json* settings = spriteSettingsOf(image);
  SpriteSheet sheet{.sliced = isSliced(image)};
  if (!sheet.sliced) {
    sheet.sprites = {{implicitSpriteGuid(image.guid), Path(image.path).stem().text()}};
    if (settings != nullptr) readPivotAndBorder(*settings, "", sheet.sprites[0]);
    return sheet;
  }
  constexpr double kMax = limits::kImageSide;
  readObject(*settings, "spriteSheet", "",
             {{.name = "width", .field = &sheet.width, .min = 1, .max = kMax},
              {.name = "height", .field = &sheet.height, .min = 1, .max = kMax}});
  const Json& slices = settings->at("sprites");
  if (!slices.is_array()) throw Error("settings.invalid", "\"sprites\" must be a list");
  std::set<std::string> guids;
  for (const Json& slice : slices) {
    const Sprite& sprite = sheet.sprites.emplace_back(readSlice(slice, sheet.sprites.size(), image));
    if (guids.insert(toLower(sprite.guid)).second) continue;
    throw Error("settings.invalid", fmt::format("sprite \"{}\" has the same GUID as an earlier one", sprite.name),
                "Give it its own \"guid\", or leave that out and give it its own name.");
  }
  return sheet;
}

bool liesWithin(const PixelRect& rect, int width, int height) {
  return rect.x >= 0 && rect.y >= 0 && rect.width > 0 && rect.height > 0 && rect.width <= width - rect.x &&
         rect.height <= height - rect.y;
}

void fitSheetToImage(SpriteSheet& sheet, int width, int height) {
  if (sheet.width == 0) sheet.width = width;
  if (sheet.height == 0) sheet.height = height;
  if (!sheet.sliced) sheet.sprites[0].rect = {0, 0, width, height};
  std::vector<std::string> outside;
  for (const Sprite& sprite : sheet.sprites) {
    const auto& [name, rect, border] = std::tie(sprite.name, sprite.rect, sprite.border);
    if (!liesWithin(rect, sheet.width, sheet.height)) {
      outside.push_back(fmt::format("\"{}\" ({} x {} at {}, {})", name, rect.width, rect.height, rect.x, rect.y));
    } else if (border && (border->left + border->right > rect.width || border->top + border->bottom > rect.height)) {
      throw Error("sprite.border", fmt::format("the borders of sprite \"{}\" do not fit in its {} x {} pixels", name,
                                               rect.width, rect.height));
    }
  }
  if (outside.empty()) return;
  throw Error(
      "sprite.outside-sheet",
      fmt::format("the sheet is {} x {}, and these slices leave it: {}", sheet.width, sheet.height, listNames(outside)),
      "Fix the slices, or set \"spriteSheet\" to the size of the image that they were drawn on.");
}

std::string implicitSpriteGuid(std::string_view textureGuid) {
  std::string digits;
  for (int part = 0; part < 4; ++part) {
    uint32_t fnv1a = 2166136261;
    for (const char c : fmt::format("{}:sprite:{}", part, textureGuid))
      fnv1a = (fnv1a ^ static_cast<uint8_t>(c)) * 16777619;
    digits += fmt::format("{:08x}", fnv1a);
  }
  for (const size_t at : {20, 16, 12, 8}) digits.insert(at, 1, '-');
  return digits;
}

Json toJson(const PixelRect& rect) { return {{"x", rect.x}, {"y", rect.y}, {"w", rect.width}, {"h", rect.height}}; }

Json toJson(const Pivot& pivot) { return {{"x", pivot.x}, {"y", pivot.y}}; }

Json toJson(const Border& border) {
  Json json = {{"l", border.left}, {"r", border.right}, {"t", border.top}, {"b", border.bottom}};
  if (border.scale) json["scale"] = *border.scale;
  return json;
}

}  // namespace smelt
