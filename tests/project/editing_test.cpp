#include <gmock/gmock.h>

#include "commands/import.h"
#include "config/guid.h"
#include "core/json.h"
#include "support/projects.h"
#include "support/shapes.h"

namespace smelt {
namespace {

using test::messagesOf;
using test::patternPng;
using test::TestProject;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// Three nodes on one mesh and one material, with a script.
void fillHooked(const TestProject& project, const std::string& script) {
  Model model = test::emptyModel();
  test::addShape(model, "A", test::boxShape(), model.materials.add({{"Paint"}}));
  for (const char* name : {"B", "C"}) model.scenes[0].roots.push_back(model.nodes.add({{name}, {}, {}, MeshId(0)}));
  project.save("box.glb", model);
  project.write("other.m4a", "RIFF");
  project.write("smelt.json", R"({"postprocessors": {"mine": {"file": "hook.lua"}}})");
  project.write("box.glb.meta.json", R"({"postprocessor": "mine"})");
  project.write("hook.lua", script);
}

TEST(Hooks, TheExamplesDoWhatTheySay) {
  const TestProject project;
  for (const char* part : {"art", "hooks", "smelt.json"})
    test::copyFiles(test::checkout() / "examples/hooks" / part, project / part);
  Json config = parseJson(project.read("smelt.json"));
  config["parts"] = true;
  project.write("smelt.json", toText(config));
  project.rebuilt();
  const Model tuft = project.shipped("/tuft.obj.processed.glb");
  ASSERT_EQ(tuft.meshes.size(), 1U);
  EXPECT_EQ(triangleCount(tuft.meshes[0]), 8U);
  const Primitive grass = project.shipped("/lawn.obj.processed.glb").meshes.at(0).primitives[0];
  for (size_t i = 0; i < grass.vertexCount(); ++i)
    EXPECT_NEAR(grass.uvs.at(0)[i].y, 1 - grass.positions[i].y / 0.25f, 1e-3f);
  const Model weeds = project.shipped("/weeds.obj.processed.glb");
  const Material& green = weeds.materials[weeds.meshes.at(1).primitives[0].material];
  EXPECT_EQ(green.name, "weed_green");
  EXPECT_NEAR(green.baseColor.g, 0.3185f, 1e-3f);  // 0x99 in sRGB
  EXPECT_EQ(parseJson(project.read("dist/meshes/weeds.obj/Weed.mesh.json"))["material"],
            "7b0f6a52-3c1d-4e8a-9b57-2d4c6e8f1a30");
}

TEST(Hooks, ASharedMaterialAndMeshSplitAndAnEditRebakes) {
  const TestProject project;
  fillHooked(project,
             "\xEF\xBB\xBF"
             "function fixupMesh(mesh)\r\n if mesh.name == 'B' then mesh.material.roughness = 0.25 end\r\nend");
  project.rebuilt();
  const Model model = project.shipped("/box.glb.processed.glb");
  ASSERT_EQ(model.materials.size(), 2U);
  EXPECT_EQ(model.nodes[0].mesh, model.nodes[2].mesh);
  const Material& split = model.materials[model.meshes[model.nodes[1].mesh].primitives[0].material];
  EXPECT_EQ(split.name, "Paint_v1");
  EXPECT_EQ(split.roughness, 0.25f);
  EXPECT_FALSE(isTaken(project / "dist/hook.lua"));

  EXPECT_THAT(project.rebuilt(), IsEmpty());
  project.write("hook.lua",
                "return {resolveImportOptions = function(meshes) return {excludeMeshes = {meshes[3].name}} end}");
  EXPECT_THAT(project.rebuilt(), ElementsAre("/box.glb"));
  EXPECT_FALSE(project.shipped("/box.glb.processed.glb").nodes[2].mesh);
}

TEST(Hooks, OneThatCannotRunFailsItsModelWithTheScriptAndLine) {
  for (const auto& [body, expected] : std::vector<std::pair<std::string, std::string>>{
           {"error('no good')", "[script.error]: box.glb: hook.lua:2: no good"},
           {"local = 1", "hook.lua:2:"},
           {"io.open('a')", "hook.lua:2: attempt to index a nil value (global 'io')"},
           {"os.exit()", "global 'os'"},
           {"require('a')", "global 'require'"},
           {"mesh:set('uv', {1})", "hook.lua:2: uv needs a list of 48 numbers"},
           {"mesh.material.roughnes = 1", "hook.lua:1: for the mesh \"A\", a material has no field roughnes"},
           {"mesh.material.opacity = 0/0", "opacity cannot be"},
           {"local s = ('x'):rep(1 << 30)", "[script.memory-limit]"},
           {"('a'):rep(999):find('.*.*.*.*b')", "could take too long"},
           {"while true do pcall(function() while true do end end) end", "[script.time-limit]: box.glb: hook.lua:2"}}) {
    const TestProject project;
    fillHooked(project, "function fixupMesh(mesh);\n" + body + "\nend");
    const Report report = project.build();
    EXPECT_THAT(messagesOf(report), HasSubstr(expected));
    EXPECT_EQ(test::countIn(report, "built"), 1);
  }
  const TestProject project;
  fillHooked(project, "");
  removeFile(project / "hook.lua");
  EXPECT_TRUE(project.build().has("script.missing"));
}

Report importFile(const TestProject& project, const Path& file) {
  Report report;
  importModel(file, {.project = project.path()}, report);
  EXPECT_FALSE(report.failed()) << messagesOf(report);
  return report;
}

TEST(Import, EditsReachTheBuildAndOutliveAReimport) {
  const TestProject project;
  const TestProject downloads;
  Model model = test::texturedModel(patternPng(8, 1));
  test::addShape(model, "Stand", test::boxShape());
  downloads.save("ball.glb", model);
  importFile(project, downloads / "ball.glb");
  const std::string paint = "models/materials/ball.glb/Paint.mat.json";
  Json material = parseJson(project.read(paint));
  const Json tree = parseJson(project.read("models/ball.glb.prefab.json"));
  EXPECT_EQ(tree["nodes"][1]["meshes"][0], parseJson(project.read("models/meshes/ball.glb/Stand.mesh.json"))["id"]);

  material["color"] = 0xFF0000;
  project.write(paint, toText(material));
  project.write("models/meshes/ball.glb/mine.txt", "kept");
  project.rebuilt();
  Model built = project.shipped("/models/ball.glb.processed.glb");
  EXPECT_LT(glm::distance(built.materials.at(0).baseColor, glm::vec4(1, 0, 0, 1)), 1e-5f);
  EXPECT_THAT(built.images.at(0).uri, testing::StartsWith("textures/ball.glb/Paint_"));
  EXPECT_THAT(project.rebuilt(), IsEmpty());

  model = test::texturedModel(patternPng(8, 2));
  model.materials[0].roughness = 0.5f;
  downloads.save("ball.glb", model);
  EXPECT_EQ(test::countIn(importFile(project, downloads / "ball.glb"), "removed"), 2);  // the stand and the old image
  const Json again = parseJson(project.read(paint));
  for (const char* key : {"id", "color", "texture"}) EXPECT_EQ(again[key], material[key]) << key;
  EXPECT_EQ(again["roughness"], 0.5);
  EXPECT_EQ(project.read("models/meshes/ball.glb/mine.txt"), "kept");
  project.rebuilt();
  EXPECT_EQ(project.shipped("/models/ball.glb.processed.glb").materials.at(0).roughness, 0.5f);
}

TEST(Import, NeverReplacesAModelThatCameFromElsewhere) {
  const TestProject project;
  const TestProject downloads;
  project.write("models/ball.glb", "mine");
  downloads.save("ball.glb", test::modelOfShape(test::boxShape()));
  Report report;
  importModel(downloads / "ball.glb", {.project = project.path()}, report);
  EXPECT_TRUE(report.has("import.exists"));
  EXPECT_EQ(project.read("models/ball.glb"), "mine");

  for (const char* name : {"a/scene.glb", "b/scene.glb"}) downloads.save(name, test::modelOfShape(test::boxShape()));
  importFile(project, downloads / "a/scene.glb");
  Report namesake;
  importModel(downloads / "b/scene.glb", {.project = project.path()}, namesake);
  EXPECT_TRUE(namesake.has("import.exists"));
}

TEST(Import, KeepsAnEditedCopyUnlessForced) {
  const TestProject project;
  const TestProject downloads;
  downloads.save("ball.glb", test::modelOfShape(test::boxShape()));
  importFile(project, downloads / "ball.glb");
  std::string edited = project.read("models/ball.glb");
  edited.back() ^= 1;
  project.write("models/ball.glb", edited);
  Report report;
  importModel(downloads / "ball.glb", {.project = project.path()}, report);
  EXPECT_TRUE(report.has("output.exists"));
  EXPECT_EQ(project.read("models/ball.glb"), edited);
  importModel(downloads / "ball.glb", {.project = project.path(), .force = true}, report);
  EXPECT_NE(project.read("models/ball.glb"), edited);
}

TEST(Import, ARenameThatLeavesThePartsBehindIsNamed) {
  const TestProject project;
  project.save("a.glb", test::texturedModel(patternPng(8, 1)));
  importFile(project, project / "a.glb");
  for (const std::string suffix : {"", ".meta.json"})
    moveFile(project / ("a.glb" + suffix), project / ("b.glb" + suffix));
  EXPECT_THAT(messagesOf(project.build()), HasSubstr("Move materials/a.glb to materials/b.glb"));
  for (const char* kind : {"materials", "meshes", "textures"})
    moveFile(project / kind / "a.glb", project / kind / "b.glb");
  project.rebuilt();
  EXPECT_THAT(project.shipped("/b.glb.processed.glb").images.at(0).uri, testing::StartsWith("textures/b.glb/"));
}

TEST(Sidecars, TheDoctorsFixesAreSettings) {
  const TestProject project;
  project.save("box.glb", test::modelOfShape(test::boxShape()));
  project.write("box.glb.meta.json", R"({"doctor": {"scaleTo": 6, "lightmapUv": true}})");
  project.rebuilt();
  const Primitive box = project.shipped("/box.glb.processed.glb").meshes[0].primitives[0];
  EXPECT_NEAR(test::areaOf(box), 216, 1e-2);
  EXPECT_EQ(box.uvs.size(), 2U);
}

TEST(Profiles, PlainNeedsNoExtensionAndAUsersOwnOnlyLowersSizes) {
  const TestProject project;
  project.save("ball.glb", test::texturedModel(patternPng(16, 1)));
  project.write("small.png", patternPng(16, 2));
  project.write("small.png.meta.json", R"({"texture": {"maxSize": 4}})");
  project.write("smelt.json", R"({"profiles": {"tiny": {"texture": {"maxSize": 8}}}})");
  project.build({.project = {.profile = "plain"}});
  EXPECT_THAT(project.read("dist/ball.glb"), testing::Not(HasSubstr("extensions")));
  EXPECT_EQ(project.shipped("/ball.glb").images.at(0).mimeType, "image/png");
  project.build({.project = {.profile = "tiny"}});
  EXPECT_EQ(project.entry(project.entry("/ball.glb")["generated"]["textures"][0])["textureCache"]["width"], 8);
  EXPECT_EQ(project.entry("/small.png")["textureCache"]["width"], 4);
  EXPECT_EQ(test::errorOf([&] { project.build({.project = {.profile = "huge"}}); }).code, "usage.invalid");
}

TEST(Profiles, MobileAddsNoLevelToAUsersList) {
  const TestProject project;
  for (const char* name : {"free.glb", "short.glb"}) project.save(name, test::modelOfShape(test::sphereShape(30)));
  project.write("short.glb.meta.json", R"({"model": {"lodRatios": [1, 0.5]}})");
  project.build({.project = {.profile = "mobile"}});
  EXPECT_THAT(project.entry("/free.glb")["modelCache"]["triCounts"], ElementsAre(3480, 870, 278));
  EXPECT_THAT(project.entry("/short.glb")["modelCache"]["triCounts"], ElementsAre(3480, 870));
}

TEST(Entries, OnlyWhatTheyReachShips) {
  const TestProject project;
  project.save("ball.glb", test::texturedModel({}, "wood.png"));
  project.save("box.glb", test::modelOfShape(test::boxShape()));
  for (const char* name : {"wood.png", "sky.png"}) project.write(name, patternPng(8, name[0]));
  project.rebuilt();
  project.write("broken.glb", "glTF");
  EXPECT_TRUE(project.entry("/meshes/ball.glb/Ball.mesh.json").is_null());
  const std::string mesh = deriveGuid(project.entry("/ball.glb")["guid"].get<std::string>(), "Ball.mesh.json");
  project.write("one.scene.json", toText({{"things", {{{"mesh", mesh}}}}}));
  for (const char* entry : {"one.scene.json", "ball.*"}) {
    EXPECT_EQ(messagesOf(project.build({.entries = {entry}})), "");
    EXPECT_TRUE(project.shipped("/ball.glb.processed.glb").images.at(0).bytes);
    EXPECT_EQ(project.entry("/meshes/ball.glb/Ball.mesh.json")["guid"], mesh);
    EXPECT_TRUE(project.entry("/box.glb").is_null());
    EXPECT_TRUE(project.entry("/sky.png").is_null());
  }
  EXPECT_EQ(test::errorOf([&] { project.build({.entries = {"none.glb"}}); }).code, "project.unknown-entry");
}

}  // namespace
}  // namespace smelt
