#pragma once

#include "io/load_model.h"
#include "retarget/clip_settings.h"

/// The commands that edit and export one model's clips.
namespace smelt {

struct ClipsJob {
  std::string input;
  std::optional<std::string> output;
  bool force = false;
  std::vector<std::string> only;  // what `clips` writes, and what `mirror` and `marks` work on; empty is all
  ClipSettings settings;
  UnrealOptions unreal;
};

Settings declareClips(ClipsJob& job);
Settings declareMirror(ClipsJob& job);
Settings declareMarks(ClipsJob& job);

/// Each writes the model with its edited clips. The first writes one clip alone if the output is a .vrma.
void editClipsOfFile(const ClipsJob& job, Report& report);
void mirrorClipsOfFile(ClipsJob job, Report& report);
void markClipsOfFile(ClipsJob job, Report& report);

struct BvhJob {
  std::string input;
  std::optional<std::string> output;
  bool force = false;
  std::optional<std::string> clip;
  double fps = 30;
  UnrealOptions unreal;
};

Settings declare(BvhJob& job);
void exportBvh(const BvhJob& job, Report& report);

}  // namespace smelt
