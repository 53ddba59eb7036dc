#pragma once

#include <span>
#include <string>
#include <vector>

#include <glm/ext/vector_uint4_sized.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>

#include "model/material.h"

namespace smelt {

enum class Topology : uint8_t { Points, Lines, Triangles };

/// How a file listed its faces. In a Model they are always lists; the writer packs them again if they still fit.
enum class Packing : uint8_t { List, Strip, Fan, Loop };

constexpr size_t cornersOf(Topology topology) { return static_cast<size_t>(topology) + 1; }

/// Values that have no typed field, under their glTF attribute name.
struct NamedStream {
  std::string name;
  uint32_t components = 1;
  std::vector<float> values;
};

struct ColorSet {
  std::vector<glm::vec4> values;  // linear
  bool hasAlpha = true;
};

/// Four joints for each vertex, as indices into the skin's joints.
struct InfluenceSet {
  std::vector<glm::u16vec4> joints;
  std::vector<glm::vec4> weights;
};

/// Offsets for each vertex. An empty stream moves nothing.
struct MorphTarget {
  std::vector<glm::vec3> positions;
  std::vector<glm::vec3> normals;
  std::vector<glm::vec3> tangents;
  std::vector<NamedStream> others;
};

/// The material that a primitive takes under some variants.
struct VariantMaterial : Element {
  MaterialId material;
  std::vector<VariantId> variants;
};

/// One draw call. Each stream is empty or as long as `positions`.
struct Primitive : Element {
  Topology topology = Topology::Triangles;
  Packing packing = Packing::List;
  std::vector<uint32_t> indices;  // always present; triangles wind counter-clockwise
  std::vector<glm::vec3> positions;
  std::vector<glm::vec3> normals;
  std::vector<glm::vec4> tangents;
  std::vector<std::vector<glm::vec2>> uvs;  // by set, with the origin at the top left
  std::vector<ColorSet> colors;
  std::vector<InfluenceSet> influences;
  std::vector<NamedStream> custom;
  std::vector<MorphTarget> targets;  // as many in each primitive of a mesh
  MaterialId material;
  std::vector<VariantMaterial> variantMaterials;

  size_t vertexCount() const { return positions.size(); }
  size_t triangleCount() const { return topology == Topology::Triangles ? indices.size() / 3 : 0; }
};

struct Mesh : Element {
  std::vector<Primitive> primitives;
  std::vector<float> weights;            // of the morph targets at rest; empty means zeros
  std::vector<std::string> targetNames;  // empty, or one for each target

  size_t targetCount() const { return primitives.empty() ? 0 : primitives[0].targets.size(); }
};
using MeshId = Id<Mesh>;

/// Calls `visit(vector, itemsPerVertex)` for every stream that is not empty, morph targets included.
template <class SomePrimitive, class Visit>
void forEachStream(SomePrimitive& primitive, Visit&& visit) {
  const auto filled = [&](auto& stream, size_t width = 1) {
    if (!stream.empty()) visit(stream, width);
  };
  filled(primitive.positions);
  filled(primitive.normals);
  filled(primitive.tangents);
  for (auto& set : primitive.uvs) filled(set);
  for (auto& set : primitive.colors) filled(set.values);
  for (auto& set : primitive.influences) {
    filled(set.joints);
    filled(set.weights);
  }
  for (auto& stream : primitive.custom) filled(stream.values, stream.components);
  for (auto& target : primitive.targets) {
    filled(target.positions);
    filled(target.normals);
    filled(target.tangents);
    for (auto& stream : target.others) filled(stream.values, stream.components);
  }
}

/// Makes vertex i of every stream a copy of the old vertex `sources[i]`. The indices are left to the caller.
void gatherVertices(Primitive& primitive, std::span<const uint32_t> sources);

/// Removes the vertices that no index names, and keeps the order of the rest.
void dropUnusedVertices(Primitive& primitive);

size_t triangleCount(const Mesh& mesh);

}  // namespace smelt
