#include <random>

#include <gmock/gmock.h>

#include "core/limits.h"
#include "formats/fbx/text_scene.h"
#include "model/bounds.h"
#include "support/fbx_writer.h"

namespace smelt::test {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;
using testing::StartsWith;

Bytes binaryTriangle(int version, bool deflate, const std::vector<double>& points = {0, 0, 0, 100, 0, 0, 0, 200, 0}) {
  FbxWriter out(version, deflate);
  out.open("Objects")
      .leaf("Model", int64_t{1}, "sail\0\1Model"s, "Mesh")
      .open("Geometry", int64_t{2}, "\0\1Geometry"s, "Mesh");
  out.leaf("Vertices", points).leaf("PolygonVertexIndex", std::vector{0, 1, -3}).close().close();
  out.open("Connections").leaf("C", "OO", int64_t{1}, int64_t{0}).leaf("C", "OO", int64_t{2}, int64_t{1}).close();
  return out.finish();
}

std::string richText() {
  TextScene scene;
  const int box = scene.node("box", prop("Lcl Rotation", "10,20,30") + prop("InheritType", "2"),
                             scene.node("root", prop("Lcl Scaling", "1,2,3")));
  const int geometry =
      scene.mesh(box, kQuad + layer("UV", "ByVertice", array("UV", "0,0,1,1") + array("UVIndex", "0,1,0,1")));
  scene.material(box, prop("DiffuseColor", "1,0,0"));
  scene.connect(1, scene.add("Deformer", "", "Cluster", "", array("Indexes", "0,1") + array("Weights", "1,1"),
                             scene.add("Deformer", "", "Skin", "", "", geometry)));
  const int slider = scene.add("Deformer", "s", "BlendShapeChannel", "", array("FullWeights", "100"),
                               scene.add("Deformer", "", "BlendShape", "", "", geometry));
  scene.add("Geometry", "", "Shape", "", array("Indexes", "2") + array("Vertices", "0,0,1"), slider);
  scene.take("move", 0, 0.2);
  scene.animate(box, "Lcl Translation", "X", {{{0, 0}, {1, 1}}, kCubicFlat});
  scene.animate(slider, "DeformPercent", "DeformPercent", {{{0, 0}, {1, 100}}});
  return scene.text();
}

std::string codeOf(ByteView bytes) {
  return errorOf([&] { readFbxBytes(bytes); }).code;
}

void setVertexCount(Bytes& file, uint32_t count) { std::memcpy(&file[asText(file).find("Verticesd") + 9], &count, 4); }

TEST(FbxInput, BothOffsetWidthsAndBothArrayEncodingsAreRead) {
  for (const int version : {7400, 7700}) {
    for (const bool deflate : {false, true}) {
      const Model model = readFbxBytes(binaryTriangle(version, deflate));
      EXPECT_EQ(model.nodes.at(0).name, "sail");
      EXPECT_TRUE(isNear(worldBounds(model).max, {1, 2, 0}));
    }
  }
}

TEST(FbxInput, ABomAndCrlfChangeNothing) {
  std::string saved = "\xEF\xBB\xBF";
  for (const char c : richText()) saved += c == '\n' ? "\r\n"s : std::string(1, c);
  EXPECT_EQ(worldBounds(readFbxBytes(asBytes(saved))).max, worldBounds(readFbxBytes(asBytes(richText()))).max);
}

TEST(FbxInput, EveryTruncationIsANamedError) {
  for (const Bytes& file : {binaryTriangle(7400, true), binaryTriangle(7700, false), copyOf(asBytes(richText()))}) {
    ASSERT_EQ(codeOf(file), "");
    for (size_t size = 0; size < file.size(); ++size) {
      ASSERT_THAT(codeOf(copyOf(ByteView(file).first(size))), testing::AnyOf("fbx.truncated", "fbx.not-fbx"))
          << size << " of " << file.size();
    }
  }
}

TEST(FbxInput, DamagedBytesGiveAModelOrAnError) {
  std::mt19937 random(3);
  size_t refused = 0;
  for (const Bytes& file : {binaryTriangle(7400, false), binaryTriangle(7700, true), copyOf(asBytes(richText()))}) {
    for (int round = 0; round < 1500; ++round) {
      Bytes damaged = file;
      for (int hit = 0; hit <= round % 3; ++hit)
        damaged[random() % file.size()] = round % 2 ? random() : "0123456789-,"[random() % 12];
      refused += !codeOf(damaged).empty();  // any other exception fails the test
    }
  }
  EXPECT_GT(refused, 500);
}

TEST(FbxInput, AnArrayThatLiesAboutItsLengthIsRefused) {
  for (const bool deflate : {false, true}) {
    for (const uint32_t count : {8U, 10U, 0xFFFFFFFFU}) {
      Bytes file = binaryTriangle(7400, deflate);
      setVertexCount(file, count);
      EXPECT_EQ(codeOf(file), "fbx.array-length") << count;
    }
  }
  for (const std::string count : {"11", "13", "4000000000", "-1"}) {
    std::string text = richText();
    EXPECT_EQ(codeOf(asBytes(text.replace(text.find("*12") + 1, 2, count))), "fbx.array-length") << count;
  }
}

TEST(FbxInput, ADeflateBombIsRefusedWhetherOrNotItOwnsUp) {
  Bytes bomb = binaryTriangle(7400, true, std::vector<double>(18'000'000));
  ASSERT_LT(bomb.size(), 300'000);
  EXPECT_EQ(codeOf(bomb), "fbx.too-large");
  setVertexCount(bomb, 9);
  EXPECT_EQ(codeOf(bomb), "fbx.array-length");
}

TEST(FbxInput, AConnectionCycleNamesANodeInIt) {
  for (const bool reachable : {false, true}) {
    TextScene scene;
    const int egg = scene.node("egg", "", reachable ? 0 : 99);
    scene.connect(egg, scene.node("hen", "", egg));
    const Message error = errorOf([&] { scene.read(); });
    EXPECT_EQ(error.code, "fbx.cycle");
    EXPECT_THAT(error.text, testing::AnyOf(HasSubstr("egg"), HasSubstr("hen")));
  }
  TextScene scene;
  const int box = scene.node("box");
  scene.mesh(box);
  const int stack = scene.add("LayeredTexture", "stack", "", "", "", scene.material(box, ""), "DiffuseColor");
  scene.connect(stack, stack);
  EXPECT_EQ(errorOf([&] { scene.read(); }).code, "fbx.cycle");
}

TEST(FbxInput, NestingPastTheLimitIsRefused) {
  std::string text = "; FBX 7.4.0\n";
  FbxWriter binary;
  for (int i = 0; i < 5000; ++i) {
    text += "A: {\n";
    binary.open("A");
  }
  for (int i = 0; i < 5000; ++i) binary.close();
  EXPECT_EQ(codeOf(asBytes(text)), "fbx.too-deep");
  EXPECT_EQ(codeOf(binary.finish()), "fbx.too-deep");

  TextScene chain;
  for (int parent = 0; parent <= static_cast<int>(limits::kNodeDepth);) parent = chain.node("link", "", parent);
  EXPECT_EQ(errorOf([&] { chain.read(); }).code, "fbx.too-deep");
}

TEST(FbxInput, OtherFaultsSayWhatTheyAre) {
  EXPECT_EQ(codeOf(binaryTriangle(5800, false)), "fbx.version");
  EXPECT_EQ(codeOf(asBytes("<html>Not found</html>")), "fbx.not-fbx");
  EXPECT_EQ(codeOf(binaryTriangle(7400, false, {0, 0, 0, 1, 0, 0})), "fbx.index");
  EXPECT_EQ(codeOf(binaryTriangle(7400, false, {0, 0, 0, 1, 0, 0, 0, NAN, 0})), "fbx.not-finite");
  TextScene far;
  far.node("star", prop("Lcl Translation", "1e300,0,0"));
  EXPECT_EQ(errorOf([&] { far.read(); }).code, "fbx.not-finite");
  EXPECT_THAT(errorOf([] { readFbxBytes(asBytes("; FBX 7.4.0\nA: {\n}\n}")); }).text, StartsWith("line 4"));
}

}  // namespace
}  // namespace smelt::test
