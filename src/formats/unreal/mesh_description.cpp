#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include "core/text.h"
#include "formats/unreal/geometry.h"

namespace smelt::unreal {
namespace {

enum class Type : uint32_t { Vector4, Vector3, Vector2, Float, Int, Bool, Name, Transform };
constexpr size_t kTypeBytes[] = {16, 12, 8, 4, 4, 1, 4, 80};  // a name takes at least that
constexpr std::string_view kMorphPrefix = "Morph-";
constexpr size_t kMaxUvSets = 8;

// One value, or a fixed number, for each element of a kind.
struct Attribute {
  Type type = Type::Int;
  uint32_t extent = 1;
  std::vector<ByteView> channels;
  std::vector<std::string> names;
  std::vector<Influence> weights;  // if it is a list of bones for each point
};

// The vertices, triangles or other elements of one kind. Editing leaves holes among them.
struct Elements {
  size_t count = 0;
  ByteView usedBits;
  std::vector<std::pair<std::string, Attribute>> attributes;

  bool isUsed(size_t index) const { return usedBits[index / 8] >> (index % 8) & 1; }

  const Attribute* find(std::string_view name) const {
    const auto found = std::ranges::find_if(attributes, [&](const auto& each) { return each.first == name; });
    return found == attributes.end() ? nullptr : &found->second;
  }

  template <class T>
  std::vector<T> values(std::string_view name, size_t channel = 0) const {
    const Attribute* attribute = find(name);
    if (!attribute || channel >= attribute->channels.size()) return {};
    const ByteView bytes = attribute->channels[channel];
    return ByteReader(bytes, "unreal").readArray<T>(bytes.size() / sizeof(T));
  }
};

void skipValue(Archive& in, Type type) {
  if (type == Type::Name) return void(in.string());
  in.skip(type == Type::Bool ? 4 : kTypeBytes[static_cast<size_t>(type)]);
}

// Lists of any length are stored in chunks of elements: the values, then where each list starts and how long it is.
void readLists(Archive& in, Attribute& attribute) {
  uint32_t element = 0;
  for (size_t chunks = in.count(8); chunks > 0; --chunks) {
    std::vector<uint32_t> values;
    if (attribute.type == Type::Int) {
      values = in.list<uint32_t>();
    } else {
      for (size_t left = in.count(4); left > 0; --left) skipValue(in, attribute.type);
    }
    const size_t lists = in.count(12);
    const std::vector<uint32_t> starts = in.readArray<uint32_t>(lists);
    const std::vector<uint32_t> lengths = in.readArray<uint32_t>(lists);
    in.take(lists, 4);
    size_t taken = 0;
    for (size_t i = 0; i < lists && attribute.type == Type::Int; ++i, ++element) {
      taken += lengths[i];
      if (size_t{starts[i]} + lengths[i] > values.size() || taken > values.size())
        throw damaged("a list of weights lies outside its data");
      for (const uint32_t packed : std::span(values).subspan(starts[i], lengths[i]))
        attribute.weights.push_back({static_cast<float>(packed & 0xFFFF) / 0xFFFF, element, packed >> 16});
    }
  }
  in.skip(4);
  skipValue(in, attribute.type);
}

Attribute readAttribute(Archive& in) {
  const bool hasExtents = !in.package().versions.isUe4();
  Attribute attribute{in.read<Type>(), hasExtents ? in.read<uint32_t>() : 1};
  if (attribute.type > Type::Transform) throw damaged("a mesh attribute is of an unknown type");
  const size_t itemBytes = kTypeBytes[static_cast<size_t>(attribute.type)];
  in.skip(4);
  for (size_t channels = in.count(4); channels > 0; --channels) {
    if (attribute.extent == 0) {
      readLists(in, attribute);
      continue;
    }
    if (hasExtents) in.skip(4);
    if (attribute.type == Type::Name) {
      if (in.package().versions.hasRepeatedNameCounts()) in.skip(4);
      for (size_t left = in.count(itemBytes); left > 0; --left) attribute.names.push_back(in.string());
      continue;
    }
    if (attribute.type != Type::Transform && in.read<uint32_t>() != itemBytes)
      throw damaged("a mesh attribute's values have an unexpected size");
    attribute.channels.push_back(in.take(in.count(itemBytes), itemBytes));
  }
  skipValue(in, attribute.type);
  in.skip(4);
  return attribute;
}

Elements readUsedBits(Archive& in) {
  Elements elements{in.read<uint32_t>()};
  elements.usedBits = in.take((uint64_t{elements.count} + 31) / 32, 4);
  return elements;
}

void readAttributes(Archive& in, Elements& elements) {
  in.skip(4);
  for (size_t left = in.count(24); left > 0; --left) {
    std::string name(trimmed(in.string(), " "));
    elements.attributes.emplace_back(std::move(name), readAttribute(in));
  }
}

// A mesh's elements, and how they are joined.
struct Description {
  std::map<std::string, Elements> kinds;
  std::vector<uint32_t> pointOfInstance;
  std::vector<std::array<uint32_t, 2>> endsOfEdge;
  std::vector<uint32_t> instances;  // by corner
  std::vector<uint32_t> starts{0};  // by face
  std::vector<uint32_t> groups;

  void addFace(std::span<const uint32_t> corners, uint32_t group) {
    if (corners.size() < 3) return;
    instances.insert(instances.end(), corners.begin(), corners.end());
    starts.push_back(instances.size());
    groups.push_back(group);
  }
};

template <class T>
const T& itemAt(const std::vector<T>& items, size_t index, std::string_view what) {
  if (index >= items.size()) throw damaged(fmt::format("it refers to {} {}, and has {}", what, index, items.size()));
  return items[index];
}

// In Unreal 5 the joins are attributes like any other.
Description readUe5Description(Archive& in) {
  Description mesh;
  for (size_t left = in.count(8); left > 0; --left) {
    const std::string kind = in.string();
    for (size_t channels = in.count(16); channels > 0; --channels) {
      Elements elements = readUsedBits(in);
      in.skip(4);
      readAttributes(in, elements);
      mesh.kinds.emplace(kind, std::move(elements));
    }
  }
  mesh.pointOfInstance = mesh.kinds["VertexInstances"].values<uint32_t>("VertexIndex");
  mesh.endsOfEdge = mesh.kinds["Edges"].values<std::array<uint32_t, 2>>("VertexIndex");
  const Elements& triangles = mesh.kinds["Triangles"];
  const auto cornersOf = triangles.values<std::array<uint32_t, 3>>("VertexInstanceIndex");
  const auto groupOf = triangles.values<uint32_t>("PolygonGroupIndex");
  for (size_t i = 0; i < triangles.count; ++i) {
    if (triangles.isUsed(i)) mesh.addFace(itemAt(cornersOf, i, "triangle"), itemAt(groupOf, i, "triangle"));
  }
  return mesh;
}

// In Unreal 4 each element that is in use has a record of its joins, and the attributes follow. Triangles came with
// 4.24, and are at the end.
Description readUe4Description(Archive& in) {
  const Versions& versions = in.package().versions;
  Description mesh;
  const auto readRecords = [&](const char* kind, const auto& readRecord) {
    const Elements& elements = mesh.kinds[kind] = readUsedBits(in);
    for (size_t i = 0; i < elements.count; ++i) readRecord(elements.isUsed(i));
  };
  std::vector<uint32_t> groupOfPolygon;
  mesh.kinds["Vertices"] = readUsedBits(in);
  readRecords("VertexInstances", [&](bool used) { mesh.pointOfInstance.push_back(used ? in.read<uint32_t>() : 0); });
  readRecords("Edges", [&](bool used) {
    mesh.endsOfEdge.push_back(used ? in.read<std::array<uint32_t, 2>>() : std::array<uint32_t, 2>{});
  });
  readRecords("Polygons", [&](bool used) {
    groupOfPolygon.push_back(0);
    if (!used) return;
    const std::vector<uint32_t> outline = in.list<uint32_t>();
    for (size_t holes = versions.hasPolygonHoles() ? in.count(4) : 0; holes > 0; --holes) in.items(4);
    groupOfPolygon.back() = in.read<uint32_t>();
    if (!versions.hasDescriptionTriangles()) mesh.addFace(outline, groupOfPolygon.back());
  });
  mesh.kinds["PolygonGroups"] = readUsedBits(in);
  for (const char* kind : {"Vertices", "VertexInstances", "Edges", "Polygons", "PolygonGroups"})
    readAttributes(in, mesh.kinds[kind]);
  if (!versions.hasDescriptionTriangles()) return mesh;
  readRecords("Triangles", [&](bool used) {
    if (!used) return;
    const auto corners = in.read<std::array<uint32_t, 3>>();
    mesh.addFace(corners, itemAt(groupOfPolygon, in.read<uint32_t>(), "polygon"));
  });
  return mesh;
}

std::vector<bool> softEdgesOf(const PolygonMesh& mesh, const Elements& edges,
                              std::span<const std::array<uint32_t, 2>> ends) {
  const auto isHard = edges.values<uint8_t>("IsHard");
  std::set<std::pair<uint32_t, uint32_t>> hard;
  for (size_t i = 0; i < std::min({edges.count, ends.size(), isHard.size()}); ++i) {
    if (edges.isUsed(i) && isHard[i]) hard.insert(std::minmax(ends[i][0], ends[i][1]));
  }
  std::vector<bool> soft(mesh.corners.size());
  for (size_t face = 0; face < mesh.polygonCount(); ++face) {
    const uint32_t first = mesh.starts[face];
    const uint32_t end = mesh.starts[face + 1];
    for (uint32_t i = first; i < end; ++i)
      soft[i] = !hard.contains(std::minmax(mesh.corners[i], mesh.corners[i + 1 == end ? first : i + 1]));
  }
  return soft;
}

std::vector<MorphOffsets> morphsOf(const Elements& vertices) {
  std::vector<MorphOffsets> morphs;
  for (const auto& [name, attribute] : vertices.attributes) {
    if (!name.starts_with(kMorphPrefix) || attribute.type != Type::Vector3 || attribute.channels.empty()) continue;
    MorphOffsets& morph = morphs.emplace_back(MorphOffsets{name.substr(kMorphPrefix.size())});
    ByteReader in(attribute.channels[0], "unreal");
    for (uint32_t point = 0; !in.atEnd(); ++point) {
      const auto offset = in.read<glm::vec3>();
      in.take(attribute.extent - 1, sizeof(glm::vec3));
      if (offset != glm::vec3(0)) morph.offsets.emplace_back(point, offset);
    }
  }
  return morphs;
}

}  // namespace

Geometry readMeshDescription(Archive in) {
  auto [kinds, pointOf, endsOfEdge, used, starts, groups] =
      in.package().versions.isUe4() ? readUe4Description(in) : readUe5Description(in);
  const Elements& vertices = kinds["Vertices"];
  const Elements& instances = kinds["VertexInstances"];

  Geometry geometry;
  PolygonMesh& mesh = geometry.mesh;
  mesh.points = vertices.values<glm::vec3>("Position");
  mesh.starts = std::move(starts);
  mesh.slots = {Per::Polygon, std::move(groups)};
  for (const uint32_t instance : used)
    itemAt(mesh.points, mesh.corners.emplace_back(itemAt(pointOf, instance, "corner")), "point");

  mesh.normals = {Per::Corner, instances.values<glm::vec3>("Normal"), used};
  if (!hasAnyDirection(mesh.normals.values)) {
    mesh.normals = {};
    geometry.smoothing.softEdges = softEdgesOf(mesh, kinds["Edges"], endsOfEdge);
  }
  for (size_t set = 0; set < kMaxUvSets; ++set) {
    std::vector<glm::vec2> uvs = instances.values<glm::vec2>("TextureCoordinate", set);
    if (!uvs.empty()) mesh.uvs.push_back({Per::Corner, std::move(uvs), used});
  }
  mesh.colors.push_back({Per::Corner, instances.values<glm::vec4>("Color"), used, glm::vec4(1)});

  if (const Attribute* slots = kinds["PolygonGroups"].find("ImportedMaterialSlotName")) geometry.slots = slots->names;
  if (const Attribute* bones = kinds["BonesElementName"].find("Name")) geometry.bones = bones->names;
  if (const Attribute* skin = vertices.find("SkinWeights")) geometry.influences = skin->weights;
  geometry.morphs = morphsOf(vertices);
  return geometry;
}

}  // namespace smelt::unreal
