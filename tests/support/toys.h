#pragma once

#include <string>
#include <vector>

#include "retarget/settings.h"
#include "support/rigs.h"

/// Skinned creatures of boxes, which face +Z and stand on Y = 0.
namespace smelt::test {

/// A box runs from `at` to `tip`, both in the world. A name with ".L" is mirrored as ".R".
struct ToyBone {
  std::string name;
  std::string parent;
  glm::vec3 at;
  glm::vec3 tip;
  float radius = 0;  // 0 for a bone without skin
};

Model toyOf(const std::vector<ToyBone>& bones);

struct Build {
  float leg = 0.9f;
  float armDroop = 0;  // degrees below a T-pose
  float palmRoll = 0;  // degrees about the arm, from palms down
  bool hasRoot = false;
  bool looseFeet = false;  // as IK targets under the root
  int spine = 2;
};

/// With five fingers that end in markers, and a twist helper on each forearm.
std::vector<ToyBone> personBones(const Build& build = {});
inline Model toyPerson(const Build& build = {}) { return toyOf(personBones(build)); }

Model toyBeast(float frontLeg, float hindLeg, int spine);

/// Adds a clip of 1 s in which each named bone turns from rest by the given rotation.
void addPose(Model& model, const std::vector<std::pair<std::string, glm::quat>>& turns);

/// Adds a looping walk of 1 s over 0.8 leg lengths to a person of the default build. A foot stands for 0.6 s: the left
/// one from 0, and the right one from 0.5 on across the seam.
void addWalk(Model& model);

/// The target with the donor's clips, and no key reduction.
Model retargeted(Model target, const Model& donor, RetargetSettings settings = {});

/// How far a bone has turned in the world from rest, at `time` of the last clip.
glm::quat turnOf(const Model& model, std::string_view bone, float time);

float degreesApart(const glm::quat& a, const glm::quat& b);

}  // namespace smelt::test
