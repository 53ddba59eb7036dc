#include "formats/unreal/skeleton.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>
#include <glm/gtc/matrix_inverse.hpp>
#include <glm/gtc/matrix_transform.hpp>

#include "core/text.h"
#include "formats/unreal/mesh.h"
#include "formats/unreal/properties.h"
#include "formats/unreal/space.h"

namespace smelt::unreal {
namespace {

constexpr size_t kMaxBones = 65536;

std::string loosened(std::string_view name) {
  std::string key = toLower(trimmed(name, " "));
  std::ranges::replace_if(key, [](unsigned char c) { return c < 128 && !std::isalnum(c); }, '_');
  return key;
}

}  // namespace

std::vector<Bone> readBones(Archive& in) {
  std::vector<Bone> bones(in.count(16));
  if (bones.empty() || bones.size() > kMaxBones) throw damaged(fmt::format("it claims {} bones", bones.size()));
  for (Bone& bone : bones) {
    bone.name = in.name();
    bone.parent = in.read<int32_t>();
    in.string();
    if (bone.parent < -1 || bone.parent >= &bone - bones.data())
      throw damaged(fmt::format("the bone \"{}\" has the parent {}", bone.name, bone.parent));
  }
  if (in.count(40) != bones.size()) throw damaged("its reference pose is not for its bones");
  for (Bone& bone : bones) {
    bone.rest.rotation = toRotation(glm::dvec4{in.real(), in.real(), in.real(), in.real()}, bone.parent < 0);
    bone.rest.translation = toTranslation(glm::dvec3{in.real(), in.real(), in.real()}, bone.parent < 0);
    bone.rest.scale = glm::dvec3{in.real(), in.real(), in.real()};
    requireFinite(bytesOf(std::span(&bone.rest, 1)), "a bone's transform");
  }
  return bones;
}

std::vector<Bone> bonesOf(const Package& package) {
  const Export& asset = package.asset();
  if (asset.className == "SkeletalMesh") return readMeshAsset(package).bones;
  if (asset.className != "Skeleton") {
    throw Error("unreal.not-a-skeleton",
                fmt::format("is of the class {}, not a Skeleton or a SkeletalMesh", asset.className));
  }
  Object skeleton = readObject(package, asset);
  return readBones(skeleton.rest);
}

std::string skeletonPathOf(const Package& package) {
  // As in "/Script/Engine.Skeleton'/Game/Hero/SK_Hero.SK_Hero'".
  const auto tag = package.tags.find("Skeleton");
  if (tag == package.tags.end()) {
    const auto import = std::ranges::find(package.imports, "Skeleton", &Import::className);
    return import == package.imports.end() ? "" : package.packageOf(import->outer);
  }
  const std::string path = tag->second.substr(tag->second.find('\'') + 1);
  return path.starts_with('/') ? path.substr(0, path.rfind('.')) : "";
}

Model toModel(std::span<const Bone> bones) {
  Model model;
  model.defaultScene = model.scenes.add({});
  if (bones.empty()) return model;
  Skin& skin = model.skins.emplace_back();
  std::vector<glm::dmat4> worlds;
  for (const Bone& bone : bones) {
    Node node{.local = bone.rest};
    node.name = bone.name;
    const NodeId id = model.nodes.add(std::move(node));
    (bone.parent < 0 ? model.scenes[0].roots : model.nodes[bone.parent].children).push_back(id);

    const glm::dmat4 placed = glm::translate(glm::dmat4(1), glm::dvec3(bone.rest.translation));
    const glm::dmat4 local =
        glm::scale(placed * glm::mat4_cast(glm::dquat(bone.rest.rotation)), glm::dvec3(bone.rest.scale));
    worlds.push_back(bone.parent < 0 ? local : worlds[bone.parent] * local);
    skin.joints.push_back(id);
    const bool collapsed = glm::determinant(worlds.back()) == 0;
    skin.inverseBinds.emplace_back(collapsed ? glm::dmat4(1) : glm::affineInverse(worlds.back()));
  }
  requireFinite(bytesOf(skin.inverseBinds), "the reference pose");
  return model;
}

BoneFinder::BoneFinder(std::span<const Bone> bones) {
  for (uint32_t i = 0; i < bones.size(); ++i) {
    exact_.emplace(toLower(bones[i].name), i);
    loose_.emplace(loosened(bones[i].name), i);
  }
}

std::optional<uint32_t> BoneFinder::find(std::string_view name) const {
  if (const auto found = exact_.find(toLower(name)); found != exact_.end()) return found->second;
  if (const auto found = loose_.find(loosened(name)); found != loose_.end()) return found->second;
  return std::nullopt;
}

void requireFinite(ByteView floats, std::string_view what) {
  for (ByteReader in(floats, "unreal"); !in.atEnd();) {
    if (!std::isfinite(in.read<float>())) throw damaged(fmt::format("{} is not a number", what));
  }
}

}  // namespace smelt::unreal
