#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "core/json.h"
#include "core/report_json.h"
#include "image/codec.h"
#include "io/load_model.h"
#include "model/hierarchy.h"
#include "model/morph_target.h"
#include "model/pose.h"
#include "packs/unreal/inspect.h"
#include "packs/unreal/load.h"
#include "packs/unreal/package_writer.h"
#include "support/projects.h"
#include "support/rigs.h"
#include "support/shapes.h"

namespace smelt::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr float kHalf = 0.70710678f;
const std::vector<TestBone> kArm{{"root", -1, {100, 200, 300}, {0, 0, kHalf, kHalf}}, {"hand", 0, {10, 0, 5}}};
const std::vector<TestTrack> kWave{{"Hand", {{10, 0, 5}, {20, 0, 5}, {30, 0, 5}}, {{0, 0, 0, 1}}}};

struct Pack : TestProject {
  Report report;

  Model load(const Path& file, const UnrealOptions& options = {}) {
    Files files;
    return loadModel(*this / file, files, report, {.unreal = options});
  }

  Model loadMesh(const TestMesh& mesh, const UnrealOptions& options = {}) {
    write("Content/SK.uasset", meshPackage("/Game/SK", mesh));
    return load("Content/SK.uasset", options);
  }

  void addMaterial() {
    write("Content/MI.uasset", instancePackage("/Game/MI", {{"BNormal", "/Game/T_Bent_N"},
                                                            {"Base Texture", "/Game/T_Skin"},
                                                            {"Packed", "/Game/T_Skin_RMA"},
                                                            {"Bumps", "/Game/T_Bumps"}}));
    write("Content/T_Bent_N.uasset", texturePackage("/Game/T_Bent_N", {1, 2, 3, 255}, "TC_Normalmap"));
    write("Content/T_Skin.uasset", texturePackage("/Game/T_Skin", {200, 100, 50, 255}));
    write("Content/T_Skin_RMA.uasset", texturePackage("/Game/T_Skin_RMA", {10, 20, 30, 255}, "TC_Masks"));
    write("Content/T_Bumps.uasset", texturePackage("/Game/T_Bumps", {128, 55, 255, 255}, "TC_Normalmap"));
  }
};

const ImageFile& imageOf(const Model& model, const TextureSlot& slot) {
  return model.images.at(model.textures.at(slot.texture.index).image.index);
}

Bytes firstPixel(const Model& model, const TextureSlot& slot) {
  return copyOf(ByteView(decodeImage(*imageOf(model, slot).bytes).pixels).first(4));
}

glm::vec3 handAt(const Model& model, float time) {
  return worldMatrices(model, poseAt(model, model.clips.at(0), time))[1][3];
}

TEST(UnrealSpace, TheRulesForBonesAddUpToSwappingYAndZ) {
  Pack pack;
  pack.write("SK.uasset", skeletonPackage("/Game/SK", kArm));
  // The root's quarter turn takes the hand to (100, 210, 305) cm.
  EXPECT_TRUE(isNear(glm::vec3(restMatrices(pack.load("SK.uasset"))[1][3]), {1, 3.05f, 2.1f}, 1e-6f));
}

TEST(UnrealClip, BothLayoutsOfBoneTracksGiveTheSameMotionAndEvents) {
  for (const bool tagged : {false, true}) {
    Pack pack;
    pack.write("SK.uasset", skeletonPackage("/Game/SK", kArm));
    pack.write("Wave.uasset", clipPackage("/Game/Wave", "/Game/SK", kWave, tagged));
    const Model model = pack.load("Wave.uasset");
    EXPECT_TRUE(isNear(handAt(model, 2.0f / 30), {1, 3.05f, 2.3f}, 1e-6f));
    EXPECT_EQ(parseJson(model.clips[0].extras)["unreal"], parseJson(R"({"fps": 30.0, "rootMotion": true, "events": [
      {"kind": "marker", "name": "Left", "time": 0.025}, {"kind": "notify", "name": "Thud", "time": 0.05}]})"));
  }
}

TEST(UnrealClip, SparseSequencerKeysAreEvaluatedOnEveryFrame) {
  PackageWriter out("/Game/Wave");
  const auto channel = [](uint8_t curve) {
    const auto key = [&](float value) { return raw(value) + Bytes(20) + Bytes{curve, 0, 0, 0}; };
    return Bytes(2) + raw(4) + counted<int32_t>({0, 40}) + raw(28, 2) + key(0) + key(100) + Bytes(20);
  };
  out.add("AnimSequence", {});
  out.add("AnimationSequencerDataModel", {});
  out.add("MovieScene", out.child("TickResolution", out.property("Numerator", raw(100))) +
                            out.child("DisplayRate", out.property("Numerator", raw(10))) +
                            out.property("PlaybackRange", Bytes{1} + raw(0) + Bytes{0} + raw(41)));
  out.add("MovieSceneControlRigParameterSection",
          out.children("TransformParameterNamesAndCurves",
                       {out.word("ParameterName", "hand_CONTROL") + out.property("Translation", channel(0), 0) +
                        out.property("Translation", channel(1), 1) + out.property("Translation", channel(2), 2)}));
  Pack pack;
  pack.write("SK.uasset", skeletonPackage("/Game/SK", kArm));
  pack.write("Wave.uasset", out.finish("/Game/SK"));
  const Track track = pack.load("Wave.uasset").clips.at(0).tracks.at(0);
  EXPECT_THAT(track.times, ElementsAre(0, 0.1f, 0.2f, 0.3f, 0.4f));
  // A quarter of the way along a line, a step and an ease.
  EXPECT_TRUE(isNear({track.values[3], track.values[4], track.values[5]}, {0.25f, 0, 0.15625f}, 1e-6f));
}

TEST(UnrealContent, ASkeletonIsFoundInTheGameInAPluginAndBehindARedirector) {
  Pack pack;
  pack.write("Game/Content/Rigs/SK.uasset", skeletonPackage("/Game/Rigs/SK", kArm));
  pack.write("Game/Plugins/Moves/Content/Rigs/SK.uasset", skeletonPackage("/Moves/Rigs/SK", {{"hand"}}));
  PackageWriter redirector("/Game/Old");
  redirector.add("ObjectRedirector", {}, raw(redirector.import("/Game/Rigs/SK")));
  pack.write("Game/Content/Old.uasset", redirector.finish());
  const auto bonesFound = [&](const char* file, const char* ownPath, const char* skeleton) {
    pack.write(file, clipPackage(ownPath, skeleton, kWave));
    return pack.load(file).nodes.size();
  };
  EXPECT_EQ(bonesFound("Game/Content/a/b/Wave.uasset", "None", "/Game/Rigs/SK"), 2);
  EXPECT_EQ(bonesFound("Game/Content/a/WAVE.UASSET", "/Game/a/Wave", "/Game/rigs/sk"), 2);
  EXPECT_EQ(bonesFound("Game/Content/a/Wave.uasset", "/Game/a/Wave", "/Game/Old"), 2);
  EXPECT_EQ(bonesFound("Game/Content/a/Wave.uasset", "/Game/a/Wave", "/Moves/Rigs/SK"), 1);
  EXPECT_EQ(bonesFound("Game/Plugins/Moves/Content/a/Wave.uasset", "None", "/Moves/Rigs/SK"), 1);
  EXPECT_EQ(bonesFound("Game/Plugins/Moves/Content/a/Wave.uasset", "/Moves/a/Wave", "/Moves/Rigs/SK"), 1);
}

TEST(UnrealContent, AMissingSkeletonIsNamedAndEitherFlagSuppliesIt) {
  Pack pack;
  pack.write("far/Rigs/SK.uasset", skeletonPackage("/Game/Rigs/SK", kArm));
  const Path mesh = pack.write("far/Mesh.uasset", meshPackage("/Game/Mesh", {.bones = kArm, .hasSource = false}));
  pack.write("near/Wave.uasset", clipPackage("/Game/Wave", "/Game/Rigs/SK", kWave));
  const Message missing = errorOf([&] { pack.load("near/Wave.uasset"); });
  EXPECT_EQ(missing.code, "unreal.missing-skeleton");
  EXPECT_THAT(missing.text, HasSubstr("/Game/Rigs/SK"));
  EXPECT_EQ(pack.load("near/Wave.uasset", {.contentRoot = pack / "far"}).clips.size(), 1);
  EXPECT_EQ(pack.load("near/Wave.uasset", {.skeleton = mesh}).clips.size(), 1);
  EXPECT_EQ(errorOf([&] { pack.load("far/Mesh.uasset"); }).code, "unreal.no-source");
}

TEST(UnrealMesh, TrianglesFaceTheWayOfTheirNormals) {
  for (const float up : {1.0f, -1.0f}) {
    const Primitive primitive = Pack().loadMesh({.normal = {0, 0, up}}).meshes[0].primitives[0];
    const auto corner = [&](int k) { return primitive.positions[primitive.indices[k]]; };
    EXPECT_EQ(glm::cross(corner(1) - corner(0), corner(2) - corner(0)), glm::vec3(0, up, 0));
    EXPECT_EQ(primitive.uvs[0][0], glm::vec2(0.25f));
  }
}

TEST(UnrealMesh, TheFourHeaviestWeightsStayAndTheTrimIsReported) {
  Pack pack;
  const Model model =
      pack.loadMesh({{{"a"}, {"b", 0}, {"c", 0}, {"d", 0}, {"e", 0}}, {0.2f, 0.04f, 0.4f, 0.24f, 0.12f}});
  const InfluenceSet& set = model.meshes[0].primitives[0].influences[0];
  EXPECT_EQ(set.joints[0], glm::u16vec4(2, 3, 0, 4));
  EXPECT_FLOAT_EQ(set.weights[0].x, 0.4f / 0.96f);
  EXPECT_THAT(messagesOf(pack.report), HasSubstr("up to 5 bones on 3 of 3 points, which moved 4% of all weight"));
}

TEST(UnrealMesh, AMorphTargetMovesItsPoints) {
  const Mesh mesh = Pack().loadMesh({.hasMorph = true}).meshes[0];
  EXPECT_THAT(mesh.targetNames, ElementsAre("Lift"));
  EXPECT_THAT(mesh.primitives[0].targets.at(0).vertices, ElementsAre(1));
  EXPECT_THAT(mesh.primitives[0].targets.at(0).positions, ElementsAre(glm::vec3(0, 0.1f, 0)));
}

TEST(UnrealMesh, EachFormOfUnreal4GivesTheSameSquareWithoutItsCollapsedTriangle) {
  for (const int32_t release : {26, 30, 40}) {
    Pack pack;
    pack.write("Slab.uasset", propPackage("/Game/Slab", release));
    const Primitive square = pack.load("Slab.uasset").meshes.at(0).primitives.at(0);
    EXPECT_EQ(square.triangleCount(), 2) << release;
    EXPECT_NEAR(areaOf(square), 2, 1e-6) << release;
    EXPECT_TRUE(isNear(square.normals[square.indices[0]], {0, 1, 0}, 1e-6f)) << release;
  }
}

TEST(UnrealMesh, AGroupOfPolygonsFindsItsSlotByNameBeforeAndAfter58) {
  for (const int32_t release : {225, 268}) {
    Pack pack;
    pack.write("Slab.uasset", describedPropPackage("/Game/Slab", release));
    const Primitive square = pack.load("Slab.uasset").meshes.at(0).primitives.at(0);
    EXPECT_NEAR(areaOf(square), 2, 1e-6) << release;
    EXPECT_EQ(square.material, MaterialId(1)) << release;
  }
}

TEST(UnrealMesh, WithoutImportDataTheBuiltVerticesAndMorphTargetsServe) {
  Pack pack;
  pack.write("Hero.uasset", builtMeshPackage("/Game/Hero"));
  const Mesh mesh = pack.load("Hero.uasset").meshes.at(0);
  EXPECT_THAT(mesh.targetNames, ElementsAre("Lift"));
  const Primitive& triangle = mesh.primitives.at(0);
  EXPECT_TRUE(isNear(triangle.positions.at(1) + offsetAt(triangle.targets.at(0), triangle.targets.at(0).positions, 1),
                     {0, 0.1f, 1}, 1e-6f));
  EXPECT_EQ(triangle.influences.at(0).weights.at(1), glm::vec4(1, 0, 0, 0));
}

TEST(UnrealClip, TheKeysOfUnreal4AreSpreadOverTheClipsLength) {
  Pack pack;
  PackageWriter skeleton("/Game/SK", 40);
  skeleton.add("Skeleton", {}, ue4RootBone(skeleton));
  pack.write("SK.uasset", skeleton.finish());
  PackageWriter out("/Game/Slide", 40);
  out.add("AnimSequence",
          out.property("NumFrames", raw(3)) + out.property("SequenceLength", raw(0.5f)) +
              out.property("AnimationTrackNames", raw(1) + out.name("root")),
          Bytes(18) + raw(1, 12) + counted<glm::vec3>({{0, 0, 0}, {0, 100, 0}, {0, 300, 0}}) + raw(16, 0, 12, 0));
  pack.write("Slide.uasset", out.finish("/Game/SK"));
  const Model model = pack.load("Slide.uasset");
  EXPECT_TRUE(isNear(poseAt(model, model.clips.at(0), 0.375f).locals[0].translation, {0, 0, 2}, 1e-6f));
}

TEST(UnrealMaterial, MapsAreWiredByNameAndSettingAndTheRestIsListed) {
  Pack pack;
  pack.addMaterial();
  const Model model = pack.loadMesh({.material = "/Game/MI"}, {.lossless = true});
  const Material& material = model.materials[0];
  EXPECT_THAT(firstPixel(model, material.baseColorMap), ElementsAre(200, 100, 50, 255));
  EXPECT_THAT(firstPixel(model, material.normalMap), ElementsAre(128, 200, 255, 255));
  EXPECT_THAT(firstPixel(model, material.metallicRoughnessMap), ElementsAre(30, 10, 20, 255));
  EXPECT_EQ(material.occlusionMap.texture, material.metallicRoughnessMap.texture);
  EXPECT_EQ(material.metallic, 1);
  EXPECT_THAT(messagesOf(pack.report), HasSubstr("not in glTF: the textures T_Bent_N; the parameters RoughnessPower"));

  const Model kept = pack.loadMesh({.material = "/Game/MI"}, {.normalFlip = false, .lossless = true});
  EXPECT_THAT(firstPixel(kept, kept.materials[0].normalMap), ElementsAre(128, 55, 255, 255));
  EXPECT_TRUE(pack.loadMesh({.material = "/Game/MI"}, {.textures = false}).images.empty());
}

TEST(UnrealMaterial, AGraphThatMixesIsBakedUnlessASwitchMakesItPlain) {
  Pack pack;
  pack.write("Content/T_Mask.uasset", texturePackage("/Game/T_Mask", {0, 51, 0, 255}, "TC_Masks"));
  pack.write("Content/M.uasset", masterPackage("/Game/M", "/Game/T_Mask"));
  const Model mixed = pack.loadMesh({.material = "/Game/M"}, {.lossless = true});
  // Linear 0.8 and 0.2, as sRGB.
  EXPECT_THAT(firstPixel(mixed, mixed.materials.at(0).baseColorMap), ElementsAre(231, 0, 124, 255));
  EXPECT_EQ(mixed.materials[0].baseColorMap.transform, UvTransform{.scale = glm::vec2(2)});
  EXPECT_EQ(mixed.materials[0].roughness, 0.75f);

  PackageWriter out("/Game/MI");
  const Bytes plain = out.child("ParameterInfo", out.word("Name", "Plain")) + out.flag("Value") + out.flag("bOverride");
  out.add("MaterialInstanceConstant",
          out.property("Parent", raw(out.import("/Game/M"))) +
              out.child("StaticParameters", out.children("StaticSwitchParameters", {plain})));
  pack.write("Content/MI.uasset", out.finish());
  const Model blue = pack.loadMesh({.material = "/Game/MI"});
  EXPECT_EQ(blue.materials.at(0).baseColor, glm::vec4(0, 0, 1, 1));
  EXPECT_TRUE(blue.images.empty());
}

TEST(UnrealMaterial, VertexColoursTintOnlyWhereTheGraphShowsThem) {
  for (const bool asMask : {false, true}) {
    Pack pack;
    PackageWriter out("/Game/M");
    out.add("Material",
            out.property("BaseColor", raw(2, 0) + out.name("None") + raw(1, glm::ivec4(1, !asMask, !asMask, 0))));
    out.add("MaterialExpressionVertexColor", {});
    pack.write("Content/M.uasset", out.finish());
    pack.write("Content/Slab.uasset", propPackage("/Game/Slab", 26, "/Game/M"));
    EXPECT_EQ(pack.load("Content/Slab.uasset").meshes.at(0).primitives.at(0).colors.empty(), asMask);
  }
}

TEST(UnrealMaterial, ImagesAreCappedAndJpegUnlessTheyHaveAlpha) {
  Pack pack;
  pack.addMaterial();
  pack.write("Content/T_Skin.uasset", texturePackage("/Game/T_Skin", {200, 100, 50, 128}));
  const Model model = pack.loadMesh({.material = "/Game/MI"}, {.maxSize = 4});
  EXPECT_EQ(imageOf(model, model.materials[0].baseColorMap).mimeType, "image/png");
  EXPECT_EQ(imageOf(model, model.materials[0].occlusionMap).mimeType, "image/jpeg");
  for (const ImageFile& image : model.images) EXPECT_EQ(probeImage(*image.bytes).width, 4);
}

TEST(UnrealMaterial, ADamagedOrMissingTextureCostsOnlyItself) {
  Pack pack;
  pack.addMaterial();
  pack.write("Content/T_Skin.uasset", "not a package");
  removeFile(pack / "Content/T_Skin_RMA.uasset");
  const Model model = pack.loadMesh({.material = "/Game/MI"});
  EXPECT_EQ(model.images.size(), 1);
  EXPECT_EQ(model.materials[0].metallic, 0);
  EXPECT_TRUE(pack.report.has("unreal.not-a-package") && pack.report.has("unreal.missing-texture"));
}

TEST(UnrealMaterial, AMissingOrDamagedMapLeavesThoseThatShareItsImage) {
  Pack pack;
  pack.write("Content/T_Worn.uasset", texturePackage("/Game/T_Worn", {70, 70, 70, 255}));
  pack.write("Content/T_Torn.uasset", "not a package");
  pack.write("Content/MI.uasset",
             instancePackage("/Game/MI",
                             {{"AO", "/Game/T_Torn"}, {"Roughness", "/Game/T_Worn"}, {"Metallic", "/Game/T_Gone"}}));
  const Model model = pack.loadMesh({.material = "/Game/MI"}, {.lossless = true});
  ASSERT_TRUE(model.materials[0].metallicRoughnessMap.texture);
  EXPECT_THAT(firstPixel(model, model.materials[0].metallicRoughnessMap), ElementsAre(255, 70, 255, 255));
  EXPECT_EQ(model.materials[0].metallic, 0);
  EXPECT_FALSE(model.materials[0].occlusionMap.texture);
  EXPECT_THAT(messagesOf(pack.report), HasSubstr("left out the texture T_Gone:"));
  EXPECT_THAT(messagesOf(pack.report), HasSubstr("left out the texture T_Torn:"));
}

TEST(UnrealBuild, MeshesClipsAndLooseTexturesShipAndAnEditRebakesItsUser) {
  Pack pack;
  pack.addMaterial();
  pack.write("Content/Hero.uasset", meshPackage("/Game/Hero", {.material = "/Game/MI"}));
  pack.write("Content/SK.uasset", skeletonPackage("/Game/SK", kArm));
  pack.write("Content/Wave.uasset", clipPackage("/Game/Wave", "/Game/SK", kWave));
  pack.write("Content/MI_Spare.uasset", instancePackage("/Game/MI_Spare", {}));
  EXPECT_THAT(pack.rebuilt(), ElementsAre("/Content/Hero.uasset", "/Content/T_Bent_N.uasset", "/Content/Wave.uasset"));
  EXPECT_EQ(pack.shipped("/Content/Hero.uasset.processed.glb").images.size(), 3);
  EXPECT_EQ(pack.shipped("/Content/Wave.uasset.processed.glb").clips.size(), 1);
  EXPECT_EQ(pack.entry("/Content/T_Bent_N.uasset")["texture"]["role"], "normal");
  EXPECT_THAT(messagesOf(pack.build()), HasSubstr("do not ship: 1 MaterialInstanceConstant"));
  pack.write("Content/T_Skin.uasset", texturePackage("/Game/T_Skin", {0, 100, 50, 255}));
  EXPECT_THAT(pack.rebuilt(), ElementsAre("/Content/Hero.uasset"));
}

TEST(UnrealBuild, ALooseMaskShipsAsData) {
  const Pack pack;
  pack.write("Content/T_Worn.uasset", texturePackage("/Game/T_Worn", {70, 70, 70, 255}, "TC_Masks"));
  pack.rebuilt();
  EXPECT_EQ(pack.entry("/Content/T_Worn.uasset")["texture"]["role"], "data");
}

TEST(UnrealList, EveryFileGetsAClassOrAReason) {
  Pack pack;
  Bytes future = skeletonPackage("/Game/New", kArm);
  future[17] = 4;
  Bytes cut = meshPackage("/Game/Cut", {});
  cut.resize(cut.size() - 10);
  pack.write("a/Cut.uasset", cut);
  pack.write("a/Empty.uasset", "");
  pack.write("a/Lfs.uasset", "version https://git-lfs.github.com/spec/v1\n");
  pack.write("a/New.uasset", future);
  pack.write("b/SK.uasset", skeletonPackage("None", kArm));
  pack.write("b/Wave.UASSET", clipPackage("None", "/Game/b/SK", kWave));
  listUnrealPack(pack.path(), true, {}, pack.report);
  const Json listed = parseJson(renderJson(pack.report));
  std::vector<std::string> verdicts;
  for (const Json& row : listed["files"]) verdicts.push_back(row.value("reason", row["class"]));
  EXPECT_THAT(verdicts,
              ElementsAre(HasSubstr("claims"), HasSubstr("not a package"), HasSubstr("Git LFS"),
                          HasSubstr("saved by Unreal Engine 5 (package version 1265)"), "Skeleton", "AnimSequence"));
  EXPECT_EQ(listed["rigs"], parseJson(R"([{"skeleton": "/Game/b/SK", "found": true, "meshes": 0, "clips": 1}])"));
}

RC_GTEST_PROP(UnrealBadInput, DamageGivesAModelOrAnError, ()) {
  static const std::vector<Bytes> packages{meshPackage("/Game/X", {.material = "/Game/MI", .hasMorph = true}),
                                           clipPackage("/Game/X", "/Game/SK", kWave),
                                           skeletonPackage("/Game/X", kArm),
                                           propPackage("/Game/X", 26),
                                           propPackage("/Game/X", 30),
                                           builtMeshPackage("/Game/X")};
  static Pack pack;
  pack.write("SK.uasset", skeletonPackage("/Game/SK", kArm));
  Bytes bytes = *rc::gen::elementOf(packages);
  const auto place = rc::gen::resize(
      100, rc::gen::oneOf(rc::gen::inRange<size_t>(0, 1200), rc::gen::inRange<size_t>(8192, bytes.size())));
  for (int left = *rc::gen::inRange(1, 12); left > 0; --left)
    bytes[*place] = *rc::gen::element<uint8_t>(0, 1, 0x7F, 0xFF);
  if (*rc::gen::inRange(0, 5) == 4) bytes.resize(*place);
  Files files;
  Report report;
  report.attempt({}, [&] { readUnrealModel(share(bytes), pack / "X.uasset", files, {}, false, report); });
  RC_ASSERT_FALSE(report.has("internal") || report.has("system.memory"));
}

}  // namespace
}  // namespace smelt::test
