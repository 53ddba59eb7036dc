#include <unistd.h>

#include <gmock/gmock.h>

#include "commands/import.h"
#include "core/json.h"
#include "support/projects.h"
#include "support/shapes.h"

namespace smelt {
namespace {

using test::patternPng;
using test::TestProject;

TEST(Identity, ASourceThatIsRenamedAloneGetsItsSidecar) {
  const TestProject project;
  const test::TempFolder elsewhere;
  project.write("a.png", patternPng(8, 1));
  project.rebuilt();
  const std::string sidecar = project.read("a.png.meta.json");
  moveFile(project / "a.png", project / "deep/b.png");

  project.build({.project = {.frozen = true}});
  EXPECT_FALSE(isTaken(project / "deep/b.png.meta.json"));
  EXPECT_THAT(project.rebuilt(), testing::IsEmpty());
  EXPECT_EQ(project.read("deep/b.png.meta.json"), sidecar);
  EXPECT_FALSE(isTaken(project / "a.png.meta.json"));
  EXPECT_EQ(project.entry("/deep/b.png")["guid"], parseJson(sidecar)["id"]);
}

TEST(Identity, OfTwoAssetsWithOneGuidTheNewcomerFails) {
  const TestProject project;
  project.write("z.m4a", "RIFF");
  project.rebuilt();
  for (const char* suffix : {"", ".meta.json"})
    test::copyFiles(project / (std::string("z.m4a") + suffix), project / (std::string("a.m4a") + suffix));
  for (int repeat = 0; repeat < 2; ++repeat)
    EXPECT_THAT(test::messagesOf(project.build()), testing::HasSubstr("a.m4a: has the same GUID as z.m4a"));
  EXPECT_TRUE(project.entry("/a.m4a").is_null());
  removeFile(project / "z.m4a");
  project.rebuilt();
  EXPECT_FALSE(project.entry("/a.m4a").is_null());
}

TEST(Identity, ImportingChangesNoImageAndLaterFixesReachTheMaterialFile) {
  const TestProject project;
  Model model = test::texturedModel(patternPng(64, 1));
  model.materials[0].metallic = 1;
  project.save("m.glb", model);
  project.write("smelt.json", R"({"defaults": [{"match": "*.glb", "texture": {"maxSize": 16}},
                                              {"match": "*.png", "texture": {"maxSize": 4}}]})");
  project.rebuilt();
  const Bytes before = *project.shipped("/m.glb.processed.glb").images.at(0).bytes;
  Report report;
  importModel(project / "m.glb", {}, report);
  project.rebuilt();
  EXPECT_TRUE(*project.shipped("/m.glb.processed.glb").images.at(0).bytes == before);

  Json sidecar = parseJson(project.read("m.glb.meta.json"));
  sidecar["doctor"]["fixMetallic"] = true;
  project.write("m.glb.meta.json", toText(sidecar));
  project.rebuilt();
  EXPECT_EQ(project.shipped("/m.glb.processed.glb").materials.at(0).metallic, 0);
  EXPECT_EQ(parseJson(project.read("dist/materials/m.glb/Paint.mat.json"))["metalness"], 0);
}

TEST(Actions, AFileThatReplacesARefusedLinkIsRead) {
  const TestProject project;
  const test::TempFolder outside;
  const std::string material = "newmtl red\nKd 1 0 0\n";
  project.write("m.obj", "mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl red\nf 1 2 3\n");
  ASSERT_EQ(symlink(outside.write("m.mtl", material).c_str(), (project / "m.mtl").c_str()), 0);
  project.build();
  project.write("m.mtl", material);
  project.rebuilt();
  EXPECT_EQ(project.shipped("/m.obj.processed.glb").materials.at(0).baseColor.g, 0);
}

TEST(Actions, AnAtlasRecoversWithItsMember) {
  const TestProject project;
  project.write("x.atlas.json", R"({"members": ["*.png"]})");
  project.write("a.png", "half");
  project.write("a.png.meta",
                "TextureImporter:\n  textureType: 8\n  spriteMode: 2\n  spriteSheet:\n    sprites:\n"
                "    - name: one\n      rect: {x: 0, y: 0, width: 4, height: 4}\n");
  EXPECT_TRUE(project.build().has("atlas.member-failed"));
  project.write("a.png", patternPng(8, 1));
  EXPECT_THAT(project.rebuilt(), testing::Contains("/x.atlas.json"));
}

TEST(Actions, EditingATextureOrAddingANoteSimplifiesNoMesh) {
  const TestProject project;
  project.write("m.obj", "mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl wood\nf 1/1 2/1 3/1\n");
  project.write("m.mtl", "newmtl wood\nmap_Kd C:\\art\\wood.tga\n");
  project.write("wood.png", patternPng(8, 1));
  project.rebuilt();
  project.write("notes.txt", "to do");
  project.write("other.png", patternPng(8, 3));
  EXPECT_THAT(project.rebuilt(), testing::ElementsAre("/other.png"));

  const auto records = [&] { return Cache(project / ".smelt").records().count(); };
  const size_t before = records();
  project.write("wood.png", patternPng(8, 2));
  project.rebuilt();
  EXPECT_EQ(records(), before + 1);  // the image's; reading the model again adds to the key that it has
}

}  // namespace
}  // namespace smelt
