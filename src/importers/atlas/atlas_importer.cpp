#include "importers/atlas/atlas_importer.h"

#include <algorithm>

#include <fmt/core.h>

#include <map>
#include "config/guid.h"
#include "core/files.h"
#include "core/json.h"
#include "engine/manifest.h"
#include "importers/atlas/atlas_bake.h"
#include "importers/atlas/atlas_frames.h"
#include "importers/packing.h"

namespace smelt {
namespace {

constexpr int kAtlasVersion = 1;

/// What an .atlas.json says.
struct AtlasFile {
  std::optional<std::string> id;
  std::vector<std::string> members;
  AtlasSettings settings;
  TextureSettings pages = atlasPageDefaults();
};

AtlasFile parseAtlasFile(ByteView bytes, Report& report) {
  Json json = parseDocument(bytes, kAtlasVersion);
  AtlasFile atlas;
  if (const Json& block = json["texture"]; !block.is_null())
    applySettings(declare(atlas.pages), block, "texture", report);
  for (const char* handled : {"$schema", "version", "texture"}) json.erase(handled);
  const Settings own{{.name = "id", .field = &atlas.id}, {.name = "members", .field = &atlas.members}};
  applySettings(own + declare(atlas.settings), json, "", report);
  if (atlas.id && !isGuid(*atlas.id)) throw Error("settings.invalid", "\"id\" must be a GUID: 8-4-4-4-12 hex digits");
  return atlas;
}

class AtlasShipper {
 public:
  AtlasShipper(ImportContext& context, Asset& asset, AtlasFile file)
      : context_(context),
        asset_(asset),
        file_(std::move(file)),
        members_(findAtlasMembers(context, asset, file_.members)),
        record_(asset.take(context.run(atlasAction(members_, file_.settings, file_.pages)))),
        frames_(framesOf(record_)),
        animations_(findAnimations(members_)) {}

  void ship() {
    std::vector<std::string> labels;
    for (const AtlasMember& member : members_) labels.push_back(member.label());
    reportLeftOut(frames_, labels, file_.settings.layout, asset_.report);
    std::map<std::string, bool> lacksSprites;
    for (size_t i = 0; i < members_.size(); ++i) lacksSprites[members_[i].image->path] |= !frames_[i].placement;
    for (const auto& [image, lacks] : lacksSprites) {
      if (!lacks) statePacked(context_, asset_, image);
    }
    if (file_.members.empty()) asset_.report.warn("atlas.empty", "it has no \"members\"");

    TextureSettings resolved = withRole(file_.pages, TextureRole::Auto);
    resolved.maxSize = settingsForComposedPage(file_.pages, file_.settings).maxSize;
    resolved.format = pageFormatOf(resolved);
    resolved.premultiplyAlpha = isPremultiplied(resolved);
    resolved.uastcRdoLambda = resolved.uastcRdoLambda.value_or(record_.facts->value("rdoLambda", 0.0));
    Json block = {
        {"pages", Json::array()}, {"frames", framesMapOf(frames_, members_)}, {"texture", valuesOf(declare(resolved))}};
    for (size_t page = 0; page < pages().size(); ++page) block["pages"].push_back(shipPage(page));
    block["hash"] = sha256(asBytes(toText(block))).hex(16);  // stands if there is no page to give it one
    Json fields{{"atlas", std::move(block)}};
    if (!animations_.empty()) fields["animations"] = animationsMapOf(animations_, members_);
    asset_.entries = {makeEntry(asset_.guid, asset_.path, "atlas", asset_.outputs, std::move(fields))};
  }

 private:
  const Json& pages() const { return record_.facts->at("pages"); }
  std::string pagePath(size_t page) const { return fmt::format("{}~page{}", asset_.path, page); }
  std::string sheetPath(size_t page, const std::string& variant) const {
    return pagePath(page) + "~" + variant + ".json";
  }

  Json shipPage(size_t index) {
    const Json& page = pages()[index];
    Json entry = {{"w", page.at("w")}, {"h", page.at("h")}, {"hasAlpha", page.at("hasAlpha")}};
    asset_.measures.noteImage(page.at("w"), page.at("h"));
    Bytes identities;
    for (const Json& variant : page.at("variants")) {
      const std::string name = variant.at("name");
      const Blob& blob = record_.blobs[nextBlob_++];
      const std::string path = pagePath(index) + variant.at("suffix").get<std::string>();
      asset_.outputs.push_back(context_.outputOf(path, blob));
      append(identities, blob.digest.bytes);
      entry["variants"].push_back(name);
      entry["variantBytes"][name] = blob.size;
      entry["variantGpuBytes"][name] = variant.at("gpuBytes");
      entry["variantPsnr"][name] = variant.at("psnr");
      // Neither PixiJS nor Phaser loads a GPU's own blocks from a spritesheet.
      if (name != "astc" && name != "bc" && name != "dds")
        shipSheet({static_cast<int>(index), {page.at("w"), page.at("h")}, Path(path).filename()}, name);
    }
    entry["hash"] = sha256(identities).hex(16);
    return entry;
  }

  void shipSheet(SheetPage page, const std::string& variant) {
    for (size_t other = 1; page.index == 0 && other < pages().size(); ++other) {
      page.otherPages.push_back(Path(sheetPath(other, variant)).filename());
    }
    page.textureKey = Path(asset_.path).stem().stem().text();
    asset_.outputs.push_back(
        outputOfText(sheetPath(page.index, variant), toText(spritesheetOf(page, frames_, members_, animations_))));
  }

  ImportContext& context_;
  Asset& asset_;
  AtlasFile file_;
  std::vector<AtlasMember> members_;
  Record record_;
  std::vector<AtlasFrame> frames_;
  std::vector<SpriteAnimation> animations_;
  size_t nextBlob_ = 0;
};

}  // namespace

void identifyAtlas(ImportContext&, Asset& atlas) {
  AtlasFile& file = atlas.kept<AtlasFile>() = parseAtlasFile(*Files().read(atlas.file), atlas.report);
  atlas.holdsOwnGuid = file.id.has_value();
  if (file.id) atlas.guid = *file.id;
  SettingLayers{.profile = atlas.settings.profile}.apply("texture", declare(file.pages));
}

void readAtlas(ImportContext& context, Asset& atlas) {
  const AtlasFile& file = atlas.kept<AtlasFile>();
  if (file.settings.shipMembers) return;
  for (const std::string& path : wholeImagesOf(context, atlas, file.members)) claimAsPacked(context, atlas, path);
}

void encodeAtlas(ImportContext& context, Asset& atlas) { AtlasShipper(context, atlas, atlas.kept<AtlasFile>()).ship(); }

bool atlasHolds(Asset& atlas, const Asset& image) {
  return std::ranges::any_of(atlas.kept<AtlasFile>().members,
                             [&](const std::string& member) { return namesImage(atlas, member, image); });
}

size_t costOfAtlas(Asset&) {
  constexpr size_t kUsualPageSide = 2048;
  return kUsualPageSide * kUsualPageSide;
}

void checkAtlasFile(ByteView bytes) {
  Report warnings;
  parseAtlasFile(bytes, warnings);
}

}  // namespace smelt
