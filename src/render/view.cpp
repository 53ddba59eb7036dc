#include "render/view.h"

#include <algorithm>

#include <glm/gtc/quaternion.hpp>

#include "model/bone_names.h"
#include "model/hierarchy.h"
#include "model/skinning.h"

namespace smelt {

glm::mat3 orientationOf(View view) {
  // Degrees round from +Z towards +X, and above the horizon.
  constexpr float kAngles[][2] = {{-90, 0}, {0, 0}, {0, 90}, {35, 22}, {15, -12}};
  const auto [azimuth, elevation] = kAngles[static_cast<size_t>(view)];
  return glm::mat3_cast(glm::angleAxis(glm::radians(elevation), glm::vec3(1, 0, 0)) *
                        glm::angleAxis(glm::radians(-azimuth), glm::vec3(0, 1, 0)));
}

Bounds boundsInView(const Model& model, const Pose& pose, const glm::mat3& toView) {
  Bounds bounds;
  const auto add = [&](const glm::vec3& point) {
    if (std::isfinite(point.x + point.y + point.z)) bounds.add(toView * point);
  };
  forEachPosedPrimitive(
      model, pose, shownNodes(model), WithNormals::No,
      [&](NodeId, const Primitive&, PosedVertices&& posed) { std::ranges::for_each(posed.positions, add); });
  if (!bounds.empty()) return bounds;
  const std::vector<glm::mat4> world = worldMatrices(model, pose);
  for (const NodeId bone : bonesOf(model)) add(world[bone.index][3]);
  return bounds;
}

Viewpoint viewpointFor(const Bounds& inView, const glm::mat3& toView) {
  constexpr float kMargin = 1.15f;
  const float size = std::max(inView.size().x, inView.size().y);
  return {toView, inView.centre() * toView, size > 0 ? size * kMargin : 1};
}

}  // namespace smelt
