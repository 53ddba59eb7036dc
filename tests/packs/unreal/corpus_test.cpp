#include <gmock/gmock.h>

#include <glm/gtc/quaternion.hpp>

#include "commands/convert.h"
#include "core/json.h"
#include "formats/unreal/clip.h"
#include "formats/unreal/mesh.h"
#include "formats/unreal/texture.h"
#include "image/codec.h"
#include "image/pixels.h"
#include "io/load_model.h"
#include "model/bounds.h"
#include "model/hierarchy.h"
#include "model/skinning.h"
#include "support/projects.h"
#include "support/rigs.h"

namespace smelt::test {
namespace {

using ::testing::HasSubstr;
using namespace unreal;

#define SKIP_WITHOUT_OODLE() \
  SKIP_WITHOUT_SHARED();     \
  if (Oodle().file().empty()) GTEST_SKIP() << "needs an Oodle library in SMELT_OODLE"

Path real(const std::string& name) { return sharedFolder() / "corpus/unreal" / name; }
Package packageAt(const std::string& name) { return readPackage(share(readFile(real(name)))); }

Model load(const std::string& name) {
  Files files;
  Report report;
  return loadModel(real(name), files, report);
}

glm::vec3 vec3Of(const Json& list) { return {list[0], list[1], list[2]}; }

// Visits the packages of a class that need Oodle, or those that do not. Returns how many.
template <class Visit>
int forEach(const std::string& className, bool packed, Visit visit) {
  const Json all = parseJson(asText(readFile(real("expected.json"))));
  int count = 0;
  for (const auto& item : all.items()) {
    const Json& expected = item.value();
    const bool isPacked = expected.contains("payloads") && expected["payloads"][0]["method"] == "Kraken";
    if (expected["lecodes"].value("class", "") != className || isPacked != packed) continue;
    SCOPED_TRACE(item.key());
    visit(item.key(), expected);
    ++count;
  }
  return count;
}

// The expected transform is in Unreal's space, and the rule is the one that its FBX export follows.
void expectLocal(const Transform& local, bool isRoot, const Json& t, const Json& q, const Json& s) {
  const glm::quat turn = isRoot ? glm::angleAxis(glm::radians(-90.0f), glm::vec3(1, 0, 0)) : glm::quat(1, 0, 0, 0);
  const glm::vec3 translation = turn * (vec3Of(t) * glm::vec3(0.01f, -0.01f, 0.01f));
  EXPECT_TRUE(isNear(local.translation, translation, 1e-5f * glm::length(translation) + 1e-7f));
  EXPECT_LT(angleBetween(local.rotation, turn * glm::quat(q[3], -q[0].get<float>(), q[1], -q[2].get<float>())), 1e-4f);
  EXPECT_TRUE(isNear(local.scale, vec3Of(s), 1e-3f));
}

void expectMeshTags(const Model& model, const Json& tags) {
  EXPECT_EQ(tags["Triangles"], std::to_string(triangleCount(model.meshes.at(0))));
  EXPECT_EQ(std::to_string(model.skins.empty() ? 0 : model.skins[0].joints.size()), tags.value("Bones", "0"));
}

void expectTexture(const std::string& name, const Json& expected) {
  const Package package = packageAt(name);
  const TextureAsset texture = readTextureAsset(package);
  EXPECT_EQ(expected["payloads"][0]["sha256"], sha256(texture.source.unpack(Oodle())).hex());
  Report report;
  const Image image = decodeSource(texture, Oodle(), report);
  EXPECT_EQ(expected["file"]["registryTags"]["Dimensions"],
            std::to_string(image.width) + "x" + std::to_string(image.height));
}

TEST(UnrealCorpus, EveryPackageHasItsTablesOrIsRefusedWithItsEngine) {
  SKIP_WITHOUT_SHARED();
  const Json all = parseJson(asText(readFile(real("expected.json"))));
  for (const auto& item : all.items()) {
    const Json& expected = item.value()["lecodes"];
    if (!expected.contains("class")) continue;
    SCOPED_TRACE(item.key());
    const Package package = packageAt(item.key());
    EXPECT_THAT("UE " + package.engine, testing::StartsWith(expected["engine"].get<std::string>()));
    EXPECT_EQ(expected["class"], package.asset().className);
    EXPECT_EQ(expected["names"], package.names.size());
    EXPECT_EQ(expected["imports"], package.imports.size());
    EXPECT_EQ(expected["exports"], package.exports.size());
    const Json tags = item.value()["file"].value("registryTags", Json::object());
    for (const auto& tag : tags.items()) EXPECT_EQ(tag.value(), package.tags.at(tag.key()));
  }
  EXPECT_EQ(packageAt("versions/UE427/SimpleRefsRoot.uasset").engine, "4.27.2");
  EXPECT_EQ(errorOf([] { load("cooked/T_Test.uasset"); }).code, "unreal.cooked");
}

TEST(UnrealCorpus, SkeletonsHaveTheirBones) {
  SKIP_WITHOUT_SHARED();
  EXPECT_GE(forEach("Skeleton", false,
                    [](const std::string& name, const Json& expected) {
                      const Model model = load(name);
                      const Json& bones = expected["lecodes"]["bones"];
                      ASSERT_EQ(model.nodes.size(), bones.size());
                      for (size_t i = 0; i < bones.size(); ++i) {
                        EXPECT_EQ(bones[i][0], model.nodes[i].name);
                        EXPECT_EQ(bones[i][1], static_cast<int32_t>(parentsOf(model)[i].index));
                        expectLocal(model.nodes[i].local, bones[i][1] < 0, bones[i][2], bones[i][3], bones[i][4]);
                      }
                    }),
            7);
}

TEST(UnrealCorpus, ClipsHaveTheEditorsLengthAndTheirSampledKeys) {
  SKIP_WITHOUT_SHARED();
  EXPECT_GE(
      forEach("AnimSequence", false,
              [](const std::string& name, const Json& expected) {
                const Json& tags = expected["file"]["registryTags"];
                const Json& facts = expected.contains("rawTracks") ? expected["rawTracks"] : expected["lecodes"];
                const Motion motion = readMotion(packageAt(name));
                EXPECT_EQ(tags["Number of Keys"], std::to_string(motion.keys));
                EXPECT_EQ(motion.fps, std::stod(tags["ImportResampleFramerate"].get<std::string>()));
                EXPECT_EQ(facts["tracks"], motion.bones.size());
                const Model model = load(name);
                EXPECT_NEAR(durationOf(model.clips.at(0)), std::stod(tags["SequenceLength"].get<std::string>()), 1e-5);
                const Pose pose = poseAt(model, model.clips[0],
                                         static_cast<float>(facts["sample"]["key"].get<double>() / motion.fps));
                for (const auto& bone : facts["sample"]["bones"].items()) {
                  const size_t node = std::ranges::find(model.nodes, bone.key(), &Node::name) - model.nodes.begin();
                  expectLocal(pose.locals.at(node), node == 0, bone.value()[0], bone.value()[1], bone.value()[2]);
                }
              }),
      16);
}

TEST(UnrealCorpus, ImportDataGivesTheEditorsTrianglesInTheirBox) {
  SKIP_WITHOUT_SHARED();
  EXPECT_GE(forEach("SkeletalMesh", false,
                    [](const std::string& name, const Json& expected) {
                      const Model model = load(name);
                      expectMeshTags(model, expected["file"]["registryTags"]);
                      const Bounds bounds = worldBounds(model, restPose(model), shownNodes(model));
                      EXPECT_TRUE(isNear(bounds.min, vec3Of(expected["lecodesGlb"]["min"]), 1e-4f));
                      EXPECT_TRUE(isNear(bounds.max, vec3Of(expected["lecodesGlb"]["max"]), 1e-4f));
                      EXPECT_EQ(model.meshes[0].primitives.size(), expected["lecodes"]["slots"].size());
                    }),
            5);
}

TEST(UnrealCorpus, Unreal4AndPackedSkeletalMeshesNeedNoOodle) {
  SKIP_WITHOUT_SHARED();
  for (const char* name : {"ue425-kenney/Content/Characters/characterMedium.uasset",
                           "ue54-kaykit/Content/Assets/Characters/Knight/Knight.uasset"})
    expectMeshTags(load(name), packageAt(name).tags);
  const char* run = "ue425-kenney/Content/Characters/run_Root_Run.uasset";
  EXPECT_NEAR(durationOf(load(run).clips.at(0)), std::stod(packageAt(run).tags.at("SequenceLength")), 1e-5);
}

struct Corner {
  glm::vec3 position;
  glm::vec3 facing;  // of its triangle
};

std::vector<Corner> cornersOf(const Model& model) {
  std::vector<Corner> corners;
  forEachPosedPrimitive(model, restPose(model), shownNodes(model), WithNormals::No,
                        [&](NodeId, const Primitive& primitive, PosedVertices&& posed) {
                          for (size_t i = 0; i < primitive.indices.size(); ++i) {
                            const auto at = [&](size_t k) { return posed.positions[primitive.indices[i - i % 3 + k]]; };
                            corners.push_back({at(i % 3), glm::cross(at(1) - at(0), at(2) - at(0))});
                          }
                        });
  return corners;
}

TEST(UnrealCorpus, CarsAgreeWithTheirSourceFbxToATenthOfAMillimetre) {
  SKIP_WITHOUT_SHARED();
  for (const auto& [package, source] : {std::pair("Race/race.uasset", "race.fbx"), {"Taxi/taxi.uasset", "taxi.fbx"}}) {
    const std::vector<Corner> ours = cornersOf(load(std::string("ue53-kenney/Content/Assets/Vehicles/") + package));
    std::vector<Corner> theirs = cornersOf(load(std::string("ue53-kenney/source/") + source));
    ASSERT_EQ(ours.size(), theirs.size());
    const auto xOf = [](const Corner& corner) { return corner.position.x; };
    std::ranges::sort(theirs, {}, xOf);
    EXPECT_EQ(std::ranges::count_if(ours,
                                    [&](const Corner& corner) {
                                      return std::none_of(
                                          std::ranges::lower_bound(theirs, corner.position.x - 1e-4f, {}, xOf),
                                          std::ranges::upper_bound(theirs, corner.position.x + 1e-4f, {}, xOf),
                                          [&](const Corner& other) {
                                            return glm::distance(corner.position, other.position) < 1e-4f &&
                                                   glm::dot(corner.facing, other.facing) >= 0;
                                          });
                                    }),
              0)
        << package;
  }
}

TEST(UnrealCorpus, AnInstancesColourIsUsedWhereItsParentPlainlyDoes) {
  SKIP_WITHOUT_SHARED();
  const Model rogue = load("ue51-kaykit/Content/KayKit/Characters/rogue.uasset");
  const auto black = std::ranges::find(rogue.materials, "Black", &Material::name);
  ASSERT_NE(black, rogue.materials.end());
  EXPECT_TRUE(isNear(glm::vec3(black->baseColor), {0.019794f, 0.0320759f, 0.0374082f}, 1e-6f));
  EXPECT_EQ(black->baseColor.a, 1);
}

TEST(UnrealCorpus, WithoutOodleStoredImagesAreReadAndTheLackIsToldOnce) {
  SKIP_WITHOUT_SHARED();
  EXPECT_GE(forEach("Texture2D", false, expectTexture), 1);
  const TestProject project;
  test::copyFiles(real("ue54-kaykit/Content/Assets/Textures"), project / "art");
  test::copyFiles(real("ue55-kaykit/Content/Characters/Mage"), project / "art");
  const Report report = project.build({.project = {.oodle = project / "nothing"}});
  EXPECT_FALSE(report.failed());
  EXPECT_EQ(std::ranges::count(report.messages(), kNoOodle, &Message::code), 1);
  EXPECT_EQ(countIn(report, "built"), 1);
}

TEST(UnrealCorpus, PackedTexturesHaveTheirPayloadsAndTheKnightsEqualsItsSource) {
  SKIP_WITHOUT_OODLE();
  EXPECT_GE(forEach("Texture2D", true, expectTexture), 5);
  Report report;
  const Package knight = packageAt("ue54-kaykit/Content/Assets/Characters/Knight/knight_texture.uasset");
  EXPECT_TRUE(decodeSource(readTextureAsset(knight), Oodle(), report) ==
              decodeImage(readFile(real("ue54-kaykit/source/knight_texture.png"))));
  // A wrong cut between tiles of differences would leave alpha at 0 or 254.
  const Package mage = packageAt("ue55-kaykit/Content/Characters/Mage/mage_texture.uasset");
  EXPECT_TRUE(isOpaque(decodeSource(readTextureAsset(mage), Oodle(), report)));
}

TEST(UnrealCorpus, MeshDescriptionsGiveTheEditorsTrianglesAndSize) {
  SKIP_WITHOUT_OODLE();
  EXPECT_GE(forEach("SkeletalMesh", true,
                    [](const std::string& name, const Json& expected) {
                      const Model model = load(name);
                      expectMeshTags(model, expected["file"]["registryTags"]);
                      EXPECT_TRUE(model.materials.at(0).baseColorMap.texture);
                    }),
            1);
  EXPECT_GE(forEach("StaticMesh", true,
                    [](const std::string& name, const Json& expected) {
                      const Model model = load(name);
                      const Json& tags = expected["file"]["registryTags"];
                      expectMeshTags(model, tags);
                      const glm::ivec3 size = glm::round(100.0f * extentOf(model).size());
                      EXPECT_EQ(tags["ApproxSize"],
                                std::to_string(size.x) + "x" + std::to_string(size.z) + "x" + std::to_string(size.y));
                      EXPECT_EQ(tags["Materials"], std::to_string(model.materials.size()));
                    }),
            2);
}

TEST(UnrealCorpus, ATruncatedFileIsNamedAsSuch) {
  SKIP_WITHOUT_SHARED();
  const TempFolder folder;
  const Bytes whole = readFile(real("ue53-kenney/Content/Assets/Vehicles/Race/race.uasset"));
  for (size_t size = 8; size < whole.size() - 100; size = size * 5 / 4 + 1) {
    Report report;
    convert({.inputs = {folder.write("race.uasset", ByteView(whole).first(size))}}, {}, report);
    EXPECT_TRUE(report.has("unreal.truncated") || report.has("unreal.damaged")) << size << messagesOf(report);
  }
}

}  // namespace
}  // namespace smelt::test
