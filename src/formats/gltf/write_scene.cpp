#include "core/json.h"
#include "formats/gltf/document.h"
#include "formats/gltf/write_streams.h"

namespace smelt::gltf {
namespace {

void setNodes(Json& json, const char* key, const std::vector<NodeId>& nodes) {
  for (const NodeId node : nodes) json[key].push_back(node.index);
}

Json writeNode(Document& document, const Node& node) {
  Json json = document.object(node);
  const glm::quat& turn = node.local.rotation;
  setUnless(json, "translation", node.local.translation, glm::vec3(0));
  setUnless(json, "rotation", glm::vec4(turn.x, turn.y, turn.z, turn.w), glm::vec4(0, 0, 0, 1));
  setUnless(json, "scale", node.local.scale, glm::vec3(1));
  setNodes(json, "children", node.children);
  if (node.mesh) json["mesh"] = node.mesh.index;
  if (node.skin) json["skin"] = node.skin.index;
  if (node.camera) json["camera"] = node.camera.index;
  if (node.light) document.extend(json, "KHR_lights_punctual")["light"] = node.light.index;
  if (!node.weights.empty()) json["weights"] = shortFloats(node.weights);
  for (const NamedStream& stream : node.instances) {
    document.extend(json, "EXT_mesh_gpu_instancing")["attributes"][stream.name] =
        addFloats(document.builder, stream.values, stream.components);
  }
  return json;
}

Json writeSkin(Document& document, const Skin& skin) {
  Json json = document.object(skin);
  setNodes(json, "joints", skin.joints);
  json["inverseBindMatrices"] = addFloats(
      document.builder, {reinterpret_cast<const float*>(skin.inverseBinds.data()), 16 * skin.inverseBinds.size()}, 16);
  if (skin.skeleton) json["skeleton"] = skin.skeleton.index;
  return json;
}

Json writeCamera(Document& document, const Camera& camera) {
  const char* type = camera.orthographic ? "orthographic" : "perspective";
  Json json = document.object(camera);
  json["type"] = type;
  Json& lens = json[type];
  lens["znear"] = shortFloat(camera.znear);
  setUnless(lens, "zfar", camera.zfar, 0.0f);
  if (camera.orthographic) {
    lens["xmag"] = shortFloat(camera.xmag);
    lens["ymag"] = shortFloat(camera.ymag);
  } else {
    lens["yfov"] = shortFloat(camera.yfov);
    setUnless(lens, "aspectRatio", camera.aspectRatio, 0.0f);
  }
  return json;
}

Json writeLight(Document& document, const Light& light) {
  Json json = document.object(light);
  json["type"] = kLightTypes[static_cast<size_t>(light.type)];
  setUnless(json, "color", light.color, glm::vec3(1));
  setUnless(json, "intensity", light.intensity, 1.0f);
  setUnless(json, "range", light.range, 0.0f);
  if (light.type == Light::Type::Spot) {
    json["spot"]["innerConeAngle"] = shortFloat(light.innerConeAngle);
    json["spot"]["outerConeAngle"] = shortFloat(light.outerConeAngle);
  }
  return json;
}

}  // namespace

void writeScenes(Document& document, Json& root) {
  const Model& model = document.model;
  for (const Node& node : model.nodes) root["nodes"].push_back(writeNode(document, node));
  for (const Skin& skin : model.skins) root["skins"].push_back(writeSkin(document, skin));
  for (const Camera& camera : model.cameras) root["cameras"].push_back(writeCamera(document, camera));
  for (const Light& light : model.lights) {
    Json json = writeLight(document, light);
    document.extend(root, "KHR_lights_punctual")["lights"].push_back(std::move(json));
  }
  for (const Scene& scene : model.scenes) {
    Json json = document.object(scene);
    setNodes(json, "nodes", scene.roots);
    root["scenes"].push_back(std::move(json));
  }
  if (model.defaultScene) root["scene"] = model.defaultScene.index;
}

}  // namespace smelt::gltf
