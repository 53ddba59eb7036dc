#include <random>

#include <gmock/gmock.h>
#include <glm/gtc/quaternion.hpp>

#include "commands/clips.h"
#include "commands/retarget.h"
#include "core/json.h"
#include "formats/bvh/read.h"
#include "formats/bvh/write.h"
#include "model/pose.h"
#include "retarget/edit_clips.h"
#include "retarget/rest_pose.h"
#include "smelt/io.h"
#include "support/projects.h"
#include "support/toys.h"

namespace smelt::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Model walking() {
  Model model = toyPerson();
  addWalk(model);
  return model;
}

Model edited(Model model, const ClipSettings& settings) {
  Report report;
  editClips(model, settings, report);
  return model;
}

std::vector<std::string> clipNamesOf(const Model& model) {
  std::vector<std::string> names;
  for (const Clip& clip : model.clips) names.push_back(clip.name);
  return names;
}

// As some libraries save a clip: without a skin, and with the nodes left in a frame of another, far away and sideways.
Model savedInMotion() {
  Model model = walking();
  const Pose frame = poseAt(model, model.clips[0], 0.3f);
  model.skins.clear();
  model.meshes.clear();
  for (size_t i = 0; i < model.nodes.size(); ++i)
    model.nodes[i] = {Element(model.nodes[i]), frame.locals[i], model.nodes[i].children};
  model.nodes[nodeNamed(model, "pelvis")].local = {{3, 0.8f, 1}, turn(85, {0, 1, 0})};
  return model;
}

TEST(ClipEdits, SplitTrimDropAndRename) {
  const Model whole = walking();
  const Model model = edited(
      whole, {.split = {"walk=a:0-10,walk:6-30,c:0-3"}, .trim = {"walk=3-"}, .drop = {"c*"}, .rename = {"a=start"}});
  EXPECT_THAT(clipNamesOf(model), ElementsAre("start", "walk"));
  EXPECT_NEAR(durationOf(model.clips[1]), 0.7f, 1e-5f);
  EXPECT_TRUE(isNear(whereIs(model, "ankle.R", 0.2f), whereIs(whole, "ankle.R", 0.5f)));
}

TEST(ClipEdits, FaultsAreNamed) {
  const auto codeOf = [](const ClipSettings& settings) { return errorOf([&] { edited(walking(), settings); }).code; };
  EXPECT_EQ(codeOf({.trim = {"walk=10-90"}}), "clips.bad-range");
  EXPECT_EQ(codeOf({.trim = {"walk"}}), "settings.invalid");
  EXPECT_EQ(codeOf({.loop = {"wlak"}}), "clips.unknown");
  EXPECT_EQ(codeOf({.mirror = {"walk"}, .rename = {"walk_M=walk"}}), "clips.name-taken");
}

TEST(ClipEdits, InPlaceTakesOutTheTravelAndKeepsThePose) {
  const Model model = edited(walking(), {.inPlace = {"*"}});
  EXPECT_TRUE(isNear(whereIs(model, "pelvis", 0.5f), {0, 0.89f, 0}));
  EXPECT_TRUE(isNear(whereIs(model, "ankle.L", 0.5f), whereIs(walking(), "ankle.L", 0.5f) - glm::vec3(0, 0, 0.36f)));
}

TEST(ClipEdits, AClosedLoopEndsAsItStartsButFartherOn) {
  const Model model = edited(walking(), {.trim = {"walk=0-25"}, .loop = {"walk"}});
  for (const char* bone : {"ankle.L", "palm.R"})
    EXPECT_TRUE(isNear(whereIs(model, bone, 1), whereIs(model, bone, 0) + glm::vec3(0, 0, 0.6f)));
}

TEST(ClipEdits, AMirrorSwapsTheSidesAndASecondGivesTheOriginal) {
  std::mt19937 random(1);
  std::normal_distribution<float> normal;
  Model model = toyPerson();
  std::vector<std::pair<std::string, glm::quat>> turns;
  for (const NodeId id : model.skins[0].joints)
    turns.emplace_back(model.nodes[id].name,
                       glm::normalize(glm::quat{3, normal(random), normal(random), normal(random)}));
  addPose(model, turns);
  const Model once = edited(model, {.mirror = {"*"}});
  const Model twice = edited(once, {.mirror = {"*_M"}});
  for (const std::string bone : {"f23.", "ball."}) {
    EXPECT_TRUE(isNear(whereIs(once, bone + "R", 1), whereIs(model, bone + "L", 1) * glm::vec3(-1, 1, 1)));
    EXPECT_TRUE(isNear(whereIs(twice, bone + "L", 1), whereIs(model, bone + "L", 1)));
  }
}

TEST(ClipEdits, MarksSayWhenEachFootStands) {
  const Json left = parseJson(edited(walking(), {.marks = {"walk"}}).clips[0].extras)["smelt"]["contacts"]["ankle.L"];
  EXPECT_NEAR(left[0]["from"].get<double>(), 0, 0.04);
  EXPECT_NEAR(left[0]["to"].get<double>(), 0.6, 0.04);
}

TEST(ClipFormats, BvhAndVrmaPlayAsTheirSource) {
  const Model source = walking();
  Report report;
  const Model bvh = readBvh(asBytes(writeBvh(source, source.clips[0], 30)), report);
  const TempFolder folder;
  save(source, (folder / "walk.glb").text());
  editClipsOfFile({folder / "walk.glb", folder / "walk.vrma"}, report);
  const Model vrma = load((folder / "walk.vrma").text(), report);
  for (const auto& [bone, role] : {std::pair{"palm.L", "leftHand"}, {"ankle.R", "rightFoot"}}) {
    EXPECT_TRUE(isNear(whereIs(bvh, bone, 0.7f), whereIs(source, bone, 0.7f)));
    EXPECT_TRUE(isNear(whereIs(vrma, role, 0.7f), whereIs(source, bone, 0.7f), 0.005f));
  }
}

TEST(RestPose, IsRebuiltWithoutChangingTheClip) {
  Model model = savedInMotion();
  EXPECT_EQ(rig::restoreRestPose(model), rig::RestPose::Rebuilt);
  for (const char* bone : {"pelvis", "skull", "palm.L", "ball.R"}) {
    EXPECT_TRUE(isNear(whereIs(model, bone), whereIs(walking(), bone), 0.02f)) << bone;
    EXPECT_TRUE(isNear(whereIs(model, bone, 0.7f), whereIs(walking(), bone, 0.7f)));
  }
  EXPECT_EQ(rig::restoreRestPose(model), rig::RestPose::Kept);
}

TEST(RestPose, AFighterWhoAdvancesSideOnFacesForward) {
  Model model = savedInMotion();
  const NodeId pelvis = nodeNamed(model, "pelvis");
  // As in a Biped, the axes of the hips say nothing of forward.
  const glm::quat axes = turn(90, {0, 0, 1});
  for (const NodeId child : model.nodes[pelvis].children) {
    Transform& local = model.nodes[child].local;
    local = {glm::conjugate(axes) * local.translation, glm::conjugate(axes) * local.rotation};
  }
  const glm::quat sideOn = turn(60, {0, 1, 0}) * axes;
  model.clips[0].tracks = {moveTrack(pelvis, {0, 0.95f, 0}, {0, 0.95f, 1}), turnTrack(pelvis, sideOn, sideOn)};
  EXPECT_EQ(rig::restoreRestPose(model), rig::RestPose::Rebuilt);
  EXPECT_NEAR(whereIs(model, "femur.L").x, 0.1f, 0.01f);
}

TEST(Motion, ACaptureIsRecentredOrMirroredWhereItsUnityMetaSaysSo) {
  const TempFolder folder;
  Model donor = toyPerson();
  const NodeId pelvis = nodeNamed(donor, "pelvis");
  const glm::quat left = turn(90, {0, 1, 0});
  donor.clips.add({{"slide"}, {moveTrack(pelvis, {3, 0.95f, 2}, {4, 0.95f, 2}), turnTrack(pelvis, left, left)}});
  save(donor, (folder / "slide.glb").text());
  save(toyPerson(), (folder / "man.glb").text());
  const auto endWith = [&](const std::string& keeps, const std::string& mirror = "0") {
    writeFile(folder / "slide.glb.meta",
              asBytes("guid: 0123456789abcdef0123456789abcdef\nModelImporter:\n  animations:\n    clipAnimations:\n"
                      "    - name: slide\n      keepOriginalOrientation: " +
                      keeps + "\n      mirror: " + mirror + "\n      keepOriginalPositionXZ: " + keeps +
                      "\n  humanDescription:\n    human:\n    - boneName: pelvis\n      humanName: Hips\n"));
    Report report;
    retargetFile(
        {.target = folder / "man.glb", .output = folder / "out.glb", .settings = {.from = {folder / "slide.glb"}}},
        report);
    return whereIs(load((folder / "out.glb").text(), report), "pelvis", 1);
  };
  EXPECT_TRUE(isNear(endWith("0"), {0, 0.95f, 1}, 0.01f));
  EXPECT_TRUE(isNear(endWith("1"), {4, 0.95f, 2}, 0.01f));
  EXPECT_TRUE(isNear(endWith("1", "1"), {-4, 0.95f, 2}, 0.01f));
}

TEST(RestPose, ComesFromARigBesideTheClip) {
  const TempFolder folder;
  save(savedInMotion(), (folder / "clips/walk.glb").text());
  save(toyPerson(), (folder / "Man_T-Pose.glb").text());
  save(toyPerson({.leg = 0.6f}), (folder / "short.glb").text());
  Report report;
  retargetFile(
      {.target = folder / "short.glb", .output = folder / "out.glb", .settings = {.from = {folder / "clips/walk.glb"}}},
      report);
  EXPECT_THAT(messagesOf(report), HasSubstr("taken from " + (folder / "Man_T-Pose.glb").text()));
  EXPECT_NEAR(whereIs(load((folder / "out.glb").text(), report), "pelvis", 1).z, 0.48f, 0.01f);
}

TEST(Motion, FeetLandOnTheDonorsOwnSteps) {
  // Each foot lands 0.2 higher than the other stands.
  Model donor = walking();
  donor.clips[0].name = "StairsUp";
  const NodeId pelvis = nodeNamed(donor, "pelvis");
  Track& moves = *std::ranges::find(donor.clips[0].tracks, pelvis, &Track::node);
  for (size_t key = 0; key < moves.times.size(); ++key)
    moves.values[3 * key + 1] += 0.2f * glm::smoothstep(0.2f, 0.4f, moves.times[key]);
  const Model target = toyPerson({.leg = 0.7f});
  const auto climbOf = [](const Model& model) {
    return whereIs(model, "ankle.R", 0.8f).y - whereIs(model, "ankle.L", 0.1f).y;
  };
  EXPECT_NEAR(climbOf(retargeted(target, donor)), 0.2f, 0.005f);
  EXPECT_NEAR(climbOf(retargeted(target, donor, {.stairs = "none"})), 0.2f * 0.7f / 0.9f, 0.015f);
}

TEST(Motion, ARigThatWasMovedAfterSkinningWalksWhereItRests) {
  Model target = toyPerson({.leg = 0.6f});
  const float usual = whereIs(retargeted(target, walking()), "ankle.L", 0.3f).y;
  target.nodes[nodeNamed(target, "pelvis")].local.translation.y -= 0.3f;
  EXPECT_NEAR(whereIs(retargeted(target, walking()), "ankle.L", 0.3f).y, usual - 0.3f, 1e-3f);
}

TEST(Motion, HeadingEndTurnsTheBody) {
  EXPECT_LT(
      degreesApart(turnOf(retargeted(toyPerson(), walking(), {.headingEnd = 30}), "pelvis", 1), turn(30, {0, 1, 0})),
      0.1f);
}

TEST(Motion, ArmsSwingClearOfAStoutTrunk) {
  std::vector<ToyBone> bones = personBones();
  for (ToyBone& bone : bones)
    bone.radius = bone.name.starts_with("back") || bone.name == "pelvis" ? 0.42f : bone.radius;
  const auto handOut = [&](double degrees) {
    return whereIs(retargeted(toyOf(bones), walking(), {.armSwing = degrees}), "palm.L", 0.3f).x;
  };
  EXPECT_GT(handOut(9), handOut(0) + 0.01f);
}

Model withMorphs(Model model, const std::vector<std::string>& names) {
  Primitive& skin = model.meshes[0].primitives[0];
  skin.targets.assign(names.size(), {std::vector(skin.vertexCount(), glm::vec3(0))});
  model.meshes[0].targetNames = names;
  return model;
}

TEST(Motion, MorphsWhoseNamesEndAlikeStayApart) {
  Model donor = withMorphs(walking(), {"Smile.Left", "Eye.Open", "Mouth.Open"});
  donor.clips[0].tracks.push_back(
      {{}, nodeNamed(donor, "Skin"), Track::Property::Weights, Interpolation::Linear, {0}, {0.1f, 0.2f, 0.3f}});
  const Model result =
      retargeted(withMorphs(toyPerson({.leg = 0.6f}), {"Blink.Left", "mouth_open", "Eye.Open", "smileLeft"}), donor);
  EXPECT_THAT(poseAt(result, result.clips[0], 0).weights[nodeNamed(result, "Skin").index],
              ElementsAre(0, 0.3f, 0.2f, 0.1f));
}

TEST(Motion, MorphsCarryOverByName) {
  Model donor = withMorphs(walking(), {"blendShape1.jaw_open", "frown"});
  donor.clips[0].tracks.push_back(
      {{}, nodeNamed(donor, "Skin"), Track::Property::Weights, Interpolation::Linear, {0, 1}, {0, 0, 0.8f, 1}});
  const Model result = retargeted(withMorphs(toyPerson({.leg = 0.6f}), {"blink", "JawOpen"}), donor);
  EXPECT_THAT(poseAt(result, result.clips[0], 0.5f).weights[nodeNamed(result, "Skin").index], ElementsAre(0, 0.4f));
}

TEST(ClipLibrary, ShipsOnceForAllCharactersOnOneSkeleton) {
  const TestProject project;
  std::vector<ToyBone> stout = personBones({.leg = 0.6f});
  for (ToyBone& bone : stout) bone.radius *= 1.5f;
  project.save("library.glb", walking());
  project.save("cast/slim.glb", toyPerson({.leg = 0.6f}));
  project.save("extras/deep/stout.glb", toyOf(stout));
  for (const char* sidecar : {"cast/slim.glb.meta.json", "extras/deep/stout.glb.meta.json"})
    project.write(sidecar,
                  R"({"retarget": {"from": ["/library.glb"]}, "clips": {"ship": "library", "mirror": ["walk"]}})");
  project.rebuilt();
  const Json files = project.entry("/cast/slim.glb")["rig"]["clipFiles"];
  EXPECT_EQ(files, project.entry("/extras/deep/stout.glb")["rig"]["clipFiles"]);
  ASSERT_EQ(files.size(), 1U);
  EXPECT_THAT(project.shipped("/cast/slim.glb.processed.glb").clips, testing::IsEmpty());
  const Model library = project.shipped(files[0]["path"]);
  EXPECT_THAT(clipNamesOf(library), ElementsAre("walk", "walk_M"));
  EXPECT_THAT(library.meshes, testing::IsEmpty());
  EXPECT_NEAR(whereIs(library, "pelvis", 1).z, 0.48f, 0.03f);
}

}  // namespace
}  // namespace smelt::test
