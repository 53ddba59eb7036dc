#pragma once

#include "formats/unity/meta.h"
#include "packs/unity/load_source.h"
#include "retarget/settings.h"

namespace smelt {

/// A rig with the clips that were made for it.
struct Donor {
  std::string name;  // of its file, as the settings have it
  Model model;
  std::vector<std::string> givenNames;            // of its clips in their files, before generic ones were replaced
  std::vector<unity::ClipRange> unityClips = {};  // as its .meta has them, if that makes it a humanoid

  /// What the .meta says of one of the model's clips, or null.
  const unity::ClipRange* unityClipOf(const Clip& clip) const;
};

/// Where the files that the settings name are.
struct DonorSource {
  Path folder;  // empty for the working folder
  Files& files;
  unity::MetaScans& scans;
  UnrealOptions unreal = {};
};

/// Loads each donor, with the clips of `anim`. One that is only a skeleton takes `donorRig` for its rig, or else a
/// skinned file beside it or the target, if that is the same skeleton. Failing those, its rest pose is rebuilt.
std::vector<Donor> loadDonors(const Model& target, const RetargetSettings& settings, const DonorSource& source,
                              Report& report);

}  // namespace smelt
