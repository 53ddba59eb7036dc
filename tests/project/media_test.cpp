// Sounds, fonts, skies, slices, arrays and scripts in a build.
#include <gmock/gmock.h>

#include "core/json.h"
#include "image/codec.h"
#include "image/pixels.h"
#include "support/images.h"
#include "support/projects.h"
#include "support/sounds.h"
#include "texture/ktx2/ktx2.h"

namespace smelt::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Key;

Bytes exampleArt(const char* name) { return readFile(checkout() / "examples/lighthouse/art" / name); }

std::string radianceOf(int width, int height) {
  return "#?RADIANCE\n\n-Y " + std::to_string(height) + " +X " + std::to_string(width) + '\n' +
         std::string(size_t{4} * width * height, '\x81');
}

void writeOneOfEach(const TestProject& project) {
  project.write("a.WAV", wavOf(toneOf(44'100, 1, 9000), 16));
  project.write("b.ttf", exampleArt("fonts/sign.ttf"));
  project.write("c.hdr", radianceOf(64, 32));
}

TEST(Media, EachShipsConvertedUnlessDataNamesItOrTheProfileIsPlain) {
  const TestProject project;
  writeOneOfEach(project);
  project.rebuilt();
  EXPECT_THAT(project.outputs(), ElementsAre(Key("a.WAV~opus.ogg"), Key("assets.manifest.json"),
                                             Key("b.ttf~woff2.woff2"), Key("c.hdr~ibl~uastc.ktx2")));
  project.write("game.json", R"({"jump": "sounds/a.wav", "title": "b.ttf", "sky": "c.hdr"})");
  EXPECT_THAT(project.rebuilt(), ElementsAre("/game.json"));
  for (const char* name : {"a.WAV", "b.ttf", "c.hdr"}) EXPECT_EQ(project.outputs()[name], project.read(name));
  removeFile(project / "game.json");
  project.build({.project = {.profile = "plain"}});
  EXPECT_THAT(project.outputs(), ElementsAre(Key("a.WAV"), Key("assets.manifest.json"), Key("b.ttf"), Key("c.hdr")));
}

TEST(Media, ATruncatedFileFailsAloneAndKeepsItsLastGoodOutput) {
  const TestProject project;
  writeOneOfEach(project);
  project.write("flat.hdr", radianceOf(32, 32));
  project.write("long.wav", wavOf(toneOf(44'100, 1, 90'000), 16));
  project.rebuilt();
  project.write("d.ogg", project.outputs()["long.wav~opus.ogg"]);
  project.rebuilt();
  const auto good = project.outputs();
  for (const std::string name : {"a.WAV", "b.ttf", "c.hdr", "flat.hdr", "d.ogg"}) {
    const std::string whole = project.read(name);
    project.write(name, whole.substr(0, whole.size() / 2));
    const Report report = project.build();
    EXPECT_EQ(countIn(report, "failed"), 1);
    EXPECT_THAT(messagesOf(report), HasSubstr("truncated]: " + name));
    EXPECT_EQ(project.outputs(), good);
    project.write(name, whole);
  }
}

TEST(Media, ALightmapOrDataStaysFlat) {
  const TestProject project;
  project.write("Lightmap-0_comp_light.hdr", radianceOf(64, 32));
  project.write("square.hdr", radianceOf(32, 32));
  project.write("lava_flow.hdr", radianceOf(64, 32));
  project.build();
  EXPECT_EQ(project.entry("/lava_flow.hdr")["type"], "environment");
  for (const std::string path : {"/Lightmap-0_comp_light.hdr", "/square.hdr"}) {
    EXPECT_EQ(project.entry(path)["type"], "texture");
    EXPECT_EQ(project.entry(path)["files"], Json({path}));
  }
}

TEST(Media, SixFacesAndTheirCrossGiveOneSky) {
  const TestProject project;
  Image cross = solid(64, 48, {0, 0, 0, 255});
  unsigned seed = 0;
  for (const auto& [name, x, y] :
       {std::tuple("right", 2, 1), {"left", 0, 1}, {"top", 1, 0}, {"bottom", 1, 2}, {"front", 1, 1}, {"back", 3, 1}}) {
    const Image face = noise(16, 16, ++seed);
    paste(face, cross, 16 * x, 16 * y);
    project.write(std::string("day_") + name + ".png", encodePng(face));
  }
  project.write("cross.png", encodePng(cross));
  project.write("smelt.json", R"({"defaults": [{"match": "day_right.png", "environment": {"layout": "faces"}},
                                               {"match": "cross.png", "environment": {"layout": "cross"}}]})");
  project.rebuilt();
  auto outputs = project.outputs();
  EXPECT_THAT(outputs, ElementsAre(Key("assets.manifest.json"), Key("cross.png~ibl~uastc.ktx2"),
                                   Key("day_right.png~ibl~uastc.ktx2")));
  EXPECT_EQ(outputs["cross.png~ibl~uastc.ktx2"], outputs["day_right.png~ibl~uastc.ktx2"]);
  project.write("day_top.png", encodePng(noise(16, 16, 9)));
  EXPECT_THAT(project.rebuilt(), testing::Contains("/day_right.png"));
}

TEST(Media, AnArrayHoldsItsLayersAtTheLargestSize) {
  const TestProject project;
  project.write("grass.png", encodePng(solid(8, 8, {0, 200, 0, 255})));
  project.write("rock.png", encodePng(solid(16, 16, {90, 90, 90, 255})));
  project.write("ground.array.json", R"({"layers": ["GRASS.png", "/rock.png"]})");
  project.write("scores.array.json", R"({"layers": [1, 2]})");
  project.rebuilt();
  auto outputs = project.outputs();
  EXPECT_THAT(outputs,
              ElementsAre(Key("assets.manifest.json"), Key("ground.array.json~uastc.ktx2"), Key("scores.array.json")));
  const ByteView file = asBytes(outputs["ground.array.json~uastc.ktx2"]);
  constexpr size_t kLayerCountAt = 32;
  EXPECT_EQ(file[kLayerCountAt], 2);
  EXPECT_EQ(readKtx2(file).width, 16);
  EXPECT_EQ(project.entry("/ground.array.json")["layers"], Json({"grass", "rock"}));
  for (const char* typo : {R"({"layers": ["grass.png",]})", R"({"layers": ["grass.pgn"]})"}) {
    project.write("ground.array.json", typo);
    EXPECT_EQ(countIn(project.build(), "failed"), 1);
    EXPECT_EQ(project.outputs()["ground.array.json~uastc.ktx2"], outputs["ground.array.json~uastc.ktx2"]);
  }
}

TEST(Media, AnAtlasMemberShipsSinglyOnlyIfSomethingNeedsIt) {
  const TestProject project;
  for (const char* name : {"s/run_1.png", "s/run_10.png", "s/run_2.png", "s/named.png", "s/icon.png"})
    project.write(name, encodePng(solid(8, 8, {9, 9, 9, 255})));
  project.write("s/wide.png", encodePng(solid(200, 8, {9, 9, 9, 255})));
  project.write("s/icon.png.meta.json", R"({"type": "ui"})");
  project.write("game.json", R"(["s/named.png"])");
  project.write("s.atlas.json", R"({"members": ["s/*"], "pageSize": 64})");
  project.build();
  const auto shipsSingly = [&](const std::string& name) {
    return project.entry("/s/" + name + ".png").contains("files");
  };
  EXPECT_TRUE(shipsSingly("named") && shipsSingly("icon") && shipsSingly("wide"));
  EXPECT_EQ(project.entry("/s/run_1.png")["packedIn"], Json({"/s.atlas.json"}));
  EXPECT_EQ(parseJson(project.outputs()["s.atlas.json~page0~webp.json"])["animations"],
            Json({{"run", {"run_1", "run_2", "run_10"}}}));
  project.write("s.atlas.json", R"({"members": ["s/*"], "shipMembers": true})");
  project.build();
  EXPECT_TRUE(shipsSingly("run_1"));
}

TEST(Media, AnImageShipsByItselfWhileItsPackerDoesNot) {
  const TestProject project;
  project.write("good.png", encodePng(solid(8, 8, {9, 9, 9, 255})));
  project.write("bad.png", "no image");
  project.write("s.atlas.json", R"({"members": ["*.png"]})");
  project.build();
  EXPECT_TRUE(project.entry("/good.png").contains("files"));
  removeFile(project / "bad.png");
  project.build();
  EXPECT_FALSE(project.entry("/good.png").contains("files"));

  removeFile(project / "s.atlas.json");
  project.write("a.array.json", R"({"layers": ["good.png"]})");
  project.write("smelt.json", R"({"entries": ["good.png"]})");
  project.build();
  EXPECT_TRUE(project.entry("/good.png").contains("files"));
}

TEST(Media, TagsRowsAndPagesOfSheetsGiveAnimations) {
  const TestProject project;
  for (const char* name : {"a.png", "b.png", "c.png", "d.png"}) project.write(name, encodePng(noise(8, 8, 1)));
  const auto frame = [](const char* name, int x) {
    return Json{{"filename", name}, {"frame", {{"x", x}, {"y", 0}, {"w", 2}, {"h", 2}}}};
  };
  const Json tag{{"name", "fly"}, {"from", 0}, {"to", 2}, {"direction", "pingpong"}};
  project.write("a.json",
                toText({{"frames", {frame("a 0.aseprite", 0), frame("a 1.aseprite", 2), frame("a 2.aseprite", 4)}},
                        {"meta", {{"image", "a.png"}, {"frameTags", Json::array({tag})}}}}));
  const Json frames{frame("w0.jpg", 0), frame("w1.jpg", 2)};
  project.write(
      "b.json",
      toText({{"textures", {{{"image", "b.png"}, {"frames", frames}}, {{"image", "c.png"}, {"frames", frames}}}}}));
  project.write("d.png.meta.json", R"({"slice": {"cell": [8, 4], "rows": ["idle", "hurt"]}})");
  project.build();
  EXPECT_EQ(project.entry("/a.png")["animations"]["fly"]["frames"].size(), 4);
  EXPECT_EQ(project.entry("/c.png")["animations"]["w"]["frames"].size(), 2);
  EXPECT_EQ(project.entry("/d.png")["animations"]["hurt"]["frames"].size(), 1);
}

TEST(Media, AScriptKeepsNullsAndEmptyObjectsAndTheFilesThatItNames) {
  const TestProject project;
  const std::string text = R"({"none":null,"props":{},"row":[1,null,3],"voice":"a.wav"})";
  project.write("smelt.json", R"({"importers": [{"match": "*.in", "file": "s.lua"}]})");
  project.write("s.lua", "function import(a) a.write('.json', a.json()) end");
  project.write("a.in", text);
  project.write("a.wav", wavOf(toneOf(44'100, 1, 900), 16));
  project.rebuilt();
  EXPECT_EQ(parseJson(project.outputs()["a.in.json"]), parseJson(text));
  EXPECT_EQ(project.outputs()["a.wav"], project.read("a.wav"));
}

TEST(Media, AnotherPackersSlicesAreReadAndItsFilesKeepTheirNames) {
  const TestProject project;
  const Image sprite = noise(3, 5, 1);
  Image page = solid(16, 16, {0, 0, 0, 0});
  paste(rotatedClockwise(sprite), page, 4, 2);
  for (const char* name : {"a.png", "b.png"}) project.write(name, encodePng(page));
  project.write(
      "a.xml",
      R"(<TextureAtlas imagePath="renamed.png"><SubTexture name="x.png" x="4" y="2" width="5" height="3" rotated="true"
      frameX="-1" frameY="-2" frameWidth="6" frameHeight="8"/><SubTexture name="off" x="99" y="0" width="4" height="4"/></TextureAtlas>)");
  project.write(
      "b.json",
      R"({"meta": {"image": "b.png"}, "frames": {"y": {"frame": {"x": 4, "y": 2, "w": 3, "h": 5}, "rotated": true,
      "spriteSourceSize": {"x": 1, "y": 2}, "sourceSize": {"w": 6, "h": 8}}}})");
  project.write("all.atlas.json", R"({"members": ["*.png"], "texture": {"format": "png", "role": "none"}})");
  EXPECT_THAT(messagesOf(project.build()), HasSubstr("sprite.unusable"));
  auto outputs = project.outputs();
  for (const char* name : {"a.png", "a.xml", "b.png", "b.json"}) EXPECT_EQ(outputs[name], project.read(name));
  Image whole = Image::blank(6, 8);
  paste(sprite, whole, 1, 2);
  const Json sheet = parseJson(outputs["all.atlas.json~page0~png.json"]);
  for (const char* name : {"x", "y"}) {
    const Json& frame = sheet["frames"][name]["frame"];
    EXPECT_EQ(cropped(decodeImage(asBytes(outputs["all.atlas.json~page0~png.png"])),
                      {frame["x"], frame["y"], frame["w"], frame["h"]}),
              whole);
  }
}

TEST(Media, TheExampleScriptTurnsDialogueIntoJson) {
  const TestProject project;
  copyFiles(checkout() / "examples/hooks/hooks/dialogue.lua", project / "dialogue.lua");
  project.write("smelt.json", R"({"importers": [{"match": "*.talk", "file": "dialogue.lua", "type": "dialogue"}]})");
  project.write("a.TALK", "\xEF\xBB\xBFid,text\r\n1,\"So, \"\"yes\"\"\r\nor no\"\r\n");
  project.rebuilt();
  EXPECT_EQ(parseJson(project.outputs()["a.TALK.json"]), parseJson(R"([{"id": "1", "text": "So, \"yes\"\nor no"}])"));
  EXPECT_EQ(project.entry("/a.TALK")["type"], "dialogue");
  EXPECT_EQ(project.entry("/a.TALK")["data"], Json({{"lines", 1}}));
}

TEST(Media, AScriptDependsOnWhatItReadsAndStaysInTheProject) {
  const TempFolder outside;
  const TestProject project;
  project.write("smelt.json", R"({"importers": [{"match": "*.in", "file": "s.lua"}]})");
  project.write("a.in", "");
  project.write("s.lua", "function import(a) a.write('.txt', a.text('more.txt') or 'none') end");
  project.rebuilt();
  EXPECT_THAT(project.rebuilt(), ElementsAre());
  project.write("more.txt", "some");
  EXPECT_THAT(project.rebuilt(), ElementsAre("/a.in"));
  EXPECT_EQ(project.outputs()["a.in.txt"], "some");

  const std::string secret = outside.write("secret.txt", "secret").relativeTo(project.path());
  for (const std::string& body :
       std::vector<std::string>{"a.write('.txt', a.text('" + secret + "'))", "a.write('/../x', '')",
                                "local t = {} t[1] = t return t", "return {0 / 0}"}) {
    project.write("s.lua", "function import(a)\n" + body + "\nend");
    EXPECT_THAT(messagesOf(project.build()), HasSubstr("[script.error]: a.in: s.lua")) << body;
    EXPECT_EQ(project.outputs()["a.in.txt"], "some");
  }
}

}  // namespace
}  // namespace smelt::test
