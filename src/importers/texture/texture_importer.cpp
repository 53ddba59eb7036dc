#include "importers/texture/texture_importer.h"

#include <algorithm>

#include "core/json.h"
#include "core/text.h"
#include "engine/manifest.h"
#include "formats/unity/texture_meta.h"
#include "image/metadata.h"
#include "importers/claims.h"
#include "importers/code_digests.h"
#include "importers/kept_names.h"
#include "importers/packing.h"
#include "importers/texture/found_sprites.h"
#include "importers/texture/image_settings.h"
#include "importers/texture/shipped_images.h"
#include "importers/texture/sprite_entries.h"
#include "importers/texture/sprites.h"

namespace smelt {
namespace {

// The asset's own files serve the first of these that a model asks for. Colour comes first, since that is how a game
// which loads the image itself will draw it.
constexpr std::array kRolesInOrder{TextureRole::Cutout, TextureRole::Color, TextureRole::Opaque, TextureRole::Normal,
                                   TextureRole::Data};

constexpr std::array<std::string_view, 10> kImageExtensions{".png", ".jpg", ".jpeg", ".webp", ".tga",
                                                            ".bmp", ".tif", ".tiff", ".psd",  ".gif"};

// The types of source that may ship as a file of the type `extension`. As a PNG, a JPEG does not: it stays a JPEG.
std::vector<std::string_view> rivalsFor(std::string_view extension) {
  std::vector<std::string_view> rivals{extension, ".uasset"};
  std::ranges::copy_if(kImageExtensions, std::back_inserter(rivals),
                       [&](std::string_view other) { return extension != ".png" || !other.starts_with(".jp"); });
  return rivals;
}

// One use for each role that models ask for. Each field is folded in a way that no order of the claims changes.
std::vector<ImageUse> foldUses(std::span<const Claim> claims) {
  std::vector<ImageUse> uses;
  for (const TextureRole role : kRolesInOrder) {
    for (const Claim& claim : claims) {
      if (claim.kind != Claim::Kind::Sampled || claim.use.role != role) continue;
      if (uses.empty() || uses.back().role != role) uses.push_back(claim.use);
      ImageUse& use = uses.back();
      use.alphaCutoff = std::min(use.alphaCutoff, claim.use.alphaCutoff);
      // Where the samplers disagree, a seam on every tile would show more than a fringe at an edge.
      if (use.wrapS != claim.use.wrapS) use.wrapS = Wrap::Repeat;
      if (use.wrapT != claim.use.wrapT) use.wrapT = Wrap::Repeat;
      use.nearest |= claim.use.nearest;
      use.channels = std::max(use.channels, claim.use.channels);
    }
  }
  return uses;
}

// The file under its own name, with the same pixels, but without what tells of its author.
Output verbatimOutputOf(ImportContext& context, Asset& image) {
  const auto strip = [&](ActionContext& job) {
    const SharedBytes bytes = job.files.read(image.file);
    if (const Bytes stripped = withoutMetadata(*bytes); stripped != *bytes) job.add(stripped);
  };
  const Record record =
      image.take(context.run({sha256Of({kTextureCode, "page", asText(image.content.digest.bytes)}), image.file,
                              image.content.digest, [&] { return 2 * image.content.size; }, strip}));
  if (!record.blobs.empty()) return context.outputOf(image.path, record.blobs[0]);
  return {{image.path, image.content}, {}, image.file};
}

class ImageShipper {
 public:
  ImageShipper(ImportContext& context, Asset& asset, ImageBytes pixels)
      : context_(context), asset_(asset), source_(asset), pixels_(std::move(pixels)) {}

  // An extracted image follows its model's settings and its own sidecar, so that importing changes nothing that ships.
  void inherit(const std::string& settings) {
    inherited_ = parseJson(settings);
    source_.engineSettings.reset();
    source_.settings.layers = {&inherited_};
    if (source_.sidecar) source_.settings.layers.push_back(source_.sidecar.get());
  }

  void ship(const std::optional<ImageUse>& use, bool keepsOriginal, SpriteSheet sheet) {
    TextureSettings settings = textureSettingsOf(source_, use);
    settings.hints.keepsLossyFile = keepsNames(asset_) && settings.format == TextureFormat::Png;
    // Data that names the image relies on its pixels, and a changed file would take its place.
    if (keepsNames(asset_) && keepsOriginal) settings.format = TextureFormat::Copy;
    own_ = bake(settings);
    own_.measure(asset_.measures);
    // The format `copy` keeps an image's name too.
    const bool keepsName = settings.format == TextureFormat::Copy && isImageName(asset_.path);
    asset_.outputs = own_.outputs(context_, asset_.path, keepsName);
    if (!keepsName && keepsNames(asset_)) {
      const std::string extension = extensionOf(asset_.outputs[0].path);
      asset_.outputs[0].path = keptNameOf(context_, asset_, extension, rivalsFor(extension));
    }
    forModels_ = {asset_.guid, asset_.outputs[own_.modelVariant()]};
    if (keepsOriginal && !keepsName) asset_.outputs.push_back(verbatimOutputOf(context_, asset_));
    inFile(asset_.sidecarName(),
           [&] { listImageAndSprites(asset_, source_, std::move(sheet), own_.fields(textureTypeOf(source_))); });
  }

  void serveModels(std::span<const ImageUse> otherUses) {
    SampledImage sampled{forModels_, own_.name};
    for (const ImageUse& use : otherUses) {
      ImageBake other = bake(textureSettingsOf(source_, use));
      // The roles of colour differ only in how they treat alpha, which many images lack.
      if (other.blobs == own_.blobs && sameKind(use.role, own_.facts->at("role"))) continue;
      for (const Blob& blob : other.blobs) context_.offer(blob);
      proposePlace(context_, other.name, texturesFolderOf(context_, asset_));
      sampled.others.emplace(use.role, std::move(other));
    }
    context_.offer(own_.blobs[own_.modelVariant()]);
    proposeAsset(context_, own_.name, forModels_);
    stateSampledImage(context_, asset_.path, sampled);
  }

 private:
  ImageBake bake(const TextureSettings& settings) {
    return takeImageBake(asset_, runImageBake(context_, pixels_, settings));
  }

  ImportContext& context_;
  Asset& asset_;
  Source source_;
  Json inherited_;
  ImageBytes pixels_;
  ImageBake own_;
  ShippedImage forModels_;
};

}  // namespace

bool isImageName(std::string_view name) {
  return std::ranges::count(kImageExtensions, toLower(name.substr(std::min(name.rfind('.'), name.size())))) > 0;
}

Json readUnityTextureSettings(ByteView meta, const Source& image, Report& report) {
  const auto probe = [&] { return inFile(image.name(), [&] { return probeImage(readFile(image.file)); }); };
  return unity::sidecarOfTextureMeta(meta, probe, report);
}

void listSprites(ImportContext& context, Asset& image) {
  for (const Sprite& sprite : spritesOf(context, image, image).sprites) image.innerGuids.push_back(sprite.guid);
}

void encodeImage(ImportContext& context, Asset& image) {
  const std::vector<Claim> claims = claimsOn(context);
  const std::vector<ImageUse> uses = foldUses(claims);
  for (const ImageUse& use : uses) image.usage += toText(toJson(use));

  const bool isPage = hasClaim(claims, Claim::Kind::Page);
  const std::optional<SpriteSheet> exported = isPage ? exportedSpritesOf(context, image, image.report) : std::nullopt;
  if (isPage && uses.empty() && !findsOwnSprites(image)) {
    image.outputs = {verbatimOutputOf(context, image)};
    return listImageAndSprites(image, image, exported.value_or(SpriteSheet{.sliced = true}), Json::object());
  }
  ImageShipper shipper(context, image, {image.content.digest, image.file});
  const auto extracted = std::ranges::find_if(
      claims, [](const Claim& claim) { return claim.kind != Claim::Kind::Packed && !claim.detail.empty(); });
  if (extracted != claims.end()) shipper.inherit(extracted->detail);
  shipper.ship(uses.empty() ? std::nullopt : std::optional(uses[0]), isPage || hasClaim(claims, Claim::Kind::Named),
               exported ? *exported : spritesOf(context, image, image));
  if (!uses.empty()) shipper.serveModels(std::span(uses).subspan(1));
  // A page shows a `ui` image by its own file.
  if (hasClaim(claims, Claim::Kind::Packed) && textureTypeOf(image) != TextureType::Interface)
    image.kept<std::vector<std::string>>() = solePackersOf(context, image);
}

void pruneImage(ImportContext& context, Asset& image) {
  if (image.state) dropPackedFiles(context, image, image.kept<std::vector<std::string>>());
}

size_t costOfImageAsset(Asset& image) {
  const ImageInfo info = probeImage(readFile(image.file));
  return costOfImage(info.width, info.height, textureSettingsOf(image, {}).maxSize);
}

void shipAsTexture(ImportContext& context, Asset& asset, const ImageBytes& pixels, const ImageUse& use) {
  ImageShipper(context, asset, pixels).ship(use, false, inFile(asset.sidecarName(), [&] {
                                              return spriteSheetOf(asset);
                                            }));
}

}  // namespace smelt
