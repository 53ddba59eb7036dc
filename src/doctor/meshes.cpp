#include "doctor/meshes.h"

#include <algorithm>

#include <fmt/core.h>
#include <glm/matrix.hpp>

#include "formats/common/polygon_normals.h"
#include "geometry/tangents.h"
#include "geometry/transform_mesh.h"
#include "geometry/weld.h"
#include "model/pose.h"
#include "model/references.h"

namespace smelt {
namespace {

template <class Values>
auto floatsOf(Values& values) {
  using Float = std::conditional_t<std::is_const_v<Values>, const float, float>;
  return std::span(reinterpret_cast<Float*>(std::data(values)), std::size(values) * sizeof(values[0]) / sizeof(float));
}

// Calls `visit` with each stream of floats.
template <class SomePrimitive, class Visit>
void forEachFloats(SomePrimitive& primitive, Visit visit) {
  forEachStream(primitive, [&](auto& stream, size_t) {
    if constexpr (!std::is_same_v<std::decay_t<decltype(stream[0])>, glm::u16vec4>) visit(floatsOf(stream));
  });
}

bool isNonNumber(float value) { return !std::isfinite(value); }

// One that no morph or joint can open.
bool isDegenerate(const Primitive& primitive, size_t face) {
  const std::span corners(&primitive.indices[3 * face], 3);
  const auto together = [&](uint32_t a, uint32_t b) {
    return primitive.positions[a] == primitive.positions[b] &&
           std::ranges::all_of(primitive.influences,
                               [&](const InfluenceSet& set) {
                                 return set.joints[a] == set.joints[b] && set.weights[a] == set.weights[b];
                               }) &&
           std::ranges::all_of(primitive.targets, [&](const MorphTarget& target) {
             return offsetAt(target, target.positions, a) == offsetAt(target, target.positions, b);
           });
  };
  return together(corners[0], corners[1]) || together(corners[1], corners[2]) || together(corners[2], corners[0]);
}

// The last face stays, since a primitive may not be empty.
size_t removableDegenerates(const Primitive& primitive) {
  size_t count = 0;
  for (size_t face = 0; face < primitive.triangleCount(); ++face) count += isDegenerate(primitive, face);
  return count - (count && count == primitive.triangleCount());
}

template <class Goes>
void removeFaces(Primitive& primitive, Goes goes) {
  const size_t corners = cornersOf(primitive.topology);
  std::vector<uint32_t> kept;
  for (size_t at = 0; at < primitive.indices.size(); at += corners) {
    if (!goes(at / corners)) kept.insert(kept.end(), &primitive.indices[at], &primitive.indices[at] + corners);
  }
  if (kept.size() == primitive.indices.size()) return;
  if (kept.empty()) kept.assign(corners, primitive.indices[0]);
  primitive.indices = std::move(kept);
  dropUnusedVertices(primitive);
}

bool isUnit(const glm::vec3& vector) { return std::abs(glm::length(vector) - 1) < 0.005f; }

bool needsNormals(const Model& model, const Primitive& primitive) {
  if (!primitive.triangleCount()) return false;
  if (!primitive.normals.empty()) return !std::ranges::all_of(primitive.normals, isUnit);
  return !primitive.material || !model.materials[primitive.material].unlit;
}

// The UV set of the normal map, if the primitive has that and lacks sound tangents.
std::optional<size_t> tangentsNeededFor(const Model& model, const Primitive& primitive) {
  if (!primitive.triangleCount()) return std::nullopt;
  const TextureSlot map = primitive.material ? model.materials[primitive.material].normalMap : TextureSlot();
  const bool areValid = std::ranges::all_of(
      primitive.tangents, [](const glm::vec4& tangent) { return isUnit(tangent) && std::abs(tangent.w) == 1; });
  if ((primitive.tangents.empty() ? !map.texture : areValid) || map.uvSet >= primitive.uvs.size() ||
      primitive.uvs[map.uvSet].empty())
    return std::nullopt;
  return map.uvSet;
}

template <class Change>
size_t changePrimitives(Model& model, Change change) {
  size_t count = 0;
  for (Mesh& mesh : model.meshes) {
    for (Primitive& primitive : mesh.primitives) count += change(primitive);
  }
  return count;
}

// A key that is not a number takes the value of the one before it, or failing that after it.
size_t fixTrack(Track& track) {
  const size_t count = std::ranges::count_if(track.values, isNonNumber);
  const size_t width = track.values.size() / track.times.size();
  const auto key = [&](size_t index) { return std::span(track.values).subspan(index * width, width); };
  const auto isFinite = [&](size_t index) { return std::ranges::none_of(key(index), isNonNumber); };
  size_t good = 0;
  while (count && good < track.times.size() && !isFinite(good)) ++good;
  for (size_t index = 0; count && good < track.times.size() && index < track.times.size(); ++index) {
    if (!isFinite(index)) std::ranges::copy(key(good), key(index).begin());
    good = index;
  }
  return count;
}

}  // namespace

void checkMeshes(const Model& model, Findings& findings) {
  const auto add = [&](size_t count, Entry entry, Finding finding) {
    finding.place = describe(model, entry);
    finding.problem = fmt::format(fmt::runtime(finding.problem), count);
    finding.fix = "--fix";
    if (count) findings.push_back(std::move(finding));
  };
  const Finding nonNumbers{Severity::Error,
                           "doctor.not-a-number",
                           {},
                           "has {} values that are not numbers",
                           "It vanishes, turns black, or throws spikes."};
  for (uint32_t i = 0; i < model.meshes.size(); ++i) {
    size_t bad = 0;
    size_t degenerate = 0;
    size_t withoutNormals = 0;
    size_t withoutTangents = 0;
    for (const Primitive& primitive : model.meshes[i].primitives) {
      forEachFloats(primitive,
                    [&](std::span<const float> values) { bad += std::ranges::count_if(values, isNonNumber); });
      degenerate += removableDegenerates(primitive);
      withoutNormals += needsNormals(model, primitive);
      withoutTangents += tangentsNeededFor(model, primitive).has_value();
    }
    const Entry mesh{Kind::Mesh, i};
    add(bad, mesh, nonNumbers);
    add(degenerate, mesh,
        {Severity::Note,
         "doctor.degenerate-triangles",
         {},
         "has {} triangles without area",
         "They cost time and draw nothing."});
    add(withoutNormals, mesh,
        {Severity::Warning,
         "doctor.missing-normals",
         {},
         "has missing or broken normals in {} of its primitives",
         "Curves look faceted, or black."});
    add(withoutTangents, mesh,
        {Severity::Note,
         "doctor.missing-tangents",
         {},
         "has missing or broken tangents in {} of its primitives",
         "Each engine guesses its own, so a normal map may show seams."});
  }
  for (uint32_t i = 0; i < model.clips.size(); ++i) {
    size_t bad = 0;
    for (const Track& track : model.clips[i].tracks) bad += std::ranges::count_if(track.values, isNonNumber);
    add(bad, {Kind::Clip, i}, nonNumbers);
  }
  for (uint32_t i = 0; i < model.skins.size(); ++i) {
    add(std::ranges::count_if(floatsOf(model.skins[i].inverseBinds), isNonNumber), {Kind::Skin, i}, nonNumbers);
  }
}

size_t removeNonNumbers(Model& model) {
  size_t count = changePrimitives(model, [](Primitive& primitive) {
    size_t bad = 0;
    forEachFloats(primitive, [&](std::span<float> values) { bad += std::ranges::count_if(values, isNonNumber); });
    if (!bad) return bad;
    const size_t corners = cornersOf(primitive.topology);
    removeFaces(primitive, [&](size_t face) {
      return std::ranges::any_of(std::span(&primitive.indices[face * corners], corners), [&](uint32_t vertex) {
        return std::ranges::any_of(std::span(&primitive.positions[vertex].x, 3), isNonNumber);
      });
    });
    forEachFloats(primitive, [&](std::span<float> values) { std::ranges::replace_if(values, isNonNumber, 0.0f); });
    return bad;
  });
  for (Clip& clip : model.clips) {
    for (Track& track : clip.tracks) count += fixTrack(track);
    std::erase_if(clip.tracks.edit(),
                  [](const Track& track) { return std::ranges::any_of(track.values, isNonNumber); });
  }
  const std::vector<glm::mat4> world = worldMatrices(model, restPose(model));
  for (Skin& skin : model.skins) {
    for (size_t i = 0; i < skin.joints.size(); ++i) {
      const size_t bad = std::ranges::count_if(std::span(&skin.inverseBinds[i][0].x, 16), isNonNumber);
      if (bad) skin.inverseBinds[i] = glm::inverse(world[skin.joints[i].index]);
      count += bad;
    }
  }
  return count;
}

size_t removeDegenerateTriangles(Model& model) {
  return changePrimitives(model, [](Primitive& primitive) {
    const size_t count = removableDegenerates(primitive);
    if (count) removeFaces(primitive, [&](size_t face) { return isDegenerate(primitive, face); });
    return count;
  });
}

size_t addMissingNormals(Model& model) {
  return changePrimitives(model, [&](Primitive& primitive) {
    if (!needsNormals(model, primitive)) return false;
    unweld(primitive);
    PolygonMesh polygons{primitive.positions, firstAtSamePlace(primitive.positions)};
    for (uint32_t end = 3; end <= polygons.corners.size(); end += 3) polygons.starts.push_back(end);
    const PolygonAttribute<glm::vec3> computed = computeNormals(polygons, {});
    primitive.normals.resize(primitive.vertexCount(), glm::vec3(0));
    for (uint32_t corner = 0; corner < primitive.vertexCount(); ++corner) {
      glm::vec3& normal = primitive.normals[corner];
      if (!isUnit(normal))
        normal = unitOr(normal, unitOr(computed.at({corner, polygons.corners[corner], corner / 3}), {0, 1, 0}));
    }
    weld(primitive);
    return true;
  });
}

size_t addMissingTangents(Model& model) {
  return changePrimitives(model, [&](Primitive& primitive) {
    const std::optional<size_t> uvSet = tangentsNeededFor(model, primitive);
    if (!uvSet || primitive.normals.empty()) return false;
    generateTangents(primitive, *uvSet);
    return true;
  });
}

}  // namespace smelt
