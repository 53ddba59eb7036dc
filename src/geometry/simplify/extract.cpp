// Turns a simplified surface back into primitives; ../simplify.cpp gives the whole method.
//
// Each distinct set of wedges at a vertex becomes a GPU vertex. Normals, UVs and colours take the wedges' fitted
// values. Skin weights, morphs and tangents cannot be averaged safely, and come from the nearest source vertex that was
// merged in.
#include "geometry/simplify/extract.h"

#include <algorithm>

#include <glm/matrix.hpp>

#include "core/first_equal.h"
#include "geometry/transform_mesh.h"
#include "geometry/weld.h"
#include "model/morph_target.h"

namespace smelt::simplify {
namespace {

constexpr float kStillFlatCosine = 0.995f;  // about 6 degrees

// A vertex of the source.
struct Origin {
  const Primitive* primitive = nullptr;
  uint32_t vertex = 0;
  float distance = INFINITY;
};

// For each vertex, the nearest of the source's that went into it. All primitives take its position, skin weights
// and morphs from there, which keeps the borders between them closed in every pose.
std::vector<Origin> findOrigins(const Surface& surface, const Model& model) {
  std::vector<uint32_t> survivors(surface.vertices.size(), kNoIndex);
  std::vector<uint32_t> chain;
  for (uint32_t start = 0; start < survivors.size(); ++start) {
    uint32_t vertex = start;
    for (chain = {start}; survivors[vertex] == kNoIndex && surface.mergedInto[vertex] != kNoIndex;) {
      chain.push_back(vertex = surface.mergedInto[vertex]);
    }
    const uint32_t survivor = survivors[vertex] == kNoIndex ? vertex : survivors[vertex];
    for (const uint32_t passed : chain) survivors[passed] = survivor;
  }
  std::vector<Origin> origins(surface.vertices.size());
  for (const Part& part : surface.parts) {
    const Primitive& primitive = primitiveOf(model, part);
    std::vector<bool> tried(primitive.vertexCount());
    for (size_t i = 0; i < primitive.indices.size(); ++i) {
      if (tried[primitive.indices[i]]) continue;
      tried[primitive.indices[i]] = true;
      const uint32_t survivor = survivors[surface.firstVertices[3 * size_t{part.firstFace} + i]];
      const glm::vec3 offset =
          part.place(primitive.positions[primitive.indices[i]]) - surface.vertices[survivor].position;
      const float distance = glm::dot(offset, offset);
      if (distance < origins[survivor].distance) origins[survivor] = {&primitive, primitive.indices[i], distance};
    }
  }
  return origins;
}

glm::vec4 valueOf(const Layer& layer, uint32_t corner) {
  glm::vec4 value(0);
  for (uint32_t k = 0; k < layer.width; ++k) value[k] = layer.of(layer.wedgeOfCorner[corner])[k][3];
  return value;
}

class PartExtractor {
 public:
  PartExtractor(const Surface& surface, const Part& part, const Primitive& source, const std::vector<Origin>& origins)
      : surface_(surface), part_(part), source_(source), origins_(origins), result_(source) {}

  Primitive extract() && {
    makeVertices();
    const glm::mat3 toMesh = glm::inverse(glm::dmat3(part_.toSurface));
    for (uint32_t i = 0; i < corners_.size(); ++i) {
      const uint32_t vertex = surface_.corners[corners_[i]].vertex;
      const Origin& origin = origins_[vertex];
      if (origin.primitive) copyOrigin(origin, i);
      if (origin.distance > 0) result_.positions[i] = toMesh * surface_.vertices[vertex].position + part_.centre;
    }
    if (!source_.targets.empty()) copyMorphs();
    for (const Layer& layer : surface_.layers) {
      if (layer.wedgeOfCorner[corners_[0]] != kNoIndex) writeLayer(layer);
    }
    if (!result_.normals.empty()) {
      keepFlatFacesFlat();
      for (size_t i = 0; i < result_.tangents.size(); ++i) {
        const glm::vec3 tangent(result_.tangents[i]);
        const glm::vec3& normal = result_.normals[i];
        result_.tangents[i] = {unitOr(tangent - normal * glm::dot(normal, tangent), tangent), result_.tangents[i].w};
      }
    }
    weld(result_);
    return std::move(result_);
  }

 private:
  uint32_t sourceVertex(uint32_t corner) const { return source_.indices[corner - 3 * part_.firstFace]; }

  bool shareVertex(uint32_t a, uint32_t b) const {
    const uint32_t sourceA = sourceVertex(a);
    const uint32_t sourceB = sourceVertex(b);
    return surface_.corners[a].vertex == surface_.corners[b].vertex &&
           std::ranges::all_of(surface_.layers,
                               [&](const Layer& layer) { return layer.wedgeOfCorner[a] == layer.wedgeOfCorner[b]; }) &&
           (source_.tangents.empty() || (source_.tangents[sourceA].w < 0) == (source_.tangents[sourceB].w < 0));
  }

  // One vertex for each distinct corner, with the streams that have no layer taken from its nearest source.
  void makeVertices() {
    std::vector<uint32_t> live;
    for (uint32_t corner = 3 * part_.firstFace; corner < 3 * part_.firstFace + source_.indices.size(); ++corner) {
      if (!surface_.faces[corner / 3].removed) live.push_back(corner);
    }
    const auto hash = [&](size_t i) {
      size_t mixed = surface_.corners[live[i]].vertex;
      for (const Layer& layer : surface_.layers) mixed = mixed * 0x01000193 + layer.wedgeOfCorner[live[i]];
      return mixed;
    };
    result_.indices = firstEqual(live.size(), hash, [&](size_t a, size_t b) { return shareVertex(live[a], live[b]); });
    const auto distanceOf = [&](uint32_t corner) {
      return glm::distance(part_.place(source_.positions[sourceVertex(corner)]), surface_.positionAt(corner));
    };
    for (uint32_t i = 0; i < live.size(); ++i) {
      uint32_t& index = result_.indices[i];
      if (index == i) {
        index = static_cast<uint32_t>(corners_.size());
        corners_.push_back(live[i]);
      } else if (index = result_.indices[index]; distanceOf(live[i]) < distanceOf(corners_[index])) {
        corners_[index] = live[i];
      }
      if (i % 3 == 0) flat_.push_back(surface_.faces[live[i] / 3].flat);
    }
    std::vector<uint32_t> sources;
    for (const uint32_t corner : corners_) sources.push_back(sourceVertex(corner));
    gatherVertices(result_, sources);
  }

  void copyOrigin(const Origin& origin, uint32_t vertex) {
    const Primitive& from = *origin.primitive;
    result_.positions[vertex] = from.positions[origin.vertex];
    for (size_t k = 0; k < result_.influences.size() && from.influences.size() == result_.influences.size(); ++k) {
      result_.influences[k].joints[vertex] = from.influences[k].joints[origin.vertex];
      result_.influences[k].weights[vertex] = from.influences[k].weights[origin.vertex];
    }
  }

  // Only the offsets of positions come from the origins. Those of normals belong to one side of a hard edge.
  void copyMorphs() {
    std::vector<uint32_t> sources;
    std::vector<std::pair<uint32_t, Origin>> foreign;  // those whose origin is in another primitive
    for (uint32_t i = 0; i < corners_.size(); ++i) {
      const Origin& origin = origins_[surface_.corners[corners_[i]].vertex];
      const bool isForeign = origin.primitive && origin.primitive != &source_;
      if (isForeign) foreign.emplace_back(i, origin);
      sources.push_back(isForeign ? kNoIndex : origin.primitive ? origin.vertex : sourceVertex(corners_[i]));
    }
    std::vector<MorphTarget> own;
    for (const MorphTarget& target : source_.targets)
      own.push_back({.positions = target.positions, .vertices = target.vertices});
    gatherTargets(own, sources);
    for (size_t k = 0; k < own.size(); ++k) {
      MorphTarget borrowed;
      for (const auto& [vertex, origin] : foreign) {
        const MorphTarget& target = origin.primitive->targets[k];
        const glm::vec3 offset = offsetAt(target, target.positions, origin.vertex);
        if (offset == glm::vec3(0)) continue;
        borrowed.vertices.push_back(vertex);
        borrowed.positions.push_back(offset);
      }
      result_.targets[k].positions = {};
      addTarget(result_.targets[k], std::move(own[k]), sources.size());
      addTarget(result_.targets[k], std::move(borrowed), sources.size());
    }
  }

  // Fitted values may overshoot, so they are held to the range that the source has.
  template <class Vector>
  void writeClamped(const Layer& layer, const SharedArray<Vector>& before, SharedArray<Vector>& after) {
    Vector low(INFINITY);
    Vector high(-INFINITY);
    for (const Vector& value : before) {
      low = glm::min(low, value);
      high = glm::max(high, value);
    }
    for (size_t i = 0; i < after.size(); ++i) after[i] = glm::clamp(Vector(valueOf(layer, corners_[i])), low, high);
  }

  void writeLayer(const Layer& layer) {
    if (layer.role == Layer::Role::Uv) writeClamped(layer, source_.uvs[layer.set], result_.uvs[layer.set]);
    if (layer.role == Layer::Role::Color)
      writeClamped(layer, source_.colors[layer.set].values, result_.colors[layer.set].values);
    for (size_t i = 0; layer.role == Layer::Role::Normal && i < corners_.size(); ++i) {
      result_.normals[i] = unitOr(valueOf(layer, corners_[i]), result_.normals[i]);
    }
  }

  // A flat-shaded face that has turned takes the normal of its new plane, on vertices of its own.
  void keepFlatFacesFlat() {
    std::vector<uint32_t> sources(result_.vertexCount());
    std::iota(sources.begin(), sources.end(), 0U);
    std::vector<glm::vec3> normals = result_.normals;
    for (size_t face = 0; face < flat_.size(); ++face) {
      if (!flat_[face]) continue;
      const std::span corners(&result_.indices[3 * face], 3);
      const glm::vec3& origin = result_.positions[corners[0]];
      const glm::vec3 plane =
          unitOr(glm::cross(result_.positions[corners[1]] - origin, result_.positions[corners[2]] - origin),
                 normals[corners[0]]);
      if (std::ranges::all_of(corners,
                              [&](uint32_t vertex) { return glm::dot(normals[vertex], plane) > kStillFlatCosine; }))
        continue;
      for (uint32_t& vertex : corners) {
        sources.push_back(vertex);
        vertex = static_cast<uint32_t>(normals.size());
        normals.push_back(plane);
      }
    }
    if (sources.size() > result_.vertexCount()) gatherVertices(result_, sources);
    result_.normals = std::move(normals);
  }

  const Surface& surface_;
  const Part& part_;
  const Primitive& source_;
  const std::vector<Origin>& origins_;
  Primitive result_;
  std::vector<uint32_t> corners_;  // of the surface, for each vertex of the result
  std::vector<bool> flat_;         // for each face of the result
};

}  // namespace

Table<Mesh> extractMeshes(const Surface& surface, const Model& model) {
  const std::vector<Origin> origins = findOrigins(surface, model);
  Table<Mesh> meshes = model.meshes;
  for (const Part& part : surface.parts) {
    // A primitive of nothing but degenerate triangles stays as it is, since none may be empty.
    if (part.faceCount == 0) continue;
    meshes[part.mesh].primitives[part.primitive] =
        PartExtractor(surface, part, primitiveOf(model, part), origins).extract();
  }
  return meshes;
}

}  // namespace smelt::simplify
