#include "formats/gltf/read.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>
#include <glm/gtc/type_ptr.hpp>

#include <utility>
#include "core/json.h"
#include "core/text.h"
#include "formats/gltf/constants.h"
#include "formats/gltf/dynamics.h"
#include "formats/gltf/marks.h"
#include "formats/gltf/msfs_built.h"
#include "formats/gltf/read_accessor.h"
#include "formats/gltf/read_parts.h"
#include "model/hierarchy.h"
#include "model/remap.h"
#include "model/validate.h"

namespace smelt {
namespace gltf {
namespace {

Transform readMatrix(const Object& object, Report& report) {
  const std::vector<double> numbers = object.numbers("matrix");
  if (numbers.size() != 16) object.reject("matrix", "must hold 16 numbers");
  const glm::dmat4 matrix = glm::make_mat4(numbers.data());
  const Transform transform = toTransform(matrix);
  const glm::dmat4 kept(toMatrix(transform));
  for (int k = 0; k < 3; ++k) {
    if (glm::distance(kept[k], matrix[k]) <= 1e-3 * glm::length(matrix[k])) continue;
    report.warn("gltf.shear-dropped", object.place() + ".matrix has shear, which glTF forbids, and which was dropped");
    break;
  }
  return transform;
}

Node readNode(Source& source, const Object& object) {
  Node node;
  object.readElement(node, {"KHR_lights_punctual", "EXT_mesh_gpu_instancing"});
  if (object.has("matrix")) node.local = readMatrix(object, source.report());
  object.read("translation", node.local.translation);
  object.read("scale", node.local.scale);
  if (glm::vec4 xyzw; object.has("rotation")) {
    object.read("rotation", xyzw);
    node.local.rotation = glm::quat(xyzw.w, xyzw.x, xyzw.y, xyzw.z);
  }
  node.children = object.ids<Node>("children");
  node.mesh = object.id<Mesh>("mesh");
  node.skin = object.id<Skin>("skin");
  node.camera = object.id<Camera>("camera");
  node.light = object.extension("KHR_lights_punctual").id<Light>("light");
  for (const double weight : object.numbers("weights")) node.weights.push_back(static_cast<float>(weight));
  const Object instances = object.extension("EXT_mesh_gpu_instancing").object("attributes");
  for (const std::string& name : instances.keys()) {
    Floats floats = readFloats(source, instances, name);
    if (floats.quantised && name == "ROTATION") normalise(floats, 4);
    node.instances.push_back({name, floats.components, std::move(floats.values)});
  }
  return node;
}

Skin readSkin(Source& source, const Object& object) {
  Skin skin;
  object.readElement(skin);
  skin.joints = object.ids<Node>("joints");
  skin.skeleton = object.id<Node>("skeleton");
  skin.inverseBinds.assign(skin.joints.size(), glm::mat4(1));
  if (!object.id<Floats>("inverseBindMatrices")) return skin;
  const Floats matrices = readFloats(source, object, "inverseBindMatrices");
  if (matrices.components != 16 || matrices.count() < skin.joints.size()) {
    object.reject("inverseBindMatrices", "must hold a matrix for each joint");
  }
  for (size_t i = 0; i < skin.joints.size(); ++i) skin.inverseBinds[i] = glm::make_mat4(&matrices.values[16 * i]);
  return skin;
}

Camera readCamera(const Object& object) {
  Camera camera;
  object.readElement(camera);
  camera.orthographic = object.text("type") == "orthographic";
  const Object lens = object.object(camera.orthographic ? "orthographic" : "perspective");
  camera.yfov = lens.number("yfov", camera.yfov);
  camera.aspectRatio = lens.number("aspectRatio", camera.aspectRatio);
  camera.xmag = lens.number("xmag", camera.xmag);
  camera.ymag = lens.number("ymag", camera.ymag);
  camera.znear = lens.number("znear", camera.znear);
  camera.zfar = lens.number("zfar", camera.zfar);
  return camera;
}

Light readLight(const Object& object) {
  Light light;
  object.readElement(light);
  light.type = static_cast<Light::Type>(object.choice("type", kLightTypes));
  object.read("color", light.color);
  light.intensity = object.number("intensity", light.intensity);
  light.range = object.number("range", light.range);
  light.innerConeAngle = object.object("spot").number("innerConeAngle", light.innerConeAngle);
  light.outerConeAngle = object.object("spot").number("outerConeAngle", light.outerConeAngle);
  return light;
}

void markExtensions(Model& model, const std::vector<std::string>& required, Report& report) {
  std::set<std::string> opaque;
  forEachElement(model, [&](Element& element) {
    for (Extension& extension : element.extensions) {
      extension.required = std::ranges::count(required, extension.name) > 0;
      if (extension.opaque) opaque.insert(extension.name);
      // Loaders ignore a stale index inside an extension, so it must not fail the model.
      std::erase_if(extension.links, [&](const Link& link) { return link.index >= tableSize(model, link.kind); });
    }
  });
  // How data and images are stored is for each writer to say anew.
  constexpr std::string_view kStorage =
      "{KHR_draco_*,*_meshopt_*,KHR_mesh_quantization,KHR_texture_basisu,*_webp,*_avif,*_dds}";
  Json kept = Json::array();
  for (const std::string& name : required) {
    if (!matchesGlob(kStorage, name)) kept.push_back(name);
  }
  if (!kept.empty()) model.extensions.push_back({std::string(kRequiredMark), toText(kept)});
  for (const std::string& name : opaque) {
    report.warn("gltf.unknown-extension", fmt::format("the extension {} is unknown, and is kept as it is", name),
                "Any index in it that names an accessor, a buffer view or a sampler will be wrong in the output.");
  }
}

// Fixes what exporters often get wrong and every loader forgives.
void dropIdleMorphData(Model& model, Report& report) {
  const auto targetsOf = [&](const Node& node) {
    return node.mesh.index < model.meshes.size() ? model.meshes[node.mesh].targetCount() : 0;
  };
  for (Node& node : model.nodes) {
    if (!node.weights.empty()) node.weights.resize(targetsOf(node));
  }
  for (Clip& clip : model.clips) {
    const size_t dropped = std::erase_if(clip.tracks.edit(), [&](const Track& track) {
      return track.property == Track::Property::Weights && track.node.index < model.nodes.size() &&
             targetsOf(model.nodes[track.node]) == 0;
    });
    if (dropped) {
      report.warn(
          "gltf.unbound-track",
          fmt::format("clip \"{}\" drives morphs that do not exist; {} tracks were dropped", clip.name, dropped));
    }
  }
}

// glTF forbids a scene to list a node that has a parent, but some exporters do it, and loaders then draw the node as if
// it had none. So it leaves its parent here too, unless that would take it out of another scene.
void fixFalseRoots(Model& model, Report& report) {
  std::vector<NodeId> parents = parentsOf(model);
  const auto ancestorAmong = [&](NodeId node, const std::set<NodeId>& nodes) {
    do {
      node = parents[node.index];
    } while (node && !nodes.contains(node));
    return node;
  };
  std::set<NodeId> listed;
  for (const Scene& scene : model.scenes) listed.insert(scene.roots.begin(), scene.roots.end());
  bool fixed = false;
  for (const NodeId root : listed) {
    if (!parents[root.index] || ancestorAmong(root, listed)) continue;
    std::erase(model.nodes[std::exchange(parents[root.index], {})].children, root);
    fixed = true;
  }
  // A false root that is left lies below a true one, which stands in for it.
  for (Scene& scene : model.scenes) {
    const std::vector<NodeId> before = scene.roots;
    for (NodeId& root : scene.roots) {
      while (parents[root.index]) root = parents[root.index];
    }
    std::set<NodeId> seen;
    std::erase_if(scene.roots, [&](NodeId root) { return !seen.insert(root).second; });
    fixed |= scene.roots != before;
  }
  if (fixed) report.note("gltf.false-root", "a scene lists a node twice, or one that has a parent; it is shown once");
}

void dropEmptyMeshes(Model& model, Report& report) {
  Remap remap(model);
  for (size_t i = 0; i < model.meshes.size(); ++i) {
    if (model.meshes[i].primitives.empty()) remap.remove(MeshId(i));
  }
  remap.apply(model, report);
}

}  // namespace
}  // namespace gltf

Model readGltf(ByteView bytes, const Path& path, Files& files, Report& report) {
  using gltf::Object;
  gltf::Source source(bytes, path, files, report);
  const Object& root = source.root();
  Model model;
  root.readElement(model, {"KHR_lights_punctual", "KHR_materials_variants", gltf::kDynamicsExtension});
  root.object("asset").readElement(model.asset, {gltf::kMsfsBuiltExtension});
  model.copyright = root.object("asset").text("copyright");

  gltf::readMaterials(source, model);
  std::ranges::move(gltf::readMeshes(source), std::back_inserter(model.meshes));
  for (const Object& object : root.objects("nodes")) model.nodes.add(gltf::readNode(source, object));
  for (const Object& object : root.objects("skins")) model.skins.add(gltf::readSkin(source, object));
  for (const Object& object : root.objects("cameras")) model.cameras.add(gltf::readCamera(object));
  for (const Object& object : root.objects("animations")) model.clips.add(gltf::readClip(source, object));
  for (const Object& object : root.extension("KHR_lights_punctual").objects("lights")) {
    model.lights.add(gltf::readLight(object));
  }
  for (const Object& object : root.extension("KHR_materials_variants").objects("variants")) {
    object.readElement(model.variants.emplace_back());
  }
  for (const Object& object : root.objects("scenes")) {
    object.readElement(model.scenes.emplace_back());
    model.scenes.back().roots = object.ids<Node>("nodes");
  }
  if (!model.scenes.empty()) model.defaultScene = root.id<Scene>("scene");
  gltf::readDynamics(root, model);

  gltf::markExtensions(model, root.texts("extensionsRequired"), report);
  gltf::dropIdleMorphData(model, report);
  validate(model);
  gltf::fixFalseRoots(model, report);
  gltf::dropEmptyMeshes(model, report);
  return model;
}

}  // namespace smelt
