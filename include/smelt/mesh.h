#pragma once

#include <span>
#include <string>
#include <vector>

#include <glm/ext/vector_uint4_sized.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>

#include "smelt/material.h"
#include "smelt/shared_array.h"

namespace smelt {

enum class Topology : uint8_t { Points, Lines, Triangles };

/// How a file listed its faces. In a Model they are always lists; the writer packs them again if they still fit.
enum class Packing : uint8_t { List, Strip, Fan, Loop };

constexpr size_t cornersOf(Topology topology) { return static_cast<size_t>(topology) + 1; }

/// Values that have no typed field, under their glTF attribute name.
struct NamedStream {
  std::string name;
  uint32_t components = 1;
  SharedArray<float> values;
};

struct ColorSet {
  SharedArray<glm::vec4> values;  // linear
  bool hasAlpha = true;
};

/// Four joints for each vertex, as indices into the skin's joints.
struct InfluenceSet {
  SharedArray<glm::u16vec4> joints;
  SharedArray<glm::vec4> weights;
};

/// Offsets for each vertex, or for each of `vertices`. An empty stream moves nothing.
struct MorphTarget {
  SharedArray<glm::vec3> positions;
  SharedArray<glm::vec3> normals;
  SharedArray<glm::vec3> tangents;
  std::vector<NamedStream> others;
  /// If not empty, the target is sparse: the streams hold the offsets of only these vertices, which rise. The library
  /// takes sparse targets, but `load` returns dense ones.
  SharedArray<uint32_t> vertices = {};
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
  SharedArray<uint32_t> indices;  // always present; triangles wind counter-clockwise
  SharedArray<glm::vec3> positions;
  SharedArray<glm::vec3> normals;
  SharedArray<glm::vec4> tangents;
  std::vector<SharedArray<glm::vec2>> uvs;  // by set, with the origin at the top left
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

}  // namespace smelt
