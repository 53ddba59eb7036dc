#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bake/model_settings.h"
#include "core/settings.h"
#include "doctor/fixes.h"
#include "packs/unity/load.h"
#include "packs/unreal/options.h"

namespace smelt {

struct ConvertJob {
  std::vector<std::string> inputs;
  /// A model file, or a folder. Unset, each GLB goes beside its input.
  std::optional<std::string> output;
  bool force = false;
  std::optional<double> fps;
  std::string encoding;
  std::vector<std::string> assignedTextures;  // "material=file"

  std::vector<std::string> clips;
  std::vector<std::string> clipNames;
  std::vector<std::string> renames;  // "clipBone=modelBone"
  bool dropModelClips = false;

  std::vector<std::string> mergeSkins;
  std::vector<std::string> submodel;
  bool resolveIds = false;

  std::optional<std::string> listNodes;  // how many levels, or empty for all
  std::vector<std::string> keep;
  std::optional<std::string> split;  // the folder, or empty for `output`
  bool ground = true;

  bool optimize = false;
  ModelSettings packing;

  unity::PackOptions unity;
  FixOptions fixes;
  CompressOptions textures;
  UnrealOptions unreal;
};

Settings declare(ConvertJob& job);

/// Converts the inputs in parallel. One that fails is reported, and stops no other.
void convert(const ConvertJob& job, const Progress& progress, Report& report);

}  // namespace smelt
