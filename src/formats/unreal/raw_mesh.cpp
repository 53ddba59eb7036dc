#include <algorithm>

#include "formats/unreal/geometry.h"

namespace smelt::unreal {

Geometry readRawMesh(Archive in) {
  constexpr size_t kRawUvSets = 8;
  Geometry geometry;
  PolygonMesh& mesh = geometry.mesh;
  in.skip(8);  // versions
  mesh.slots = {Per::Polygon, in.list<uint32_t>()};
  geometry.smoothing = {.groups = in.list<uint32_t>(), .groupsAreMasks = true};
  mesh.points = in.list<glm::vec3>();
  mesh.corners = in.list<uint32_t>();
  const auto isMissing = [&](uint32_t point) { return point >= mesh.points.size(); };
  if (mesh.corners.size() % 3 != 0 || std::ranges::any_of(mesh.corners, isMissing))
    throw damaged("a triangle has a corner that does not exist");
  while (mesh.starts.back() < mesh.corners.size()) mesh.starts.push_back(mesh.starts.back() + 3);
  geometry.smoothing.groups.resize(mesh.polygonCount());

  for (int tangents = 0; tangents < 2; ++tangents) in.items(sizeof(glm::vec3));
  mesh.normals.values = in.list<glm::vec3>();
  if (mesh.normals.values.size() != mesh.corners.size() || !hasAnyDirection(mesh.normals.values)) mesh.normals = {};
  for (size_t set = 0; set < kRawUvSets; ++set) {
    std::vector<glm::vec2> uvs = in.list<glm::vec2>();
    if (uvs.size() == mesh.corners.size()) mesh.uvs.push_back({Per::Corner, std::move(uvs)});
  }
  mesh.colors.push_back({.unset = glm::vec4(1)});
  for (const auto& color : in.list<std::array<uint8_t, 4>>()) mesh.colors[0].values.push_back(fromSrgb(color));
  return geometry;
}

bool hasAnyDirection(std::span<const glm::vec3> normals) {
  return std::ranges::any_of(normals, [](const glm::vec3& normal) { return normal != glm::vec3(0); });
}

}  // namespace smelt::unreal
