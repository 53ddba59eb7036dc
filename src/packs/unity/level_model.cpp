#include <algorithm>
#include <numbers>

#include <fmt/core.h>
#include <glm/gtc/color_space.hpp>

#include "core/text.h"
#include "formats/unity/mesh.h"
#include "formats/unity/shapes.h"
#include "model/level_marks.h"
#include "model/mesh.h"
#include "model/prune.h"
#include "model/validate.h"
#include "packs/unity/game_parts.h"
#include "packs/unity/level.h"
#include "packs/unity/match_materials.h"
#include "packs/unity/materials.h"

namespace smelt::unity {
namespace {

// Unity's own, and those of the URP and HDRP packages, none of which lies in a pack.
bool isDefaultMaterial(const Reference& material) {
  return isBuiltIn(material) || material.guid == "31321ba15b8f8eb4c954353edc038b1d" ||
         material.guid == "73c176f402d2c2f4d929aa5da7585d17";
}

// Unity's shaders leave out the division by pi, so an intensity of 1 there is pi in glTF.
Light lightOf(const GameObject& object) {
  const LightSettings& from = *object.light;
  Light light{{object.name}};
  light.type = from.type == LightSettings::kSpot    ? Light::Type::Spot
               : from.type == LightSettings::kPoint ? Light::Type::Point
                                                    : Light::Type::Directional;
  light.color = glm::convertSRGBToLinear(glm::clamp(glm::vec3(from.color), 0.0f, 1.0f));
  light.intensity = std::max(from.intensity, 0.0f) * std::numbers::pi_v<float>;
  if (light.type != Light::Type::Directional) light.range = std::max(from.range, 0.0f);
  const float outer = std::clamp(from.spotAngle, 1.0f, 179.0f);
  light.outerConeAngle = glm::radians(outer) / 2;
  light.innerConeAngle = glm::radians(std::clamp(from.innerSpotAngle, 0.0f, outer - 0.1f)) / 2;
  return light;
}

class ModelMaker {
 public:
  ModelMaker(const Level& level, PrefabLibrary& library, Assets& assets, const std::optional<Path>& materialFolder)
      : level_(level),
        library_(library),
        assets_(assets),
        materialFolder_(materialFolder),
        maker_(assets, model_),
        nodeOf_(level.scene.objects.size()),
        leftOut_(library.leftOut()) {}

  Model make(Purpose purpose) {
    std::optional<GameParts> game;
    if (purpose == Purpose::Game) {
      game.emplace(level_, assets_, model_, [&](const Reference& mesh) { return colliderMeshOf(mesh); });
      leftOut_.insert(library_.leftOutOfGame().begin(), library_.leftOutOfGame().end());
    }
    model_.defaultScene = model_.scenes.add({{assets_.source().stem()}});
    for (const uint32_t index : level_.order) {
      if (!level_.states[index].selected) continue;
      const GameObject& object = level_.scene.objects[index];
      if (game && object.components.isInterface && !object.mesh) continue;
      const NodeId node = nodeOf(index);
      const bool isFarLevel = game && object.isFarLod() && object.isDrawnAtSomeLevel();
      if (level_.shows(index) || (isFarLevel && game->isInKeptGroup(index))) {
        addMesh(index, node);
      } else if (isFarLevel) {
        leftOut_.emplace("the far levels of LODGroups whose parts move");
      }
      if (game) game->add(index, node);
      if (!game && object.components.lens) leftOut_.emplace("cameras");
      if (!game && std::ranges::any_of(object.components.colliders, &Collider::enabled)) leftOut_.emplace("colliders");
      if (object.renders && object.mesh && object.hasNoMaterials)
        leftOut_.emplace("meshes whose renderer has no materials");
      if (object.renders && object.mesh && object.onlyShadows) leftOut_.emplace("meshes that only cast shadows");
      if (object.light && object.light->enabled) addLight(object, node);
    }
    if (game) game->finish(nodeOf_);
    reportOnModels();
    pruneUnused(model_, assets_.report());
    validate(model_);
    return std::move(model_);
  }

 private:
  struct Shape {
    const Mesh* mesh = nullptr;
    const ModelAsset* asset = nullptr;
    SkinId skin;                               // of that asset
    std::vector<glm::mat4> inverseBinds = {};  // empty without a skin
  };
  struct ModelUse {
    MaterialMatcher matcher;
    std::map<MaterialId, MaterialId> materials = {};
    bool keepsOwn = false;
  };

  NodeId nodeOf(uint32_t index) {
    if (nodeOf_[index]) return nodeOf_[index];
    const GameObject& object = level_.scene.objects[index];
    const NodeId parent = object.parent == kNoIndex ? NodeId() : nodeOf(object.parent);
    const NodeId node = model_.nodes.add(
        {{object.name}, {mirrorX(object.position), mirrorX(toRotation(object.rotation)), object.scale}});
    (parent ? model_.nodes[parent].children : model_.scenes[0].roots).push_back(node);
    return nodeOf_[index] = node;
  }

  NodeId addChild(NodeId parent, Node child) {
    const NodeId id = model_.nodes.add(std::move(child));
    model_.nodes[parent].children.push_back(id);
    return id;
  }

  // Unity's lights shine along +Z.
  void addLight(const GameObject& object, NodeId node) {
    if (object.light->type < LightSettings::kSpot || object.light->type > LightSettings::kPoint) {
      leftOut_.emplace("area lights");
      return;
    }
    const NodeId lamp = addChild(node, {{object.name + "_light"}, {.rotation = {0, 0, 1, 0}}});
    model_.nodes[lamp].light = model_.lights.add(lightOf(object));
  }

  // A mesh or a material inside a text asset, which may be the scene itself.
  void withObject(const Reference& reference, std::string_view kind, const std::function<void(const Value&)>& use) {
    const std::optional<Path> path = reference.guid == kOwnFile ? assets_.source() : assets_.find(reference.guid, kind);
    if (!path || isImportedModel(*path)) return;
    const auto [entry, added] = objects_.try_emplace(reference.guid);
    assets_.attempt(*path, [&, &objects = entry->second, isNew = added] {
      if (isNew) {
        rejectOtherModel(*path);
        for (Object& object : readObjects(*assets_.files().read(*path),
                                          [](int id) { return id == kMeshClass || id == kMaterialClass; })) {
          if (object.fields()) objects.emplace(object.fileId, std::move(object));
        }
      }
      if (objects.contains(reference.fileId)) return use(objects.at(reference.fileId).fields());
      if (isNew || !objects.empty())
        throw Error("unity.missing-object", fmt::format("holds no {} with the id {}", kind, reference.fileId));
    });
  }

  Shape findShape(const Reference& reference) {
    if (reference.guid == kBuiltInMeshes) {
      if (std::optional<Mesh> mesh = builtInMesh(reference.fileId))
        return {&(ownMeshes_[reference] = std::move(*mesh))};
      leftOut_.insert(fmt::format("Unity's own mesh {}", reference.fileId));
      return {};
    }
    if (const ModelAsset* asset = library_.modelOf(reference.guid)) {
      useOf(*asset);
      if (const auto found = asset->meshes.find(reference.fileId); found != asset->meshes.end()) {
        const Node& node = asset->model.nodes[found->second];
        return {&asset->model.meshes[node.mesh], asset, node.skin,
                node.skin ? asset->model.skins[node.skin].inverseBinds.view() : std::vector<glm::mat4>()};
      }
      assets_.report().warn("unity.missing-object", fmt::format("{} has no mesh with the id {}",
                                                                assets_.relative(asset->path), reference.fileId));
      return {};
    }
    Shape shape;
    withObject(reference, "mesh", [&](const Value& fields) {
      MeshAsset read = readMesh(fields);
      if (read.inverseBinds.size() != fields["m_BindPose"].items().size())
        leftOut_.insert(fmt::format("the skin of \"{}\"", read.mesh.name));
      if (!fields["m_Shapes"]["shapes"].items().empty())
        leftOut_.insert(fmt::format("the blend shapes of \"{}\"", read.mesh.name));
      shape.mesh = &(ownMeshes_[reference] = std::move(read.mesh));
      shape.inverseBinds = std::move(read.inverseBinds);
    });
    return shape;
  }

  ModelUse& useOf(const ModelAsset& asset) {
    return uses_.try_emplace(asset.meta.guid, ModelUse{{asset, assets_, materialFolder_}}).first->second;
  }

  MaterialId materialOfModel(const ModelAsset& asset, MaterialId own) {
    ModelUse& use = useOf(asset);
    const auto [entry, added] = use.materials.try_emplace(own);
    if (!added) return entry->second;
    std::optional<MaterialChoice> choice = use.matcher.remapped(own);
    if (!choice && asset.meta.findsMaterialsByName) choice = use.matcher.guessed(own);
    if (choice) entry->second = maker_.add(choice->file);
    if (entry->second) {
      choices_.push_back(fmt::format("\"{}\" of {} took {} ({})", asset.model.materials[own].name,
                                     assets_.relative(asset.path), assets_.relative(choice->file), choice->reason));
      return entry->second;
    }
    use.keepsOwn = true;
    return entry->second = maker_.copy(asset.model, own);
  }

  MaterialId defaultMaterial() {
    if (!default_) default_ = maker_.add(MaterialFile{"Default-Material", {46, "0000000000000000f000000000000000"}});
    return default_;
  }

  MaterialId findMaterial(const Reference& reference) {
    if (isDefaultMaterial(reference)) return defaultMaterial();
    if (const ModelAsset* asset = library_.modelOf(reference.guid)) {
      const auto own = asset->materials.find(reference.fileId);
      return own == asset->materials.end() ? MaterialId() : materialOfModel(*asset, own->second);
    }
    const std::optional<Path> path = reference.guid == kOwnFile ? std::nullopt : assets_.find(reference.guid, {});
    MaterialId made;
    if (path && extensionOf(*path) == ".mat") {
      made = maker_.add(*path);
      if (made) choices_.push_back(fmt::format("{} (linked)", assets_.relative(*path)));
    } else {
      withObject(reference, "material", [&](const Value& fields) { made = maker_.add(readMaterial(fields)); });
    }
    return made;
  }

  MaterialId materialOf(const GameObject& object, const Shape& shape, size_t slot) {
    if (slot < object.materials.size() && object.materials[slot]) {
      const auto [entry, added] = materials_.try_emplace(object.materials[slot]);
      if (added) entry->second = findMaterial(entry->first);
      if (entry->second) return entry->second;
    }
    const MaterialId own = shape.mesh->primitives[slot].material;
    return own ? materialOfModel(*shape.asset, own) : defaultMaterial();
  }

  // For each joint of a model's skin, the object that stands for it. Empty unless all are found.
  std::vector<uint32_t> bonesOfModel(uint32_t index, const Shape& shape) const {
    const GameObject& object = level_.scene.objects[index];
    const std::vector<NodeId>& wanted = shape.asset->model.skins[shape.skin].joints;
    if (object.bonesInSkinOrder && object.bones.size() == wanted.size()) return object.bones;
    std::map<std::string_view, uint32_t> byName;
    for (const uint32_t bone : object.bones) byName.emplace(level_.scene.objects[bone].name, bone);
    std::vector<uint32_t> bones;
    for (size_t i = 0; i < wanted.size() && !byName.empty(); ++i) {
      const Node& joint = shape.asset->model.nodes[wanted[i]];
      const auto bone = byName.contains(joint.name) ? byName.find(joint.name) : byName.find(joint.name + " 1");
      // Vertices without weights are bound to the mesh's own node.
      if (bone == byName.end() && joint.skin != shape.skin) return {};
      bones.push_back(bone == byName.end() ? index : bone->second);
    }
    return std::set(bones.begin(), bones.end()).size() == wanted.size() ? bones : std::vector<uint32_t>();
  }

  // Empty unless every joint has a bone.
  std::vector<NodeId> jointsOf(uint32_t index, const Shape& shape) {
    const std::vector<uint32_t> bones = shape.skin ? bonesOfModel(index, shape) : level_.scene.objects[index].bones;
    if (bones.size() != shape.inverseBinds.size()) return {};
    if (!std::ranges::all_of(bones, [&](uint32_t bone) { return level_.states[bone].placed; })) return {};
    std::vector<NodeId> joints;
    std::set<uint32_t> seen;
    for (const uint32_t bone : bones) {
      const NodeId node = nodeOf(bone);
      // A combined mesh may bind one bone in several ways, and glTF lists a joint once.
      joints.push_back(seen.insert(bone).second
                           ? node
                           : addChild(node, {{fmt::format("{}_bind{}", model_.nodes[node].name, joints.size())}}));
    }
    return joints;
  }

  const Shape& shapeOf(const Reference& mesh) {
    const auto [known, isNew] = shapes_.try_emplace(mesh);
    if (isNew) known->second = findShape(mesh);
    return known->second;
  }

  // A mesh that is drawn anyway costs nothing more.
  MeshId colliderMeshOf(const Reference& reference) {
    const Mesh* mesh = shapeOf(reference).mesh;
    if (!mesh || triangleCount(*mesh) == 0) return {};
    const auto drawn = meshes_.lower_bound({mesh, false, {}});
    if (drawn != meshes_.end() && std::get<0>(drawn->first) == mesh && !std::get<1>(drawn->first)) return drawn->second;
    return meshes_[{mesh, false, {}}] = model_.meshes.add(bareSurfaceOf(*mesh));
  }

  void addMesh(uint32_t index, NodeId node) {
    const GameObject& object = level_.scene.objects[index];
    const Shape& shape = shapeOf(object.mesh);
    if (!shape.mesh) return;
    std::vector<MaterialId> materials;
    for (size_t slot = 0; slot < shape.mesh->primitives.size(); ++slot)
      materials.push_back(materialOf(object, shape, slot));
    std::vector<NodeId> joints = jointsOf(index, shape);
    if (!shape.inverseBinds.empty() && joints.empty() && !object.bones.empty())
      leftOut_.insert(fmt::format("the skin of \"{}\", whose bones were not found", object.name));

    const auto [entry, added] = meshes_.try_emplace({shape.mesh, !joints.empty(), materials});
    if (added) {
      Mesh mesh = *shape.mesh;
      for (size_t slot = 0; slot < materials.size(); ++slot) {
        maker_.assign(materials[slot], mesh.primitives[slot]);
        if (joints.empty()) mesh.primitives[slot].influences.clear();
      }
      std::erase_if(mesh.primitives, [](const Primitive& primitive) { return primitive.indices.empty(); });
      if (!mesh.primitives.empty()) entry->second = model_.meshes.add(std::move(mesh));
    }
    model_.nodes[node].mesh = entry->second;
    if (!joints.empty() && entry->second)
      model_.nodes[node].skin = model_.skins.add({{object.name}, std::move(joints), shape.inverseBinds});
  }

  void reportOnModels() {
    Report& report = assets_.report();
    for (const auto& [guid, use] : uses_) {
      const ModelAsset& asset = *library_.modelOf(guid);
      for (Message message : asset.remarks.messages()) {
        message.text = assets_.relative(asset.path) + ": " + message.text;
        if (use.keepsOwn || !concernsMaterials(message)) report.add(std::move(message));
      }
      if (!asset.model.lights.empty()) leftOut_.insert("the lights inside " + assets_.relative(asset.path));
      if (!asset.model.clips.empty()) leftOut_.insert("the clips inside " + assets_.relative(asset.path));
    }
    if (!choices_.empty()) report.note("unity.materials", listNames(choices_, choices_.size()));
    if (!leftOut_.empty())
      report.warn("unity.left-out", "left out " + listNames(std::vector(leftOut_.begin(), leftOut_.end()), 20));
  }

  const Level& level_;
  PrefabLibrary& library_;
  Assets& assets_;
  const std::optional<Path>& materialFolder_;
  Model model_;
  MaterialMaker maker_;
  std::vector<NodeId> nodeOf_;
  std::set<std::string> leftOut_;
  std::vector<std::string> choices_;
  std::map<std::string, std::map<int64_t, Object>> objects_;  // by GUID
  std::map<std::string, ModelUse> uses_;
  std::map<Reference, Mesh> ownMeshes_;
  std::map<Reference, Shape> shapes_;
  std::map<Reference, MaterialId> materials_;
  std::map<std::tuple<const Mesh*, bool, std::vector<MaterialId>>, MeshId> meshes_;
  MaterialId default_;
};

}  // namespace

Model modelOf(const Level& level, PrefabLibrary& library, Assets& assets, const std::optional<Path>& materialFolder,
              Purpose purpose) {
  return ModelMaker(level, library, assets, materialFolder).make(purpose);
}

}  // namespace smelt::unity
