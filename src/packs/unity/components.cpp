#include "packs/unity/components.h"

#include <algorithm>
#include <array>

namespace smelt::unity {
namespace {

constexpr int64_t kBatchingStatic = 4;  // a bit of m_StaticEditorFlags

bool isCollider(Class type) {
  static constexpr std::array kTypes{Class::MeshCollider, Class::BoxCollider, Class::SphereCollider,
                                     Class::CapsuleCollider, Class::CharacterController};
  return std::ranges::count(kTypes, type) > 0;
}

// A field, as a component holds it, or as an override names it: "m_Size.x".
struct Property {
  std::string_view path;
  Value value;
  Value reference;

  void readInto(std::string_view name, glm::vec3& vector) const {
    if (path == name) vector = value.vector(glm::vec4(vector, 0));
    if (path.size() == name.size() + 2 && path.starts_with(name) && path.back() >= 'x' && path.back() <= 'z')
      vector[path.back() - 'x'] = value.number();
  }
};

void setProperty(Collider& collider, const Property& property) {
  const auto& [path, value, reference] = property;
  property.readInto("m_Center", collider.centre);
  property.readInto("m_Size", collider.size);
  if (path == "m_Enabled") collider.enabled = value.flag();
  if (path == "m_IsTrigger") collider.isTrigger = value.flag();
  if (path == "m_Radius") collider.radius = value.number();
  if (path == "m_Height") collider.height = value.number();
  if (path == "m_Direction") collider.direction = std::clamp<int64_t>(value.integer(), 0, 2);
  if (path == "m_Convex") collider.isConvex = value.flag();
  if (path == "m_Mesh") collider.mesh = reference.reference();
}

void setProperty(Components& components, Class type, uint32_t slot, const Property& property) {
  const auto& [path, value, reference] = property;
  if (type == Class::GameObject) {
    if (path == "m_TagString") components.tag = value.text() == "Untagged" ? "" : value.text();
    if (path == "m_Layer") components.layer = value.integer();
    if (path == "m_StaticEditorFlags") components.isStatic = (value.integer() & kBatchingStatic) != 0;
  } else if (isCollider(type) && slot < components.colliders.size()) {
    setProperty(components.colliders[slot], property);
  } else if (type == Class::Rigidbody && components.body) {
    if (path == "m_Mass") components.body->mass = value.number(1);
    if (path == "m_UseGravity") components.body->usesGravity = value.flag();
    if (path == "m_IsKinematic") components.body->isKinematic = value.flag();
  } else if (type == Class::Camera && components.lens) {
    if (path == "orthographic") components.lens->isOrthographic = value.flag();
    if (path == "field of view") components.lens->fieldOfView = value.number();
    if (path == "orthographic size") components.lens->halfHeight = value.number();
    if (path == "near clip plane") components.lens->nearClip = value.number();
    if (path == "far clip plane") components.lens->farClip = value.number();
  }
}

}  // namespace

uint32_t addComponent(Components& components, Class type, const Value& fields) {
  size_t slot = 0;
  if (isCollider(type)) {
    slot = components.colliders.size();
    components.colliders.push_back({type});
  } else if (type == Class::MonoBehaviour) {
    slot = components.scripts.size();
    components.scripts.push_back(fields["m_Script"].reference().guid);
  } else if (type == Class::LodGroup && fields["m_Enabled"].flag(true)) {
    components.lodGroup = {.size = fields["m_Size"].number(1)};
    for (const Value& level : fields["m_LODs"].items())
      components.lodGroup->heights.push_back(level["screenRelativeHeight"].number());
  }
  if (type == Class::Rigidbody) components.body = Body();
  if (type == Class::Camera) components.lens = Lens();
  components.isInterface |= type == Class::RectTransform;
  components.isAnimated |= type == Class::Animator || type == Class::Animation;
  components.isAgent |= type == Class::NavMeshAgent || type == Class::CharacterController;
  for (const Value& field : fields.items())
    setProperty(components, type, static_cast<uint32_t>(slot), {field.key(), field, field});
  return static_cast<uint32_t>(slot);
}

void removeComponent(Components& components, Class type, uint32_t slot) {
  if (isCollider(type) && slot < components.colliders.size()) components.colliders[slot].enabled = false;
  if (type == Class::MonoBehaviour && slot < components.scripts.size()) components.scripts[slot].clear();
  if (type == Class::Rigidbody) components.body.reset();
  if (type == Class::Camera) components.lens.reset();
  if (type == Class::Animator || type == Class::Animation) components.isAnimated = false;
}

void overrideComponent(Components& components, Class type, uint32_t slot, const Value& modification) {
  setProperty(components, type, slot,
              {modification["propertyPath"].text(), modification["value"], modification["objectReference"]});
}

void collectReferences(const Value& fields, std::vector<Reference>& found) {
  // These tie a component to its object, its class and its prefab.
  static constexpr std::array<std::string_view, 7> kBookkeeping{
      "m_GameObject",         "m_Script",        "m_CorrespondingSourceObject", "m_PrefabInstance", "m_PrefabAsset",
      "m_PrefabParentObject", "m_PrefabInternal"};
  for (const Value& field : fields.items()) {
    if (std::ranges::count(kBookkeeping, field.key()) > 0) continue;
    if (const Reference reference = field.reference()) {
      found.push_back(reference);
    } else {
      collectReferences(field, found);
    }
  }
}

}  // namespace smelt::unity
