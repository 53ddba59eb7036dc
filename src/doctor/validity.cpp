#include "doctor/validity.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

#include <fmt/core.h>

#include "core/text.h"
#include "doctor/meshes.h"
#include "doctor/skins.h"
#include "formats/common/material_builder.h"
#include "geometry/transform_mesh.h"
#include "model/hierarchy.h"

namespace smelt {
namespace {

using Faults = std::map<std::string_view, size_t>;

// A little under what the validator allows, so that what passes it stays as it is.
constexpr float kUnitTolerance = 0.005f;

template <class Vector>
bool isOffUnit(const Vector& vector) {
  return std::abs(glm::length(vector) - 1) > kUnitTolerance;
}

template <class Value, class Limit>
bool holdWithin(Value& value, Limit low, Limit high) {
  const Value before = std::exchange(value, glm::clamp(value, low, high));
  return value != before;
}

void mendTrack(Track& track, Faults& faults) {
  // Two keys at one time are a jump, which the least step apart keeps.
  for (size_t key = 1; key < track.times.size(); ++key) {
    if (track.times[key] > track.times[key - 1]) continue;
    track.times[key] = std::nextafter(std::max(track.times[key - 1], 1e-30f), INFINITY);
    ++faults["keys at the time of the one before"];
  }
  if (track.interpolation == Interpolation::CubicSpline && track.times.size() == 1) {
    const auto width = static_cast<ptrdiff_t>(track.values.size() / 3);
    track.values = std::vector(track.values.begin() + width, track.values.begin() + 2 * width);
    track.interpolation = Interpolation::Linear;
    ++faults["splines of one key"];
  }
  if (track.property != Track::Property::Rotation) return;
  const bool hasTangents = track.interpolation == Interpolation::CubicSpline;
  for (size_t at = hasTangents ? 4 : 0; at < track.values.size(); at += hasTangents ? 12 : 4) {
    const glm::quat turn(track.values[at + 3], track.values[at], track.values[at + 1], track.values[at + 2]);
    if (!isOffUnit(turn)) continue;
    const glm::quat unit = glm::normalize(turn);
    std::ranges::copy(std::array{unit.x, unit.y, unit.z, unit.w}, &track.values[at]);
    ++faults["rotations that are not of unit length"];
  }
}

void mendClip(Clip& clip, Faults& faults) {
  float start = 0;
  for (const Track& track : clip.tracks) start = std::min(start, track.times.front());
  faults["clips that start before time 0"] += start < 0;
  for (Track& track : clip.tracks) {
    for (size_t key = 0; start < 0 && key < track.times.size(); ++key) track.times[key] -= start;
    mendTrack(track, faults);
  }
  // Players apply the tracks in order, so of two for one property the last is seen.
  std::map<std::pair<NodeId, Track::Property>, size_t> left;
  for (const Track& track : clip.tracks) ++left[{track.node, track.property}];
  faults["tracks that a later one overrides"] += std::erase_if(clip.tracks.edit(), [&](const Track& track) {
    return track.property != Track::Property::Other && --left[{track.node, track.property}] > 0;
  });
}

void mendDirections(Primitive& primitive, Faults& faults) {
  if (const auto count = std::ranges::count_if(primitive.normals, isOffUnit<glm::vec3>)) {
    std::vector<glm::vec3> around(primitive.vertexCount(), glm::vec3(0));
    for (size_t face = 0; face < primitive.triangleCount(); ++face) {
      const std::span corners(&primitive.indices[3 * face], 3);
      const glm::vec3 origin = primitive.positions[corners[0]];
      for (const uint32_t corner : corners)
        around[corner] +=
            glm::cross(primitive.positions[corners[1]] - origin, primitive.positions[corners[2]] - origin);
    }
    for (size_t i = 0; i < around.size(); ++i) {
      if (isOffUnit(primitive.normals[i]))
        primitive.normals[i] = unitOr(primitive.normals[i], unitOr(around[i], {0, 1, 0}));
    }
    faults["normals that are not of unit length"] += count;
  }
  for (size_t i = 0; i < primitive.tangents.size(); ++i) {
    glm::vec4& tangent = primitive.tangents[i];
    if (!isOffUnit(glm::vec3(tangent)) && std::abs(tangent.w) == 1) continue;
    const glm::vec3 across = primitive.normals.empty() ? glm::vec3(0) : glm::cross(primitive.normals[i], {0, 0, 1});
    tangent = {unitOr(tangent, unitOr(across, {1, 0, 0})), tangent.w < 0 ? -1 : 1};
    ++faults["tangents that are not of unit length"];
  }
}

void mendPrimitive(const Model& model, Primitive& primitive, Faults& faults) {
  mendDirections(primitive, faults);
  faults["gaps among the sets of colours"] +=
      std::erase_if(primitive.colors, [](const ColorSet& set) { return set.values.empty(); });
  for (ColorSet& set : primitive.colors) {
    const auto count = std::ranges::count_if(set.values, [](glm::vec4 color) { return holdWithin(color, 0.0f, 1.0f); });
    for (size_t i = 0; count && i < set.values.size(); ++i) holdWithin(set.values[i], 0.0f, 1.0f);
    faults["colours outside 0 to 1"] += count;
  }
  size_t missing = std::ranges::count_if(primitive.uvs, [](const auto& set) { return set.empty(); });
  for (auto& set : primitive.uvs) set.resize(primitive.vertexCount(), glm::vec2(0));
  const size_t sets = primitive.uvs.size();
  if (primitive.material) addMissingUvs(model.materials[primitive.material], primitive);
  missing += primitive.uvs.size() - sets;
  faults["sets of UVs that are used and missing"] += missing;
}

/// A colour goes up to 1, and what is brighter has a field of its own.
bool moveExcessIntoStrength(glm::vec3& color, float& strength) {
  const float brightest = std::max({1.0f, color.r, color.g, color.b});
  color /= brightest;
  strength *= brightest;
  return brightest > 1;
}

bool mendMaterial(Material& material) {
  const std::array changes{moveExcessIntoStrength(material.emissive, material.emissiveStrength),
                           holdWithin(material.emissive, 0.0f, 1.0f),
                           holdWithin(material.emissiveStrength, 0.0f, INFINITY),
                           holdWithin(material.baseColor, 0.0f, 1.0f),
                           holdWithin(material.metallic, 0.0f, 1.0f),
                           holdWithin(material.roughness, 0.0f, 1.0f),
                           holdWithin(material.occlusionMap.strength, 0.0f, 1.0f),
                           holdWithin(material.alphaCutoff, 0.0f, INFINITY)};
  return std::ranges::count(changes, true) > 0;
}

bool mendSampler(Sampler& sampler) {
  const Sampler before = sampler;
  const auto isPlain = [](int filter) { return filter == Sampler::kNearest || filter == Sampler::kNearest + 1; };
  const auto isMipmapped = [](int filter) { return filter >= 9984 && filter <= 9987; };
  // The even ones take the nearest texel.
  if (!isPlain(sampler.magFilter))
    sampler.magFilter = isMipmapped(sampler.magFilter) ? Sampler::kNearest + sampler.magFilter % 2 : 0;
  if (!isPlain(sampler.minFilter) && !isMipmapped(sampler.minFilter)) sampler.minFilter = 0;
  return sampler != before;
}

bool mendCamera(Camera& camera) {
  const std::array before{camera.yfov, camera.aspectRatio, camera.xmag, camera.ymag, camera.znear, camera.zfar};
  const Camera usual;
  if (camera.znear < 0 || (camera.znear == 0 && !camera.orthographic)) camera.znear = camera.orthographic ? 0 : 0.01f;
  if (camera.zfar <= camera.znear) camera.zfar = camera.orthographic ? 2 * camera.znear + 1000 : 0;
  if (camera.yfov <= 0) camera.yfov = usual.yfov;
  if (camera.xmag == 0) camera.xmag = usual.xmag;
  if (camera.ymag == 0) camera.ymag = usual.ymag;
  camera.aspectRatio = std::max(camera.aspectRatio, 0.0f);
  return before != std::array{camera.yfov, camera.aspectRatio, camera.xmag, camera.ymag, camera.znear, camera.zfar};
}

bool mendLight(Light& light) {
  const std::array changes{moveExcessIntoStrength(light.color, light.intensity),
                           holdWithin(light.color, 0.0f, 1.0f),
                           holdWithin(light.intensity, 0.0f, INFINITY),
                           holdWithin(light.range, 0.0f, INFINITY),
                           holdWithin(light.outerConeAngle, 1e-3f, std::nextafter(std::numbers::pi_v<float> / 2, 0.0f)),
                           holdWithin(light.innerConeAngle, 0.0f, std::nextafter(light.outerConeAngle, 0.0f))};
  return std::ranges::count(changes, true) > 0;
}

// A part that has no weights follows the first joint.
void mendSkinnedNode(Model& model, Node& node, Faults& faults) {
  const auto isRigid = [](const Primitive& primitive) { return primitive.influences.empty(); };
  if (!node.mesh || std::ranges::all_of(model.meshes[node.mesh].primitives, isRigid)) {
    node.skin = {};
    ++faults["skins on nodes that have no weights"];
    return;
  }
  for (Primitive& primitive : model.meshes[node.mesh].primitives) {
    if (!isRigid(primitive)) continue;
    primitive.influences.push_back({std::vector(primitive.vertexCount(), glm::u16vec4(0)),
                                    std::vector(primitive.vertexCount(), glm::vec4(1, 0, 0, 0))});
    ++faults["parts of a skinned mesh that have no weights"];
  }
}

void hangUnderOneRoot(Model& model, const std::set<NodeId>& tops, std::vector<NodeId>& parents) {
  const NodeId root = model.nodes.add({.children = {tops.begin(), tops.end()}});
  parents.emplace_back();
  for (const NodeId top : tops) parents[top.index] = root;
  for (Scene& scene : model.scenes) {
    if (std::erase_if(scene.roots, [&](NodeId node) { return tops.contains(node); })) scene.roots.push_back(root);
  }
}

void mendSkin(Model& model, Skin& skin, std::vector<NodeId>& parents, Faults& faults) {
  std::set<NodeId> seen;
  std::set<NodeId> tops;
  bool isBelowSkeleton = true;
  for (NodeId& joint : skin.joints) {
    if (!seen.insert(joint).second) {
      const NodeId twin = model.nodes.add({});
      model.nodes[joint].children.push_back(twin);
      parents.push_back(std::exchange(joint, twin));
      ++faults["joints that a skin lists twice"];
    }
    NodeId top = joint;
    bool metSkeleton = top == skin.skeleton;
    for (; parents[top.index]; top = parents[top.index]) metSkeleton |= parents[top.index] == skin.skeleton;
    isBelowSkeleton &= metSkeleton;
    tops.insert(top);
  }
  if (tops.size() > 1) hangUnderOneRoot(model, tops, parents);
  faults["skins whose joints have no common root"] += tops.size() > 1;
  faults["skins whose skeleton is not above their joints"] += !isBelowSkeleton && std::exchange(skin.skeleton, {});
  for (glm::mat4& bind : skin.inverseBinds) {
    faults["bind matrices with a perspective"] += bind[0].w != 0 || bind[1].w != 0 || bind[2].w != 0 || bind[3].w != 1;
    for (int column = 0; column < 4; ++column) bind[column].w = column == 3 ? 1 : 0;
  }
}

std::string listFaults(const Faults& faults) {
  std::vector<std::string> kinds;
  for (const auto& [what, count] : faults) kinds.push_back(fmt::format("{} ({})", what, count));
  return listNames(kinds, kinds.size());
}

}  // namespace

std::map<std::string_view, size_t> mendInvalid(Model& model) {
  Faults faults;
  for (Clip& clip : model.clips) mendClip(clip, faults);
  for (Mesh& mesh : model.meshes) {
    for (Primitive& primitive : mesh.primitives) mendPrimitive(model, primitive, faults);
  }
  for (Material& material : model.materials) faults["materials with a factor out of range"] += mendMaterial(material);
  for (Texture& texture : model.textures)
    faults["textures with a filter that does not exist"] += mendSampler(texture.sampler);
  for (Camera& camera : model.cameras) faults["cameras with an impossible lens"] += mendCamera(camera);
  for (Light& light : model.lights) faults["lights with a setting out of range"] += mendLight(light);
  for (Node& node : model.nodes) {
    if (node.skin) mendSkinnedNode(model, node, faults);
    if (!isOffUnit(node.local.rotation)) continue;
    node.local.rotation = glm::normalize(node.local.rotation);
    ++faults["rotations that are not of unit length"];
  }
  std::vector<NodeId> parents = parentsOf(model);
  for (Skin& skin : model.skins) mendSkin(model, skin, parents, faults);
  std::erase_if(faults, [](const auto& fault) { return fault.second == 0; });
  return faults;
}

void checkValidity(const Model& model, Findings& findings) {
  Model copy = model;
  const Faults faults = mendInvalid(copy);
  if (faults.empty()) return;
  findings.push_back({Severity::Warning, "doctor.invalid", "the model", "has what glTF forbids: " + listFaults(faults),
                      "Engines differ in what they make of it, and some refuse the file.", "--fix"});
}

void mendToShip(Model& model, Report& report) {
  const size_t nonNumbers = removeNonNumbers(model);
  const size_t weights = fixWeights(model);
  Faults faults = mendInvalid(model);
  if (nonNumbers) faults["values that are not numbers"] = nonNumbers;
  if (weights) faults["vertices whose weights do not sum to 1"] = weights;
  if (!faults.empty()) report.note("model.mended", "mended what glTF forbids: " + listFaults(faults));
}

}  // namespace smelt
