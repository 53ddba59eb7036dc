#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "assembly/grafting.h"
#include "assembly/unique_ids.h"
#include "model/hierarchy.h"
#include "model/prune.h"
#include "smelt/merge.h"

namespace smelt {
namespace {

// Marks the members, and the paths from them up to their last common ancestor. Each tree is taken on its own.
void markSpan(std::vector<NodeId> members, std::span<const NodeId> parents, std::vector<bool>& kept) {
  std::ranges::sort(members);
  members.erase(std::unique(members.begin(), members.end()), members.end());
  std::map<NodeId, size_t> below;
  for (const NodeId member : members) {
    for (NodeId id = member; id; id = parents[id.index]) ++below[id];
  }
  for (const NodeId member : members) {
    NodeId top = member;
    while (parents[top.index]) top = parents[top.index];
    NodeId id = member;
    for (; below[id] < below[top]; id = parents[id.index]) kept[id.index] = true;
    kept[id.index] = true;
  }
}

void keepTracksOf(Model& model, const std::vector<bool>& selected) {
  std::vector<bool> used(model.materials.size());
  for (const Node& node : model.nodes) {
    if (!node.mesh) continue;
    for (const Primitive& it : model.meshes[node.mesh].primitives) {
      if (it.material) used[it.material.index] = true;
    }
  }
  const auto drivesOthers = [&](const Track& track) {
    if (track.node) return !selected[track.node.index];
    for (const Extension& extension : track.target.extensions) {
      for (const Link& link : extension.links) {
        if (link.index == kNoIndex) return true;
        if (link.kind == Kind::Node ? !selected[link.index] : link.kind == Kind::Material && !used[link.index]) {
          return true;
        }
      }
    }
    return false;
  };
  for (Clip& clip : model.clips) std::erase_if(clip.tracks.edit(), drivesOthers);
}

void warnOfWeakIds(const Model& model, const std::vector<bool>& shared, Report& report) {
  std::map<std::string, size_t> uses;
  for (const Node& node : model.nodes) ++uses[uniqueIdOf(node)];
  for (uint32_t i = 0; i < shared.size(); ++i) {
    const std::string id = uniqueIdOf(model.nodes[i]);
    if (!shared[i] || (!id.empty() && uses[id] < 2)) continue;
    return report.warn("merge.duplicate-id", describe(model, {Kind::Node, i}) + " has no id that is its alone",
                       "Export the base and the submodel with --resolve-ids.");
  }
}

}  // namespace

Model extractSubmodel(const Model& model, std::span<const NodeId> nodes, Report& report) {
  const std::vector<NodeId> parents = parentsOf(model);
  std::vector<bool> selected(model.nodes.size());
  std::vector<bool> kept(model.nodes.size());
  for (const NodeId id : nodes) {
    if (id.index >= selected.size()) throw Error("merge.unknown-node", fmt::format("there is no node {}", id.index));
    selected[id.index] = kept[id.index] = true;
    if (const SkinId skin = model.nodes[id].skin) {
      std::vector<NodeId> members = model.skins[skin].joints;
      members.push_back(id);
      markSpan(std::move(members), parents, kept);
    }
  }

  Model part = model;
  shownRoots(part);
  std::vector<bool> shared = kept;
  std::map<NodeId, SceneId> sceneUnder;
  for (uint32_t i = 0; i < kept.size(); ++i) {
    if (Node discarded; !selected[i]) moveObjects(part.nodes[i], discarded);
    const NodeId parent = parents[i];
    if (kept[i]) setUniqueId(part.nodes[i], uniqueIdOf(part.nodes[i]));
    if (!kept[i] || !parent || kept[parent.index]) continue;
    shared[parent.index] = true;
    SceneId& scene = sceneUnder[parent];
    if (!scene) {
      const std::string id = uniqueIdOf(model.nodes[parent]);
      if (id.empty()) {
        throw Error("merge.no-id", fmt::format("the parent of {} has no name or id", describe(model, {Kind::Node, i})),
                    "Export the base and the submodel with --resolve-ids.");
      }
      scene = part.scenes.add({});
      setUniqueId(part.scenes[scene], id);
    }
    part.scenes[scene].roots.emplace_back(i);
  }
  warnOfWeakIds(model, shared, report);
  keepTracksOf(part, selected);

  Remap remap(part);
  const auto leftOut = [&](NodeId id) { return !kept[id.index]; };
  for (size_t i = 0; i < kept.size(); ++i) {
    if (!kept[i]) remap.remove(NodeId(i));
  }
  remap.removeIf(part.skins, [&](const Skin& skin) { return std::ranges::any_of(skin.joints, leftOut); });
  // Of several scenes the shown one stays even if empty, so that no other takes its place in a merge.
  const std::vector<NodeId>* shown = model.scenes.size() > 1 ? &shownRoots(part) : nullptr;
  remap.removeIf(part.scenes, [&](const Scene& scene) {
    return &scene.roots != shown && std::ranges::all_of(scene.roots, leftOut);
  });
  remap.removeIf(part.clips, [](const Clip& clip) { return clip.tracks.empty(); });
  remap.apply(part, report);
  pruneUnused(part, report);
  if (!part.defaultScene && !part.scenes.empty()) part.defaultScene = SceneId(0);
  return part;
}

}  // namespace smelt
