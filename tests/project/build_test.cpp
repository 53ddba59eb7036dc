#include <fstream>

#include <gmock/gmock.h>

#include "cache/cache.h"
#include "commands/cache.h"
#include "config/guid.h"
#include "core/json.h"
#include "core/text.h"
#include "image/codec.h"
#include "platform/parallel.h"
#include "support/projects.h"
#include "support/shapes.h"

namespace smelt {
namespace {

using test::countIn;
using test::messagesOf;
using test::patternPng;
using test::TestProject;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// A model with an external texture, one with an embedded texture, a lone image and a sound.
void fill(const TestProject& project) {
  project.save("props/crate.gltf", test::texturedModel({}, "../wood.png"));
  project.write("wood.png", patternPng(16, 1));
  project.save("ball.glb", test::texturedModel(patternPng(16, 2)));
  project.write("sky.png", patternPng(16, 3));
  project.write("beep.m4a", "RIFF");
}

size_t countEndingIn(const TestProject& project, std::string_view suffix) {
  return std::ranges::count_if(project.outputs(), [&](const auto& file) { return file.first.ends_with(suffix); });
}

TEST(Build, ShipsLevelsTexturesPartsAndAManifestButNoSources) {
  const TestProject project;
  fill(project);
  project.write("smelt.json", R"({"parts": true, "defaults": [{"match": "props/**", "model": {"lodCount": 3}}]})");
  EXPECT_THAT(project.rebuilt(), ElementsAre("/ball.glb", "/beep.m4a", "/props/crate.gltf", "/sky.png", "/wood.png"));
  for (const char* source :
       {"dist/wood.png", "dist/props/crate.gltf", "dist/props/crate.bin", "props/crate.bin.meta.json"}) {
    EXPECT_FALSE(isTaken(project / source)) << source;
  }
  const Json crate = project.entry("/props/crate.gltf");
  EXPECT_EQ(crate["guid"], parseJson(project.read("props/crate.gltf.meta.json"))["id"]);
  EXPECT_EQ(crate["name"], "Crate");
  EXPECT_THAT(crate["modelCache"]["triCounts"], ElementsAre(224, 90, 34));
  EXPECT_THAT(crate["modelCache"]["lodPaths"], ElementsAre("/props/crate.gltf.processed.glb",
                                                           "/props/crate.gltf.lod1.glb", "/props/crate.gltf.lod2.glb"));
  EXPECT_EQ(crate["modelCache"]["lodBytes"][1], stampOf(project / "dist/props/crate.gltf.lod1.glb")->size);
  EXPECT_EQ(project.shipped("/props/crate.gltf.lod2.glb").images.at(0).uri, "textures/6b2dde49/wood.png~png.png");
  EXPECT_EQ(project.entry("/beep.m4a")["type"], "audio");

  const Json mesh = parseJson(project.read("dist/props/meshes/crate.gltf/Ball.mesh.json"));
  const Json material = parseJson(project.read("dist/props/materials/crate.gltf/Paint.mat.json"));
  EXPECT_EQ(mesh["model"], crate["guid"]);
  EXPECT_EQ(mesh["material"], material["id"]);
  EXPECT_EQ(material["texture"], project.entry("/wood.png")["guid"]);
  EXPECT_EQ(material["color"], 0xFFFFFF);
}

TEST(Build, AnEditRebakesOnlyWhatItTouches) {
  const TestProject project;
  fill(project);
  project.rebuilt();
  EXPECT_THAT(project.rebuilt(), IsEmpty());
  project.write("wood.png", patternPng(16, 4));
  EXPECT_THAT(project.rebuilt(), ElementsAre("/wood.png"));
  project.write("ball.glb.meta.json", R"({"model": {"lodCount": 2}})");
  EXPECT_THAT(project.rebuilt(), ElementsAre("/ball.glb"));
  EXPECT_TRUE(isTaken(project / "dist/ball.glb.lod1.glb"));
  project.write("wood.png.meta.json", R"({"texture": {"format": "webp"}})");
  EXPECT_THAT(project.rebuilt(), ElementsAre("/wood.png"));
  EXPECT_EQ(project.shipped("/props/crate.gltf.processed.glb").images.at(0).mimeType, "image/webp");

  std::string buffer = project.read("props/crate.bin");
  buffer[0] ^= 1;
  project.write("props/crate.bin", buffer);
  EXPECT_THAT(project.rebuilt(), ElementsAre("/props/crate.gltf"));
}

TEST(Build, ARenameBakesNothing) {
  const TestProject project;
  fill(project);
  project.rebuilt();
  moveFile(project / "sky.png", project / "props/青空.PNG");
  moveFile(project / "ball.glb", project / "props/a ball.glb");
  EXPECT_THAT(project.rebuilt(), IsEmpty());
  EXPECT_TRUE(isTaken(project / "dist/props/青空.PNG~png.png"));
  EXPECT_FALSE(isTaken(project / "dist/sky.png~png.png"));
  EXPECT_TRUE(project.shipped("/props/a ball.glb.processed.glb").images.at(0).bytes);
}

TEST(Build, AddingAMissingTextureRebakesItsModel) {
  const TestProject project;
  project.save("crate.glb", test::texturedModel({}, "wood.png"));
  EXPECT_THAT(messagesOf(project.build()), HasSubstr("crate.glb: the image \"wood.png\" is missing"));
  EXPECT_TRUE(project.build().has("texture.missing"));
  project.write("wood.png", patternPng(8, 1));
  EXPECT_THAT(project.rebuilt(), ElementsAre("/crate.glb", "/wood.png"));
}

TEST(Build, AModelFollowsTheOnlyImageOfItsTexturesNameAmongAnyNumberOfFolders) {
  const TestProject project;
  project.write("smelt.json", R"({"source": "art", "exclude": ["old/"]})");
  for (int i = 0; i < 600; ++i) makeFolders(project / "art/many" / std::to_string(i));
  project.write("art/props/crate.obj",
                "mtllib crate.mtl\nusemtl Wood\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n");
  project.write("art/props/crate.mtl", "newmtl Wood\nmap_Kd C:/work/oak.png\n");
  const auto shippedImage = [&] {
    const bool isMissing = project.build().has("texture.missing");
    const Model model = project.shipped("/props/crate.obj.processed.glb");
    EXPECT_EQ(model.images.empty(), isMissing);
    return isMissing ? "" : toLower(Path(model.images.at(0).uri).stem().stem().text());
  };
  project.write("art/old/oak.png", patternPng(16, 1));
  EXPECT_EQ(shippedImage(), "");
  project.write("art/many/599/Oak.png", patternPng(16, 2));
  EXPECT_EQ(shippedImage(), "oak");
  project.write("art/many/7/elm.png", patternPng(16, 3));
  EXPECT_THAT(project.rebuilt(), ElementsAre("/many/7/elm.png"));
  project.write("art/many/7/oak.png", patternPng(16, 4));
  EXPECT_EQ(shippedImage(), "");
  removeFolderTree(project / "art/many/599");
  EXPECT_EQ(shippedImage(), "oak");
}

TEST(Build, AnImageShipsOnceForEachRole) {
  const TestProject project;
  Model model = test::texturedModel(patternPng(16, 1));
  project.save("a.glb", model);
  model.nodes[0].name = "Other";
  project.save("deep/b.glb", model);
  project.rebuilt();
  EXPECT_EQ(countEndingIn(project, "~png.png"), 1U);

  model.materials[0].occlusionMap = model.materials[0].baseColorMap;
  project.save("deep/b.glb", model);
  project.rebuilt();
  EXPECT_EQ(countEndingIn(project, "~png.png"), 2U);
  const Json uses = project.entry("/deep/b.glb")["generated"]["textures"];
  EXPECT_EQ(project.entry(uses[0])["texture"]["colorspace"], "srgb");
  EXPECT_EQ(project.entry(uses[1])["texture"]["colorspace"], "linear");
}

TEST(Build, RulesSetDefaultsAndSidecarsOverrideThem) {
  const TestProject project;
  project.write("smelt.json",
                "\xEF\xBB\xBF"
                R"({"source": "art", "exclude": ["wip/"], "defaults": [
      {"match": "*.png", "texture": {"maxSize": 8}}, {"match": "ui\\**", "type": "ui"}]})");
  for (const char* name : {"art/a.png", "art/b.png", "art/ui/c.png", "art/wip/d.png"})
    project.write(name, patternPng(16, 1));
  const std::string sidecar = R"({"texture": {"maxSize": 4, "mipmap": false}, "mine": 1})";
  project.write("art/b.png.meta.json", sidecar);
  EXPECT_THAT(messagesOf(project.build()), HasSubstr("Did you mean \"mipmaps\"?"));
  EXPECT_EQ(project.read("art/b.png.meta.json"), sidecar);
  EXPECT_EQ(project.entry("/a.png")["textureCache"]["width"], 8);
  EXPECT_EQ(project.entry("/b.png")["textureCache"]["width"], 4);
  EXPECT_THAT(project.entry("/ui/c.png")["files"], ElementsAre("/ui/c.png~webp.webp"));
  EXPECT_TRUE(project.entry("/wip/d.png").is_null());
}

TEST(Build, RulesOutrankUnitysMetaAndTheSidecarOutranksBoth) {
  const TestProject project;
  project.write("smelt.json",
                R"({"defaults": [{"match": "*.png", "texture": {"wrapS": "mirror", "wrapT": "mirror"}}]})");
  project.write("a.png", patternPng(16, 1));
  project.write("a.png.meta",
                "TextureImporter:\n  mipmaps: {sRGBTexture: 1}\n  maxTextureSize: 8\n"
                "  textureSettings: {filterMode: 0, wrapU: 1, wrapV: 1}\n");
  project.write("a.png.meta.json", R"({"texture": {"wrapT": "repeat", "role": "data"}})");
  project.rebuilt();
  const Json texture = project.entry("/a.png")["texture"];
  EXPECT_EQ((Json{texture["maxSize"], texture["filter"], texture["wrapS"], texture["wrapT"], texture["colorspace"]}),
            (Json{8, "nearest", "mirror", "repeat", "linear"}));

  project.write("a.png.meta",
                "TextureImporter:\n  textureType: 8\n  spriteMode: 2\n  spriteSheet:\n    sprites:\n"
                "    - {name: top, rect: {x: 0, y: 12, width: 4, height: 4}}\n");
  project.rebuilt();
  const std::string slice = deriveGuid(project.entry("/a.png")["guid"].get<std::string>(), "top");
  EXPECT_EQ(project.entry("/a.png#" + slice)["sprite"]["rect"]["y"], 0);
}

TEST(Build, AModelsImageInAFormatThatGltfForbidsShipsOnceWithItsOwnSettings) {
  const TestProject project;
  project.write("wood.webp", encodeWebp(decodeImage(patternPng(16, 1)), 90));
  project.write("wood.webp.meta", "TextureImporter:\n  maxTextureSize: 8\n");
  project.write("crate.mtl", "newmtl wood\nmap_Kd wood.webp\n");
  project.write("crate.obj", "mtllib crate.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl wood\nf 1/1 2/1 3/1\n");
  project.rebuilt();
  EXPECT_EQ(project.entry("/crate.obj")["uses"], project.entry("/wood.webp")["files"]);
  EXPECT_EQ(project.entry("/wood.webp")["textureCache"]["width"], 8);
}

TEST(Build, TheFormatCopyKeepsAnImagesNameAndBytes) {
  const TestProject project;
  project.write("a.png", patternPng(16, 1));
  project.write("a.png.meta.json", R"({"texture": {"format": "copy"}})");
  project.save("crate.glb", test::texturedModel({}, "a.png"));
  project.rebuilt();
  EXPECT_EQ(project.read("dist/a.png"), project.read("a.png"));
  EXPECT_EQ(project.shipped("/crate.glb.processed.glb").images.at(0).uri, "a.png");
}

TEST(Build, GivesTheSameBytesInAnyFolderWithAnyThreads) {
  const TestProject first;
  const TestProject second;
  fill(first);
  fill(second);
  runWithThreads(1, [&] { first.rebuilt(); });
  runWithThreads(8, [&] { second.rebuilt(); });
  EXPECT_TRUE(first.outputs() == second.outputs());
  EXPECT_EQ(first.read("sky.png.meta.json"), second.read("sky.png.meta.json"));
}

TEST(Build, FrozenWritesNothingBesideTheSources) {
  const TestProject project;
  const test::TempFolder elsewhere;
  fill(project);
  const auto before = TestProject::contentsOf(project.path());
  setenv("XDG_CACHE_HOME", elsewhere.path().c_str(), 1);
  EXPECT_FALSE(project.build({.project = {.output = elsewhere / "out", .frozen = true}}).failed());
  EXPECT_TRUE(TestProject::contentsOf(project.path()) == before);
  project.rebuilt();
  EXPECT_TRUE(TestProject::contentsOf(elsewhere / "out") == project.outputs());
  unsetenv("XDG_CACHE_HOME");
}

TEST(Build, TouchesOnlyItsOwnFilesInTheOutput) {
  const TestProject project;
  fill(project);
  project.write("dist/index.html", "mine");
  project.write("dist/beep.m4a", "also mine");
  EXPECT_TRUE(project.build().has("output.occupied"));
  removeFolderTree(project / ".smelt");
  removeFolderTree(project / "props");
  for (const char* name : {"ball.glb", "wood.png", "sky.png", "beep.m4a"}) removeFile(project / name);
  project.rebuilt();
  EXPECT_THAT(project.outputs(),
              ElementsAre(testing::Key("assets.manifest.json"), testing::Pair("beep.m4a", "also mine"),
                          testing::Pair("index.html", "mine")));
}

TEST(Build, RestoresAnOutputThatWasDamagedOrRemoved) {
  const TestProject project;
  fill(project);
  project.rebuilt();
  const auto clean = project.outputs();
  project.write("dist/ball.glb.processed.glb", "glTF");
  removeFile(project / "dist/sky.png~png.png");
  EXPECT_THAT(project.rebuilt(), IsEmpty());
  EXPECT_TRUE(project.outputs() == clean);
}

TEST(Build, CopiesALargeFileWholeOrNotAtAll) {
  const TestProject project;
  std::string film;
  for (int frame = 0; frame < 200'000; ++frame) film += std::to_string(frame);
  project.write("film.mp4", film);
  project.rebuilt();
  const auto clean = project.outputs();
  EXPECT_TRUE(clean.at("film.mp4") == film);
  project.write("film.mp4", film + "second cut");
  const auto saveAgain = [&](size_t, size_t, std::string_view) { project.write("film.mp4", film + "third cut!"); };
  EXPECT_TRUE(project.build({.progress = saveAgain}).has("build.source-changed"));
  EXPECT_TRUE(project.outputs() == clean);
}

TEST(Build, ABitmapFontKeepsItsPages) {
  const TestProject project;
  project.write("sans.fnt", "info face=\"Sans\"\r\npage id=0 file=\"sans_0.png\"\r\n");
  project.write("sans_0.png", patternPng(8, 1));
  project.rebuilt();
  EXPECT_EQ(project.read("dist/sans_0.png"), project.read("sans_0.png"));
  removeFile(project / "sans_0.png");
  EXPECT_THAT(messagesOf(project.build()), HasSubstr("sans.fnt: names the image \"sans_0.png\""));
}

TEST(Guids, ACopiedSidecarNamesBothFilesAndAFreedPathGetsANewId) {
  const TestProject project;
  project.write("a.m4a", "RIFF");
  project.rebuilt();
  test::copyFiles(project / "a.m4a", project / "b.m4a");
  test::copyFiles(project / "a.m4a.meta.json", project / "b.m4a.meta.json");
  EXPECT_THAT(messagesOf(project.build()), HasSubstr("b.m4a: has the same GUID as a.m4a"));
  removeFile(project / "a.m4a.meta.json");
  project.rebuilt();
  EXPECT_NE(project.entry("/a.m4a")["guid"], project.entry("/b.m4a")["guid"]);
}

TEST(Guids, DeriveFromTheComposedFormOfThePath) {
  const TestProject composed;
  const TestProject decomposed;
  composed.write("caf\xC3\xA9.m4a", "RIFF");
  decomposed.write("cafe\xCC\x81.m4a", "RIFF");
  composed.rebuilt();
  decomposed.rebuilt();
  EXPECT_TRUE(composed.outputs() == decomposed.outputs());
}

struct Fault {
  std::string file;
  std::string content;
  std::string expected;
};

std::vector<Fault> faultsFor(const TestProject& project) {
  const auto edited = [&](const char* pointer, const Json& value) {
    Json json = parseJson(project.read("props/crate.gltf"));
    json[Json::json_pointer(pointer)] = value;
    return toText(json);
  };
  std::string huge = project.read("wood.png");
  huge.replace(16, 8, std::string("\0\x01\x86\xA0\0\x01\x86\xA0", 8));
  return {{"ball.glb", project.read("ball.glb").substr(0, 900), "[gltf.truncated]: ball.glb"},
          {"props/crate.gltf", edited("/nodes/0/mesh", 5), "[model.index-range]: props/crate.gltf"},
          {"props/crate.gltf", edited("/nodes/0/children", {0}), "[model.node-cycle]: props/crate.gltf"},
          {"props/crate.gltf", edited("/images/0/uri", "../../outside.png"), "[gltf.uri-outside]: props/crate.gltf"},
          {"wood.png", huge, "[image.too-large]: wood.png"},
          {"beep.m4a", "version https://git-lfs.github.com/spec/v1\n", "[file.lfs-pointer]: beep.m4a"},
          {"sky.png.meta.json", R"({"texture": {"maxSize": -1}})", "sky.png.meta.json: \"texture.maxSize\" is -1"},
          {"ball.glb.meta.json", R"({"version": 3})", "[settings.newer-version]: ball.glb.meta.json"},
          {"ball.glb.meta.json", "{", "[json.syntax]: ball.glb.meta.json"}};
}

TEST(Build, ABadAssetFailsAloneAndKeepsItsLastGoodOutput) {
  const TestProject project;
  fill(project);
  project.rebuilt();
  const auto clean = project.outputs();
  for (const Fault& fault : faultsFor(project)) {
    const std::string good = project.read(fault.file);
    project.write(fault.file, fault.content);
    for (int repeat = 0; repeat < 2; ++repeat) {
      const Report report = project.build();
      EXPECT_THAT(messagesOf(report), HasSubstr(fault.expected));
      EXPECT_EQ(countIn(report, "failed"), 1) << fault.expected;
      EXPECT_EQ(countIn(report, "cached"), 4) << fault.expected;
      EXPECT_TRUE(project.outputs() == clean) << fault.expected;
    }
    EXPECT_EQ(project.read(fault.file), fault.content);
    project.write(fault.file, good);
  }
}

TEST(Build, AuthoringFilesGetAdviceAndDoNotShip) {
  const TestProject project;
  for (const char* name : {"a.blend", "b.MAX", "c.dae", "d.usdz"}) project.write(name, "data");
  const Report report = project.build();
  EXPECT_EQ(report.messages().size(), 4U);
  EXPECT_THAT(messagesOf(report), HasSubstr("File > Export > glTF"));
  EXPECT_EQ(project.outputs().size(), 1U);
}

TEST(Build, ACaptureIsNamedAfterItsFile) {
  const TestProject project;
  for (const char* name : {"walk.bvh", "run.bvh"}) {
    project.write(name,
                  "HIERARCHY\nROOT Hips {\nOFFSET 0 1 0\nCHANNELS 1 Xposition\nEnd Site { OFFSET 0 1 0 }\n}\n"
                  "MOTION\nFrames: 2\nFrame Time: 0.1\n0\n1\n");
  }
  project.rebuilt();
  EXPECT_EQ(project.shipped("/walk.bvh.processed.glb").clips.at(0).name, "walk");
  EXPECT_EQ(project.shipped("/run.bvh.processed.glb").clips.at(0).name, "run");
}

TEST(Build, ANewSidecarThatIsEditedAtOnceCounts) {
  const TestProject project;
  project.write("beep.m4a", "RIFF");
  project.rebuilt();
  const std::string other = "01234567-89ab-4def-8123-456789abcdef";
  std::string sidecar = project.read("beep.m4a.meta.json");
  sidecar.replace(sidecar.find(project.entry("/beep.m4a")["guid"].get<std::string>()), other.size(), other);
  std::ofstream(project / "beep.m4a.meta.json") << sidecar;
  project.rebuilt();
  EXPECT_EQ(project.entry("/beep.m4a")["guid"], other);
}

TEST(Build, AFileMayBecomeAFolderAndBack) {
  const TestProject project;
  project.write("smelt.json", R"({"include": ["data", "data/"]})");
  for (const char* name : {"data", "data/deep/x.txt", "data"}) {
    removeFolderTree(project / "data");
    project.write(name, "text");
    project.rebuilt();
    EXPECT_EQ(project.outputs().size(), 2U);
    EXPECT_EQ(project.outputs()[name], "text");
  }
}

TEST(Build, ASidecarThatIsEditedDuringItCountsNextTime) {
  const TestProject project;
  project.write("sky.png", patternPng(16, 3));
  project.rebuilt();
  BuildOptions options{.verify = true};
  options.progress = [&](size_t, size_t, std::string_view) {
    project.write("sky.png.meta.json", R"({"texture": {"maxSize": 4}})");
  };
  project.build(options);
  project.rebuilt();
  EXPECT_EQ(project.entry("/sky.png")["textureCache"]["width"], 4);
}

TEST(Cache, CannotBeTheOutputFolder) {
  const TestProject project;
  EXPECT_THROW(project.build({.project = {.output = project / "out", .cache = project / "out"}}), Error);
}

TEST(Cache, ARecordUnderAnotherKeyIsAMiss) {
  const test::TempFolder folder;
  const Cache cache(folder.path());
  const Digest key = sha256(asBytes("one"));
  const Digest other = sha256(asBytes("other"));
  cache.addRecord(key, {.facts = std::make_shared<const Json>(1)});
  cache.records().put(other, cache.records().get(key));
  EXPECT_EQ(cache.recordsOf(key).size(), 1U);
  EXPECT_EQ(cache.recordsOf(other).size(), 0U);
}

TEST(Cache, ADamagedEntryIsAMiss) {
  const TestProject project;
  fill(project);
  project.rebuilt();
  const auto clean = project.outputs();
  for (const std::string folder : {"", "blobs"}) {
    for (auto [name, content] : TestProject::contentsOf(project / ".smelt")) {
      if (!name.starts_with(folder) || content.empty()) continue;
      for (size_t at = 60; at < content.size(); at += 100) content[at] ^= 1;
      project.write(".smelt/" + name, folder.empty() ? content.substr(0, content.size() / 2) : content);
    }
    removeFolderTree(project / "dist");
    EXPECT_THAT(project.rebuilt(), testing::Contains("/ball.glb"));
    EXPECT_TRUE(project.outputs() == clean);
  }
}

TEST(Cache, VerifyFindsDamageAndGcKeepsWhatIsInUse) {
  const TestProject project;
  fill(project);
  project.rebuilt();
  removeFile(project / "sky.png");
  project.rebuilt();
  Report collected;
  collectGarbage(project / ".smelt", collected);
  EXPECT_EQ(countIn(collected, "removed"), 2);  // its record and its blob
  removeFolderTree(project / "dist");
  EXPECT_THAT(project.rebuilt(), IsEmpty());

  project.write(".smelt/blobs/ab/" + std::string(62, 'c'), "other");
  std::string small = project.read(".smelt/blobs.journal");
  small.back() ^= 1;
  project.write(".smelt/blobs.journal", small);
  project.write(".smelt/records.journal", '!' + project.read(".smelt/records.journal").substr(1));
  Report verified;
  verifyCache(project / ".smelt", verified);
  EXPECT_EQ(countIn(verified, "damaged"), 3);
  EXPECT_TRUE(verified.failed());
  Report again;
  verifyCache(project / ".smelt", again);
  EXPECT_EQ(countIn(again, "damaged"), 0);
}

}  // namespace
}  // namespace smelt
