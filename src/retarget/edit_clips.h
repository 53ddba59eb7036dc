#pragma once

#include <span>

#include "core/report.h"
#include "model/model.h"
#include "retarget/clip_settings.h"

namespace smelt {

/// The clips that the names and patterns choose, each once. Throws "clips.unknown" for a name that no clip has.
std::vector<ClipId> chooseClipsNamed(const Model& model, std::span<const std::string> wanted);

/// Makes the edits that the settings ask for. A clip that has marks gets them anew.
void editClips(Model& model, const ClipSettings& settings, Report& report);

}  // namespace smelt
