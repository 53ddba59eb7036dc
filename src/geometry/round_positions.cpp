// Chooses a grid for each vertex, from the error that rounding to it causes in the world.
//
// A mesh's grid follows from the largest scale at which a node, a joint or a clip shows it. A vertex gets a finer one
// if it belongs to a small part or a small triangle, or to a surface that runs close beside another, as a road marking
// does, or the two sides of a blade. Vertices at one place always share their grid, so a mesh cannot crack. Meshes on
// different nodes have different grids, so an open border that touches another mesh is hardly rounded at all. Nor is
// one on the side of the mesh's box, where a tile from another file may join it.
#include "geometry/round_positions.h"

#include <algorithm>
#include <cmath>

#include "core/first_equal.h"
#include "geometry/transform_mesh.h"
#include "geometry/triangle_tree.h"
#include "geometry/weld.h"
#include "model/hierarchy.h"
#include "model/morph_target.h"
#include "model/quantise.h"
#include "model/skinning.h"
#include "platform/parallel.h"

namespace smelt {
namespace {

// The fewest steps along each of these, however large the model is.
constexpr float kStepsAlongPart = 256;
constexpr float kStepsAlongTriangle = 8;
constexpr float kStepsAcrossGap = 4;
// The grid of a sealed vertex, as a share of its mesh's. Anything nearer than that is taken to touch.
constexpr float kSealedShare = 1.0f / 256;
constexpr float kParallelCosine = 0.996f;
// These keep the time linear for a forest of instances, and for many triangles in one place.
constexpr size_t kMostRepeatedTriangles = 500'000;
constexpr size_t kMostGapSearches = 60'000;
constexpr size_t kMostNeighbours = 96;

// A mesh's primitives as one list of vertices. Those at one place go by the first of them.
struct MeshGrid {
  std::vector<glm::vec3> positions;
  std::vector<uint32_t> places;
  std::vector<uint32_t> corners;  // places
  Bounds box;
  float scale = 0;                // the largest at which it is drawn
  float spacing = 0;              // in its own space
  std::vector<glm::vec3> limits;  // by place: the widest spacing that it may have along each axis
  std::vector<bool> open;         // by place: on an edge that has a triangle on one side only
  std::vector<bool> sealed;
};

float longestEdge(const glm::vec3& a, const glm::vec3& b, const glm::vec3& c) {
  return std::sqrt(std::max({glm::dot(a - b, a - b), glm::dot(b - c, b - c), glm::dot(c - a, c - a)}));
}

MeshGrid gridOf(const Mesh& mesh, float tolerance) {
  MeshGrid grid;
  for (const Primitive& primitive : mesh.primitives) {
    const auto first = static_cast<uint32_t>(grid.positions.size());
    for (size_t i = 0; i < 3 * primitive.triangleCount(); ++i) grid.corners.push_back(first + primitive.indices[i]);
    grid.positions.insert(grid.positions.end(), primitive.positions.begin(), primitive.positions.end());
  }
  const size_t count = grid.positions.size();
  grid.places = firstAtSamePlace(grid.positions);
  for (uint32_t& corner : grid.corners) corner = grid.places[corner];
  for (const glm::vec3& position : grid.positions) grid.box.add(position);
  grid.limits.assign(count, glm::vec3(INFINITY));
  grid.sealed.resize(count);

  // Around a closed fan, each neighbour comes once before the vertex and once after it, so these sums cancel.
  std::vector<uint64_t> balance(count);
  const auto mixed = [](uint64_t place) { return (place + 1) * (place * 0x9E3779B97F4A7C15 >> 13 | 1); };
  DisjointSets parts(count);
  for (size_t at = 0; at < grid.corners.size(); at += 3) {
    const uint32_t* face = &grid.corners[at];
    const float edge = longestEdge(grid.positions[face[0]], grid.positions[face[1]], grid.positions[face[2]]);
    for (int k = 0; k < 3; ++k) {
      balance[face[k]] += mixed(face[(k + 1) % 3]) - mixed(face[(k + 2) % 3]);
      parts.join(face[0], face[k]);
      if (edge > 0) grid.limits[face[k]] = glm::min(grid.limits[face[k]], tolerance * edge / kStepsAlongTriangle);
    }
  }
  std::vector<Bounds> boxes(count);
  std::vector<bool> isOpenPart(count);
  for (uint32_t place = 0; place < count; ++place) {
    grid.open.push_back(balance[place] != 0);
    boxes[parts.find(place)].add(grid.positions[place]);
    if (grid.open[place]) isOpenPart[parts.find(place)] = true;
  }
  // An open part may be joined to the next in the middle of an edge, and must then stay on the same grid.
  for (uint32_t place = 0; place < count; ++place) {
    if (const float size = boxes[parts.find(place)].diagonal(); size > 0 && !isOpenPart[parts.find(place)])
      grid.limits[place] = glm::min(grid.limits[place], tolerance * size / kStepsAlongPart);
  }
  return grid;
}

float largestScaleOf(const glm::mat4& matrix) {
  return std::max(
      {glm::length(glm::vec3(matrix[0])), glm::length(glm::vec3(matrix[1])), glm::length(glm::vec3(matrix[2]))});
}

// The rest pose, with each node as large as any clip makes it.
Pose largestPose(const Model& model) {
  Pose pose = restPose(model);
  for (const Clip& clip : model.clips) {
    for (const Track& track : clip.tracks) {
      if (!track.node || track.property != Track::Property::Scale) continue;
      const size_t parts = track.interpolation == Interpolation::CubicSpline ? 3 : 1;
      for (size_t key = 0; key < track.times.size(); ++key) {
        for (int k = 0; k < 3; ++k) {
          float& scale = pose.locals[track.node.index].scale[k];
          const float value = track.values[3 * (key * parts + parts / 2) + k];
          scale = std::copysign(std::max(std::abs(scale), std::abs(value)), scale);
        }
      }
    }
  }
  return pose;
}

float skinnedScaleOf(const Mesh& mesh, std::span<const glm::mat4> joints) {
  std::vector<bool> used(joints.size());
  for (const Primitive& primitive : mesh.primitives) {
    for (const InfluenceSet& set : primitive.influences) {
      for (size_t i = 0; i < 4 * set.joints.size(); ++i) {
        if (set.weights[i / 4][i % 4] > 0) used[set.joints[i / 4][i % 4]] = true;
      }
    }
  }
  float scale = 0;
  for (size_t j = 0; j < joints.size(); ++j) scale = std::max(scale, used[j] ? largestScaleOf(joints[j]) : 0);
  return scale;
}

void measureScales(const Model& model, std::vector<MeshGrid>& grids) {
  const std::vector<glm::mat4> world = worldMatrices(model, largestPose(model));
  for (size_t i = 0; i < model.nodes.size(); ++i) {
    const Node& node = model.nodes[i];
    if (!node.mesh) continue;
    float& scale = grids[node.mesh.index].scale;
    if (node.skin) {
      scale = std::max(scale, skinnedScaleOf(model.meshes[node.mesh], jointMatrices(model.skins[node.skin], world)));
      continue;
    }
    for (const Transform& instance : instancesOf(node))
      scale = std::max(scale, largestScaleOf(world[i] * toMatrix(instance)));
  }
}

// Every mesh where it is drawn at rest, for finding what lies near what.
class Neighbourhood {
 public:
  Neighbourhood(const Model& model, std::vector<MeshGrid>& grids) : tree_(place(model, grids)) {}

  void keepGaps() {
    const std::vector<glm::vec3>& at = tree_.positions();
    std::vector<float> sizes;
    for (const glm::uvec3& face : tree_.triangles()) sizes.push_back(longestEdge(at[face.x], at[face.y], at[face.z]));
    float smallest = 0;
    if (sizes.size() > kMostGapSearches) {
      std::vector<float> ranked = sizes;
      std::ranges::nth_element(ranked, ranked.begin() + kMostGapSearches, std::greater());
      smallest = ranked[kMostGapSearches];
    }
    for (size_t i = 0; i < sizes.size(); ++i) {
      if (sizes[i] > smallest) keepGapsAt(tree_.triangles()[i]);
    }
  }

  void sealBorders() {
    const std::vector<glm::vec3>& at = tree_.positions();
    for (uint32_t vertex = 0; copies_.size() > 1 && vertex < at.size(); ++vertex) {
      const Copy& copy = copyOf(vertex);
      if (!copy.grid->open[vertex - copy.first]) continue;
      const float reach = noiseAt(vertex);
      for (const glm::uvec3& face : near(at[vertex], reach)) {
        const Copy& other = copyOf(face.x);
        if (&other == &copy || distanceSquared(at[vertex], at[face.x], at[face.y], at[face.z]) > reach * reach)
          continue;
        copy.grid->sealed[vertex - copy.first] = true;
        // The vertex may lie in the middle of the other's border edge, whose ends must then stay as well.
        for (int k = 0; k < 3; ++k) {
          if (other.grid->open[face[k] - other.first]) other.grid->sealed[face[k] - other.first] = true;
        }
      }
    }
  }

 private:
  struct Copy {
    MeshGrid* grid = nullptr;
    uint32_t first = 0;  // of its vertices in the tree
  };

  TriangleTree place(const Model& model, std::vector<MeshGrid>& grids) {
    const std::vector<glm::mat4> world = restMatrices(model);
    std::vector<glm::vec3> positions;
    std::vector<uint32_t> corners;
    std::vector<bool> placed(grids.size());
    size_t repeated = 0;
    for (size_t i = 0; i < model.nodes.size(); ++i) {
      const Node& node = model.nodes[i];
      if (!node.mesh) continue;
      MeshGrid& grid = grids[node.mesh.index];
      const std::vector<glm::mat4> joints =
          node.skin ? jointMatrices(model.skins[node.skin], world) : std::vector<glm::mat4>();
      for (const Transform& instance : instancesOf(node)) {
        if (placed[node.mesh.index]) repeated += grid.corners.size() / 3 + grid.positions.size() / 3;
        if (placed[node.mesh.index] && repeated > kMostRepeatedTriangles) break;
        placed[node.mesh.index] = true;
        const auto first = static_cast<uint32_t>(positions.size());
        copies_.push_back({&grid, first});
        for (const Primitive& primitive : model.meshes[node.mesh].primitives) {
          const PosedVertices posed =
              poseVertices(primitive, {}, joints, world[i] * toMatrix(instance), WithNormals::No);
          positions.insert(positions.end(), posed.positions.begin(), posed.positions.end());
        }
        for (const uint32_t corner : grid.corners) corners.push_back(first + corner);
      }
    }
    return {std::move(positions), corners};
  }

  const Copy& copyOf(uint32_t vertex) const {
    return *(std::ranges::upper_bound(copies_, vertex, {}, &Copy::first) - 1);
  }

  float spacingAt(uint32_t vertex) const {
    const MeshGrid& grid = *copyOf(vertex).grid;
    return grid.spacing * grid.scale;
  }

  float noiseAt(uint32_t vertex) const {
    return std::max(kSealedShare * spacingAt(vertex), 0x1p-21f * glm::length(tree_.positions()[vertex]));
  }

  const std::vector<glm::uvec3>& near(const glm::vec3& point, float reach) {
    found_.clear();
    tree_.collect({point - reach, point + reach}, kMostNeighbours, found_);
    return found_;
  }

  void keepGapsAt(const glm::uvec3& face) {
    const std::vector<glm::vec3>& at = tree_.positions();
    const auto normalOf = [&](const glm::uvec3& of) { return glm::cross(at[of.y] - at[of.x], at[of.z] - at[of.x]); };
    const glm::vec3 centre = (at[face.x] + at[face.y] + at[face.z]) / 3.0f;
    const glm::vec3 normal = glm::normalize(normalOf(face));
    const float reach = kStepsAcrossGap * widest_;
    const float noise = noiseAt(face.x);
    for (const glm::uvec3& other : near(centre, reach)) {
      const glm::vec3 across = glm::normalize(normalOf(other));
      const float gap = std::abs(glm::dot(centre - at[other.x], across));
      if (!(std::abs(glm::dot(normal, across)) > kParallelCosine && gap > noise && gap < reach)) continue;
      // The two must face each other, and not merely lie side by side.
      if (distanceSquared(centre, at[other.x], at[other.y], at[other.z]) > 1.1f * gap * gap) continue;
      for (const glm::uvec3& each : {face, other}) holdPlane(each, gap / kStepsAcrossGap);
    }
  }

  // Keeps a triangle within `distance` of its plane. The axes share that allowance, and one along the plane needs none.
  void holdPlane(const glm::uvec3& face, float distance) {
    constexpr float kLeastShare = 0.1f;
    const Copy& copy = copyOf(face.x);
    MeshGrid& grid = *copy.grid;
    const glm::uvec3 own = face - copy.first;
    const glm::vec3& origin = grid.positions[own.x];
    const glm::vec3 across =
        glm::abs(unitOr(glm::cross(grid.positions[own.y] - origin, grid.positions[own.z] - origin), glm::vec3(1)));
    const glm::vec3 shares = glm::max(across, kLeastShare);
    // Rounding moves a vertex by half a step at most.
    const glm::vec3 limit = 2 * distance / grid.scale / (shares.x + shares.y + shares.z) * shares / across;
    for (const uint32_t place : {own.x, own.y, own.z}) grid.limits[place] = glm::min(grid.limits[place], limit);
  }

  float widestSpacing() const {
    float widest = 0;
    for (const Copy& copy : copies_) widest = std::max(widest, copy.grid->spacing * copy.grid->scale);
    return widest;
  }

  std::vector<Copy> copies_;
  TriangleTree tree_;
  float widest_ = widestSpacing();
  std::vector<glm::uvec3> found_;
};

// Powers of two whose squares add up to no more than those of three such spacings. Two axes may get twice the step of
// the third, which wastes less of the allowance than one step for all would.
glm::vec3 stepsFor(float spacing) {
  const float step = stepWithin(spacing);
  const float room = (spacing / step) * (spacing / step);
  return {room >= 2 ? 2 * step : step, step, room >= 3 ? 2 * step : step};
}

void roundMesh(Mesh& mesh, const MeshGrid& grid, bool mayBeStacked) {
  const glm::vec3 steps = stepsFor(grid.spacing);
  const float finest = kSealedShare * steps.y;
  const glm::bvec3 hasSides = glm::greaterThan(grid.box.size(), steps);
  const auto stepsAt = [&](uint32_t place) {
    glm::vec3 own = grid.sealed[place] ? glm::vec3(finest) : steps;
    for (int k = 0; k < 3; ++k) {
      if (grid.limits[place][k] < own[k]) own[k] = std::max(stepWithin(grid.limits[place][k]), finest);
    }
    return own;
  };
  const uint32_t* places = grid.places.data();
  for (Primitive& primitive : mesh.primitives) {
    for (size_t vertex = 0; vertex < primitive.vertexCount(); ++vertex) {
      glm::vec3& position = primitive.positions[vertex];
      const glm::bvec3 onBox = glm::equal(position, grid.box.min) || glm::equal(position, grid.box.max);
      const bool joinsTile = grid.open[places[vertex]] && glm::any(onBox && hasSides);
      const glm::vec3 own = stepsAt(places[vertex]);
      for (int k = 0; k < 3; ++k)
        position[k] = roundToStep(position[k], joinsTile || (mayBeStacked && onBox[k]) ? finest : own[k]);
    }
    for (MorphTarget& target : primitive.targets) {
      for (size_t entry = 0; entry < target.positions.size(); ++entry) {
        glm::vec3& offset = target.positions[entry];
        if (offset == glm::vec3(0)) continue;
        const glm::vec3 own = stepsAt(places[vertexOfEntry(target, entry)]);
        for (int k = 0; k < 3; ++k) offset[k] = roundToStep(offset[k], own[k]);
      }
    }
    places += primitive.vertexCount();
  }
}

// A bind matrix moves all of a joint's vertices alike, so its error is kept well under that of the vertices.
void roundBinds(Model& model, const std::vector<MeshGrid>& grids) {
  constexpr float kBindShare = 1.0f / 8;
  std::vector<float> spacings(model.skins.size(), INFINITY);
  std::vector<float> reaches(model.skins.size());
  for (const Node& node : model.nodes) {
    if (!node.mesh || !node.skin) continue;
    const MeshGrid& grid = grids[node.mesh.index];
    spacings[node.skin.index] = std::min(spacings[node.skin.index], kBindShare * grid.spacing);
    reaches[node.skin.index] = std::max(reaches[node.skin.index], glm::length(glm::max(-grid.box.min, grid.box.max)));
  }
  // Skins often share joints, and meshes that meet stay sealed only if those are rounded alike.
  float share = INFINITY;
  for (size_t i = 0; i < spacings.size(); ++i) share = std::min(share, spacings[i] / reaches[i]);
  if (!std::isfinite(share)) return;
  const float spacing = std::ranges::min(spacings);
  for (Skin& skin : model.skins) {
    for (glm::mat4& bind : skin.inverseBinds) {
      const float scale = std::min({glm::length(bind[0]), glm::length(bind[1]), glm::length(bind[2])});
      for (int column = 0; column < 4; ++column) {
        const float step = stepWithin(scale * (column < 3 ? share : spacing));
        for (int row = 0; row < 3; ++row) bind[column][row] = roundToStep(bind[column][row], step);
      }
    }
  }
}

}  // namespace

float drawnSize(const Model& model) { return worldBounds(model).diagonal(); }

void roundPositions(Model& model, const PositionRounding& rounding, float tolerance) {
  const float size = rounding.size;
  std::vector<MeshGrid> grids(model.meshes.size());
  parallelFor(grids.size(), [&](size_t i) { grids[i] = gridOf(model.meshes[i], tolerance); });
  measureScales(model, grids);
  for (MeshGrid& grid : grids) {
    const float own = grid.box.diagonal();
    const bool isDrawn = std::isnormal(grid.scale) && std::isnormal(size);
    grid.spacing = tolerance * (isDrawn ? std::min(kPositionSpacing * size / grid.scale, own / rounding.stepsAlongMesh)
                                        : kPositionSpacing * own);
    if (!std::isnormal(grid.spacing)) grid.spacing = 0;
    if (rounding.sealsOpenEdges) grid.sealed = grid.open;
  }
  Neighbourhood neighbourhood(model, grids);
  neighbourhood.keepGaps();
  neighbourhood.sealBorders();
  parallelFor(grids.size(),
              [&](size_t i) { roundMesh(model.meshes[i], grids[i], !rounding.neverStacked.contains(MeshId(i))); });
  roundBinds(model, grids);
}

}  // namespace smelt
