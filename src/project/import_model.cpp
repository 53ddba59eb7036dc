#include "project/import_model.h"

#include <fmt/core.h>

#include "core/json.h"
#include "core/text.h"
#include "geometry/authored_lods.h"
#include "project/build.h"
#include "project/editable_parts.h"
#include "project/guid.h"
#include "project/identify.h"
#include "project/manifest.h"
#include "recipes/load_model.h"
#include "recipes/save_model.h"

namespace smelt {
namespace {

Path resolved(const Path& path) { return std::filesystem::weakly_canonical(std::filesystem::absolute(path)); }

Path findProject(const Path& file) {
  for (Path folder : {file.parent_path(), std::filesystem::current_path()}) {
    for (; folder.has_relative_path(); folder = folder.parent_path()) {
      if (stampOf(folder / kConfigName)) return folder;
    }
  }
  return ".";
}

Asset assetAt(const Project& project, const Path& file) {
  Asset asset{"/" + toNfc(file.lexically_relative(project.source).native()), file,
              stampOf(file.native() + std::string(kSidecarSuffix)).has_value()};
  loadSettings(project, asset);
  if (asset.guid.empty()) asset.guid = deriveGuid(asset.path);
  return asset;
}

// Without -o, it replaces only the GLB that an earlier import of a file of this name made.
void copyIn(const Path& original, const Asset& asset, const Json& sidecar, bool named, Report& report) {
  const Json source = sidecar.value("source", Json());
  if (!named && stampOf(asset.file) &&
      !(source.is_string() && Path(source.get<std::string>()).filename() == original.filename())) {
    throw Error("import.exists", fmt::format("would replace {}, which did not come from it", asset.name()),
                "Name the place with -o.");
  }
  Files files;
  saveModel(loadModel(original, files, report), asset.file);
}

// Builds the model alone, which checks it and fills the cache. Figures that may differ by machine go in a file apart.
void addCacheBlocks(const Project& project, const Asset& asset, Json& sidecar, Report& report) {
  const Path output = project.cache / "import";
  Report building;
  buildProject(project.root, {.project = {.output = output}, .entries = {asset.path}}, building);
  for (const Message& message : building.messages()) {
    if (message.severity == Severity::Error) report.add(message);
  }
  if (building.failed()) return;
  const Json entry = parseJson(OldManifest(output).shipmentOf(asset.path).entries.at(0).text);
  Json local;
  for (const char* key : {"hash", "triCounts", "lodBytes"}) local["modelCache"][key] = entry["modelCache"][key];
  sidecar["modelCache"] = Json::object();
  for (const char* key : {"processedPath", "lodPaths", "lodDistances"})
    sidecar["modelCache"][key] = entry["modelCache"][key];
  if (entry.contains("rig") && (!sidecar.contains("rig") || sidecar["rig"].is_object()))
    sidecar["rig"]["clips"] = entry["rig"]["clips"];
  writeFile(asset.file + ".meta.local.json", asBytes(toPrettyText(local)));
}

void importInto(const Project& project, const Path& original, const ImportOptions& options, Report& report) {
  const bool outside = options.output || !isWithin(original, project.source);
  const Path file = !outside         ? original
                    : options.output ? resolved(*options.output)
                                     : project.source / "models" / (original.stem().native() + ".glb");
  if (outside && (!isWithin(file, project.source) || extensionOf(file) != ".glb")) {
    throw Error("usage.output", fmt::format("-o must name a .glb inside {}", project.source.native()));
  }
  Asset asset = assetAt(project, file);
  Json sidecar = asset.sidecar ? *asset.sidecar : Json::object();
  const ModelRecipe recipe = modelRecipeOf(project, asset);
  report.addMessages(asset.report);
  const auto saveSidecar = [&] { writeFile(asset.file + std::string(kSidecarSuffix), asBytes(toPrettyText(sidecar))); };
  sidecar["version"] = kSidecarVersion;
  sidecar["id"] = asset.guid;
  if (outside) {
    copyIn(original, asset, sidecar, options.output.has_value(), report);
    sidecar["source"] =
        (isWithin(original, project.root) ? original.lexically_relative(project.root) : original.filename()).native();
    saveSidecar();
  }

  Files files(project.root);
  PreparedModel prepared = prepareModel(project, file, recipe, files, report);
  takeAuthoredLods(prepared.model, report);
  report.set("path", asset.path);
  report.set("guid", asset.guid);
  const Json generated = sidecar["generated"] =
      writeEditableParts(project, asset, prepared, sidecar.value("generated", Json()), report);
  for (const char* kind : {"textures", "materials", "meshes"}) report.set(kind, generated[kind].size());
  report.set("tree", generated["prefabs"][0].get<std::string>());
  saveSidecar();
  addCacheBlocks(project, asset, sidecar, report);
  saveSidecar();
}

}  // namespace

void importModel(const Path& file, const ImportOptions& options, Report& report) {
  const Path original = resolved(file);
  const Project project = openProject(options.project ? Path(*options.project) : findProject(original), {}, report);
  Report own;
  own.attempt(file, [&] { importInto(project, original, options, own); });
  report.addMessages(own, file);
  for (const auto& [name, figure] : own.figures()) report.set(name, figure);
}

}  // namespace smelt
