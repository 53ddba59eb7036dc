#include "support/toys.h"

#include <algorithm>
#include <numbers>

#include <glm/gtc/quaternion.hpp>

#include "model/hierarchy.h"
#include "model/pose.h"
#include "retarget/retarget.h"
#include "support/shapes.h"

namespace smelt::test {
namespace {

using glm::vec3;

constexpr float kAnkle = 0.08f;

std::string sided(std::string name, char side) {
  if (const size_t at = name.find(".L"); at != name.npos) name[at + 1] = side;
  return name;
}

void addBox(Primitive& skin, const ToyBone& bone, uint16_t joint) {
  const Primitive box = boxShape();
  const vec3 along = (bone.tip - bone.at) / 2.0f;
  const vec3 first =
      glm::normalize(glm::cross(along, std::abs(along.z) < 0.9f * glm::length(along) ? vec3(0, 0, 1) : vec3(0, 1, 0)));
  const vec3 second = glm::cross(glm::normalize(along), first);
  for (const uint32_t index : box.indices) skin.indices.push_back(index + static_cast<uint32_t>(skin.positions.size()));
  for (const vec3& corner : box.positions) {
    skin.positions.push_back(bone.at + along * (corner.z + 1) + bone.radius * (corner.x * first + corner.y * second));
    skin.influences[0].joints.emplace_back(joint, 0, 0, 0);
    skin.influences[0].weights.emplace_back(1, 0, 0, 0);
  }
}

void addArm(std::vector<ToyBone>& bones, const Build& build, const std::string& chest, float height) {
  const auto at = [&](float out, float forward = 0) {
    return vec3(0.18f, height, 0) +
           turn(-build.armDroop, {0, 0, 1}) * turn(build.palmRoll, {1, 0, 0}) * vec3(out, 0, forward);
  };
  bones.insert(bones.end(), {{"collar.L", chest, {0.04f, height, 0}, at(0), 0.04f},
                             {"arm.L", "collar.L", at(0), at(0.28f), 0.04f},
                             {"fore.L", "arm.L", at(0.28f), at(0.42f), 0.035f},
                             {"helper.L", "fore.L", at(0.42f), at(0.54f), 0.03f},
                             {"palm.L", "fore.L", at(0.54f), at(0.62f), 0.03f}});
  for (int finger = 0; finger < 5; ++finger) {
    std::string parent = "palm.L";
    for (int joint = 0; joint < 4; ++joint) {
      const float out = (finger == 0 ? 0.56f : 0.63f) + 0.025f * static_cast<float>(joint);
      const float forward = 0.05f - 0.02f * static_cast<float>(finger);
      bones.push_back({"f" + std::to_string(finger) + std::to_string(joint) + ".L", parent, at(out, forward),
                       at(out + 0.025f, forward), joint < 3 ? 0.008f : 0});
      parent = bones.back().name;
    }
  }
}

void addKey(Clip& clip, NodeId node, float time, const Transform& local) {
  for (const auto property : {Track::Property::Translation, Track::Property::Rotation}) {
    auto track = std::ranges::find_if(
        clip.tracks, [&](const Track& each) { return each.node == node && each.property == property; });
    if (track == clip.tracks.end()) track = clip.tracks.insert(track, {{}, node, property, Interpolation::Linear});
    const bool moves = property == Track::Property::Translation;
    const float* values = moves ? &local.translation.x : &local.rotation.x;
    track->times.push_back(time);
    track->values.insert(track->values.end(), values, values + (moves ? 3 : 4));
  }
}

}  // namespace

Model toyOf(const std::vector<ToyBone>& bones) {
  Model model;
  const NodeId armature = hang(model, "Armature");
  Primitive flesh;
  flesh.influences.resize(1);
  Skin skin;
  for (const ToyBone& given : bones) {
    for (const char side : std::string_view(sided(given.name, 'R') != given.name ? "LR" : "L")) {
      const vec3 mirror(side == 'L' ? 1 : -1, 1, 1);
      const ToyBone bone{sided(given.name, side), sided(given.parent, side), given.at * mirror, given.tip * mirror,
                         given.radius};
      const std::string parent = bone.parent.empty() ? "Armature" : bone.parent;
      if (bone.radius > 0) addBox(flesh, bone, static_cast<uint16_t>(skin.joints.size()));
      skin.joints.push_back(hang(model, bone.name, nodeNamed(model, parent), {bone.at - whereIs(model, parent)}));
      skin.inverseBinds.push_back(toMatrix({-bone.at}));
    }
  }
  Node& body = model.nodes[hang(model, "Skin", armature)];
  body.mesh = model.meshes.add({{}, {flesh}});
  body.skin = model.skins.add(skin);
  return model;
}

std::vector<ToyBone> personBones(const Build& build) {
  const float hip = build.leg;
  const vec3 knee(0.1f, (hip + kAnkle) / 2, 0);
  std::vector<ToyBone> bones;
  if (build.hasRoot) bones.push_back({"base", ""});
  bones.push_back({"pelvis", build.hasRoot ? "base" : "", {0, hip + 0.05f, 0}, {0, hip + 0.15f, 0}, 0.12f});
  for (int i = 0; i < build.spine; ++i) {
    const auto at = [&](int joint) {
      return vec3(0, hip + 0.15f + 0.4f * static_cast<float>(joint) / static_cast<float>(build.spine), 0);
    };
    bones.push_back({"back" + std::to_string(i), bones.back().name, at(i), at(i + 1), 0.12f});
  }
  const std::string chest = bones.back().name;
  bones.insert(bones.end(), {{"nape", chest, {0, hip + 0.55f, 0}, {0, hip + 0.63f, 0}, 0.04f},
                             {"skull", "nape", {0, hip + 0.63f, 0}, {0, hip + 0.85f, 0}, 0.1f},
                             {"femur.L", "pelvis", {0.1f, hip, 0}, knee, 0.06f},
                             {"shin.L", "femur.L", knee, {0.1f, kAnkle, 0}, 0.04f},
                             {"ankle.L", build.looseFeet ? "base" : "shin.L", {0.1f, kAnkle, 0}, {0.1f, 0, 0}, 0.04f},
                             {"ball.L", "ankle.L", {0.1f, 0.02f, 0.1f}, {0.1f, 0.02f, 0.18f}, 0.02f}});
  addArm(bones, build, chest, hip + 0.5f);
  return bones;
}

Model toyBeast(float frontLeg, float hindLeg, int spine) {
  const auto along = [&](float share) { return vec3(0, glm::mix(hindLeg, frontLeg, share) + 0.05f, share); };
  std::vector<ToyBone> bones;
  for (int i = 0; i <= spine; ++i) {
    const float step = 1 / static_cast<float>(spine);
    bones.push_back({"back" + std::to_string(i), i ? bones.back().name : "", along(step * static_cast<float>(i)),
                     along(step * static_cast<float>(i) + (i < spine ? step : 0.1f)), 0.1f});
  }
  const std::string chest = bones.back().name;
  const vec3 skull = along(1.3f) + vec3(0, 0.2f, 0);
  bones.insert(bones.end(), {{"nape", chest, along(1.1f), skull, 0.06f},
                             {"skull", "nape", skull, skull + vec3(0, 0, 0.3f), 0.1f},
                             {"chin", "skull", skull + vec3(0, -0.12f, 0.05f), skull + vec3(0, -0.12f, 0.3f), 0.02f},
                             {"lug.L", "skull", skull + vec3(0.07f, 0.1f, 0), skull + vec3(0.07f, 0.22f, 0), 0.02f},
                             {"whip0", "back0", along(-0.1f), along(-0.3f), 0.02f},
                             {"whip1", "whip0", along(-0.3f), along(-0.5f), 0.02f}});
  for (const auto& [end, hub, height, z] :
       {std::tuple("front", chest, frontLeg, 1.0f), std::tuple("hind", std::string("back0"), hindLeg, 0.0f)}) {
    const std::string name = end;
    const vec3 knee(0.12f, height / 2, z + (z > 0 ? -0.2f : 0.2f) * height);
    bones.insert(bones.end(), {{name + "0.L", hub, {0.12f, height, z}, knee, 0.04f},
                               {name + "1.L", name + "0.L", knee, {0.12f, 0.06f, z}, 0.02f},
                               {name + "2.L", name + "1.L", {0.12f, 0.03f, z}, {0.12f, 0.03f, z + 0.1f}, 0.03f}});
  }
  return toyOf(bones);
}

void addPose(Model& model, const std::vector<std::pair<std::string, glm::quat>>& turns) {
  Clip clip{{"pose"}};
  for (const auto& [bone, rotation] : turns)
    clip.tracks.push_back(turnTrack(nodeNamed(model, bone), {1, 0, 0, 0}, rotation));
  model.clips.add(clip);
}

void addWalk(Model& model) {
  constexpr float kStride = 0.72f;
  constexpr float kHip = 0.84f;
  const float bone = (Build().leg - kAnkle) / 2;
  Clip clip{{"walk"}};
  const auto key = [&](const std::string& name, float time, const glm::quat& rotation, const vec3& shift = vec3(0)) {
    const NodeId id = nodeNamed(model, name);
    addKey(clip, id, time, {model.nodes[id].local.translation + shift, rotation});
  };
  for (int frame = 0; frame <= 30; ++frame) {
    const float time = static_cast<float>(frame) / 30;
    key("pelvis", time, {1, 0, 0, 0}, {0, kHip - Build().leg, kStride * time});
    for (const std::string side : {".L", ".R"}) {
      const float phase = std::fmod(time + (side == ".L" ? 0 : 0.5f), 1.0f);
      const float swing = std::max(0.0f, phase - 0.6f) / 0.4f;
      const float ahead = kStride * (0.3f - phase + glm::smoothstep(0.0f, 1.0f, swing));
      const float down = kHip - kAnkle - 0.15f * std::sin(std::numbers::pi_v<float> * swing);
      const float bend = glm::degrees(std::acos(std::hypot(ahead, down) / (2 * bone)));
      const float thigh = -glm::degrees(std::atan2(ahead, down)) - bend;
      key("femur" + side, time, turn(thigh, {1, 0, 0}));
      key("shin" + side, time, turn(2 * bend, {1, 0, 0}));
      key("ankle" + side, time, turn(-thigh - 2 * bend, {1, 0, 0}));
      key("arm" + side, time, turn(100 * ahead, {1, 0, 0}) * turn(side == ".L" ? -70 : 70, {0, 0, 1}));
    }
  }
  model.clips.add(clip);
}

Model retargeted(Model target, const Model& donor, RetargetSettings settings) {
  settings.epsilon = 0;
  Files files;
  unity::MetaScans scans;
  Report report;
  addRetargetedClips(target, std::vector<Donor>{{"donor", donor}}, settings, {{}, files, scans}, report);
  return target;
}

glm::quat turnOf(const Model& model, std::string_view bone, float time) {
  const uint32_t node = nodeNamed(model, bone).index;
  const glm::mat4 now = worldMatrices(model, poseAt(model, model.clips.back(), time))[node];
  return glm::quat_cast(glm::mat3(now * glm::inverse(restMatrices(model)[node])));
}

float degreesApart(const glm::quat& a, const glm::quat& b) { return glm::degrees(angleBetween(a, b)); }

}  // namespace smelt::test
