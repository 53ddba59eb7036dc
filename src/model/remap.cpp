#include "model/remap.h"

#include <algorithm>
#include <numeric>
#include <set>

namespace smelt {
namespace {

void warnOfOpaqueExtensions(const Model& model, Report& report) {
  if (report.has("model.extension-indices")) return;
  std::set<std::string> names;
  forEachElement(model, [&](const Element& element) {
    for (const Extension& extension : element.extensions) {
      if (extension.opaque) names.insert(extension.name);
    }
  });
  for (const std::string& name : names) {
    report.warn("model.extension-indices",
                "parts of the model were renumbered, and any index inside the unknown extension " + name + " was not");
  }
}

bool drivesNothing(const Track& track) {
  if (track.property != Track::Property::Other) return !track.node;
  return std::ranges::any_of(track.target.extensions, [](const Extension& extension) {
    return std::ranges::count(extension.links, kNoIndex, &Link::index) > 0;
  });
}

void dropDanglingItems(Model& model) {
  for (Skin& skin : model.skins) {
    if (std::ranges::count(skin.joints, NodeId())) throw Error("internal", "a skin's joint was removed");
  }
  for (Clip& clip : model.clips) std::erase_if(clip.tracks.edit(), drivesNothing);
  for (Mesh& mesh : model.meshes) {
    for (Primitive& primitive : mesh.primitives) {
      for (VariantMaterial& choice : primitive.variantMaterials) std::erase(choice.variants, VariantId());
      std::erase_if(primitive.variantMaterials,
                    [](const VariantMaterial& choice) { return !choice.material || choice.variants.empty(); });
    }
  }
  for (Morph& morph : model.morphs) {
    std::erase_if(morph.targets, [](const Morph::Target& target) { return !target.mesh; });
    std::erase_if(morph.bones, [](const Morph::BoneOffset& bone) { return !bone.node; });
    std::erase_if(morph.materials, [](const Morph::MaterialOffset& offset) { return !offset.material; });
    std::erase_if(morph.frames, [](const MaterialFrame& frame) { return !frame.material; });
    std::erase_if(morph.impulses, [](const Morph::Impulse& impulse) { return !impulse.body; });
    // A flip picks its member by position, so it keeps the gaps.
    if (morph.type != Morph::Type::Flip)
      std::erase_if(morph.members, [](const Morph::Member& it) { return !it.morph; });
  }
  for (Node& node : model.nodes) {
    if (node.mesh) continue;
    node.skin = {};
    node.weights.clear();
    node.instances.clear();
  }
  for (Clip& clip : model.clips) {
    std::erase_if(clip.tracks.edit(), [&](const Track& track) {
      return track.property == Track::Property::Weights && !model.nodes[track.node].mesh;
    });
  }
}

}  // namespace

Remap::Remap(const Model& model) {
  forEachTable([&](Kind kind, auto table) {
    std::vector<uint32_t>& targets = targets_[static_cast<size_t>(kind)];
    targets.resize((model.*table).size());
    std::iota(targets.begin(), targets.end(), 0U);
  });
}

void Remap::removeOrphanedDynamics(const Model& model) {
  const auto gone = [&](auto... ids) { return ((ids && !(*this)(ids)) || ...); };
  removeIf(model.constraints, [&](const Constraint& it) { return gone(it.node, it.source); });
  removeIf(model.ikChains, [&](const IkChain& it) {
    return gone(it.controller, it.effector) || std::ranges::any_of(it.links, gone, &IkLink::node);
  });
  removeIf(model.closures, [&](const Closure& it) { return gone(it.first, it.second); });
  removeIf(model.anchors, [&](const Anchor& it) { return gone(it.node); });
  removeIf(model.rigidBodies, [&](const RigidBody& it) { return gone(it.node); });
  removeIf(model.physicsJoints, [&](const PhysicsJoint& it) { return gone(it.first, it.second); });
}

// A node hangs in one place only, so a twin leaves its parent's list instead of being redirected there.
void Remap::rehangNodes(Model& model) const {
  const std::vector<uint32_t>& targets = targets_[static_cast<size_t>(Kind::Node)];
  const auto goes = [&](NodeId id) { return targets[id.index] != id.index; };
  for (Scene& scene : model.scenes) std::erase_if(scene.roots, goes);
  for (Node& node : model.nodes) std::erase_if(node.children, goes);
  for (size_t i = 0; i < targets.size(); ++i) {
    if (targets[i] == i || targets[i] == kNoIndex) continue;
    std::ranges::copy(model.nodes[i].children, std::back_inserter(model.nodes[targets[i]].children));
  }
}

void Remap::renumber(Model& model) const {
  changeReferences(model, [&](Entry entry) { return targets_[static_cast<size_t>(entry.kind)][entry.index]; });
}

void Remap::apply(Model& model, Report& report) {
  removeOrphanedDynamics(model);
  rehangNodes(model);
  bool changed = false;
  forEachTable([&](Kind kind, auto member) {
    auto& table = model.*member;
    std::vector<uint32_t>& targets = targets_[static_cast<size_t>(kind)];
    std::vector<uint32_t> places(targets.size(), kNoIndex);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < targets.size(); ++i) {
      if (targets[i] != i) continue;
      if (kept != i) table[kept] = std::move(table[i]);
      places[i] = kept++;
    }
    changed |= kept != table.size();
    table.resize(kept);
    for (uint32_t& target : targets) target = target == kNoIndex ? target : places[target];
  });
  if (!changed) return;
  renumber(model);
  dropDanglingItems(model);
  warnOfOpaqueExtensions(model, report);
}

Remap Remap::append(Model& model, Model other, Report& report) {
  Remap remap(other);
  forEachTable([&](Kind kind, auto table) {
    for (uint32_t& target : remap.targets_[static_cast<size_t>(kind)]) target += (model.*table).size();
  });
  remap.renumber(other);
  warnOfOpaqueExtensions(other, report);
  forEachTable([&](Kind, auto table) { std::ranges::move(other.*table, std::back_inserter(model.*table)); });
  return remap;
}

MeshId addCopyOfMesh(Model& model, MeshId mesh) {
  const MeshId copy = model.meshes.add(model.meshes[mesh]);
  for (Morph& morph : model.morphs) {
    for (size_t i = 0, count = morph.targets.size(); i < count; ++i) {
      if (morph.targets[i].mesh == mesh) morph.targets.push_back({copy, morph.targets[i].index});
    }
  }
  return copy;
}

}  // namespace smelt
