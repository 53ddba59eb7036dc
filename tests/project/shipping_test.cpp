// What a default build ships, and what it leaves alone.
#include <unistd.h>

#include <gmock/gmock.h>

#include "commands/cache.h"
#include "commands/init.h"
#include "core/json.h"
#include "support/projects.h"
#include "support/shapes.h"

namespace smelt {
namespace {

using test::messagesOf;
using test::patternPng;
using test::TestProject;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

std::vector<std::string> shippedNames(const TestProject& project) {
  std::vector<std::string> names;
  for (const auto& [name, content] : project.outputs()) {
    if (name != "assets.manifest.json") names.push_back(name);
  }
  return names;
}

TEST(Shipping, OnlyAssetsShipAndOneNoteCountsTheRest) {
  const TestProject project;
  const std::map<std::string, std::string> held{
      {"Player.cs", "class"},
      {"Enemy.CS", "class"},
      {"id_rsa", "key"},
      {"package.json", "{}"},
      {"tsconfig.app.json", "{}"},
      {"View.tsx", "export const View = () => <div/>;"},
      {"link.xml", "<linker/>"},
      {"testers.csv", "name,mail"},
      {"wolf.json", R"({"version": 1, "bones": {"hips": "Pelvis"}})"},
      {"cloud.json", R"({"type": "service_account", "private_key": "x"})"},
      {"deploy.json", R"({"upload": {"apiToken": "k3Jf9sLw02mZpQ7xYb41nVc8"}})"}};
  for (const auto& [name, content] : held) project.write(name, content);
  project.write("level.map.json", R"({"token": "sprites/pieces/token_01.png", "bones": [1]})");
  project.write("en.json", R"({"password": "Password", "secret": "You have found a secret"})");
  project.write("ground.csv", "1,2,-1\r\n");
  project.write("tiles.tsx", "<tileset/>");

  const Report report = project.build();
  EXPECT_THAT(shippedNames(project), ElementsAre("en.json", "ground.csv", "level.map.json", "tiles.tsx"));
  EXPECT_THAT(messagesOf(report),
              HasSubstr("9 files (3 .json, 2 .cs, 1 without an extension, 1 .csv, 1 .tsx, 1 .xml)"));
  EXPECT_THAT(messagesOf(report), HasSubstr("deploy.json: seems to hold a key"));
  for (const auto& [name, content] : held) EXPECT_FALSE(isTaken(project / (name + ".meta.json"))) << name;

  project.write("smelt.json", R"({"include": ["*.cs", "deploy.json"]})");
  project.rebuilt();
  EXPECT_THAT(shippedNames(project), testing::IsSupersetOf({"Player.cs", "Enemy.CS", "deploy.json"}));
}

TEST(Shipping, CredentialsAreKnownByTheirShape) {
  const std::string random = "q7Lm2Xv9Rt4Kp8Zw3Nb6";
  const TestProject project;
  size_t count = 0;
  for (const std::string& text :
       std::vector<std::string>{R"({"pay": "sk_live_)" + random + "\"}", R"({"db": "postgres://game:word@db/game"})",
                                R"({"kty": "RSA", "d": "x"})", R"({"storePassword": "plainwords"})",
                                R"(<config><add key="ApiKey" value=")" + random + "\"/></config>"}) {
    project.write(std::to_string(count++) + (text[0] == '<' ? ".xml" : ".json"), text);
  }
  EXPECT_EQ(project.build().messages().size(), count);
  EXPECT_THAT(shippedNames(project), IsEmpty());
}

TEST(Shipping, TheRepositorysGitignoreCountsUnlessItLeavesOutTheProject) {
  const TestProject repository;
  for (const char* name : {".git/HEAD", "art/local.json", "art/level.json"}) repository.write(name, "[]");
  for (const auto& [rules, ships] :
       {std::pair("local.json", false), {"*", true}, {"/art/local.json", false}, {"", true}}) {
    repository.write(".gitignore", rules);
    Report report;
    buildProject(repository / "art", {}, report);
    EXPECT_EQ(isTaken(repository / "art/dist/local.json"), ships) << rules;
    EXPECT_TRUE(isTaken(repository / "art/dist/level.json"));
  }
}

TEST(Shipping, AModelFailsRatherThanPointAtAnImageThatCouldNotBeWritten) {
  const TestProject project;
  project.write("smelt.json", R"({"defaults": [{"match": "**", "texture": {"format": "png"}}]})");
  project.write("t.png", patternPng(8, 1));
  project.save("m.glb", test::texturedModel({}, "t.png"));
  project.write("dist/t.png~png.png", "mine");
  EXPECT_TRUE(project.build().has("model.texture-failed"));
  removeFile(project / "dist/t.png~png.png");
  project.rebuilt();
  EXPECT_TRUE(project.shipped("/m.glb.processed.glb").images.at(0).bytes);
}

TEST(Output, AnEditedOutputIsRescuedBeforeItIsPutRight) {
  const TestProject project;
  project.write("a.m4a", "RIFF");
  project.rebuilt();
  project.write("dist/a.m4a", "my edit");
  EXPECT_TRUE(project.build().has("output.changed"));
  EXPECT_EQ(project.read("dist/a.m4a"), "RIFF");
  EXPECT_THAT(TestProject::contentsOf(project / ".smelt/rescued"), ElementsAre(testing::Pair(testing::_, "my edit")));
}

TEST(Shipping, EnginesOwnFoldersAndUnfinishedOutputsAreSkipped) {
  const TestProject project;
  for (const char* name : {"unity/Assets/a.m4a", "unity/Library/b.m4a", "unity/ProjectSettings/c.json",
                           "ue/Game.uproject", "ue/Saved/d.m4a", "ue/Content/e.m4a", "godot/raw/.gdignore",
                           "godot/raw/f.m4a", "Library/g.m4a", "old/.smelt.building", "old/h.m4a"}) {
    project.write(name, "[]");
  }
  project.rebuilt();
  EXPECT_THAT(shippedNames(project), ElementsAre("Library/g.m4a", "ue/Content/e.m4a", "unity/Assets/a.m4a"));
}

TEST(Shipping, AGitignoreHoldsBackDataButNeverArt) {
  const TestProject project;
  project.write(".gitignore", "# bought\r\n/packs/\r\n*.local.json\r\n!keep.local.json\r\n");
  for (const char* name : {"packs/a.m4a", "packs/b.json", "c.local.json", "keep.local.json", "deep/packs/d.json"})
    project.write(name, "[]");
  EXPECT_THAT(messagesOf(project.build()), HasSubstr("2 data files (2 .json) that a .gitignore names"));
  EXPECT_THAT(shippedNames(project), ElementsAre("deep/packs/d.json", "keep.local.json", "packs/a.m4a"));
  removeFile(project / ".gitignore");
  project.rebuilt();
  EXPECT_EQ(shippedNames(project).size(), 5U);
}

TEST(Shipping, SheetsAndMapsKeepTheImagesThatTheyName) {
  for (const auto& [name, text] : std::map<std::string, std::string>{
           {"a.atlas", "\r\nt.png\r\nsize: 8,8\r\n"},
           {"a.tmx", R"(<map><tileset><image source="t.png"/></tileset></map>)"},
           {"a.tmj", R"({"tilesets": [{"image": "t.png"}]})"},
           {"a.json", R"({"textures": [{"image": "t.png", "frames": []}]})"},
           {"a.xml", R"(<TextureAtlas imagePath="t.png"/>)"},
           {"a.plist", "<plist><dict><key>textureFileName</key><string>/Users/ada/t.png</string></dict></plist>"},
           {"a.fnt", std::string("BMF\3\3\6\0\0\0t.png\0", 15)},
           {"z.json", R"({"frames": {}, "meta": {"image": "C:\\Users\\ada\\t.png"}})"}}) {
    const TestProject project;
    project.write(name, text);
    project.write("t.png", patternPng(8, 1));
    project.save("m.glb", test::texturedModel({}, "t.png"));
    project.rebuilt();
    EXPECT_EQ(project.read("dist/t.png"), project.read("t.png")) << name;
    EXPECT_THAT(project.read("dist/" + name), Not(HasSubstr("ada")));
    EXPECT_TRUE(project.shipped("/m.glb.processed.glb").images.at(0).bytes) << name;
  }
}

TEST(Shipping, NoUriClimbsAndEachCopyNamesItsOriginal) {
  const TestProject project;
  project.write("wood..png", patternPng(8, 1));
  project.save("a/one.glb", test::texturedModel({}, "../wood..png"));
  project.save("two.glb", test::texturedModel({}, "wood..png"));
  for (const char* name : {"a/three.glb", "b/four.glb"}) project.save(name, test::texturedModel(patternPng(8, 2)));
  project.rebuilt();
  for (const std::string name : {"/a/one.glb", "/two.glb", "/a/three.glb", "/b/four.glb"})
    EXPECT_THAT(project.shipped(name + ".processed.glb").images.at(0).uri, Not(HasSubstr("..")));
  EXPECT_EQ(project.entry("/a/one.glb")["copies"].front(), project.entry("/wood..png")["files"][0]);
  EXPECT_EQ(project.entry("/b/four.glb")["copies"].front(), project.entry("/a/three.glb")["uses"][0]);
}

TEST(Shipping, AMaskKeepsItsRoleWhateverElseUsesTheImage) {
  for (const auto& [mask, opaque] : {std::pair("a.glb", "z.glb"), {"z.glb", "a.glb"}}) {
    const TestProject project;
    project.write("leaf.png", patternPng(8, 1));
    Model model = test::texturedModel({}, "leaf.png");
    project.save(opaque, model);
    model.materials[0].alphaMode = AlphaMode::Mask;
    project.save(mask, model);
    project.rebuilt();
    EXPECT_EQ(project.entry("/leaf.png")["texture"]["role"], "cutout");
  }
}

TEST(Output, AFileWithEqualBytesIsNeverTakenForOurs) {
  for (const bool losesCache : {false, true}) {
    const TestProject project;
    for (const char* name : {"music.ogg", "dist/music.ogg"}) project.write(name, "song");
    project.rebuilt();
    if (losesCache) removeFolderTree(project / ".smelt");
    project.write("music.ogg", "remix");
    EXPECT_TRUE(project.build().has("output.occupied"));
    removeFile(project / "music.ogg");
    project.rebuilt();
    EXPECT_EQ(project.read("dist/music.ogg"), "song");
  }
}

TEST(Output, AFileThatWasEditedOrLiesBehindALinkIsNotRemoved) {
  const TestProject project;
  const test::TempFolder mine;
  for (const char* name : {"a.m4a", "deep/b.m4a"}) project.write(name, "RIFF");
  project.rebuilt();
  project.write("dist/a.m4a", "my own");
  mine.write("b.m4a", "RIFF");
  removeFolderTree(project / "dist/deep");
  ASSERT_EQ(symlink(mine.path().c_str(), (project / "dist/deep").c_str()), 0);
  for (const char* name : {"a.m4a", "deep/b.m4a"}) removeFile(project / name);
  project.rebuilt();
  EXPECT_EQ(project.read("dist/a.m4a"), "my own");
  EXPECT_EQ(mine.read("b.m4a"), "RIFF");
}

TEST(Output, WhatOnlyAFailingModelKeepsIsStillOursWhenTheCacheIsLost) {
  for (const char* change : {"format", "pixels"}) {
    const TestProject project;
    project.save("props/crate.glb", test::texturedModel({}, "../wood.png"));
    project.write("wood.png", patternPng(16, 1));
    project.rebuilt();
    project.write("props/crate.glb", "damaged");
    project.write("wood.png", patternPng(16, 2));
    if (change == std::string("format"))
      project.write("smelt.json", R"({"defaults": [{"match": "*.png", "texture": {"format": "webp"}}]})");
    EXPECT_TRUE(project.build().failed());
    removeFolderTree(project / ".smelt");
    EXPECT_EQ(test::countIn(project.build(), "failed"), 1) << change;
    removeFolderTree(project / ".smelt");
    removeFile(project / "props/crate.glb");
    project.rebuilt();
    const auto incremental = project.outputs();
    for (const char* folder : {".smelt", "dist"}) removeFolderTree(project / folder);
    project.rebuilt();
    EXPECT_EQ(incremental, project.outputs()) << change;
  }
}

TEST(Output, AFolderWithSourcesOrAnotherProgramsManifestIsRefused) {
  const TestProject project;
  project.write("ui/a.json", "{}");
  EXPECT_EQ(test::errorOf([&] { project.build({.project = {.output = project / "ui"}}); }).code, "project.output");
  project.write("dist/assets.manifest.json", R"({"version": 2, "assets": []})");
  EXPECT_EQ(test::errorOf([&] { project.build(); }).code, "output.foreign-manifest");
}

TEST(Output, OneThatRelease01WroteIsCleanedUp) {
  const TestProject project;
  project.write("dist/old.m4a", "RIFF");
  project.write("dist/edited.m4a", "mine");
  project.write("dist/m.glb.processed.glb", "glTF!");
  const std::string hash = sha256(sha256(asBytes("RIFF")).bytes).hex(16);
  const auto entry = [&](const char* path, const char* file) {
    return nlohmann::ordered_json{{"files", {file}}, {"guid", path}, {"hash", hash}, {"path", path}, {"type", "audio"}};
  };
  nlohmann::ordered_json manifest{
      {"version", 2},
      {"assets",
       {entry("/edited.m4a", "/edited.m4a"), entry("/m.glb", "/m.glb.processed.glb"), entry("/old.m4a", "/old.m4a")}}};
  manifest["assets"][1]["modelCache"]["lodBytes"] = {5};
  project.write("dist/assets.manifest.json", manifest.dump(2));
  project.rebuilt();
  EXPECT_THAT(shippedNames(project), ElementsAre("edited.m4a"));
}

TEST(Cache, GcRefusesAFolderThatIsNoCacheAndSparesOthersFiles) {
  const TestProject project;
  project.write("a.m4a", "RIFF");
  const std::string blobLike = "share/blobs/ab/" + std::string(62, 'c');
  for (const std::string& name : {blobLike, std::string("share/graphs/0123456789abcdef")}) project.write(name, "mine");
  Report report;
  EXPECT_EQ(test::errorOf([&] { collectGarbage(project / "share", report); }).code, "cache.unmarked");
  EXPECT_TRUE(isTaken(project / blobLike));
  project.build({.project = {.cache = project / "share"}});
  collectGarbage(project / "share", report);
  EXPECT_EQ(project.read("share/graphs/0123456789abcdef"), "mine");
}

TEST(Init, NeverMakesAFolderOfCodeTheSource) {
  for (const auto& [files, source] : std::vector<std::pair<std::vector<std::string>, std::string>>{
           {{"package.json", "src/main.ts", "public/a.png"}, "art"},
           {{"src/main.ts", "assets/a.png"}, "assets"},
           {{"Assets/Scripts/Player.cs"}, "art"},
           {{"main.lua", "a.png"}, "art"},
           {{"props/a.png"}, "."}}) {
    const TestProject project;
    for (const std::string& name : files) project.write(name, "");
    Report report;
    initProject(project.path(), report);
    EXPECT_EQ(parseJson(project.read("smelt.json"))["source"], source);
  }
}

}  // namespace
}  // namespace smelt
