#include "doctor/sibling_lods.h"

#include <algorithm>
#include <array>
#include <map>

#include <fmt/core.h>

#include "core/text.h"
#include "doctor/skins.h"
#include "geometry/authored_lods.h"
#include "geometry/simplify.h"
#include "model/hierarchy.h"

namespace smelt {
namespace {

constexpr size_t kFewestTriangles = 2000;
constexpr double kMostError = 0.04;  // of the radius, so 2% of the size
constexpr double kLeastSaving = 0.15;

bool isDetailJoint(const std::string& name) {
  const std::string lower = toLower(name);
  const auto mentions = [&](const char* word) { return lower.find(word) != lower.npos; };
  if (lower.ends_with("end") || (mentions("roll") && !mentions("controll"))) return true;
  return std::ranges::any_of(std::array{"finger", "thumb", "index", "middle", "handring", "ring_", "ring.", "pinky",
                                        "little", "toe", "twist"},
                             mentions) &&
         !mentions("spine") && !mentions("spring");
}

// By mesh, its lower levels.
std::map<MeshId, std::vector<MeshId>> addLevelMeshes(Model& model, std::span<const double> ratios) {
  std::vector<MeshId> kept = collisionMeshes(model);
  for (const auto& family : lodFamilies(model)) {
    for (const auto& [level, node] : family) kept.push_back(model.nodes[node].mesh);
  }
  Model source = model;
  for (size_t i = 0; i < source.meshes.size(); ++i) {
    Mesh& mesh = source.meshes[i];
    if (triangleCount(mesh) < kFewestTriangles) kept.emplace_back(i);
    mesh.weights.clear();
    mesh.targetNames.clear();
    for (Primitive& primitive : mesh.primitives) primitive.targets.clear();
  }
  for (Node& node : source.nodes) node.weights.clear();
  Simplifier simplifier(source, kept);
  std::map<MeshId, std::vector<MeshId>> levels;
  for (size_t level = 0; level < ratios.size(); ++level) {
    Simplified simplified = simplifier.reduce({ratios[level], kMostError});
    for (size_t i = 0; i < source.meshes.size(); ++i) {
      std::vector<MeshId>& own = levels[MeshId(i)];
      const auto before = static_cast<double>(triangleCount(model.meshes[own.empty() ? MeshId(i) : own.back()]));
      if (own.size() != level ||
          static_cast<double>(triangleCount(simplified.meshes[i])) >= before * (1 - kLeastSaving))
        continue;
      simplified.meshes[i].name += fmt::format("_LOD{}", level + 1);
      own.push_back(model.meshes.add(std::move(simplified.meshes[i])));
    }
  }
  return levels;
}

void foldDetailJoints(Model& model, const std::vector<NodeId>& lastLevels) {
  std::map<SkinId, std::vector<NodeId>> users;
  for (const NodeId id : lastLevels) {
    if (model.nodes[id].skin) users[model.nodes[id].skin].push_back(id);
  }
  for (const auto& [skin, nodes] : users) {
    const SkinId own = model.skins.add(model.skins[skin]);
    std::vector<MeshId> meshes;
    for (const NodeId id : nodes) {
      model.nodes[id].skin = own;
      if (!std::ranges::count(meshes, model.nodes[id].mesh)) meshes.push_back(model.nodes[id].mesh);
    }
    std::vector<bool> goes;
    for (const NodeId joint : model.skins[own].joints) goes.push_back(isDetailJoint(model.nodes[joint].name));
    foldJoints(model, own, meshes, std::move(goes));
  }
}

}  // namespace

size_t addSiblingLods(Model& model, std::span<const double> ratios, bool fewerJoints) {
  if (fewerJoints) separateSkinnedMeshes(model);
  auto levels = addLevelMeshes(model, ratios);
  const std::vector<NodeId> parents = parentsOf(model);
  std::vector<NodeId> lastLevels;
  for (size_t i = 0; i < parents.size(); ++i) {
    const std::vector<MeshId>& meshes = levels[model.nodes[i].mesh];
    if (!meshes.empty() && model.nodes[i].name.empty()) model.nodes[i].name = fmt::format("mesh_{}", i);
    for (size_t level = 0; level < meshes.size(); ++level) {
      const Node& base = model.nodes[i];
      Node sibling{.local = base.local, .mesh = meshes[level], .skin = base.skin, .instances = base.instances};
      sibling.name = fmt::format("{}_LOD{}", base.name, level + 1);
      const NodeId added = model.nodes.add(std::move(sibling));
      if (parents[i]) model.nodes[parents[i]].children.push_back(added);
      for (Scene& scene : model.scenes) {
        if (!parents[i] && std::ranges::count(scene.roots, NodeId(i))) scene.roots.push_back(added);
      }
      if (level + 1 == meshes.size()) lastLevels.push_back(added);
    }
  }
  if (fewerJoints) foldDetailJoints(model, lastLevels);
  return model.nodes.size() - parents.size();
}

}  // namespace smelt
