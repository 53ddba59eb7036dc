#pragma once

#include <vector>

#include <glm/ext/quaternion_float.hpp>

#include "smelt/mesh.h"

/// What moves a character beside its clips: morphs, constraints, IK, and physics for the host's engine.
namespace smelt {

struct Node;
using NodeId = Id<Node>;

/// Scales, then rotates, then translates.
struct Transform {
  glm::vec3 translation{0};
  glm::quat rotation{1, 0, 0, 0};  // the constructor takes w first; memory holds x, y, z, w
  glm::vec3 scale{1};

  bool operator==(const Transform&) const = default;
};

struct Constraint : Element {
  enum class Type : uint8_t {
    InheritRotation,     // adds `ratio` of the source's turn from rest
    InheritTranslation,  // likewise, of its move
    FixedAxis,           // turns only about `axis`
    FollowBind,          // for the host's physics, which is to leave the bone in its bind pose
  };

  Type type = Type::InheritRotation;
  NodeId node;
  NodeId source;
  float ratio = 1;
  bool fromWorld = false;  // takes the source's change in the world, not the one against its parent
  glm::vec3 axis{0};       // in the node's own space
  int order = 0;           // constraints and chains run by rising order, then by node

  bool operator==(const Constraint&) const = default;
};

struct IkLink {
  NodeId node;
  bool limited = false;
  glm::vec3 min{0};  // Euler angles from rest, in radians
  glm::vec3 max{0};

  bool operator==(const IkLink&) const = default;
};

/// Turns the links until `effector` reaches `controller`.
struct IkChain : Element {
  NodeId controller;
  NodeId effector;
  std::vector<IkLink> links;  // from the effector's end
  int iterations = 16;
  float maxStep = 3.1415927f;  // radians, for one link in one iteration
  int order = 0;

  bool operator==(const IkChain&) const = default;
};
using IkChainId = Id<IkChain>;

/// Closes two chains into a diamond: the second's effector reaches for the first's.
struct Closure : Element {
  IkChainId first;
  IkChainId second;

  bool operator==(const Closure&) const = default;
};

/// A named place on a bone, for a weapon or an effect.
struct Anchor : Element {
  NodeId node;
  Transform local;
};
using AnchorId = Id<Anchor>;

struct RigidBody : Element {
  enum class Shape : uint8_t { Sphere, Box, Capsule };
  enum class Mode : uint8_t { Kinematic, Dynamic, RotationOnly };

  NodeId node;  // may be none
  Shape shape = Shape::Sphere;
  Mode mode = Mode::Kinematic;
  glm::vec3 size{0};      // the radius; half the sides; or the radius and the height along Y
  glm::vec3 position{0};  // in the model's space, at rest
  glm::quat rotation{1, 0, 0, 0};
  float mass = 1;
  float linearDamping = 0;
  float angularDamping = 0;
  float restitution = 0;
  float friction = 0.5f;
  int group = 0;
  int collidesWith = 0xFFFF;  // a bit for each group

  bool operator==(const RigidBody&) const = default;
};
using RigidBodyId = Id<RigidBody>;

struct PhysicsJoint : Element {
  enum class Type : uint8_t { Spring6Dof, Generic6Dof, Point, ConeTwist, Slider, Hinge };

  Type type = Type::Spring6Dof;
  RigidBodyId first;  // none is the world
  RigidBodyId second;
  glm::vec3 position{0};  // in the model's space, at rest
  glm::quat rotation{1, 0, 0, 0};
  glm::vec3 linearMin{0};
  glm::vec3 linearMax{0};
  glm::vec3 angularMin{0};  // radians
  glm::vec3 angularMax{0};
  glm::vec3 linearSpring{0};
  glm::vec3 angularSpring{0};

  bool operator==(const PhysicsJoint&) const = default;
};

struct PhysicsSettings {
  glm::vec3 unitScale{1};        // takes the lengths of bodies and joints to metres
  bool requiresProfile = false;  // the host must choose a profile before it simulates
  bool affineWriteback = false;  // the host writes whole matrices back to the bones
  float profileRadiusScale = 1;

  bool operator==(const PhysicsSettings&) const = default;
};

/// The colours of a material that morphs change. All but `color` are for the host's shader.
struct MaterialColors {
  glm::vec4 color{0};
  glm::vec4 specular{0};  // with the exponent in w
  glm::vec3 ambient{0};
  glm::vec4 edge{0};
  float edgeSize = 0;
  glm::vec4 textureTint{0};
  glm::vec4 sphereTint{0};
  glm::vec4 toonTint{0};
};

/// Which of a material's frames, and which sprite of that, the host shows.
struct MaterialFrame {
  MaterialId material;
  int frame = 0;
  int sprite = 0;

  bool operator==(const MaterialFrame&) const = default;
};

/// One named slider. Its type says which of the lists it uses.
struct Morph : Element {
  enum class Type : uint8_t { Vertex, Uv, Bone, Material, Frame, Group, Flip, Impulse, Custom };

  struct Target {
    MeshId mesh;
    uint32_t index = 0;  // among the mesh's morph targets
  };
  struct BoneOffset {
    NodeId node;
    Transform offset;
  };
  struct MaterialOffset {
    MaterialId material;
    bool multiplies = false;  // or else adds
    MaterialColors by;
  };
  struct Member {
    Id<Morph> morph;
    float weight = 1;
  };
  struct Impulse {
    RigidBodyId body;
    bool local = false;
    glm::vec3 velocity{0};
    glm::vec3 torque{0};
  };

  Type type = Type::Vertex;
  std::vector<Target> targets;
  std::vector<BoneOffset> bones;
  std::vector<MaterialOffset> materials;
  std::vector<MaterialFrame> frames;  // shown from a weight of 0.5
  std::vector<Member> members;        // a group drives them all, and a flip the one that its weight picks
  std::vector<Impulse> impulses;
};
using MorphId = Id<Morph>;

}  // namespace smelt
