#include "smelt/outfit.h"

#include <algorithm>
#include <deque>
#include <memory_resource>
#include <unordered_map>

#include <fmt/core.h>
#include <glm/matrix.hpp>

#include "assembly/bind_pose.h"
#include "assembly/dynamics.h"
#include "assembly/faces.h"
#include "assembly/grafting.h"
#include "model/hierarchy.h"
#include "model/sharing.h"
#include "playback/morphs.h"

namespace smelt {
namespace {

std::string labelOf(const OutfitPart& part) {
  return part.file.empty() ? "part \"" + part.id + "\"" : "part \"" + part.id + "\" (" + part.file + ")";
}

void checkTopologies(const OutfitRequest& request) {
  const OutfitPart* lines = nullptr;
  const OutfitPart* surfaces = nullptr;
  for (const OutfitPart& part : request.parts()) {
    for (const Mesh& mesh : part.model->meshes) {
      for (const Primitive& it : mesh.primitives) (it.topology == Topology::Triangles ? surfaces : lines) = &part;
    }
  }
  if (!lines || !surfaces) return;
  throw Error("outfit.topology",
              fmt::format("{} has lines or points, and {} has surfaces", labelOf(*lines), labelOf(*surfaces)),
              "Assemble them as two outfits.");
}

// A bone that the outfit has already keeps none of the part's, so they move to a new node below it.
void lowerObjects(Model& model, NodeId bone, std::string name) {
  const NodeId holder = model.nodes.add({{std::move(name)}});
  moveObjects(model.nodes[bone], model.nodes[holder]);
  model.nodes[bone].children.push_back(holder);
  for (Clip& clip : model.clips) {
    for (Track& track : clip.tracks) {
      if (track.node == bone && track.property == Track::Property::Weights) track.node = holder;
    }
  }
}

// glTF forbids a skin to list a node twice, as it would if two of its bones became one.
void foldRepeatedJoints(Model& model, std::span<const NodeId> shared) {
  std::vector<bool> done(model.meshes.size());
  for (size_t s = 0; s < model.skins.size(); ++s) {
    Skin& skin = model.skins[s];
    Skin folded{Element(skin)};
    std::vector<uint16_t> numbers;
    std::map<NodeId, size_t> seen;
    for (size_t j = 0; j < skin.joints.size(); ++j) {
      const NodeId target = shared[skin.joints[j].index];
      const size_t next = folded.joints.size();
      numbers.push_back(static_cast<uint16_t>(target ? seen.emplace(target, next).first->second : next));
      if (numbers.back() != next) continue;
      folded.joints.push_back(skin.joints[j]);
      folded.inverseBinds.push_back(skin.inverseBinds[j]);
    }
    skin = std::move(folded);
    for (const Node& node : model.nodes) {
      if (node.skin != SkinId(s) || !node.mesh || done[node.mesh.index]) continue;
      done[node.mesh.index] = true;
      for (Primitive& primitive : model.meshes[node.mesh].primitives) renumberJoints(primitive, numbers);
    }
  }
}

}  // namespace

/// Appends a copy of each part, notes what is the same or must go, and applies one Remap at the end.
class OutfitAssembly {
 public:
  OutfitAssembly(const OutfitRequest& request, const MorphRemapper& remapper)
      : request_(request), remapper_(remapper), outfit_{nullptr, request} {}

  SharedOutfit run() {
    checkTopologies(request_);
    size_t nodes = 0;
    for (const OutfitPart& part : request_.parts()) {
      nodes += part.model->nodes.size() + std::ranges::count_if(part.model->nodes, holdsObject);
    }
    bones_.reserve(nodes);
    outfit_.parts.reserve(request_.parts().size());
    for (const OutfitPart& part : request_.parts()) inFile(part.file, [&] { add(part, nodes); });
    finish();
    return std::make_shared<const Outfit>(std::move(outfit_));
  }

 private:
  struct Bone {
    NodeId node;    // in the outfit
    uint32_t part;  // that brought it
    NodeId source;  // in that part
  };

  void add(const OutfitPart& part, size_t nodesInAll) {
    const bool isBody = outfit_.parts.empty();
    const std::string label = labelOf(part);
    binds_.emplace_back(*part.model);
    PartRemap& mapping = outfit_.parts.emplace_back();
    mapping.id_ = part.id;
    mapping.prefix_ = isBody ? "" : part.id + "/";
    mapping.source_ = part.model;
    mapping.hiddenFaces_ = part.hiddenFaces;
    mapping.firstFace_ = static_cast<uint32_t>(faces_);

    Model copy = *part.model;
    listMeshMorphs(copy);
    const std::vector<MorphId> idle = hideFaces(copy, part, mapping);
    faces_ += faceCount(copy);
    if (part.includeDynamics) physics_.add(copy, label);
    std::vector<NodeId> shared(copy.nodes.size());
    if (isBody) {
      model_ = std::move(copy);
      model_.nodes.reserve(nodesInAll);  // `bones_` views the names
      const std::vector<NodeId>& roots = shownRoots(model_);
      root_ = rootJoint(model_);
      if (!root_ && !roots.empty()) root_ = roots[0];
      appended_.emplace_back(model_);
    } else {
      graft(std::move(copy), part, shared);
    }
    origins_.add(label, model_);
    for (const MorphId morph : idle) idleMorphs_.push_back(appended_.back()(morph));
    listBones(part, shared);
  }

  // Returns the morphs that moved only what is now hidden.
  static std::vector<MorphId> hideFaces(Model& copy, const OutfitPart& part, PartRemap& mapping) {
    std::vector<MorphId> idle;
    if (part.hiddenFaces.empty()) return idle;
    mapping.vertices_ = removeFaces(copy, part.hiddenFaces);
    for (size_t i = 0; i < copy.morphs.size(); ++i) {
      if (!movesVertices(copy, copy.morphs[i]) && movesVertices(*part.model, copy.morphs[i])) idle.emplace_back(i);
    }
    return idle;
  }

  const Bone* targetOf(const OutfitPart& part, NodeId id) const {
    const Node& node = part.model->nodes[id];
    if (const auto mapped = part.boneMap.find(id); mapped != part.boneMap.end()) {
      const auto found = bones_.find(mapped->second);
      if (found != bones_.end()) return &found->second;
      throw Error("outfit.unknown-target",
                  fmt::format("bone \"{}\" of {} is mapped to \"{}\", which neither {} nor an earlier part has",
                              node.name, labelOf(part), mapped->second, labelOf(request_.parts()[0])),
                  "A part's own bones are called \"part/bone\".");
    }
    if (!part.matchBodyBones || (holdsObject(node) && !binds_.back().isJoint(id))) return nullptr;
    const auto found = bones_.find(node.name);
    return found != bones_.end() && found->second.part == 0 ? &found->second : nullptr;
  }

  // Fills in `shared`, and returns what takes each shared bone's space to the outfit's, where they differ.
  std::map<NodeId, glm::mat4> matchBones(const OutfitPart& part, std::vector<NodeId>& shared) {
    std::map<NodeId, glm::mat4> changes;
    BindPose& own = binds_.back();
    for (size_t i = 0; i < shared.size(); ++i) {
      const NodeId id(i);
      const Bone* target = targetOf(part, id);
      if (!target) continue;
      BindPose& other = binds_[target->part];
      const BindPose::Fit fit = own.fit(id, other, target->source, request_.bindTolerance());
      if (fit.difference <= request_.bindTolerance()) {
        shared[i] = target->node;
        if (fit.difference > 0) changes[id] = fit.change;
      } else if (own.isJoint(id) || other.isJoint(target->source) || part.boneMap.contains(id)) {
        throw Error(
            "outfit.bind-mismatch",
            fmt::format("bone \"{}\" of {} is bound {:.3g} away from \"{}\" of {}, and the tolerance is {}",
                        part.model->nodes[i].name, labelOf(part), fit.difference, model_.nodes[target->node].name,
                        labelOf(request_.parts()[target->part]), request_.bindTolerance()),
            "Export both in one pose and unit, raise bindTolerance, or turn off matchBodyBones.");
      }
    }
    return changes;
  }

  void graft(Model copy, const OutfitPart& part, std::vector<NodeId>& shared) {
    const std::string& prefix = outfit_.parts.back().prefix_;
    const std::map<NodeId, glm::mat4> changes = matchBones(part, shared);
    const std::vector<NodeId> roots = shownRoots(copy);
    for (size_t i = 0; i < shared.size(); ++i) {
      std::string& name = copy.nodes[i].name;
      if (shared[i] && !holdsObject(copy.nodes[i])) continue;
      name = name.empty() ? prefix + "bone_" + std::to_string(i) : prefix + name;
      if (shared[i]) lowerObjects(copy, NodeId(i), name);
    }
    for (const auto& [bone, change] : changes) {
      for (const NodeId child : copy.nodes[bone].children) {
        if (child.index >= shared.size() || !shared[child.index]) rebase(copy, child, change);
      }
    }
    for (Anchor& anchor : copy.anchors) {
      const auto change = changes.find(anchor.node);
      if (change != changes.end()) anchor.local = toTransform(change->second * toMatrix(anchor.local));
    }
    for (Skin& skin : copy.skins) {
      skin.skeleton = {};
      for (size_t j = 0; j < skin.joints.size() && !changes.empty(); ++j) {
        const auto change = changes.find(skin.joints[j]);
        if (change != changes.end()) skin.inverseBinds[j] = change->second * skin.inverseBinds[j];
      }
    }
    std::vector<NodeId> targets = shared;
    std::erase(targets, NodeId());
    std::ranges::sort(targets);
    if (std::ranges::adjacent_find(targets) != targets.end()) foldRepeatedJoints(copy, shared);

    std::vector<NodeId> underRoot;
    std::vector<NodeId> inScene;
    for (const NodeId root : roots) {
      if (shared[root.index]) continue;
      // glTF ignores the transform of a skinned mesh's node, and wants it at the top.
      const bool staysAtTop = !root_ || (copy.nodes[root].skin && copy.nodes[root].children.empty());
      (staysAtTop ? inScene : underRoot).push_back(root);
      if (!staysAtTop) rebase(copy, root, glm::inverse(binds_[0].rest(root_)));
    }
    prefixNames(copy, prefix);
    warnOfLostExtensions(copy, part.file, outfit_.report);
    copy.scenes.clear();
    copy.defaultScene = {};

    const Remap& appended = appended_.emplace_back(Remap::append(model_, std::move(copy), outfit_.report));
    for (const NodeId root : underRoot) model_.nodes[root_].children.push_back(appended(root));
    for (const NodeId root : inScene) shownRoots(model_).push_back(appended(root));
  }

  static void prefixNames(Model& copy, const std::string& prefix) {
    const auto prefixAll = [&](auto& table) {
      for (Element& element : table) element.name.insert(0, prefix);
    };
    prefixAll(copy.clips);
    prefixAll(copy.anchors);
    prefixAll(copy.ikChains);
    prefixAll(copy.morphs);
    for (Mesh& mesh : copy.meshes) {
      for (std::string& name : mesh.targetNames) name.insert(0, prefix);
    }
  }

  void listBones(const OutfitPart& part, std::span<const NodeId> shared) {
    const auto number = static_cast<uint32_t>(binds_.size() - 1);
    for (size_t i = 0; i < shared.size(); ++i) {
      const NodeId source(i);
      const Bone bone{appended_.back()(source), number, source};
      const Node& node = model_.nodes[bone.node];
      if (shared[i]) twins_.emplace_back(bone.node, shared[i]);
      if (shared[i] || node.name.empty()) continue;
      const auto [entry, added] = bones_.try_emplace(node.name, bone);
      if (added || !binds_.back().isJoint(source)) continue;
      const Bone earlier = entry->second;
      if (!binds_[earlier.part].isJoint(earlier.source)) {
        entry->second = bone;
      } else if (number > 0) {
        throw Error("outfit.name-conflict",
                    fmt::format("{} and {} would both have a bone called \"{}\"", labelOf(part),
                                labelOf(request_.parts()[earlier.part]), node.name),
                    "Rename the bone, or give the part another id.");
      }
    }
  }

  void mergeSharedImages(Remap& remap) const {
    std::map<const Bytes*, ImageId> images;
    for (size_t i = 0; i < model_.images.size(); ++i) {
      if (const Bytes* bytes = model_.images[i].bytes.get()) {
        remap.merge(ImageId(i), images.emplace(bytes, ImageId(i)).first->second);
      }
    }
    std::map<ImageId, TextureId> textures;
    for (size_t i = 0; i < model_.textures.size(); ++i) {
      const Texture& texture = model_.textures[i];
      if (!texture.image || !texture.extensions.empty()) continue;
      const TextureId first = textures.emplace(remap(texture.image), TextureId(i)).first->second;
      if (model_.textures[first].sampler == texture.sampler) remap.merge(TextureId(i), first);
    }
  }

  void finish() {
    const std::vector<OutfitPart>& parts = request_.parts();
    Remap remap(model_);
    for (const auto& [twin, kept] : twins_) remap.merge(twin, kept);
    for (const MorphId morph : idleMorphs_) remap.remove(morph);
    for (size_t i = 0; i < model_.meshes.size(); ++i) {
      if (model_.meshes[i].primitives.empty()) remap.remove(MeshId(i));
    }
    for (size_t i = 0; i < parts.size(); ++i) {
      if (!parts[i].includeDynamics) removeDynamics(*parts[i].model, appended_[i], remap);
    }
    mergeSharedImages(remap);
    mergeEqualSkins(model_, remap);
    if (const std::vector<Error> conflicts = mergeEqualDynamics(model_, origins_, remap); !conflicts.empty()) {
      throw Error(conflicts[0]);
    }
    remap.apply(model_, outfit_.report);
    model_.physics = physics_.result();
    shareUnchangedLists(model_, *parts[0].model);

    const auto result = std::make_shared<Model>(std::move(model_));
    outfit_.model = result;
    for (size_t i = 0; i < parts.size(); ++i) {
      const Model& source = *parts[i].model;
      PartRemap& mapping = outfit_.parts[i];
      mapping.result_ = result;
      forEachTable([&]<class T>(Kind kind, Table<T> Model::* table) {
        if (kind == Kind::Scene) return;
        std::vector<uint32_t>& ids = mapping.ids_[static_cast<size_t>(kind)];
        ids.resize(kind == Kind::Morph ? origins_.count(i, kind) : (source.*table).size());  // see listMeshMorphs
        for (size_t k = 0; k < ids.size(); ++k) ids[k] = remap(appended_[i](Id<T>(k))).index;
      });
      for (size_t k = 0; k < source.morphs.size(); ++k) {
        const MorphId id = mapping.morph(MorphId(k));
        if (!id) continue;
        Morph& morph = result->morphs[id];
        std::string name = std::move(morph.name);
        morph = inFile(parts[i].file, [&] { return remapper_(source.morphs[k], mapping); });
        morph.name = std::move(name);
      }
    }
  }

  const OutfitRequest& request_;
  const MorphRemapper& remapper_;
  Outfit outfit_;
  Model model_;
  NodeId root_;
  size_t faces_ = 0;
  std::deque<BindPose> binds_;  // these two by part
  std::deque<Remap> appended_;
  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::unordered_map<std::string_view, Bone> bones_{&arena_};
  std::vector<std::pair<NodeId, NodeId>> twins_;
  std::vector<MorphId> idleMorphs_;
  Origins origins_;
  PhysicsMerger physics_;
};

SharedOutfit assembleOutfit(const OutfitRequest& request) { return OutfitAssembly(request, remapMorph).run(); }

OutfitAssembler outfitAssemblerWith(MorphRemapper remapper) {
  return [remap = std::move(remapper)](const OutfitRequest& request) { return OutfitAssembly(request, remap).run(); };
}

SharedOutfit OutfitBuilder::assemble() const { return assembleOutfit(build()); }

}  // namespace smelt
