#include <random>

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <glm/gtc/matrix_transform.hpp>

#include "formats/fbx/text_scene.h"
#include "model/bounds.h"
#include "model/hierarchy.h"
#include "model/morph_target.h"
#include "model/skinning.h"

namespace smelt::test {
namespace {

using testing::ElementsAre;
using testing::FloatNear;
using testing::HasSubstr;

const std::string kZUp = prop("UpAxis", "2") + prop("FrontAxis", "1") + prop("FrontAxisSign", "-1");

glm::vec3 faceNormal(const Primitive& p, size_t triangle = 0) {
  const uint32_t* i = &p.indices[triangle * 3];
  return glm::normalize(glm::cross(p.positions[i[1]] - p.positions[i[0]], p.positions[i[2]] - p.positions[i[0]]));
}

int cluster(TextScene& scene, int skin, int bone, std::string_view points, std::string_view weights,
            std::string_view offset = "0,0,0") {
  const int id = scene.add("Deformer", "", "Cluster", "",
                           array("Indexes", points) + array("Weights", weights) +
                               array("Transform", fmt::format("1,0,0,0,0,1,0,0,0,0,1,0,{},1", offset)),
                           skin);
  scene.connect(bone, id);
  return id;
}

int slider(TextScene& scene, int geometry, std::string_view name, std::string_view percent,
           std::string_view body = "") {
  const int deformer = scene.add("Deformer", "face", "BlendShape", "", "", geometry);
  return scene.add("Deformer", name, "BlendShapeChannel", prop("DeformPercent", percent), body, deformer);
}

void shape(TextScene& scene, int channel, std::string_view offset) {
  scene.add("Geometry", "", "Shape", "", array("Indexes", "2") + array("Vertices", offset), channel);
}

TEST(FbxSpace, UnitsGoIntoPositionsMorphsBindsAndTracksButNoScale) {
  TextScene scene;
  scene.settings = prop("UnitScaleFactor", "1");
  const int bone = scene.node("bone", prop("Lcl Translation", "0,200,0"), 0, "LimbNode");
  const int geometry = scene.mesh(scene.node("body"));
  cluster(scene, scene.add("Deformer", "", "Skin", "", "", geometry), bone, "0,1,2,3", "1,1,1,1", "0,-200,0");
  shape(scene, slider(scene, geometry, "lift", "0"), "0,0,50");
  scene.take("rise", 0, 1);
  scene.animate(bone, "Lcl Translation", "Y", {{{0, 200}, {1, 300}}});
  const Model model = scene.read();

  ASSERT_EQ(model.nodes.size(), 2);
  for (const Node& node : model.nodes) EXPECT_EQ(node.local.scale, glm::vec3(1));
  EXPECT_TRUE(isNear(model.meshes[0].primitives[0].positions[2], {0.01, 0.01, 0}));
  const MorphTarget& target = model.meshes[0].primitives[0].targets[0];
  EXPECT_TRUE(isNear(offsetAt(target, target.positions, 2), {0, 0, 0.5}));
  EXPECT_TRUE(isNear(model.skins[0].inverseBinds[0][3], {0, -2, 0}));
  EXPECT_TRUE(isNear(whereIs(model, "bone", 1), {0, 3, 0}));
}

TEST(FbxSpace, AZUpPropStandsUpWithNoRotation) {
  TextScene scene;
  scene.settings += kZUp;
  scene.mesh(scene.node("floor", prop("Lcl Translation", "1,2,3") + prop("Lcl Scaling", "1,5,1")));
  const Model model = scene.read();
  EXPECT_EQ(model.nodes[0].local, (Transform{{1, 3, -2}, {1, 0, 0, 0}, {1, 1, 5}}));
  EXPECT_TRUE(isNear(faceNormal(model.meshes[0].primitives[0]), {0, 1, 0}));
}

TEST(FbxSpace, AZUpSkeletonKeepsItsBonesOwnAxes) {
  TextScene scene;
  scene.settings += kZUp;
  scene.node("head", prop("Lcl Translation", "0,0,1"), scene.node("root", "", 0, "LimbNode"), "LimbNode");
  const Model model = scene.read();
  EXPECT_TRUE(isNear(model.nodes[1].local.translation, {0, 0, 1}));
  EXPECT_TRUE(isNear(whereIs(model, "head"), {0, 1, 0}));
}

TEST(FbxSpace, MirrorsKeepFacesAndNormalsOutward) {
  for (const bool byAxes : {true, false}) {
    for (const std::string& normals : {std::string(), layer("Normal", "AllSame", array("Normals", "0,0,1"))}) {
      TextScene scene;
      if (byAxes) scene.settings += prop("CoordAxisSign", "-1");
      scene.mesh(scene.node("wall", byAxes ? "" : prop("GeometricScaling", "-1,1,1")), kQuad + normals);
      const Primitive wall = scene.read().meshes[0].primitives[0];
      EXPECT_TRUE(isNear(wall.positions[1], {-1, 0, 0}));
      EXPECT_TRUE(isNear(faceNormal(wall), {0, 0, 1}));
      EXPECT_TRUE(isNear(wall.normals[0], {0, 0, 1}));
    }
  }
}

// Against the product of matrices that Autodesk documents.
TEST(FbxNodes, PivotsCollapseToTheSameWorldTransformInEveryRotationOrder) {
  std::mt19937 random(1);
  const auto anyVector = [&](int reach) {
    return glm::vec3(random() % reach, random() % reach, random() % reach) - reach / 2.0f + 0.25f;
  };
  const char* const orders[] = {"012", "021", "120", "102", "201", "210"};
  for (int round = 0; round < 36; ++round) {
    std::string properties = prop("RotationActive", "1") + prop("RotationOrder", std::to_string(round % 6));
    const auto part = [&](const char* name, int reach) {
      const glm::vec3 v = anyVector(reach);
      properties += prop(name, fmt::format("{},{},{}", v.x, v.y, v.z));
      return v;
    };
    const auto move = [](const glm::vec3& by) { return glm::translate(glm::mat4(1), by); };
    const auto euler = [&](const char* name, const char* order) {
      const glm::vec3 degrees = part(name, 360);
      glm::mat4 m(1);
      for (int k = 2; k >= 0; --k)
        m = glm::rotate(m, glm::radians(degrees[order[k] - '0']), glm::mat3(1)[order[k] - '0']);
      return m;
    };
    const glm::mat4 rotationPivot = move(part("RotationPivot", 8));
    const glm::mat4 scalingPivot = move(part("ScalingPivot", 8));
    const glm::mat4 expected = move(part("Lcl Translation", 8)) * move(part("RotationOffset", 8)) * rotationPivot *
                               euler("PreRotation", "012") * euler("Lcl Rotation", orders[round % 6]) *
                               glm::inverse(euler("PostRotation", "012")) * glm::inverse(rotationPivot) *
                               move(part("ScalingOffset", 8)) * scalingPivot *
                               glm::scale(glm::mat4(1), part("Lcl Scaling", 4)) * glm::inverse(scalingPivot);

    TextScene scene;
    scene.node("part", properties);
    const Model model = scene.read();
    ASSERT_EQ(model.nodes.size(), 1);
    for (int k = 0; k < 4; ++k) ASSERT_TRUE(isNear(restMatrices(model)[0][k], expected[k], 1e-3f)) << properties;
  }
}

TEST(FbxNodes, TemplatesGiveWhatANodeLeavesOut) {
  TextScene scene;
  scene.definitions = "ObjectType: \"Model\" {\nPropertyTemplate: \"FbxNode\" {\nProperties70: {\n" +
                      prop("Lcl Translation", "7,0,0") + prop("RotationActive", "0") + "}}}";
  scene.node("inherits", prop("PreRotation", "0,0,90"));
  scene.node("own", prop("Lcl Translation", "1,0,0"));
  const Model model = scene.read();
  EXPECT_EQ(model.nodes[0].local, (Transform{{7, 0, 0}}));
  EXPECT_TRUE(isNear(whereIs(model, "own"), {1, 0, 0}));
}

TEST(FbxNodes, EachInheritModeScalesAChildItsOwnWay) {
  // The child is turned so that its X axis lies along the parent's Y. The tip is 1 along that axis.
  for (const auto& [mode, length] : {std::pair{"0", 2.0f}, {"1", 3.0f}, {"2", 1.0f}}) {
    TextScene scene;
    const int parent = scene.node("parent", prop("Lcl Scaling", "2,3,1"));
    const int child = scene.node(
        "child", prop("InheritType", mode) + prop("Lcl Translation", "1,0,0") + prop("Lcl Rotation", "0,0,90"), parent);
    scene.node("tip", prop("Lcl Translation", "1,0,0"), child);
    EXPECT_TRUE(isNear(whereIs(scene.read(), "tip"), {2, length, 0})) << mode;
  }
}

TEST(FbxNodes, CompensatingAnEvenScaleNeedsNoExtraNode) {
  TextScene scene;
  const int parent = scene.node("parent", prop("Lcl Scaling", "2,2,2"));
  scene.node("child", prop("InheritType", "2"), parent);
  const Model model = scene.read();
  ASSERT_EQ(model.nodes.size(), 2);
  EXPECT_TRUE(isNear(model.nodes[1].local.scale, glm::vec3(0.5)));
}

TEST(FbxNodes, AGeometricTransformMovesTheMeshButNotTheChildren) {
  TextScene scene;
  const int box = scene.node("box", prop("GeometricTranslation", "0,0,5"));
  scene.mesh(box);
  scene.node("child", "", box);
  const Model model = scene.read();
  EXPECT_TRUE(isNear(worldBounds(model).min, {0, 0, 5}));
  EXPECT_TRUE(isNear(whereIs(model, "child"), {0, 0, 0}));
}

TEST(FbxNodes, InstancesShareAMeshUnlessTheirMaterialsDiffer) {
  TextScene scene;
  const int geometry = scene.mesh(scene.node("a"));
  scene.connect(geometry, scene.node("b", prop("GeometricTranslation", "0,0,5")));
  const int painted = scene.node("c");
  scene.connect(geometry, painted);
  scene.material(painted, prop("DiffuseColor", "1,0,0"));
  const Model model = scene.read();
  EXPECT_EQ(model.meshes.size(), 2);
  EXPECT_EQ(model.nodes[nodeNamed(model, "a")].mesh, model.nodes[nodeNamed(model, "b_geometry")].mesh);
  EXPECT_TRUE(isNear(worldBounds(model).max, {1, 1, 5}));
}

TEST(FbxNodes, UserPropertiesBecomeExtras) {
  TextScene scene;
  scene.node(
      "door",
      "P: \"locked\", \"Bool\", \"\", \"A+U\",1\nP: \"key\", \"KString\", \"\", \"U\", \"the &quot;red&quot; one\"\n");
  EXPECT_EQ(scene.read().nodes[0].extras, R"({"key":"the \"red\" one","locked":true})");
}

TEST(FbxNodes, CamerasLookAlongXAndLightsShineDown) {
  TextScene scene;
  scene.add("NodeAttribute", "", "Camera", prop("ApertureMode", "2") + prop("FieldOfView", "60"), "",
            scene.node("eye"));
  const int lamp = scene.node("lamp");
  scene.node("shade", prop("Lcl Translation", "0,1,0"), lamp);
  scene.add("NodeAttribute", "", "Light", prop("LightType", "2") + prop("OuterAngle", "90") + prop("Intensity", "250"),
            "", lamp);
  const Model model = scene.read();
  const std::vector<glm::mat4> world = restMatrices(model);
  EXPECT_TRUE(isNear(-world[nodeNamed(model, "eye").index][2], {1, 0, 0}));
  EXPECT_TRUE(isNear(world[nodeNamed(model, "eye").index][1], {0, 1, 0}));
  EXPECT_TRUE(isNear(-world[nodeNamed(model, "lamp_light").index][2], {0, -1, 0}));
  EXPECT_TRUE(isNear(whereIs(model, "shade"), {0, 1, 0}));
  EXPECT_NEAR(model.cameras.at(0).yfov, glm::radians(60.0), 1e-6);
  EXPECT_NEAR(model.lights.at(0).outerConeAngle, glm::radians(45.0), 1e-6);
  EXPECT_EQ(model.lights[0].intensity, 2.5f);
}

TEST(FbxNodes, WhatIsSkippedIsNamed) {
  TextScene scene;
  scene.add("Geometry", "", "NurbsSurface", "", "", scene.node("vase"));
  scene.add("Constraint", "aimHead", "Aim", "", "", 0);
  scene.read();
  EXPECT_THAT(scene.said("fbx.skipped"), HasSubstr("NURBS surfaces \"vase\""));
  EXPECT_THAT(scene.said("fbx.skipped"), HasSubstr("constraints \"aimHead\""));
}

TEST(FbxMesh, EveryMappingModeReachesItsCorners) {
  TextScene scene;
  scene.mesh(scene.node("m"),
             array("Vertices", "0,0,0,1,0,0,1,1,0,0,1,0") + array("PolygonVertexIndex", "0,1,-3,0,2,-4") +
                 layer("Normal", "ByPolygon", array("Normals", "0,0,2,0,1,0")) +
                 layer("UV", "ByPolygonVertex", array("UV", "0.25,0,0.5,1") + array("UVIndex", "0,0,1,1,1,-1")) +
                 layer("UV", "ByVertice", array("UV", "0,0,1,0,2,0,3,0")) +
                 layer("Color", "AllSame", array("Colors", "1,0,0,1")) +
                 layer("Color", "ByVertex", array("Colors", "0,0,0,0.5,0,1,0,1") + array("ColorIndex", "0,0,0,1")));
  const Primitive p = scene.read().meshes[0].primitives[0];
  ASSERT_EQ(p.indices.size(), 6);
  const auto at = [&](const auto& stream, int corner) { return stream[p.indices[corner]]; };
  EXPECT_EQ(at(p.normals, 0), glm::vec3(0, 0, 1));
  EXPECT_EQ(at(p.normals, 3), glm::vec3(0, 1, 0));
  EXPECT_EQ(at(p.uvs[0], 0), glm::vec2(0.25, 1));
  EXPECT_EQ(at(p.uvs[0], 2), glm::vec2(0.5, 0));
  EXPECT_EQ(at(p.uvs[0], 5), glm::vec2(0, 1));
  EXPECT_EQ(at(p.uvs[1], 5), glm::vec2(3, 1));
  EXPECT_EQ(at(p.colors[0].values, 4), glm::vec4(1, 0, 0, 1));
  EXPECT_EQ(at(p.colors[1].values, 5), glm::vec4(0, 1, 0, 1));
  EXPECT_FALSE(p.colors[0].hasAlpha);
  EXPECT_TRUE(p.colors[1].hasAlpha);
}

TEST(FbxMesh, SmoothingDecidesMissingNormals) {
  // Two squares, facing +Z and +X, meet at the edge that leaves corner 1.
  const std::string fold = array("Vertices", "0,0,0,1,0,0,1,1,0,0,1,0,1,0,-1,1,1,-1") +
                           array("PolygonVertexIndex", "0,1,2,-4,1,4,5,-3") + array("Edges", "0,1");
  for (const auto& [mapping, values, soft] : {std::tuple{"ByPolygon", "3,6", true},
                                              {"ByPolygon", "1,2", false},
                                              {"ByEdge", "0,1", true},
                                              {"ByEdge", "1,0", false}}) {
    TextScene scene;
    scene.mesh(scene.node("m"), fold + layer("Smoothing", mapping, array("Smoothing", values)));
    const Primitive p = scene.read().meshes[0].primitives[0];
    EXPECT_EQ(p.vertexCount(), soft ? 6 : 8) << mapping << values;
    EXPECT_TRUE(isNear(p.normals[1], soft ? glm::normalize(glm::vec3(1, 0, 1)) : glm::vec3(0, 0, 1)));
  }
}

TEST(FbxMesh, TangentsKeepTheSideOfTheirBinormals) {
  TextScene scene;
  scene.mesh(scene.node("m"), kQuad + layer("UV", "AllSame", array("UV", "0,0")) +
                                  layer("Tangent", "AllSame", array("Tangents", "2,0,0")) +
                                  layer("Binormal", "AllSame", array("Binormals", "0,-1,0")));
  EXPECT_EQ(scene.read().meshes[0].primitives[0].tangents.at(0), glm::vec4(1, 0, 0, -1));
}

TEST(FbxSkin, KeepsTheFourHeaviestJointsAndReportsTheRest) {
  TextScene scene;
  const int root = scene.node("root");
  const int skin = scene.add("Deformer", "", "Skin", "", "", scene.mesh(scene.node("body", "", root)));
  for (const char* weight : {"0.1", "0.3", "0.2", "0.25", "0.15"})
    cluster(scene, skin, scene.node(weight, "", root), "0", weight);
  const Model model = scene.read();
  const InfluenceSet& set = model.meshes[0].primitives[0].influences.at(0);
  EXPECT_EQ(set.joints[0], glm::u16vec4(1, 3, 2, 4));
  EXPECT_NEAR(set.weights[0].x, 0.3 / 0.9, 1e-6);
  EXPECT_THAT(scene.said("fbx.weights-trimmed"), HasSubstr("at most 10%"));
  // The other vertices have no weight, and follow the mesh's node.
  EXPECT_EQ(model.nodes[model.skins[0].joints[set.joints[1].x]].name, "body");
}

TEST(FbxSkin, MeshesBoundAlikeShareASkinWhoseJointsHaveOneRoot) {
  TextScene scene;
  const int bones[] = {scene.node("left"), scene.node("right")};
  for (const char* name : {"shirt", "trousers"}) {
    const int skin = scene.add("Deformer", "", "Skin", "", "", scene.mesh(scene.node(name)));
    for (const int bone : bones) cluster(scene, skin, bone, "0,1,2,3", "1,1,1,1");
  }
  const Model model = scene.read();
  ASSERT_EQ(model.skins.size(), 1);
  EXPECT_EQ(model.nodes[nodeNamed(model, "RootNode")].children, model.skins[0].joints);
}

TEST(FbxMorphs, EverySliderOfAFaceKeepsItsName) {
  TextScene scene;
  const int geometry = scene.mesh(scene.node("head"));
  for (int i = 0; i < 72; ++i)
    shape(scene, slider(scene, geometry, fmt::format("face.pose{}", i), i == 71 ? "25" : "0"), "0,0,1");
  const Mesh mesh = scene.read().meshes[0];
  ASSERT_EQ(mesh.targetNames.size(), 72);
  EXPECT_EQ(mesh.targetNames[71], "pose71");
  EXPECT_EQ(mesh.weights[71], 0.25f);
}

TEST(FbxMorphs, ADeformerThatIsConnectedTwiceCountsOnceAndANamelessSliderTakesItsShapesName) {
  TextScene scene;
  const int geometry = scene.mesh(scene.node("head"));
  const int deformer = scene.add("Deformer", "layers", "BlendShape", "", "", geometry);
  scene.connect(deformer, geometry);
  scene.add("Geometry", "Back", "Shape", "", array("Indexes", "2") + array("Vertices", "0,0,1"),
            scene.add("Deformer", "", "BlendShapeChannel", "", "", deformer));
  EXPECT_THAT(scene.read().meshes[0].targetNames, ElementsAre("Back"));
}

TEST(FbxMorphs, InBetweensTakeOverInTurn) {
  TextScene scene;
  const int channel = slider(scene, scene.mesh(scene.node("head")), "smile", "0", array("FullWeights", "40,100"));
  shape(scene, channel, "0,0,1");
  shape(scene, channel, "0,0,5");
  scene.take("grin", 0, 1);
  scene.animate(channel, "DeformPercent", "DeformPercent", {{{0, 0}, {1, 100}}});
  const Model model = scene.read();
  EXPECT_THAT(model.meshes[0].targetNames, ElementsAre("smile_40", "smile"));
  EXPECT_THAT(poseAt(model, model.clips.at(0), 0.2f).weights[0], ElementsAre(FloatNear(0.5, 1e-3), FloatNear(0, 1e-3)));
  EXPECT_THAT(poseAt(model, model.clips[0], 0.85f).weights[0],
              ElementsAre(FloatNear(0.25, 1e-3), FloatNear(0.75, 1e-3)));
}

TEST(FbxScene, MapCoordinatesKeepTheirMillimetresInVerticesAndInNodes) {
  TextScene scene;
  scene.mesh(scene.node("site"), array("Vertices", "512340.123,0,-5412340.456,512341,0,-5412340,512340,0,-5412341") +
                                     array("PolygonVertexIndex", "0,1,-3"));
  scene.mesh(scene.node("hut", prop("Lcl Translation", "512340.123,0,-5412340.456")));
  const Model model = scene.read();
  ASSERT_EQ(model.scenes[0].roots.size(), 2);
  for (const NodeId root : model.scenes[0].roots) {
    const Node& child = model.nodes[model.nodes[root].children.at(0)];
    const glm::dvec3 point = glm::dvec3(model.nodes[root].local.translation) + glm::dvec3(child.local.translation) +
                             glm::dvec3(model.meshes[child.mesh].primitives[0].positions[0]);
    EXPECT_LT(glm::distance(point, glm::dvec3(512340.123, 0, -5412340.456)), 1e-5) << child.name;
  }
}

TEST(FbxScene, AShapeWithoutNormalsTurnsThemWithItsFaces) {
  const auto normalAfter = [](const std::string& shape) {
    TextScene scene;
    const int deformer = scene.add("Deformer", "keys", "BlendShape", "", "", scene.mesh(scene.node("flap")));
    const int channel = scene.add("Deformer", "tilt", "BlendShapeChannel", "", "", deformer);
    scene.add("Geometry", "tilt", "Shape", "", array("Indexes", "2,3") + array("Vertices", "0,-1,1,0,-1,1") + shape,
              channel);
    const Primitive flap = scene.read().meshes.at(0).primitives.at(0);
    return flap.normals[2] + offsetAt(flap.targets.at(0), flap.targets.at(0).normals, 2);
  };
  EXPECT_LT(glm::distance(normalAfter(""), glm::vec3(0, -1, 0)), 1e-6);
  EXPECT_LT(glm::distance(normalAfter(array("Normals", "0,0,0,0,0,0")), glm::vec3(0, -1, 0)), 1e-6);
  EXPECT_EQ(normalAfter(array("Normals", "1,0,-1,1,0,-1")), glm::vec3(1, 0, 0));
}

TEST(FbxScene, NamesThatAreNotUtf8AreSpelledOut) {
  TextScene scene;
  const int node = scene.node("W\xFCrfel");
  scene.mesh(node);
  scene.material(node, "", "Mat\xE9riau");
  const Model model = scene.read();
  EXPECT_EQ(model.nodes.at(0).name, "W%FCrfel");
  EXPECT_EQ(model.materials.at(0).name, "Mat%E9riau");
}

}  // namespace
}  // namespace smelt::test
