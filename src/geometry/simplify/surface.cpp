// Prepares a model for the simplifier; ../simplify.cpp gives the whole method.
//
// A GPU mesh repeats a vertex wherever a normal or a UV jumps, so its triangles are not connected there. This joins
// those copies, across all the primitives of a mesh, and leaves the attributes on the corners. Each vertex then gets
// the planes of its triangles, weighted by area, and extra planes that hold borders, seams and creases in place.
#include "geometry/simplify/surface.h"

#include <algorithm>

#include "core/first_equal.h"
#include "geometry/placement.h"
#include "geometry/simplify/weights.h"
#include "model/bounds.h"
#include "model/morph_target.h"

namespace smelt::simplify {
namespace {

bool isFinite(const glm::vec3& position) { return std::isfinite(glm::dot(position, position)); }

Bounds boundsOf(const Mesh& mesh) {
  Bounds bounds;
  for (const Primitive& primitive : mesh.primitives) {
    for (const glm::vec3& position : primitive.positions) {
      if (isFinite(position)) bounds.add(position);
    }
  }
  return bounds;
}

void addParts(Surface& surface, const Model& model, const LeftOut& leftOut) {
  const std::vector<MeshPlacement> placements = placementsOf(model);
  if (const float radius = extentOf(model).diagonal() / 2; std::isnormal(radius)) surface.radius = radius;
  uint32_t faces = 0;
  for (size_t index = 0; index < model.meshes.size(); ++index) {
    const Mesh& mesh = model.meshes[index];
    const Bounds bounds = boundsOf(mesh);
    Part part{.mesh = MeshId(index), .uses = std::max<size_t>(placements[index].uses, 1)};
    part.toSurface = placements[index].toWorld / surface.radius;
    part.centre = bounds.centre();
    for (int k = 0; k < 3; ++k)
      part.radius = std::hypot(part.radius, glm::length(part.toSurface[k]) * bounds.size()[k] / 2);
    for (; part.primitive < mesh.primitives.size(); ++part.primitive) {
      if (leftOut(part.mesh, part.primitive)) continue;
      part.firstFace = faces;
      part.faceCount = mesh.primitives[part.primitive].triangleCount();
      faces += part.faceCount;
      surface.sourceTriangles += part.faceCount * part.uses;
      if (part.faceCount) surface.parts.push_back(part);
    }
  }
  surface.faces.resize(faces);
  surface.corners.resize(3 * size_t{faces});
}

// Vertices in one place are joined only if they also move together, or lips would be sewn shut.
struct Identity {
  uint32_t mesh;
  glm::vec3 position;
  uint64_t motion;

  bool operator==(const Identity&) const = default;
};

uint64_t mix(uint64_t hash, uint64_t value) { return std::rotl((hash ^ value) * 0x9E3779B97F4A7C15, 29); }

uint64_t hashOf(const glm::vec3& position) {
  const auto bits = std::bit_cast<std::array<uint32_t, 3>>(position + 0.0f);
  return mix(mix(mix(0, bits[0]), bits[1]), bits[2]);
}

// A hash for each vertex.
std::vector<uint64_t> motionsOf(const Primitive& primitive) {
  constexpr float kWeightSteps = 64;  // coarse, since exporters round the copies of one vertex differently
  std::vector<uint64_t> hashes(primitive.vertexCount());
  for (const InfluenceSet& set : primitive.influences) {
    for (size_t vertex = 0; vertex < hashes.size(); ++vertex) {
      for (int k = 0; k < 4; ++k) {
        const long weight = std::lrint(set.weights[vertex][k] * kWeightSteps);
        if (weight) hashes[vertex] += mix(mix(1, set.joints[vertex][k]), weight);
      }
    }
  }
  for (size_t i = 0; i < primitive.targets.size(); ++i) {
    const MorphTarget& target = primitive.targets[i];
    for (size_t entry = 0; entry < target.positions.size(); ++entry) {
      if (target.positions[entry] != glm::vec3(0))
        hashes[vertexOfEntry(target, entry)] += mix(i, hashOf(target.positions[entry]));
    }
  }
  return hashes;
}

void joinVertices(Surface& surface, const Model& model) {
  // The two sides of a seam often differ by a rounding error, and would tear apart if they counted as two places.
  constexpr float kStepsInRadius = 0x1p18f;
  // Many seams lie on a plane through the centre, which must therefore not be a boundary between two cells.
  constexpr float kGridOffset = 0.37f;
  size_t count = 0;
  for (const Part& part : surface.parts) count += primitiveOf(model, part).vertexCount();
  std::vector<Identity> identities;
  identities.reserve(count);
  for (const Part& part : surface.parts) {
    const Primitive& primitive = primitiveOf(model, part);
    const std::vector<uint64_t> motions = motionsOf(primitive);
    const float scale = part.radius > 0 ? kStepsInRadius / part.radius : 1;
    for (size_t i = 0; i < primitive.vertexCount(); ++i) {
      const glm::vec3 rounded = glm::floor(part.place(primitive.positions[i]) * scale + kGridOffset);
      identities.push_back({part.mesh.index, isFinite(rounded) ? rounded : glm::vec3(0), motions[i]});
    }
  }
  const std::vector<uint32_t> first = firstEqual(
      identities.size(),
      [&](size_t i) { return mix(hashOf(identities[i].position), identities[i].motion + identities[i].mesh); },
      [&](size_t a, size_t b) { return identities[a] == identities[b]; });

  std::vector<uint32_t> numbers(first.size(), kNoIndex);
  surface.vertices.reserve(first.size());
  surface.firstVertices.reserve(surface.corners.size());
  uint32_t base = 0;
  for (const Part& part : surface.parts) {
    const Primitive& primitive = primitiveOf(model, part);
    for (size_t i = 0; i < primitive.indices.size(); ++i) {
      const uint32_t identity = first[base + primitive.indices[i]];
      if (numbers[identity] == kNoIndex) {
        numbers[identity] = static_cast<uint32_t>(surface.vertices.size());
        const glm::vec3 position = part.place(primitive.positions[primitive.indices[i]]);
        surface.vertices.push_back({isFinite(position) ? position : glm::vec3(0)});
      }
      surface.corners[3 * size_t{part.firstFace} + i].vertex = numbers[identity];
      surface.firstVertices.push_back(numbers[identity]);
    }
    base += primitive.vertexCount();
  }
}

void addFace(Surface& surface, uint32_t face, uint32_t partIndex) {
  Part& part = surface.parts[partIndex];
  const Corner* corners = &surface.corners[3 * size_t{face}];
  surface.faces[face].part = partIndex;
  if (corners[0].vertex == corners[1].vertex || corners[1].vertex == corners[2].vertex ||
      corners[2].vertex == corners[0].vertex) {
    surface.faces[face].removed = true;
    --part.faceCount;
    return;
  }
  surface.triangles += part.uses;
  const glm::vec3 normal = surface.normalOf(face);
  const float twiceArea = glm::length(normal);
  for (uint32_t corner = 3 * face; corner < 3 * face + 3; ++corner) {
    Vertex& vertex = surface.vertices[surface.corners[corner].vertex];
    surface.corners[corner].next = std::exchange(vertex.firstCorner, corner);
    ++vertex.faceCount;
    vertex.area += twiceArea / 6;  // a third of the face
    if (twiceArea > 0) vertex.error.addPlane(toLanes(normal / twiceArea), twiceArea / 6);
  }
}

// An edge from the current vertex, as one of the faces that hold it has it.
struct Spoke {
  uint32_t farVertex;
  uint32_t near;  // corners
  uint32_t far;

  auto operator<=>(const Spoke&) const = default;
};

bool isSeam(const Surface& surface, const Spoke& a, const Spoke& b) {
  return surface.faces[a.near / 3].part != surface.faces[b.near / 3].part ||
         std::ranges::any_of(surface.layers, [&](const Layer& layer) {
           const std::vector<uint32_t>& wedges = layer.wedgeOfCorner;
           return layer.role != Layer::Role::Normal && layer.role != Layer::Role::Motion &&
                  (wedges[a.near] != wedges[b.near] || wedges[a.far] != wedges[b.far]);
         });
}

// A vertex can slide within its faces' planes at no cost, which would pull a border, a seam or the rim of a thin sheet
// out of shape. So such an edge adds planes that run along it, at right angles to its faces. Their normals are as long
// as the edge, which weights them by its squared length, as an area would.
void holdEdge(Surface& surface, std::span<const Spoke> spokes) {
  constexpr float kSharpCosine = 0.7f;  // about 45 degrees
  Vertex& near = surface.vertices[surface.corners[spokes[0].near].vertex];
  Vertex& far = surface.vertices[spokes[0].farVertex];
  float strip = spokes.size() == 1 ? kBorderStrip : kSeamStrip;
  bool rough = true;
  if (spokes.size() == 2) {
    const glm::vec3 first = surface.normalOf(spokes[0].near / 3);
    const glm::vec3 second = surface.normalOf(spokes[1].near / 3);
    const float lengths = glm::length(first) * glm::length(second);
    const float cosine = lengths > 0 ? glm::dot(first, second) / lengths : 1;
    rough = cosine < kSharpCosine;
    strip = (isSeam(surface, spokes[0], spokes[1]) ? kSeamStrip : 0) + (rough ? kCreaseStrip * (1 - cosine) : 0);
  }
  for (Vertex* end : {&near, &far}) {
    end->onBorder |= spokes.size() == 1;
    end->rough |= rough;
    for (size_t i = 0; i < spokes.size() && strip > 0; ++i) {
      const glm::vec3 normal = surface.normalOf(spokes[i].near / 3);
      const float length = glm::length(normal);
      if (length > 0)
        end->error.addPlane(toLanes(glm::cross(far.position - near.position, normal / length)),
                            strip / (2 * spokes.size()));
    }
  }
}

// Returns the corners that the open edges leave.
std::vector<uint32_t> holdEdges(Surface& surface) {
  std::vector<uint32_t> open;
  std::vector<Spoke> spokes;
  for (uint32_t vertex = 0; vertex < surface.vertices.size(); ++vertex) {
    spokes.clear();
    for (uint32_t corner = surface.vertices[vertex].firstCorner; corner != kNoIndex;
         corner = surface.corners[corner].next) {
      for (const uint32_t far : {nextInFace(corner), previousInFace(corner)}) {
        if (surface.corners[far].vertex > vertex) spokes.push_back({surface.corners[far].vertex, corner, far});
      }
    }
    std::ranges::sort(spokes);
    for (auto begin = spokes.begin(); begin != spokes.end();) {
      const auto end =
          std::find_if(begin, spokes.end(), [&](const Spoke& spoke) { return spoke.farVertex != begin->farVertex; });
      holdEdge(surface, {begin, end});
      if (end - begin == 1) open.push_back(nextInFace(begin->near) == begin->far ? begin->near : begin->far);
      begin = end;
    }
  }
  return open;
}

}  // namespace

Surface buildSurface(const Model& model, const LeftOut& leftOut) {
  Surface surface;
  addParts(surface, model, leftOut);
  joinVertices(surface, model);
  surface.mergedInto.assign(surface.vertices.size(), kNoIndex);
  for (uint32_t part = 0; part < surface.parts.size(); ++part) {
    const uint32_t first = surface.parts[part].firstFace;
    for (uint32_t face = first, end = first + surface.parts[part].faceCount; face < end; ++face)
      addFace(surface, face, part);
  }
  addLayers(surface, model);
  lockSharedBorders(surface, model, holdEdges(surface));
  return surface;
}

}  // namespace smelt::simplify
