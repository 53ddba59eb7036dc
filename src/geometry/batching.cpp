// Static batching: instances and merged meshes, cut into cells.
//
// Fewer batches mean fewer draw calls, and smaller ones mean better culling. The level starts as one batch for each
// repeated mesh, and one for all the rest. Small meshes that repeat only a few times merge too, and the calls that this
// saves are spent on halving the heaviest batches along their longest side. A batch that is heavier than a GPU draws in
// the time of a few calls is halved in any case.
#include "geometry/batching.h"

#include <algorithm>
#include <map>
#include <numeric>

#include <fmt/core.h>

#include "geometry/transform_mesh.h"
#include "model/bounds.h"
#include "model/hierarchy.h"
#include "model/mesh.h"
#include "model/quantise.h"

namespace smelt {
namespace {

// Copies of up to this many vertices cost less to download than a batch of their own.
constexpr size_t kMostCopiedVertices = 200;
constexpr size_t kFewestTrianglesToSplit = 8'000;
constexpr size_t kMostTrianglesInCell = 100'000;
// A larger mesh, such as a terrain, may be cut between cells. A smaller one goes whole to the cell of its centre.
constexpr size_t kMostUncutTriangles = 8'000;

struct Placed {
  NodeId node;
  MeshId mesh;
  glm::dmat4 matrix{1};  // into its anchor's space
};

// An instance, or a triangle of a merged mesh.
struct Member {
  glm::vec3 centre{0};
  uint32_t primitive = 0;
  uint32_t index = 0;
};

struct Batch {
  NodeId anchor;  // none for the scene
  MeshId mesh;    // if it is made of instances
  bool mirrored = false;
  std::vector<Transform> instances;
  std::vector<Primitive> merged;
};

struct Cell {
  size_t batch = 0;
  std::vector<Member> members;
};

bool hasShear(const glm::dmat4& matrix) {
  const glm::dmat4 nearest(toMatrix(toTransform(matrix)));
  for (int k = 0; k < 3; ++k) {
    if (glm::distance(nearest[k], matrix[k]) > 1e-4 * glm::length(matrix[k])) return true;
  }
  return false;
}

bool canMerge(const Mesh& mesh) {
  return std::ranges::all_of(mesh.primitives, [](const Primitive& primitive) {
    return primitive.topology == Topology::Triangles && primitive.custom.empty() && primitive.extensions.empty() &&
           primitive.variantMaterials.empty();
  });
}

// A stream that only one side has gets values that change nothing on the other.
void appendPrimitive(Primitive& whole, const Primitive& part) {
  const size_t first = whole.vertexCount();
  const auto join = [&](auto& to, const auto& from, auto filler) {
    if (to.empty() && from.empty()) return;
    to.resize(first, filler);
    to.insert(to.end(), from.begin(), from.end());
    to.resize(first + part.vertexCount(), filler);
  };
  whole.uvs.resize(std::max(whole.uvs.size(), part.uvs.size()));
  for (size_t set = 0; set < whole.uvs.size(); ++set)
    join(whole.uvs[set], set < part.uvs.size() ? part.uvs[set].view() : std::vector<glm::vec2>(), glm::vec2(0));
  whole.colors.resize(std::max(whole.colors.size(), part.colors.size()));
  for (size_t set = 0; set < whole.colors.size(); ++set)
    join(whole.colors[set].values, set < part.colors.size() ? part.colors[set].values.view() : std::vector<glm::vec4>(),
         glm::vec4(1));
  join(whole.normals, part.normals, glm::vec3(0));
  join(whole.tangents, part.tangents, glm::vec4(0));
  join(whole.positions, part.positions, glm::vec3(0));
  for (const uint32_t index : part.indices) whole.indices.push_back(static_cast<uint32_t>(first + index));
}

// Whether it turns by right angles only, as the tiles of a grid do.
bool isSquare(const Transform& instance) {
  const glm::mat4 turn = toMatrix({.rotation = instance.rotation});
  return std::ranges::all_of(std::array{turn[0], turn[1]}, [](const glm::vec4& axis) {
    return std::abs(axis.x) + std::abs(axis.y) + std::abs(axis.z) < 1.001f;
  });
}

// `unit` is the length in metres of a unit of the instances' space, and `radius` the mesh's own.
std::vector<NamedStream> streamsOf(const Batch& batch, std::span<const Member> members, float unit, float radius) {
  // Fine enough that the seams between tiles stay closed, and coarse enough to remove the noise of arithmetic.
  float moveStep = 0x1p-16f;
  float turnStep = 0x1p-20f;
  // Where most have a turn and a size of their own, they are scattered like rocks, and may move by half a millimetre.
  constexpr float kScatterStep = 0x1p-11f;
  constexpr float kWidestTurnStep = 0x1p-12f;
  float reach = 0;
  size_t scattered = 0;
  const Transform* previous = &batch.instances[members.back().index];
  for (const Member& member : members) {
    const Transform& instance = batch.instances[member.index];
    scattered +=
        !isSquare(instance) && glm::distance(instance.scale, previous->scale) > 0.001f * glm::length(instance.scale);
    previous = &instance;
    for (int k = 0; k < 3; ++k) reach = std::max(reach, unit * radius * std::abs(instance.scale[k]));
  }
  if (2 * scattered > members.size() && std::isnormal(reach)) {
    moveStep = stepWithin(kScatterStep / unit);
    turnStep = std::clamp(stepWithin(kScatterStep / (2 * reach)), turnStep, kWidestTurnStep);
  }
  std::vector<NamedStream> streams{{"TRANSLATION", 3}, {"ROTATION", 4}, {"SCALE", 3}};
  bool turns = false;
  bool scales = false;
  for (const Member& member : members) {
    const auto& [move, turn, scale] = batch.instances[member.index];
    for (const float part : {turn.x, turn.y, turn.z, turn.w})
      streams[1].values.push_back(roundToStep(turn.w < 0 ? -part : part, turnStep));
    for (int k = 0; k < 3; ++k) {
      streams[0].values.push_back(roundToStep(move[k], moveStep));
      streams[2].values.push_back(roundToStep(scale[k], stepWithin(turnStep * std::abs(scale[k]))));
      scales |= streams[2].values.back() != 1;
      turns |= std::abs(glm::vec3(turn.x, turn.y, turn.z)[k]) > turnStep / 2;
    }
  }
  if (!scales) streams.pop_back();
  if (!turns) streams.erase(streams.begin() + 1);
  return streams;
}

class Batcher {
 public:
  Batcher(Model& model, const BatchOptions& options) : model_(model), options_(options) {}

  std::vector<NodeId> run() {
    for (const auto& [anchor, placed] : placeBelowAnchors()) batchBelow(anchor, placed);
    splitCells();
    for (const NodeId node : emptied_) model_.nodes[node].mesh = {};
    for (size_t i = 0; i < cells_.size(); ++i) addNodeFor(cells_[i], i);
    return std::move(emptied_);
  }

 private:
  std::map<NodeId, std::vector<Placed>> placeBelowAnchors() const {
    const std::vector<NodeId> parents = parentsOf(model_);
    std::vector<NodeId> anchors(model_.nodes.size());
    std::vector<glm::dmat4> matrices(model_.nodes.size(), glm::dmat4(1));
    std::map<NodeId, std::vector<Placed>> placed;
    for (const NodeId id : shownNodes(model_)) {
      const Node& node = model_.nodes[id];
      const NodeId parent = parents[id.index];
      anchors[id.index] = options_.kept[id.index] ? id : parent ? anchors[parent.index] : NodeId();
      if (options_.kept[id.index]) continue;
      glm::dmat4& matrix = matrices[id.index] = toMatrix(node.local);
      if (parent) matrix = matrices[parent.index] * matrix;
      const bool isRigid =
          node.mesh && !node.skin && node.instances.empty() && model_.meshes[node.mesh].targetCount() == 0;
      if (isRigid && std::isnormal(static_cast<float>(glm::determinant(matrix))))
        placed[anchors[id.index]].push_back({id, node.mesh, matrix});
    }
    return placed;
  }

  void batchBelow(NodeId anchor, const std::vector<Placed>& all) {
    // A mirrored instance would show its back faces, so those go on a mirrored node.
    std::map<std::pair<MeshId, bool>, std::vector<Placed>> copies;
    std::vector<Placed> loose;
    for (const Placed& placed : all)
      (hasShear(placed.matrix) ? loose : copies[{placed.mesh, glm::determinant(placed.matrix) < 0}]).push_back(placed);
    for (const auto& [key, placed] : copies) {
      const Mesh& mesh = model_.meshes[key.first];
      size_t vertices = 0;
      for (const Primitive& primitive : mesh.primitives) vertices += primitive.vertexCount();
      if (!mayMerge(key.first) || (placed.size() - 1) * vertices > kMostCopiedVertices) {
        if (placed.size() > 1 && options_.instancing) addInstances({anchor, key.first, key.second}, placed);
        continue;
      }
      if (placed.size() > 1) spareCalls_ += mesh.primitives.size();
      loose.insert(loose.end(), placed.begin(), placed.end());
    }
    std::erase_if(loose, [&](const Placed& placed) { return !mayMerge(placed.mesh); });
    merge(anchor, loose);
  }

  bool mayMerge(MeshId mesh) const { return !options_.unmerged.contains(mesh) && canMerge(model_.meshes[mesh]); }

  void addInstances(Batch batch, const std::vector<Placed>& all) {
    const glm::dmat4 mirror(toMatrix({.scale = {batch.mirrored ? -1 : 1, 1, 1}}));
    Cell cell{batches_.size()};
    for (const Placed& placed : all) {
      cell.members.push_back({placed.matrix[3], 0, static_cast<uint32_t>(batch.instances.size())});
      batch.instances.push_back(toTransform(mirror * placed.matrix));
      emptied_.push_back(placed.node);
    }
    batches_.push_back(std::move(batch));
    cells_.push_back(std::move(cell));
  }

  using Surface = std::tuple<MaterialId, bool, bool>;  // with normals, and with tangents that are needed

  Surface surfaceOf(const Primitive& primitive) const {
    const Material* material = primitive.material ? &model_.materials[primitive.material] : nullptr;
    const bool needsTangents = material && (material->normalMap.texture || !material->extensions.empty());
    return {primitive.material, !primitive.normals.empty(), needsTangents && !primitive.tangents.empty()};
  }

  void merge(NodeId anchor, const std::vector<Placed>& all) {
    std::map<Surface, size_t> users;
    std::map<MeshId, size_t> copies;
    for (const Placed& placed : all) {
      ++copies[placed.mesh];
      for (const Primitive& primitive : model_.meshes[placed.mesh].primitives) ++users[surfaceOf(primitive)];
    }
    Batch batch{anchor};
    Cell cell{batches_.size()};
    std::map<Surface, uint32_t> slots;
    std::set<Surface> usedOnce;
    for (const Placed& placed : all) {
      const Mesh& mesh = model_.meshes[placed.mesh];
      const auto isAlone = [&](const Primitive& primitive) { return users[surfaceOf(primitive)] == 1; };
      const bool isCut = triangleCount(mesh) > kMostUncutTriangles;
      for (const Primitive& primitive : mesh.primitives) {
        if (copies[placed.mesh] == 1) usedOnce.insert(surfaceOf(primitive));
      }
      if (!isCut && std::ranges::all_of(mesh.primitives, isAlone)) continue;
      std::vector<Primitive> parts = mesh.primitives;
      Bounds box;
      for (Primitive& part : parts) {
        if (!std::get<2>(surfaceOf(part))) part.tangents.clear();
        transformPrimitive(part, glm::mat4(placed.matrix));
        for (const glm::vec3& position : part.positions) box.add(position);
      }
      for (const Primitive& part : parts) {
        const auto [slot, isNew] = slots.try_emplace(surfaceOf(part), static_cast<uint32_t>(batch.merged.size()));
        if (isNew) batch.merged.push_back({.material = part.material});
        Primitive& whole = batch.merged[slot->second];
        for (size_t face = 0; face < part.triangleCount(); ++face) {
          const glm::vec3 centre = isCut ? part.positions[part.indices[3 * face]] : box.centre();
          cell.members.push_back({std::isfinite(glm::length(centre)) ? centre : glm::vec3(0), slot->second,
                                  static_cast<uint32_t>(whole.triangleCount() + face)});
        }
        appendPrimitive(whole, part);
      }
      emptied_.push_back(placed.node);
    }
    // A material that only the repeated meshes have still takes a call.
    spareCalls_ -= std::min(spareCalls_, users.size() - usedOnce.size());
    if (cell.members.empty()) return;
    batches_.push_back(std::move(batch));
    cells_.push_back(std::move(cell));
  }

  size_t trianglesOf(const Cell& cell) const {
    const MeshId mesh = batches_[cell.batch].mesh;
    return cell.members.size() * (mesh ? triangleCount(model_.meshes[mesh]) : 1);
  }

  size_t callsOf(const Cell& cell) const {
    if (const MeshId mesh = batches_[cell.batch].mesh) return model_.meshes[mesh].primitives.size();
    std::set<uint32_t> primitives;
    for (const Member& member : cell.members) primitives.insert(member.primitive);
    return primitives.size();
  }

  // Returns the second half, which is empty if the cell is to stay whole.
  Cell split(Cell& cell) {
    Bounds box;
    for (const Member& member : cell.members) box.add(member.centre);
    const glm::vec3 size = box.size();
    const int axis = size.x >= size.y && size.x >= size.z ? 0 : size.z >= size.y ? 2 : 1;
    const size_t triangles = trianglesOf(cell);
    const bool must = options_.cellSize > 0 ? size[axis] > options_.cellSize : triangles > kMostTrianglesInCell;
    if (size[axis] == 0 || !(must || (options_.cellSize == 0 && triangles > kFewestTrianglesToSplit))) return {};
    std::vector<float> places;
    for (const Member& member : cell.members) places.push_back(member.centre[axis]);
    const auto middle = places.begin() + static_cast<ptrdiff_t>(places.size() / 2);
    std::ranges::nth_element(places, middle);
    std::array halves{Cell{cell.batch}, Cell{cell.batch}};
    for (const Member& member : cell.members)
      halves[member.centre[axis] >= *middle && member.centre[axis] > box.min[axis]].members.push_back(member);
    const size_t added = callsOf(halves[0]) + callsOf(halves[1]) - callsOf(cell);
    if (!must && added > spareCalls_) return {};
    spareCalls_ -= std::min(spareCalls_, added);
    cell = std::move(halves[0]);
    return std::move(halves[1]);
  }

  void splitCells() {
    std::set<std::pair<size_t, size_t>> waiting;  // triangles, and the cell
    for (size_t i = 0; i < cells_.size(); ++i) waiting.emplace(trianglesOf(cells_[i]), i);
    while (!waiting.empty()) {
      const size_t heaviest = waiting.extract(std::prev(waiting.end())).value().second;
      Cell half = split(cells_[heaviest]);
      if (half.members.empty()) continue;
      waiting.emplace(trianglesOf(cells_[heaviest]), heaviest);
      waiting.emplace(trianglesOf(half), cells_.size());
      cells_.push_back(std::move(half));
    }
  }

  void addNodeFor(const Cell& cell, size_t number) {
    const Batch& batch = batches_[cell.batch];
    Node node{{fmt::format("batch_{}", number)}};
    if (batch.mesh) {
      node.mesh = batch.mesh;
      node.local.scale.x = batch.mirrored ? -1 : 1;
      const glm::mat4 space = batch.anchor ? world_[batch.anchor.index] : glm::mat4(1);
      const float unit = std::max({glm::length(space[0]), glm::length(space[1]), glm::length(space[2])});
      float radius = 0;
      for (const Primitive& primitive : model_.meshes[batch.mesh].primitives) {
        for (const glm::vec3& position : primitive.positions) radius = std::max(radius, glm::length(position));
      }
      node.instances = streamsOf(batch, cell.members, unit, radius);
    } else {
      std::map<uint32_t, std::vector<uint32_t>> indices;
      for (const Member& member : cell.members) {
        const uint32_t* face = &batch.merged[member.primitive].indices[3 * size_t{member.index}];
        indices[member.primitive].insert(indices[member.primitive].end(), face, face + 3);
      }
      Mesh mesh;
      for (const auto& [primitive, list] : indices) {
        const Primitive& whole = batch.merged[primitive];
        mesh.primitives.emplace_back(partOf(whole, list).primitive).material = whole.material;
      }
      node.mesh = model_.meshes.add(std::move(mesh));
    }
    const NodeId id = model_.nodes.add(std::move(node));
    (batch.anchor ? model_.nodes[batch.anchor].children : model_.scenes[model_.defaultScene].roots).push_back(id);
  }

  Model& model_;
  const BatchOptions& options_;
  const std::vector<glm::mat4> world_ = restMatrices(model_);
  std::vector<Batch> batches_;
  std::vector<Cell> cells_;
  std::vector<NodeId> emptied_;
  size_t spareCalls_ = 0;
};

}  // namespace

std::vector<NodeId> batchStaticMeshes(Model& model, const BatchOptions& options) {
  return Batcher(model, options).run();
}

}  // namespace smelt
