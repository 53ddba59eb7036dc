#include "project/model_bake.h"

#include <fmt/core.h>

#include "core/json.h"
#include "core/parallel.h"
#include "formats/gltf/write.h"
#include "image/codec.h"
#include "model/merge_equal.h"
#include "model/prune.h"
#include "project/model_parts.h"
#include "recipes/bake_lods.h"
#include "recipes/load_model.h"

namespace smelt {
namespace {

// Change it whenever the same source and settings give other blobs or facts.
constexpr std::string_view kModelBakeVersion = "model-1 meshoptimizer-0.18";
// Simplification needs about this many bytes for each byte of a source, as a rough guide for the memory budget.
constexpr size_t kMemoryPerSourceByte = 40;

bool isGltf(const Path& file) {
  const std::string extension = extensionOf(file);
  return extension == ".gltf" || extension == ".glb" || extension == ".vrm";
}

// Leaves each sampled image as a reference that the link step fills in.
void takeImages(Model& model, const std::vector<std::optional<ImageUse>>& uses, const Path& source, Bake& job) {
  Json& list = job.facts["images"] = Json::array();
  std::vector<Path> untouched;
  for (size_t i = 0; i < model.images.size(); ++i) {
    ImageFile& image = model.images[i];
    if (!uses[i]) continue;
    const std::string label = !image.uri.empty() ? image.uri : !image.name.empty() ? image.name : std::to_string(i);
    if (image.mimeType == "image/avif" || image.mimeType == "image/vnd-ms.dds") {
      job.report.warn(
          "texture.kept",
          fmt::format("the image \"{}\" is {}, which smelt cannot decode; it stays embedded", label, image.mimeType));
      continue;
    }
    const ImageUse& use = *uses[i];
    list.push_back({{"index", i},
                    {"label", label},
                    {"ktx2", image.mimeType == "image/ktx2"},
                    {"use", {use.role, use.alphaCutoff, use.wrapS, use.wrapT, use.nearest}}});
    const std::optional<Path> file = image.uri.empty() ? std::nullopt : job.files.find(source.parent_path(), image.uri);
    if (file && *job.files.read(*file) == *image.bytes) {
      list.back()["file"] = file->lexically_normal().lexically_relative(source.parent_path()).native();
      untouched.push_back(*file);
    } else {
      list.back()["blob"] = job.add(*image.bytes);
    }
    image.bytes = nullptr;
    image.mimeType.clear();
    image.uri = "unlinked";
  }
  // Other readers look at pixels to choose materials, so only a glTF model outlives an edit of its images.
  for (const Path& file : untouched) {
    if (isGltf(source) && extensionOf(file) != ".ktx2") job.files.ignoreContent(file);
  }
}

void bakeModel(const Path& source, const ModelSettings& settings, Bake& job) {
  Model model = loadModel(source, job.files, job.report);
  pruneUnused(model, job.report);
  mergeEqualMaterials(model, job.report);
  takeImages(model, separateImageUses(model, job.report), source, job);
  const std::vector<Lod> lods = bakeLods(std::move(model), settings, job.report);
  job.facts["materials"] = describeMaterials(lods[0].model);
  job.facts["meshes"] = describeMeshes(lods[0].model);
  for (const Clip& clip : lods[0].model.clips) job.facts["clips"].push_back(clip.name);

  std::vector<Bytes> files(lods.size());
  parallelFor(lods.size(), [&](size_t i) { files[i] = writeGlb(lods[i].model, {.compress = lods[i].compress}); });
  for (size_t i = 0; i < lods.size(); ++i) {
    job.facts["levels"].push_back({{"blob", job.add(files[i])},
                                   {"triangles", lods[i].triangles},
                                   {"ratio", std::round(lods[i].ratio * 1e4) / 1e4},
                                   {"error", shortFloat(lods[i].error)},
                                   {"distance", shortFloat(static_cast<float>(lods[i].distance))},
                                   {"stoppedBy", lods[i].stoppedBy}});
  }
}

}  // namespace

ModelSettings modelSettingsOf(const Asset& asset) {
  ModelSettings settings;
  asset.settings.apply("model", declare(settings));
  fitToLodCount(settings);
  return settings;
}

Action modelAction(const Build&, const Asset& asset) {
  ModelSettings settings = modelSettingsOf(asset);
  const Path source = asset.file;
  // Other formats may name a clip after the file.
  const std::string name = isGltf(source) ? "" : Path(asset.path).filename().native();
  const size_t size = asset.content.size + stampOf(Path(source).replace_extension(".bin")).value_or(FileStamp()).size;
  return {sha256Of({kModelBakeVersion, asText(asset.content.digest.bytes), toText(valuesOf(declare(settings))), name}),
          source, [size] { return kMemoryPerSourceByte * size; },
          [source, settings](Bake& job) { bakeModel(source, settings, job); }};
}

std::vector<ModelImage> imagesOf(const Record& record) {
  std::vector<ModelImage> images;
  for (const Json& image : record.facts->at("images")) {
    const Json& use = image["use"];
    images.push_back(
        {image["index"], {use[0], use[1], use[2], use[3], use[4]}, image["label"], image.value("file", "")});
    images.back().isKtx2 = image["ktx2"];
    if (image.contains("blob")) images.back().blob = record.blobs[image["blob"].get<size_t>()];
  }
  return images;
}

}  // namespace smelt
