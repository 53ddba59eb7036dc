#pragma once

#include <functional>
#include <map>
#include <set>

#include "packs/unity/level.h"

namespace smelt::unity {

/// Adds to the model of a level what a game needs beside the looks: colliders, cameras, tags and layers, the levels of
/// LODGroups, and marks on the nodes that may move.
class GameParts {
 public:
  /// `meshOf` gives a mesh of the model with the triangles of a collider, or none.
  GameParts(const Level& level, Assets& assets, Model& model, std::function<MeshId(const Reference&)> meshOf);

  /// Call it for parents first.
  void add(uint32_t object, NodeId node);
  /// Whether the object's mesh is in an LODGroup that can be kept, and so is needed even if it is a far level.
  bool isInKeptGroup(uint32_t object) const { return groups_.contains(level_.scene.objects[object].lodGroup); }
  /// `nodes` is by object.
  void finish(const std::vector<NodeId>& nodes);

 private:
  NodeId addChild(NodeId parent, Node child);
  std::string extrasOf(const Components& components);
  void addCamera(const GameObject& object, NodeId node);
  void addPhysics(uint32_t object, NodeId node);
  std::optional<Extension> colliderOf(const Collider& collider, const glm::vec3& scale, Transform& local);
  void joinGroup(uint32_t group, const std::vector<NodeId>& nodes);

  const Level& level_;
  Assets& assets_;
  Model& model_;
  std::function<MeshId(const Reference&)> meshOf_;
  std::vector<bool> moves_;                           // by object
  std::map<uint32_t, std::vector<uint32_t>> groups_;  // the renderers of each
  std::map<std::string, size_t> shapes_;              // by their JSON
  std::map<MeshId, NodeId> geometries_;
  std::map<std::string, MeshId> joinedMeshes_;
  std::optional<std::vector<std::string>> layerNames_;
};

/// The files that the scripts, sounds and sprites of a scene or prefab name, and those of its prefabs in turn.
std::set<Path> filesUsedByScripts(Assets& assets);

}  // namespace smelt::unity
