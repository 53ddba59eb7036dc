#include <gmock/gmock.h>

#include "core/json.h"
#include "support/images.h"
#include "support/workspace.h"
#include "texture/decode_texture.h"

namespace smelt::test {
namespace {

using testing::HasSubstr;

class TextureCommand : public testing::Test {
 protected:
  std::string given(const std::string& name, const Image& image) { return folder_.write(name, encodePng(image)); }
  std::string path(const std::string& name) { return folder_ / name; }
  Image read(const std::string& name) { return decodeTexture(readFile(folder_ / name)); }

  TempFolder folder_;
};

TEST_F(TextureCommand, EncodesAndReportsItsMetrics) {
  const Outcome outcome =
      runSmelt({"texture", given("пол и стена.JPG", artwork(64, 32)), "-o", path("a.ktx2"), "--json"});
  ASSERT_EQ(outcome.status, 0) << outcome.out;
  const Json report = parseJson(outcome.out);
  EXPECT_EQ(report["mipLevels"], 7);
  EXPECT_EQ(report["bytes"], folder_.read("a.ktx2").size());
  EXPECT_EQ(report["gpuBytes"], 16 * (128 + 32 + 8 + 2 + 1 + 1 + 1));
  EXPECT_NEAR(report["psnr"].get<double>(), psnr(artwork(64, 32), read("a.ktx2")), 0.01);
}

TEST_F(TextureCommand, DecodesKtx2ExactlyAndAtFullSize) {
  runSmelt({"texture", given("a.png", artwork(2400, 8, true)), "-o", path("a.ktx2"), "--max-size", "4096", "--role",
            "none"});
  ASSERT_EQ(runSmelt({"texture", path("a.ktx2"), "-o", path("b.png")}).status, 0);
  EXPECT_EQ(read("b.png"), read("a.ktx2"));
  ASSERT_EQ(runSmelt({"texture", path("a.ktx2"), "-o", path("c.png"), "--mip", "2"}).status, 0);
  EXPECT_EQ(read("c.png").width, 600);
}

TEST_F(TextureCommand, TheNameGivesTheRoleUnlessAFlagDoes) {
  const std::string input = given("rock_normal.png", solid(8, 8, {128, 128, 255, 255}));
  runSmelt({"texture", input, "-o", path("a.ktx2")});
  runSmelt({"texture", input, "-o", path("b.ktx2"), "--role", "color"});
  runSmelt({"texture", input, "-o", path("c.ktx2"), "--type", "2d"});
  EXPECT_FALSE(readKtx2(readFile(path("a.ktx2"))).srgb);
  EXPECT_TRUE(readKtx2(readFile(path("b.ktx2"))).srgb);
  EXPECT_TRUE(readKtx2(readFile(path("c.ktx2"))).srgb);
  EXPECT_EQ(probeImage(readFile(path("c~webp.webp"))).format, ImageFormat::Webp);
}

TEST_F(TextureCommand, PacksByNameOrByOrder) {
  const std::string metal = given("hull_metallic.png", solid(4, 4, {30, 30, 30, 255}));
  const std::string other = given("other.png", solid(4, 4, {70, 70, 70, 255}));
  runSmelt({"texture", "--pack", metal, given("hull_ao.png", solid(4, 4, {90, 90, 90, 255})), "-o", path("a.png")});
  EXPECT_EQ(rgbaAt(read("a.png"), 0, 0), (Rgba{90, 255, 30, 255}));
  runSmelt({"texture", "--pack", "none", other, metal, "-o", path("b.png")});
  EXPECT_EQ(rgbaAt(read("b.png"), 0, 0), (Rgba{255, 70, 30, 255}));
  EXPECT_EQ(runSmelt({"texture", "--pack", other, metal, "-o", path("c.png")}).status, 2);
}

TEST_F(TextureCommand, ComparesButNeverOverAnInput) {
  const std::string input = given("a.png", artwork(16, 8));
  ASSERT_EQ(runSmelt({"texture", input, "-o", path("a.ktx2"), "--compare", path("look.png")}).status, 0);
  EXPECT_EQ(rgbaAt(read("look.png"), 16 + 5, 3), rgbaAt(read("a.ktx2"), 5, 3));
  EXPECT_EQ(runSmelt({"texture", input, "-o", path("a.ktx2"), "--compare", input}).status, 2);
  EXPECT_EQ(read("a.png"), artwork(16, 8));
}

TEST_F(TextureCommand, ABadImageIsNamedAndLeavesTheOutputAlone) {
  const Bytes whole = encodePng(artwork(32, 32));
  folder_.write("a.ktx2", "earlier");
  const Outcome outcome =
      runSmelt({"texture", folder_.write("cut.png", ByteView(whole).first(200)), "-o", path("a.ktx2")});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("cut.png"), HasSubstr("truncated")));
  EXPECT_EQ(folder_.read("a.ktx2"), "earlier");
}

TEST_F(TextureCommand, AFormatThatContradictsTheNameIsBadUsage) {
  const std::string input = given("a.png", artwork(8, 8));
  EXPECT_EQ(runSmelt({"texture", input, "-o", path("a.ktx2"), "--format", "webp"}).status, 2);
  EXPECT_EQ(runSmelt({"texture", input, "-o", path("a.ktx2"), "--format", "dds"}).status, 2);
  EXPECT_EQ(runSmelt({"texture", input, "-o", path("a.pvr")}).status, 2);
  EXPECT_EQ(runSmelt({"texture", input, "-o", path("a.ktx2"), "--uastc-level", "5"}).status, 2);
}

}  // namespace
}  // namespace smelt::test
