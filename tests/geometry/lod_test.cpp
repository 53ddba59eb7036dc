#include <algorithm>
#include <map>
#include <numeric>
#include <random>

#include "bake/lods.h"
#include "geometry/deviation.h"
#include "geometry/simplify.h"
#include "geometry/transform_mesh.h"
#include "geometry/triangle_tree.h"
#include "geometry/weld.h"
#include "model/hierarchy.h"
#include "model/morph_target.h"
#include "model/skinning.h"
#include "model/validate.h"
#include "support/shapes.h"
#include "support/workspace.h"

namespace smelt {
namespace {

Model simplified(const Model& source, const SimplifyOptions& options, SimplifyStop* stop = nullptr) {
  Simplified result = Simplifier(source).reduce(options);
  Model level = source;
  level.meshes = std::move(result.meshes);
  validate(level);
  if (stop) *stop = result.stop;
  return level;
}

// Edges, by position, that only one triangle of the mesh has.
size_t openEdges(const Mesh& mesh) {
  std::map<std::array<float, 6>, int> balance;
  for (const Primitive& primitive : mesh.primitives) {
    for (size_t i = 0; i < primitive.indices.size(); ++i) {
      const glm::vec3 a = primitive.positions[primitive.indices[i]];
      const glm::vec3 b = primitive.positions[primitive.indices[i - i % 3 + (i + 1) % 3]];
      ++balance[{a.x, a.y, a.z, b.x, b.y, b.z}];
      --balance[{b.x, b.y, b.z, a.x, a.y, a.z}];
    }
  }
  return std::ranges::count_if(balance, [](const auto& edge) { return edge.second > 0; });
}

TEST(Weld, JoinsOnlyVerticesThatAgreeInEverything) {
  Primitive box = test::boxShape();
  gatherVertices(box, SharedArray(box.indices));
  std::iota(box.indices.begin(), box.indices.end(), 0U);
  weld(box);
  EXPECT_EQ(box.vertexCount(), 24U);
  EXPECT_NEAR(test::areaOf(box), 24, 1e-5);
}

TEST(Simplify, AChangeOfAWholeNumberIsASeam) {
  Primitive floor = test::gridShape(24);
  unweld(floor);
  std::vector<float>& ids = floor.custom.emplace_back(NamedStream{"_FEATURE_ID_0"}).values;
  for (size_t i = 0; i < floor.vertexCount(); ++i) {
    const glm::vec3* face = &floor.positions[i - i % 3];
    const glm::vec3 centre = (face[0] + face[1] + face[2]) / 3.0f;
    ids.push_back(centre.x < 0.25f && centre.z < 0.5f ? 1000 : 1001);
  }
  weld(floor);
  const Primitive level = simplified(test::modelOfShape(floor), {.ratio = 0.03}).meshes[0].primitives[0];
  Primitive feature = level;
  feature.indices.clear();
  for (size_t i = 0; i < level.indices.size(); ++i) {
    const float id = level.custom[0].values[level.indices[i]];
    EXPECT_EQ(id, level.custom[0].values[level.indices[i - i % 3]]);
    if (id == 1000) feature.indices.push_back(level.indices[i]);
  }
  EXPECT_LT(level.triangleCount(), 40U);
  EXPECT_NEAR(test::areaOf(feature), 0.125, 1e-4);
}

TEST(TriangleTree, FindsWhatABruteForceSearchDoes) {
  const Primitive ball = test::sphereShape(9);
  const TriangleTree tree(ball.positions, ball.indices);
  std::mt19937 random(1);
  std::uniform_real_distribution<float> around(-2, 2);
  for (uint32_t round = 0, hint = 0; round < 200; ++round) {
    const glm::vec3 point{around(random), around(random), around(random)};
    float least = INFINITY;
    for (const glm::uvec3& face : tree.triangles()) {
      least = std::min(least,
                       distanceSquared(point, ball.positions[face.x], ball.positions[face.y], ball.positions[face.z]));
    }
    EXPECT_NEAR(tree.nearest(point, 0, hint), least, 1e-5f);
    EXPECT_NEAR(std::sqrt(least), std::abs(glm::length(point) - 1), 0.04f);
  }
}

TEST(TriangleTree, ASearchThatRunsOutOfItsBudgetNeverUnderstates) {
  const Primitive sphere = test::sphereShape(32);
  const TriangleTree tree(sphere.positions, sphere.indices);
  uint32_t hint = 0;
  size_t budget = 20;
  // All triangles are about as far from the centre, so no box rules any out.
  const float hasty = tree.nearest(glm::vec3(0), 0, hint, budget);
  EXPECT_EQ(budget, 0U);
  EXPECT_GE(hasty, tree.nearest(glm::vec3(0), 0, hint));
  EXPECT_LE(hasty, 1);
}

TEST(Simplify, AHardEdgedBoxLosesItsSpareTrianglesAndNothingElse) {
  const Model source = test::modelOfShape(test::boxShape(8));
  const Model level = simplified(source, {.ratio = 0});
  const Primitive& box = level.meshes[0].primitives[0];
  EXPECT_EQ(box.triangleCount(), 12U);
  EXPECT_NEAR(test::areaOf(box), 24, 1e-3);
  EXPECT_LT(measureDeviation(source, level), 1e-3f);
  for (size_t i = 0; i < box.vertexCount(); ++i) {
    EXPECT_NEAR(glm::dot(box.normals[i], box.positions[i]), 1, 1e-3f);
    EXPECT_LT(glm::distance(box.uvs[0][i], glm::round(box.uvs[0][i])), 1e-3f);
  }
}

TEST(Simplify, ALevelIsNeverEmptyAndSaysWhatStoppedIt) {
  SimplifyStop stop{};
  const Model level = simplified(test::modelOfShape(test::sphereShape(8)), {.ratio = 0, .maxError = 10}, &stop);
  EXPECT_EQ(triangleCount(level.meshes[0]), 12U);
  EXPECT_EQ(stop, SimplifyStop::FewestTriangles);
}

TEST(Simplify, AnErrorLimitOrALockedBorderStopsItAndIsNamed) {
  SimplifyStop stop{};
  const Model ball = test::modelOfShape(test::sphereShape(24));
  EXPECT_LT(measureDeviation(ball, simplified(ball, {.ratio = 0, .maxError = 0.005}, &stop)), 0.05f);
  EXPECT_EQ(stop, SimplifyStop::ErrorLimit);
  const Model sheet = simplified(test::modelOfShape(test::gridShape(10)), {.ratio = 0, .lockBorders = true}, &stop);
  EXPECT_EQ(openEdges(sheet.meshes[0]), 40U);
  EXPECT_EQ(stop, SimplifyStop::LockedBorders);
}

TEST(Simplify, TheBorderBetweenTwoPrimitivesStaysClosed) {
  Model source = test::modelOfShape(test::sphereShape(20));
  std::vector<Primitive>& halves = source.meshes[0].primitives;
  halves.push_back(halves[0]);
  halves[0].indices.resize(3 * 700);
  halves[1].indices.erase(halves[1].indices.begin(), halves[1].indices.begin() + 3 * 700);
  EXPECT_EQ(openEdges(simplified(source, {.ratio = 0.1}).meshes[0]), 0U);
}

TEST(Simplify, TheBorderBetweenTwoMeshesOrTwoCopiesOfOneStaysClosed) {
  constexpr int kCells = 24;
  Primitive tile = test::gridShape(kCells);
  for (glm::vec3& p : tile.positions) p.y = 0.05f * std::sin(9 * p.z) + p.x * (1 - p.x) * p.z;
  for (const bool instanced : {false, true}) {
    Model model = test::modelOfShape(tile);
    const NodeId east = test::addShape(model, "East", tile);
    model.nodes[east].local.translation.x = 1;
    if (instanced) model.nodes[east].mesh = model.nodes[0].mesh;
    SimplifyStop stop{};
    const Model level = simplified(model, {.ratio = 0.02}, &stop);
    EXPECT_EQ(stop, SimplifyStop::LockedBorders);
    EXPECT_GT(triangleCount(level.meshes[0]), kCells + 8U) << "the rest of the tile keeps some triangles";
    simplified(model, {.ratio = 0.2}, &stop);
    EXPECT_EQ(stop, SimplifyStop::Ratio);
    const auto verticesAt = [&](NodeId node, float x) {
      return std::ranges::count(level.meshes[level.nodes[node].mesh].primitives[0].positions, x, &glm::vec3::x);
    };
    EXPECT_GE(verticesAt(NodeId(0), 1), kCells + 1);
    EXPECT_GE(verticesAt(east, 0), kCells + 1);
    if (!instanced) {
      EXPECT_LT(verticesAt(east, 1), kCells) << "a border that meets nothing is free";
    }
  }
}

TEST(Simplify, ASeamWhoseSidesDifferByRoundingStaysClosed) {
  Primitive ball = test::sphereShape(20);
  for (size_t i = 0; i < ball.vertexCount(); ++i) ball.positions[i].x += ball.uvs[0][i].x == 1 ? 1e-9f : 0;
  EXPECT_EQ(openEdges(simplified(test::modelOfShape(ball), {.ratio = 0.1}).meshes[0]), 0U);
}

// On a flat sheet, only the attribute can say where the vertices are needed: around x = 0.5.
TEST(Simplify, NormalsUvsColoursAndWeightsAllCountAsError) {
  const auto ramp = [](const glm::vec3& position) { return std::clamp((position.x - 0.4f) * 5, 0.0f, 1.0f); };
  for (int attribute = 0; attribute < 4; ++attribute) {
    Primitive sheet = test::gridShape(20);
    if (attribute == 2) sheet.colors.resize(1);
    if (attribute == 3) sheet.influences.resize(1);
    for (size_t i = 0; i < sheet.vertexCount(); ++i) {
      const float value = ramp(sheet.positions[i]);
      if (attribute == 0) sheet.normals[i] = glm::normalize(glm::vec3(value / 4, 1, 0));
      if (attribute == 1) sheet.uvs[0][i].x = value;
      if (attribute == 2) sheet.colors[0].values.emplace_back(value);
      if (attribute == 3) sheet.influences[0].joints.emplace_back(0, 1, 0, 0);
      if (attribute == 3) sheet.influences[0].weights.emplace_back(value, 1 - value, 0, 0);
    }
    const Primitive level = simplified(test::modelOfShape(sheet), {.ratio = 0.03}).meshes[0].primitives[0];
    for (size_t i = 0; i < level.indices.size(); i += 3) {
      const glm::mat3 corners(level.positions[level.indices[i]], level.positions[level.indices[i + 1]],
                              level.positions[level.indices[i + 2]]);
      const float interpolated = (ramp(corners[0]) + ramp(corners[1]) + ramp(corners[2])) / 3;
      EXPECT_NEAR(interpolated, ramp(corners * glm::vec3(1 / 3.0f)), 0.1f) << "attribute " << attribute;
    }
  }
}

TEST(Simplify, AMeshTooLargeForTheCacheThinsEvenly) {
  const Model source = test::modelOfShape(test::sphereShape(200));
  for (const double ratio : {0.7, 0.1}) {
    const Primitive level = simplified(source, {.ratio = ratio}).meshes[0].primitives[0];
    EXPECT_NEAR(level.triangleCount(), ratio * 4 * 200 * 199, 2);
    size_t northern = 0;
    for (const uint32_t index : level.indices) northern += level.positions[index].y > 0;
    EXPECT_NEAR(static_cast<double>(northern) / static_cast<double>(level.indices.size()), 0.5, 0.02) << ratio;
  }
}

TEST(Simplify, ASparseMorphStaysSparseAndKeepsTwoPrimitivesJoined) {
  Model model = test::modelOfShape(test::gridShape(24));
  std::vector<Primitive>& halves = model.meshes[0].primitives;
  transformPrimitive(halves.emplace_back(test::gridShape(24)), toMatrix({.translation = {1, 0, 0}}));
  for (Primitive& half : halves) {
    MorphTarget& bump = half.targets.emplace_back();
    for (const glm::vec3& at : half.positions)
      bump.positions.emplace_back(0, std::max(0.0f, 0.25f - glm::distance(at, {1, 0, 0.5f})), 0);
    makeSparse(bump, half.vertexCount());
  }
  Model level = simplified(model, {.ratio = 0.1});
  const size_t openAtRest = openEdges(level.meshes[0]);
  for (Primitive& half : level.meshes[0].primitives) {
    EXPECT_FALSE(half.targets[0].vertices.empty());
    half.positions = poseVertices(half, std::vector{1.0f}, {}, glm::mat4(1), WithNormals::No).positions;
    EXPECT_NEAR(std::ranges::max(half.positions, {}, [](const glm::vec3& at) { return at.y; }).y, 0.25f, 0.05f);
  }
  EXPECT_EQ(openEdges(level.meshes[0]), openAtRest);
}

TEST(Simplify, RandomTriangleSoupComesOutValid) {
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    Primitive soup = test::sphereShape(3 + round % 4);
    for (int i = 0; i < round; ++i) soup.indices[random() % soup.indices.size()] = random() % soup.vertexCount();
    if (round % 10 == 0) soup.positions[random() % soup.vertexCount()].x = NAN;
    const Model source = test::modelOfShape(soup);
    const Model level = simplified(source, {.ratio = 0.3, .maxError = 10});
    EXPECT_LE(triangleCount(level.meshes[0]), soup.triangleCount());
    EXPECT_TRUE(std::isfinite(measureDeviation(source, level))) << round;
  }
}

TEST(Deviation, IsInMetresWhateverTheNodesScale) {
  Model source = test::modelOfShape(test::gridShape(4));
  source.nodes[0].local.scale = glm::vec3(10);
  Model level = source;
  level.meshes[0].primitives[0].positions[12].y = 0.01f;
  EXPECT_NEAR(measureDeviation(source, level), 1.25f * 0.1f, 1e-4f);
}

TEST(Deviation, IsTheSameAtMapCoordinates) {
  Model model = test::modelOfShape(test::sphereShape(16));
  const float atHome = measureDeviation(model, simplified(model, {.ratio = 0.3}));
  model.nodes[0].local.translation = {512320, 128, -5412352};
  EXPECT_NEAR(measureDeviation(model, simplified(model, {.ratio = 0.3})), atHome, 0.2f * atHome);
}

TEST(BakeLods, AnArtistsLevelsAreUsedAndCollisionIsLeftAlone) {
  Model model = test::emptyModel();
  test::addShape(model, "Rock_LOD0", test::sphereShape(12));
  const NodeId far = test::addShape(model, "Rock_LOD1", test::boxShape());
  model.nodes[far].local.scale = glm::vec3(0.5f);
  test::addShape(model, "UCX_Rock", test::sphereShape(6));
  Report report;
  const std::vector<Lod> lods = bakeLods(model, {.lodCount = 3}, report);
  for (size_t level = 0; level < 3; ++level) {
    const Model& baked = lods.at(level).model;
    ASSERT_EQ(baked.nodes.size(), 3U);
    EXPECT_EQ(triangleCount(baked.meshes[baked.nodes[0].mesh]), level ? 12U : 528U);
    EXPECT_FALSE(baked.nodes[1].mesh);
    EXPECT_EQ(triangleCount(baked.meshes[baked.nodes[2].mesh]), 120U);
  }
  EXPECT_NEAR(test::areaOf(lods[1].model.meshes[0].primitives[0]), 6, 1e-4);
}

TEST(BakeLods, AnArtistsLevelPairsItsMorphsByName) {
  Model model = test::emptyModel();
  const auto addFace = [&](const char* name, Primitive shape, const std::vector<std::string>& morphs) {
    shape.targets.assign(morphs.size(), {std::vector(shape.vertexCount(), glm::vec3(0, 1, 0))});
    test::addShape(model, name, std::move(shape));
    model.meshes.back().targetNames = morphs;
  };
  addFace("Face_LOD0", test::sphereShape(12), {"smile", "blink"});
  addFace("Face_LOD1", test::boxShape(), {"blink"});
  Report report;
  const std::vector<MorphTarget> targets =
      bakeLods(model, {.lodCount = 2}, report).at(1).model.meshes[0].primitives[0].targets;
  ASSERT_EQ(targets.size(), 2U);
  EXPECT_TRUE(targets[0].positions.empty());
  EXPECT_EQ(targets[1].positions.at(0), glm::vec3(0, 1, 0));
}

TEST(BakeLods, TheEncoderChoosesWhatStopsALevelUnlessItIsAggressive) {
  const Model ball = test::modelOfShape(test::sphereShape(12));
  const auto reaches = [&](const char* encoder, double error, bool aggressive) {
    Report report;
    const ModelSettings settings{.encoder = encoder,
                                 .lodCount = 3,
                                 .lodRatios = {1, 1, 0.05},
                                 .simplifyError = error,
                                 .aggressiveSimplify = aggressive};
    return bakeLods(ball, settings, report)[2].ratio < 0.055 && !report.has("lod.ratio-missed");
  };
  EXPECT_TRUE(reaches("gltf-transform", 0.5, false));
  EXPECT_FALSE(reaches("gltf-transform", 0.001, false));
  EXPECT_TRUE(reaches("gltf-transform", 0.001, true));
  EXPECT_TRUE(reaches("gltfpack", 0.001, true));
  EXPECT_FALSE(reaches("gltfpack", 0.5, false));
}

}  // namespace
}  // namespace smelt
