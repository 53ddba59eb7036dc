#pragma once

#include <cstring>
#include <functional>
#include <span>
#include <vector>

#include <glm/geometric.hpp>
#include <glm/mat3x3.hpp>

#include "geometry/simplify/quadric.h"
#include "model/model.h"

/// The form in which a model is simplified: triangles over vertices that are joined by position, with the
/// attributes on their corners. Corner c belongs to face c / 3. Lengths are in units of the model's radius.
namespace smelt::simplify {

struct Vertex {
  glm::vec3 position{0};
  float area = 0;  // of the source surface that it stands for
  Quadric error;
  uint32_t firstCorner = kNoIndex;  // of a list that may still hold removed faces
  uint32_t faceCount = 0;
  uint32_t version = 0;  // rises with each change, which outdates queued edges
  bool onBorder = false;
  bool locked = false;  // must stay where it is
  bool rough = false;   // near a border or a sharp edge, where planes alone miss what a collapse removes

  Float4 positionAndArea() const {
    Float4 lanes;
    std::memcpy(&lanes, this, sizeof lanes);
    return lanes;
  }
};

struct Corner {
  uint32_t vertex = kNoIndex;
  uint32_t next = kNoIndex;  // at the same vertex
};

struct Face {
  uint32_t part = 0;
  bool removed = false;
  bool flat = false;  // shaded by its own plane's normal
};

/// A primitive. Its faces are its triangles, in their order.
struct Part {
  MeshId mesh;
  uint32_t primitive = 0;
  uint32_t firstFace = 0;
  size_t faceCount = 0;  // still there
  size_t uses = 1;       // how often the model shows its mesh
  float radius = 0;      // of its mesh
  glm::mat3 toSurface{1};
  glm::vec3 centre{0};  // of its mesh, in the mesh's space

  glm::vec3 place(const glm::vec3& position) const { return toSurface * (position - centre); }
};

/// One attribute. The corners of a vertex that agree in it share a wedge, which holds for each channel the linear
/// function of the vertex's offset that fits the source best: a slope in xyz, and the value in w.
struct Layer {
  enum class Role : uint8_t { Normal, Uv, Color, Motion, Label };  // a label is a stream of whole numbers

  Role role = Role::Normal;
  uint32_t set = 0;
  uint32_t width = 0;
  std::vector<uint32_t> wedgeOfCorner = {};  // kNoIndex where the primitive lacks the attribute
  std::vector<float> weights = {};           // by wedge: its area, times the square of the attribute's cost as a length
  std::vector<Float4> channels = {};         // `width` of them for each wedge

  std::span<Float4> of(uint32_t wedge) { return {&channels[size_t{wedge} * width], width}; }
  std::span<const Float4> of(uint32_t wedge) const { return {&channels[size_t{wedge} * width], width}; }
};

struct Surface {
  std::vector<Vertex> vertices;
  std::vector<uint32_t> mergedInto;  // by vertex; kNoIndex while it is still there
  std::vector<Corner> corners;
  std::vector<uint32_t> firstVertices;  // each corner's vertex before any collapse
  std::vector<Face> faces;
  std::vector<Part> parts;
  std::vector<Layer> layers;
  size_t sourceTriangles = 0;  // both count each use of a mesh
  size_t triangles = 0;
  size_t sharedEdges = 0;  // on borders with other meshes, for each use; each of them holds a triangle
  float radius = 1;        // in metres

  const glm::vec3& positionAt(uint32_t corner) const { return vertices[corners[corner].vertex].position; }
  /// As long as twice the face's area.
  glm::vec3 normalOf(uint32_t face) const {
    const glm::vec3& a = positionAt(3 * face);
    return glm::cross(positionAt(3 * face + 1) - a, positionAt(3 * face + 2) - a);
  }
};

constexpr uint32_t nextInFace(uint32_t corner) { return corner % 3 == 2 ? corner - 2 : corner + 1; }
constexpr uint32_t previousInFace(uint32_t corner) { return corner % 3 == 0 ? corner + 2 : corner - 1; }

inline const Primitive& primitiveOf(const Model& model, const Part& part) {
  return model.meshes[part.mesh].primitives[part.primitive];
}

using LeftOut = std::function<bool(MeshId, size_t primitive)>;
Surface buildSurface(const Model& model, const LeftOut& leftOut);

/// Adds the attribute layers to a surface that has its faces and vertices.
void addLayers(Surface& surface, const Model& model);

/// Locks the ends of those open edges, each given by the corner that it leaves, at which another node's mesh goes on.
void lockSharedBorders(Surface& surface, const Model& model, std::span<const uint32_t> openEdges);

}  // namespace smelt::simplify
