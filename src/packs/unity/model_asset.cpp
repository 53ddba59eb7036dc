#include "packs/unity/model_asset.h"

#include <algorithm>

#include <fmt/core.h>
#include <xxhash.h>

#include "formats/unity/material.h"
#include "formats/unity/mesh.h"

namespace smelt::unity {
namespace {

constexpr std::string_view kRootName = "//RootNode";

// An id is a hash of the part's class, its path, and how many equal ones came before. A model that was first imported
// in early 2019 has its name in place of the path. Older importers counted, and listed the names in the .meta. In both,
// a number follows each name that was taken already.
class Numbering {
 public:
  explicit Numbering(const ModelMeta& meta) {
    for (const auto& [classId, names] : meta.names) {
      for (const auto& [id, name] : names) listed_[{classId, name}] = id;
    }
  }

  /// The first is the one to refer to it by.
  std::vector<int64_t> idsOf(int classId, std::string_view className, const std::string& path,
                             const std::string& name) {
    std::vector ids{hashOf(className, path)};
    if (name != path) ids.push_back(hashOf(className, name));
    if (const auto listed = listed_.find({classId, name}); listed != listed_.end()) ids.push_back(listed->second);
    return ids;
  }

  std::string uniqueName(const std::string& name) {
    const int earlier = named_[name]++;
    return earlier == 0 ? name : fmt::format("{} {}", name, earlier);
  }

 private:
  int64_t hashOf(std::string_view className, const std::string& name) {
    const std::string key = fmt::format("Type:{}->{}", className, name);
    const std::string text = key + std::to_string(hashed_[key]++);
    return static_cast<int64_t>(XXH64(text.data(), text.size(), 0));
  }

  std::map<std::pair<int, std::string>, int64_t> listed_;
  std::map<std::string, int> hashed_;
  std::map<std::string, int> named_;
};

// The importer makes an LODGroup of nodes that are named so.
int levelOf(std::string_view name) {
  const size_t at = name.rfind("_LOD");
  return at != name.npos && at + 5 == name.size() && std::isdigit(static_cast<uint8_t>(name.back())) ? name.back() - '0'
                                                                                                     : -1;
}

class PrefabMaker {
 public:
  explicit PrefabMaker(ModelAsset& asset)
      : asset_(asset), model_(asset.model), numbering_(asset.meta), objectOf_(model_.nodes.size()) {}

  void make() {
    hasLevels_ = std::ranges::any_of(model_.nodes, [](const Node& node) { return levelOf(node.name) == 0; });
    const std::vector<NodeId> tops = model_.scenes.empty() ? std::vector<NodeId>() : model_.scenes[0].roots;
    const bool collapses = tops.size() == 1 && !asset_.meta.preserveHierarchy && extensionOf(asset_.path) == ".fbx";
    const std::string rootPath = std::string(kRootName) + "/root";
    add(collapses ? tops[0] : NodeId(), kNoIndex, rootPath, std::string(kRootName));
    for (const NodeId top : collapses ? std::vector<NodeId>() : tops) addChild(top, 0, rootPath);
    std::vector<GameObject>& objects = asset_.prefab.objects;
    objects[0].name = asset_.path.stem();
    for (size_t i = 0; i < model_.nodes.size(); ++i) {
      if (!model_.nodes[i].skin) continue;
      objects[objectOf_[i]].bonesInSkinOrder = true;
      for (const NodeId joint : model_.skins[model_.nodes[i].skin].joints)
        objects[objectOf_[i]].bones.push_back(objectOf_[joint.index]);
    }
    for (size_t i = 0; i < model_.materials.size(); ++i) {
      const std::string& name = model_.materials[i].name;
      for (const int64_t id : numbering_.idsOf(kMaterialClass, "Material", name, name)) asset_.materials.emplace(id, i);
    }
  }

 private:
  void addChild(NodeId node, uint32_t parent, const std::string& parentPath) {
    const std::string& name = model_.nodes[node].name;
    add(node, parent, parentPath + "/" + name, numbering_.uniqueName(name));
  }

  void add(NodeId id, uint32_t parent, const std::string& path, const std::string& listedName) {
    static const Node kEmpty;
    const Node& node = id ? model_.nodes[id] : kEmpty;
    const auto index = static_cast<uint32_t>(asset_.prefab.objects.size());
    if (id) objectOf_[id.index] = index;
    const glm::quat turn = mirrorX(node.local.rotation);
    GameObject object{
        node.name, parent, mirrorX(node.local.translation), {turn.x, turn.y, turn.z, turn.w}, node.local.scale};
    const auto number = [&](Class type, const std::string& className) {
      const std::string full = type == Class::GameObject ? path : path + "/" + className;
      for (const int64_t fileId : numbering_.idsOf(static_cast<int>(type), className, full, listedName))
        asset_.prefab.handles[fileId] = {index, type};
    };
    number(Class::GameObject, "GameObject");
    number(Class::Transform, "Transform");
    if (node.mesh) {
      number(Class::MeshFilter, "MeshFilter");
      number(Class::MeshRenderer, "MeshRenderer");
      number(Class::SkinnedMeshRenderer, "SkinnedMeshRenderer");
      object.mesh = {meshIdOf(id), asset_.meta.guid};
      object.renders = true;
      if (hasLevels_ && levelOf(node.name) >= 0) {
        object.lodGroup = parent;
        object.lodLevels = 1U << levelOf(node.name);
      }
      if (asset_.meta.addsColliders && !node.skin && !object.isFarLod()) {
        number(Class::MeshCollider, "MeshCollider");
        object.components.colliders.push_back({.type = Class::MeshCollider, .mesh = object.mesh});
      }
      object.materials.resize(model_.meshes[node.mesh].primitives.size());
    }
    asset_.prefab.objects.push_back(std::move(object));
    for (const NodeId child : node.children) addChild(child, index, path);
  }

  // Unity names a mesh after its node.
  int64_t meshIdOf(NodeId node) {
    const std::string& name = model_.nodes[node].name;
    const std::vector<int64_t> ids = numbering_.idsOf(kMeshClass, "Mesh", name, name);
    for (const int64_t id : ids) asset_.meshes.emplace(id, node);
    return firstIds_.try_emplace({model_.nodes[node].mesh, model_.nodes[node].skin}, ids[0]).first->second;
  }

  ModelAsset& asset_;
  const Model& model_;
  Numbering numbering_;
  std::vector<uint32_t> objectOf_;
  std::map<std::pair<MeshId, SkinId>, int64_t> firstIds_;
  bool hasLevels_ = false;
};

}  // namespace

bool isImportedModel(const Path& path) { return extensionOf(path) == ".fbx" || extensionOf(path) == ".obj"; }

void rejectOtherModel(const Path& path) {
  static constexpr std::array kOthers{".blend", ".max", ".ma",  ".mb", ".c4d", ".dae", ".3ds",
                                      ".dxf",   ".skp", ".spm", ".st", ".glb", ".gltf"};
  if (std::ranges::count(kOthers, extensionOf(path)) > 0)
    throw Error("model.export-needed", "is a model that is neither FBX nor OBJ", "Export it as FBX.");
}

ModelAsset importModel(const Path& path, FbxOptions options, obj::Parts objParts, Assets& assets, bool scales) {
  ModelAsset asset{path};
  const SharedBytes bytes = assets.files().read(path);
  if (bytes->empty()) throw Error("file.empty", "is empty", "Copy or export it again.");
  if (const SharedBytes meta = assets.metaOf(path)) {
    assets.attempt(absolutePath(path).text() + ".meta", [&] { asset.meta = readModelMeta(*meta); });
    options.partsInFaceOrder = true;
    options.localOrigins = false;
  }
  if (!scales) {
    asset.meta.scale = 1;
    asset.meta.useFileScale = true;
  }
  options.scale = asset.meta.scale;
  options.useFileUnit = asset.meta.useFileScale;
  options.keepLocalAxes &= !asset.meta.bakeAxisConversion;
  for (const ClipRange& clip : asset.meta.clips)
    options.clips.push_back({clip.name, clip.take, clip.firstFrame, clip.lastFrame});
  if (extensionOf(path) == ".fbx") {
    asset.model = readFbx(*bytes, path, assets.files(), options, asset.remarks);
    return asset;
  }
  asset.model = readObj(*bytes, path, assets.files(), asset.remarks, objParts, options.encoding);
  for (Mesh& mesh : asset.model.meshes) {
    for (Primitive& primitive : mesh.primitives) {
      for (glm::vec3& position : primitive.positions) position *= asset.meta.scale;
    }
  }
  for (Node& node : asset.model.nodes) {
    node.local.translation *= asset.meta.scale;
    // Unity joins the words of a group's name so, and its ids follow from that name.
    if (objParts == obj::Parts::Groups) std::ranges::replace(node.name, ' ', '_');
  }
  return asset;
}

void numberParts(ModelAsset& asset) { PrefabMaker(asset).make(); }

bool concernsMaterials(const Message& message) {
  return message.code.starts_with("texture.") || message.code.starts_with("material.");
}

}  // namespace smelt::unity
