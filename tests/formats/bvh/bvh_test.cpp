#include "formats/bvh/read.h"
#include "model/pose.h"
#include "support/rigs.h"
#include "support/workspace.h"

namespace smelt::test {
namespace {

const std::string kCapture = R"(HIERARCHY
ROOT rig:Hips
{
  OFFSET 0 90 0
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT Left Arm {
    OFFSET 0 50 0
    CHANNELS 2 Zrotation Xrotation
    End Site
    {
      OFFSET 0 30 0
    }
  }
}
MOTION
Frames: 2
Frame Time: 0.5
0 90 0 0 0 0 0 0
100 80 0 0 0 0 90 90)";

Model read(const std::string& text) {
  Report report;
  return readBvh(asBytes(text), report);
}

std::string codeOf(const std::string& text) {
  return errorOf([&] { read(text); }).code;
}

std::string with(std::string_view from, std::string_view to) {
  return std::string(kCapture).replace(kCapture.find(from), from.size(), to);
}

TEST(Bvh, PositionsReplaceOffsetsAndTheLastRotationTurnsFirst) {
  const Model model = read(kCapture);
  EXPECT_TRUE(isNear(whereIs(model, "Left Arm_end"), {0, 1.7, 0}));
  EXPECT_TRUE(isNear(whereIs(model, "rig:Hips", 0.5f), {1, 0.8, 0}));
  // X takes the arm from +Y to +Z, where Z then leaves it.
  EXPECT_TRUE(isNear(whereIs(model, "Left Arm_end", 0.5f), {1, 1.3, 0.3}));
  EXPECT_EQ(durationOf(model.clips[0]), 0.5f);
  EXPECT_EQ(model.clips[0].tracks.size(), 3);
}

TEST(Bvh, ASmallSkeletonIsInMetres) {
  const Model model =
      read("HIERARCHY ROOT a\n{ OFFSET 0 0 0 End Site { OFFSET 0 1.7 0 } } MOTION Frames: 0 Frame Time: 0");
  EXPECT_TRUE(isNear(whereIs(model, "a_end"), {0, 1.7, 0}));
}

TEST(Bvh, ABomAndCrlfChangeNothing) {
  std::string saved = "\xEF\xBB\xBF";
  for (const char c : kCapture) saved += c == '\n' ? "\r\n" : std::string(1, c);
  EXPECT_EQ(whereIs(read(saved), "Left Arm_end", 0.5f), whereIs(read(kCapture), "Left Arm_end", 0.5f));
}

TEST(Bvh, EveryTruncationBeforeTheLastNumberIsAnError) {
  for (size_t size = 0; size < kCapture.size() - 1; ++size)
    ASSERT_TRUE(codeOf(kCapture.substr(0, size)).starts_with("bvh.")) << size;
}

TEST(Bvh, BadInputIsANamedError) {
  EXPECT_EQ(codeOf(with("Frames: 2", "Frames: 4000000000")), "bvh.truncated");
  EXPECT_EQ(codeOf(with("Xposition", "Wposition")), "bvh.syntax");
  EXPECT_EQ(codeOf(with("100 80", "nan 80")), "bvh.syntax");
  EXPECT_EQ(codeOf(with("0.5", "0")), "bvh.syntax");
  std::string deep = "HIERARCHY ROOT a {";
  for (int i = 0; i < 5000; ++i) deep += " JOINT b {";
  EXPECT_EQ(codeOf(deep), "bvh.too-deep");
}

}  // namespace
}  // namespace smelt::test
