#include "bake/level_details.h"

#include <algorithm>

#include <fmt/format.h>

#include "bake/lods.h"
#include "geometry/deviation.h"
#include "model/bounds.h"
#include "model/hierarchy.h"
#include "model/mesh.h"
#include "model/skinning.h"
#include "platform/parallel.h"

namespace smelt {
namespace {

// In the mesh's own space. A distance without a mesh hides it.
struct DetailChain {
  std::vector<Mesh> meshes;
  std::vector<double> distances;
};

// A camera that is nearer to a mesh than its radius always sees it whole, however exact the next level is.
void addDistance(DetailChain& chain, const Model& source, double distance) {
  constexpr double kMinRange = 1.05;
  const double earliest =
      chain.distances.empty() ? worldBounds(source).diagonal() / 2 : kMinRange * chain.distances.back();
  chain.distances.push_back(std::max(earliest, distance));
}

double clearanceOf(const Model& source, const Mesh& simpler, float shadingError, const ModelSettings& settings) {
  Model level;
  level.nodes = source.nodes;
  level.meshes = {simpler};
  return std::max(measureDeviation(source, level), shadingError) * kPixelsPerRadian / settings.lodPixelError;
}

DetailChain authoredChain(const Model& source, const AuthoredDetail& authored, const ModelSettings& settings) {
  DetailChain chain;
  for (size_t level = 0; level < std::max(authored.levels.size(), authored.distances.size()); ++level) {
    if (level < authored.levels.size()) chain.meshes.push_back({{}, authored.levels[level]});
    addDistance(chain, source,
                level < authored.distances.size() ? authored.distances[level]
                                                  : clearanceOf(source, chain.meshes.back(), 0, settings));
  }
  // A material that the artist's level no longer uses is left as one triangle without an area.
  for (Mesh& mesh : chain.meshes) {
    const auto isPlaceholder = [](const Primitive& primitive) {
      return primitive.vertexCount() == 3 && std::ranges::count(primitive.positions, primitive.positions[0]) == 3;
    };
    if (!std::ranges::all_of(mesh.primitives, isPlaceholder)) std::erase_if(mesh.primitives, isPlaceholder);
  }
  return chain;
}

DetailChain simplifiedChain(const Model& source, size_t copies, const ModelSettings& settings) {
  const std::vector<double> ratios = plannedLodRatios(settings);
  const auto drawn = [&](const Mesh& mesh) { return static_cast<double>(copies * triangleCount(mesh)); };
  DetailChain chain;
  Simplifier simplifier(source);
  for (size_t level = 1; level < ratios.size(); ++level) {
    const double before = drawn(chain.meshes.empty() ? source.meshes[0] : chain.meshes.back());
    if (!lodPays(drawn(source.meshes[0]) * ratios[level], before)) continue;
    // Its open edges may meet the next cell or tile, which is at another level.
    SimplifyOptions options = simplifyOptionsFor(settings, level, ratios[level]);
    options.lockBorders = true;
    Simplified simplified = simplifier.reduce(options);
    if (!lodPays(drawn(simplified.meshes[0]), before)) continue;
    addDistance(chain, source, clearanceOf(source, simplified.meshes[0], simplified.shadingError, settings));
    chain.meshes.push_back(std::move(simplified.meshes[0]));
  }
  return chain;
}

float largestScaleIn(const Node& node) {
  float largest = 0;
  for (const Transform& instance : instancesOf(node)) {
    const glm::vec3 scale = glm::abs(instance.scale * node.local.scale);
    largest = std::max({largest, scale.x, scale.y, scale.z});
  }
  return largest;
}

// A runtime swaps the whole node, so it may hold nothing but the mesh.
NodeId nodeForMeshAlone(Model& level, NodeId id, bool isKept) {
  Node& node = level.nodes[id];
  if (!isKept && node.children.empty() && node.extras.empty() && node.extensions.empty() && !node.camera && !node.light)
    return id;
  Node child{.mesh = std::exchange(node.mesh, {}), .instances = std::exchange(node.instances, {})};
  const NodeId added = level.nodes.add(std::move(child));
  level.nodes[id].children.push_back(added);
  return added;
}

Model emptyDetailOf(const Model& level) {
  Model detail;
  detail.materials = level.materials;
  detail.textures = level.textures;
  detail.images = level.images;
  detail.variants = level.variants;
  detail.defaultScene = detail.scenes.add({});
  return detail;
}

}  // namespace

std::vector<Model> makeDetails(Model& level, const std::map<MeshId, AuthoredDetail>& authored,
                               const std::vector<bool>& kept, const ModelSettings& settings) {
  std::vector<NodeId> nodes = shownNodes(level);
  std::erase_if(nodes, [&](NodeId id) {
    const Node& node = level.nodes[id];
    return !node.mesh || node.skin || level.meshes[node.mesh].targetCount() > 0 || node.extension("MSFT_lod");
  });
  std::vector<size_t> copies(level.meshes.size());
  for (const NodeId id : nodes) {
    size_t& most = copies[level.nodes[id].mesh.index];
    most = std::max(most, instancesOf(level.nodes[id]).size());
  }
  std::vector<DetailChain> chains(level.meshes.size());
  parallelFor(chains.size(), [&](size_t i) {
    const auto own = authored.find(MeshId(i));
    const auto triangles = static_cast<double>(copies[i] * triangleCount(level.meshes[i]));
    if (copies[i] == 0 || (own == authored.end() && !lodPays(0, triangles))) return;
    Model source;
    source.materials = level.materials;
    source.nodes.add({.mesh = source.meshes.add(level.meshes[i])});
    chains[i] = own == authored.end() ? simplifiedChain(source, copies[i], settings)
                                      : authoredChain(source, own->second, settings);
  });

  std::vector<Model> details;
  std::map<std::pair<size_t, MeshId>, MeshId> added;
  for (size_t count = 0; const NodeId shown : nodes) {
    const MeshId mesh = level.nodes[shown].mesh;
    const DetailChain& chain = chains[mesh.index];
    if (chain.distances.empty()) continue;
    Node& node = level.nodes[nodeForMeshAlone(level, shown, shown.index < kept.size() && kept[shown.index])];
    std::vector<double> distances = chain.distances;
    for (double& distance : distances) distance = std::min(distance * largestScaleIn(node), 1e30);
    node.extras = fmt::format(R"({{"detail":{{"id":{},"distances":[{:.4g}]}}}})", count, fmt::join(distances, ","));
    for (size_t k = 0; k < chain.meshes.size(); ++k) {
      if (k == details.size()) details.push_back(emptyDetailOf(level));
      MeshId& simpler = added[{k, mesh}];
      if (!simpler) simpler = details[k].meshes.add(chain.meshes[k]);
      Node twin{.local = node.local, .mesh = simpler, .instances = node.instances};
      twin.extras = fmt::format(R"({{"detail":{{"id":{}}}}})", count);
      details[k].scenes[0].roots.push_back(details[k].nodes.add(std::move(twin)));
    }
    ++count;
  }
  return details;
}

}  // namespace smelt
