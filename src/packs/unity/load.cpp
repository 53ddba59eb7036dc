#include "packs/unity/load.h"

#include <algorithm>

#include <fmt/core.h>

#include "core/text.h"
#include "model/prune.h"
#include "packs/unity/level.h"
#include "packs/unity/match_materials.h"
#include "packs/unity/materials.h"

namespace smelt::unity {
namespace {

// Returns whether any primitive keeps the model's own material.
bool replaceMaterials(ModelAsset& asset, const PackOptions& options, Assets& assets) {
  Model& model = asset.model;
  MaterialMatcher matcher(asset, assets, options.materials);
  MaterialMaker maker(assets, model);
  std::vector<std::string> lines;
  bool keeps = false;
  bool replaces = false;
  for (size_t mesh = 0; mesh < model.meshes.size(); ++mesh) {
    for (size_t slot = 0; slot < model.meshes[mesh].primitives.size(); ++slot) {
      Primitive& primitive = model.meshes[mesh].primitives[slot];
      if (!primitive.material) continue;
      const std::string name = model.materials[primitive.material].name;
      std::optional<MaterialChoice> choice = matcher.remapped(primitive.material);
      if (!choice) choice = matcher.linked(MeshId(mesh), slot);
      if (!choice) choice = matcher.guessed(primitive.material);
      const MaterialId made = choice ? maker.add(choice->file, name) : MaterialId();
      if (made) maker.assign(made, primitive);
      (made ? replaces : keeps) = true;
      const std::string line =
          made ? fmt::format("\"{}\" took {} ({})", name, assets.relative(choice->file), choice->reason)
               : fmt::format("\"{}\" stays the model's own ({})", name,
                             choice ? "its .mat cannot be read" : "no .mat matches");
      if (!std::ranges::count(lines, line)) lines.push_back(line);
    }
  }
  if (replaces || matcher.sawCandidates()) assets.report().note("unity.materials", listNames(lines, lines.size()));
  if (replaces) pruneUnused(model, assets.report());
  return keeps;
}

}  // namespace

Settings declare(PackOptions& options) {
  return {
      {.name = "enabled",
       .flag = "--no-unity",
       .field = &options.enabled,
       .help = "Read the .mat and .meta files of a Unity pack"},
      {.name = "materials",
       .flag = "--unity-mats DIR",
       .field = &options.materials,
       .help = "Where the .mat files are [near the model]"},
      {.name = "index",
       .flag = "--unity-index FILE",
       .field = &options.index,
       .help = "The table of GUIDs [the unity-index.txt above the model]"},
      {.name = "scale",
       .flag = "--no-unity-scale",
       .field = &options.scales,
       .help = "Scale a model as its .meta says; without this it still takes the pack's materials"},
  };
}

Model readPackModel(const Path& path, const FbxOptions& fbx, const PackOptions& options, Assets& assets) {
  if (options.materials && assets.files().withExtension(*options.materials, ".mat").empty() &&
      assets.files().withExtension(*options.materials, ".prefab").empty() &&
      assets.files().subfolders(*options.materials).empty())
    throw Error("unity.no-materials",
                fmt::format("its folder of materials, {}, is missing or holds none", *options.materials));
  ModelAsset asset = importModel(path, fbx, obj::Parts::ObjectsAndGroups, assets, options.scales);
  Report& report = assets.report();
  if (asset.meta.scale != 1)
    report.note("unity.scale", fmt::format("scaled by {}, as its .meta says", asset.meta.scale));
  if (!asset.meta.useFileScale) report.note("unity.scale", "took the file's unit as a metre, as its .meta says");
  if (!asset.meta.clips.empty()) report.note("unity.clips", "cut its clips to the ranges of its .meta");
  if (!fbx.clipsOnly && !asset.meta.guid.empty()) numberParts(asset);
  const bool keepsOwn = fbx.clipsOnly || replaceMaterials(asset, options, assets) || asset.model.meshes.empty();
  for (const Message& message : asset.remarks.messages()) {
    if (keepsOwn || !concernsMaterials(message)) report.add(message);
  }
  assets.reportMissing();
  return std::move(asset.model);
}

Model readPrefab(const PackOptions& options, Assets& assets, bool forGame) {
  PrefabLibrary library(assets);
  Prefab prefab = library.read(assets.source());
  if (extensionOf(assets.source()) == ".prefab") {
    if (prefab.root >= prefab.objects.size()) throw Error("unity.no-root", "has no root object");
    // Where the root stood when the prefab was made, and whether it was shown, is set anew by every instance.
    prefab.objects[prefab.root].position = glm::vec3(0);
    prefab.objects[prefab.root].active = true;
    prefab.objects[prefab.root].editorOnly = false;
  }
  const Level level = placeObjects(std::move(prefab), {}, assets.report());
  if (forGame && level.inactive > 0)
    assets.report().note("unity.inactive", fmt::format("left out {} objects that are switched off", level.inactive));
  Model model = modelOf(level, library, assets, options.materials, forGame ? Purpose::Game : Purpose::Looks);
  assets.reportMissing();
  return model;
}

}  // namespace smelt::unity
