#include <gmock/gmock.h>

#include "bake/lods.h"
#include "support/shapes.h"
#include "support/workspace.h"

namespace smelt {
namespace {

using testing::ElementsAre;

struct LodChoice : testing::Test {
  // A sphere of 30 rings has 3,480 triangles.
  std::vector<Lod> bakeBall(int rings, const ModelSettings& settings = {}) {
    return bakeLods(test::modelOfShape(test::sphereShape(rings)), settings, report);
  }

  template <class T>
  static std::vector<T> each(const std::vector<Lod>& lods, T Lod::* field) {
    std::vector<T> values;
    for (const Lod& lod : lods) values.push_back(lod.*field);
    return values;
  }

  Report report;
};

TEST_F(LodChoice, ALevelIsWrittenOnlyIfItSavesEnough) {
  EXPECT_THAT(each(bakeBall(4), &Lod::triangles), ElementsAre(48));
  EXPECT_THAT(each(bakeBall(14), &Lod::triangles), ElementsAre(728, 110));  // 40% would save only 436
  EXPECT_THAT(each(bakeBall(30), &Lod::triangles), ElementsAre(3480, 1392, 522));
  EXPECT_THAT(each(bakeBall(30, {.lodRatios = {1, 0.8}}), &Lod::triangles), ElementsAre(3480));
  EXPECT_EQ(bakeLods(test::emptyModel(), {}, report).size(), 1U);
  EXPECT_TRUE(report.messages().empty());
}

TEST_F(LodChoice, ALevelThatTheErrorLimitStopsEarlyDoesNotPay) {
  EXPECT_EQ(bakeBall(30, {.simplifyError = 1e-5}).size(), 1U);
  EXPECT_TRUE(report.has("lod.ratio-missed"));
}

TEST_F(LodChoice, TheShorterListIsTheMostLevelsAndIsNeverPadded) {
  EXPECT_THAT(each(bakeBall(30, {.lodDistances = {0, 300}}), &Lod::distance), ElementsAre(0, 300));
  EXPECT_EQ(bakeBall(30, {.lodRatios = {1, 0.5}, .lodDistances = {0, 10, 20}}).size(), 2U);
  EXPECT_EQ(bakeBall(30, {.lodRatios = {1}}).size(), 1U);
  EXPECT_THAT(each(bakeBall(40, {.lodRatios = {1, 0.7, 0.5, 0.25, 0.1}}), &Lod::triangles),
              ElementsAre(6240, 4368, 3120, 1560, 624));
}

TEST_F(LodChoice, OnlyTheCountForcesLevels) {
  const std::vector<Lod> lods = bakeBall(12, {.lodCount = 4, .lodRatios = {1, 0.25}, .lodDistances = {0, 5000}});
  EXPECT_THAT(each(lods, &Lod::triangles), ElementsAre(528, 132, 52, 22));
  EXPECT_GT(lods[2].distance, 5000);
  EXPECT_GT(lods[3].distance, lods[2].distance);
}

TEST_F(LodChoice, ALevelOutOfOrderIsLeftOutWithAWarning) {
  EXPECT_THAT(each(bakeBall(30, {.lodDistances = {0, 300, 250}}), &Lod::distance), ElementsAre(0, 300));
  EXPECT_THAT(each(bakeBall(30, {.lodRatios = {1, 0.5, 0.6, 0.1}}), &Lod::triangles), ElementsAre(3480, 1740, 348));
  ASSERT_EQ(report.messages().size(), 2U);
  for (const Message& message : report.messages()) EXPECT_EQ(message.code, "lod.out-of-order");
}

TEST_F(LodChoice, DistancesKeepTheCameraAsFarFromTheSurfaceWhereverTheOriginIs) {
  Model away = test::modelOfShape(test::sphereShape(30));
  away.nodes[0].local.translation.x = 100;
  const double moved = bakeLods(away, {}, report).at(1).distance - bakeBall(30).at(1).distance;
  EXPECT_NEAR(moved, std::sqrt(101 * 101 + 2) - std::sqrt(3), 0.2);
}

TEST_F(LodChoice, ALevelThatWouldNeverShowIsLeftOut) {
  const std::vector<Lod> flat = bakeLods(test::modelOfShape(test::gridShape(50)), {.lodPixelError = 10}, report);
  ASSERT_EQ(flat.size(), 2U);
  EXPECT_NEAR(flat[1].triangles, 750, 2);
}

TEST_F(LodChoice, AnArtistsLevelsAllShipIfTheyPayAndAreNamedIfNot) {
  Model model = test::emptyModel();
  for (int level = 0; const int rings : {40, 30, 20, 10, 9})
    test::addShape(model, "Rock_LOD" + std::to_string(level++), test::sphereShape(rings));
  EXPECT_THAT(each(bakeLods(model, {}, report), &Lod::triangles), ElementsAre(6240, 3480, 1520, 360));
  ASSERT_TRUE(report.has("lod.authored-unused"));
  EXPECT_THAT(report.messages()[0].text, testing::HasSubstr("_LOD4"));
}

TEST_F(LodChoice, NoLevelIsMostlyACopyOfTheSamePoints) {
  for (const auto& [cells, levels] : {std::pair{5, 3U}, {80, 1U}}) {
    Model model = test::modelOfShape(test::sphereShape(40));
    Primitive points = test::gridShape(cells);
    points.topology = Topology::Points;
    test::addShape(model, "Points", points);
    EXPECT_EQ(bakeLods(model, {}, report).size(), levels);
  }
}

}  // namespace
}  // namespace smelt
