#pragma once

#include <array>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "avatar/bone_words.h"
#include "avatar/placement.h"
#include "avatar/roles.h"

namespace smelt::rig {

/// A vertex, in the world at the bind pose, and the bones that move it. The first has the most weight.
struct SkinPoint {
  glm::vec3 position;
  std::array<NodeId, 4> bones;
  glm::vec4 weights;
};

/// A node, as anatomy sees it.
struct Bone {
  /// The file's parent, except that a foot or a limb which the file hangs from a control hangs from what it touches.
  NodeId parent;
  Chain children;
  bool isJoint = false;          // of a skin, or between two such; in a file without skins, any bone
  bool fleshed = false;          // moves vertices; in a file without any, is more than the marker of a chain's end
  bool carriesFlesh = false;     // is fleshed, or has a fleshed bone below it in the file
  bool inBody = false;           // is fleshed, or has a fleshed bone below it
  std::vector<SkinPoint> flesh;  // the vertices that it leads
  Vec centre{0};                 // of those, or else the joint
  double volume = 0;             // of those, roughly
  double volumeBelow = 0;        // its own included
  int bonesBelow = 0;            // in the body, itself included
  double reach = 0;              // along its longest chain in the body
};

/// A model's skeleton, the shape of its skin, and what its bones' names say.
struct Rig {
  /// `source` must outlive the rig.
  explicit Rig(const Model& source);

  const Model& model;
  ByNode<Bone> bones;
  ByNode<NodeId> fileParents;
  Chain fileOrder;  // parents first
  Chain order;      // anatomical parents first
  RigPose rest;     // world space: the nodes as the file has them
  RigPose bind;     // world space: the body as it was skinned, with all other nodes riding on it
  ByNode<BoneWords> words;
  ByNode<int> namesakesBefore;  // of a joint, among the joints
  RoleBones named;              // the roles that names give, as far as the shape bears them out
  bool hasFlesh = false;
  double size = 0;  // twice the distance from the body's middle to its farthest point

  /// A node without a name is "#" and its index. As in Unity, a joint that repeats another's name gets " 1", " 2" and
  /// so on.
  std::string name(NodeId id) const;
  const Vec& at(NodeId id) const { return bind[id].position; }

  Chain bodyChildren(NodeId id) const;
  /// `top` and all below it, parents first.
  Chain subtree(NodeId top) const;
  /// Whether `id` is `top` or hangs from it.
  bool isUnder(NodeId id, NodeId top) const;
  /// The same by the file's own parents.
  bool isUnderInFile(NodeId id, NodeId top) const;
  NodeId commonAncestor(NodeId a, NodeId b) const;
  /// From the child of `top` down to `bottom`.
  Chain between(NodeId top, NodeId bottom) const;
  /// Where a bone with no body below it ends: at its end marker, or else beyond the middle of its flesh.
  Vec tipOf(NodeId id) const;
  /// Whether the name, without its namespace, holds one of the lower-case `wanted`.
  bool isCalled(NodeId id, std::initializer_list<std::string_view> wanted) const;

  /// The clip in world space. What it does not animate is at rest.
  RigPose sample(const Clip& clip, double time) const;

  /// Applies `change`, given in the pose's space, to a bone and all that hangs from it, short of `except`.
  void carry(RigPose& pose, NodeId top, const Placement& change, NodeId except = {}) const;
  /// Turns a bone about its own joint, with all that hangs from it.
  void turn(RigPose& pose, NodeId top, const Quat& rotation) const;
};

/// The bone of that name; else throws `code`, with the nearest name as advice. `who` says where the name came from.
NodeId boneCalled(const Rig& rig, const std::string& name, const std::string& code, std::string_view who);

}  // namespace smelt::rig
