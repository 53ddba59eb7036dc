#include "render/renderer.h"

#include <deque>

#include "model/bone_names.h"
#include "model/hierarchy.h"
#include "render/canvas.h"
#include "render/surface.h"

namespace smelt {
namespace {

// In linear light. The background is a mid grey, against which both white and black models show.
const glm::vec3 kBackground(0.3f, 0.33f, 0.37f);
const glm::vec3 kGround(0.1f, 0.12f, 0.14f);
const glm::vec3 kBone(1, 0.75f, 0.05f);
const glm::vec3 kJoint(0.9f, 0.1f, 0.05f);

struct Projection {
  const Viewpoint& viewpoint;
  float side;

  glm::vec3 operator()(const glm::vec3& world) const {
    const glm::vec3 inView = viewpoint.toView * (world - viewpoint.target) * (side / viewpoint.span);
    return {side / 2 + inView.x, side / 2 - inView.y, inView.z};
  }
};

void drawTriangle(Canvas& canvas, const Surface& surface, const uint32_t* indices) {
  const std::vector<glm::vec3>& positions = surface.vertices.positions;
  const std::array corners{positions[indices[0]], positions[indices[1]], positions[indices[2]]};
  const Material& material = *surface.material;
  // Rows count downwards, so counter-clockwise is negative.
  const bool backFacing =
      (glm::cross(corners[1] - corners[0], corners[2] - corners[0]).z > 0) != surface.vertices.mirrored;
  if (backFacing && !material.doubleSided) return;

  std::optional<TriangleShader> shader;  // most triangles of a dense mesh cover no sample
  canvas.fillTriangle(corners, [&](Canvas::Sample& sample, const glm::vec3& weights, float depth) {
    if (!shader) shader.emplace(surface, indices, backFacing);
    const glm::vec4 base = shader->baseColor(weights);
    if (material.alphaMode == AlphaMode::Mask && base.a < material.alphaCutoff) return;
    const glm::vec3 color = shader->light(weights, base);
    sample = material.alphaMode == AlphaMode::Blend
                 ? Canvas::Sample{glm::mix(sample.color, color, base.a), sample.depth}
                 : Canvas::Sample{color, depth};
  });
}

void drawFarToNear(Canvas& canvas, const std::deque<Surface>& surfaces) {
  struct Triangle {
    float depth;
    const Surface* surface;
    const uint32_t* indices;
  };
  std::vector<Triangle> triangles;
  for (const Surface& surface : surfaces) {
    for (size_t i = 0; i < surface.primitive->indices.size(); i += 3) {
      const uint32_t* indices = &surface.primitive->indices[i];
      float depth = 0;
      for (int k = 0; k < 3; ++k) depth += surface.vertices.positions[indices[k]].z;
      if (std::isfinite(depth)) triangles.push_back({depth, &surface, indices});
    }
  }
  std::ranges::stable_sort(triangles, {}, &Triangle::depth);
  for (const Triangle& triangle : triangles) drawTriangle(canvas, *triangle.surface, triangle.indices);
}

// The lines are fixed in the world, so a camera that follows a walk shows them pass.
void drawGround(Canvas& canvas, const Projection& project) {
  constexpr int kLinesEachWay = 16;
  const float spacing = std::exp2(std::round(std::log2(project.viewpoint.span / 4)));
  const glm::vec3 centre = glm::round(project.viewpoint.target / spacing) * glm::vec3(spacing, 0, spacing);
  const float reach = kLinesEachWay * spacing;
  for (int line = -kLinesEachWay; line <= kLinesEachWay; ++line) {
    const float offset = static_cast<float>(line) * spacing;
    canvas.drawLine(project(centre + glm::vec3(offset, 0, -reach)), project(centre + glm::vec3(offset, 0, reach)), 0.7f,
                    kGround);
    canvas.drawLine(project(centre + glm::vec3(-reach, 0, offset)), project(centre + glm::vec3(reach, 0, offset)), 0.7f,
                    kGround);
  }
}

void drawBones(Canvas& canvas, const Projection& project, const Model& model, const Pose& pose) {
  std::vector<bool> isBone(model.nodes.size());
  for (const NodeId bone : bonesOf(model)) isBone[bone.index] = true;
  const std::vector<glm::mat4> world = worldMatrices(model, pose);
  const std::vector<NodeId> parents = parentsOf(model);
  for (size_t i = 0; i < world.size(); ++i) {
    NodeId above = parents[i];
    while (above && !isBone[above.index]) above = parents[above.index];
    if (isBone[i] && above) canvas.drawLine(project(world[above.index][3]), project(world[i][3]), 1.5f, kBone);
  }
  for (size_t i = 0; i < world.size(); ++i) {
    if (isBone[i]) canvas.drawLine(project(world[i][3]), project(world[i][3]), 3.5f, kJoint);
  }
}

}  // namespace

Image Renderer::draw(const Pose& pose, const Viewpoint& viewpoint, const DrawOptions& options) const {
  static const Material kPlain{{}, glm::vec4(0.8f, 0.8f, 0.8f, 1), 0};
  Canvas canvas(options.pixels, kBackground);
  const Projection project{viewpoint, static_cast<float>(canvas.side())};
  if (options.ground) drawGround(canvas, project);

  std::deque<Surface> blended;
  forEachPosedPrimitive(model_, pose, shownNodes(model_), WithNormals::Yes,
                        [&](NodeId, const Primitive& primitive, PosedVertices&& posed) {
                          if (primitive.topology != Topology::Triangles) return;
                          for (glm::vec3& position : posed.positions) position = project(position);
                          for (glm::vec3& normal : posed.normals) normal = viewpoint.toView * normal;
                          Surface surface(primitive, primitive.material ? model_.materials[primitive.material] : kPlain,
                                          std::move(posed), textures_);
                          if (surface.material->alphaMode == AlphaMode::Blend)
                            return blended.push_back(std::move(surface));
                          for (size_t i = 0; i < primitive.indices.size(); i += 3)
                            drawTriangle(canvas, surface, &primitive.indices[i]);
                        });
  drawFarToNear(canvas, blended);

  if (options.bones || model_.meshes.empty()) drawBones(canvas, project, model_, pose);
  return canvas.resolve();
}

Image Renderer::drawToFit(const Pose& pose, View view, const DrawOptions& options) const {
  // A VRM 0 faces -Z.
  const float facing = model_.extension("VRM") ? -1 : 1;
  const glm::mat3 toView = orientationOf(view) * glm::mat3(facing, 0, 0, 0, 1, 0, 0, 0, facing);
  return draw(pose, viewpointFor(boundsInView(model_, pose, toView), toView), options);
}

}  // namespace smelt
