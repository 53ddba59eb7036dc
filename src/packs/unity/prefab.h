#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "formats/unity/yaml.h"
#include "model/id.h"
#include "packs/unity/components.h"

/// Scenes and prefabs with every instance expanded, in Unity's own left-handed space.
namespace smelt::unity {

struct LightSettings {
  enum Type { kSpot, kDirectional, kPoint };

  int64_t type = kPoint;
  glm::vec4 color{1};
  float intensity = 1;
  float range = 10;
  float spotAngle = 30;  // degrees across the whole cone
  float innerSpotAngle = 0;
  bool enabled = true;
};

constexpr int64_t kShadowsOnly = 3;  // a value of m_CastShadows

struct GameObject {
  std::string name;
  uint32_t parent = kNoIndex;
  glm::vec3 position{0};
  glm::vec4 rotation{0, 0, 0, 1};
  glm::vec3 scale{1};
  bool active = true;
  bool editorOnly = false;
  bool removed = false;

  Reference mesh;
  bool renders = false;          // has a renderer that is enabled
  uint32_t lodGroup = kNoIndex;  // the object whose LODGroup it is in
  uint32_t lodLevels = 0;        // a bit for each level of that which shows it
  bool onlyShadows = false;
  bool hasNoMaterials = false;  // its list of them has the length 0
  /// By submesh. One that is missing or points at nothing leaves the mesh's own.
  std::vector<Reference> materials;
  std::vector<uint32_t> bones;
  bool bonesInSkinOrder = false;  // otherwise they pair with the skin's joints by name
  std::optional<LightSettings> light;
  bool approximate = false;  // its true parent is inside a prefab that could not be read
  Components components;

  bool isFarLod() const { return lodLevels != 0 && lodLevels % 2 == 0; }
  bool isDrawnAtSomeLevel() const { return renders && mesh && !onlyShadows && !hasNoMaterials; }
  bool isDrawn() const { return isDrawnAtSomeLevel() && !isFarLod(); }
};

/// An object or one of its components.
struct Handle {
  uint32_t object = 0;
  Class type = Class::Transform;
  uint32_t slot = 0;  // among the colliders or the scripts
};

struct Prefab;

/// A PrefabInstance of the file itself, whose objects are `source->objects`, in their order, from `first` on.
struct Instance {
  std::string guid;
  const Prefab* source = nullptr;
  uint32_t first = 0;
  uint32_t root = 0;
};

struct Prefab {
  std::vector<GameObject> objects;
  std::unordered_map<int64_t, Handle> handles;  // by file id
  std::vector<Instance> instances;
  std::vector<uint32_t> own;  // the objects that belong to no instance
  uint32_t root = 0;
  /// Could not be read, so that it has no ids, and holds a bare root or a guess.
  bool opaque = false;
};

/// Applies one entry of an instance's `m_Modifications`. Properties that change nothing visible are ignored.
void applyOverride(GameObject& object, Class type, const Value& modification);

/// The objects that are not removed, each parent before its children. Throws if parents nest too deep; objects that
/// are their own ancestors are left out.
std::vector<uint32_t> parentsFirst(const Prefab& prefab);

}  // namespace smelt::unity
