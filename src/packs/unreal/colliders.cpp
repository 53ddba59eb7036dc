#include "packs/unreal/colliders.h"

#include <algorithm>

#include <fmt/format.h>

#include "core/json.h"
#include "model/level_marks.h"

namespace smelt::unreal {
namespace {

// The shapes of KHR_implicit_shapes may not be flat, as Unreal's may.
constexpr float kThinnestSolid = 1e-4f;

Json implicitShapeOf(CollisionShape::Type type, const glm::vec3& size) {
  const glm::vec3 solid = glm::max(size, kThinnestSolid);
  if (type == CollisionShape::Type::Box) return {{"type", "box"}, {"box", {{"size", shortFloats({&solid.x, 3})}}}};
  const Json radius = shortFloat(solid.x);
  if (size.y <= kThinnestSolid) return {{"type", "sphere"}, {"sphere", {{"radius", radius}}}};
  return {{"type", "capsule"},
          {"capsule", {{"height", shortFloat(size.y)}, {"radiusBottom", radius}, {"radiusTop", radius}}}};
}

}  // namespace

NodeId Colliders::addChild(NodeId parent, const Transform& local) {
  const NodeId id = model_.nodes.add({.local = local});
  model_.nodes[parent].children.push_back(id);
  return id;
}

void Colliders::attach(NodeId node, const Transform& local, Extension collider) {
  const bool fitsNode = local == Transform() && !model_.nodes[node].extension(kBodiesExtension);
  const NodeId holder = fitsNode ? node : addChild(node, local);
  model_.nodes[holder].extensions.push_back(std::move(collider));
}

void Colliders::addShape(NodeId node, const CollisionShape& shape, bool isTrigger) {
  if (shape.type == CollisionShape::Type::Hull) {
    NodeId& geometry = geometries_[&shape];
    if (!geometry) geometry = model_.nodes.add({.mesh = model_.meshes.add({{}, {shape.hull}})});
    return attach(node, {}, meshCollider(geometry, true, isTrigger));
  }
  Transform local = shape.local.within({});
  glm::vec3 size = shape.size;
  const glm::vec3 scale = glm::abs(model_.nodes[node].local.scale);
  const float smallest = std::min({scale.x, scale.y, scale.z});
  // Unreal keeps a sphere or a capsule round under any scale, so one that is not uniform is undone.
  if (shape.type != CollisionShape::Type::Box && std::max({scale.x, scale.y, scale.z}) > 1.001f * smallest) {
    if (!(smallest > kThinnestSolid)) return;
    const bool isSphere = shape.type == CollisionShape::Type::Sphere;
    const float radius = size.x * (isSphere ? smallest : std::max(scale.x, scale.z));
    size = {radius, isSphere ? 0 : (size.y + 2 * size.x) * scale.y - 2 * radius, 0};
    local.translation *= scale;
    node = addChild(node, {.scale = 1.0f / scale});
  }
  const size_t index = shapes_.try_emplace(toText(implicitShapeOf(shape.type, size)), shapes_.size()).first->second;
  attach(node, local,
         {std::string(kBodiesExtension),
          fmt::format(R"({{"{}":{{"geometry":{{"shape":{}}}}}}})", isTrigger ? "trigger" : "collider", index)});
}

void Colliders::add(NodeId node, const Collision& collision, const Mesh& surface, std::string_view profile) {
  if (profile.empty()) profile = collision.profile;
  if (profile == "NoCollision") return;
  const bool isTrigger = profile.starts_with("Overlap") || profile == "Trigger";
  if (collision.usesTriangles && !surface.primitives.empty()) {
    NodeId& geometry = geometries_[&surface];
    if (!geometry) geometry = model_.nodes.add({.mesh = model_.meshes.add(bareSurfaceOf(surface))});
    return attach(node, {}, meshCollider(geometry, false, isTrigger));
  }
  for (const CollisionShape& shape : collision.shapes) addShape(node, shape, isTrigger);
}

void Colliders::finish() {
  std::vector<std::string_view> shapes(shapes_.size());
  for (const auto& [json, index] : shapes_) shapes[index] = json;
  if (shapes.empty()) return;
  model_.extensions.push_back(
      {std::string(kShapesExtension), fmt::format(R"({{"shapes":[{}]}})", fmt::join(shapes, ","))});
}

}  // namespace smelt::unreal
