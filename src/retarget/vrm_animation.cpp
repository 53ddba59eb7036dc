// A .vrma is a glTF with the extension VRMC_vrm_animation. Its rest pose must be a T, since players measure each turn
// from that, and only the hips may move.
#include "retarget/vrm_animation.h"

#include "avatar/rig_files.h"
#include "core/json.h"
#include "core/text.h"
#include "model/key_reduction.h"
#include "retarget/morph_curves.h"
#include "retarget/retargeter.h"
#include "retarget/rig_matching.h"
#include "retarget/t_pose.h"

namespace smelt {
namespace {

using rig::Limb;
using rig::Role;
using rig::roleOf;
using rig::Trunk;

// Radians.
constexpr float kVrmKeyError = 0.0002f;

constexpr std::string_view kPresetExpressions[] = {"happy", "angry",     "sad",        "relaxed", "surprised",
                                                   "aa",    "ih",        "ou",         "ee",      "oh",
                                                   "blink", "blinkLeft", "blinkRight", "neutral"};

// "leftUpperArm". VRM 1.0 counts a thumb from its metacarpal.
std::string vrmNameOf(Role role) {
  std::string name = rig::roleNames()[role];
  std::erase(name, ' ');
  name[0] = toLower(name)[0];
  if (name.ends_with("ThumbProximal")) return name.substr(0, name.find("Proximal")) + "Metacarpal";
  if (name.ends_with("ThumbIntermediate")) return name.substr(0, name.find("Intermediate")) + "Proximal";
  return name;
}

// Each role's parent has a lower number.
Role roleAbove(Role role) {
  for (size_t side = 0; side < rig::kSides; ++side) {
    if (role == roleOf(Limb::Eye, side)) return roleOf(Trunk::Head);
    if (role == roleOf(Limb::Shoulder, side)) return roleOf(Trunk::UpperChest);
    if (role == roleOf(Limb::UpperLeg, side)) return roleOf(Trunk::Hips);
    for (size_t finger = 0; finger < rig::kFingers; ++finger) {
      if (role == rig::fingerRole(side, finger, 0)) return roleOf(Limb::Hand, side);
    }
  }
  return role - 1;
}

bool isRequiredByVrm(Role role) {
  if (role < roleOf(Limb::Eye, 0)) return role == roleOf(Trunk::Spine) || role == roleOf(Trunk::Head);
  const Role left = role < roleOf(Limb::Eye, 1) ? role : role - roleOf(Limb::Eye, 1) + roleOf(Limb::Eye, 0);
  return left >= roleOf(Limb::UpperArm, 0) && left <= roleOf(Limb::Foot, 0);
}

class VrmAnimationWriter {
 public:
  VrmAnimationWriter(const rig::Stance& stance, const rig::Avatar& avatar, const Clip& clip, double fps)
      : avatar_(avatar),
        rest_(stance.bind),
        timing_(rig::timingOf(clip, fps, stance.bind.size())),
        played_(stance.play(clip, timing_.times)) {
    rig::spreadArms(stance.rig, avatar, rest_);
    out_.defaultScene = out_.scenes.add({});
    out_.clips.add({{clip.name, clip.extras}});
  }

  void addBone(Role role) {
    const NodeId bone = avatar_.bones[role];
    // The format has no tracks for eyes: they follow a gaze.
    if ((!bone && !isRequiredByVrm(role)) || role == roleOf(Limb::Eye, 0) || role == roleOf(Limb::Eye, 1)) return;
    const NodeId id = nodes_[role] = addNode("/humanoid/humanBones/" + vrmNameOf(role), vrmNameOf(role));
    Role above = role;
    while (above > 0 && !nodes_[above = roleAbove(above)]) continue;
    // A bone that the format demands and the rig lacks stands still on its parent.
    const NodeId parent = role > 0 ? sources_[above] : NodeId();
    sources_[role] = bone ? bone : parent;
    (parent ? out_.nodes[nodes_[above]].children : out_.scenes[0].roots).push_back(id);
    if (!bone) return;
    out_.nodes[id].local.translation = rest_[bone].position - (parent ? rest_[parent].position : rig::Vec(0));

    Track turns{{}, id, Track::Property::Rotation, Interpolation::Linear, {timing_.times.begin(), timing_.times.end()}};
    Track moves{{}, id, Track::Property::Translation, Interpolation::Linear, turns.times};
    glm::quat before(1, 0, 0, 0);
    for (const rig::RigPose& pose : played_) {
      const rig::Quat carried = parent ? rig::turnBetween(rest_[parent], pose[parent]) : rig::kNoTurn;
      const glm::quat turn(glm::normalize(glm::conjugate(carried) * rig::turnBetween(rest_[bone], pose[bone])));
      before = glm::dot(turn, before) < 0 ? -turn : turn;
      const glm::vec3 place = pose[bone].position;
      turns.values.insert(turns.values.end(), {before.x, before.y, before.z, before.w});
      moves.values.insert(moves.values.end(), {place.x, place.y, place.z});
    }
    reduceKeys(turns, kVrmKeyError);
    out_.clips[0].tracks.push_back(std::move(turns));
    if (!parent) out_.clips[0].tracks.push_back(std::move(moves));
  }

  // An expression's weight is the X of a node.
  void addExpression(const MorphCurve& curve) {
    const auto* preset = std::ranges::find(kPresetExpressions, toLower(curve.name), toLower);
    const bool isPreset = preset != std::end(kPresetExpressions);
    const std::string name = isPreset ? std::string(*preset) : curve.name;
    Track track = curve.keys;
    track.node = addNode(
        (Json::json_pointer(isPreset ? "/expressions/preset" : "/expressions/custom") / name).to_string(), name);
    track.property = Track::Property::Translation;
    track.values.clear();
    for (const float weight : curve.keys.values) track.values.insert(track.values.end(), {weight, 0, 0});
    out_.scenes[0].roots.push_back(track.node);
    out_.clips[0].tracks.push_back(std::move(track));
  }

  Model finish() {
    out_.extensions.push_back({"VRMC_vrm_animation", toText(json_), links_});
    return std::move(out_);
  }

 private:
  NodeId addNode(const std::string& place, const std::string& name) {
    const NodeId id = out_.nodes.add({{name}});
    json_[Json::json_pointer(place + "/node")] = id.index;
    links_.push_back({place + "/node", Kind::Node, id.index});
    return id;
  }

  const rig::Avatar& avatar_;
  rig::RigPose rest_;
  rig::Timing timing_;
  rig::Motion played_;
  Model out_;
  rig::RoleBones nodes_;    // in the file
  rig::RoleBones sources_;  // the rig's bone that each of those follows
  Json json_{{"specVersion", "1.0"}, {"expressions", {{"preset", Json::object()}, {"custom", Json::object()}}}};
  std::vector<Link> links_;
};

}  // namespace

Model toVrmAnimation(const Model& model, const Clip& clip, double fps, Report& report) {
  const rig::Rig rig(model);
  std::optional<rig::Avatar> avatar = rig::avatarOfVrm(rig);
  if (!avatar) avatar = classifyAndReport(rig, rig::findBody(rig), report);
  const rig::Body body = rig::bodyOf(rig, *avatar);
  VrmAnimationWriter writer(rig::Stance(rig, body), *avatar, clip, fps);
  for (Role role = 0; role < rig::kRoles; ++role) writer.addBone(role);
  for (const auto& [key, curve] : morphCurvesOf(model, clip)) writer.addExpression(curve);
  return writer.finish();
}

}  // namespace smelt
