#include <cmath>
#include <random>

#include <glm/gtc/quaternion.hpp>

#include "model/bone_names.h"
#include "model/bounds.h"
#include "model/hierarchy.h"
#include "model/key_reduction.h"
#include "model/skinning.h"
#include "support/rigs.h"

namespace smelt::test {
namespace {

constexpr glm::vec3 kZ(0, 0, 1);

TEST(Posing, TracksInterpolateAsTheySayAndHoldTheirEnds) {
  Model model;
  Track& track = model.clips.emplace_back().tracks.emplace_back(moveTrack(hang(model, "a"), {0, 0, 0}, {8, 0, 0}));
  EXPECT_EQ(whereIs(model, "a", 0.25f).x, 2);
  EXPECT_EQ(whereIs(model, "a", -1).x, 0);
  EXPECT_EQ(whereIs(model, "a", 5).x, 8);
  track.interpolation = Interpolation::Step;
  EXPECT_EQ(whereIs(model, "a", 0.99f).x, 0);
  // x = t cubed, from 0 to 2 s.
  track.interpolation = Interpolation::CubicSpline;
  track.times = {0, 2};
  track.values = {9, 9, 9, 0, 0, 0, 0, 0, 0, 12, 0, 0, 8, 0, 0, 9, 9, 9};
  EXPECT_TRUE(isNear(whereIs(model, "a", 1.5f), {3.375, 0, 0}));
}

TEST(Posing, RotationsTakeTheShortWay) {
  Model model = twoBoneRig();
  model.clips.add({{}, {turnTrack(nodeNamed(model, "Hips"), turn(0, kZ), -turn(120, kZ))}});
  EXPECT_TRUE(isNear(whereIs(model, "Spine", 0.75f), {-1, 1, 0}));
}

TEST(Posing, ASkinIgnoresItsNodeAndMorphsComeFirst) {
  Model model = twoBoneRig();
  model.nodes[nodeNamed(model, "Body")].local.scale = glm::vec3(100);
  model.nodes[nodeNamed(model, "Spine")].local.rotation = turn(90, kZ);
  model.meshes[0].primitives[0].targets = {{std::vector<glm::vec3>(4, {0, 2, 0})}};
  model.meshes[0].weights = {0.5f};
  EXPECT_TRUE(isNear(worldBounds(model).centre(), {-2, 2, 0}));
  EXPECT_TRUE(isNear(worldBounds(model).size(), {1, 1, 0}));
}

TEST(Posing, NormalsStaySquareToAStretchedSurface) {
  Primitive slope{.positions = {{0, 0, 0}}, .normals = {glm::normalize(glm::vec3(1, 1, 0))}};
  const PosedVertices posed = poseVertices(slope, {}, {}, toMatrix({.scale = {-2, 1, 1}}), WithNormals::Yes);
  EXPECT_TRUE(isNear(posed.normals[0], glm::normalize(glm::vec3(-0.5, 1, 0))));
  EXPECT_TRUE(posed.mirrored);
}

TEST(Posing, EachGpuInstanceCounts) {
  Model model;
  addSquare(model, hang(model, "grass"));
  model.nodes[0].instances = {{"TRANSLATION", 3, {0, 0, 0, 9, 0, 0}}};
  EXPECT_TRUE(isNear(worldBounds(model).size(), {10, 1, 0}));
}

TEST(Posing, TheBindPoseComesFromTheSkinAndNotTheNodes) {
  Model model = twoBoneRig();
  model.nodes[nodeNamed(model, "Spine")].local = {{3, 0, 0}, turn(90, kZ)};
  EXPECT_TRUE(isNear(worldBounds(model, bindPose(model), shownNodes(model)).centre(), {0, 3, 0}));
}

TEST(BoneNames, ExactWinsThenBareThenAJointOverItsPlainTwin) {
  Model model = twoBoneRig();
  model.nodes[0].name = "Spine";
  const NodeId exact = hang(model, "rig:Hips");
  const BoneNames names(model);
  EXPECT_EQ(names.find("rig:Hips"), exact);
  EXPECT_EQ(names.find("Armature|other:Hips"), model.skins[0].joints[0]);
  EXPECT_EQ(names.find("Spine"), model.skins[0].joints[1]);
  EXPECT_FALSE(names.find("Tail"));
  ASSERT_EQ(duplicateNames(model).size(), 1);
  EXPECT_TRUE(duplicateNames(model)[0].shadowsJoint);
}

TEST(KeyReduction, NoVertexStraysPastTheErrorAtTheEndOfAScaledChain) {
  std::mt19937 random(5);
  for (int round = 0; round < 8; ++round) {
    Model model;
    Clip& clip = model.clips.emplace_back();
    NodeId bone = hang(model, "root", {}, {.scale = glm::vec3(round % 2 ? 100 : 0.01f)});
    for (int link = 0; link < 6; ++link) {
      bone = hang(model, "link", bone, {{0, 1, 0}});
      Track& track = clip.tracks.emplace_back(Track{{}, bone, Track::Property::Rotation});
      const float speed = static_cast<float>(1 + random() % 20) / 1000;
      for (int frame = 0; frame < 300; ++frame) {
        const glm::quat key = turn(20 * std::sin(static_cast<float>(frame) * speed), kZ);
        track.times.push_back(static_cast<float>(frame) / 30);
        track.values.insert(track.values.end(), {key.x, key.y, key.z, key.w});
      }
    }
    addSquare(model, bone);
    Model reduced = model;
    reduceKeys(reduced, {.relativeError = 0.005f});

    const float allowed = 0.005f * worldBounds(model).diagonal();
    for (const float time : clip.tracks[0].times) {
      const auto corner = [&](const Model& m) {
        return worldMatrices(m, poseAt(m, m.clips[0], time)).back() * glm::vec4(0.5, 0.5, 0, 1);
      };
      ASSERT_TRUE(isNear(corner(reduced), corner(model), allowed)) << round;
    }
    for (const Track& track : reduced.clips[0].tracks) EXPECT_LT(track.times.size(), 150);
  }
}

}  // namespace
}  // namespace smelt::test
