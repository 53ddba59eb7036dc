#include "formats/gltf/extensions.h"

#include <algorithm>
#include <charconv>

#include "core/json.h"
#include "core/text.h"
#include "model/id.h"

namespace smelt::gltf {
namespace {

struct LinkRule {
  std::string_view extension;
  std::string_view place;  // a glob over JSON pointers
  Kind kind;
};

constexpr LinkRule kLinkRules[] = {
    {"EXT_texture_webp", "/source", Kind::Image},
    {"EXT_texture_avif", "/source", Kind::Image},
    {"KHR_texture_basisu", "/source", Kind::Image},
    {"MSFT_texture_dds", "/source", Kind::Image},
    {"EXT_lights_image_based", "/lights/*/specularImages/*/*", Kind::Image},
    {"MSFT_lod", "/ids/*", Kind::Node},  // on a material, the reader changes the kind
    {"VRM", "/{humanoid/humanBones/*/node,firstPerson/firstPersonBone}", Kind::Node},
    {"VRM", "/secondaryAnimation/{boneGroups/*/center,boneGroups/*/bones/*,colliderGroups/*/node}", Kind::Node},
    {"VRM", "/{firstPerson/meshAnnotations/*,blendShapeMaster/blendShapeGroups/*/binds/*}/mesh", Kind::Mesh},
    {"VRM", "/{meta/texture,materialProperties/*/textureProperties/*}", Kind::Texture},
    {"VRMC_vrm", "/**/node", Kind::Node},
    {"VRMC_vrm", "/expressions/**/material", Kind::Material},
    {"VRMC_vrm", "/meta/thumbnailImage", Kind::Image},
    {"VRMC_vrm_animation", "/**/node", Kind::Node},
    {"VRMC_springBone", "/**/{node,center}", Kind::Node},
    {"VRMC_node_constraint", "/constraint/*/source", Kind::Node},
    {"KHR_physics_rigid_bodies", "/{*/geometry/node,trigger/nodes/*,joint/connectedNode}", Kind::Node},
    {"KHR_physics_rigid_bodies", "/*/geometry/mesh", Kind::Mesh},
    {"SMELT_pmx", "/**/node", Kind::Node},
    {"SMELT_pmx", "/**/morph", Kind::Morph},
    {"SMELT_pmx", "/**/body", Kind::RigidBody},
    {"SMELT_pmx", "/**/material", Kind::Material},
};

// These hold no index into the Model's tables, other than textures.
constexpr std::string_view kPlainExtensions =
    "{KHR_materials_*,VRMC_materials_*,KHR_xmp*,KHR_node_*,KHR_animation_pointer,KHR_implicit_shapes,SMELT_*}";

struct PointerRoot {
  std::string_view prefix;
  Kind kind;
};
constexpr PointerRoot kPointerRoots[] = {
    {"/nodes/", Kind::Node},
    {"/meshes/", Kind::Mesh},
    {"/materials/", Kind::Material},
    {"/cameras/", Kind::Camera},
    {"/extensions/KHR_lights_punctual/lights/", Kind::Light},
};

struct LinkFinder {
  Extension& extension;
  std::vector<LinkRule> rules;
  bool holdsOtherNumbers = false;

  void visit(const Json& value, const Json::json_pointer& pointer) {
    if (value.is_structured()) {
      for (const auto& item : value.items()) visit(item.value(), pointer / item.key());
      return;
    }
    // Some writers spell every number with a point.
    if (!value.is_number() || value < 0 || value >= kNoIndex || value != std::trunc(value.get<double>())) return;
    const std::string at = pointer.to_string();
    const auto rule = std::ranges::find_if(rules, [&](const LinkRule& each) { return matchesGlob(each.place, at); });
    if (at.find("/extras/") != at.npos) return;
    if (rule != rules.end()) {
      extension.links.push_back({at, rule->kind, value});
    } else if (at.ends_with("Texture/index")) {
      extension.links.push_back({at, Kind::Texture, value});
    } else {
      holdsOtherNumbers |= value.is_number_unsigned() && !at.ends_with("/texCoord");
    }
  }
};

void linkAnimationPointer(Extension& extension, const Json& value) {
  const auto pointer = value.find("pointer");
  if (pointer == value.end() || !pointer->is_string()) return;
  const std::string& path = pointer->get_ref<const std::string&>();
  for (const auto& [prefix, kind] : kPointerRoots) {
    uint32_t index = 0;
    if (!path.starts_with(prefix)) continue;
    if (std::from_chars(path.data() + prefix.size(), path.data() + path.size(), index).ec == std::errc()) {
      extension.links.push_back({"/pointer", kind, index});
    }
  }
}

// VRM 0 pairs this list with the materials by position. Links from each item keep them all, and so their order.
void linkVrmMaterials(Extension& extension, const Json& value) {
  const auto list = value.find("materialProperties");
  for (uint32_t i = 0; list != value.end() && list->is_array() && i < list->size(); ++i) {
    if ((*list)[i].is_object())
      extension.links.push_back({"/materialProperties/" + std::to_string(i), Kind::Material, i});
  }
}

void eraseAt(Json& json, Json::json_pointer pointer) {
  if (pointer.back() == "index" && !pointer.parent_pointer().empty()) pointer.pop_back();
  Json& parent = json[pointer.parent_pointer()];
  if (parent.is_array()) {
    parent.erase(std::stoul(pointer.back()));
  } else {
    parent.erase(pointer.back());
  }
}

}  // namespace

Extension readExtension(const std::string& name, const Json& value) {
  Extension extension{name, toText(value)};
  LinkFinder finder{extension};
  std::ranges::copy_if(kLinkRules, std::back_inserter(finder.rules),
                       [&](const LinkRule& rule) { return rule.extension == name; });
  finder.visit(value, Json::json_pointer());
  if (name == "KHR_animation_pointer") linkAnimationPointer(extension, value);
  if (name == "VRM") linkVrmMaterials(extension, value);
  extension.opaque = finder.holdsOtherNumbers && finder.rules.empty() && !matchesGlob(kPlainExtensions, name);
  return extension;
}

Json writeExtension(const Extension& extension) {
  Json json = parseJson(extension.json);
  // Backwards, so that erasing an item of a list moves none that is still to come.
  for (auto link = extension.links.rbegin(); link != extension.links.rend(); ++link) {
    const Json::json_pointer pointer(link->at);
    if (!json.contains(pointer)) continue;
    Json& value = json[pointer];
    if (link->index == kNoIndex) {
      eraseAt(json, pointer);
    } else if (value.is_number()) {
      value = link->index;
    } else if (value.is_string()) {
      std::string& path = value.get_ref<std::string&>();
      const size_t start = path.find_first_of("0123456789");
      path.replace(start, path.find('/', start) - start, std::to_string(link->index));
    }
  }
  return json;
}

}  // namespace smelt::gltf
