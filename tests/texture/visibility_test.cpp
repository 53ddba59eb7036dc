#include "texture/visibility.h"

#include "image/pixels.h"
#include "support/images.h"
#include "support/workspace.h"
#include "texture/ktx2/ktx2.h"
#include "texture/uastc/uastc.h"

namespace smelt::test {
namespace {

TexelBlock flatBlock(Rgba colour) { return readBlock(solid(4, 4, colour), 0, 0); }

TEST(Visibility, GrainHidesMoreThanAGradientOrAnEdge) {
  const Image grain = noise(48, 16, 1);
  const Image image = paint(48, 16, [&](int x, int y) {
    const int light = x < 16 ? 60 + 8 * y : x < 32 ? (y < 6 ? 20 : 230) : 90 + rgbaAt(grain, x, y)[0] / 4;
    return Rgba{light, light, light, 255};
  });
  const std::vector<float> allowed = allowedErrors(image, {});
  EXPECT_GT(allowed[12 + 10], 4 * allowed[12 + 1]);
  EXPECT_GT(allowed[12 + 10], 1.5 * allowed[12 + 5]);
  EXPECT_FLOAT_EQ(allowedErrors(image, {.maxLoss = 2})[13], 4 * allowed[13]);
}

TEST(Visibility, ANormalIsJudgedByItsAngleAlone) {
  const TexelBlock up = flatBlock({128, 128, 255, 255});
  EXPECT_LT(measuredError(ErrorMeasure::Angle, up, flatBlock({128, 128, 245, 255})), 20);
  EXPECT_NEAR(measuredError(ErrorMeasure::Angle, up, flatBlock({138, 128, 255, 255})), 16 * 100, 20);
  EXPECT_EQ(measuredError(ErrorMeasure::Plain, up, flatBlock({128, 128, 245, 255})), 16 * 100);
}

TEST(Visibility, ALooserLimitGivesFewerBytesAndEachIsKept) {
  const Image image = artwork(192, 192);
  size_t before = SIZE_MAX;
  for (const float maxLoss : {1.0F, 2.0F, 4.0F}) {
    const LossLimit limit{.maxLoss = maxLoss};
    const Bytes blocks = encodeUastc(image, {2, 0, limit}).bytes;
    EXPECT_LT(shareOfAllowance(image, decodeUastc(blocks, 192, 192), limit.measure, allowedErrors(image, limit)), 1.05);
    const size_t size = writeKtx2({.width = 192, .height = 192, .levels = {blocks}}, 9).size();
    EXPECT_LT(size, before);
    before = size;
  }
}

}  // namespace
}  // namespace smelt::test
