#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/unity/yaml.h"
#include "model/id.h"

/// The components that matter to a level, beyond what it looks like. All are in Unity's own space.
namespace smelt::unity {

enum class Class : int {
  GameObject = 1,
  Transform = 4,
  Camera = 20,
  MeshRenderer = 23,
  MeshFilter = 33,
  Rigidbody = 54,
  MeshCollider = 64,
  BoxCollider = 65,
  AudioSource = 82,
  Animator = 95,
  Light = 108,
  Animation = 111,
  MonoBehaviour = 114,
  SphereCollider = 135,
  CapsuleCollider = 136,
  SkinnedMeshRenderer = 137,
  CharacterController = 143,
  NavMeshAgent = 195,
  LodGroup = 205,
  SpriteRenderer = 212,
  RectTransform = 224,
  PrefabInstance = 1001,
};

struct Collider {
  Class type = Class::BoxCollider;
  bool enabled = true;
  bool isTrigger = false;
  glm::vec3 centre{0};
  glm::vec3 size{1};
  float radius = 0.5f;
  float height = 2;       // of a capsule, from end to end
  int64_t direction = 1;  // the axis that it lies along
  Reference mesh;
  bool isConvex = false;
};

struct Body {
  float mass = 1;
  bool usesGravity = true;
  bool isKinematic = false;
};

struct Lens {
  bool isOrthographic = false;
  float fieldOfView = 60;  // degrees, from top to bottom
  float halfHeight = 5;
  float nearClip = 0.3f;
  float farClip = 1000;
};

struct LodGroup {
  /// By level: the share of the screen's height under which it gives way. Empty for a model's own levels.
  std::vector<float> heights;
  float size = 1;
};

struct Components {
  std::string tag;  // empty for "Untagged"
  int64_t layer = 0;
  bool isStatic = false;      // for batching, by which the designer promises that it never moves
  bool isInterface = false;   // has a RectTransform
  bool isAnimated = false;    // with all that is below it
  bool isReferenced = false;  // by a field of a script
  bool isAgent = false;
  std::vector<std::string> scripts;  // GUIDs; that of a removed one is empty
  std::vector<Collider> colliders;
  std::optional<Body> body;
  std::optional<Lens> lens;
  std::optional<LodGroup> lodGroup;
};

/// Takes in a GameObject's own fields, or a component of it. Returns the component's place among its kind.
uint32_t addComponent(Components& components, Class type, const Value& fields);
void removeComponent(Components& components, Class type, uint32_t slot);
/// Applies one entry of an instance's `m_Modifications`.
void overrideComponent(Components& components, Class type, uint32_t slot, const Value& modification);

/// Adds all that the fields of a script point at, at any depth.
void collectReferences(const Value& fields, std::vector<Reference>& found);

}  // namespace smelt::unity
