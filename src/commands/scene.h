#pragma once

#include <optional>
#include <string>

#include "core/settings.h"
#include "doctor/fixes.h"
#include "packs/unity/level.h"
#include "packs/unreal/options.h"

namespace smelt {

struct SceneJob {
  std::string input;
  std::optional<std::string> output;
  bool force = false;
  std::optional<std::string> index;
  unity::Handedness handedness = unity::Handedness::X;
  unity::Selection selection;
  UnrealOptions unreal;
  CompressOptions textures;
};

Settings declare(SceneJob& job);

/// Writes a Unity scene or an Unreal level as a list of placed prefabs, or as one model.
void convertScene(const SceneJob& job, Report& report);

}  // namespace smelt
