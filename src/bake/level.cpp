#include "bake/level.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "bake/level_colliders.h"
#include "bake/level_details.h"
#include "bake/level_transforms.h"
#include "bake/packing.h"
#include "core/json.h"
#include "core/text.h"
#include "geometry/authored_lods.h"
#include "geometry/batching.h"
#include "geometry/round_attributes.h"
#include "geometry/round_positions.h"
#include "geometry/weld.h"
#include "model/bounds.h"
#include "model/hierarchy.h"
#include "model/level_marks.h"
#include "model/merge_equal.h"
#include "model/mesh.h"
#include "model/prune.h"
#include "model/quantise.h"
#include "model/remap.h"
#include "model/skinning.h"
#include "platform/parallel.h"

namespace smelt {
namespace {

// A level is seen from within, so its positions are rounded as those of a model of this many metres: to 1/256 m.
constexpr float kLevelViewSize = 102;
// A smaller mesh is not worth a request, and a longer one is part of the ground, which must stay sealed to the rest.
constexpr size_t kFewestPropVertices = 1000;
constexpr float kLongestProp = 25;
// Each mesh is only a part of the view, so it needs fewer steps than a model that is shown alone.
constexpr float kStepsAlongLevelMesh = 512;
// For the same reason its first UVs are right to a quarter of a texel at 2048, and not at 4096.
constexpr float kLevelUvTolerance = 2;

std::vector<bool> findKeptNodes(const Model& model, const ModelSettings& settings, Report& report) {
  std::vector<bool> kept(model.nodes.size());
  forEachReference(model, [&](const Reference& reference) {
    const Kind owner = reference.owner.kind;
    const bool isHierarchy = !reference.inExtension && (owner == Kind::Node || owner == Kind::Scene);
    if (reference.target.kind == Kind::Node && !isHierarchy) kept[reference.target.index] = true;
  });
  for (size_t i = 0; i < kept.size(); ++i) {
    for (const Extension& extension : model.nodes[i].extensions) {
      const bool isStill =
          extension.name == kLodDistancesExtension ||
          (extension.name == kBodiesExtension && extension.json.find("\"motion\"") == std::string::npos);
      if (!isStill) kept[i] = true;
    }
  }
  // A root may be in several scenes, so its meshes cannot move to one of them.
  for (size_t i = 0; model.scenes.size() > 1 && i < model.scenes.size(); ++i) {
    for (const NodeId root : model.scenes[i].roots) kept[root.index] = true;
  }
  for (const std::string& glob : settings.keep) {
    bool matches = false;
    for (size_t i = 0; i < kept.size(); ++i) {
      if (model.nodes[i].name == glob || matchesGlob(glob, model.nodes[i].name)) matches = kept[i] = true;
    }
    if (!matches) report.warn("level.keep-unmatched", fmt::format("model.keep has \"{}\", which names no node", glob));
  }
  return kept;
}

std::vector<NodeId> takeEmptiedMarks(Model& model) {
  std::vector<NodeId> emptied;
  for (size_t i = 0; i < model.nodes.size(); ++i) {
    if (model.nodes[i].removeExtension(kEmptiedExtension)) emptied.emplace_back(i);
  }
  return emptied;
}

// Also adds the nodes of the lower levels to `emptied`.
std::map<MeshId, AuthoredDetail> takeAuthoredDetails(Model& model, std::vector<NodeId>& emptied, Report& report) {
  for (const auto& family : lodFamilies(model)) {
    for (const auto& [level, node] : family) {
      if (level > 0) emptied.push_back(node);
    }
  }
  std::map<MeshId, AuthoredDetail> details;
  for (auto& [mesh, levels] : takeAuthoredLods(model, report)) details[mesh].levels = std::move(levels);
  for (const Node& node : model.nodes) {
    const Extension* listed = node.extension(kLodDistancesExtension);
    const Json distances = listed && node.mesh ? parseJson(listed->json) : Json();
    if (!distances.is_array() || !std::ranges::all_of(distances, &Json::is_number)) continue;
    AuthoredDetail& detail = details[node.mesh];
    if (distances.size() <= detail.levels.size() + 1) distances.get_to(detail.distances);
  }
  return details;
}

void dropUnseenStreams(const Model& model, Mesh& mesh) {
  dropUnusedUvs(model, mesh);
  for (Primitive& primitive : mesh.primitives) {
    if (!primitive.material || !primitive.variantMaterials.empty()) continue;
    const Material& material = model.materials[primitive.material];
    if (!material.extensions.empty()) continue;
    if (material.unlit || !material.normalMap.texture) primitive.tangents.clear();
    if (material.unlit) primitive.normals.clear();
  }
}

// The game cannot give a batched mesh another material, so it needs only what its own material reads.
void dropUnseenStreams(Model& model, const std::vector<bool>& kept, std::map<MeshId, AuthoredDetail>& authored) {
  std::set<MeshId> addressable;
  for (const NodeId id : shownNodes(model)) addressable.insert(kept[id.index] ? model.nodes[id].mesh : MeshId());
  for (size_t i = 0; i < model.meshes.size(); ++i) {
    if (addressable.contains(MeshId(i)) || model.meshes[i].targetCount() > 0) continue;
    dropUnseenStreams(model, model.meshes[i]);
    if (!authored.contains(MeshId(i))) continue;
    for (std::vector<Primitive>& level : authored[MeshId(i)].levels) {
      Mesh mesh{{}, std::move(level)};
      dropUnseenStreams(model, mesh);
      level = std::move(mesh.primitives);
    }
  }
}

// Many exporters write a mesh again for each copy of it.
void shareEqualMeshes(Model& model, const BatchOptions& batching) {
  const std::vector<MeshId> first = firstEqualMeshes(model);
  for (size_t i = 0; i < model.nodes.size(); ++i) {
    MeshId& mesh = model.nodes[i].mesh;
    if (!mesh || batching.kept[i]) continue;
    if (!batching.unmerged.contains(mesh) && !batching.unmerged.contains(first[mesh.index])) mesh = first[mesh.index];
  }
}

void removeLevelMarks(Model& model) {
  for (Node& node : model.nodes) {
    node.removeExtension(kMovesExtension);
    node.removeExtension(kLodDistancesExtension);
  }
}

// An empty node that had no children is a marker, such as a spawn point, and stays.
void removeEmptiedNodes(Model& model, const std::vector<NodeId>& emptied, const std::vector<bool>& kept,
                        Report& report) {
  const std::set<NodeId> hadMesh(emptied.begin(), emptied.end());
  const std::vector<NodeId> order = shownNodes(model);
  std::vector<bool> stays(model.nodes.size());
  Remap remap(model);
  for (auto id = order.rbegin(); id != order.rend(); ++id) {
    const Node& node = model.nodes[*id];
    stays[id->index] = (id->index < kept.size() && kept[id->index]) || node.mesh || node.camera || node.light ||
                       !node.extras.empty() || !node.extensions.empty() ||
                       (node.children.empty() && !hadMesh.contains(*id)) ||
                       std::ranges::any_of(node.children, [&](NodeId child) { return stays[child.index]; });
    if (!stays[id->index]) remap.remove(*id);
  }
  remap.apply(model, report);
}

// Every file of the level numbers its images alike, so only meshes go.
void removeUnusedMeshes(Model& model, Report& report) {
  Remap remap(model);
  for (const Entry entry : findUnused(model)) {
    if (entry.kind == Kind::Mesh) remap.remove(entry);
  }
  remap.apply(model, report);
}

// With the largest scale that each is drawn at.
std::map<MeshId, float> findProps(const Model& model) {
  const std::vector<glm::mat4> world = restMatrices(model);
  std::vector<float> sizes;
  std::map<MeshId, float> props;
  for (const Mesh& mesh : model.meshes) {
    Bounds box;
    size_t vertices = 0;
    for (const Primitive& primitive : mesh.primitives) {
      vertices += primitive.vertexCount();
      for (const glm::vec3& position : primitive.positions) box.add(position);
    }
    // A merged mesh has no name.
    if (vertices >= kFewestPropVertices && !mesh.name.empty()) props.emplace(sizes.size(), 0);
    sizes.push_back(box.diagonal());
  }
  for (const NodeId id : shownNodes(model)) {
    const Node& node = model.nodes[id];
    const auto prop = props.find(node.mesh);
    if (prop == props.end()) continue;
    for (const Transform& instance : instancesOf(node)) {
      const glm::mat4 matrix = world[id.index] * toMatrix(instance);
      prop->second = std::max({prop->second, glm::length(matrix[0]), glm::length(matrix[1]), glm::length(matrix[2])});
    }
    if (node.skin || prop->second * sizes[node.mesh.index] > kLongestProp) props.erase(prop);
  }
  // A mesh that only collides is not drawn at any scale.
  std::erase_if(props, [](const auto& prop) { return prop.second == 0; });
  return props;
}

// A merged mesh has no name, and is drawn once.
std::set<MeshId> findMergedMeshes(const Model& model) {
  std::map<MeshId, size_t> copies;
  for (const NodeId id : shownNodes(model)) copies[model.nodes[id].mesh] += instancesOf(model.nodes[id]).size();
  std::set<MeshId> merged;
  for (const auto& [mesh, count] : copies) {
    if (mesh && count == 1 && model.meshes[mesh].name.empty()) merged.insert(mesh);
  }
  return merged;
}

void packLevel(BakedLevel& level, const ModelSettings& settings) {
  Model& model = level.model;
  PositionRounding rounding{std::min(2 * drawnSize(model), kLevelViewSize), kStepsAlongLevelMesh};
  const std::map<MeshId, float> scales = findProps(model);
  std::vector<MeshId> props;
  for (const auto& [mesh, scale] : scales) props.push_back(*level.props.insert(mesh).first);
  std::vector<Mesh> packed(props.size());
  parallelFor(props.size(), [&](size_t i) {
    Model alone;
    alone.materials = model.materials;
    alone.textures = model.textures;
    alone.nodes.add({.mesh = alone.meshes.add(model.meshes[props[i]])});
    // Scales that are about equal count as equal, so that other levels come to the same bytes.
    const float scale = stepWithin(1.5f * scales.at(props[i]));
    packForDownload(alone, settings, settings.meshopt, {kLevelViewSize / scale, kStepsAlongLevelMesh},
                    kLevelUvTolerance);
    packed[i] = std::move(alone.meshes[0]);
  });
  rounding.neverStacked = findMergedMeshes(model);
  packForDownload(model, settings, settings.meshopt, rounding, kLevelUvTolerance);
  rounding.neverStacked.clear();
  for (size_t i = 0; i < props.size(); ++i) model.meshes[props[i]] = std::move(packed[i]);
  rounding.sealsOpenEdges = true;
  for (Model& detail : level.details) packForDownload(detail, settings, settings.meshopt, rounding, kLevelUvTolerance);
}

void countParts(BakedLevel& level) {
  for (const NodeId id : shownNodes(level.model)) {
    const Node& node = level.model.nodes[id];
    const Extension* body = node.extension(kBodiesExtension);
    level.colliders += body && body->json.find("\"geometry\"") != std::string::npos;
    if (!node.mesh) continue;
    level.triangles += instancesOf(node).size() * triangleCount(level.model.meshes[node.mesh]);
    level.drawCalls += level.model.meshes[node.mesh].primitives.size();
  }
}

}  // namespace

BakedLevel bakeLevel(Model model, const ModelSettings& settings, Report& report) {
  if (model.scenes.empty()) {
    const std::vector<NodeId> parents = parentsOf(model);
    Scene& scene = model.scenes.emplace_back();
    for (size_t i = 0; i < parents.size(); ++i) {
      if (!parents[i]) scene.roots.emplace_back(i);
    }
  }
  if (!model.defaultScene) model.defaultScene = SceneId(0);
  std::vector<NodeId> emptied = takeEmptiedMarks(model);
  std::map<MeshId, AuthoredDetail> authored = takeAuthoredDetails(model, emptied, report);
  makeColliders(model, settings);

  // Loaders that want plain files, such as Godot's, draw only one of a node's instances.
  BatchOptions batching{findKeptNodes(model, settings, report), {}, settings.meshopt, settings.cellSize};
  for (const auto& [mesh, detail] : authored) batching.unmerged.insert(mesh);
  removeLevelMarks(model);
  dropUnseenStreams(model, batching.kept, authored);
  if (settings.weld) weld(model);
  shareEqualMeshes(model, batching);
  std::ranges::copy(batchStaticMeshes(model, batching), std::back_inserter(emptied));

  BakedLevel level{.details = makeDetails(model, authored, batching.kept, settings)};
  removeEmptiedNodes(model, emptied, batching.kept, report);
  removeUnusedMeshes(model, report);
  stripColliderMeshes(model);
  if (settings.meshopt) roundTransforms(model);
  level.model = std::move(model);
  packLevel(level, settings);
  countParts(level);
  return level;
}

}  // namespace smelt
