#include <gmock/gmock.h>

#include "smelt/instance.h"
#include "smelt/outfit.h"
#include "support/rigs.h"
#include "support/workspace.h"

namespace smelt::test {
namespace {

// The spine has a dynamic ball 0.5 above it, and carries a bone of its own.
Model rigWithBall() {
  Model model = twoBoneRig();
  hang(model, "Tassel", nodeNamed(model, "Spine"), {{0, 1, 0}});
  model.rigidBodies.add({.node = nodeNamed(model, "Hips"), .size = {0.1f, 0, 0}, .position = {0, 1, 0}});
  model.rigidBodies.add({.node = nodeNamed(model, "Spine"),
                         .mode = RigidBody::Mode::Dynamic,
                         .size = {0.1f, 0, 0},
                         .position = {0, 2.5f, 0}});
  model.materials.add({{"Face"}});
  return model;
}

glm::vec3 placeIn(const Instance& instance, std::string_view bone) {
  return instance.worldMatrices()[nodeNamed(instance.model(), bone).index][3];
}

void fallAtOneMetreASecond(float seconds, std::span<BodyState> bodies, const std::optional<Drag>& drag) {
  for (BodyState& state : bodies) state.position.y -= state.simulated ? seconds : 0;
  if (drag) bodies[drag->body.index].position = drag->target - drag->grip;
}

TEST(Physics, SimulatedBodiesMoveTheirBonesInOneInstanceOnly) {
  const auto model = std::make_shared<const Model>(rigWithBall());
  Instance falling(model);
  Instance other(model);
  falling.physics().setEngine(fallAtOneMetreASecond);
  for (Instance* instance : {&falling, &falling, &other}) instance->update(0.25f);
  EXPECT_TRUE(isNear(placeIn(falling, "Spine"), {0, 1.5f, 0}));
  EXPECT_TRUE(isNear(placeIn(falling, "Tassel"), {0, 2.5f, 0}));
  EXPECT_TRUE(isNear(placeIn(falling, "Hips"), {0, 1, 0}));
  EXPECT_TRUE(isNear(placeIn(other, "Spine"), {0, 2, 0}));
  falling.physics().reset();
  falling.update();
  EXPECT_TRUE(isNear(placeIn(falling, "Spine"), {0, 2, 0}));
}

TEST(Physics, ADragHoldsTheBodyWhereItWasGripped) {
  Instance instance(std::make_shared<const Model>(rigWithBall()));
  instance.physics().setEngine(fallAtOneMetreASecond);
  instance.physics().beginDrag(RigidBodyId(1), {0.1f, 2.5f, 0});
  instance.physics().dragTo({1.1f, 2.5f, 0});
  instance.update(0.1f);
  EXPECT_TRUE(isNear(placeIn(instance, "Spine"), {1, 2, 0}));
}

TEST(Physics, AModelMayDemandAProfile) {
  Model model = rigWithBall();
  model.physics = {.requiresProfile = true, .profileRadiusScale = 2};
  Instance instance(std::make_shared<const Model>(model));
  EXPECT_EQ(errorOf([&] { instance.physics().setEngine(fallAtOneMetreASecond); }).code, "physics.no-profile");
  instance.physics().setProfile({{{RigidBodyId(0), {.radius = 0.2f}}}, true});
  instance.physics().setEngine(fallAtOneMetreASecond);
  instance.update(1);
  EXPECT_FLOAT_EQ(instance.physics().bodies()[0].body.size.x, 0.4f);
  EXPECT_TRUE(isNear(placeIn(instance, "Spine"), {0, 2, 0}));
}

TEST(NamedMaterials, NumbersAreRemappedAndNamesGoToTheResolver) {
  const auto model = std::make_shared<const Model>(rigWithBall());
  const SharedOutfit outfit = OutfitBuilder("body", model).part("mask", model).assemble();
  const PartialPose pose = outfit->part("mask").pose({.namedFrames = {{"0", 3}, {"9", 4}, {"eyes", 5}}});
  EXPECT_THAT(pose.frames, testing::ElementsAre(MaterialFrame{MaterialId(1), 3}));
  Instance instance(outfit->model);
  instance.set(pose);
  instance.update();
  EXPECT_EQ(instance.material(MaterialId(0)).frame, 0);
  instance.setMaterialResolver([](std::string_view name) { return name == "eyes" ? MaterialId(0) : MaterialId(); });
  instance.set(pose);
  instance.update();
  EXPECT_EQ(instance.material(MaterialId(0)).frame, 5);
}

}  // namespace
}  // namespace smelt::test
