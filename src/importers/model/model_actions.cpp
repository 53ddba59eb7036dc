#include "importers/model/model_actions.h"

#include <atomic>

#include <fmt/core.h>

#include "bake/level.h"
#include "bake/lods.h"
#include "bake/texture_content.h"
#include "cache/source_changed.h"
#include "core/json.h"
#include "core/rounding.h"
#include "formats/gltf/write.h"
#include "geometry/authored_lods.h"
#include "image/codec.h"
#include "importers/claims.h"
#include "importers/code_digests.h"
#include "importers/model/material_file.h"
#include "importers/model/model_parts.h"
#include "importers/texture/texture_importer.h"
#include "model/author_paths.h"
#include "model/clip_compression.h"
#include "model/mesh.h"
#include "packs/unreal/load.h"
#include "platform/parallel.h"

namespace smelt {
namespace {

// Rough guides for the memory budget, in bytes for each byte of a source.
constexpr size_t kMemoryToRead = 12;
constexpr size_t kMemoryToSimplify = 40;
// All models are read before any is simplified, so only so many bytes of them wait in memory.
constexpr size_t kMaxWaitingBytes = size_t{256} << 20;
// A material names its textures by GUID, and may be met again with those on other images.
constexpr int kMaxGuidRounds = 4;

std::atomic<size_t> waitingBytes = 0;

std::shared_ptr<Model> keepIfRoom(Model model, size_t bytes, size_t budget) {
  if (waitingBytes.fetch_add(bytes) + bytes > std::min(kMaxWaitingBytes, budget / 4)) {
    waitingBytes -= bytes;
    return nullptr;
  }
  return {new Model(std::move(model)), [bytes](const Model* kept) {
            waitingBytes -= bytes;
            delete kept;
          }};
}

bool isGltf(const Path& file) {
  const std::string extension = extensionOf(file);
  return extension == ".gltf" || extension == ".glb" || extension == ".vrm";
}

size_t sourceBytesOf(const Asset& asset) {
  return asset.content.size + stampOf(Path(asset.file).withExtension(".bin")).value_or(FileStamp()).size;
}

bool isDecodable(const ImageFile& image) {
  if (image.mimeType != "image/vnd-ms.dds") return image.mimeType != "image/avif";
  bool decodes = false;
  ignoringErrors([&] { decodes = decodeImage(*image.bytes).width > 0; });
  return decodes;
}

// Leaves each sampled image as a reference that the Link step fills in.
void takeImages(Model& model, const std::vector<std::optional<ImageUse>>& uses, const Path& source, bool pixelsMatter,
                ActionContext& job) {
  Json& list = job.facts["images"] = Json::array();
  std::vector<Path> untouched;
  for (size_t i = 0; i < model.images.size(); ++i) {
    ImageFile& image = model.images[i];
    if (!uses[i]) continue;
    const std::string label = !image.uri.empty() ? image.uri : !image.name.empty() ? image.name : std::to_string(i);
    if (!isDecodable(image)) {
      job.report.warn(
          "texture.kept",
          fmt::format("the image \"{}\" is {}, which smelt cannot decode; it stays embedded", label, image.mimeType));
      image.uri.clear();
      continue;
    }
    Json& entry = list.emplace_back(
        Json{{"index", i}, {"label", label}, {"ktx2", image.mimeType == "image/ktx2"}, {"use", toJson(*uses[i])}});
    const std::optional<Path> file = image.uri.empty() ? std::nullopt : job.files.find(source.parent(), image.uri);
    if (file && isStillFile(*image.bytes, *job.files.read(*file))) {
      entry["file"] = file->normal().relativeTo(source.parent()).text();
      untouched.push_back(*file);
    } else {
      entry["blob"] = job.add(*image.bytes);
      ignoringErrors([&] {
        const ImageInfo info = probeImage(*image.bytes);
        entry["size"] = {info.width, info.height};
      });
    }
    image.bytes = nullptr;
    image.mimeType.clear();
    image.uri = "unlinked";
  }
  for (const Path& file : untouched) {
    if (!pixelsMatter) job.files.ignoreContent(file);
  }
}

// From the model's folder. Empty if no image has that GUID.
std::string imageFileWithGuid(ImportContext& context, const Path& source, const std::string& guid) {
  const std::optional<std::string> path = context.pathWithGuid(guid);
  if (!path || !isImageName(*path)) return "";
  return Path(context.describe(*path).file).relativeTo(source.parent());
}

// Applies the .mat.json files beside the sources, and returns for each material the one that a hook chose, or "".
std::vector<std::string> applyMaterialFiles(ImportContext& context, PreparedModel& prepared, const Path& source,
                                            bool hasOwnFiles, ActionContext& job) {
  Model& model = prepared.model;
  std::map<std::string, ImageId> images;
  const ImageByGuid imageOf = [&](const std::string& guid) {
    const std::string file = imageFileWithGuid(context, source, guid);
    if (file.empty()) {
      throw Error("material.unknown-texture",
                  fmt::format("names the texture {}, which is no image of the project", guid));
    }
    job.facts["imagesByGuid"][guid] = file;
    ImageId& image = images[file];
    if (!image) image = model.images.add({.bytes = job.files.read((source.parent() / file).normal()), .uri = file});
    return image;
  };
  std::vector<std::string> chosen;
  for (size_t i = 0; i < model.materials.size(); ++i) {
    const bool overridden = !prepared.overrides[i].empty();
    const Path file = overridden ? prepared.overrides[i]
                                 : partFolder(source, "materials") / (prepared.materialNames[i] + ".mat.json");
    const std::string name = file.relativeTo(source.parent());
    chosen.push_back(overridden ? name : "");
    if (!overridden && !(hasOwnFiles && job.files.exists(file))) continue;
    Report reading;
    inFile(name, [&] {
      applyMaterialFile(parseDocument(*job.files.read(file), kPartVersion), model, model.materials[i], imageOf,
                        reading);
    });
    job.report.addMessages(reading, name);
  }
  return chosen;
}

void describeParts(Model model, const std::vector<std::string>& materialNames, const std::vector<std::string>& chosen,
                   Json& facts) {
  Report toldWithLevels;
  takeAuthoredLods(model, toldWithLevels);
  facts["materials"] = describeMaterials(model, materialNames);
  for (size_t i = 0; i < chosen.size(); ++i) {
    if (!chosen[i].empty()) facts["materials"][i]["override"] = chosen[i];
  }
  facts["meshes"] = describeMeshes(model);
  for (const Clip& clip : model.clips) facts["clips"].push_back(clip.name);
  size_t triangles = 0;
  for (const Mesh& mesh : model.meshes) triangles += triangleCount(mesh);
  facts["triangles"] = triangles;
}

// Returns the model with its images taken out.
Model readAndDescribe(ImportContext& context, const Path& source, const ModelRecipe& recipe, ActionContext& job) {
  const auto scans = context.shared<unity::MetaScans>();
  PreparedModel prepared = prepareModel(context.project(), source, recipe, job.files, *scans, job.report);
  const std::vector<std::string> chosen = applyMaterialFiles(context, prepared, source, recipe.hasMaterialFiles, job);
  const std::vector<std::string> privateNames = materialFileNames(prepared.model);
  removeAuthorPaths(prepared.model, job.report);
  // Other readers, the doctor and material files look at an image's bytes, so only a plain glTF model outlives an edit.
  const bool pixelsMatter =
      !isGltf(source) || recipe.fixes.changesAnything() || recipe.hasMaterialFiles || recipe.script;
  takeImages(prepared.model, separateImageUses(prepared.model, job.report), source, pixelsMatter, job);
  describeParts(prepared.model, prepared.materialNames, chosen, job.facts);
  // The meshes of a level are batched, so none can be named.
  if (recipe.settings.level) job.facts["meshes"] = Json::array();
  // A material may be named by a path of its author's, which must not ship as a file's name either.
  const std::vector<std::string> publicNames = materialFileNames(prepared.model);
  for (size_t i = 0; i < job.facts["materials"].size(); ++i) {
    if (publicNames[i] != privateNames[i]) job.facts["materials"][i]["publicName"] = publicNames[i] + ".mat.json";
  }
  for (Model& file : prepared.clipFiles) {
    removeAuthorPaths(file, job.report);
    compressClips(file, static_cast<float>(recipe.settings.tolerance));
    Json& entry = job.facts["clipFiles"].emplace_back(
        Json{{"blob", job.add(writeGlb(file, {.compress = recipe.settings.meshopt}))}});
    for (const Clip& clip : file.clips) entry["clips"].push_back(clip.name);
  }
  const Bytes whole = writeGlb(prepared.model);
  job.facts["digest"] = sha256(whole).hex();
  job.facts["bytes"] = whole.size();
  return std::move(prepared.model);
}

Model readAgain(ImportContext& context, const Asset& asset, const ReadModel& read) {
  Model model;
  Report toldBefore;
  Json facts = Json::object();
  // These files are the asset's dependencies, but must not become those of its levels.
  context.withFiles([&](Files& files) {
    ActionContext job{files, toldBefore, facts, [](ByteView) { return size_t{0}; }};
    model = readAndDescribe(context, asset.file, read.recipe, job);
  });
  if (facts["digest"] == read.record.facts->at("digest")) return model;
  throw sourceChangedError();
}

void bakeGameLevel(Model model, const ModelSettings& settings, ActionContext& job) {
  const BakedLevel level = bakeLevel(std::move(model), settings, job.report);
  GltfWriteOptions format{.compress = settings.meshopt, .meshoptKhr = settings.meshoptKhr};
  Json& facts = job.facts["level"] = {{"drawCalls", level.drawCalls},
                                      {"colliders", level.colliders},
                                      {"details", Json::array()},
                                      {"props", Json::object()}};
  for (const Model& detail : level.details) facts["details"].push_back(job.add(writeGlb(detail, format)));
  format.separateMeshes = level.props;
  format.storeBuffer = [&](ByteView bytes) {
    const std::string path = "props/" + sha256(bytes).hex(16) + ".bin";
    facts["props"][path] = job.add(bytes);
    return path;
  };
  const size_t blob = job.add(writeGlb(level.model, format));
  job.facts["levels"].push_back({{"blob", blob},
                                 {"triangles", level.triangles},
                                 {"ratio", 1},
                                 {"error", 0},
                                 {"distance", 0},
                                 {"stoppedBy", "ratio"}});
}

void bakeLevels(Model model, const ModelRecipe& recipe, ActionContext& job) {
  if (recipe.lightmap) unwrapLightmap(model, *recipe.lightmap, job.report);
  if (recipe.settings.level) return bakeGameLevel(std::move(model), recipe.settings, job);
  std::vector<Lod> lods = bakeLods(std::move(model), recipe.settings, job.report);
  if (recipe.settings.msftLod) lods[0].model = joinAsMsftLod(lods, job.report);
  std::vector<Bytes> files(lods.size());
  parallelFor(lods.size(), [&](size_t i) { files[i] = writeGlb(lods[i].model, lods[i].format); });
  for (size_t i = 0; i < lods.size(); ++i) {
    const size_t blob = job.add(files[i]);
    job.facts["levels"].push_back({{"blob", blob},
                                   {"triangles", lods[i].triangles},
                                   {"ratio", roundedTo(lods[i].ratio, 1e4)},
                                   {"error", shortFloat(lods[i].error)},
                                   {"distance", shortFloat(static_cast<float>(lods[i].distance))},
                                   {"stoppedBy", lods[i].stoppedBy}});
  }
}

std::vector<ModelImage> imagesOf(const Record& record, const Path& source) {
  std::vector<ModelImage> images;
  for (const Json& stored : record.facts->at("images")) {
    ModelImage& image = images.emplace_back();
    image.index = stored["index"];
    image.use = imageUseOf(stored["use"]);
    image.label = stored["label"];
    image.isKtx2 = stored["ktx2"];
    if (stored.contains("file")) image.file = (source.parent() / stored["file"].get<std::string>()).normal();
    if (stored.contains("blob")) image.blob = record.blobs.at(stored["blob"].get<size_t>());
  }
  return images;
}

}  // namespace

ReadModel runModelRead(ImportContext& context, Asset& asset, std::vector<Dependency>& looked) {
  ReadModel read;
  context.withFiles([&](Files& files) { read.recipe = modelRecipeOf(context.project(), asset, files, asset.report); });
  const Path source = asset.file;
  // Other formats may name a clip after the file, its materials are in a folder of its name, and a hook may name any
  // path.
  const std::string name = read.recipe.script                                ? asset.path
                           : isGltf(source) && !read.recipe.hasMaterialFiles ? ""
                                                                             : Path(asset.path).filename().text();
  // Without Oodle, an Unreal mesh goes without its textures.
  const bool lacksOodle = isUnrealPackage(source) && context.probe(std::string(kOodleProbe)).empty();
  Action action{sha256Of({kModelReadCode, asText(asset.content.digest.bytes), read.recipe.readingKey(), name,
                          lacksOodle ? "no oodle" : ""}),
                source, asset.content.digest, [&] { return kMemoryToRead * sourceBytesOf(asset); },
                [&](ActionContext& job) {
                  Model model = readAndDescribe(context, source, read.recipe, job);
                  read.model = keepIfRoom(std::move(model), job.facts["bytes"], context.memoryBudget());
                }};

  for (int round = 1;; ++round) {
    ActionResult result = context.run(action, &looked);
    const Json then = result.record.facts->value("imagesByGuid", Json::object());
    Json now = Json::object();
    for (const auto& item : then.items()) now[item.key()] = imageFileWithGuid(context, source, item.key());
    if (now == then) {
      read.record = asset.take(std::move(result));
      break;
    }
    if (round == kMaxGuidRounds) throw sourceChangedError();
    asset.keys.push_back(action.key);
    action.key = sha256Of({asText(action.key.bytes), toText(now)});
    read.model.reset();
  }
  read.images = imagesOf(read.record, source);
  return read;
}

Record runModelLevels(ImportContext& context, Asset& asset, ReadModel& read) {
  const std::shared_ptr<Model> kept = std::move(read.model);
  const Json& facts = *read.record.facts;
  const auto memory = [&] {
    return kMemoryToSimplify *
           std::min(facts["bytes"].get<size_t>(), read.recipe.settings.level ? SIZE_MAX : sourceBytesOf(asset));
  };
  const auto bake = [&](ActionContext& job) {
    bakeLevels(kept ? std::move(*kept) : readAgain(context, asset, read), read.recipe, job);
  };
  return asset.take(context.run(
      {sha256Of({kLevelsCode, facts.at("digest").get<std::string>(), read.recipe.levelsKey()}), {}, {}, memory, bake}));
}

}  // namespace smelt
