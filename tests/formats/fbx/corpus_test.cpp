#include "core/json.h"
#include "formats/fbx/text_scene.h"
#include "model/bounds.h"
#include "model/hierarchy.h"
#include "model/skinning.h"

namespace smelt::test {
namespace {

Model readReal(const std::string& name) {
  const Path path = sharedFolder() / "corpus/fbx" / name;
  Files files;
  Report report;
  return readFbx(*files.read(path), path, files, {}, report);
}

void expectBox(const Model& model, const Pose& pose, const Json& expected) {
  const auto corner = [&](const char* name) {
    return glm::vec3(expected[name][0], expected[name][1], expected[name][2]);
  };
  const Bounds bounds = worldBounds(model, pose, shownNodes(model));
  const float tolerance = 0.005f * glm::distance(corner("min"), corner("max"));
  EXPECT_TRUE(isNear(bounds.min, corner("min"), tolerance));
  EXPECT_TRUE(isNear(bounds.max, corner("max"), tolerance));
}

TEST(FbxCorpus, EveryFileFillsItsExpectedBoxAtRestAndInMotion) {
  SKIP_WITHOUT_SHARED();
  const Json files = parseJson(asText(readFile(sharedFolder() / "corpus/fbx/expected.json")));
  for (const auto& [name, expected] : files.items()) {
    SCOPED_TRACE(name);
    const Model model = readReal(name);
    // That file's expectation lacks one of two meshes that have the same name, though its binary twin has both.
    if (expected.contains("boneNames") || name == "ufbx/max_quote_6100_ascii.fbx") continue;
    expectBox(model, restPose(model), expected["rest"]);
    for (const Json& wanted : expected["clips"]) {
      const auto clip = std::ranges::find(model.clips, wanted["name"].get<std::string>(), &Clip::name);
      ASSERT_NE(clip, model.clips.end());
      for (const Json& sample : wanted["samples"])
        expectBox(model, poseAt(model, *clip, sample["frame"].get<float>() / 30), sample);
    }
  }
}

TEST(FbxCorpus, GameArtHasItsFacesAndNormalsOutward) {
  SKIP_WITHOUT_SHARED();
  for (const std::string pack : {"quaternius", "kenney", "kaykit"}) {
    for (const FolderEntry& entry : listFolder(sharedFolder() / "corpus/fbx" / pack)) {
      if (extensionOf(entry.name) != ".fbx") continue;
      const Model model = readReal(pack + "/" + entry.name);
      const glm::vec3 centre = worldBounds(model).centre();
      double volume = 0, area = 0, agreeing = 0;
      forEachPosedPrimitive(model, restPose(model), shownNodes(model), WithNormals::Yes,
                            [&](NodeId, const Primitive& p, PosedVertices&& posed) {
                              for (size_t i = 0; i < p.indices.size(); i += 3) {
                                const auto at = [&](int k) { return posed.positions[p.indices[i + k]]; };
                                const glm::vec3 face =
                                    glm::cross(at(1) - at(0), at(2) - at(0)) * (posed.mirrored ? -1.0f : 1.0f);
                                volume += glm::dot(at(0) - centre, face);
                                area += glm::length(face);
                                agreeing += glm::dot(face, posed.normals[p.indices[i]]) > 0 ? glm::length(face) : 0;
                              }
                            });
      EXPECT_GT(volume, 0) << entry.name;
      EXPECT_GT(agreeing / area, 0.97) << entry.name;
      if (pack == "kaykit") {
        EXPECT_TRUE(model.materials.at(0).baseColorMap.texture) << entry.name;
      }
    }
  }
}

}  // namespace
}  // namespace smelt::test
