#include "formats/fbx/cameras_lights.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>
#include <glm/gtc/quaternion.hpp>

namespace smelt::fbx {
namespace {

// In version 6100 a node holds its attribute's properties itself.
const Object* attributeOf(const Object& node, std::string_view subtype) {
  if (const Object* attribute = node.sourceOf("NodeAttribute", subtype)) return attribute;
  return node.subtype == subtype ? &node : nullptr;
}

double positive(double value, double fallback) { return value > 0 ? value : fallback; }

double verticalView(const Properties& camera, double aspect) {
  const double stated = glm::radians(camera.real("FieldOfView", 25.115));
  switch (camera.integer("ApertureMode", 2)) {
    case 0: return glm::radians(camera.real("FieldOfViewY", 40));
    case 1: return 2 * std::atan(std::tan(stated / 2) / aspect);
    case 2: return stated;
    default: {
      constexpr double kMillimetresPerInch = 25.4;
      const double film = camera.real("FilmHeight", 0.612) * kMillimetresPerInch;
      return 2 * std::atan(film / 2 / positive(camera.real("FocalLength", 0), 35));
    }
  }
}

Camera readCamera(const Properties& properties, double unit) {
  const double aspect =
      positive(properties.real("FilmWidth", 0), 0.816) / positive(properties.real("FilmHeight", 0), 0.612);
  // A zoom of 1 shows 30 units across.
  const double halfWidth = 15 * positive(properties.real("OrthoZoom", 1), 1) * unit;
  const double near = positive(properties.real("NearPlane", 0), 10) * unit;
  Camera camera;
  camera.orthographic = properties.integer("CameraProjectionType", 0) == 1;
  camera.yfov = static_cast<float>(std::clamp(verticalView(properties, aspect), 1e-3, 3.1));
  camera.aspectRatio = static_cast<float>(aspect);
  camera.xmag = static_cast<float>(halfWidth);
  camera.ymag = static_cast<float>(halfWidth / aspect);
  camera.znear = static_cast<float>(near);
  camera.zfar = static_cast<float>(std::max(properties.real("FarPlane", 4000) * unit, 2 * near));
  return camera;
}

Light readLight(const Properties& properties, const std::string& name, Report& report) {
  Light light;
  const int64_t type = properties.integer("LightType", 0);
  light.type = type == 1 ? Light::Type::Directional : type == 2 ? Light::Type::Spot : Light::Type::Point;
  if (type > 2)
    report.warn("fbx.light-type", fmt::format("\"{}\" is an area or volume light; made it a point light", name));
  light.color = glm::clamp(properties.vector("Color", glm::dvec3(1)), 0.0, 1.0);
  light.intensity = static_cast<float>(std::max(properties.real("Intensity", 100) / 100, 0.0));
  // FBX gives the whole cone, and glTF half of it.
  const double outer = std::clamp(properties.real("OuterAngle", properties.real("Cone angle", 45)), 0.1, 179.9);
  const double inner = std::clamp(properties.real("InnerAngle", properties.real("HotSpot", 0)), 0.0, outer - 0.01);
  light.outerConeAngle = static_cast<float>(glm::radians(outer) / 2);
  light.innerConeAngle = static_cast<float>(glm::radians(inner) / 2);
  return light;
}

// The node that carries a camera or light pointing along `forward`. Turning a node would turn all else on it too.
NodeId aimedNode(SceneNode& node, const glm::vec3& forward, const glm::vec3& up, std::string_view suffix,
                 Model& model) {
  const glm::mat3 aim(glm::cross(forward, up), up, -forward);
  const auto isCluster = [](const Connection& connection) { return connection.object->subtype == "Cluster"; };
  if (model.nodes[node.id].children.empty() && !model.nodes[node.id].mesh && !node.aim &&
      std::ranges::none_of(node.object->destinations, isCluster)) {
    node.aim = aim;
    return node.id;
  }
  const NodeId child = addChild(model, node.id, suffix);
  model.nodes[child].local.rotation = glm::quat_cast(aim);
  return child;
}

}  // namespace

void addCamerasAndLights(NodeTree& tree, const Space& space, Model& model, Report& report) {
  for (SceneNode& node : tree.nodes()) {
    const std::string& name = node.object->name;
    if (const Object* camera = attributeOf(*node.object, "Camera")) {
      const NodeId id = aimedNode(node, space.direction({1, 0, 0}), space.direction({0, 1, 0}), "_camera", model);
      model.nodes[id].camera = model.cameras.add(readCamera(camera->properties, space.metresPerUnit()));
      model.cameras.back().name = name;
    } else if (const Object* light = attributeOf(*node.object, "Light")) {
      const NodeId id = aimedNode(node, space.direction({0, -1, 0}), space.direction({0, 0, -1}), "_light", model);
      model.nodes[id].light = model.lights.add(readLight(light->properties, name, report));
      model.lights.back().name = name;
    }
  }
}

}  // namespace smelt::fbx
