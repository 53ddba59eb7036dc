#include "formats/obj/read.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include <fmt/core.h>

#include "formats/common/legacy_names.h"
#include "formats/common/local_origin.h"
#include "formats/common/polygon_normals.h"
#include "formats/obj/materials.h"
#include "formats/obj/statements.h"
#include "model/prune.h"
#include "model/validate.h"

namespace smelt {
namespace {

template <class Vector>
const Vector& entryOf(const std::vector<Vector>& list, int64_t index, std::string_view what) {
  if (index >= 0 && index < std::ssize(list)) return list[index];
  throw Error("obj.index", index < 0
                               ? fmt::format("a face counts back past the first {}", what)
                               : fmt::format("a face uses {} {}, but the file has {}", what, index + 1, list.size()));
}

PolygonMesh polygonsOf(const obj::Statements& lists, const obj::Group& group, const glm::dvec3& origin) {
  PolygonMesh mesh;
  mesh.slots.per = Per::Polygon;
  std::vector<uint32_t> smoothingGroups;
  for (const obj::Face& face : group.faces) {
    mesh.starts.push_back(mesh.starts.back() + face.corners);
    mesh.slots.values.push_back(face.material);
    smoothingGroups.push_back(face.smoothingGroup);
  }

  const auto any = [&](int64_t obj::Corner::* index) {
    return std::ranges::any_of(group.corners, [&](const obj::Corner& corner) { return corner.*index != obj::kAbsent; });
  };
  if (any(&obj::Corner::uv)) mesh.uvs.emplace_back();
  if (!lists.colors.empty()) mesh.colors.push_back({Per::Point});
  std::unordered_map<int64_t, uint32_t> pointOf;
  for (const auto& [point, uv, normal] : group.corners) {
    const auto [entry, added] = pointOf.try_emplace(point, mesh.points.size());
    mesh.corners.push_back(entry->second);
    if (added) {
      const glm::vec3& p = mesh.points.emplace_back(entryOf(lists.positions, point, "vertex") - origin);
      if (!std::isfinite(p.x + p.y + p.z))
        throw Error("obj.not-finite", fmt::format("vertex {} is not at a finite position", point + 1));
      for (auto& set : mesh.colors) set.values.emplace_back(lists.colors[point], 1);
    }
    for (auto& set : mesh.uvs) set.values.push_back(uv == obj::kAbsent ? glm::vec2(0) : entryOf(lists.uvs, uv, "UV"));
    // A corner without a normal gets that of its face later.
    mesh.normals.values.push_back(normal == obj::kAbsent ? glm::vec3(0) : entryOf(lists.normals, normal, "normal"));
  }
  if (!any(&obj::Corner::normal)) mesh.normals = computeNormals(mesh, {.groups = std::move(smoothingGroups)});
  return mesh;
}

// By the name of the group, since namesakes share a node.
std::map<std::string, LocalOrigin> originsOf(const obj::Statements& lists) {
  std::map<std::string, LocalOrigin> origins;
  for (const obj::Group& group : lists.groups) {
    LocalOrigin& origin = origins[group.name];
    for (const obj::Corner& corner : group.corners) origin.add(entryOf(lists.positions, corner.position, "vertex"));
  }
  return origins;
}

std::vector<obj::Group> joinNamesakes(std::vector<obj::Group> groups) {
  std::vector<obj::Group> joined;
  std::map<std::string, size_t> places;
  for (obj::Group& group : groups) {
    const auto [place, added] = places.try_emplace(group.name, joined.size());
    if (added) {
      joined.push_back(std::move(group));
      continue;
    }
    obj::Group& first = joined[place->second];
    first.faces.insert(first.faces.end(), group.faces.begin(), group.faces.end());
    first.corners.insert(first.corners.end(), group.corners.begin(), group.corners.end());
  }
  return joined;
}

}  // namespace

Model readObj(ByteView bytes, const Path& path, Files& files, Report& report, obj::Parts parts,
              const std::string& encoding) {
  obj::Statements statements =
      obj::parseStatements(fromLegacy(obj::plainText(bytes), encoding), parts == obj::Parts::ObjectsAndGroups);
  for (const auto& [kind, count] : statements.skipped)
    report.warn("obj.skipped", fmt::format("skipped {} {}", count, kind));
  if (statements.groups.empty()) throw Error("obj.no-faces", "the file has no faces");

  Model model;
  MaterialBuilder builder(model, report);
  std::vector<MaterialId> materials;
  for (SourceMaterial& source : obj::readMaterials(statements.materials, statements.libraries,
                                                   !statements.colors.empty(), path, encoding, files, report)) {
    materials.push_back(builder.add(std::move(source)));
  }
  model.defaultScene = model.scenes.add({});
  if (parts == obj::Parts::Groups) statements.groups = joinNamesakes(std::move(statements.groups));
  const std::map<std::string, LocalOrigin> origins = originsOf(statements);
  std::map<std::string, MeshId> meshes;  // a group may be taken up again later in the file
  for (const obj::Group& group : statements.groups) {
    const Element named{group.name};
    // Unity's prefabs use a mesh without its node.
    const glm::dvec3 origin = parts == obj::Parts::Groups ? glm::dvec3(0) : origins.at(group.name).choose();
    MeshId& mesh = meshes[named.name];
    if (!mesh) {
      mesh = model.meshes.add({named});
      model.scenes[0].roots.push_back(model.nodes.add({named, {}, {}, mesh}));
      model.nodes[model.scenes[0].roots.back()].local.translation = origin;
    }
    const PolygonMesh polygons = polygonsOf(statements, group, origin);
    std::vector<PolygonPart> byMaterial = toPrimitives(polygons);
    if (parts == obj::Parts::Groups) sortByFirstFace(polygons, byMaterial);
    for (PolygonPart& part : byMaterial) {
      part.primitive.material = materials[part.slot];
      addMissingUvs(model.materials[materials[part.slot]], part.primitive);
      model.meshes[mesh].primitives.push_back(std::move(part.primitive));
    }
  }
  escapeLegacyNames(model, report);
  validate(model);
  pruneUnused(model, report);
  return model;
}

}  // namespace smelt
