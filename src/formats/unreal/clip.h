#pragma once

#include <string>
#include <vector>

#include "core/report.h"
#include "formats/unreal/skeleton.h"

namespace smelt::unreal {

/// Local transforms in Unreal's space, from frame 0 on. The last of each list holds for the rest of the clip.
struct BoneKeys {
  std::string bone;
  std::vector<glm::vec3> positions;
  std::vector<glm::vec4> rotations;
  std::vector<glm::vec3> scales;
};

struct Motion {
  double fps = 30;
  size_t keys = 1;  // one more than the frames
  std::vector<BoneKeys> bones;
};

struct ClipEvent {
  std::string kind;  // "marker" or "notify"
  std::string name;
  float time = 0;
  float duration = 0;
};

/// What an AnimSequence says of itself.
struct ClipInfo {
  std::string name;
  float seconds = 0;
  float rateScale = 1;
  bool rootMotion = false;
  bool stepped = false;
  std::string additive;  // "LocalSpaceBase", "RotationOffsetMeshSpace", or empty
  size_t curves = 0;
  std::vector<ClipEvent> events;  // by time
};

/// The class that holds a clip's motion: "AnimDataModel", "AnimationSequencerDataModel", or empty.
std::string_view dataModelOf(const Package& package);

ClipInfo readClipInfo(const Package& package);

/// From either data model, or from the clip itself in Unreal 4.
Motion readMotion(const Package& package);

/// For the nodes of toModel(bones). What glTF has no field for goes into the clip's `extras.unreal`.
Clip toClip(const ClipInfo& info, const Motion& motion, std::span<const Bone> bones, Report& report);

}  // namespace smelt::unreal
