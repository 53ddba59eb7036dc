#include "packs/unity/prefab.h"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include "core/limits.h"
#include "platform/error.h"

namespace smelt::unity {
namespace {

constexpr int64_t kMaxMaterials = 1024;

template <class Vector>
void setComponent(std::string_view path, std::string_view field, const Value& value, Vector& vector) {
  if (path.size() != field.size() + 2 || !path.starts_with(field)) return;
  const size_t index = std::string_view("xyzwrgba").find(path.back());
  if (index != path.npos && static_cast<int>(index % 4) < Vector::length())
    vector[static_cast<int>(index % 4)] = value.number();
}

void overrideRenderer(GameObject& object, std::string_view path, const Value& modification) {
  constexpr std::string_view kItem = "m_Materials.Array.data[";
  if (path == "m_Enabled") object.renders = modification["value"].flag();
  if (path == "m_CastShadows") object.onlyShadows = modification["value"].integer() == kShadowsOnly;
  if (path == "m_Materials.Array.size") {
    object.materials.resize(std::clamp<int64_t>(modification["value"].integer(), 0, kMaxMaterials));
    object.hasNoMaterials = object.materials.empty();
  }
  if (!path.starts_with(kItem)) return;
  size_t slot = SIZE_MAX;
  std::from_chars(path.data() + kItem.size(), path.data() + path.size(), slot);
  // Unity keeps the overrides of slots that are gone.
  if (slot < object.materials.size()) object.materials[slot] = modification["objectReference"].reference();
}

void overrideLight(LightSettings& light, std::string_view path, const Value& value) {
  setComponent(path, "m_Color", value, light.color);
  if (path == "m_Enabled") light.enabled = value.flag();
  if (path == "m_Type") light.type = value.integer();
  if (path == "m_Intensity") light.intensity = value.number();
  if (path == "m_Range") light.range = value.number();
  if (path == "m_SpotAngle") light.spotAngle = value.number();
  if (path == "m_InnerSpotAngle") light.innerSpotAngle = value.number();
}

}  // namespace

void applyOverride(GameObject& object, Class type, const Value& modification) {
  const std::string_view path = modification["propertyPath"].text();
  const Value value = modification["value"];
  if (type == Class::GameObject) {
    if (path == "m_Name") object.name = value.text();
    if (path == "m_IsActive") object.active = value.flag();
    if (path == "m_TagString") object.editorOnly = value.text() == "EditorOnly";
  } else if (type == Class::Transform || type == Class::RectTransform) {
    setComponent(path, "m_LocalPosition", value, object.position);
    setComponent(path, "m_LocalRotation", value, object.rotation);
    setComponent(path, "m_LocalScale", value, object.scale);
  } else if (path == "m_Mesh" && type != Class::MeshCollider) {
    object.mesh = modification["objectReference"].reference();
  } else if (type == Class::MeshRenderer || type == Class::SkinnedMeshRenderer) {
    overrideRenderer(object, path, modification);
  } else if (type == Class::Light && object.light) {
    overrideLight(*object.light, path, value);
  }
}

std::vector<uint32_t> parentsFirst(const Prefab& prefab) {
  const auto count = static_cast<uint32_t>(prefab.objects.size());
  std::vector<std::vector<uint32_t>> children(count);
  std::vector<uint32_t> order;
  for (uint32_t i = 0; i < count; ++i) {
    const GameObject& object = prefab.objects[i];
    if (!object.removed) (object.parent == kNoIndex ? order : children[object.parent]).push_back(i);
  }
  for (size_t depth = 1, first = 0; first < order.size(); ++depth) {
    if (depth >= limits::kNodeDepth)
      throw Error("unity.too-deep", fmt::format("its objects nest {} deep or more", limits::kNodeDepth));
    for (const size_t end = order.size(); first < end; ++first) {
      const std::vector<uint32_t>& below = children[order[first]];
      order.insert(order.end(), below.begin(), below.end());
    }
  }
  return order;
}

}  // namespace smelt::unity
