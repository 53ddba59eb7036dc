#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "avatar/body.h"

namespace smelt::rig {

/// "Hips", "LeftUpperArm", "Left Thumb Proximal".
const std::vector<std::string>& roleNames();
/// Whatever the letter case and spaces.
std::optional<Role> roleCalled(std::string_view name);

/// Whether a bone's bind direction is how it is built, or a pose to be undone.
enum class Align : uint8_t { Keep, Direction };
enum class RootMotion : uint8_t { Auto, Hips, Root, None };

/// What a person decided about a rig.
struct TransferChoices {
  std::map<Role, Align> align;
  std::array<double, kSides> roll{};  // degrees added to the palm's
  std::optional<RootMotion> rootMotion;
  std::optional<bool> plant;
  std::optional<bool> hands;
  std::optional<double> twist;
};

/// Which of a rig's bones plays each role.
struct Avatar {
  RoleBones bones;
  NodeId root;
  std::map<NodeId, Role> twist;  // each helper, and the limb bone that it lies on
  TransferChoices transfer;
  std::vector<std::string> notes;  // where names and shape disagreed, and which was believed
  std::vector<std::string> uncertainties;
  std::string evidence;   // "names", "shape" or "names and shape"; empty if the roles came from a file
  double confidence = 1;  // that every limb, the hips and the head are right; see confidence.h

  NodeId operator[](Trunk bone) const { return bones[roleOf(bone)]; }
  NodeId at(Limb bone, size_t side) const { return bones[roleOf(bone, side)]; }
  /// Those of the roles from `first` to `last` that have a bone.
  Chain chain(Role first, Role last) const;
};

/// Reads the avatar off the bones' names and the skeleton's shape. Throws "avatar.not-humanoid".
Avatar classifyHumanoid(const Rig& rig, const Body& body);

/// Finds the root and the twist helpers of an avatar whose bones came from elsewhere.
void completeAvatar(const Rig& rig, Avatar& avatar);

/// A real joint between two bones of a limb that has no role, such as the third of a dog-like leg; or none.
NodeId jointBetween(const Rig& rig, NodeId upper, NodeId lower);

/// The body that the avatar describes, whatever the shape alone would say.
Body bodyOf(const Rig& rig, const Avatar& avatar);

/// Joints that have no role, are no helper and lie between none that have: hair, cloth, controls, sockets.
Chain bonesOutside(const Rig& rig, const Avatar& avatar);

}  // namespace smelt::rig
