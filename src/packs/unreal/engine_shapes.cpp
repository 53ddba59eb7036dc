#include <algorithm>

#include "formats/unity/shapes.h"
#include "geometry/transform_mesh.h"
#include "model/hierarchy.h"
#include "packs/unreal/level.h"

namespace smelt::unreal {
namespace {

// Unity's shapes differ from Unreal's only in size, and in how finely they are cut.
constexpr int64_t kUnityCube = 10202;
constexpr int64_t kUnityCylinder = 10206;
constexpr int64_t kUnitySphere = 10207;
constexpr int64_t kUnityPlane = 10209;

struct EngineShape {
  std::string_view path;
  int64_t like;
  glm::vec3 scale;
  float lift = 0;
};

const EngineShape kEngineShapes[] = {
    {"/Engine/BasicShapes/Cube", kUnityCube, {1, 1, 1}},
    {"/Engine/BasicShapes/Sphere", kUnitySphere, {1, 1, 1}},
    {"/Engine/BasicShapes/Cylinder", kUnityCylinder, {1, 0.5, 1}},
    {"/Engine/BasicShapes/Cone", kUnityCylinder, {1, 0.5, 1}},
    {"/Engine/BasicShapes/Plane", kUnityPlane, {0.1, 1, 0.1}},
    {"/Engine/MapTemplates/SM_Template_Map_Floor", kUnityCube, {10, 0.5, 10}, -0.25},
};

void pinchTop(Primitive& cylinder) {
  for (size_t i = 0; i < cylinder.vertexCount(); ++i) {
    if (cylinder.positions[i].y > 0) cylinder.positions[i] *= glm::vec3(0, 1, 0);
    if (cylinder.normals[i].y == 0) cylinder.normals[i] = glm::normalize(cylinder.normals[i] + glm::vec3(0, 0.5, 0));
  }
}

}  // namespace

std::optional<std::pair<Mesh, Collision>> engineShape(std::string_view path) {
  const auto* shape = std::ranges::find(kEngineShapes, path, &EngineShape::path);
  if (shape == std::end(kEngineShapes)) return std::nullopt;
  Mesh mesh = unity::builtInMesh(shape->like).value_or(Mesh());
  mesh.name = assetNameOf(path);
  Primitive& primitive = mesh.primitives.at(0);
  transformPrimitive(primitive, toMatrix({.translation = {0, shape->lift, 0}, .scale = shape->scale}));
  if (mesh.name == "Cone") pinchTop(primitive);

  using Type = CollisionShape::Type;
  CollisionShape solid{
      Type::Box, {{0, shape->lift, 0}}, shape->like == kUnityPlane ? glm::vec3(1, 0, 1) : shape->scale};
  if (shape->like == kUnitySphere) solid = {Type::Sphere, {}, {0.5, 0, 0}};
  if (shape->like == kUnityCylinder) solid = {.type = Type::Hull, .hull = convexHullOf(primitive.positions)};
  return std::pair(std::move(mesh), Collision{{std::move(solid)}});
}

}  // namespace smelt::unreal
