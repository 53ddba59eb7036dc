#pragma once

#include <map>

#include "formats/unreal/collision.h"

namespace smelt::unreal {

/// Gives the nodes of a level their collision, as KHR_physics_rigid_bodies and KHR_implicit_shapes.
class Colliders {
 public:
  explicit Colliders(Model& model) : model_(model) {}

  /// `collision` and `surface` must stay where they are, since nodes that have the same share their shapes.
  /// `profile` is the component's, which is empty if it leaves the choice to the mesh.
  void add(NodeId node, const Collision& collision, const Mesh& surface, std::string_view profile);
  void finish();

 private:
  NodeId addChild(NodeId parent, const Transform& local);
  void attach(NodeId node, const Transform& local, Extension collider);
  void addShape(NodeId node, const CollisionShape& shape, bool isTrigger);

  Model& model_;
  std::map<std::string, size_t> shapes_;      // by their JSON
  std::map<const void*, NodeId> geometries_;  // by the hull or surface
};

}  // namespace smelt::unreal
