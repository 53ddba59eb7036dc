#include "avatar/avatar.h"

#include <set>

#include "core/text.h"

namespace smelt::rig {
namespace {

// Of the limb bone's length: how far from its axis a twist helper may lie.
constexpr double kOnAxis = 0.08;
// A joint that bends by more degrees, and is this share of the way from both ends, does more than split a bone.
constexpr double kExtraJoint = 25;
constexpr double kLeastSegment = 0.25;

void findTwistHelpers(const Rig& rig, Avatar& avatar, Role role) {
  const NodeId bone = avatar.bones[role];
  const NodeId next = avatar.bones[role + 1];
  if (!bone || !next) return;
  const Vec axis = rig.at(next) - rig.at(bone);
  const double length = glm::length(axis);
  Chain open = rig.bodyChildren(bone);
  while (!open.empty()) {
    const NodeId id = open.back();
    open.pop_back();
    const Vec offset = rig.at(id) - rig.at(bone);
    const double along = glm::dot(offset, unit(axis));
    const bool onAxis = glm::length(across(offset, unit(axis))) < kOnAxis * length && along > -kOnAxis * length &&
                        along < (1 + kOnAxis) * length;
    if (id == next || !onAxis) continue;
    if (rig.bones[id].fleshed) avatar.twist[id] = role;
    std::ranges::copy(rig.bodyChildren(id), std::back_inserter(open));
  }
}

}  // namespace

const std::vector<std::string>& roleNames() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all{"Hips", "Spine", "Chest", "UpperChest", "Neck", "Head", "Jaw"};
    for (const std::string side : {"Left", "Right"}) {
      for (const char* limb :
           {"Eye", "Shoulder", "UpperArm", "LowerArm", "Hand", "UpperLeg", "LowerLeg", "Foot", "Toes"})
        all.push_back(side + limb);
    }
    for (const std::string side : {"Left ", "Right "}) {
      for (const char* finger : {"Thumb ", "Index ", "Middle ", "Ring ", "Little "}) {
        for (const char* phalanx : {"Proximal", "Intermediate", "Distal"}) all.push_back(side + finger + phalanx);
      }
    }
    return all;
  }();
  return names;
}

std::optional<Role> roleCalled(std::string_view name) {
  const auto key = [](std::string_view text) {
    std::string lower = toLower(text);
    std::erase(lower, ' ');
    return lower;
  };
  const auto found = std::ranges::find(roleNames(), key(name), key);
  if (found == roleNames().end()) return std::nullopt;
  return static_cast<Role>(found - roleNames().begin());
}

Chain Avatar::chain(Role first, Role last) const {
  Chain present;
  std::copy_if(&bones[first], &bones[last] + 1, std::back_inserter(present), [](NodeId id) { return bool(id); });
  return present;
}

void completeAvatar(const Rig& rig, Avatar& avatar) {
  if (!avatar.root) avatar.root = rootAbove(rig, bodyOf(rig, avatar), avatar[Trunk::Hips]);
  if (!avatar.twist.empty()) return;
  for (size_t side = 0; side < kSides; ++side) {
    for (const Limb limb : {Limb::UpperArm, Limb::LowerArm, Limb::UpperLeg, Limb::LowerLeg})
      findTwistHelpers(rig, avatar, roleOf(limb, side));
  }
}

NodeId jointBetween(const Rig& rig, NodeId upper, NodeId lower) {
  for (const NodeId id : rig.isUnder(lower, upper) ? rig.between(upper, lower) : Chain()) {
    const Vec in = rig.at(id) - rig.at(upper);
    const Vec out = rig.at(lower) - rig.at(id);
    if (std::min(glm::length(in), glm::length(out)) > kLeastSegment * glm::length(in + out) &&
        degreesBetween(in, out) > kExtraJoint)
      return id;
  }
  return {};
}

Body bodyOf(const Rig& rig, const Avatar& avatar) {
  Body body{.plan = Body::Plan::Biped, .root = avatar.root, .hips = avatar[Trunk::Hips]};
  Vec left(0);
  Vec down(0);
  double twisted = 0;
  for (const Limb limb : {Limb::UpperLeg, Limb::LowerLeg, Limb::Foot, Limb::UpperArm}) {
    if (!avatar.at(limb, 0) || !avatar.at(limb, 1)) continue;
    const Vec line = rig.at(avatar.at(limb, 0)) - rig.at(avatar.at(limb, 1));
    if (left != Vec(0)) twisted = std::max(twisted, degreesBetween(left, line));
    if (limb == Limb::UpperLeg || limb == Limb::UpperArm) left += line;
  }
  for (size_t side = 0; side < kSides; ++side) {
    Chain joints = avatar.chain(roleOf(Limb::UpperLeg, side), roleOf(Limb::Foot, side));
    if (joints.size() < 2 || !rig.isUnder(joints.back(), joints.front())) continue;
    for (size_t i = joints.size() - 1; i-- > 0;) {
      if (const NodeId hock = jointBetween(rig, joints[i], joints[i + 1]))
        joints.insert(joints.begin() + static_cast<ptrdiff_t>(i) + 1, hock);
    }
    body.legs.push_back({{}, joints, avatar.chain(roleOf(Limb::Toes, side), roleOf(Limb::Toes, side))});
    down += rig.at(joints.back()) - rig.at(joints.front());
  }
  if (body.legs.size() < kSides) body.legs.clear();
  if (avatar[Trunk::Head]) down += 2.0 * (rig.at(body.hips) - rig.at(avatar[Trunk::Head]));
  const std::array ups{kUp, kForward, -kForward};
  body.upright =
      swing(ups[indexOfBest(ups, [&](const Vec& up) { return -glm::dot(up, down) * (up == kUp ? 2 : 1); })], kUp);
  if (left != Vec(0)) body.facing = facingFor(body.upright * left, twisted < 0.5);
  return body;
}

Chain bonesOutside(const Rig& rig, const Avatar& avatar) {
  std::set<NodeId> inside;
  for (NodeId id : avatar.bones) {
    while (id && inside.insert(id).second) id = rig.bones[id].parent;
  }
  Chain outside;
  std::ranges::copy_if(rig.order, std::back_inserter(outside), [&](NodeId id) {
    return rig.bones[id].isJoint && !inside.contains(id) && !avatar.twist.contains(id);
  });
  return outside;
}

}  // namespace smelt::rig
