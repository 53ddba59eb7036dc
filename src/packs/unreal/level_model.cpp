#include <algorithm>
#include <numbers>
#include <set>

#include <fmt/core.h>

#include "model/level_marks.h"
#include "model/validate.h"
#include "packs/unreal/colliders.h"
#include "packs/unreal/level.h"
#include "packs/unreal/materials.h"
#include "platform/parallel.h"

namespace smelt::unreal {
namespace {

// A static mesh, as its package has it.
struct Prop {
  std::string path;
  Mesh mesh;  // whose materials are indices into `slots`
  std::vector<MaterialSlot> slots;
  Collision collision;
  bool isRead = false;
  std::optional<Error> failure;
};

void readProp(Prop& prop, const PackageFile& map, const Content& content, const Oodle& oodle, bool unpacks) {
  if (auto shape = engineShape(prop.path)) {
    std::tie(prop.mesh, prop.collision) = std::move(*shape);
    prop.mesh.primitives[0].material = MaterialId(0);
    prop.slots.emplace_back();
    prop.isRead = true;
    return;
  }
  const std::optional<PackageFile> found = content.open(prop.path, map);
  if (!found && isEnginePath(prop.path)) return;
  if (!found) throw Error("unreal.missing-mesh", "was not found", "Keep the level in its project's Content folder.");
  const Package& package = found->package;
  if (package.asset().className != "StaticMesh")
    throw Error("unreal.not-a-model", fmt::format("is of the class {}", package.asset().className));
  const MeshAsset asset = readMeshAsset(package);
  checkLevel(asset, 0, oodle);
  if (unpacks) {
    Report toldWithTheMesh;
    prop.mesh = std::move(
        toModel(asset, 0, readGeometry(package, asset, 0, oodle, toldWithTheMesh), toldWithTheMesh).meshes[0]);
    prop.slots = asset.slots;
    prop.collision = readCollision(readObject(package, package.asset()).properties, "BodySetup");
  }
  prop.isRead = true;
}

// In the order of their paths.
std::vector<Prop> readProps(const Level& level, const PackageFile& map, const Content& content, const Oodle& oodle,
                            bool unpacks) {
  std::set<std::string> paths;
  for (const Actor& actor : level.actors) {
    for (const LevelPart& part : actor.parts) {
      if (!actor.isEditorOnly && !part.mesh.empty() && !part.copies.empty()) paths.insert(part.mesh);
    }
  }
  std::vector<Prop> props;
  for (const std::string& path : paths) props.push_back({path});
  parallelFor(props.size(), [&](size_t i) {
    try {
      readProp(props[i], map, content, oodle, unpacks);
    } catch (const Error& error) {
      props[i].failure = error;
    }
  });
  // A level with holes in it is of no use, and this cause is the user's to mend.
  const auto lacksOodle = [](const Prop& prop) { return prop.failure && prop.failure->code() == kNoOodle; };
  if (const auto count = std::ranges::count_if(props, lacksOodle)) {
    throw Error(std::string(kNoOodle),
                fmt::format("{} of its {} meshes are packed with Oodle, and no Oodle library could be loaded", count,
                            props.size()),
                Oodle::whereabouts());
  }
  const auto failed = std::ranges::find_if(props, [](const Prop& prop) { return prop.failure.has_value(); });
  if (failed != props.end() && std::ranges::none_of(props, &Prop::isRead)) {
    throw Error("unreal.nothing-read",
                fmt::format("none of its meshes could be read: {}: {}", failed->path, failed->failure->message().text),
                failed->failure->message().advice);
  }
  return props;
}

std::string identityOf(const MaterialSlot& slot) {
  std::string key = slot.material;
  for (const MaterialAsset& instance : slot.instances) {
    for (const Term& term : instance.values)
      key += fmt::format("\n{} {} {}", term.parameter, term.texture, asText(bytesOf(std::span(&term.value, 1))));
  }
  return key;
}

class LevelMaker {
 public:
  LevelMaker(const std::vector<Prop>& props, const UnrealOptions& options) : props_(props), options_(options) {}

  Model model;
  std::vector<MaterialSlot> slots;  // by material

  void add(const Level& level, const std::string& name) {
    model.defaultScene = model.scenes.add({{name}});
    for (const Actor& actor : level.actors) {
      if (!actor.isEditorOnly) addActor(actor);
    }
    colliders_.finish();
  }

 private:
  NodeId addNode(NodeId parent, Node node) {
    const NodeId id = model.nodes.add(std::move(node));
    (parent ? model.nodes[parent].children : model.scenes[0].roots).push_back(id);
    return id;
  }

  NodeId nodeOfFolder(const std::string& folder) {
    constexpr size_t kMaxFolderDepth = 64;
    NodeId node;
    for (size_t from = 0, depth = 0; from < folder.size() && depth < kMaxFolderDepth; ++depth) {
      const size_t end = std::min(folder.find('/', from), folder.size());
      NodeId& known = folders_[folder.substr(0, end)];
      if (!known) known = addNode(node, {{folder.substr(from, end - from)}});
      node = known;
      from = end + 1;
    }
    return node;
  }

  const Prop* propOf(const LevelPart& part) const {
    const auto found = std::ranges::lower_bound(props_, part.mesh, {}, &Prop::path);
    return found != props_.end() && found->path == part.mesh && found->isRead ? &*found : nullptr;
  }

  MaterialId materialOf(const MaterialSlot& slot) {
    MaterialId& id = materials_[identityOf(slot)];
    if (id) return id;
    slots.push_back(slot);
    Material material{.baseColor = {0.5, 0.5, 0.5, 1}, .metallic = 0};
    material.name = slot.material.empty() ? "DefaultMaterial" : assetNameOf(slot.material);
    return id = model.materials.add(std::move(material));
  }

  // Each mesh is there once for each set of materials that it is shown with.
  MeshId meshOf(const Prop& prop, const LevelPart& part) {
    std::vector<MaterialId> materials;
    for (const Primitive& primitive : prop.mesh.primitives) {
      const size_t slot = primitive.material.index;
      const bool isOverridden = slot < part.materials.size() && !part.materials[slot].material.empty();
      materials.push_back(materialOf(isOverridden         ? part.materials[slot]
                                     : primitive.material ? prop.slots[slot]
                                                          : MaterialSlot()));
    }
    MeshId& id = meshes_[{prop.path, materials}];
    if (id) return id;
    Mesh mesh = prop.mesh;
    for (size_t i = 0; i < materials.size(); ++i) mesh.primitives[i].material = materials[i];
    return id = model.meshes.add(std::move(mesh));
  }

  void fill(NodeId node, const LevelPart& part) {
    const Prop* prop = propOf(part);
    if (!prop) return colliders_.add(node, part.volume, {}, part.collisionProfile);
    if (!part.isHidden) model.nodes[node].mesh = meshOf(*prop, part);
    colliders_.add(node, prop->collision, prop->mesh, part.collisionProfile);
  }

  // glTF's lights shine along -Z, and Unreal's along +X.
  void addLight(NodeId parent, const Placement& frame, const std::string& name, const LevelPart& part) {
    constexpr double kHalf = std::numbers::sqrt2 / 2;
    const Placement lamp{part.world.translation, part.world.rotation * glm::dquat(kHalf, 0, -kHalf, 0)};
    const NodeId node = addNode(parent, {{name}, lamp.within(frame)});
    Light light = *part.light;
    light.name = name;
    model.nodes[node].light = model.lights.add(std::move(light));
  }

  // Unreal's hierarchy never shears as glTF's may, so an actor's node has no scale if others hang below it.
  void addActor(const Actor& actor) {
    std::vector<const LevelPart*> parts;
    for (const LevelPart& part : actor.parts) {
      if (part.light ? !part.isHidden : !part.copies.empty() && (propOf(part) || part.mesh.empty()))
        parts.push_back(&part);
    }
    if (parts.empty()) return;
    const NodeId folder = nodeOfFolder(actor.folder);
    const bool isSingle = parts.size() == 1 && parts[0]->copies.size() <= 1;
    if (isSingle && parts[0]->light) return addLight(folder, {}, actor.name, *parts[0]);
    const Placement frame = isSingle ? parts[0]->copies[0] : Placement{actor.world.translation, actor.world.rotation};
    const NodeId node = addNode(folder, {{actor.name}, frame.within({})});
    if (options_.asLevel &&
        std::ranges::any_of(parts, [](const LevelPart* part) { return part->moves && !part->light; }))
      model.nodes[node].extensions.push_back({std::string(kMovesExtension), "{}"});
    if (isSingle) return fill(node, *parts[0]);
    for (const LevelPart* part : parts) {
      if (part->light) addLight(node, frame, part->name, *part);
      const std::string name = part->copies.size() > 1 ? assetNameOf(part->mesh) : part->name;
      for (const Placement& copy : part->copies) fill(addNode(node, {{name}, copy.within(frame)}), *part);
    }
  }

  const std::vector<Prop>& props_;
  const UnrealOptions& options_;
  Colliders colliders_{model};
  std::map<std::string, NodeId> folders_;
  std::map<std::string, MaterialId> materials_;
  std::map<std::pair<std::string, std::vector<MaterialId>>, MeshId> meshes_;
};

}  // namespace

Model modelOf(const Level& level, const PackageFile& map, const Content& content, const UnrealOptions& options,
              Report& report) {
  const std::vector<Prop> props = readProps(level, map, content, Oodle(options.oodle), true);
  std::map<std::string, size_t> leftOut = level.leftOut;
  for (const Prop& prop : props) {
    if (prop.failure) {
      report.warn(prop.failure->code(),
                  fmt::format("left out the mesh {}: {}", prop.path, prop.failure->message().text),
                  prop.failure->message().advice);
    } else if (!prop.isRead) {
      leftOut["the engine's own mesh " + assetNameOf(prop.path)] = 1;
    }
  }
  reportLeftOut(leftOut, report);
  LevelMaker maker(props, options);
  maker.add(level, map.file.stem());
  Model& model = maker.model;
  if (model.nodes.empty()) report.warn("unreal.empty", "has no mesh, light or collider to write");
  if (options.textures) dressMaterials(model, maker.slots, map, content, options, report);
  validate(model);
  return std::move(model);
}

void checkMeshes(const Level& level, const PackageFile& map, const Content& content, const Oodle& oodle) {
  readProps(level, map, content, oodle, false);
}

}  // namespace smelt::unreal
