#include <algorithm>
#include <map>
#include <random>

#include <glm/gtc/quaternion.hpp>

#include "bake/lods.h"
#include "formats/gltf/write.h"
#include "geometry/transform_mesh.h"
#include "geometry/weld.h"
#include "model/hierarchy.h"
#include "model/mesh.h"
#include "model/skinning.h"
#include "model/validate.h"
#include "support/rigs.h"
#include "support/shapes.h"

namespace smelt {
namespace {

// The first level, as a loader gets it.
Model downloaded(const Model& source, ModelSettings settings = {}) {
  Report report;
  settings.lodCount = 1;
  const Lod lod = bakeLods(source, settings, report)[0];
  return test::parseGltf(writeGlb(lod.model, lod.format));
}

Primitive placed(Primitive shape, const Transform& transform) {
  transformPrimitive(shape, toMatrix(transform));
  return shape;
}

std::vector<glm::vec3> worldPoints(const Model& model, const Pose& pose, NodeId node) {
  std::vector<glm::vec3> points;
  forEachPosedPrimitive(model, pose, {&node, 1}, WithNormals::No, [&](NodeId, const Primitive&, PosedVertices&& posed) {
    points.insert(points.end(), posed.positions.begin(), posed.positions.end());
  });
  return points;
}

size_t nearestTo(const glm::vec3& point, const std::vector<glm::vec3>& points) {
  return std::ranges::min_element(points, {}, [&](const glm::vec3& each) { return glm::distance(each, point); }) -
         points.begin();
}

float farthestFrom(const std::vector<glm::vec3>& wanted, const std::vector<glm::vec3>& got) {
  float farthest = 0;
  for (const glm::vec3& point : wanted) farthest = std::max(farthest, glm::distance(point, got[nearestTo(point, got)]));
  return farthest;
}

TEST(Packing, PositionsStayWithinTheToleranceInTheWorld) {
  Model model = test::modelOfShape(test::sphereShape(8));
  model.nodes[test::addShape(model, "Tiny", placed(test::sphereShape(8), {.scale = glm::vec3(0.001f)}))].local.scale =
      glm::vec3(1000);
  for (const double tolerance : {0.1, 1.0, 10.0}) {
    const Model packed = downloaded(model, {.tolerance = tolerance});
    for (const NodeId node : {NodeId(0), NodeId(1)}) {
      const float error =
          farthestFrom(worldPoints(model, restPose(model), node), worldPoints(packed, restPose(packed), node));
      EXPECT_LT(error, tolerance * 3.47 / 29000);
      EXPECT_GT(error, tolerance * 3.47 / 290000);
    }
  }
}

TEST(Packing, AMarkingStaysAboveItsYardAndABladeKeepsItsSides) {
  // The slope keeps the surfaces off the sides of their boxes.
  const glm::quat slope = test::turn(7, {0.6f, 0, 0.8f});
  Model model = test::modelOfShape(placed(test::gridShape(5), {.rotation = slope, .scale = glm::vec3(100)}));
  model.meshes[0].primitives.push_back(
      placed(test::gridShape(3), {slope * glm::vec3(41, 0.001f, 43), slope, glm::vec3(9)}));
  model.meshes[0].primitives.push_back(placed(test::boxShape(), {slope * glm::vec3(20, 2, 20), slope, {3, 0.001f, 3}}));
  const Model packed = downloaded(model);
  const auto heightsOf = [&](size_t primitive) {
    std::vector<float> heights;
    for (const glm::vec3& position : packed.meshes[0].primitives[primitive].positions)
      heights.push_back((glm::inverse(slope) * position).y);
    return heights;
  };
  for (const float height : heightsOf(1)) EXPECT_NEAR(height, 0.001f, 0.00025f);
  for (const float height : heightsOf(2)) EXPECT_NEAR(std::abs(height - 2), 0.001f, 0.0005f);
  const std::vector<glm::vec3>& yard = packed.meshes[0].primitives[0].positions;
  for (const glm::vec3 corner : {glm::vec3(40, 0, 40), {60, 0, 40}, {40, 0, 60}, {60, 0, 60}})
    EXPECT_NEAR(heightsOf(0)[nearestTo(slope * corner, yard)], 0, 0.00025f);
}

TEST(Packing, MeshesThatTouchStaySealed) {
  const Transform first{{0.3f, 0.7f, 0.1f}, test::turn(31, {0, 0.6f, 0.8f}), glm::vec3(13.7f)};
  const Transform other{{5.1f, -2.3f, 0.9f}, test::turn(77, {1, 0, 0}), glm::vec3(0.37f)};
  Model model = test::modelOfShape(placed(test::gridShape(6), first));
  Primitive next = placed(placed(test::gridShape(6), {.translation = {1, 0, 0}}), first);
  transformPrimitive(next, glm::inverse(toMatrix(other)));
  model.nodes[test::addShape(model, "Next", next)].local = other;
  std::vector<glm::vec3> border;
  for (int i = 0; i <= 6; ++i) border.emplace_back(toMatrix(first) * glm::vec4(1, 0, static_cast<float>(i) / 6, 1));
  const Model packed = downloaded(model);
  for (const NodeId node : {NodeId(0), NodeId(1)})
    EXPECT_LT(farthestFrom(border, worldPoints(packed, restPose(packed), node)), 1e-5f);
}

TEST(Packing, GlossySurfacesKeepFinerNormals) {
  for (const auto& [roughness, degrees] : {std::pair{0.8f, 0.75f}, {0.1f, 0.2f}}) {
    Model model = test::emptyModel();
    test::addShape(model, "Ball", test::sphereShape(14), model.materials.add({.roughness = roughness}));
    const Primitive ball = downloaded(model).meshes[0].primitives[0];
    float worst = 0;
    for (size_t i = 0; i < ball.vertexCount(); ++i)
      worst = std::max(worst, glm::degrees(glm::distance(ball.normals[i], glm::normalize(ball.positions[i]))));
    EXPECT_LT(worst, degrees);
    EXPECT_GT(worst, degrees / 3);
  }
}

TEST(Packing, UvsStayWithinAQuarterTexelOfATiledTexture) {
  Model model = test::emptyModel();
  Material material;
  material.baseColorMap.texture = test::addTexture(model, test::patternPng(4, 1));
  material.baseColorMap.transform = UvTransform{.scale = {8, 8}};
  test::addShape(model, "Floor", test::gridShape(7), model.materials.add(material));
  test::addShape(model, "Bare", test::gridShape(7));
  const Model packed = downloaded(model, {.dropUnusedUvs = true});
  for (const glm::vec2& uv : packed.meshes[0].primitives[0].uvs.at(0))
    EXPECT_NEAR(uv.x * 8 * 4096, std::round(uv.x * 7) / 7 * 8 * 4096, 0.26);
  EXPECT_TRUE(packed.meshes[1].primitives[0].uvs.empty());
  EXPECT_EQ(downloaded(model).meshes[1].primitives[0].uvs.size(), 1U);
}

TEST(Packing, FlatShadedTrianglesSurviveTheirNewOrder) {
  Primitive ball = test::sphereShape(12);
  unweld(ball);
  for (size_t i = 0; i < ball.vertexCount(); ++i) ball.normals[i] = glm::normalize(ball.positions[i - i % 3]);
  ball.indices.insert(ball.indices.end(), {0, 1, 2, 0, 1, 2});
  const Primitive packed = downloaded(test::modelOfShape(ball)).meshes[0].primitives[0];
  EXPECT_EQ(packed.indices.size(), ball.indices.size());
  EXPECT_NEAR(test::areaOf(packed), test::areaOf(ball), 1e-3);
}

TEST(Packing, TheShuffledFacesOfABuildingCostUnderHalfAByteAVertex) {
  std::vector<Primitive> faces;
  std::mt19937 random(1);
  for (int brick = 0; brick < 1000; ++brick) {
    const Primitive box =
        placed(test::boxShape(), {.translation = glm::vec3(brick % 10, brick / 10 % 10, brick / 100) * 3.0f});
    for (size_t at = 0; at < box.indices.size(); at += 6)
      faces.push_back(partOf(box, std::span(box.indices).subspan(at, 6)).primitive);
  }
  for (size_t i = faces.size(); i > 1; --i) std::swap(faces[i - 1], faces[random() % i]);
  Primitive whole;
  for (const Primitive& face : faces) {
    for (const uint32_t index : face.indices) whole.indices.push_back(index + whole.vertexCount());
    whole.positions.insert(whole.positions.end(), face.positions.begin(), face.positions.end());
    whole.normals.insert(whole.normals.end(), face.normals.begin(), face.normals.end());
  }
  const Primitive packed = downloaded(test::modelOfShape(whole)).meshes[0].primitives[0];
  EXPECT_NEAR(test::areaOf(packed), 24'000, 1);
  EXPECT_LT(compressedSizeOf(packed), 12'000U);
}

TEST(Packing, ASlopingSheetKeepsHalfItsGap) {
  for (const glm::vec3& axis : {glm::vec3(1, 0, 0), glm::vec3(0.6f, 0, 0.8f), glm::vec3(0, 0.6f, 0.8f)}) {
    for (const float angle : {0.02f, 0.3f, 0.8f, 1.57f}) {
      const glm::quat turn = glm::angleAxis(angle, axis);
      const glm::vec3 up = turn * glm::vec3(0, 1, 0);
      Model model = test::modelOfShape(placed(test::gridShape(3), {{0.3f, 0.3f, 0.3f}, turn, glm::vec3(100)}));
      const NodeId sheet = test::addShape(
          model, "Sheet", placed(test::gridShape(4), {0.3f + turn * glm::vec3(20, 0.002f, 20), turn, glm::vec3(60)}));
      const Model packed = downloaded(model);
      for (const NodeId node : {NodeId(0), sheet}) {
        for (const glm::vec3& point : worldPoints(packed, restPose(packed), node))
          EXPECT_NEAR(glm::dot(point - 0.3f, up), node == sheet ? 0.002f : 0, 0.00052f) << angle;
      }
    }
  }
}

// A chain of six bones, 0.3 m each, which carries a square at its tip.
Model wavingArm(uint32_t seed, Interpolation interpolation = Interpolation::Linear) {
  std::mt19937 random(seed);
  const auto unit = [&] { return static_cast<float>(random() % 1000) / 1000; };
  Model model = test::emptyModel();
  Clip clip{{"Wave"}};
  NodeId bone;
  for (int i = 0; i < 6; ++i) {
    bone = test::hang(model, "Bone" + std::to_string(i), bone, {.translation = {0, 0.3f, 0}});
    Track& track = clip.tracks.emplace_back(Track{{}, bone, Track::Property::Rotation, interpolation});
    const glm::vec3 axis = glm::normalize(glm::vec3(unit(), unit(), unit() + 0.1f));
    const float swing = 40 * unit();
    for (int key = 0; key <= 120; ++key) {
      const glm::quat turn = test::turn(swing * std::sin(static_cast<float>(key % 120) * glm::pi<float>() / 60), axis);
      track.times.push_back(static_cast<float>(key) / 60);
      const size_t tangent = interpolation == Interpolation::CubicSpline ? 4 : 0;
      track.values.insert(track.values.end(), tangent, 0.0f);
      track.values.insert(track.values.end(), {turn.x, turn.y, turn.z, turn.w});
      track.values.insert(track.values.end(), tangent, 0.0f);
    }
  }
  test::addSquare(model, bone, 0.3f);
  test::addSquare(model, NodeId(0), 0.3f);
  model.clips.add(clip);
  return model;
}

TEST(Packing, ClipsStayWithinTheToleranceAtTheSkinAndStillLoop) {
  for (uint32_t seed = 0; seed < 6; ++seed) {
    const Model model = wavingArm(seed, seed % 3 ? Interpolation::Linear : Interpolation::CubicSpline);
    const Model packed = downloaded(model);
    size_t keys = 0;
    for (const Track& track : packed.clips[0].tracks) {
      keys += track.times.size();
      EXPECT_TRUE(std::equal(track.values.begin(), track.values.begin() + 4, track.values.end() - 4));
    }
    if (seed % 3) {
      EXPECT_LT(keys, 6 * 100);
    }
    EXPECT_EQ(durationOf(packed.clips[0]), 2);
    for (int moment = 0; moment < 150; ++moment) {
      const float time = static_cast<float>(moment) / 75;
      EXPECT_LT(farthestFrom(worldPoints(model, poseAt(model, model.clips[0], time), NodeId(5)),
                             worldPoints(packed, poseAt(packed, packed.clips[0], time), NodeId(5))),
                0.0019f);
    }
  }
}

TEST(Packing, ADoorInATownIsJudgedByItsOwnSize) {
  Model model = wavingArm(1);
  test::addShape(model, "Town", placed(test::gridShape(1), {.scale = glm::vec3(2000)}));
  const Model packed = downloaded(model);
  for (const float time : {0.21f, 0.77f, 1.3f})
    EXPECT_TRUE(test::isNear(test::whereIs(packed, "Bone5", time), test::whereIs(model, "Bone5", time), 0.004f));
}

TEST(Packing, AClipStillResetsWhatAnotherMovesAndKeepsItsStepsAndLength) {
  Model model = test::twoBoneRig();
  const NodeId hips = test::nodeNamed(model, "Hips");
  const NodeId spine = test::nodeNamed(model, "Spine");
  const Track still = test::moveTrack(hips, {0, 1, 0}, {0, 1, 0});
  const Track steps{{},
                    spine,
                    Track::Property::Translation,
                    Interpolation::Step,
                    {0, 0.3f, 0.4f, 1},
                    {0, 1, 0, 0, 1, 0, 0.123456f, 1, 0, 0.123456f, 1, 0}};
  model.clips = {{{"Blink"}, {still, steps}}, {{"Idle"}, {still, test::moveTrack(spine, {0, 1, 0}, {0, 1, 0})}}};
  const Model packed = downloaded(model);
  for (const Clip& clip : packed.clips) {
    ASSERT_EQ(clip.tracks.size(), 1U);
    EXPECT_EQ(clip.tracks[0].node, spine);
    EXPECT_EQ(durationOf(clip), 1);
  }
  EXPECT_EQ(poseAt(packed, packed.clips[0], 0.399f).locals[spine.index].translation.x, 0);
  EXPECT_EQ(poseAt(packed, packed.clips[0], 0.4f).locals[spine.index].translation.x, 0.123456f);

  for (Node& node : model.nodes) node.mesh = {}, node.skin = {};
  model.meshes.clear();
  EXPECT_EQ(downloaded(model).clips[1].tracks.size(), 2U);
}

}  // namespace
}  // namespace smelt
