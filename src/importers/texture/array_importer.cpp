#include "importers/texture/array_importer.h"

#include <algorithm>

#include <fmt/core.h>

#include "bake/texture_array.h"
#include "bake/texture_role.h"
#include "core/json.h"
#include "core/limits.h"
#include "core/text.h"
#include "engine/manifest.h"
#include "importers/code_digests.h"
#include "importers/named_files.h"
#include "importers/packing.h"
#include "importers/texture/image_bake.h"
#include "importers/texture/texture_importer.h"

namespace smelt {
namespace {

constexpr int kArrayVersion = 1;

struct ArrayFile {
  Json json;
  std::vector<Path> layers = {};
};

size_t memoryOfArray(std::span<const Path> layers, const TextureSettings& settings) {
  ImageInfo largest;
  for (const Path& layer : layers) {
    const ImageInfo info = inFile(layer, [&] { return probeImage(readFile(layer)); });
    largest = {info.format, std::max(largest.width, info.width), std::max(largest.height, info.height)};
  }
  const uint64_t pixels = uint64_t{layers.size()} * largest.width * largest.height;
  if (pixels > limits::kImagePixels)
    throw Error("texture.array-too-large",
                fmt::format("its layers have {} pixels, and the limit is {}", pixels, limits::kImagePixels));
  return 6 * static_cast<size_t>(pixels) + textureBakeMemory(largest, settings);
}

}  // namespace

bool identifyArray(Asset& asset) {
  Json json;
  const SharedBytes bytes = Files().read(asset.file);
  // One that is damaged must fail, and not ship as data in the array's place.
  const bool isWhole = ignoringErrors([&] { json = parseJson(asText(*bytes)); });
  const auto namesFile = [](const Json& layer) {
    return layer.is_string() && !extensionOf(layer.get<std::string>()).empty();
  };
  if (isWhole && (!json.is_object() || !json["layers"].is_array() || json["layers"].empty() ||
                  !std::ranges::all_of(json["layers"], namesFile)))
    return false;
  json = parseDocument(*bytes, kArrayVersion);
  if (json["layers"].size() > limits::kArrayLayers)
    throw Error("texture.array-too-large", fmt::format("it has over {} layers", limits::kArrayLayers));
  TextureSettings checked;
  if (json.contains("texture")) applySettings(declare(checked), json["texture"], "texture", asset.report);
  warnOfUnknownKeys(json, {"$schema", "version", "layers", "texture"}, "", asset.report);
  asset.kept<ArrayFile>().json = std::move(json);
  return true;
}

void readArray(ImportContext& context, Asset& asset) {
  auto& [json, layers] = asset.kept<ArrayFile>();
  for (const std::string& name : json["layers"].get<std::vector<std::string>>()) {
    Path file;
    context.withFiles([&](Files& files) {
      file = fileNamedBy(asset, name, context.project(), files);
      if (!files.exists(file)) throw Error("file.missing", fmt::format("its layer \"{}\" is missing", name));
    });
    layers.push_back(file);
    if (const std::string path = context.sourcePathOf(file); !path.empty()) claimAsPacked(context, asset, path);
  }
}

void encodeArray(ImportContext& context, Asset& asset) {
  const ArrayFile& array = asset.kept<ArrayFile>();
  SettingLayers chosen = asset.settings;
  chosen.layers.insert(chosen.layers.end() - (asset.sidecar ? 1 : 0), &array.json);
  TextureSettings settings;
  chosen.apply("texture", declare(settings));
  settings = withRoleFromName(settings, array.layers[0].filename().text());
  std::string key = keyTextOf(settings);
  for (const Path& layer : array.layers) key += context.contentOf(layer).digest.hex();

  const auto bake = [&](ActionContext& job) {
    std::vector<Image> images;
    for (const Path& layer : array.layers)
      images.push_back(inFile(layer, [&] { return decodeForBake(*job.files.read(layer), settings, job.report); }));
    storeBakedTexture(bakeTextureArray(std::move(images), settings, job.report), job);
  };
  const Action action{sha256Of({kTextureCode, "array", key}), asset.file, asset.content.digest,
                      [&] { return memoryOfArray(array.layers, settings); }, bake};
  const ImageBake baked = takeImageBake(asset, {{}, context.run(action)});
  baked.measure(asset.measures);
  asset.outputs = baked.outputs(context, asset.path);
  Json fields = baked.fields(TextureType::Model);
  for (const Path& layer : array.layers) {
    fields["layers"].push_back(toNfc(layer.stem().text()));
    statePacked(context, asset, context.sourcePathOf(layer));
  }
  asset.entries = {makeEntry(asset.guid, asset.path, "texture", asset.outputs, std::move(fields))};
}

}  // namespace smelt
