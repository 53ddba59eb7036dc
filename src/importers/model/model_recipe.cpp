#include "importers/model/model_recipe.h"

#include <fmt/core.h>

#include "config/guid.h"
#include "core/json.h"
#include "core/text.h"
#include "doctor/validity.h"
#include "importers/model/material_file.h"
#include "importers/model/model_parts.h"
#include "importers/model/unity_importer.h"
#include "model/merge_equal.h"
#include "model/prune.h"
#include "packs/unity/load_source.h"
#include "packs/unreal/load.h"
#include "retarget/add_clips.h"
#include "retarget/clip_files.h"
#include "retarget/edit_clips.h"
#include "retarget/even_scale.h"
#include "retarget/retarget.h"

namespace smelt {
namespace {

// Rides on a material until merging is over, and keeps it from merging with any other.
constexpr std::string_view kOverrideMark = "override";

// Parts are found by the model's name, so those that a rename left behind would be ignored, edits and all.
void rejectPartsLeftBehind(const Project& project, const Source& asset, Files& files) {
  if (!asset.sidecar || !asset.sidecar->contains("generated")) return;
  for (const Json& path : asset.sidecar->at("generated").flatten()) {
    const Path file = project.source / Path(path.is_string() ? path.get<std::string>() : "").withoutRoot();
    const Path folder = file.parent();
    const Path kind = folder.parent().filename();
    if ((kind != "materials" && kind != "meshes") || folder == partFolder(asset.file, kind.c_str()) ||
        !files.exists(file))
      continue;
    const Json part = parseDocument(*files.read(file), kPartVersion);
    if (part.value("id", Json()) != deriveGuid(asset.guid, file.filename().text())) continue;
    throw Error("import.parts-left-behind", "was renamed or moved without the parts that `smelt import` wrote",
                fmt::format("Move {} to {}, and its folders under materials, meshes and textures alike.",
                            folder.relativeTo(project.source).text(), partFolder(asset.name(), kind.c_str()).text()));
  }
}

// A path that starts with a slash is from the source folder, so that one rule serves characters at any depth.
RetargetSettings retargetSettingsOf(const Source& asset) {
  RetargetSettings settings;
  asset.settings.apply("retarget", declare(settings));
  const Path self = asset.path;
  for (std::string* path : settings.paths()) {
    *path = withForwardSlashes(*path);
    *path = (self.parent() / *path).normal().relativeTo(self.parent());
  }
  // Such a rule may match the library too.
  std::erase(settings.from, self.filename().text());
  return settings;
}

Script loadScript(const Project& project, const std::string& id, Files& files) {
  const std::string& name = project.postprocessors.at(id).file;
  if (extensionOf(name) != ".lua") {
    throw Error("script.not-lua", fmt::format("its postprocessor \"{}\" is \"{}\", and smelt runs only Lua", id, name),
                "Write it as a .lua file, and declare that in smelt.json.");
  }
  const std::optional<Path> file = files.find(project.root, name);
  if (!file)
    throw Error("script.missing",
                fmt::format("its postprocessor \"{}\" is \"{}\", which is not in the project", id, name));
  return {name, std::string(asText(*files.read(*file)))};
}

// Clips that ship apart are made on the skeleton alone, so that they come out the same for every character on it.
void prepareClips(Model& model, const ModelRecipe& recipe, const DonorSource& library, Report& report) {
  const bool isShared = recipe.clips.ship != "embedded" && !model.skins.empty();
  std::vector<Donor> donors;
  if (!recipe.retarget.from.empty()) {
    donors = loadDonors(model, recipe.retarget, library, report);
    evenOutScales(model, recipe.retarget.fps, report);  // so that the model and its bare skeleton stay alike
  }
  Model bare = isShared ? bareSkeletonOf(model) : Model();
  Model& rig = isShared ? bare : model;
  if (!donors.empty()) {
    for (const RetargetedClip& added : addRetargetedClips(rig, donors, recipe.retarget, library, report)) {
      if (recipe.clips.ship == "library") markAsLibraryClip(rig.clips[added.clip]);
    }
  }
  editClips(rig, recipe.clips, report);
  if (isShared) model.clips = std::move(bare.clips);
}

}  // namespace

std::string ModelRecipe::readingKey() {
  return toText(Json::array({valuesOf(declare(fixes)), valuesOf(declare(unity)),
                             retarget.from.empty() ? Json() : valuesOf(declare(retarget)), recipeVersion,
                             script ? script->name : "", script ? sha256(asBytes(script->text)).hex() : "",
                             hasMaterialFiles, settings.level, encoding, valuesOf(declare(clips)),
                             clips.ship == "embedded" ? Json() : valuesOf(declarePacking(settings))}));
}

std::string ModelRecipe::levelsKey() {
  FixOptions unwrapping{.lightmapUv = lightmap.has_value(), .lightmap = lightmap.value_or(LightmapOptions())};
  return toText(Json::array({valuesOf(declare(settings)), valuesOf(declare(unwrapping))}));
}

ModelRecipe modelRecipeOf(const Project& project, const Source& asset, Files& files, Report& report) {
  rejectPartsLeftBehind(project, asset, files);
  ModelRecipe recipe;
  const Path materials = partFolder(asset.file, "materials");
  for (const FolderEntry& entry : files.namesakes(materials.parent(), {materials.filename()}))
    recipe.hasMaterialFiles |= entry.isFolder && isFolder(materials);
  asset.settings.apply("model", declare(recipe.settings));
  recipe.settings.level |= isUnityLevelName(extensionOf(asset.file)) || isUnrealMap(asset.file);
  asset.settings.apply("doctor", declare(recipe.fixes));
  if (std::exchange(recipe.fixes.lightmapUv, false)) recipe.lightmap = std::exchange(recipe.fixes.lightmap, {});
  asset.settings.apply("unity", declare(recipe.unity));
  asset.settings.apply("", declareEncoding(recipe.encoding));
  recipe.retarget = retargetSettingsOf(asset);
  asset.settings.apply("clips", declare(recipe.clips));
  std::string id = "none";
  asset.settings.apply("", declarePostprocessor(id));
  if (project.postprocessors.contains(id)) {
    recipe.script = loadScript(project, id, files);
    recipe.recipeVersion = project.postprocessors.at(id).recipeVersion;
  } else if (id != "none") {
    std::vector<std::string> ids;
    for (const auto& [declared, postprocessor] : project.postprocessors) ids.push_back(declared);
    report.warn("script.undeclared",
                fmt::format("the postprocessor \"{}\" is not declared in smelt.json, and changes nothing", id),
                didYouMean(id, ids));
  }
  return recipe;
}

PreparedModel prepareModel(const Project& project, const Path& source, const ModelRecipe& recipe, Files& files,
                           unity::MetaScans& scans, Report& report) {
  SourceOptions options{.unity = recipe.unity, .asLevel = recipe.settings.level};
  for (std::optional<std::string>* path : {&options.unity.materials, &options.unity.index}) {
    if (*path) *path = (source.parent() / **path).normal();
  }
  PreparedModel prepared{loadPackSource(
      source, files, scans, report, options,
      {.unreal = {.oodle = project.oodle, .maxSize = {}, .lossless = true, .asLevel = recipe.settings.level},
       .encoding = recipe.encoding})};
  Model& model = prepared.model;
  if (extensionOf(source) == ".bvh") nameClipsAfterFile(model, source);
  prepareClips(model, recipe, {source.parent(), files, scans}, report);
  const auto mark = [](const std::string& path, Material& material) {
    material.name = Path(path).stem().stem();
    material.extensions.push_back({std::string(kOverrideMark), path});
  };
  if (recipe.script) postprocess(model, *recipe.script, mark, report);
  applyFixes(model, recipe.fixes, std::nullopt, report);
  mendToShip(model, report);
  prepared.clipFiles = takeClipFiles(model, recipe.clips.ship == "apart", report);
  pruneUnused(model, report);
  mergeEqualMaterials(model, report);

  for (Material& material : model.materials) {
    const Extension* marked = material.extension(kOverrideMark);
    const Path path = marked ? marked->json : "";
    prepared.overrides.push_back(
        !marked ? path : ((path.isAbsolute() ? project.source : source.parent()) / path.withoutRoot()).normal());
    material.removeExtension(kOverrideMark);
  }
  prepared.materialNames = materialFileNames(model);
  return prepared;
}

}  // namespace smelt
