#include "model/morph_target.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "core/files.h"
#include "formats/gltf/read.h"
#include "formats/gltf/write.h"
#include "model/mesh.h"
#include "model/skinning.h"
#include "model/validate.h"

namespace smelt::test {
namespace {

using testing::ElementsAre;

// Mostly zeros, and few other values, so that vertices often agree.
std::vector<glm::vec3> someOffsets(size_t count) {
  std::vector<glm::vec3> offsets(count, glm::vec3(0));
  for (int left = *rc::gen::inRange(0, 12); left > 0; --left)
    offsets[*rc::gen::inRange<size_t>(0, count)].y = static_cast<float>(*rc::gen::inRange(1, 3));
  return offsets;
}

Primitive pointsWithMorphs(size_t count) {
  Primitive primitive{.topology = Topology::Points, .indices = {0}, .positions = {count, glm::vec3(0)}};
  for (int k = 0; k < 3; ++k) primitive.targets.push_back({someOffsets(count), someOffsets(count)});
  return primitive;
}

Primitive sparseCopyOf(Primitive primitive) {
  for (MorphTarget& target : primitive.targets) makeSparse(target, primitive.vertexCount());
  return primitive;
}

RC_GTEST_PROP(SparseMorphs, FollowTheirVerticesWhenThoseAreGathered, ()) {
  const Primitive dense = pointsWithMorphs(30);
  const auto sources = *rc::gen::nonEmpty(rc::gen::container<std::vector<uint32_t>>(rc::gen::inRange(0U, 30U)));
  Primitive sparse = sparseCopyOf(dense);
  gatherVertices(sparse, sources);
  for (size_t k = 0; k < 3; ++k) {
    makeDense(sparse.targets[k], sources.size());
    for (size_t i = 0; i < sources.size(); ++i) {
      RC_ASSERT(sparse.targets[k].positions.at(i) == dense.targets[k].positions[sources[i]]);
      RC_ASSERT(sparse.targets[k].normals.at(i) == dense.targets[k].normals[sources[i]]);
    }
  }
}

RC_GTEST_PROP(SparseMorphs, AddUpAndPoseAsDenseOnesDo, ()) {
  const Primitive dense = pointsWithMorphs(30);
  Primitive sparse = sparseCopyOf(dense);
  addTarget(sparse.targets[0], sparse.targets[1], 30);
  const PosedVertices posed = poseVertices(sparse, std::vector{2.0f}, {}, glm::mat4(1), WithNormals::No);
  for (size_t i = 0; i < 30; ++i)
    RC_ASSERT(posed.positions[i] == 2.0f * (dense.targets[0].positions[i] + dense.targets[1].positions[i]));
}

RC_GTEST_PROP(SparseMorphs, VerticesShareAClassOnlyIfAllTheirOffsetsAgree, ()) {
  const Primitive dense = pointsWithMorphs(20);
  const std::vector<uint32_t> classes = morphClassesOf(sparseCopyOf(dense));
  for (size_t a = 0; a < 20; ++a) {
    for (size_t b = 0; b < a; ++b) {
      const bool agree = std::ranges::all_of(dense.targets, [&](const MorphTarget& target) {
        return target.positions[a] == target.positions[b] && target.normals[a] == target.normals[b];
      });
      RC_ASSERT((classes[a] == classes[b]) == agree);
    }
  }
}

Model oneMovingVertexAmong(size_t count) {
  Primitive primitive{.topology = Topology::Points, .indices = {0}, .positions = {count, glm::vec3(0)}};
  primitive.targets = {
      {.positions = {glm::vec3(0, 0.5f, 0)}, .others = {{"TEXCOORD_0", 2, {0.25f, 0}}}, .vertices = {7}}};
  Model model;
  model.meshes.add({{}, {primitive}});
  return model;
}

TEST(SparseMorphs, StaySparseThroughAFile) {
  for (const auto& [count, compress] : {std::pair{100, false}, {100, true}, {10'000, false}, {10'000, true}}) {
    Files files("/nonexistent");
    Report report;
    const Bytes glb = writeGlb(oneMovingVertexAmong(count), {.compress = compress});
    const MorphTarget target = readGltf(glb, "/nonexistent/a.glb", files, report).meshes[0].primitives[0].targets.at(0);
    EXPECT_THAT(target.vertices, ElementsAre(7));
    EXPECT_THAT(target.positions, ElementsAre(glm::vec3(0, 0.5f, 0)));
    EXPECT_THAT(target.others.at(0).values, ElementsAre(0.25f, 0));
  }
}

TEST(SparseMorphs, AVertexOutOfRangeIsRefused) {
  EXPECT_NO_THROW(validate(oneMovingVertexAmong(8)));
  EXPECT_THROW(validate(oneMovingVertexAmong(7)), Error);
}

}  // namespace
}  // namespace smelt::test
