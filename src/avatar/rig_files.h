#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "avatar/bone_map.h"
#include "core/report.h"
#include "platform/bytes.h"

/// Avatars and bone maps as files. Bones go by name there.
namespace smelt::rig {

/// From pairs of a role's name and a bone's. Unknown roles and bones are reported and dropped; `Hips` must remain.
Avatar avatarFromNames(const Rig& rig, const std::vector<std::pair<std::string, std::string>>& names, Report& report);

/// The map that a VRM 0.x or 1.0 or a VRM animation carries, if the model is one.
std::optional<Avatar> avatarOfVrm(const Rig& rig);

Avatar readAvatar(ByteView bytes, const Rig& rig, Report& report);
std::string writeAvatar(const Rig& rig, const Avatar& avatar);

/// Throws "map.unknown-bone", with the nearest name, for a bone that its rig lacks.
BoneMap readBoneMap(ByteView bytes, const Rig& target, const Rig& donor, Report& report);
std::string writeBoneMap(const Rig& target, const Rig& donor, const BoneMap& map);

/// What the transfer block asks for, in words; empty if nothing.
std::string describe(const TransferChoices& choices);

/// The names of RootMotion's values.
const std::vector<std::string_view>& rootMotionNames();

}  // namespace smelt::rig
