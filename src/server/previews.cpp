#include "server/previews.h"

#include <algorithm>

#include "bake/texture.h"
#include "bake/texture_levels.h"
#include "core/byte_reader.h"
#include "core/json.h"
#include "doctor/examine.h"
#include "engine/settings.h"
#include "formats/gltf/write.h"
#include "image/resample.h"
#include "importers/model/model_recipe.h"
#include "importers/sky/sky_importer.h"
#include "importers/texture/found_sprites.h"
#include "importers/texture/image_settings.h"
#include "importers/texture/texture_importer.h"
#include "io/load_model.h"
#include "model/pose.h"
#include "render/renderer.h"
#include "server/routes.h"
#include "server/shipped_files.h"
#include "sky/bake.h"
#include "texture/decode_texture.h"

namespace smelt::server {
namespace {

constexpr int kThumbnailSide = 256;
constexpr int kThumbnailQuality = 85;
constexpr int kLargestSourceSide = 4096;

Bytes readShipped(LiveProject& live, const std::string& file) {
  if (!hasShipped(live, file)) throw Error("serve.no-asset", "is no file of the build").in(file);
  const Path folder = live.project().output;
  return copyOf(*Files(folder).read(folder.text() + file));
}

Model loadShipped(LiveProject& live, const Listing& listing) {
  const Path folder = live.project().output;
  Files files(folder);
  Report ignored;
  return loadModel(folder.text() + listing.files.at(0), files, ignored);
}

Image drawModel(Model model) {
  Report ignored;
  for (ImageFile& image : model.images) {
    if (image.bytes && sniffImage(*image.bytes) == ImageFormat::Ktx2)
      ignoringErrors([&] { image.bytes = share(encodePng(decodePreview(*image.bytes, kThumbnailSide))); });
  }
  return Renderer(model, ignored).drawToFit(restPose(model), View::ThreeQuarter, {.pixels = kThumbnailSide});
}

// An embedded image ships under the hash of its content and settings, so the model that holds it is searched for that.
SharedBytes embeddedSourceOf(LiveProject& live, const Listing& texture) {
  std::optional<Source> user = live.sourceAt(live.ownerOfEntry(texture.path));
  if (!user) return nullptr;
  const Project project = live.project();
  Report ignored;
  readSettings(project, *user, ignored);
  Files files(project.root);
  unity::MetaScans scans;
  Model model =
      prepareModel(project, user->file, modelRecipeOf(project, *user, files, ignored), files, scans, ignored).model;
  const std::vector<std::optional<ImageUse>> uses = separateImageUses(model, ignored);
  for (size_t i = 0; i < uses.size(); ++i) {
    const SharedBytes& bytes = model.images[i].bytes;
    if (uses[i] && texture.path.ends_with(imageBakeName(sha256(*bytes), embeddedTextureSettingsOf(*user, *uses[i]))))
      return bytes;
  }
  return nullptr;
}

SharedBytes sourceOf(LiveProject& live, const Listing& texture) {
  if (Path(texture.path).extension().empty()) return embeddedSourceOf(live, texture);
  if (!isImageName(texture.path) && !isAsepriteName(texture.path)) return nullptr;
  return Files(live.project().root).read(requestedSource(live, texture.path).file);
}

// What has no shipped file that smelt can decode again is shown by its source.
Image pictureOf(LiveProject& live, const Listing& listing) {
  const Json entry = parseJson(listing.text);
  const Path root = live.project().root;
  Report ignored;
  if (listing.type == "environment" || isHdrName(listing.path))
    return previewOf(decodeHdr(*Files(root).read(requestedSource(live, listing.path).file), ignored), kThumbnailSide);
  if (const SharedBytes source = entry.contains("packedIn") ? sourceOf(live, listing) : nullptr)
    return decodeImage(*source);
  if (listing.files.empty() || (listing.type != "model" && listing.type != "texture" && listing.type != "atlas"))
    throw Error("serve.no-asset", "has no picture").in(listing.path);
  return listing.type == "model" ? drawModel(loadShipped(live, listing))
                                 : decodePreview(readShipped(live, listing.files[0]), kThumbnailSide);
}

}  // namespace

Bytes thumbnailOf(LiveProject& live, const Listing& listing) {
  Image image = pictureOf(live, listing);
  const TextureSize size = fittedSize({image.width, image.height}, kThumbnailSide);
  if (size.width < image.width || size.height < image.height) image = resized(image, size.width, size.height, {});
  return encodeWebp(image, kThumbnailQuality);
}

std::vector<Message> findingsOf(LiveProject& live, const Listing& listing) {
  std::vector<Message> messages;
  if (listing.type != "model") return messages;
  FixOptions fixes;
  if (std::optional<Source> source = live.sourceAt(listing.path)) {
    const Project project = live.project();
    Report ignored;
    readSettings(project, *source, ignored);
    source->settings.apply("doctor", declare(fixes));
  }
  const Settings fixSettings = declare(fixes);
  for (Finding& finding : examine(loadShipped(live, listing), {}).findings) {
    // Lightmap UVs that smelt has made are what engines take them for. Any other fix that is on has not been enough.
    if (finding.code == "doctor.second-uvs" && fixes.lightmapUv) continue;
    const auto isOn = [&](const Setting& fix) { return fix.flag == finding.fix && valueOf(fix) == true; };
    if (std::ranges::any_of(fixSettings, isOn)) finding.fix.clear();
    // How an image is stored is for its own settings to decide.
    if (finding.code.starts_with("doctor.texture-")) continue;
    messages.push_back(toMessage(finding));
    messages.back().file = listing.path.substr(1);
  }
  return messages;
}

Bytes sourceModelOf(LiveProject& live, const Listing& listing) {
  Source source = requestedSource(live, listing.path);
  const Project project = live.project();
  Report ignored;
  readSettings(project, source, ignored);
  Files files(project.root);
  unity::MetaScans scans;
  ModelRecipe recipe = modelRecipeOf(project, source, files, ignored);
  recipe.fixes = {};
  recipe.script.reset();
  return writeGlb(prepareModel(project, source.file, recipe, files, scans, ignored).model);
}

size_t geometryBytesOf(LiveProject& live, const std::string& file) {
  const Bytes glb = readShipped(live, file);
  ByteReader reader(glb, "gltf");
  const uint32_t length = reader.read<std::array<uint32_t, 5>>()[3];
  Json gltf = parseJson(reader.text(length));
  std::set<size_t> views;
  const auto add = [&](const Json& accessor) {
    if (accessor.is_number() && gltf["accessors"][accessor.get<size_t>()].contains("bufferView"))
      views.insert(gltf["accessors"][accessor.get<size_t>()]["bufferView"].get<size_t>());
  };
  for (Json& mesh : gltf["meshes"]) {
    for (Json& primitive : mesh["primitives"]) {
      add(primitive["indices"]);
      primitive["targets"].push_back(primitive["attributes"]);
      for (const Json& attributes : primitive["targets"]) std::ranges::for_each(attributes, add);
    }
  }
  size_t bytes = 0;
  for (const size_t view : views) bytes += gltf["bufferViews"][view].value("byteLength", size_t{0});
  return bytes;
}

Image shippedPixels(LiveProject& live, const std::string& file, size_t mip) {
  const Bytes bytes = readShipped(live, file);
  if (sniffImage(bytes) != ImageFormat::Ktx2) return decodeImage(bytes);
  const Ktx2Texture texture = readKtx2(bytes);
  return decodeLevel(texture, std::min(mip, texture.levels.size() - 1));
}

std::optional<Image> sourcePixels(LiveProject& live, const Listing& listing, size_t mip, bool isAsDrawn) {
  const Json entry = parseJson(listing.text);
  const SharedBytes bytes = listing.type == "texture" ? sourceOf(live, listing) : nullptr;
  if (!bytes) return std::nullopt;
  if (isAsDrawn || !entry.contains("textureCache")) return decodeImage(*bytes);
  TextureSettings settings;
  SettingLayers{{&entry}}.apply("texture", declare(settings));
  settings.mipmaps &= mip > 0;
  // Padding is a fixed number of pixels, so at another size the two would not line up.
  if (mip == 0 && settings.snap != Snap::Pad) settings.maxSize = std::max(settings.maxSize, kLargestSourceSide);
  Report ignored;
  std::vector<Image> levels = textureLevels(decodeForBake(*bytes, settings, ignored), settings, ignored);
  return std::move(levels[std::min(mip, levels.size() - 1)]);
}

}  // namespace smelt::server
