#include "bake/level.h"

#include <algorithm>

#include <gtest/gtest.h>

#include <glm/gtc/quaternion.hpp>

#include "model/hierarchy.h"
#include "model/level_marks.h"
#include "model/skinning.h"
#include "support/shapes.h"

namespace smelt {
namespace {

Model bakedAsLevel(const Model& source) {
  Report report;
  return bakeLevel(source, {.level = true}, report).model;
}

Transform scattered(int number) {
  const auto at = static_cast<float>(number);
  return {{1.2345678f * at, 0.0123456f * at, -at},
          glm::angleAxis(0.37f + at, glm::vec3(0, 0.6f, 0.8f)),
          glm::vec3(1 + at / 7)};
}

NodeId nodeNamed(const Model& model, const std::string& name) {
  const auto found = std::ranges::find(model.nodes, name, &Node::name);
  return found == model.nodes.end() ? NodeId() : NodeId(found - model.nodes.begin());
}

TEST(Level, CopiesOfAMeshBecomeInstancesThatStayWithinAMillimetre) {
  Model model = test::emptyModel();
  for (int i = 0; i < 20; ++i)
    model.nodes[test::addShape(model, "Rock" + std::to_string(i), test::sphereShape(8))].local = scattered(i);
  const Model level = bakedAsLevel(model);
  ASSERT_EQ(level.meshes.size(), 1U);
  const auto holder = std::ranges::find_if(level.nodes, [](const Node& node) { return !node.instances.empty(); });
  ASSERT_NE(holder, level.nodes.end());
  const std::vector<Transform> instances = instancesOf(*holder);
  ASSERT_EQ(instances.size(), 20U);
  for (int i = 0; i < 20; ++i) {
    const glm::vec4 tip(1, 0, 0, 1);
    EXPECT_LT(glm::distance(toMatrix(instances[i]) * tip, toMatrix(scattered(i)) * tip), 0.001f);
  }
}

TEST(Level, TheTilesOfATurnedFloorStaySealed) {
  Model model = test::emptyModel();
  const glm::quat turn = glm::angleAxis(0.5f, glm::vec3(0, 1, 0));
  for (int i = 0; i < 20; ++i)
    model.nodes[test::addShape(model, "Tile", test::gridShape(4))].local = {turn * glm::vec3(i, 0, 0), turn};
  const Model level = bakedAsLevel(model);
  const std::vector<Transform> tiles = instancesOf(level.nodes.back());
  ASSERT_EQ(tiles.size(), 20U);
  for (size_t i = 1; i < tiles.size(); ++i)
    EXPECT_LT(glm::distance(toMatrix(tiles[i - 1]) * glm::vec4(1, 0, 0, 1), toMatrix(tiles[i])[3]), 3e-5f);
}

TEST(Level, TheFarCornerOfAColliderStaysWithinThreeMillimetres) {
  for (const float size : {0.5f, 30.0f, 2000.0f}) {
    Model model = test::modelOfShape(test::boxShape());
    model.extensions = {{std::string(kShapesExtension),
                         R"({"shapes":[{"type":"box","box":{"size":[)" + std::to_string(size) + ",1,1]}}]}"}};
    const NodeId wall = model.nodes.add(
        {{"Wall", {}, {{std::string(kBodiesExtension), R"({"collider":{"geometry":{"shape":0}}})"}}}, scattered(3)});
    model.scenes[0].roots.push_back(model.nodes.add({{"Group"}, scattered(70), {wall}}));
    const Model level = bakedAsLevel(model);
    const glm::vec4 corner(size / 2, 0.5f, 0.5f, 1);
    const glm::vec4 before = restMatrices(model)[wall.index] * corner;
    // The second term is the precision of floats.
    EXPECT_LT(glm::distance(restMatrices(level).at(nodeNamed(level, "Wall").index) * corner, before),
              0.003f + 2e-6f * glm::length(before));
  }
}

TEST(Level, AMarkerStaysAndANodeThatGaveItsMeshAwayGoes) {
  Model model = test::modelOfShape(test::boxShape());
  model.scenes[0].roots.push_back(model.nodes.add({{"Spawn"}}));
  model.scenes[0].roots.push_back(model.nodes.add({{"Far", {}, {{std::string(kEmptiedExtension), "{}"}}}}));
  const Model level = bakedAsLevel(model);
  EXPECT_TRUE(nodeNamed(level, "Spawn"));
  EXPECT_FALSE(nodeNamed(level, "Far"));
}

}  // namespace
}  // namespace smelt
