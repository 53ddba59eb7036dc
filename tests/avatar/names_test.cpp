#include <random>

#include <gmock/gmock.h>

#include "avatar/avatar.h"
#include "core/report.h"
#include "model/hierarchy.h"
#include "support/toys.h"

namespace smelt::test {
namespace {

using rig::Part;
using testing::ElementsAreArray;

struct Reading {
  std::vector<std::string> bones;
  rig::Avatar avatar;
};

Reading readingOf(const Model& model, std::initializer_list<const char*> roles) {
  const rig::Rig rig(model);
  Reading reading{{}, rig::classifyHumanoid(rig, rig::findBody(rig))};
  for (const char* role : roles) {
    const NodeId id = reading.avatar.bones.at(rig::roleCalled(role).value_or(rig::kRoles));
    reading.bones.push_back(id ? rig.name(id) : "-");
  }
  return reading;
}

TEST(BoneWords, EachConventionNamesTheLeftThighAndForearm) {
  const std::pair<const char*, const char*> conventions[] = {{"mixamorig:LeftUpLeg", "mixamorig:LeftForeArm"},
                                                             {"thigh_l", "lowerarm_l"},
                                                             {"DEF-thigh.L", "DEF-forearm.L"},
                                                             {"Bip01 L Thigh", "Bip01 L Forearm"},
                                                             {"CC_Base_L_Thigh", "CC_Base_L_Forearm"},
                                                             {"J_Bip_L_UpperLeg", "J_Bip_L_LowerArm"},
                                                             {"lThighBend", "lForearmBend"},
                                                             {"左足", "左ひじ"},
                                                             {"Character1_LeftUpLeg", "Left elbow"},
                                                             {"lfemur", "LEFTLOWERARM"},
                                                             {"thighFBXASC046L", "Arm_Lower.L"},
                                                             {"Leg_Top_L", "ArmBottom.L"},
                                                             {"Muslo_izq", "AntebrazoIzquierdo"},
                                                             {"Oberschenkel.L", "Unterarm_links"},
                                                             {"L_Thight", "L_Forarm"},
                                                             {"L_tigh", "L_eblow"}};
  for (const auto& [thigh, forearm] : conventions) {
    Model model;
    const std::array ids{hang(model, thigh), hang(model, forearm), hang(model, "Armature")};
    const rig::Rig rig(model);
    EXPECT_EQ(std::tuple(rig.words[ids[0]].part, rig.words[ids[0]].side), std::tuple(Part::UpperLeg, 0)) << thigh;
    EXPECT_EQ(std::tuple(rig.words[ids[1]].part, rig.words[ids[1]].side), std::tuple(Part::LowerArm, 0)) << forearm;
    EXPECT_EQ(rig.words[ids[2]].part, Part::None);
  }
}

// As Rigify exports it: limbs in two segments that hang from controls, and a spine that is numbered on into the head.
std::vector<ToyBone> rigifyBones() {
  std::vector<ToyBone> bones{{"root", "", {0, 0, 0}, {0, 0, -0.3f}}, {"torso", "root", {0, 1, 0}, {0, 1, -0.2f}}};
  const auto chain = [&](std::string parent, std::initializer_list<const char*> names, std::vector<glm::vec3> joints,
                         float radius) {
    for (const char* name : names) {
      bones.push_back({name, parent, joints[0], joints[1], radius});
      joints.erase(joints.begin());
      parent = name;
    }
  };
  chain("root",
        {"DEF-spine", "DEF-spine.001", "DEF-spine.002", "DEF-spine.003", "DEF-spine.004", "DEF-spine.005",
         "DEF-spine.006"},
        {{0, 1, 0}, {0, 1.15f, 0}, {0, 1.3f, 0}, {0, 1.45f, 0}, {0, 1.65f, 0}, {0, 1.7f, 0}, {0, 1.78f, 0}, {0, 2, 0}},
        0.08f);
  chain("torso", {"ORG-thigh.L", "ORG-shin.L", "ORG-foot.L"},
        {{0.1f, 1.05f, 0}, {0.1f, 0.55f, 0.02f}, {0.1f, 0.08f, 0}, {0.1f, 0.02f, 0.1f}}, 0);
  chain("torso", {"DEF-thigh.L", "DEF-thigh.L.001", "DEF-shin.L", "DEF-shin.L.001", "DEF-foot.L", "DEF-toe.L"},
        {{0.1f, 1.05f, 0},
         {0.1f, 0.8f, 0.01f},
         {0.1f, 0.55f, 0.02f},
         {0.1f, 0.3f, 0.01f},
         {0.1f, 0.08f, 0},
         {0.1f, 0.02f, 0.1f},
         {0.1f, 0.02f, 0.2f}},
        0.02f);
  chain("root", {"foot_ik.L"}, {{0.1f, 0.08f, 0}, {0.1f, 0.08f, -0.2f}}, 0);
  chain("torso", {"DEF-shoulder.L"}, {{0.02f, 1.6f, 0}, {0.18f, 1.6f, 0}}, 0.03f);
  chain("root", {"DEF-upper_arm.L", "DEF-upper_arm.L.001", "DEF-forearm.L", "DEF-forearm.L.001", "DEF-hand.L"},
        {{0.2f, 1.6f, 0}, {0.35f, 1.6f, 0}, {0.5f, 1.6f, 0}, {0.63f, 1.6f, 0}, {0.76f, 1.6f, 0}, {0.9f, 1.6f, 0}},
        0.03f);
  return bones;
}

TEST(AvatarByNames, SplitLimbsThatHangFromControlsGiveTheirFirstSegments) {
  const Reading reading = readingOf(
      toyOf(rigifyBones()), {"Hips", "UpperChest", "Neck", "Head", "LeftShoulder", "LeftUpperArm", "LeftLowerArm",
                             "LeftHand", "RightUpperLeg", "RightLowerLeg", "RightFoot", "RightToes"});
  EXPECT_THAT(reading.bones, ElementsAreArray({"DEF-spine", "DEF-spine.003", "DEF-spine.004", "DEF-spine.006",
                                               "DEF-shoulder.L", "DEF-upper_arm.L", "DEF-forearm.L", "DEF-hand.L",
                                               "DEF-thigh.R", "DEF-shin.R", "DEF-foot.R", "DEF-toe.R"}));
  EXPECT_THAT(reading.avatar.uncertainties, testing::IsEmpty());
  EXPECT_GT(reading.avatar.confidence, 0.9);
}

TEST(AvatarByNames, ANeckThatHangsFromAControlGoesOnFromTheSpine) {
  std::vector<ToyBone> bones = rigifyBones();
  std::erase_if(bones,
                [](const ToyBone& bone) { return bone.name >= "DEF-spine.004" && bone.name <= "DEF-spine.006"; });
  bones.insert(bones.end(), {{"DEF-neck", "torso", {0, 1.65f, 0}, {0, 1.78f, 0}, 0.04f},
                             {"DEF-head", "DEF-neck", {0, 1.78f, 0}, {0, 2, 0}, 0.1f}});
  EXPECT_THAT(readingOf(toyOf(bones), {"Hips", "UpperChest", "Neck", "Head"}).bones,
              ElementsAreArray({"DEF-spine", "DEF-spine.003", "DEF-neck", "DEF-head"}));
}

TEST(AvatarByNames, AShortForearmDoesNotMakeHalfAnUpperArmTheWhole) {
  std::vector<ToyBone> bones = rigifyBones();
  for (ToyBone& bone : bones) {
    if (bone.name == "DEF-forearm.L.001") bone.at.x = 0.55f;
    if (bone.name == "DEF-hand.L") bone.at.x = 0.6f;
  }
  EXPECT_THAT(readingOf(toyOf(bones), {"LeftUpperArm"}).bones, ElementsAreArray({"DEF-upper_arm.L"}));
}

TEST(BoneWords, SerialNumbersDoNotHideWhatANameEndsIn) {
  Model model = toyOf(rigifyBones());
  const NodeId half = nodeNamed(model, "DEF-thigh.L.001");
  for (size_t i = 0; i < model.nodes.size(); ++i) model.nodes[i].name += "_0" + std::to_string(i + 10);
  EXPECT_TRUE(rig::Rig(model).words[half].isCopy);
}

// A figure without hands or feet, whose shoulders start on its spine.
std::vector<ToyBone> dollBones() {
  return {{"Hips", "", {0, 0.6f, 0}, {0, 0.8f, 0}, 0.15f},
          {"Chest", "Hips", {0, 0.8f, 0}, {0, 1.2f, 0}, 0.15f},
          {"Head", "Chest", {0, 1.2f, 0}, {0, 1.5f, 0}, 0.12f},
          {"Shoulder.L", "Chest", {0, 1.15f, 0}, {0.25f, 1.15f, 0}, 0.04f},
          {"Arm1.L", "Shoulder.L", {0.25f, 1.15f, 0}, {0.5f, 1.15f, 0}, 0.04f},
          {"Arm2.L", "Arm1.L", {0.5f, 1.15f, 0}, {0.75f, 1.15f, 0}, 0.04f},
          {"Thigh.L", "Hips", {0.1f, 0.6f, 0}, {0.1f, 0.3f, 0.02f}, 0.05f},
          {"Shin.L", "Thigh.L", {0.1f, 0.3f, 0.02f}, {0.1f, 0, 0}, 0.05f}};
}

TEST(AvatarByNames, AShoulderThatStartsOnTheSpineIsNoUpperArm) {
  EXPECT_THAT(readingOf(toyOf(dollBones()), {"LeftShoulder", "LeftUpperArm", "LeftLowerArm", "LeftHand"}).bones,
              ElementsAreArray({"Shoulder.L", "Arm1.L", "Arm2.L", "-"}));
}

TEST(AvatarByNames, LegsThatAreNamedAcrossFromTheArmsAreSwappedWithAWarning) {
  Model model = toyOf(dollBones());
  for (const std::string bone : {"Thigh", "Shin"})
    std::swap(model.nodes[nodeNamed(model, bone + ".L")].name, model.nodes[nodeNamed(model, bone + ".R")].name);
  const Reading reading = readingOf(model, {"LeftUpperArm", "LeftUpperLeg"});
  EXPECT_THAT(reading.bones, ElementsAreArray({"Arm1.L", "Thigh.R"}));
  EXPECT_THAT(reading.avatar.uncertainties, testing::Contains(testing::HasSubstr("opposite sides")));
}

TEST(AvatarByNames, AHeadWithoutItsNameIsTheBulkOnTheNeckAndComesWithAWarning) {
  std::vector<ToyBone> bones = dollBones();
  bones[2] = {"Spine", "Chest", {0, 1.2f, 0}, {0, 1.3f, 0}, 0.04f};
  bones.push_back({"Hub003", "Spine", {0, 1.3f, 0}, {0, 1.55f, 0}, 0.12f});
  const Reading reading = readingOf(toyOf(bones), {"Head"});
  EXPECT_THAT(reading.bones, ElementsAreArray({"Hub003"}));
  EXPECT_THAT(reading.avatar.uncertainties, testing::Contains(testing::HasSubstr("no bone is called a head")));
}

TEST(AvatarByNames, TwoMisspeltBonesAboveAFootAreItsLeg) {
  Model model = toyPerson();
  model.nodes[nodeNamed(model, "femur.R")].name = "Upper_Reg_R";
  model.nodes[nodeNamed(model, "shin.R")].name = "Lower_Reg_R";
  EXPECT_EQ(rig::Rig(model).named[rig::roleOf(rig::Limb::UpperLeg, 1)], nodeNamed(model, "Upper_Reg_R"));
}

TEST(Rig, ASwordThatLiesAtTheFeetIsNoPartOfALeg) {
  std::vector<ToyBone> bones = personBones();
  bones.push_back({"sword", "", {0.05f, 0.02f, 0}, {0.05f, 0.02f, 1.3f}, 0.02f});
  const Model model = toyOf(bones);
  const rig::Rig rig(model);
  EXPECT_FALSE(rig.isUnder(nodeNamed(model, "sword"), nodeNamed(model, "pelvis")));
}

TEST(Rig, TheBindPoseIsFoundInOtherAxesAndUnitsPastJointsWithBlankMatrices) {
  std::vector<ToyBone> bones{{"c0", ""}, {"c1", "c0", {0, 1, 0}}, {"c2", "c1", {0, 1, 1}}};
  std::ranges::copy(personBones(), std::back_inserter(bones));
  Model model = toyOf(bones);
  const glm::mat4 space = toMatrix({{}, turn(90, {1, 0, 0}), glm::vec3(100)});
  for (glm::vec3& position : model.meshes[0].primitives[0].positions) position = space * glm::vec4(position, 1);
  for (glm::mat4& matrix : model.skins[0].inverseBinds) matrix *= glm::inverse(space);
  std::fill_n(model.skins[0].inverseBinds.begin(), 3, glm::mat4(1));
  model.nodes[nodeNamed(model, "pelvis")].local.rotation = turn(10, {0, 1, 0});
  model.nodes[nodeNamed(model, "back0")].local.rotation = turn(30, {1, 0, 0});
  const rig::Rig rig(model);
  EXPECT_TRUE(isNear(rig.at(nodeNamed(model, "ankle.L")), whereIs(toyPerson(), "ankle.L")));
}

TEST(Avatar, ShapeAloneTellsALongCollarboneFromAnUpperArm) {
  std::vector<ToyBone> bones = dollBones();
  bones[3].at.x = 0.03f;
  bones.push_back({"Hand.L", "Arm2.L", {0.67f, 1.15f, 0}, {0.8f, 1.15f, 0}, 0.04f});
  bones.push_back({"Foot.L", "Shin.L", {0.1f, 0.05f, 0}, {0.1f, 0.02f, 0.15f}, 0.03f});
  Model model = toyOf(bones);
  const NodeId upper = nodeNamed(model, "Arm1.L");
  for (Node& node : model.nodes) node.name.clear();
  EXPECT_EQ(readingOf(model, {}).avatar.at(rig::Limb::UpperArm, 0), upper);
}

TEST(AvatarByNames, ASkeletonThatIsSkinnedOnlyToAHatIsStillRead) {
  std::vector<ToyBone> bones = rigifyBones();
  for (ToyBone& bone : bones) bone.radius = bone.name == "DEF-spine.006" ? 0.1f : 0;
  EXPECT_THAT(readingOf(toyOf(bones), {"Head", "LeftFoot"}).bones, ElementsAreArray({"DEF-spine.006", "DEF-foot.L"}));
}

TEST(AvatarByNames, OneUnknownNameInALimbDoesNoHarm) {
  Model model = toyOf(rigifyBones());
  for (const std::string side : {".L", ".R"}) {
    model.nodes[nodeNamed(model, "DEF-hand" + side)].name += "[IK:Arm]";
    for (const char* segment : {"", ".001"})
      model.nodes[nodeNamed(model, "DEF-forearm" + side + segment)].name = "DEF-kyynar" + side + segment;
  }
  EXPECT_THAT(readingOf(model, {"LeftUpperArm", "LeftLowerArm", "LeftHand"}).bones,
              ElementsAreArray({"DEF-upper_arm.L", "DEF-kyynar.L", "DEF-hand.L[IK:Arm]"}));
}

TEST(AvatarByNames, NamesakesAreNumberedAsInUnity) {
  Model model = toyPerson();
  for (const char* name : {"f00.L", "f00.R"}) model.nodes[nodeNamed(model, name)].name = "Thumb_01";
  EXPECT_THAT(readingOf(model, {"Left Thumb Proximal", "Right Thumb Proximal"}).bones,
              ElementsAreArray({"Thumb_01", "Thumb_01 1"}));
}

TEST(Rig, VerticesLeftOnANodeAtTheOriginFollowTheSkinAroundThem) {
  std::vector<ToyBone> bones = personBones();
  bones.push_back({"forgotten", "", {0, 1.7f, 0.1f}, {0, 1.72f, 0.1f}, 0.01f});
  Model model = toyOf(bones);
  model.nodes[nodeNamed(model, "forgotten")].local = {};
  model.skins[0].inverseBinds.back() = glm::mat4(1);
  const rig::Rig rig(model);
  EXPECT_EQ(rig.name(rig.bones[nodeNamed(model, "forgotten")].parent), "skull");
}

TEST(AvatarByNames, ShapeAloneComesWithAWarning) {
  Model model = toyPerson();
  for (Node& node : model.nodes) node.name.clear();
  const rig::Avatar avatar = readingOf(model, {}).avatar;
  EXPECT_EQ(avatar.evidence, "shape");
  EXPECT_LT(avatar.confidence, 0.9);
  EXPECT_THAT(avatar.uncertainties, testing::Contains(testing::HasSubstr("no names confirm")));
}

TEST(AvatarByNames, ShuffledNamesGiveTheRightLimbsOrAWarning) {
  std::mt19937 random(1);
  for (int round = 0; round < 60; ++round) {
    const Model person = toyPerson();
    Model model = person;
    for (int swaps = 1 + round; swaps-- > 0;)
      std::swap(model.nodes[random() % model.nodes.size()].name, model.nodes[random() % model.nodes.size()].name);
    std::optional<rig::Avatar> avatar;
    ignoringErrors([&] { avatar = readingOf(model, {}).avatar; });
    if (!avatar || !avatar->uncertainties.empty()) continue;
    for (const auto& [role, bone] : {std::pair{"LeftUpperLeg", "femur.L"},
                                     {"RightFoot", "ankle.R"},
                                     {"LeftLowerArm", "fore.L"},
                                     {"Hips", "pelvis"}})
      EXPECT_EQ(avatar->bones.at(rig::roleCalled(role).value_or(rig::kRoles)), nodeNamed(person, bone))
          << round << role;
  }
}

}  // namespace
}  // namespace smelt::test
