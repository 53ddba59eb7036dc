#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bake/model_settings.h"
#include "config/project.h"
#include "doctor/fixes.h"
#include "engine/asset.h"
#include "packs/unity/load.h"
#include "retarget/clip_settings.h"
#include "retarget/settings.h"
#include "script/postprocess.h"

/// What `build` and `import` both do to a model before they part ways.
namespace smelt {

struct ModelRecipe {
  ModelSettings settings;
  FixOptions fixes;
  unity::PackOptions unity;
  std::string encoding;
  RetargetSettings retarget;  // with paths relative to the model
  ClipSettings clips;
  std::optional<Script> script;
  int recipeVersion = 0;
  /// The one fix that is left to the levels, since it is slow, and changes nothing that other assets need to know.
  std::optional<LightmapOptions> lightmap;
  bool hasMaterialFiles = false;  // a folder of them, beside it

  /// Text that differs whenever the prepared model may, and its levels for an equal one.
  std::string readingKey();
  std::string levelsKey();
};

/// Throws if its script is declared and cannot run.
ModelRecipe modelRecipeOf(const Project& project, const Source& model, Files& files, Report& report);

struct PreparedModel {
  Model model;
  std::vector<std::string> materialNames;  // of their files, without the suffix
  std::vector<Path> overrides;             // by material: the .mat.json that a hook chose, or empty
  std::vector<Model> clipFiles;            // the clips that ship apart from it
};

/// Loads the model, adds its retargeted clips, edits its clips, runs its hooks and the doctor's fixes, prunes, and
/// merges equal materials.
PreparedModel prepareModel(const Project& project, const Path& source, const ModelRecipe& recipe, Files& files,
                           unity::MetaScans& scans, Report& report);

}  // namespace smelt
