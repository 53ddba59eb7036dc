#include "importers/atlas/atlas_bake.h"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "bake/texture.h"
#include "cache/source_changed.h"
#include "core/json.h"
#include "core/limits.h"
#include "image/pixels.h"
#include "importers/code_digests.h"
#include "importers/texture/found_sprites.h"
#include "importers/texture/image_settings.h"
#include "platform/parallel.h"

namespace smelt {
namespace {

/// The members of each image, by index, in the order of the images' paths.
std::vector<std::vector<size_t>> byImage(std::span<const AtlasMember> members) {
  std::map<std::string_view, std::vector<size_t>> groups;
  for (size_t i = 0; i < members.size(); ++i) groups[members[i].image->path].push_back(i);
  std::vector<std::vector<size_t>> result;
  for (auto& [image, group] : groups) result.push_back(std::move(group));
  return result;
}

bool isNearest(const Source& image) { return textureSettingsOf(image, {}).filter == Filter::Nearest; }

Bytes bytesOfImage(const Source& image) {
  Bytes bytes = readFile(image.file);
  if (sha256(bytes) == image.content.digest) return bytes;
  throw sourceChangedError();
}

/// Where a sprite lies in an image of that size, which may differ from the one that its slice was drawn on.
PixelRect rectIn(const AtlasMember& member, int width, int height) {
  if (!member.sliced) return {0, 0, width, height};
  const auto scaled = [](int64_t start, int64_t length, int64_t drawnOn, int64_t side) {
    const auto edge = [&](int64_t at) { return drawnOn == 0 ? at : (at * side + drawnOn / 2) / drawnOn; };
    const int64_t first = std::clamp<int64_t>(edge(start), 0, side - 1);
    return std::pair<int, int>(first, std::clamp<int64_t>(edge(start + length), first + 1, side) - first);
  };
  const PixelRect& rect = member.sprite.rect;
  const auto [x, across] = scaled(rect.x, rect.width, member.sheetWidth, width);
  const auto [y, down] = scaled(rect.y, rect.height, member.sheetHeight, height);
  return {x, y, across, down};
}

/// Undoes what another packer has done to a sprite.
Image asDrawn(Image packed, const Sprite& sprite) {
  if (sprite.rotated) packed = rotatedClockwise(rotatedClockwise(rotatedClockwise(packed)));
  if (!sprite.trim) return packed;
  Image whole = Image::blank(sprite.trim->width, sprite.trim->height);
  paste(packed, whole, sprite.trim->x, sprite.trim->y);
  return whole;
}

size_t memoryFor(std::span<const AtlasMember> members, const LayoutOptions& layout) {
  const size_t margin = 2 * layout.extrude + layout.padding;
  size_t spritePixels = 0;
  size_t largestImage = 0;
  for (const std::vector<size_t>& group : byImage(members)) {
    const Source& image = *members[group[0]].image;
    ImageInfo info;
    withMemberImage(image.path, [&] {
      info = probeImage(readFile(image.file));
      SpriteSheet sheet = spriteSheetOf(image);
      fitSheetToImage(sheet, info.width, info.height);
    });
    largestImage = std::max(largestImage, static_cast<size_t>(info.width) * info.height);
    for (const size_t i : group) {
      const PixelRect rect = members[i].sprite.trim.value_or(rectIn(members[i], info.width, info.height));
      spritePixels += (rect.width + margin) * (rect.height + margin);
    }
  }
  if (spritePixels > limits::kImagePixels) {
    throw Error("atlas.too-large",
                fmt::format("its sprites take {} pixels with their gutters, and the limit is {}", spritePixels,
                            limits::kImagePixels),
                "Split it into several atlases.");
  }
  // The sprites, their pages, and an encoder's copies of those.
  return Image::kPixelBytes * (4 * spritePixels + 2 * largestImage * threadCount());
}

std::vector<AtlasSprite> cutSprites(std::span<const AtlasMember> members, const TextureSettings& pages,
                                    Report& report) {
  const auto groups = byImage(members);
  std::vector<AtlasSprite> sprites(members.size());
  std::vector<Report> reports(groups.size());
  parallelFor(groups.size(), [&](size_t group) {
    const Source& asset = *members[groups[group][0]].image;
    Image image;
    withMemberImage(asset.path, [&] { image = decodeForBake(bytesOfImage(asset), pages, reports[group]); });
    for (const size_t i : groups[group]) {
      sprites[i] = {asDrawn(cropped(image, rectIn(members[i], image.width, image.height)), members[i].sprite),
                    !members[i].sprite.border, isNearest(asset)};
    }
  });
  // Any other image's own bake has told of what is in it.
  for (size_t i = 0; i < groups.size(); ++i) {
    if (isAsepriteName(members[groups[i][0]].image->path)) report.addMessages(reports[i]);
  }
  return sprites;
}

Json storeFrame(const AtlasFrame& frame) {
  const SpritePlacement place = frame.placement.value_or(SpritePlacement{.page = -1});
  return {place.page,        place.x,      place.y,      place.rotated,    frame.size.width,
          frame.size.height, frame.kept.x, frame.kept.y, frame.kept.width, frame.kept.height};
}

void bake(std::span<const AtlasMember> members, const AtlasSettings& settings, const TextureSettings& pages,
          ActionContext& job) {
  Atlas atlas = composeAtlas(cutSprites(members, pages, job.report), settings, pages);
  job.facts = {{"frames", Json::array()}, {"pages", Json::array()}};
  for (const AtlasFrame& frame : atlas.frames) job.facts["frames"].push_back(storeFrame(frame));

  std::vector<BakedTexture> baked(atlas.pages.size());
  std::vector<Report> reports(baked.size());
  parallelFor(baked.size(), [&](size_t i) {
    TextureSettings page = settingsForComposedPage(pages, settings);
    page.hints.exact = atlas.holdsExactArt[i];
    baked[i] = bakeTexture(std::move(atlas.pages[i]), page, reports[i]);
  });
  for (size_t i = 0; i < baked.size(); ++i) {
    job.report.addMessages(reports[i]);
    if (i == 0) job.facts["rdoLambda"] = baked[i].variants[baked[i].modelVariant].rdoLambda;
    Json& page = job.facts["pages"].emplace_back(
        Json{{"w", baked[i].width}, {"h", baked[i].height}, {"hasAlpha", baked[i].hasAlpha}});
    for (const TextureVariant& variant : baked[i].variants) {
      job.add(variant.bytes);
      page["variants"].push_back({{"name", variant.name},
                                  {"suffix", variant.suffix()},
                                  {"psnr", variant.shownPsnr()},
                                  {"gpuBytes", variant.gpuBytes}});
    }
  }
}

Digest keyOf(std::span<const AtlasMember> members, AtlasSettings settings, const TextureSettings& pages) {
  Bytes sprites;
  for (const AtlasMember& member : members) {
    append(sprites, member.image->content.digest.bytes);
    appendValue(sprites, std::array{member.sprite.rect, member.sprite.trim.value_or(PixelRect())});
    appendValue(sprites, std::array{member.sheetWidth, member.sheetHeight, member.sprite.border ? 1 : 0,
                                    isNearest(*member.image) ? 1 : 0, member.sprite.rotated ? 1 : 0});
  }
  return sha256Of({kAtlasCode, toText(valuesOf(declare(settings))), keyTextOf(pages), asText(sprites)});
}

}  // namespace

Action atlasAction(std::span<const AtlasMember> members, const AtlasSettings& settings, const TextureSettings& pages) {
  return {keyOf(members, settings, pages),
          {},
          {},
          [members, &settings] { return memoryFor(members, settings.layout); },
          [members, &settings, &pages](ActionContext& job) { bake(members, settings, pages, job); }};
}

std::vector<AtlasFrame> framesOf(const Record& record) {
  std::vector<AtlasFrame> frames;
  for (const Json& stored : record.facts->at("frames")) {
    AtlasFrame frame{SpritePlacement{stored[0], stored[1], stored[2], stored[3]},
                     {stored[4], stored[5]},
                     {stored[6], stored[7], stored[8], stored[9]}};
    if (frame.placement->page < 0) frame.placement.reset();
    frames.push_back(frame);
  }
  return frames;
}

}  // namespace smelt
