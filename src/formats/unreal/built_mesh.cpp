#include "formats/unreal/built_mesh.h"

#include <algorithm>

#include <fmt/core.h>

namespace smelt::unreal {
namespace {

constexpr size_t kBuiltUvSets = 4;
constexpr size_t kClothVertexBytes = 64;
constexpr size_t kClothAssetBytes = 2 + sizeof(Guid) + 4;

struct VertexLayout {
  explicit VertexLayout(const Versions& versions)
      : floatNormals(versions.hasFloatNormals()),
        influences(versions.hasTwelveInfluences() ? 12 : 8),
        boneBytes(versions.hasWideBoneIndices() ? 2 : 1),
        weightBytes(versions.hasWideWeights() ? 2 : 1) {}

  size_t surfaceBytes() const { return 12 + (floatNormals ? 40 : 12) + kBuiltUvSets * 8 + 4; }
  size_t rigidBytes() const { return surfaceBytes() + 1; }
  size_t softBytes() const { return surfaceBytes() + influences * (boneBytes + weightBytes); }

  bool floatNormals;
  size_t influences;
  size_t boneBytes;
  size_t weightBytes;
};

uint32_t readUnsigned(ByteReader& in, size_t bytes) {
  return bytes == 1 ? in.read<uint8_t>() : bytes == 2 ? in.read<uint16_t>() : in.read<uint32_t>();
}

void locateVertices(Archive& in, BuiltSection& section) {
  const Versions& versions = in.package().versions;
  const VertexLayout layout(versions);
  section.firstVertex = in.read<uint32_t>();
  if (versions.hasRigidVertices()) section.rigidVertices = in.items(layout.rigidBytes());
  section.softVertices = in.items(layout.softBytes());
  if (versions.hasWideBoneIndices()) in.skip(4);
  section.bones = in.list<uint16_t>();
  in.skip(4 * versions.hasVertexCounts() + 8 * versions.hasRigidVertices() + 4);
  for (size_t left = versions.hasClothLods() ? in.count(4) : 1; left > 0; --left) in.items(kClothVertexBytes);
  for (int list = 0; list < 2 && versions.hasClothSections(); ++list) in.items(sizeof(glm::vec3));
  in.skip(versions.hasClothGuids() ? kClothAssetBytes : 4);
}

BuiltSection locateSection(Archive& in) {
  const Versions& versions = in.package().versions;
  BuiltSection section;
  in.skip(2);  // what cooking stripped
  section.slot = in.read<uint16_t>();
  if (versions.hasChunks()) in.skip(2);
  section.firstIndex = in.read<uint32_t>();
  section.triangles = in.read<uint32_t>();
  in.skip(versions.hasTriangleSorting());
  if (versions.hasEarlyDisabledFlag()) section.isDisabled = in.flag();
  in.skip(2 * versions.hasClothSections() + versions.hasClothLodFlag() + 4 * versions.hasTangentFlag() +
          versions.hasTangentMask() + 4 * versions.hasSlotNames() + 4 * versions.hasRayTracingFlag());
  if (versions.hasChunks()) return section;
  locateVertices(in, section);
  for (size_t left = versions.hasOverlappingVertices() ? in.count(8) : 0; left > 0; --left) {
    in.skip(4);
    in.items(4);
  }
  if (versions.hasDisabledFlag()) section.isDisabled |= in.flag();
  in.skip(4 * versions.hasLastLod() + 8 * versions.hasUserSections());
  return section;
}

void addSurface(ByteReader& in, const VertexLayout& layout, PolygonMesh& mesh) {
  mesh.points.push_back(in.read<glm::vec3>());
  in.skip(layout.floatNormals ? 24 : 8);  // tangents
  if (layout.floatNormals) {
    mesh.normals.values.emplace_back(in.read<glm::vec4>());
  } else {
    const auto packed = in.read<std::array<uint8_t, 4>>();
    mesh.normals.values.push_back(glm::vec3(packed[0], packed[1], packed[2]) / 127.5f - 1.0f);
  }
  for (auto& set : mesh.uvs) set.values.push_back(in.read<glm::vec2>());
  mesh.colors[0].values.push_back(fromSrgb(in.read<std::array<uint8_t, 4>>()));
}

void addVertices(const BuiltSection& section, const VertexLayout& layout, Geometry& geometry) {
  PolygonMesh& mesh = geometry.mesh;
  if (section.firstVertex != mesh.points.size()) throw damaged("a section's vertices do not follow those of the last");
  const auto addWeight = [&](uint32_t bone, uint32_t weight) {
    if (weight == 0) return;
    if (bone >= section.bones.size()) throw damaged("a vertex follows a bone that its section lacks");
    geometry.influences.push_back(
        {static_cast<float>(weight), static_cast<uint32_t>(mesh.points.size() - 1), section.bones[bone]});
  };
  for (ByteReader in(section.rigidVertices, "unreal"); !in.atEnd();) {
    addSurface(in, layout, mesh);
    addWeight(in.read<uint8_t>(), 1);
  }
  for (ByteReader in(section.softVertices, "unreal"); !in.atEnd();) {
    addSurface(in, layout, mesh);
    ByteReader bones(in.take(layout.influences, layout.boneBytes), "unreal");
    while (!bones.atEnd()) addWeight(readUnsigned(bones, layout.boneBytes), readUnsigned(in, layout.weightBytes));
  }
}

std::vector<MorphOffsets> readMorphObjects(const Properties& mesh) {
  const Package& package = mesh.package();
  std::vector<MorphOffsets> morphs;
  std::vector<bool> seen(package.exports.size());
  for (auto [left, refs] = mesh.items("MorphTargets"); left > 0; --left) {
    const Export* object = package.exportAt(refs.read<ObjectRef>());
    if (!object || seen[object - package.exports.data()]) continue;
    seen[object - package.exports.data()] = true;
    Archive in = readObject(package, *object).rest;
    in.skip(2 + 4 * package.versions.hasMorphCookedFlag());
    MorphOffsets& morph = morphs.emplace_back(MorphOffsets{object->name});
    if (in.count(8) == 0) continue;
    in.skip(4 * package.versions.hasMorphStrippedFlag());
    for (size_t deltas = in.count(28); deltas > 0; --deltas) {
      const auto offset = in.read<glm::vec3>();
      in.skip(sizeof(glm::vec3));
      morph.offsets.emplace_back(in.read<uint32_t>(), offset);
    }
  }
  return morphs;
}

}  // namespace

BuiltMesh locateBuiltMesh(Archive in) {
  const Versions& versions = in.package().versions;
  in.items(12);  // the bones by name
  if (versions.hasModelStripFlags()) in.skip(2);
  BuiltMesh built{in.count(16)};
  if (built.levels == 0) throw damaged("it has no level of detail");
  in.skip(2);
  uint64_t triangles = 0;
  for (size_t left = in.count(16); left > 0; --left)
    triangles += built.sections.emplace_back(locateSection(in)).triangles;
  if (versions.hasUserSections())
    in.items(22 + versions.hasTangentMask() + 4 * versions.hasRayTracingFlag() + kClothAssetBytes);
  if (versions.hasSizedIndices()) {
    built.indexBytes = in.read<uint8_t>() == 2 ? 2 : 4;
    in.skip(4);
  }
  built.indices = in.items(built.indexBytes);
  if (built.indices.size() / built.indexBytes != 3 * triangles) throw damaged("its sections do not fit its indices");
  if (!versions.hasChunks()) return built;

  in.items(2);  // the bones in use
  if (in.count(16) != built.sections.size()) throw damaged("its sections and their vertices differ in number");
  for (BuiltSection& section : built.sections) {
    in.skip(2);
    locateVertices(in, section);
  }
  return built;
}

Geometry readBuiltMesh(const BuiltMesh& built, const Properties& mesh, Report& report) {
  Geometry geometry;
  PolygonMesh& polygons = geometry.mesh;
  polygons.normals.per = Per::Point;
  polygons.uvs.assign(kBuiltUvSets, {Per::Point});
  polygons.colors.assign(1, {Per::Point});
  polygons.slots.per = Per::Polygon;
  for (const BuiltSection& section : built.sections)
    addVertices(section, VertexLayout(mesh.package().versions), geometry);

  for (const BuiltSection& section : built.sections) {
    geometry.slotOfSection.push_back(section.slot);
    if (section.isDisabled) continue;
    ByteReader in(built.indices, "unreal");
    in.take(section.firstIndex, built.indexBytes);
    for (uint32_t triangle = 0; triangle < section.triangles; ++triangle) {
      for (int k = 0; k < 3; ++k) {
        if (polygons.corners.emplace_back(readUnsigned(in, built.indexBytes)) >= polygons.points.size())
          throw damaged(fmt::format("triangle {} has a corner that does not exist", polygons.polygonCount()));
      }
      polygons.starts.push_back(polygons.corners.size());
      polygons.slots.values.push_back(geometry.slotOfSection.size() - 1);
    }
  }
  if (const auto disabled = std::ranges::count_if(built.sections, &BuiltSection::isDisabled))
    report.note("unreal.dropped", fmt::format("left out {} sections that are disabled", disabled));

  // A vertex has room for four sets, whatever the mesh uses.
  const auto isZero = [](const glm::vec2& uv) { return uv == glm::vec2(0); };
  while (polygons.uvs.size() > 1 && std::ranges::all_of(polygons.uvs.back().values, isZero)) polygons.uvs.pop_back();
  if (!mesh.flag("bHasVertexColors")) polygons.colors.clear();
  try {
    geometry.morphs = readMorphObjects(mesh);
  } catch (const Error& error) {
    report.warn("unreal.morphs", fmt::format("left out its morph targets: {}", error.message().text));
  }
  return geometry;
}

}  // namespace smelt::unreal
