#include "geometry/msft_lod.h"

#include <algorithm>

#include <fmt/format.h>

#include "model/bounds.h"

namespace smelt {
namespace {

NodeId moveMeshToChild(Model& model, NodeId id) {
  Node& node = model.nodes[id];
  Node child{.mesh = std::exchange(node.mesh, {}),
             .skin = std::exchange(node.skin, {}),
             .weights = std::exchange(node.weights, {}),
             .instances = std::exchange(node.instances, {})};
  child.name = node.name + "_mesh";
  const NodeId added = model.nodes.add(std::move(child));
  model.nodes[id].children.push_back(added);
  return added;
}

}  // namespace

void addMsftLod(Model& model, std::span<const LowerLevel> levels, Report& report) {
  if (levels.empty()) return;
  const std::vector<Bounds> bounds = boundsByNode(model, restPose(model));
  const size_t meshCount = model.meshes.size();
  for (const LowerLevel& level : levels)
    model.meshes.insert(model.meshes.end(), level.meshes->begin(), level.meshes->end());

  std::vector<bool> moves(bounds.size());
  for (const Clip& clip : model.clips) {
    for (const Track& track : clip.tracks) {
      if (track.node) moves[track.node.index] = true;
    }
  }
  std::vector<NodeId> carriers(bounds.size());
  for (size_t i = 0; i < bounds.size(); ++i) {
    const Node& node = model.nodes[i];
    carriers[i] = NodeId(i);
    if (!node.mesh) continue;
    if (node.extension("MSFT_lod")) {
      report.warn("lod.chain-exists",
                  fmt::format("node \"{}\" has MSFT_lod levels already, and keeps them", node.name));
      continue;
    }
    if (moves[i] || !node.children.empty() || !node.extras.empty()) carriers[i] = moveMeshToChild(model, NodeId(i));
    Extension chain{"MSFT_lod"};
    std::vector<float> coverage;
    for (size_t level = 0; level < levels.size(); ++level) {
      Node lower = model.nodes[carriers[i]];
      lower.name += fmt::format("_LOD{}", level + 1);
      lower.mesh.index += (level + 1) * meshCount;
      chain.links.push_back({fmt::format("/ids/{}", level), Kind::Node, model.nodes.add(std::move(lower)).index});
      const double share = bounds[i].diagonal() / levels[level].viewHeight;
      coverage.push_back(share < 1 ? static_cast<float>(share) : 1);
    }
    chain.json = fmt::format("{{\"ids\":[{}]}}", fmt::join(std::vector<int>(levels.size()), ","));
    model.nodes[carriers[i]].extensions.push_back(std::move(chain));
    model.nodes[carriers[i]].extras = fmt::format("{{\"MSFT_screencoverage\":[{},0]}}", fmt::join(coverage, ","));
  }
  for (Clip& clip : model.clips) {
    for (Track& track : clip.tracks) {
      if (track.property == Track::Property::Weights) track.node = carriers[track.node.index];
    }
  }
}

}  // namespace smelt
