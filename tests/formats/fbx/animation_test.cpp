#include <random>

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <glm/gtc/quaternion.hpp>

#include "formats/fbx/euler.h"
#include "formats/fbx/tangents.h"
#include "formats/fbx/text_scene.h"
#include "model/pose.h"

namespace smelt::test {
namespace {

using testing::HasSubstr;

// A box whose X follows these keys.
struct Slide : TextScene {
  Slide(const Keys& keys, double start, double stop) {
    mesh(box);
    take("slide", start, stop);
    animate(box, "Lcl Translation", "X", keys);
  }
  float xAt(float time) { return whereIs(read(), "box", time).x; }

  int box = node("box");
};

// So sharp a curve that no frame can be left out.
const Keys kEase{{{0, 0}, {1, 1000}}, kCubicFlat};

TEST(FbxClips, StartAtZeroWhereverTheTakeDoes) {
  Slide scene({{{2, 0}, {4, 10}}}, 2, 3);
  const Clip clip = scene.read().clips.at(0);
  EXPECT_EQ(clip.name, "slide");
  EXPECT_THAT(clip.tracks.at(0).times, testing::ElementsAre(0, 1));
  EXPECT_NEAR(scene.xAt(1), 5, 1e-5);
}

TEST(FbxClips, AreBakedAtTheFilesRateThirtyAtLeastUnlessTold) {
  const auto firstStep = [](const char* timeMode, std::optional<double> fps) {
    Slide scene(kEase, 0, 1);
    scene.settings += prop("TimeMode", timeMode);
    return scene.read({.fps = fps}).clips.at(0).tracks.at(0).times.at(1);
  };
  EXPECT_FLOAT_EQ(firstStep("3", {}), 1 / 60.0f);
  EXPECT_FLOAT_EQ(firstStep("11", {}), 1 / 30.0f);  // authored at 24
  EXPECT_FLOAT_EQ(firstStep("3", 10), 0.1f);
}

TEST(FbxClips, AKeyBetweenFramesIsNotCutOff) {
  EXPECT_NEAR(Slide({{{0, 0}, {0.05, 9}, {1, 0}}}, 0, 1).xAt(0.05f), 9, 1e-4);
}

TEST(FbxClips, CubicKeysEase) { EXPECT_NEAR(Slide(kEase, 0, 1).xAt(0.2f), 1000 * (3 * 0.04 - 2 * 0.008), 0.01); }

TEST(FbxClips, StepsStaySharp) {
  Slide held({{{0, 1}, {0.51, 2}, {1, 3}}, kStepped}, 0, 1);
  EXPECT_FLOAT_EQ(held.xAt(0.509f), 1);
  EXPECT_FLOAT_EQ(held.xAt(0.511f), 2);
  Slide next({{{0, 1}, {0.51, 2}, {1, 3}}, kSteppedNext}, 0, 1);
  EXPECT_FLOAT_EQ(next.xAt(0.001f), 2);
  EXPECT_FLOAT_EQ(next.xAt(0.511f), 3);
}

TEST(FbxClips, CurvesGoOnPastTheirKeysAsTheyAreTold) {
  // The keys rise from 0 to 10 between 3 s and 4 s. The samples are 1.2 s before and after them.
  for (const auto& [type, cycles, before, after] : {std::tuple{'C', -1, 0, 10},
                                                    {'R', -1, 8, 2},
                                                    {'A', -1, -12, 22},
                                                    {'M', -1, 8, 2},
                                                    {'K', -1, -12, 22},
                                                    {'R', 1, 0, 10},
                                                    {'M', 1, 10, 0},
                                                    {'A', 1, -10, 20}}) {
    const std::string rule = fmt::format("-Extrapolation: {{\nType: {}\nRepetition: {}\n}}\n", type, cycles);
    Slide scene({{{3, 0}, {4, 10}}, kLinear, "Pre" + rule + "Post" + rule}, 0, 7);
    EXPECT_NEAR(scene.xAt(1.8f), before, 1e-3) << type << cycles;
    EXPECT_NEAR(scene.xAt(5.2f), after, 1e-3) << type << cycles;
  }
}

TEST(FbxClips, LayersAddBlendReplaceOrStayMute) {
  const std::string half = prop("Weight", "50");
  for (const auto& [properties, expected] : {std::pair{half, 14},
                                             {half + prop("BlendMode", "2"), 9},
                                             {prop("BlendMode", "1"), 8},
                                             {prop("Mute", "1"), 10}}) {
    Slide scene({{{0, 0}, {1, 10}}}, 0, 1);
    scene.addLayer(properties);
    scene.animate(scene.box, "Lcl Translation", "X", {{{0, 8}}});
    EXPECT_NEAR(scene.xAt(1), expected, 1e-4) << properties;
  }
}

TEST(FbxClips, PivotsAreBakedIntoTheTracksOfTheRealNode) {
  TextScene scene;
  const int door = scene.node("door", prop("RotationPivot", "1,0,0"));
  scene.mesh(door);
  scene.take("open", 0, 1);
  scene.animate(door, "Lcl Rotation", "Z", {{{0, 0}, {1, 180}}});
  const Model model = scene.read();
  EXPECT_EQ(model.nodes.size(), 1);
  EXPECT_EQ(model.clips.at(0).tracks.size(), 2);
  EXPECT_TRUE(isNear(whereIs(model, "door", 0.5f), {1, -1, 0}, 2e-3f));
}

TEST(FbxClips, ATrackThatDrivesNoNodeIsReported) {
  Slide scene(kEase, 0, 1);
  scene.animate(scene.box, "Heat", "Heat", {{{0, 1}, {1, 0}}});
  scene.read();
  EXPECT_THAT(scene.said("fbx.unbound-track"), HasSubstr("Heat of \"box\""));
}

TEST(FbxClips, VisibilityBecomesASteppedPointerToTheNode) {
  Slide scene(kEase, 0, 1);
  scene.animate(scene.box, "Visibility", "Visibility", {{{0, 1}, {0.5, 0}}, kStepped});
  const Model model = scene.read();
  const Track& track = model.clips.at(0).tracks.back();
  EXPECT_THAT(track.target.extensions.at(0).json, HasSubstr("/nodes/0/extensions/KHR_node_visibility/visible"));
  EXPECT_EQ(track.times, (std::vector<float>{0, 0.5, 1}));
  EXPECT_EQ(track.values, (std::vector<float>{1, 0, 0}));
  EXPECT_EQ(model.nodes[0].extensions.at(0).json, R"({"visible":true})");
  EXPECT_FALSE(scene.report.has("fbx.unbound-track"));
}

TEST(FbxClips, AKeyDaysAwayCostsFewSamples) {
  Slide scene({{{0, 0}, {1, 5}, {400000, 6}}}, 0, 400000);
  EXPECT_NEAR(scene.xAt(0.5f), 2.5, 1e-4);
  EXPECT_TRUE(scene.report.has("fbx.long-take"));
}

TEST(FbxClips, Version6100KeepsItsMeshShapesAndKeysInTheModel) {
  const Model model = readFbxBytes(asBytes(R"(; FBX 6.1.0 project file
    Objects: {
      Model: "Model::flag", "Mesh" {
        Properties60: { Property: "wave", "Number", "AN",50 }
        Vertices: 0,0,0,100,0,0
          ,0,100,0
        PolygonVertexIndex: 0,1,-3
        Shape: "wave" { Indexes: 1 Vertices: 0,0,100 }
      }
      Model: "Model::Producer Top", "Camera" { }
    }
    Connections: { Connect: "OO", "Model::flag", "Model::Scene" }
    Takes: { Take: "hoist" {
      LocalTime: 0,92372316000
      Model: "Model::flag" { Channel: "Transform" { Channel: "T" {
        Channel: "X" { Default: 300 }
        Channel: "Y" { Key: 0,0,U,s,0,0,n,46186158000,100,L,92372316000,300,C,s }
      } } }
    } })"));
  EXPECT_EQ(model.nodes.size(), 1);
  EXPECT_THAT(model.meshes.at(0).weights, testing::ElementsAre(0.5f));
  EXPECT_TRUE(isNear(whereIs(model, "flag", 0.2f), {3, 0.104, 0}, 1e-3f));
  EXPECT_TRUE(isNear(whereIs(model, "flag", 1.5f), {3, 2, 0}, 1e-3f));
}

TEST(FbxTangents, FollowTheirRule) {
  using Rule = fbx::TangentRule;
  const auto middleSlope = [](float last, const Rule& rule) {
    std::vector<fbx::Key> keys{{0, 0}, {1, 4}, {4, last}};
    fbx::deriveSlopes(keys, std::vector(3, rule));
    return keys[1].out.slope;
  };
  EXPECT_FLOAT_EQ(middleSlope(10, {.kind = Rule::Kind::Auto}), 3);
  EXPECT_FLOAT_EQ(middleSlope(10, {.kind = Rule::Kind::Auto, .ignoresSpacing = true}), 2.5);
  EXPECT_FLOAT_EQ(middleSlope(10, {.kind = Rule::Kind::Auto, .outBias = 100}), 2);
  EXPECT_FLOAT_EQ(middleSlope(3, {.kind = Rule::Kind::Auto, .noOvershoot = true}), 0);
  EXPECT_FLOAT_EQ(middleSlope(4, {.kind = Rule::Kind::Auto, .flatBesideEqual = true}), 0);
  EXPECT_FLOAT_EQ(middleSlope(10, {.kind = Rule::Kind::Tcb, .tension = 0.5, .bias = 1}), 2);
}

TEST(FbxEuler, AnglesSurviveARoundTripInEveryOrder) {
  std::mt19937 random(2);
  for (int round = 0; round < 600; ++round) {
    const auto order = static_cast<fbx::RotationOrder>(round % 6);
    // Multiples of 15 degrees, so that gimbal lock comes up.
    const glm::dquat rotation = fbx::fromEuler(glm::dvec3(random() % 24, random() % 24, random() % 24) * 15.0, order);
    ASSERT_NEAR(std::abs(glm::dot(rotation, fbx::fromEuler(fbx::toEuler(rotation, order), order))), 1, 1e-9) << round;
  }
}

}  // namespace
}  // namespace smelt::test
