#include <random>

#include <gmock/gmock.h>

#include "model/hierarchy.h"
#include "model/pose.h"
#include "retarget/limb_ik.h"
#include "retarget/plant.h"
#include "support/projects.h"
#include "support/toys.h"

namespace smelt::test {
namespace {

using glm::vec3;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr vec3 kX(1, 0, 0);
constexpr vec3 kY(0, 1, 0);
constexpr vec3 kZ(0, 0, 1);
constexpr glm::quat kStill(1, 0, 0, 0);

Model walker() {
  Model model = toyPerson();
  addWalk(model);
  return model;
}

Model posed(Model model, const std::vector<std::pair<std::string, glm::quat>>& turns) {
  addPose(model, turns);
  return model;
}

// With other names, so that the two are not taken for one skeleton.
Model stranger(Model model) {
  for (Node& node : model.nodes) node.name = std::to_string(&node - model.nodes.data());
  return model;
}

vec3 wayFrom(const Model& model, const char* from, const char* to, float time = 1) {
  return glm::normalize(whereIs(model, to, time) - whereIs(model, from, time));
}

// Gives each joint other axes, and scales and turns the whole, so that all stays where `outer` puts it.
Model disguised(Model model, const Transform& outer, std::mt19937& random) {
  Skin& skin = model.skins[0];
  std::normal_distribution<float> normal;
  for (size_t j = 0; j < skin.joints.size(); ++j) {
    const glm::quat axes = glm::normalize(glm::quat{normal(random), normal(random), normal(random), normal(random)});
    const auto changed = [&](NodeId id, Transform local) {
      if (id == skin.joints[j]) local.rotation *= axes;
      if (!rig::holds(model.nodes[skin.joints[j]].children, id)) return local;
      return Transform{glm::conjugate(axes) * local.translation, glm::conjugate(axes) * local.rotation};
    };
    for (const NodeId id : skin.joints) model.nodes[id].local = changed(id, model.nodes[id].local);
    for (Clip& clip : model.clips) {
      for (Track& track : clip.tracks) {
        const bool moves = track.property == Track::Property::Translation;
        for (size_t k = 0; k < track.values.size(); k += widthOf(track)) {
          float* key = &track.values[k];
          const Transform local = changed(track.node, {{key[0], key[1], key[2]}, moves ? kStill : quatAt(key)});
          std::copy_n(moves ? &local.translation.x : &local.rotation.x, widthOf(track), key);
        }
      }
    }
    skin.inverseBinds[j] = toMatrix({vec3(0), glm::conjugate(axes)}) * skin.inverseBinds[j];
  }
  model.nodes[0].local = outer;
  return stranger(model);
}

float farthestApart(const Model& a, const Model& b, const glm::mat4& fromA = glm::mat4(1)) {
  float most = 0;
  for (int frame = 0; frame <= 30; ++frame) {
    const auto worldOf = [&](const Model& model) {
      return worldMatrices(model, poseAt(model, model.clips.back(), static_cast<float>(frame) / 30));
    };
    const std::vector<glm::mat4> first = worldOf(a);
    const std::vector<glm::mat4> second = worldOf(b);
    for (const NodeId id : a.skins[0].joints)
      most = std::max(most, glm::distance(fromA * first[id.index][3], second[id.index][3]));
  }
  return most;
}

TEST(Retarget, OntoTheSameRigIsExact) {
  EXPECT_LT(farthestApart(retargeted(toyPerson(), walker()), walker()), 1e-4f);
  EXPECT_LT(farthestApart(retargeted(toyPerson(), stranger(walker())), walker()), 1e-4f);
}

TEST(Retarget, NamesAxesScaleAndHeadingDoNotChangeTheMotion) {
  const Model target = toyPerson({.leg = 0.6f, .armDroop = 45, .palmRoll = 30, .hasRoot = true, .spine = 4});
  const Model plain = retargeted(target, stranger(walker()));
  for (unsigned seed = 0; seed < 8; ++seed) {
    std::mt19937 random(seed);
    std::uniform_real_distribution<float> any(-1, 1);
    const auto somewhere = [&] {
      return Transform{vec3(0), turn(180 * any(random), kY), vec3(std::pow(100.0f, any(random)))};
    };
    const Transform outer = somewhere();
    const Model donor = disguised(walker(), somewhere(), random);
    const Model result = retargeted(disguised(target, outer, random), donor);
    EXPECT_LT(farthestApart(plain, result, toMatrix(outer)) / outer.scale.x, 2e-4f) << "seed " << seed;
  }
}

TEST(ReferencePose, PostureIsUndoneButJointPlacementIsKept) {
  const Model donor = stranger(posed(toyPerson(), {{"skull", turn(10, kY)}}));
  EXPECT_TRUE(isNear(wayFrom(retargeted(toyPerson({.armDroop = 45}), donor), "arm.L", "fore.L"), kX, 1e-3f));
  EXPECT_LT(degreesApart(turnOf(retargeted(toyPerson({.armDroop = 6}), donor), "arm.L", 1), kStill), 0.1f);
  EXPECT_LT(degreesApart(turnOf(retargeted(toyPerson({.armDroop = 45}), donor, {.align = "none"}), "arm.L", 1), kStill),
            0.1f);
}

TEST(ReferencePose, PalmsFaceAsTheDonorsDoAndFingersCurlIntoThem) {
  const Model donor = stranger(posed(toyPerson(), {{"f10.L", turn(-90, kZ)}}));
  const Model result = retargeted(toyPerson({.armDroop = 45, .palmRoll = -70}), donor);
  EXPECT_TRUE(isNear(wayFrom(result, "f40.L", "f10.L"), kZ, 1e-3f));
  EXPECT_TRUE(isNear(wayFrom(result, "f10.L", "f12.L"), -kY, 1e-3f));
  EXPECT_TRUE(isNear(wayFrom(result, "f20.L", "f22.L"), kX, 1e-3f));
}

TEST(Transfer, HipsTurnWhenOnlyOneRigHasARoot) {
  const Model rooted =
      stranger(posed(toyPerson({.hasRoot = true}), {{"base", turn(40, kY)}, {"pelvis", turn(20, kY)}}));
  EXPECT_LT(degreesApart(turnOf(retargeted(toyPerson(), rooted), "pelvis", 1), turn(60, kY)), 0.1f);
  const Model bare = stranger(posed(toyPerson(), {{"pelvis", turn(20, kY)}}));
  EXPECT_LT(degreesApart(turnOf(retargeted(toyPerson({.hasRoot = true}), bare), "pelvis", 1), turn(20, kY)), 0.1f);
}

TEST(Transfer, ALongerSpineBendsEverywhereAndTheHeadFollows) {
  const Model donor = stranger(posed(toyPerson(), {{"back1", turn(40, kX)}, {"skull", turn(30, kY)}}));
  const Model result = retargeted(toyPerson({.spine = 5}), donor);
  for (int i = 0; i < 5; ++i)
    EXPECT_LT(degreesApart(turnOf(result, "back" + std::to_string(i), 1), turn(10 * static_cast<float>(i), kX)), 0.1f)
        << i;
  EXPECT_LT(degreesApart(turnOf(result, "skull", 1), turn(40, kX) * turn(30, kY)), 0.1f);
}

TEST(Transfer, AHelperTakesItsShareOfTheWristsTwist) {
  const Model donor = stranger(posed(toyPerson(), {{"palm.L", turn(80, kX)}}));
  const float along = 0.14f / 0.26f;
  EXPECT_LT(degreesApart(turnOf(retargeted(toyPerson(), donor), "helper.L", 1), turn(0.5f * along * 80, kX)), 0.1f);
  EXPECT_LT(degreesApart(turnOf(retargeted(toyPerson(), donor, {.twist = 0}), "helper.L", 1), kStill), 0.1f);
}

TEST(Transfer, TailsEarsAndJawsFollow) {
  const Model donor = stranger(
      posed(toyBeast(0.5f, 0.5f, 5), {{"whip1", turn(50, kY)}, {"lug.L", turn(25, kZ)}, {"chin", turn(20, kX)}}));
  const Model result = retargeted(toyBeast(0.8f, 0.6f, 2), donor);
  EXPECT_LT(degreesApart(turnOf(result, "whip1", 1), turn(50, kY)), 0.1f);
  EXPECT_LT(degreesApart(turnOf(result, "lug.L", 1), turn(25, kZ)), 0.1f);
  EXPECT_LT(degreesApart(turnOf(result, "chin", 1), turn(20, kX)), 0.1f);
}

TEST(Transfer, HandsThatMeetOnTheDonorMeetWithHandIk) {
  // The left arm points across the chest, by the angle that puts its wrist on the middle line.
  const float inward = 90 + glm::degrees(std::asin(0.18f / 0.54f));
  const Model donor = stranger(posed(toyPerson(), {{"arm.L", turn(-inward, kY)}, {"arm.R", turn(inward, kY)}}));
  std::vector<ToyBone> bones = personBones();
  for (ToyBone& bone : bones) {
    if (bone.at.x > 0.17f) bone.at.x -= 0.06f;
    if (bone.tip.x > 0.17f) bone.tip.x -= 0.06f;
  }
  const auto gapWith = [&](const char* ik) {
    const Model result = retargeted(toyOf(bones), donor, {.ik = ik});
    return glm::distance(whereIs(result, "palm.L", 1), whereIs(result, "palm.R", 1));
  };
  EXPECT_NEAR(gapWith("legs"), 0.12f, 0.01f);
  EXPECT_LT(gapWith("hands"), 0.005f);
}

TEST(LimbIk, AStraightKneeFoldsForwards) {
  const Model model = toyPerson();
  const rig::Rig rig(model);
  const rig::Body body = rig::findBody(rig);
  const rig::Stance stance(rig, body);
  rig::RigPose pose = stance.bind;
  const rig::Chain& leg = body.legs[0].joints;
  rig::reach(rig, rig::hingedLeg(stance, leg), {0.1, 0.408, 0}, pose);
  EXPECT_TRUE(isNear(pose[leg[2]].position, {0.1, 0.408, 0}));
  EXPECT_TRUE(isNear(pose[leg[1]].position, {0.1, 0.654, 0.328}));  // a 3-4-5 triangle on a thigh of 0.41
}

TEST(Plant, ASlideIsSplitBetweenLandingAndLiftOff) {
  rig::Footing footing{.grip = std::vector(30, 0.0)};
  std::fill_n(footing.grip.begin() + 10, 10, 1.0);
  const std::vector<rig::Vec> shifts = rig::plantFoot(footing, std::vector(30, rig::Vec(0, 0, 0.01)), {});
  EXPECT_NEAR(shifts[10].z, -0.05, 1e-3);
  EXPECT_NEAR(shifts[20].z, 0.05, 1e-3);
  EXPECT_NEAR(shifts[0].z, 0, 5e-3);
}

TEST(Plant, FeetHoldStillOnShortLegsAndAcrossTheSeam) {
  for (const bool loose : {false, true}) {
    const Model result = retargeted(toyPerson({.leg = 0.4f, .hasRoot = true, .looseFeet = loose}), stranger(walker()));
    for (const float time : {0.1f, 0.3f, 0.5f}) {
      EXPECT_TRUE(isNear(whereIs(result, "ball.L", time), whereIs(result, "ball.L", 0.2f), 1e-3f));
      EXPECT_NEAR(whereIs(result, "ball.L", time).y, 0.02f, 1e-3f);
      EXPECT_NEAR(glm::distance(whereIs(result, "shin.L", time), whereIs(result, "ankle.L", time)), 0.16f, 1e-4f);
    }
    const vec3 travel = whereIs(result, "pelvis", 1) - whereIs(result, "pelvis", 0);
    EXPECT_TRUE(isNear(whereIs(result, "ball.R", 1 / 15.0f) + travel, whereIs(result, "ball.R", 0.7f), 1e-3f));
  }
}

TEST(RootMotion, TravelGoesWhereItIsAsked) {
  const auto endOf = [](const char* mode, const char* bone) {
    return whereIs(retargeted(toyPerson({.hasRoot = true}), stranger(walker()), {.rootMotion = mode}), bone, 1);
  };
  EXPECT_TRUE(isNear(endOf("auto", "base"), {0, 0, 0.72f}));
  EXPECT_TRUE(isNear(endOf("hips", "base"), {0, 0, 0}));
  EXPECT_TRUE(isNear(endOf("hips", "pelvis"), {0, 0.89f, 0.72f}));
  EXPECT_TRUE(isNear(endOf("none", "pelvis"), {0, 0.89f, 0}));
}

TEST(RootMotion, ABipedTravelsByTheNodeAtItsPelvis) {
  Model biped = toyPerson();
  const NodeId pelvis = nodeNamed(biped, "pelvis");
  biped.nodes[pelvis].name = "Bip01 Pelvis";
  const NodeId centre = biped.nodes.add({{"Bip01"}, std::exchange(biped.nodes[pelvis].local, {}), {pelvis}});
  std::ranges::replace(biped.nodes[nodeNamed(biped, "Armature")].children, pelvis, centre);
  const Model result = retargeted(biped, stranger(walker()));
  EXPECT_TRUE(isNear(whereIs(result, "Bip01", 1), {0, 0.89f, 0.72f}));
  EXPECT_TRUE(isNear(whereIs(result, "Bip01 Pelvis", 1), {0, 0.89f, 0.72f}));
}

TEST(RootMotion, AClimbStaysOnTheHips) {
  Model climber = walker();
  Track& path = climber.clips[0].tracks[0];
  for (size_t key = 0; key < path.times.size(); ++key) path.values[3 * key + 1] += 0.36f * path.times[key];
  const Model result = retargeted(toyPerson({.leg = 0.45f}), stranger(climber), {.rootMotion = "hips"});
  EXPECT_NEAR(whereIs(result, "pelvis", 1).y - whereIs(result, "pelvis", 0).y, 0.18f, 0.01f);
}

TEST(Transfer, APropThatWasMovedAfterSkinningStaysWhereItRests) {
  std::vector<ToyBone> bones = personBones();
  bones.push_back({"axe", "back1", {2, 1.3f, 0}, {2, 1.6f, 0}, 0.02f});
  Model armed = toyOf(bones);
  armed.nodes[nodeNamed(armed, "axe")].local.translation = {0, 0, -0.2f};
  const Model result = retargeted(armed, stranger(walker()));
  EXPECT_NEAR(glm::distance(whereIs(result, "axe", 0.5f), whereIs(result, "back1", 0.5f)), 0.2f, 1e-4f);
}

TEST(Footwork, AFootAsLongAsItsLegTiltsLessOnTheGround) {
  const Model tiptoe = stranger(posed(toyPerson(), {{"ankle.L", turn(12, kX)}}));
  std::vector<ToyBone> bones = personBones();
  std::ranges::find(bones, "ball.L", &ToyBone::name)->tip.z = 0.82f;
  EXPECT_NEAR(degreesApart(turnOf(retargeted(toyPerson(), tiptoe), "ankle.L", 1), kStill), 12, 0.5f);
  EXPECT_NEAR(degreesApart(turnOf(retargeted(toyOf(bones), tiptoe), "ankle.L", 1), kStill), 5.4f, 0.5f);
}

TEST(Transfer, AMittenCurlsEveryFinger) {
  std::vector<ToyBone> bones = personBones();
  std::erase_if(bones,
                [](const ToyBone& bone) { return bone.name[0] == 'f' && bone.name[1] >= '2' && bone.name[1] <= '4'; });
  const Model result = retargeted(toyPerson(), stranger(posed(toyOf(bones), {{"f10.L", turn(-90, kZ)}})));
  EXPECT_TRUE(isNear(wayFrom(result, "f40.L", "f42.L"), -kY, 1e-3f));
}

TEST(Footwork, ASittingAnimalKeepsItsHeadUpOnAShortSpine) {
  Model donor = posed(toyBeast(0.6f, 0.6f, 6), {{"back0", turn(-55, kX)},
                                                {"back2", turn(20, kX)},
                                                {"back4", turn(35, kX)},
                                                {"hind0.L", turn(-20, kX)},
                                                {"hind0.R", turn(-20, kX)}});
  const float rise = whereIs(donor, "back6", 1).y - 0.65f;
  donor.clips[0].tracks.push_back(moveTrack(nodeNamed(donor, "back0"), {0, 0.65f, 0}, {0, 0.65f - rise, 0}));
  const Model result = retargeted(toyBeast(0.6f, 0.6f, 1), stranger(donor), {.donorRef = "bind"});
  EXPECT_LT(whereIs(result, "back0", 1).y, 0.3f);
  EXPECT_NEAR(whereIs(result, "skull", 1).y, 0.85f, 0.03f);
  EXPECT_NEAR(whereIs(result, "front2.L", 1).y, 0.03f, 0.005f);
}

TEST(Footwork, ATailStaysAboveTheFloor) {
  const Model donor = stranger(posed(toyBeast(0.9f, 0.9f, 3), {{"whip0", turn(-80, kX)}}));
  EXPECT_NEAR(whereIs(retargeted(toyBeast(0.15f, 0.15f, 3), donor), "whip1", 1).y, std::hypot(0.02f, 0.02f), 1e-3f);
}

TEST(Footwork, TheTrunkPitchesForUnequalLegs) {
  std::vector<std::pair<std::string, glm::quat>> crouch;
  for (const char* side : {".L", ".R"}) {
    for (const auto& [leg, fold] : {std::pair(std::string("front"), 25.0f), std::pair(std::string("hind"), -25.0f)})
      crouch.insert(crouch.end(), {{leg + "0" + side, turn(fold, kX)},
                                   {leg + "1" + side, turn(-2 * fold, kX)},
                                   {leg + "2" + side, turn(fold, kX)}});
  }
  Model donor = posed(toyBeast(0.6f, 0.6f, 3), crouch);
  donor.clips[0].tracks.push_back(moveTrack(nodeNamed(donor, "back0"), {0, 0.65f, 0}, {0, 0.5f, 0}));
  const Model result = retargeted(toyBeast(1.0f, 0.4f, 3), stranger(donor));
  EXPECT_NEAR(whereIs(result, "front0.L", 1).y, 0.75f, 0.01f);
  EXPECT_NEAR(whereIs(result, "hind0.L", 1).y, 0.3f, 0.01f);
}

TEST(Retarget, BadInputIsNamed) {
  EXPECT_EQ(errorOf([] { retargeted(toyBeast(0.5f, 0.5f, 3), walker()); }).code, "retarget.body-plans-differ");
  EXPECT_EQ(errorOf([] { retargeted(toyPerson(), toyPerson()); }).code, "retarget.no-clips");
  EXPECT_EQ(errorOf([] { retargeted(twoBoneRig(), walker()); }).code, "retarget.no-legs");
  const Message unknown = errorOf([] { retargeted(toyPerson(), walker(), {.clips = {"wlak"}}); });
  EXPECT_EQ(unknown.code, "retarget.unknown-clip");
  EXPECT_THAT(unknown.advice, HasSubstr("walk"));
}

TEST(Retarget, AnUnevenScaleAboveTheLimbsIsApplied) {
  Model squashed = walker();
  squashed.nodes[0].local.scale.y = 0.5f;
  squashed.clips[0].name = "own";
  const Model result = retargeted(squashed, stranger(walker()), {.keepClips = true});
  Model own = result;
  own.clips.pop_back();
  for (const char* bone : {"skull", "ankle.L", "fore.R"}) {
    EXPECT_TRUE(isNear(whereIs(result, bone), whereIs(squashed, bone))) << bone;
    EXPECT_TRUE(isNear(whereIs(own, bone, 0.5f), whereIs(squashed, bone, 0.5f), 1e-3f)) << bone;
  }
  // The skin is as squashed as it was.
  const glm::mat4 skin = restMatrices(result)[result.skins[0].joints[0].index] * result.skins[0].inverseBinds[0];
  EXPECT_TRUE(isNear(skin * glm::vec4(1, 1, 1, 1), {1, 0.5f, 1}));
  // A thigh that swings forwards no longer grows.
  EXPECT_NEAR(glm::distance(whereIs(result, "femur.L", 0.5f), whereIs(result, "shin.L", 0.5f)),
              glm::distance(whereIs(result, "femur.L"), whereIs(result, "shin.L")), 1e-4f);
}

TEST(Retarget, ABuildKeepsALibraryOnEveryCharacter) {
  const TestProject project;
  project.save("library.glb", stranger(walker()));
  project.save("cast/short.glb", toyPerson({.leg = 0.5f}));
  project.save("cast/tall.glb", toyPerson({.leg = 1.2f}));
  project.write("cast/short.glb.meta.json", R"({"retarget": {"from": ["../library.glb"]}})");
  project.write("cast/tall.glb.meta.json", R"({"retarget": {"from": ["/library.glb"], "prefix": "lib_"}})");
  project.rebuilt();
  EXPECT_EQ(project.shipped("/cast/short.glb.processed.glb").clips.at(0).name, "walk");
  EXPECT_EQ(project.shipped("/cast/tall.glb.processed.glb").clips.at(0).name, "lib_walk");
  EXPECT_THAT(project.rebuilt(), ElementsAre());
  project.save("library.glb", stranger(posed(walker(), {{"skull", turn(30, kY)}})));
  EXPECT_EQ(project.rebuilt().size(), 3U);
  EXPECT_EQ(project.shipped("/cast/short.glb.processed.glb").clips.size(), 2U);
}

}  // namespace
}  // namespace smelt::test
