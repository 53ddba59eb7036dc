#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <glm/gtc/matrix_transform.hpp>

#include "commands/scene.h"
#include "core/json.h"
#include "core/report_json.h"
#include "formats/unreal/collision.h"
#include "io/load_model.h"
#include "model/hierarchy.h"
#include "model/level_marks.h"
#include "model/mesh.h"
#include "packs/unreal/inspect.h"
#include "packs/unreal/map_writer.h"
#include "support/projects.h"
#include "support/rigs.h"

namespace smelt::test {
namespace {

using ::testing::HasSubstr;

struct Town : TestProject {
  Town() { write("Content/Slab.uasset", propPackage("/Game/Slab", 40)); }

  Model load() {
    write("Content/Maps/Town.umap", map.finish());
    Files files;
    return loadModel(*this / "Content/Maps/Town.umap", files, report);
  }

  MapWriter map{"/Game/Maps/Town"};
  Report report;
};

NodeId nodeCalled(const Model& model, std::string_view name) {
  return NodeId(std::ranges::find(model.nodes, name, &Node::name) - model.nodes.begin());
}

// Of the slab's corner at (100, 200, 0) cm.
glm::vec3 farCornerOf(const Model& model, std::string_view name) {
  return restMatrices(model).at(nodeCalled(model, name).index) * glm::vec4(1, 0, 2, 1);
}

TEST(UnrealLevel, AnActorIsScaledThenRolledPitchedAndYawed) {
  Town town;
  town.map.prop("Yawed", "/Game/Slab", town.map.at({1000, 0, 300}, {0, 90, 0}, {2, 1, 1}));
  town.map.prop("Pitched", "/Game/Slab", town.map.at({}, {90, 0, 0}));
  town.map.prop("All", "/Game/Slab", town.map.at({}, {90, 90, 90}));
  const Model model = town.load();
  // A yaw turns X toward Y, a pitch lifts X, and a roll lowers Y.
  EXPECT_TRUE(isNear(farCornerOf(model, "Yawed"), {8, 3, 2}, 1e-5f));
  EXPECT_TRUE(isNear(farCornerOf(model, "Pitched"), {0, 1, 2}, 1e-5f));
  EXPECT_TRUE(isNear(farCornerOf(model, "All"), {0, 1, 2}, 1e-5f));
  EXPECT_EQ(model.nodes[nodeCalled(model, "Yawed")].mesh, model.nodes[nodeCalled(model, "All")].mesh);
}

TEST(UnrealLevel, AMapIsALevelEvenIfItsScriptComesFirst) {
  PackageWriter out("/Game/Town");
  out.add("BlueprintGeneratedClass", {});
  out.place(out.addImport("World", 0), "Town", 0, {});
  EXPECT_EQ(unreal::readPackage(share(out.finish())).asset().className, "World");
}

TEST(UnrealLevel, AChildOfAStretchedActorDoesNotShear) {
  Town town;
  const int32_t parent = town.map.prop("Parent", "/Game/Slab", town.map.at({}, {}, {3, 1, 1}));
  town.map.prop("Child", "/Game/Slab",
                town.map.at({100, 0, 0}, {0, 90, 0}) + town.map.property("AttachParent", raw(parent)));
  // The child is stretched along its own X, which points along the world's Y.
  EXPECT_TRUE(isNear(farCornerOf(town.load(), "Child"), {1, 0, 3}, 1e-5f));
}

TEST(UnrealLevel, InstancesSublevelsExternalActorsAndBlueprintsArePlaced) {
  Town town;
  const auto instance = [](double x) { return raw(glm::translate(glm::dmat4(1), glm::dvec3(x, 0, 0))); };
  town.map.actor("InstancedFoliageActor", "Grass", "FoliageInstancedStaticMeshComponent",
                 town.map.property("StaticMesh", raw(town.map.import("/Game/Slab"))) + town.map.at({0, 0, 100}),
                 raw(0, 128, 2) + instance(500) + instance(700));
  town.write("Content/BP_Door.uasset", blueprintPackage("/Game/BP_Door", "/Game/Slab"));
  town.map.actor("/Game/BP_Door", "Door", "StaticMeshComponent", town.map.at({0, 900, 0}));
  town.map.actor("Landscape", "Hills", "SceneComponent", {});
  town.map.sublevel("/Game/Maps/Cellar.Cellar", {0, 0, -400});
  MapWriter cellar("/Game/Maps/Cellar");
  cellar.prop("Barrel", "/Engine/BasicShapes/Cylinder");
  town.write("Content/Maps/Cellar.umap", cellar.finish());
  MapWriter loose("/Game/__ExternalActors__/Maps/Town/A/BC/XYZ", "/Game/Maps/Town");
  const int32_t door = loose.addImport("Root", loose.addImport("Door", 0));
  loose.prop("Sign", "/Game/Slab", loose.at({0, 0, 200}) + loose.property("AttachParent", raw(door)));
  town.write("Content/__ExternalActors__/Maps/Town/A/BC/XYZ.uasset", loose.finish());

  const Model model = town.load();
  EXPECT_EQ(model.nodes[nodeCalled(model, "Grass")].children.size(), 2);
  EXPECT_TRUE(isNear(farCornerOf(model, "Slab"), {6, 1, 2}, 1e-5f));
  EXPECT_TRUE(isNear(farCornerOf(model, "Door"), {1, 0, 11}, 1e-5f));
  EXPECT_TRUE(isNear(farCornerOf(model, "Sign"), {1, 2, 11}, 1e-5f));
  EXPECT_TRUE(isNear(farCornerOf(model, "Barrel"), {1, -4, 2}, 1e-5f));
  EXPECT_THAT(messagesOf(town.report), HasSubstr("left out Landscape, the behaviour of the Blueprint BP_Door"));
}

TEST(UnrealLevel, AnOverrideGivesTheMeshAnotherMaterial) {
  Town town;
  town.write("Content/T_Red.uasset", texturePackage("/Game/T_Red", {200, 0, 0, 255}));
  town.write("Content/MI_Red.uasset", instancePackage("/Game/MI_Red", {{"Albedo", "/Game/T_Red"}}));
  town.map.prop("Plain", "/Game/Slab");
  town.map.prop("Red", "/Game/Slab", town.map.property("OverrideMaterials", raw(1, town.map.import("/Game/MI_Red"))));
  const Model model = town.load();
  const auto isPainted = [&](std::string_view name) {
    const MaterialId material = model.meshes[model.nodes[nodeCalled(model, name)].mesh].primitives[0].material;
    return static_cast<bool>(model.materials[material].baseColorMap.texture);
  };
  EXPECT_TRUE(isPainted("Red"));
  EXPECT_FALSE(isPainted("Plain"));
}

TEST(UnrealLevel, LightsComeInCandelasAndShineAlongX) {
  Town town;
  MapWriter& map = town.map;
  map.actor("PointLight", "Bulb", "PointLightComponent", map.property("LightColor", Bytes{0, 0, 255, 255}));
  map.actor("PointLight", "Lamp", "PointLightComponent",
            map.property("Intensity", raw(1256.637f)) + map.word("IntensityUnits", "ELightUnits::Lumens"));
  map.actor("SpotLight", "Spot", "SpotLightComponent", {});
  map.actor("DirectionalLight", "Sun", "DirectionalLightComponent", map.at({}, {0, 90, 0}));
  const Model model = town.load();
  EXPECT_EQ(model.lights.at(0).intensity, 8);
  EXPECT_EQ(model.lights.at(0).range, 10);
  EXPECT_TRUE(isNear(model.lights.at(0).color, {1, 0, 0}, 1e-6f));
  EXPECT_NEAR(model.lights.at(1).intensity, 100, 1e-3);
  const auto aimOf = [&](std::string_view name) {
    return model.nodes[nodeCalled(model, name)].local.rotation * glm::vec3(0, 0, -1);
  };
  EXPECT_TRUE(isNear(aimOf("Spot"), {0, -1, 0}, 1e-5f));
  EXPECT_TRUE(isNear(aimOf("Sun"), {0, 0, 1}, 1e-5f));
}

TEST(UnrealLevel, SimpleCollisionComesWithTheMeshUnlessItIsSwitchedOff) {
  Town town;
  town.map.prop("Wall", "/Game/Slab", {}, town.map.flag("bHidden"));
  town.map.prop("Ghost", "/Game/Slab",
                town.map.child("BodyInstance", town.map.word("CollisionProfileName", "NoCollision")));
  const Model model = town.load();
  EXPECT_FALSE(model.nodes[nodeCalled(model, "Wall")].mesh);
  EXPECT_EQ(std::ranges::count_if(model.nodes, [](const Node& node) { return node.extension(kBodiesExtension); }), 4);
  EXPECT_FALSE(model.nodes[nodeCalled(model, "Ghost")].extension(kBodiesExtension));
  EXPECT_EQ(parseJson(model.extension(kShapesExtension)->json), parseJson(R"({"shapes": [
    {"type": "box", "box": {"size": [0.1, 0.3, 0.2]}}, {"type": "sphere", "sphere": {"radius": 0.5}},
    {"type": "capsule", "capsule": {"height": 1.0, "radiusBottom": 0.25, "radiusTop": 0.25}}]})"));
  EXPECT_EQ(triangleCount(model.meshes.at(0)), 4);
}

TEST(UnrealLevel, ALevelOfWhichNothingCanBeReadIsAnErrorAndARingOfLevelsIsNot) {
  Town broken;
  broken.map.prop("Lost", "/Game/Gone");
  EXPECT_EQ(errorOf([&] { broken.load(); }).code, "unreal.nothing-read");
  Town ring;
  ring.map.prop("Floor", "/Game/Slab");
  ring.map.sublevel("/Game/Maps/Town.Town", {});
  ring.load();
  EXPECT_THAT(messagesOf(ring.report), HasSubstr("sublevel of itself"));
}

TEST(UnrealLevel, LevelsThatMultiplyAreRefusedBeforeTheyAreExpanded) {
  Town town;
  for (int depth = 0; depth < 10; ++depth) {
    MapWriter floor("/Game/Maps/L" + std::to_string(depth));
    floor.prop("Floor", "/Game/Slab");
    for (int copy = 0; copy < 10 && depth < 9; ++copy) floor.sublevel("/Game/Maps/L" + std::to_string(depth + 1), {});
    town.write("Content/Maps/L" + std::to_string(depth) + ".umap", floor.finish());
  }
  town.map.sublevel("/Game/Maps/L0", {});
  EXPECT_EQ(errorOf([&] { town.load(); }).code, "unreal.too-large");
}

TEST(UnrealLevel, SceneListsTheActorsThatItsFlagsSelect) {
  Town town;
  town.map.prop("Near", "/Game/Slab", town.map.at({100, 200, 300}), town.map.word("FolderPath", "Roads/Main"));
  town.map.prop("Far", "/Game/Slab", town.map.at({9000, 0, 0}), town.map.word("FolderPath", "Roads"));
  town.map.prop("Other", "/Game/Slab");
  town.load();
  convertScene({.input = town / "Content/Maps/Town.umap", .selection = {.group = "roads", .region = {0, 0, 5, 5}}},
               town.report);
  const Json rows = parseJson(asText(readFile(town / "Content/Maps/Town.level.json")))["instances"];
  ASSERT_EQ(rows.size(), 1);
  EXPECT_EQ(rows[0]["position"], parseJson("[1, 3, 2]"));
  EXPECT_EQ(rows[0]["prefab"], "/Game/Slab");
}

TEST(UnrealLevel, ABuildShipsWhatTheListingSaysConvertsAndFollowsANewActor) {
  Town town;
  town.map.prop("Floor", "/Game/Slab");
  town.load();
  town.write("Content/BP_Door.uasset", blueprintPackage("/Game/BP_Door", "/Game/Slab"));
  Report listing;
  listUnrealPack(town.path(), true, {}, listing);
  EXPECT_EQ(countIn(listing, "convertible"), 2);
  EXPECT_EQ(countIn(listing, "cannot"), 1);
  EXPECT_THAT(town.rebuilt(), testing::ElementsAre("/Content/Maps/Town.umap", "/Content/Slab.uasset"));
  EXPECT_TRUE(town.shipped("/Content/Maps/Town.umap.processed.glb").extension(kShapesExtension));
  MapWriter loose("/Game/__ExternalActors__/Maps/Town/A/BC/XYZ", "/Game/Maps/Town");
  loose.prop("Sign", "/Game/Slab");
  town.write("Content/__ExternalActors__/Maps/Town/A/BC/XYZ.uasset", loose.finish());
  EXPECT_THAT(town.rebuilt(), testing::ElementsAre("/Content/Maps/Town.umap"));
}

RC_GTEST_PROP(UnrealCollision, NoPointLiesOutsideTheHull, ()) {
  std::vector<glm::vec3> points{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  const auto coordinate = rc::gen::resize(100, rc::gen::inRange(-3, 4));
  for (int left = *rc::gen::inRange(0, 40); left > 0; --left)
    points.push_back(glm::ivec3{*coordinate, *coordinate, *coordinate});
  const Primitive hull = unreal::convexHullOf(points);
  RC_ASSERT(hull.triangleCount() == 2 * hull.vertexCount() - 4);
  for (size_t i = 0; i < hull.indices.size(); i += 3) {
    const auto corner = [&](size_t k) { return hull.positions[hull.indices[i + k]]; };
    for (const glm::vec3& point : points)
      RC_ASSERT(glm::dot(glm::cross(corner(1) - corner(0), corner(2) - corner(0)), point - corner(0)) <= 0.0f);
  }
}

}  // namespace
}  // namespace smelt::test
