// What the profiles ship of images, and under which names.
#include <gmock/gmock.h>

#include "core/json.h"
#include "image/codec.h"
#include "image/dds.h"
#include "support/images.h"
#include "support/projects.h"
#include "support/shapes.h"

namespace smelt::test {
namespace {

using testing::ElementsAre;

std::vector<std::string> filesUnder(const TestProject& project, const std::string& profile) {
  const Report report = project.build({.project = {.profile = profile}});
  EXPECT_EQ(countIn(report, "failed"), 0) << messagesOf(report);
  std::vector<std::string> names;
  for (const auto& [name, content] : project.outputs()) {
    if (name != "assets.manifest.json") names.push_back(name);
  }
  return names;
}

constexpr std::string_view kOneTriangle = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n";

TEST(PlainProfile, KeepsNamesAndAConvertedRivalKeepsItsExtension) {
  const TestProject project;
  const Bytes jpeg = encodeJpeg(artwork(16, 16), 80);
  project.write("sky.png", patternPng(8, 1));
  project.write("Wall.PNG", patternPng(8, 2));
  project.write("wall.tga", patternPng(8, 3));
  project.write("sky.jpg", jpeg);
  project.save("hero.glb", modelOfShape(boxShape()));
  project.write("hero.obj", std::string(kOneTriangle));
  project.write("tent.obj", std::string(kOneTriangle));
  EXPECT_THAT(filesUnder(project, "plain"),
              ElementsAre("Wall.PNG", "hero.glb", "hero.obj.glb", "sky.jpg", "sky.png", "tent.glb", "wall.tga.png"));
  EXPECT_EQ(project.outputs()["sky.jpg"], asText(jpeg));

  for (const char* gone : {"hero.glb", "hero.glb.meta.json", "Wall.PNG", "Wall.PNG.meta.json"})
    removeFile(project.path() / gone);
  EXPECT_THAT(filesUnder(project, "plain"), ElementsAre("hero.glb", "sky.jpg", "sky.png", "tent.glb", "wall.png"));
  EXPECT_EQ(project.entry("/hero.obj")["modelCache"]["processedPath"], "/hero.glb");
}

TEST(PlainProfile, AModelFindsItsImagesAndAScaledJpegStaysOne) {
  const TestProject project;
  project.write("skin.jpg", encodeJpeg(artwork(32, 32), 80));
  project.write("skin.jpg.meta.json", R"({"texture": {"maxSize": 16}})");
  project.write("tent.mtl", "newmtl cloth\nmap_Kd skin.jpg\n");
  project.write("tent.obj", "mtllib tent.mtl\nusemtl cloth\n" + std::string(kOneTriangle));
  EXPECT_THAT(filesUnder(project, "plain"), ElementsAre("skin.jpg", "tent.glb"));
  const ImageInfo shipped = probeImage(asBytes(project.outputs()["skin.jpg"]));
  EXPECT_EQ(shipped.format, ImageFormat::Jpeg);
  EXPECT_EQ(shipped.width, 16);
  EXPECT_THAT(project.outputs()["tent.glb"], testing::HasSubstr(R"("uri":"skin.jpg")"));
}

TEST(DesktopProfile, AddsBcBesideUastcAndLeavesSmallImagesExact) {
  const TestProject project;
  project.write("icon.png", patternPng(16, 1));
  project.write("wall_albedo.png", encodePng(artwork(256, 256)));
  EXPECT_THAT(filesUnder(project, "desktop"),
              ElementsAre(testing::StartsWith("icon.png~"), "wall_albedo.png~bc.ktx2", "wall_albedo.png~uastc.ktx2"));
  EXPECT_EQ(project.entry("/wall_albedo.png")["texture"]["bc"], "7");
}

TEST(OcclusionMap, IsRedOnlyUntilAnotherSlotReadsItsOtherChannels) {
  const TestProject project;
  project.write("smelt.json", R"({"defaults": [{"match": "**", "texture": {"format": "ktx2-uastc"}}]})");
  project.write("maps.png", patternPng(16, 1));
  Model model = texturedModel({}, "maps.png");
  model.materials[0].occlusionMap = std::exchange(model.materials[0].baseColorMap, {});
  project.save("rock.glb", model);
  project.rebuilt();
  EXPECT_EQ(project.entry("/maps.png")["texture"]["redOnly"], true);

  model.materials[0].metallicRoughnessMap = std::exchange(model.materials[0].occlusionMap, {});
  project.save("steel.glb", model);
  project.rebuilt();
  EXPECT_EQ(project.entry("/maps.png")["texture"]["redOnly"], false);
}

TEST(DdsSource, AModelThatUsesOneShipsItsPixels) {
  const TestProject project;
  const Bytes red{0x00, 0xF8, 0, 0, 0, 0, 0, 0};
  project.write("cloth.dds", writeDds(BcFormat::Bc1, 4, 4, true, {&red, 1}));
  project.write("tent.mtl", "newmtl cloth\nmap_Kd cloth.dds\n");
  project.write("tent.obj", "mtllib tent.mtl\nusemtl cloth\n" + std::string(kOneTriangle));
  project.rebuilt();
  const Model shipped = project.shipped("/tent.obj.processed.glb");
  ASSERT_EQ(shipped.images.size(), 1U);
  EXPECT_EQ(decodeImage(*shipped.images[0].bytes), solid(4, 4, {255, 0, 0, 255}));
}

}  // namespace
}  // namespace smelt::test
