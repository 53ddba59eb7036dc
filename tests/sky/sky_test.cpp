#include <cmath>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>
#include <glm/geometric.hpp>

#include "sky/bake.h"
#include "sky/prefilter.h"
#include "support/workspace.h"

namespace smelt::test {
namespace {

// Each holds 8 x 4 pixels of (x, y, 0.5), but for a NaN and an infinity at the start of the last row.
TEST(Hdr, EveryKindOfExrGivesItsPixelsWithWhatIsNoNumberClamped) {
  for (const char* name : {"exr-none", "exr-rle", "exr-zip", "exr-piz", "exr-tiles", "exr-bottom-up"}) {
    const Bytes file = readFile(checkout() / "tests/fuzz/seeds/hdr" / name);
    Report report;
    const HdrImage image = decodeHdr(file, report);
    EXPECT_EQ(image.at(7, 1), glm::vec3(7, 1, 0.5)) << name;
    EXPECT_EQ(image.at(0, 3), glm::vec3(0, 3, 0.5)) << name;
    EXPECT_EQ(image.at(1, 3), glm::vec3(65504, 3, 0.5)) << name;
    EXPECT_TRUE(report.has("hdr.not-finite")) << name;
    for (size_t size = 4; size < file.size(); ++size)
      EXPECT_TRUE(errorOf([&] { decodeHdr(std::span(file).first(size), report); }).code.starts_with("hdr."))
          << name << size;
  }
}

TEST(Hdr, ASizePastTheLimitIsRefused) {
  EXPECT_EQ(errorOf([] { probeHdr(asBytes("#?RGBE\n\n-Y 30000 +X 30000\n")); }).code, "hdr.too-large");
}

RC_GTEST_PROP(Cubemap, ATexelsDirectionLeadsBackToIt, ()) {
  Cubemap cube = Cubemap::blank(*rc::gen::inRange(1, 9));
  const size_t texel = *rc::gen::inRange<size_t>(0, cube.texels.size());
  cube.texels[texel] = glm::vec3(1);
  RC_ASSERT(CubeSampler(cube).at(cubePointOf(cube.directionOf(texel))).x > 0.999F);
}

TEST(Sky, FilteringKeepsTheLightOfASmallSunAndTheRoughestLevelIsDiffuse) {
  Cubemap sky = Cubemap::blank(32);
  const size_t sun = size_t{32} * (4 * 32 + 9) + 20;
  sky.texels[sun] = glm::vec3(1 / sky.solidAngleOf(sun));
  const std::vector<Cubemap> levels = prefilteredLevels(sky);
  for (const Cubemap& level : levels) EXPECT_NEAR(harmonicsOf(level)[0].x, 0.282095, 0.006);
  for (size_t i = 0; i < levels.back().texels.size(); ++i)
    EXPECT_NEAR(levels.back().texels[i].x,
                std::max(glm::dot(levels.back().directionOf(i), sky.directionOf(sun)), 0.0F) / M_PI, 0.002);
  EXPECT_GT(glm::dot(sunOf(sky).direction, toWorld(sky.directionOf(sun))), 0.9999);
  EXPECT_NEAR(sunOf(sky).irradiance.x, 1, 1e-4);
}

TEST(Exr, DamageThatTheLibraryMishandlesIsAnError) {
  for (const char* name : {"damaged-pixels.exr", "unknown-type.exr"}) {
    const Bytes bytes = readFile(checkout() / "tests/sky/damaged" / name);
    Report report;
    EXPECT_EQ(errorOf([&] { decodeHdr(bytes, report); }).code, "hdr.damaged") << name;
  }
}

}  // namespace
}  // namespace smelt::test
