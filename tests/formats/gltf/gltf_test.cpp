#include <random>

#include <gmock/gmock.h>

#include "core/json.h"
#include "formats/gltf/glb.h"
#include "formats/gltf/read.h"
#include "formats/gltf/write.h"
#include "geometry/round_positions.h"
#include "model/morph_target.h"
#include "model/remap.h"
#include "support/shapes.h"
#include "support/workspace.h"

namespace smelt {
namespace {

using test::errorOf;
using test::parseGltf;
using testing::HasSubstr;

Json jsonOf(const Bytes& glb) {
  Report report;
  return parseJson(gltf::splitGlb(glb, report).json);
}

// The GLB of the model, with its JSON edited.
Bytes patched(const Model& model, const std::function<void(Json&)>& edit) {
  const Bytes glb = writeGlb(model);
  Report report;
  Json json = jsonOf(glb);
  edit(json);
  return gltf::joinGlb(toText(json), {*gltf::splitGlb(glb, report).binary});
}

Model richModel() {
  Model model = test::texturedModel(test::patternPng(4, 1));
  Primitive& ball = model.meshes[0].primitives[0];
  const size_t count = ball.vertexCount();
  ball.colors = {{std::vector(count, glm::vec4(0.25f, 0.5f, 1, 1)), false}};
  ball.tangents.assign(count, {1, 0, 0, -1});
  ball.influences = {{std::vector(count, glm::u16vec4(0, 1, 0, 0)), std::vector(count, glm::vec4(0.7f, 0.3f, 0, 0))}};
  ball.custom = {{"_ID", 1, std::vector(count, 7.0f)}};
  ball.targets = {{std::vector(count, glm::vec3(0))}, {}};
  ball.targets[0].positions[5] = {0, 0.5f, 0};
  model.meshes[0].targetNames = {"Smile", "Still"};
  const NodeId hand = model.nodes.add({.light = model.lights.add({.type = Light::Type::Spot})});
  const NodeId arm = model.nodes.add({.children = {hand}, .camera = model.cameras.add({})});
  model.scenes[0].roots.push_back(arm);
  model.nodes[0].skin = model.skins.add({.joints = {arm, hand}, .inverseBinds = {glm::mat4(1), glm::mat4(1)}});
  model.clips.add({.tracks = {{.node = hand,
                               .property = Track::Property::Rotation,
                               .times = {0, 1},
                               .values = {0, 0, 0, 1, 0.6f, 0, 0, 0.8f}}}});
  return model;
}

TEST(Gltf, ASceneRootThatHasAParentIsStillShownOnce) {
  const auto withRoots = [](const Json& roots) {
    return parseGltf(patched(richModel(), [&](Json& json) { json["scenes"][0]["nodes"] = roots; }));
  };
  // Node 1 is the child of node 2.
  const Model orphaned = withRoots({0, 1});
  EXPECT_EQ(orphaned.scenes[0].roots, (std::vector{NodeId(0), NodeId(1)}));
  EXPECT_TRUE(orphaned.nodes[2].children.empty());
  const Model repeated = withRoots({0, 1, 2, 0});
  EXPECT_EQ(repeated.scenes[0].roots, (std::vector{NodeId(0), NodeId(2)}));
  EXPECT_EQ(repeated.nodes[2].children.size(), 1U);
}

TEST(Gltf, APlainCopyIsExact) {
  const Model model = richModel();
  const Bytes glb = writeGlb(model);
  const Model copy = parseGltf(glb);
  const Primitive& ball = copy.meshes[0].primitives[0];
  EXPECT_EQ(ball.positions, model.meshes[0].primitives[0].positions);
  EXPECT_EQ(offsetAt(ball.targets[0], ball.targets[0].positions, 5), glm::vec3(0, 0.5f, 0));
  EXPECT_FALSE(ball.colors[0].hasAlpha);
  EXPECT_EQ(copy.meshes[0].targetNames, model.meshes[0].targetNames);
  EXPECT_EQ(jsonOf(writeGlb(copy)), jsonOf(glb));
}

TEST(Gltf, CompressionKeepsPositionsNodesAndTheOneSkin) {
  Model model = richModel();
  model.nodes[0].local.scale = {1, 2, 3};
  model.nodes.add({.mesh = model.meshes.add(model.meshes[0]), .skin = SkinId(0)});
  roundPositions(model, {drawnSize(model)}, 1);
  const Bytes glb = writeGlb(model, {.compress = true});
  EXPECT_THAT(toText(jsonOf(glb)), HasSubstr("EXPONENTIAL"));
  const Model copy = parseGltf(glb);
  const Primitive& before = model.meshes[0].primitives[0];
  const Primitive& after = copy.meshes[0].primitives[0];
  EXPECT_EQ(after.positions, before.positions);
  EXPECT_EQ(copy.nodes.size(), model.nodes.size());
  EXPECT_EQ(copy.nodes[0].local, model.nodes[0].local);
  EXPECT_EQ(copy.skins.size(), 1U);
  for (size_t i = 0; i < before.vertexCount(); ++i) {
    EXPECT_LT(glm::distance(after.normals[i], before.normals[i]), 0.005f);
    EXPECT_LT(glm::distance(after.uvs[0][i], before.uvs[0][i]), 2e-5f);
    EXPECT_LT(glm::distance(after.influences[0].weights[i], before.influences[0].weights[i]), 0.005f);
    EXPECT_EQ(after.tangents[i].w, -1);
  }
}

TEST(Gltf, StripsAndFansAreListsInsideAndThemselvesOutside) {
  Model model = test::modelOfShape(test::gridShape(2));
  model.meshes[0].primitives[0].topology = Topology::Points;
  model.meshes[0].primitives[0].indices = {0, 1, 2, 3};
  for (const auto& [mode, list] : std::map<int, std::vector<uint32_t>>{
           {2, {0, 1, 1, 2, 2, 3, 3, 0}}, {3, {0, 1, 1, 2, 2, 3}}, {5, {0, 1, 2, 2, 1, 3}}, {6, {0, 1, 2, 0, 2, 3}}}) {
    const Model read =
        parseGltf(patched(model, [&](Json& json) { json["meshes"][0]["primitives"][0]["mode"] = mode; }));
    EXPECT_EQ(read.meshes[0].primitives[0].indices, list);
    EXPECT_EQ(jsonOf(writeGlb(read))["meshes"][0]["primitives"][0]["mode"], mode);
  }
}

Json withoutFirstNode(const Bytes& glb, Report& report) {
  Files files;
  Model model = readGltf(glb, "a.glb", files, report);
  Remap remap(model);
  remap.remove(NodeId(0));
  remap.apply(model, report);
  return jsonOf(writeGlb(model));
}

TEST(Gltf, AnAnimationPointerFollowsItsNode) {
  const Bytes glb = patched(richModel(), [](Json& json) {
    json["animations"][0]["channels"][0]["target"] =
        parseJson(R"({"path":"pointer","extensions":{"KHR_animation_pointer":{"pointer":"/nodes/2/rotation"}}})");
  });
  Report report;
  const Json json = withoutFirstNode(glb, report);
  EXPECT_EQ(json["animations"][0]["channels"][0]["target"]["extensions"]["KHR_animation_pointer"]["pointer"],
            "/nodes/1/rotation");
  EXPECT_EQ(json["accessors"][json["animations"][0]["samplers"][0]["output"].get<size_t>()]["type"], "VEC4");
  EXPECT_TRUE(report.messages().empty());
}

TEST(Gltf, IndicesInsideVrmExtensionsAreRemapped) {
  const Bytes glb = patched(richModel(), [](Json& json) {
    json["extensions"]["VRM"] = parseJson(R"({"humanoid":{"humanBones":[{"bone":"hips","node":2}]},
        "secondaryAnimation":{"boneGroups":[{"bones":[0,1,2],"center":-1,"colliderGroups":[2]}]}})");
    json["extensions"]["VRMC_vrm"] = parseJson(R"({"humanoid":{"humanBones":{"hips":{"node":2}}}})");
  });
  Report report;
  const Json extensions = withoutFirstNode(glb, report)["extensions"];
  EXPECT_EQ(extensions["VRM"]["humanoid"]["humanBones"][0]["node"], 1);
  EXPECT_EQ(toText(extensions["VRM"]["secondaryAnimation"]["boneGroups"][0]),
            R"({"bones":[0,1],"center":-1,"colliderGroups":[2]})");
  EXPECT_EQ(extensions["VRMC_vrm"]["humanoid"]["humanBones"]["hips"]["node"], 1);
}

TEST(Gltf, AnUnknownExtensionSurvivesAndIsNamedWhenIndicesMove) {
  const Bytes glb = patched(richModel(), [](Json& json) {
    json["nodes"][1]["extensions"]["ACME_rope"] = {{"other", 2}};
    json["nodes"][1]["extras"] = {{"id", 9007199254740993}};
  });
  Report report;
  const Json json = withoutFirstNode(glb, report);
  EXPECT_EQ(json["nodes"][0]["extensions"]["ACME_rope"]["other"], 2);
  EXPECT_EQ(toText(json["nodes"][0]["extras"]), R"({"id":9007199254740993})");
  EXPECT_THAT(json["extensionsUsed"], testing::Contains("ACME_rope"));
  ASSERT_TRUE(report.has("model.extension-indices"));
  EXPECT_THAT(report.messages().back().text, HasSubstr("ACME_rope"));
}

TEST(Gltf, PrimitivesThatShareVerticesTakeOnlyTheirOwn) {
  Model model = test::modelOfShape(test::boxShape());
  model.meshes[0].primitives.push_back(model.meshes[0].primitives[0]);
  model.meshes[0].primitives[1].indices = {20, 22, 21};
  const Primitive second = parseGltf(writeGlb(model)).meshes[0].primitives[1];
  EXPECT_EQ(second.indices, (std::vector<uint32_t>{0, 2, 1}));
  EXPECT_EQ(second.positions.at(2), model.meshes[0].primitives[0].positions[22]);
}

TEST(Gltf, FindsFilesAsWindowsWroteTheirNames) {
  const test::TempFolder folder;
  folder.write("Tex Tures/ロック.PNG", test::patternPng(4, 1));
  const Bytes glb = patched(richModel(), [](Json& json) { json["images"][0] = {{"uri", "tex%20tures\\ロック.png"}}; });
  Files files(folder.path());
  Report report;
  EXPECT_EQ(*readGltf(glb, folder / "a.glb", files, report).images[0].bytes, test::patternPng(4, 1));
}

TEST(Gltf, AFaultIsNamedWithItsPlace) {
  const auto textAfter = [](const char* pointer, const Json& value) {
    return errorOf(
               [&] { parseGltf(patched(richModel(), [&](Json& json) { json[Json::json_pointer(pointer)] = value; })); })
        .text;
  };
  EXPECT_THAT(textAfter("/accessors/0/count", 1e12), HasSubstr("accessors[0].count"));
  EXPECT_THAT(textAfter("/bufferViews/0/byteLength", 1e9), HasSubstr("bufferViews[0] ends at"));
  EXPECT_THAT(textAfter("/nodes/0/translation", "up"), HasSubstr("nodes[0].translation"));
  EXPECT_THAT(textAfter("/nodes/0/mesh", 7), HasSubstr("node \"Ball\" refers to mesh 7"));
  EXPECT_THAT(textAfter("/nodes/1/children", {2}), HasSubstr("cycle"));
  EXPECT_THAT(textAfter("/asset/version", "1.0"), HasSubstr("glTF 1.0"));
  EXPECT_THAT(textAfter("/accessors/0", parseJson(R"({"componentType":5126,"type":"MAT4","count":1e12})")),
              HasSubstr("limit"));
}

TEST(Gltf, EveryTruncationIsANamedError) {
  const Bytes glb = writeGlb(test::modelOfShape(test::boxShape()));
  for (size_t size = 0; size < glb.size(); ++size) {
    EXPECT_NE(errorOf([&] { parseGltf(ByteView(glb).first(size)); }).code, "") << size;
  }
}

// Whatever the damage, reading either throws an Error or gives a model that can be written and read again.
TEST(Gltf, RandomDamageNeverCrashes) {
  std::mt19937 random(1);
  const std::vector<Json> values{0, 1, 3, -1, 5123, 1e30, 0.5, "VEC2", nullptr, true, Json::array(), Json::object()};
  const Json places = jsonOf(writeGlb(richModel())).flatten();
  const Bytes compressed = writeGlb(richModel(), {.compress = true});
  int accepted = 0;
  for (int round = 0; round < 1500; ++round) {
    Bytes glb = compressed;
    glb[random() % glb.size()] = random();
    if (round % 3) {
      const Json::json_pointer place(std::next(places.begin(), random() % places.size()).key());
      glb = patched(richModel(), [&](Json& json) {
        json[random() % 4 ? place : place.parent_pointer()] = values[random() % values.size()];
      });
    }
    Model model;
    if (!errorOf([&] { model = parseGltf(glb); }).code.empty()) continue;
    ++accepted;
    EXPECT_EQ(parseGltf(writeGlb(model, {.compress = round % 2 == 0})).nodes.size(), model.nodes.size()) << round;
  }
  EXPECT_GT(accepted, 100);
}

}  // namespace
}  // namespace smelt
