#include "model/bounds.h"

#include "model/bone_names.h"
#include "model/hierarchy.h"
#include "model/skinning.h"

namespace smelt {

std::vector<Bounds> boundsByNode(const Model& model, const Pose& pose) {
  std::vector<Bounds> bounds(model.nodes.size());
  forEachPosedPrimitive(model, pose, parentsFirst(model), WithNormals::No,
                        [&](NodeId id, const Primitive&, PosedVertices&& posed) {
                          for (const glm::vec3& position : posed.positions) bounds[id.index].add(position);
                        });
  return bounds;
}

Bounds worldBounds(const Model& model, const Pose& pose, std::span<const NodeId> nodes) {
  Bounds bounds;
  forEachPosedPrimitive(model, pose, nodes, WithNormals::No, [&](NodeId, const Primitive&, PosedVertices&& posed) {
    for (const glm::vec3& position : posed.positions) bounds.add(position);
  });
  return bounds;
}

Bounds worldBounds(const Model& model) { return worldBounds(model, restPose(model), shownNodes(model)); }

Bounds extentOf(const Model& model) {
  Bounds bounds = worldBounds(model);
  if (!bounds.empty()) return bounds;
  const std::vector<glm::mat4> world = restMatrices(model);
  for (const NodeId bone : bonesOf(model)) bounds.add(glm::vec3(world[bone.index][3]));
  return bounds;
}

}  // namespace smelt
