#include <algorithm>
#include <random>

#include <gmock/gmock.h>

#include "assembly/unique_ids.h"
#include "commands/convert.h"
#include "commands/merge.h"
#include "core/json.h"
#include "doctor/summary.h"
#include "formats/gltf/write.h"
#include "model/bone_names.h"
#include "model/hierarchy.h"
#include "model/skinning.h"
#include "smelt/io.h"
#include "support/projects.h"
#include "support/rigs.h"
#include "support/shapes.h"

namespace smelt {
namespace {

using namespace test;
using testing::AllOf;
using testing::HasSubstr;

Model plane() {
  Model model;
  const NodeId body = hang(model, "Body");
  hang(model, "Flap", hang(model, "Wing_L", body, {{-1, 0, 0}}));
  hang(model, "Wing_R", body, {{1, 0, 0}});
  return model;
}

// One node, in a scene that names its parent.
Model under(const std::string& parent, const std::string& name, const Transform& local = {}) {
  Model model;
  hang(model, name, {}, local);
  setUniqueId(model.scenes[0], parent);
  return model;
}

Model withSquare(Model model, std::string_view node) {
  addSquare(model, nodeNamed(model, node)).material = model.materials.add({{"Paint"}});
  return model;
}

Model withClip(Model model, const std::string& clip, std::string_view node, const glm::vec3& to) {
  model.clips.add({{clip}, {moveTrack(nodeNamed(model, node), {}, to)}});
  return model;
}

// Each shown triangle in the world, sorted.
std::vector<std::array<float, 9>> trianglesOf(const Model& model, const Pose& pose) {
  std::vector<std::array<float, 9>> all;
  const auto add = [&](NodeId, const Primitive& primitive, PosedVertices&& posed) {
    for (size_t i = 0; i < 3 * primitive.triangleCount(); ++i) {
      if (i % 3 == 0) all.emplace_back();
      std::copy_n(&posed.positions[primitive.indices[i]].x, 3, &all.back()[i % 3 * 3]);
    }
  };
  forEachPosedPrimitive(model, pose, shownNodes(model), WithNormals::No, add);
  std::sort(all.begin(), all.end());
  return all;
}

struct Merge : testing::Test {
  Report report;

  Model merge(const Model& base, const Model& sub) {
    return mergeSubmodels({{{"base.glb", base}, {"sub.glb", sub}}}, report);
  }
  std::string conflict(const Model& base, const Model& sub) {
    return describe(errorOf([&] { merge(base, sub); }));
  }
  static auto names(const char* code, const char* node) {
    return AllOf(HasSubstr(code), HasSubstr("base.glb"), HasSubstr("sub.glb"), HasSubstr(node));
  }
};

TEST_F(Merge, NewNodeIsCreatedUnderItsParent) {
  EXPECT_TRUE(isNear(whereIs(merge(plane(), under("Wing_R", "Lamp", {{0, 2, 0}})), "Lamp"), {1, 2, 0}));
}

TEST_F(Merge, FirstTransformWins) {
  const Model merged = merge(plane(), under("Body", "Wing_R", {{9, 9, 9}}));
  EXPECT_EQ(merged.nodes.size(), 4);
  EXPECT_TRUE(isNear(whereIs(merged, "Wing_R"), {1, 0, 0}));
}

TEST_F(Merge, MissingParentAborts) {
  EXPECT_THAT(conflict(plane(), under("Tail", "Lamp")), names("merge.parent-missing", "Lamp"));
}

TEST_F(Merge, DifferentParentAborts) {
  EXPECT_THAT(conflict(plane(), under("Wing_R", "Flap")), names("merge.parent-differs", "Flap"));
}

TEST_F(Merge, IdCountsAndADifferentNameWarns) {
  Model sub = under("Wing_L", "Renamed");
  setUniqueId(sub.nodes[0], "Flap");
  const Model merged = merge(plane(), withSquare(sub, "Renamed"));
  EXPECT_TRUE(merged.nodes[nodeNamed(merged, "Flap")].mesh);
  EXPECT_TRUE(report.has("merge.name-differs"));
}

TEST_F(Merge, TwoObjectsAbort) {
  Model sub = under("Wing_L", "Flap");
  sub.nodes[0].camera = sub.cameras.add({});
  EXPECT_THAT(conflict(withSquare(plane(), "Flap"), sub), names("merge.two-objects", "Flap"));
}

TEST_F(Merge, DestinationKeepsItsObject) { EXPECT_EQ(shownTriangles(merge(withSquare(plane(), "Flap"), plane())), 2); }

TEST_F(Merge, SourceObjectIsCloned) {
  const Model merged = merge(plane(), withSquare(plane(), "Flap"));
  EXPECT_EQ(merged.nodes.size(), 4);
  EXPECT_TRUE(merged.nodes[nodeNamed(merged, "Flap")].mesh);
}

TEST_F(Merge, NoObjectStaysNone) {
  EXPECT_EQ(writeGlb(merge(plane(), plane())), writeGlb(plane()));
  EXPECT_TRUE(report.messages().empty());
}

TEST_F(Merge, NewClipIsCopied) {
  const Model merged =
      merge(withClip(plane(), "roll", "Body", {}), withClip(under("Body", "Wing_R"), "fold", "Wing_R", {0, 3, 0}));
  EXPECT_EQ(merged.clips.size(), 2);
  EXPECT_TRUE(isNear(whereIs(merged, "Wing_R", 1), {0, 3, 0}));
}

TEST_F(Merge, ClipsOfOneNameMerge) {
  const Model merged = merge(withClip(plane(), "go", "Body", {1, 0, 0}), withClip(plane(), "go", "Wing_R", {0, 3, 0}));
  EXPECT_EQ(merged.clips.size(), 1);
  EXPECT_TRUE(isNear(whereIs(merged, "Wing_R", 1), {1, 3, 0}));
}

TEST_F(Merge, TrackOfATargetThatIsDrivenIsIgnored) {
  const Model merged = merge(withClip(plane(), "go", "Body", {1, 0, 0}), withClip(plane(), "go", "Body", {0, 3, 0}));
  EXPECT_TRUE(isNear(whereIs(merged, "Body", 1), {1, 0, 0}));
  EXPECT_TRUE(report.has("merge.track-ignored"));
}

TEST_F(Merge, MaterialsStayApartAndNamesakesWarn) {
  Model sub = withSquare(under("Wing_R", "Flap"), "Flap");
  setUniqueId(sub.nodes[0], "Flap_R");
  EXPECT_EQ(merge(withSquare(plane(), "Flap"), sub).materials.size(), 2);
  EXPECT_TRUE(report.has("merge.duplicate-material"));
  EXPECT_TRUE(report.has("merge.duplicate-node"));
}

TEST_F(Merge, SkinNeedsOneRootAndAnAncestorWithItsMesh) {
  Model sub = twoBoneRig();
  sub.nodes[3].name = "Pilot";
  merge(plane(), sub);
  EXPECT_TRUE(report.has("merge.skin-ancestor"));
  sub.skins[0].joints[0] = hang(sub, "Stray");
  EXPECT_THAT(conflict(plane(), sub), names("merge.skin-roots", "Stray"));
}

TEST_F(Merge, EachSceneHangsOnItsOwnNodeWhichALaterFileMayBring) {
  Model sub = under("Wing_L", "Lamp");
  setUniqueId(sub.scenes[sub.scenes.add({{}, {sub.nodes.add({{"Wheel"}})}})], "Strut");
  const Model merged = mergeSubmodels({{{"a", plane()}, {"b", sub}, {"c", under("Wing_R", "Strut")}}}, report);
  EXPECT_TRUE(isNear(whereIs(merged, "Lamp"), {-1, 0, 0}));
  EXPECT_TRUE(isNear(whereIs(merged, "Wheel"), {1, 0, 0}));
  EXPECT_EQ(merged.scenes.size(), 1);
}

TEST_F(Merge, CheckListsEveryConflict) {
  checkSubmodels({{{"a", plane()},
                   {"b", under("Wing_R", "Flap")},
                   {"c", under("Tail", "Lamp")},
                   {"d", under("Y", "X")},
                   {"e", under("X", "Y")}}},
                 report);
  EXPECT_TRUE(report.has("merge.parent-differs") && report.has("merge.parent-missing") && report.has("merge.cycle"));
}

TEST_F(Merge, SubmodelHoldsOnlyWhatItNeeds) {
  const Model whole = withSquare(withSquare(plane(), "Flap"), "Wing_L");
  const Model sub = extractSubmodel(whole, {{nodeNamed(whole, "Flap")}}, report);
  EXPECT_EQ(std::tuple(sub.nodes.size(), sub.meshes.size(), sub.materials.size(), sub.scenes.size()),
            std::tuple(1, 1, 1, 1));
  EXPECT_EQ(idIn(sub.scenes[0]), "Wing_L");
}

TEST_F(Merge, ResolvedIdsDifferInAnyCase) {
  Model model;
  for (const char* name : {"Door", "door", "", "door_1"}) hang(model, name);
  EXPECT_EQ(resolveIds(model), 2);
  EXPECT_EQ(idIn(model.nodes[1]), "door_2");
  EXPECT_EQ(model.nodes[1].name, "door");
}

TEST_F(Merge, ModelXmlMergesEachLevel) {
  const TempFolder folder;
  save(plane(), (folder / "Plane_LOD0.gltf").text());
  save(withSquare(plane(), "Body"), (folder / "far.glb").text());
  save(withSquare(under("Body", "Seat"), "Seat"), (folder / "parts/seat.glb").text());
  folder.write("Plane.xml",
               "\xEF\xBB\xBF<ModelInfo>\r\n<LODS><LOD minSize=\"7.5\"/><!-- far --><LOD "
               "ModelFile=\"FAR.glb\"/></LODS></ModelInfo><ModelBehaviors/>");
  folder.write(
      "Rescue.xml",
      R"(<ModelInfo><LODS Template="plane.xml"><LOD Index="1"><MergeModel> PARTS\Seat.glb </MergeModel></LOD></LODS></ModelInfo>)");
  mergeFiles({{folder.write("model.CFG", "[models]\r\nnormal = rescue.xml ; note\r\n")}, folder / "out.glb"}, report);
  EXPECT_EQ(shownTriangles(load((folder / "out_LOD0.glb").text(), report)), 0);
  EXPECT_EQ(shownTriangles(load((folder / "out_LOD1.glb").text(), report)), 4);
  EXPECT_EQ(errorOf([&] { mergeFiles({{folder / "Plane.xml"}, folder / "Plane.gltf"}, report); }).code, "usage.output");
}

TEST_F(Merge, BuiltFileGivesTheTrianglesOfItsSource) {
  SKIP_WITHOUT_SHARED();
  const Model source = load((sharedFolder() / "corpus/msfs/source/model.circle_l/Torus.gltf").text(), report);
  const Model built =
      parseGltf(writeGlb(load((sharedFolder() / "corpus/msfs/built/model.circle_l/Torus.gltf").text(), report)));
  const Primitive& a = source.meshes[0].primitives[0];
  const Primitive& b = built.meshes[0].primitives[0];
  ASSERT_EQ(b.triangleCount(), 1152);
  for (size_t i = 0; i < a.indices.size(); i += 3) {
    bool found = false;
    for (size_t j = 0; j < b.indices.size() && !found; ++j) {
      found = true;
      for (size_t k = 0; k < 3 && found; ++k) {
        const uint32_t from = a.indices[i + k];
        const uint32_t to = b.indices[j / 3 * 3 + (j + k) % 3];
        found = a.positions[from] == b.positions[to] && glm::distance(a.normals[from], b.normals[to]) < 0.02f &&
                glm::distance(a.uvs[0][from], b.uvs[0][to]) < 1e-3f;
      }
    }
    ASSERT_TRUE(found) << "triangle " << i / 3;
  }
}

TEST_F(Merge, AnyModelSplitAtRandomComesBack) {
  SKIP_WITHOUT_SHARED();
  std::vector<Path> paths;
  for (const char* folder : {"corpus/fbx", "corpus/gltf", "corpus/rigs", "corpus/pmx"}) {
    for (const Path& path : filesBelow(sharedFolder() / folder)) {
      if (std::ranges::count(std::array{".glb", ".gltf", ".vrm", ".fbx", ".pmx"}, extensionOf(path)))
        paths.push_back(path);
    }
  }
  for (const Path& path : paths) {
    SCOPED_TRACE(path);
    std::mt19937 random(path.filename().text().size());
    Model whole = load(path.text(), report);
    resolveIds(whole);
    std::vector<std::vector<NodeId>> shares(2 + random() % 3);
    for (size_t i = 0; i < whole.nodes.size(); ++i) shares[random() % shares.size()].emplace_back(i);
    std::vector<NamedModel> parts;
    for (const auto& share : shares)
      parts.push_back({"part", parseGltf(writeGlb(extractSubmodel(whole, share, report)))});
    Model merged;
    ASSERT_EQ(errorOf([&] { merged = mergeSubmodels(parts, report); }).text, "");
    EXPECT_EQ(merged.nodes.size(), whole.nodes.size());
    EXPECT_TRUE(trianglesOf(merged, restPose(merged)) == trianglesOf(whole, restPose(whole)));
    for (const Clip& clip : whole.clips) {
      const auto found = std::ranges::find(merged.clips, clip.name, &Clip::name);
      ASSERT_TRUE(found != merged.clips.end() || clip.tracks.empty());
      if (clip.tracks.empty()) continue;
      const float time = durationOf(clip) * static_cast<float>(random() % 100) / 100;
      EXPECT_TRUE(trianglesOf(merged, poseAt(merged, *found, time)) == trianglesOf(whole, poseAt(whole, clip, time)))
          << clip.name;
    }
  }
}

TEST(MergeSkins, LeavesOneRigAndRebindsClips) {
  Model base = twoBoneRig();
  base.meshes[0].primitives[0].material = base.materials.add({{"Cloth"}});
  Model donor = withClip(base, "reach", "Spine", {2, 1, 0});
  for (Node& node : donor.nodes) node.name.insert(0, node.mesh ? "" : "rig:");
  // Its vertices are in another space, as quantising leaves them.
  for (glm::vec3& position : donor.meshes[0].primitives[0].positions) position.z += 5;
  for (glm::mat4& inverseBind : donor.skins[0].inverseBinds) inverseBind[3].z -= 5;
  Report report;
  const Model merged = mergeSkins({"base", base}, {{{"donor", donor}}}, report);
  EXPECT_EQ(std::tuple(merged.nodes.size(), merged.skins.size(), merged.materials.size()), std::tuple(5, 1, 1));
  EXPECT_TRUE(duplicateNames(merged).empty());
  const auto triangles = trianglesOf(merged, poseAt(merged, merged.clips.at(0), 1));
  ASSERT_EQ(triangles.size(), 4);
  EXPECT_EQ(triangles[0], (std::array{1.5f, 2.5f, 0.f, 2.5f, 2.5f, 0.f, 2.5f, 3.5f, 0.f}));
  EXPECT_EQ(triangles[0], triangles[1]);
}

TEST(MergeSkins, ASubmodelCutFromTheResultMergesAgain) {
  Model base = twoBoneRig();
  const NodeId skinned(std::ranges::find(base.nodes, SkinId(0), &Node::skin) - base.nodes.begin());
  for (Node& node : base.nodes) std::erase(node.children, skinned);
  std::erase(base.scenes[0].roots, skinned);
  base.nodes[nodeNamed(base, "Armature")].children.push_back(skinned);
  Report report;
  const Model dressed = mergeSkins({"base", base}, {{{"coat", base}}}, report);
  const Model coat = extractSubmodel(dressed, {{NodeId(dressed.nodes.size() - 1)}}, report);
  const Model again = mergeSubmodels({{{"base", base}, {"coat", coat}}}, report);
  EXPECT_EQ(messagesOf(report), "");
  EXPECT_EQ(trianglesOf(again, restPose(again)), trianglesOf(dressed, restPose(dressed)));
}

TEST_F(Merge, AHundredMergesHoldOneCopyOfTheBase) {
  const Bytes file = saveToMemory(withClip(withSquare(plane(), "Body"), "roll", "Flap", {0, 1, 0}));
  const Model base = loadFromMemory({{{"base.glb", file}}}, report);
  for (int i = 0; i < 100; ++i) {
    const Model livery = merge(base, withSquare(under("Wing_R", "Decal"), "Decal"));
    ASSERT_EQ(livery.meshes[0].primitives[0].positions.data(), base.meshes[0].primitives[0].positions.data());
    ASSERT_EQ(livery.meshes[0].primitives[0].indices.data(), base.meshes[0].primitives[0].indices.data());
    ASSERT_EQ(livery.clips[0].tracks.data(), base.clips[0].tracks.data());
  }
}

TEST_F(Merge, AClipThatASubmodelAddsToSharesOnlyItsKeys) {
  Model base = withClip(plane(), "roll", "Flap", {0, 1, 0});
  shareArrays(base);
  const Model& original = base;
  const Model merged = merge(base, withClip(under("Wing_R", "Aileron"), "roll", "Aileron", {1, 0, 0}));
  ASSERT_EQ(merged.clips[0].tracks.size(), 2U);
  EXPECT_EQ(original.clips[0].tracks.size(), 1U);
  EXPECT_EQ(merged.clips[0].tracks[0].values.data(), original.clips[0].tracks[0].values.data());
}

TEST_F(Merge, BindMatricesAndExtensionsStaySharedThroughReadsAndMerges) {
  Model base = withClip(twoBoneRig(), "nod", "Spine", {0, 1, 1});
  base.extensions.push_back({"VENDOR_bones", R"({"hips":0})", {{"/hips", Kind::Node, nodeNamed(base, "Hips").index}}});
  shareArrays(base);
  const Model original = base;
  Model merged = merge(original, under("Spine", "Hat"));
  shareArrays(merged);
  const Model& result = merged;
  saveToMemory(result);
  validate(result);
  EXPECT_EQ(result.skins[0].inverseBinds.data(), original.skins[0].inverseBinds.data());
  EXPECT_EQ(result.extensions.data(), original.extensions.data());
  EXPECT_EQ(result.clips[0].tracks.data(), original.clips[0].tracks.data());
}

TEST_F(Merge, ABuildShipsTheBaseOfTwoModelXmlsOnce) {
  const TestProject project;
  project.save("plane.glb", withSquare(plane(), "Body"));
  project.save("parts/seat.glb", withSquare(under("Body", "Seat"), "Seat"));
  const auto xml = [](const std::string& part) {
    return R"(<ModelInfo><LODS><LOD minSize="5" ModelFile="PLANE.glb"><MergeModel>)" + part +
           R"(</MergeModel></LOD></LODS><Behaviors><Component ID="door">open</Component></Behaviors></ModelInfo>)";
  };
  project.write("red.xml", xml("parts\\seat.glb"));
  project.write("blue.xml", xml("parts/seat.glb"));
  project.rebuilt();
  const Json level = project.entry("/red.xml")["assembly"]["levels"][0];
  EXPECT_EQ(level["models"],
            Json::array({project.entry("/plane.glb")["guid"], project.entry("/parts/seat.glb")["guid"]}));
  EXPECT_EQ(level, project.entry("/blue.xml")["assembly"]["levels"][0]);
  const auto outputs = project.outputs();
  EXPECT_EQ(std::ranges::count_if(outputs, [](const auto& file) { return file.first.ends_with(".glb"); }), 2);
  const auto behaviours =
      std::ranges::find_if(outputs, [](const auto& file) { return file.first.ends_with("red.xml.behaviours.json"); });
  EXPECT_EQ(
      parseJson(behaviours->second),
      parseJson(
          R"([{"name": "Behaviors", "children": [{"name": "Component", "attributes": {"ID": "door"}, "text": "open"}]}])"));

  project.save("parts/seat.glb", withSquare(under("Cabin", "Seat"), "Seat"));
  EXPECT_THAT(messagesOf(project.build()), HasSubstr("merge.parent-missing"));
}

TEST(MergeSkins, WeightOfAMissingBoneMovesToTheRoot) {
  Model donor = twoBoneRig();
  donor.nodes[2].name = "Cape";
  Report report;
  const Model merged = mergeSkins({"base.glb", twoBoneRig()}, {{{"donor.glb", donor}}}, report);
  EXPECT_EQ(merged.meshes[1].primitives[0].influences[0].joints[0].x, 0);
  EXPECT_THAT(messagesOf(report),
              AllOf(HasSubstr("donor.glb"),
                    HasSubstr("\"Cape\" is not in base.glb; its weight of 4 (100% of all) moved to \"Hips\"")));
}

TEST(Modular, AllThreeRoutesGiveTheWorker) {
  SKIP_WITHOUT_SHARED();
  const TestProject project;
  std::vector<std::string> parts;
  for (const std::string name : {"body", "head", "legs", "feet"}) {
    parts.push_back(
        project.write(name + ".glb", readFile(sharedFolder() / "corpus/rigs/modular" / ("worker_" + name + ".glb"))));
  }
  Report report;
  Model farmer = load((sharedFolder() / "corpus/rigs/humanoid/quaternius_farmer.glb").text(), report);
  Clip& stride = farmer.clips.emplace_back(Clip{{"stride"}});
  for (const char* name : {"UpperLeg.L", "Head", "UpperArm.R"}) {
    const NodeId bone = nodeNamed(farmer, name);
    const glm::quat rest = farmer.nodes[bone].local.rotation;
    stride.tracks.push_back(turnTrack(bone, rest, rest * turn(40, {1, 0, 0})));
  }
  const TempFolder out;
  save(farmer, (out / "farmer.glb").text());
  const Path outfit = project.write("worker.outfit.json",
                                    R"({"body": "body.glb", "parts": ["head.glb", "LEGS.glb", {"file": "feet.glb"}]})");
  const auto run = [&](const ConvertJob& job) { convert(job, [](size_t, size_t, std::string_view) {}, report); };
  mergeFiles({parts, out / "merged.glb"}, report);
  run({.inputs = {parts[0]}, .output = out / "skins.glb", .mergeSkins = {parts.begin() + 1, parts.end()}});
  assembleFile(outfit, out / "outfit.glb", report);

  std::vector<std::array<float, 9>> first;
  for (const char* name : {"merged.glb", "skins.glb", "outfit.glb"}) {
    run({.inputs = {out / name}, .output = out / "walking.glb", .clips = {out / "farmer.glb"}});
    const Model worker = load((out / "walking.glb").text(), report);
    EXPECT_EQ(std::tuple(shownTriangles(worker), worker.skins.size(), worker.nodes.size()), std::tuple(5240, 1, 68))
        << name;
    const auto triangles = trianglesOf(worker, poseAt(worker, worker.clips.at(0), 1));
    if (first.empty()) first = triangles;
    EXPECT_TRUE(triangles == first && triangles != trianglesOf(worker, restPose(worker))) << name;
  }
  EXPECT_FALSE(report.failed()) << messagesOf(report);
}

TEST(OutfitFile, IsBuiltAndRebuiltWithItsParts) {
  const TestProject project;
  project.save("parts/body.glb", twoBoneRig());
  project.save("parts/top.glb", twoBoneRig());
  project.write("hero.outfit.json", R"({"version": 1, "parts": ["parts\\top.glb"],
    "body": {"file": "parts/body.glb", "regions": {"chest": [[0, 0]]}, "hideRegions": ["chest"]}})");
  project.rebuilt();
  EXPECT_EQ(shownTriangles(project.shipped("/hero.outfit.json.processed.glb")), 3);
  project.save("parts/top.glb", withSquare(twoBoneRig(), "Armature"));
  EXPECT_THAT(project.rebuilt(), testing::Contains(HasSubstr("hero.outfit.json")));
}

TEST(OutfitFile, FaultsAreNamed) {
  const TempFolder folder;
  save(twoBoneRig(), (folder / "a.glb").text());
  for (const auto& [text, code] :
       {std::pair{R"({"body": "b.glb"})", "outfit.file-missing"},
        {R"({"body": "x.outfit.json"})", "outfit.invalid"},
        {R"({"body": "a.glb", "version": 2})", "outfit.version"},
        {R"({"body": "a.glb", "parts": ["a.glb", "a.glb"]})", "outfit.part-id"},
        {R"({"body": {"file": "a.glb", "hideFaces": [[0, 99999999999]]}})", "outfit.face-range"},
        {R"({"body": {"file": "a.glb", "hideFaces": ["Skin"]}})", "outfit.invalid"}}) {
    Report report;
    assembleFile(folder.write("x.outfit.json", text), folder / "x.glb", report);
    EXPECT_TRUE(report.has(code)) << messagesOf(report);
    EXPECT_FALSE(isTaken(folder / "x.glb"));
  }
}

}  // namespace
}  // namespace smelt
