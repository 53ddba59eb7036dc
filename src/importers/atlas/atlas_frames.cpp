#include "importers/atlas/atlas_frames.h"

#include "core/encoding.h"
#include "core/json.h"

namespace smelt {
namespace {

/// An image may have another size than the sheet that its slices were drawn on.
Border borderOf(const AtlasMember& member, const AtlasFrame& frame) {
  Border border = *member.sprite.border;
  if (!member.sliced) return border;
  for (double* inset : {&border.left, &border.right}) *inset = *inset * frame.size.width / member.sprite.rect.width;
  for (double* inset : {&border.top, &border.bottom}) *inset = *inset * frame.size.height / member.sprite.rect.height;
  return border;
}

bool isTrimmed(const AtlasFrame& frame) { return frame.kept != PixelRect{0, 0, frame.size.width, frame.size.height}; }

Json sizeJson(AtlasSize size) { return {{"w", size.width}, {"h", size.height}}; }

// PixiJS reads `animations`, and can play only what lies on the sheet's own page. Phaser reads `anims`.
void addAnimation(const SpriteAnimation& animation, const SheetPage& page, std::span<const AtlasFrame> frames,
                  std::span<const AtlasMember> members, Json& sheet) {
  Json names = Json::array();
  Json steps = Json::array();
  for (size_t i = 0; i < animation.frames.size(); ++i) {
    const std::optional<SpritePlacement>& place = frames[animation.frames[i]].placement;
    if (!place) return;
    const std::string& name = members[animation.frames[i]].key;
    steps.push_back({{"key", page.textureKey + (place->page == 0 ? "" : '-' + std::to_string(place->page))},
                     {"frame", name},
                     {"duration", animation.milliseconds[i]}});
    if (place->page != page.index) continue;
    names.push_back(name);
    sheet["frames"][name]["duration"] = animation.milliseconds[i];
  }
  if (names.size() == steps.size()) sheet["animations"][animation.name] = std::move(names);
  if (page.index == 0)
    sheet["anims"].push_back(
        {{"key", animation.name}, {"frames", std::move(steps)}, {"repeat", animation.repeats - 1}});
}

}  // namespace

Json framesMapOf(std::span<const AtlasFrame> frames, std::span<const AtlasMember> members) {
  Json map = Json::object();
  for (size_t i = 0; i < frames.size(); ++i) {
    const auto& [placement, size, kept] = frames[i];
    if (!placement) continue;
    PixelRect rect{placement->x, placement->y, kept.width, kept.height};
    if (placement->rotated) std::swap(rect.width, rect.height);
    Json& frame = map[members[i].sprite.guid] = {{"page", placement->page},
                                                 {"rect", toJson(rect)},
                                                 {"pivot", toJson(members[i].sprite.pivot)},
                                                 {"name", members[i].key}};
    if (members[i].sprite.border) frame["border"] = toJson(borderOf(members[i], frames[i]));
    if (placement->rotated) frame["rotated"] = true;
    if (isTrimmed(frames[i])) frame["trim"] = toJson(PixelRect{kept.x, kept.y, size.width, size.height});
  }
  return map;
}

Json spritesheetOf(const SheetPage& page, std::span<const AtlasFrame> frames, std::span<const AtlasMember> members,
                   std::span<const SpriteAnimation> animations) {
  Json sheet = {
      {"frames", Json::object()},
      {"meta", {{"app", "smelt"}, {"image", escapeUri(page.image)}, {"size", sizeJson(page.size)}, {"scale", "1"}}}};
  for (const std::string& other : page.otherPages) sheet["meta"]["related_multi_packs"].push_back(escapeUri(other));
  for (size_t i = 0; i < frames.size(); ++i) {
    const auto& [placement, size, kept] = frames[i];
    if (!placement || placement->page != page.index) continue;
    // This format gives a turned sprite's sides as they were before the turn.
    Json& frame = sheet["frames"][members[i].key] = {
        {"frame", toJson(PixelRect{placement->x, placement->y, kept.width, kept.height})},
        {"rotated", placement->rotated},
        {"trimmed", isTrimmed(frames[i])},
        {"spriteSourceSize", toJson(kept)},
        {"sourceSize", sizeJson(size)},
        {"anchor", toJson(members[i].sprite.pivot)}};
    if (!members[i].sprite.border) continue;
    const Border border = borderOf(members[i], frames[i]);
    // The first is for PixiJS, and the second for Phaser.
    frame["borders"] = {{"left", border.left}, {"top", border.top}, {"right", border.right}, {"bottom", border.bottom}};
    frame["scale9Borders"] = {{"x", border.left},
                              {"y", border.top},
                              {"w", size.width - border.left - border.right},
                              {"h", size.height - border.top - border.bottom}};
  }
  for (const SpriteAnimation& animation : animations) addAnimation(animation, page, frames, members, sheet);
  return sheet;
}

}  // namespace smelt
