#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "core/limits.h"
#include "core/text.h"
#include "formats/unreal/mesh.h"
#include "formats/unreal/space.h"
#include "model/morph_target.h"

namespace smelt::unreal {
namespace {

constexpr size_t kInfluences = 4;

// Unreal's front faces are clockwise in a left-handed space, and the mirror into glTF's makes them counter-clockwise.
// A source that was itself mirrored may be the other way round, which only its normals tell.
bool facesAwayFromNormals(const PolygonMesh& mesh) {
  double agreement = 0;
  for (const uint32_t corner : std::span(mesh.starts).first(mesh.polygonCount())) {
    const glm::vec3& origin = mesh.points[mesh.corners[corner]];
    const glm::vec3 face =
        glm::cross(mesh.points[mesh.corners[corner + 1]] - origin, mesh.points[mesh.corners[corner + 2]] - origin);
    const float along = glm::dot(face, mesh.normals.at({corner, mesh.corners[corner]}));
    agreement += along > 0 ? 1 : along < 0 ? -1 : 0;
  }
  return agreement < 0;
}

void toGltfSpace(Geometry& geometry, const glm::vec3& scale) {
  PolygonMesh& mesh = geometry.mesh;
  for (glm::vec3& point : mesh.points) point = toPoint(point * scale);
  requireFinite(bytesOf(mesh.points), "a position");
  for (glm::vec3& normal : mesh.normals.values) normal = toDirection(normal / scale);
  if (mesh.normals.values.empty()) mesh.normals = computeNormals(mesh, geometry.smoothing);
  for (auto& set : mesh.uvs) {
    for (glm::vec2& uv : set.values) uv.y = 1 - uv.y;
  }
  std::erase_if(mesh.colors, [](const auto& set) {
    return std::ranges::all_of(set.values, [](const glm::vec4& color) { return color == glm::vec4(1); });
  });
}

// Unless told otherwise, the editor leaves out a triangle that has two corners in one place.
void dropCollapsedTriangles(Primitive& primitive) {
  constexpr float kSamePlace = 2e-7f;
  const auto together = [&](uint32_t a, uint32_t b) {
    return glm::all(
        glm::lessThanEqual(glm::abs(primitive.positions[a] - primitive.positions[b]), glm::vec3(kSamePlace)));
  };
  std::vector<uint32_t> kept;
  for (size_t i = 0; i < primitive.indices.size(); i += 3) {
    const std::span corners(&primitive.indices[i], 3);
    if (together(corners[0], corners[1]) || together(corners[1], corners[2]) || together(corners[2], corners[0]))
      continue;
    kept.insert(kept.end(), corners.begin(), corners.end());
  }
  if (!kept.empty()) primitive.indices = std::move(kept);
}

// By the source's index: the mesh's bone of that name, or else the one in that place.
std::vector<uint32_t> matchBones(const Geometry& geometry, const MeshAsset& asset) {
  const BoneFinder finder(asset.bones);
  std::vector<uint32_t> bones(geometry.bones.empty() ? asset.bones.size() : geometry.bones.size());
  std::iota(bones.begin(), bones.end(), 0);
  for (size_t i = 0; i < geometry.bones.size(); ++i)
    bones[i] = finder.find(geometry.bones[i]).value_or(i < asset.bones.size() ? i : 0);
  return bones;
}

InfluenceSet weightsByPoint(Geometry& geometry, const MeshAsset& asset, Report& report) {
  const size_t points = geometry.mesh.points.size();
  const std::vector<uint32_t> bones = matchBones(geometry, asset);
  std::vector<Influence>& all = geometry.influences;
  std::erase_if(all, [](const Influence& each) { return !(each.weight > 0 && each.weight < 1e6f); });
  for (Influence& each : all) {
    if (each.point >= points || each.bone >= bones.size()) throw damaged("a weight is for a missing point or bone");
    each.bone = bones[each.bone];
  }
  std::ranges::stable_sort(all, {}, [](const Influence& each) { return std::pair(each.point, -each.weight); });

  InfluenceSet set{std::vector(points, glm::u16vec4(0)), std::vector(points, glm::vec4(1, 0, 0, 0))};
  size_t trimmed = 0;
  size_t most = 0;
  double moved = 0;
  for (auto first = all.begin(), last = first; first != all.end(); first = last) {
    last = std::find_if(first, all.end(), [&](const Influence& each) { return each.point != first->point; });
    glm::u16vec4& joints = set.joints[first->point];
    glm::vec4 weights(0);
    float lost = 0;
    for (const Influence& each : std::span(first, last)) {
      int place = 0;
      while (place < int{kInfluences} && weights[place] > 0 && joints[place] != each.bone) ++place;
      if (place < int{kInfluences}) joints[place] = each.bone;
      (place < int{kInfluences} ? weights[place] : lost) += each.weight;
    }
    const float kept = weights.x + weights.y + weights.z + weights.w;
    set.weights[first->point] = weights / kept;
    trimmed += lost > 0;
    moved += lost / (kept + lost);
    most = std::max<size_t>(most, last - first);
  }
  if (trimmed) {
    report.note(
        "unreal.weights-trimmed",
        fmt::format("kept the {} heaviest of up to {} bones on {} of {} points, which moved {:.2g}% of all weight",
                    kInfluences, most, trimmed, points, 100 * moved / static_cast<double>(points)));
  }
  return set;
}

void addMorphs(const Geometry& geometry, std::vector<PolygonPart>& parts) {
  size_t vertices = geometry.mesh.points.size();
  for (const PolygonPart& part : parts) vertices += part.points.size();
  if (vertices * geometry.morphs.size() > limits::kModelBytes / sizeof(glm::vec3))
    throw Error("unreal.too-large",
                fmt::format("its {} morph targets are past the limit of a model's size", geometry.morphs.size()));
  for (const MorphOffsets& morph : geometry.morphs) {
    std::vector<glm::vec3> offsets(geometry.mesh.points.size());
    for (const auto& [point, offset] : morph.offsets) {
      if (point < offsets.size()) offsets[point] = toPoint(offset);
    }
    requireFinite(bytesOf(offsets), "a morph target's offset");
    for (PolygonPart& part : parts) {
      MorphTarget& target = part.primitive.targets.emplace_back();
      for (const uint32_t point : part.points) target.positions.push_back(offsets[point]);
      makeSparse(target, part.points.size());
    }
  }
}

// A section is the triangles of one of the source's materials.
MaterialId slotOf(const MeshAsset& asset, const MeshLevel& level, const Geometry& geometry, uint32_t section,
                  uint32_t sourceSlot) {
  const bool isBuilt = !geometry.slotOfSection.empty();
  const auto chosen = level.slotOfSection.find(isBuilt || level.keepsEmptySections ? sourceSlot : section);
  if (chosen != level.slotOfSection.end() && chosen->second < asset.slots.size()) return MaterialId(chosen->second);
  if (isBuilt) sourceSlot = geometry.slotOfSection[sourceSlot];
  if (sourceSlot >= geometry.slots.size() && sourceSlot < asset.slots.size()) return MaterialId(sourceSlot);
  const std::string name = sourceSlot < geometry.slots.size() ? toLower(geometry.slots[sourceSlot]) : "";
  const auto isNamed = [&](const MaterialSlot& slot) { return toLower(slot.importedName) == name; };
  const bool inPlace = sourceSlot < asset.slots.size();
  if (inPlace && isNamed(asset.slots[sourceSlot])) return MaterialId(sourceSlot);
  const auto named = std::ranges::find_if(asset.slots, isNamed);
  if (named != asset.slots.end()) return MaterialId(named - asset.slots.begin());
  return inPlace ? MaterialId(sourceSlot) : MaterialId();
}

void reportLosses(const MeshAsset& asset, const Geometry& geometry, Report& report) {
  std::vector<std::string> lost = asset.extras;
  if (asset.levels.size() > 1) lost.push_back(fmt::format("{} other LODs", asset.levels.size() - 1));
  if (!lost.empty()) report.note("unreal.dropped", "left out " + listNames(lost));
  if (asset.morphTargets > geometry.morphs.size() && !report.has("unreal.morphs")) {
    report.warn("unreal.morphs", fmt::format("left out {} morph targets that are not in its import data",
                                             asset.morphTargets - geometry.morphs.size()));
  }
}

}  // namespace

Model toModel(const MeshAsset& asset, size_t level, Geometry geometry, Report& report) {
  Model model = toModel(asset.bones);
  for (const MaterialSlot& slot : asset.slots) {
    Material& material = model.materials.emplace_back(Material{.baseColor = {0.5, 0.5, 0.5, 1}, .metallic = 0});
    material.name =
        slot.name != "None" || slot.material.empty() ? slot.name : slot.material.substr(slot.material.rfind('/') + 1);
  }

  toGltfSpace(geometry, asset.levels[level].buildScale);
  const bool turn = facesAwayFromNormals(geometry.mesh);
  std::vector<PolygonPart> parts = toPrimitives(geometry.mesh);
  addMorphs(geometry, parts);
  const InfluenceSet skin = asset.bones.empty() ? InfluenceSet() : weightsByPoint(geometry, asset, report);
  Mesh mesh;
  mesh.name = asset.name;
  for (const MorphOffsets& morph : geometry.morphs) mesh.targetNames.push_back(morph.name);
  for (PolygonPart& part : parts) {
    Primitive& primitive = part.primitive;
    if (geometry.slotOfSection.empty() && asset.levels[level].dropsCollapsed) dropCollapsedTriangles(primitive);
    for (size_t i = 0; turn && i < primitive.indices.size(); i += 3)
      std::swap(primitive.indices[i + 1], primitive.indices[i + 2]);
    primitive.material = slotOf(asset, asset.levels[level], geometry, mesh.primitives.size(), part.slot);
    if (!asset.bones.empty()) {
      InfluenceSet& set = primitive.influences.emplace_back();
      for (const uint32_t point : part.points) {
        set.joints.push_back(skin.joints[point]);
        set.weights.push_back(skin.weights[point]);
      }
    }
    mesh.primitives.push_back(std::move(primitive));
  }

  Node node{.mesh = model.meshes.add(std::move(mesh)), .skin = asset.bones.empty() ? SkinId() : SkinId(0)};
  // Clips bind by name, and must not find this in place of a bone.
  node.name = asset.name + (BoneFinder(asset.bones).find(asset.name) ? "_Mesh" : "");
  model.scenes[0].roots.push_back(model.nodes.add(std::move(node)));
  reportLosses(asset, geometry, report);
  return model;
}

}  // namespace smelt::unreal
