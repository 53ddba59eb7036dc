#include "importers/model/model_importer.h"

#include <fmt/core.h>

#include "config/guid.h"
#include "core/json.h"
#include "core/text.h"
#include "engine/manifest.h"
#include "formats/gltf/link_images.h"
#include "importers/claims.h"
#include "importers/code_digests.h"
#include "importers/data/file_types.h"
#include "importers/kept_names.h"
#include "importers/model/material_file.h"
#include "importers/model/model_parts.h"
#include "importers/model/model_textures.h"
#include "importers/texture/image_settings.h"
#include "io/load_model.h"
#include "packs/unreal/load.h"

namespace smelt {
namespace {

constexpr size_t kMaxKeptLevelBytes = size_t{32} << 10;

struct ModelState {
  ReadModel read;
  ModelTextures textures;
  Record levels;
};

// From the model's own path or file.
Path placeOfPart(const Path& model, const char* kind, const Json& part) {
  return (part.contains("override") ? model.parent() / part["override"].get<std::string>()
                                    : partFolder(model, kind) / part["file"].get<std::string>())
      .normal();
}

void claimFeeders(ImportContext& context, const std::vector<Dependency>& looked) {
  for (const Dependency& dependency : looked) {
    const std::string name = toLower(dependency.path.filename().text());
    if (dependency.kind != Dependency::Kind::Content || !(fileTypeOf(name) || isUnrealPackage(name))) continue;
    if (const std::string path = context.sourcePathOf(dependency.path); !path.empty())
      addClaim(context, path, {Claim::Kind::Feeds});
  }
}

void claimParts(ImportContext& context, Asset& model, const ReadModel& read) {
  for (const char* kind : {"materials", "meshes"}) {
    for (const Json& part : read.record.facts->at(kind)) {
      const std::string path = model.links.emplace_back(placeOfPart(model.path, kind, part));
      model.innerGuids.push_back(deriveGuid(model.guid, part["file"].get<std::string>()));
      if (read.recipe.hasMaterialFiles && part.contains("fields") && !part.contains("override"))
        addClaim(context, path, {Claim::Kind::Material, {}, toText(part["fields"])});
    }
  }
}

class ModelLinker {
 public:
  ModelLinker(ImportContext& context, Asset& model)
      : context_(context), model_(model), state_(model.kept<ModelState>()), facts_(*state_.read.record.facts) {}

  void link() {
    model_.settings.apply("", declarePostprocessor(postprocessor_));
    if (postprocessor_ != "none") fields_["postprocessor"] = postprocessor_;
    state_.textures.link(context_, model_, fields_);
    if (arePartsWanted()) shipParts();
    std::vector<Output> levels = linkLevels();
    ModelSettings settings = asShipped(state_.read.recipe.settings, levels.size());
    if (settings.lodDistances.empty()) fields_["modelCache"]["lodDistances"].get_to(settings.lodDistances);
    if (state_.levels.facts->contains("level")) linkGameLevel(state_.levels.facts->at("level"), levels);
    fields_["model"] = valuesOf(declare(settings));
    if (facts_.contains("clips")) fields_["rig"]["clips"] = facts_["clips"];
    for (const Json& file : facts_.value("clipFiles", Json::array())) linkClipFile(file);
    model_.entries.push_back(makeEntry(model_.guid, model_.path, "model", levels, std::move(fields_)));
    std::ranges::copy(levels, std::back_inserter(model_.outputs));
  }

 private:
  // A scene that names a generated mesh or material by its GUID asks for the parts as much as the setting does.
  bool arePartsWanted() {
    return context_.project().shipsParts || std::ranges::any_of(model_.innerGuids, [&](const std::string& guid) {
             return context_.firstFact(referenceKey(guid)) && !context_.pathWithGuid(guid);
           });
  }

  // An editable copy among the sources ships in place of the generated file, even if it has been moved.
  std::string shipPart(const char* folder, const char* type, const Json& part, Json content) {
    std::string path = placeOfPart(model_.path, folder, part);
    if (std::optional<std::string> editable = context_.firstFact(partGuidKey(path))) return *editable;
    std::string guid = content["id"] = deriveGuid(model_.guid, part["file"].get<std::string>());
    if (context_.pathWithGuid(guid)) return guid;
    if (part.contains("publicName")) path = Path(path).parent() / part["publicName"].get<std::string>();
    content["version"] = kPartVersion;
    model_.outputs.push_back(outputOfText(path, toPrettyText(content)));
    model_.entries.push_back(makeEntry(guid, path, type, {&model_.outputs.back(), 1}, Json::object()));
    fields_["generated"][folder].push_back(path);
    return guid;
  }

  void shipParts() {
    const std::map<size_t, std::string>& textureGuids = state_.textures.guids;
    std::vector<std::string> materialGuids;
    for (const Json& material : facts_["materials"]) {
      Json content = material["fields"];
      for (const auto& slot : material["textures"].items()) {
        const auto guid = textureGuids.find(slot.value());
        if (guid != textureGuids.end()) content[slot.key()] = guid->second;
      }
      materialGuids.push_back(shipPart("materials", "material", material, std::move(content)));
    }
    for (const Json& mesh : facts_["meshes"]) {
      Json content{{"model", model_.guid}, {"mesh", mesh["mesh"]}, {"postprocessor", postprocessor_}};
      if (mesh.contains("material")) content["material"] = materialGuids.at(mesh["material"].get<size_t>());
      shipPart("meshes", "mesh", mesh, std::move(content));
    }
  }

  Output linkLevel(const Blob& blob, size_t level) const {
    const std::map<size_t, std::string>& uris = state_.textures.uris;
    Output output;
    output.path = model_.path + (level == 0 ? ".processed.glb" : fmt::format(".lod{}.glb", level));
    if (level == 0 && keepsNames(model_)) output.path = keptNameOf(context_, model_, ".glb", modelExtensions());
    output.recipe = sha256Of({kLevelsCode, asText(blob.digest.bytes), toText(uris)});
    output.make = [context = context_, blob, uris] { return linkImages(context.load(blob), uris); };
    if (const std::optional<FileContent> known = context_.contentMadeFrom(output.path, output.recipe)) {
      output.content = *known;
    } else {
      const Bytes bytes = output.make();
      output.content = {sha256(bytes), bytes.size()};
      // All models are linked before the first is written, so a large level is made again rather than kept.
      if (bytes.size() <= kMaxKeptLevelBytes) output.make = [bytes] { return bytes; };
    }
    return output;
  }

  // A prop is named by its content, so the levels of a folder share its file.
  void linkGameLevel(const Json& facts, std::vector<Output>& files) {
    Json& level = fields_["level"] = {
        {"drawCalls", facts["drawCalls"]}, {"colliders", facts["colliders"]}, {"detailPaths", Json::array()}};
    for (const Json& blob : facts["details"]) {
      files.push_back(linkLevel(state_.levels.blobs.at(blob.get<size_t>()), files.size()));
      level["detailPaths"].push_back(files.back().path);
    }
    for (const auto& prop : facts["props"].items()) {
      shipShared(Path(model_.path).parent() / prop.key(), state_.levels.blobs.at(prop.value().get<size_t>()));
    }
  }

  // It is named by its content, so all characters on one skeleton share it, wherever they are.
  void linkClipFile(const Json& facts) {
    const Blob& blob = state_.read.record.blobs.at(facts["blob"].get<size_t>());
    const std::string path = "/clips/" + blob.digest.hex(16) + ".glb";
    shipShared(path, blob);
    fields_["rig"]["clipFiles"].push_back({{"path", path}, {"clips", facts["clips"]}});
  }

  void shipShared(const std::string& path, const Blob& blob) {
    Output& output = model_.outputs.emplace_back(context_.outputOf(path, blob));
    output.isShared = true;
    model_.entries.emplace_back(makeEntry(deriveGuid(path), path, "file", {&output, 1}, Json::object())).isShared =
        true;
    model_.uses.push_back(output);
    fields_["uses"].push_back(path);
  }

  std::vector<Output> linkLevels() {
    std::vector<Output> levels;
    Json& metrics = fields_["modelCache"];
    for (const Json& level : state_.levels.facts->at("levels")) {
      const Output& output =
          levels.emplace_back(linkLevel(state_.levels.blobs.at(level["blob"].get<size_t>()), levels.size()));
      metrics["lodPaths"].push_back(output.path);
      metrics["lodBytes"].push_back(output.content.size);
      for (const auto& [list, key] : {std::pair{"triCounts", "triangles"},
                                      {"lodDistances", "distance"},
                                      {"lodRatios", "ratio"},
                                      {"lodErrors", "error"},
                                      {"lodStops", "stoppedBy"}}) {
        metrics[list].push_back(level[key]);
      }
    }
    metrics["processedPath"] = levels.at(0).path;
    model_.measures.triangles = metrics["triCounts"][0];
    return levels;
  }

  ImportContext& context_;
  Asset& model_;
  ModelState& state_;
  const Json& facts_;
  std::string postprocessor_ = "none";
  Json fields_ = Json::object();
};

}  // namespace

void readModelAsset(ImportContext& context, Asset& model) {
  ModelState& state = model.kept<ModelState>();
  std::vector<Dependency> looked;
  try {
    state.read = runModelRead(context, model, looked);
  } catch (const Error&) {
    claimFeeders(context, looked);
    throw;
  }
  claimFeeders(context, looked);
  claimParts(context, model, state.read);
  state.textures.claim(context, model, std::move(state.read.images));
}

void encodeModel(ImportContext& context, Asset& model) {
  ModelState& state = model.kept<ModelState>();
  state.levels = runModelLevels(context, model, state.read);
  state.textures.encode(context, model);
}

void linkModel(ImportContext& context, Asset& model) {
  model.kept<ModelState>().textures.awaitAssets(context);
  ModelLinker(context, model).link();
}

size_t costOfModel(Asset& model) {
  constexpr size_t kCostOfATriangle = 24;
  const std::shared_ptr<const Json>& facts = model.kept<ModelState>().read.record.facts;
  if (!facts) return 0;
  size_t cost = kCostOfATriangle * facts->at("triangles").get<size_t>();
  const int maxSize = embeddedTextureSettingsOf(model, {}).maxSize;
  for (const Json& image : facts->at("images")) {
    if (image.contains("size")) cost += costOfImage(image["size"][0], image["size"][1], maxSize);
  }
  return cost;
}

}  // namespace smelt
