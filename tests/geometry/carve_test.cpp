#include "geometry/carve.h"

#include "model/bounds.h"
#include "model/validate.h"
#include "support/rigs.h"

namespace smelt::test {
namespace {

Model carved(const Model& model, std::string_view name) {
  Report report;
  const Model result = carve(model, std::vector{nodeNamed(model, name)}, report);
  validate(result);
  return result;
}

TEST(Carve, KeepsDescendantsWholeAndAncestorsBare) {
  Model model;
  const NodeId shelf = hang(model, "shelf", {}, {{0, 5, 0}});
  const NodeId jar = hang(model, "jar", shelf);
  const NodeId cup = hang(model, "cup", shelf);
  for (const NodeId node : {shelf, jar, hang(model, "lid", jar), cup})
    addSquare(model, node).material = model.materials.add({});
  model.clips.add({{"spill"}, {moveTrack(cup, {}, {})}});

  const Model result = carved(model, "jar");
  EXPECT_EQ(result.nodes.size(), 3);
  EXPECT_FALSE(result.nodes[nodeNamed(result, "shelf")].mesh);
  EXPECT_EQ(result.meshes.size(), 2);
  EXPECT_EQ(result.materials.size(), 2);
  EXPECT_TRUE(result.clips.empty());
  EXPECT_TRUE(isNear(whereIs(result, "lid"), {0, 5, 0}));
}

TEST(Carve, ASkinnedMeshKeepsItsSkeletonAndARigidOneDoesNot) {
  Model model = twoBoneRig();
  addSquare(model, hang(model, "hat"));
  EXPECT_TRUE(isNear(worldBounds(carved(model, "Body")).centre(), {0, 3, 0}));
  EXPECT_EQ(carved(model, "hat").nodes.size(), 1);
  EXPECT_TRUE(carved(model, "hat").skins.empty());
}

TEST(Carve, GroundingMovesSkinsAndRootTracksAlong) {
  Model model = twoBoneRig();
  model.nodes[0].local.translation = {7, 0, 2};
  model.clips.add({{}, {moveTrack(NodeId(0), {7, 0, 2}, {8, 0, 2})}});
  placeOnGround(model);
  EXPECT_TRUE(isNear(worldBounds(model).min, {-0.5, 0, 0}));
  EXPECT_TRUE(isNear(whereIs(model, "Armature", 1), {1, -2.5, 0}));
}

}  // namespace
}  // namespace smelt::test
