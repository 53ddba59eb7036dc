#include "bake/level_colliders.h"

#include <algorithm>
#include <map>
#include <set>

#include "geometry/authored_lods.h"
#include "geometry/simplify.h"
#include "geometry/weld.h"
#include "model/hierarchy.h"
#include "model/level_marks.h"
#include "model/mesh.h"
#include "model/skinning.h"

namespace smelt {
namespace {

Mesh simplifiedSurfaceOf(const Mesh& mesh) {
  // A share of the mesh's radius. Borders are locked, so that a floor of several pieces keeps no holes.
  constexpr double kColliderError = 0.005;
  Model single;
  single.nodes.add({.mesh = single.meshes.add(bareSurfaceOf(mesh))});
  weld(single);
  return std::move(
      Simplifier(single).reduce({.ratio = 0.1, .maxError = kColliderError, .lockBorders = true}).meshes[0]);
}

bool collides(const Node& node) {
  const Extension* body = node.extension(kBodiesExtension);
  return body && body->json.find("\"collider\"") != std::string::npos;
}

// A node has one such extension, so a second goes on a child.
void attachCollider(Model& model, NodeId node, NodeId geometry, bool isConvex) {
  if (model.nodes[node].extension(kBodiesExtension)) {
    const NodeId child = model.nodes.add({});
    model.nodes[std::exchange(node, child)].children.push_back(child);
  }
  model.nodes[node].extensions.push_back(meshCollider(geometry, isConvex, false));
}

}  // namespace

void makeColliders(Model& model, const ModelSettings& settings) {
  const std::vector<NodeId> shown = shownNodes(model);
  const std::vector<NodeId> parents = parentsOf(model);
  const std::vector<MeshId> named = collisionMeshes(model);
  const std::set<MeshId> shapes(named.begin(), named.end());
  std::set<std::string> served;  // "UCX_Rock_01" is the collider of "Rock"
  std::map<MeshId, NodeId> geometries;
  for (const NodeId id : shown) {
    const MeshId mesh = model.nodes[id].mesh;
    if (!shapes.contains(mesh)) continue;
    const std::string name = model.nodes[id].name.substr(std::min<size_t>(model.nodes[id].name.size(), 4));
    served.insert({name, name.substr(0, name.rfind('_'))});
    model.nodes[id].mesh = {};
    model.nodes[id].skin = {};
    if (triangleCount(model.meshes[mesh]) == 0) continue;
    if (!geometries[mesh]) geometries[mesh] = model.nodes.add({.mesh = mesh});
    attachCollider(model, id, geometries[mesh], true);
  }
  if (settings.colliders == "authored") return;
  std::vector<NodeId> bare;
  for (const NodeId id : shown) {
    const Node& node = model.nodes[id];
    const auto isCollider = [&](NodeId other) { return other && collides(model.nodes[other]); };
    if (!node.mesh || node.skin || triangleCount(model.meshes[node.mesh]) == 0 || served.contains(node.name)) continue;
    if (!isCollider(id) && !isCollider(parents[id.index]) && std::ranges::none_of(node.children, isCollider))
      bare.push_back(id);
  }
  for (const NodeId id : bare) {
    const MeshId mesh = model.nodes[id].mesh;
    if (!geometries[mesh])
      geometries[mesh] = model.nodes.add({.mesh = model.meshes.add(simplifiedSurfaceOf(model.meshes[mesh]))});
    const bool isConvex = settings.colliders == "hull";
    if (model.nodes[id].instances.empty()) attachCollider(model, id, geometries[mesh], isConvex);
    for (const Transform& instance :
         model.nodes[id].instances.empty() ? std::vector<Transform>() : instancesOf(model.nodes[id])) {
      const NodeId child = model.nodes.add({.local = instance});
      model.nodes[id].children.push_back(child);
      attachCollider(model, child, geometries[mesh], isConvex);
    }
  }
}

void stripColliderMeshes(Model& model) {
  std::set<MeshId> meshes;
  for (const Node& node : model.nodes) {
    const Extension* body = node.extension(kBodiesExtension);
    for (const Link& link : body ? body->links : std::vector<Link>()) {
      if (link.kind == Kind::Node && link.index != kNoIndex) meshes.insert(model.nodes[link.index].mesh);
    }
  }
  for (const NodeId id : shownNodes(model)) meshes.erase(model.nodes[id].mesh);
  for (const MeshId mesh : meshes) {
    if (!mesh || triangleCount(model.meshes[mesh]) == 0) continue;
    model.meshes[mesh] = bareSurfaceOf(model.meshes[mesh]);
    weld(model.meshes[mesh].primitives[0]);
  }
}

}  // namespace smelt
