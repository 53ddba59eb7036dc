#include "retarget/clip_files.h"

#include <algorithm>

#include "model/bone_names.h"
#include "model/hierarchy.h"
#include "model/remap.h"

namespace smelt {
namespace {

constexpr std::string_view kLibraryMark = "library";

// The file holds nothing that differs between characters: no meshes, no names of what merely carries the skeleton, and
// the nodes in the order of their names.
class ClipFileMaker {
 public:
  ClipFileMaker(const Model& model, std::vector<Clip> clips)
      : model_(model), isBone_(jointFlags(model)), ids_(model.nodes.size()) {
    for (const Clip& clip : clips) {
      for (const Track& track : clip.tracks) isBone_[track.node.index] = true;
    }
    const std::vector<NodeId> parents = parentsOf(model);
    isNeeded_.resize(isBone_.size());
    std::vector<NodeId> roots;
    for (size_t i = 0; i < isBone_.size(); ++i) {
      for (NodeId id(i); isBone_[i] && id && !isNeeded_[id.index]; id = parents[id.index]) isNeeded_[id.index] = true;
      if (!parents[i]) roots.emplace_back(i);
    }
    file.defaultScene = file.scenes.add({{}, copy(roots)});
    for (Clip& clip : clips) {
      for (Track& track : clip.tracks) track.node = ids_[track.node.index];
      std::ranges::stable_sort(clip.tracks, {},
                               [](const Track& track) { return std::pair(track.node, track.property); });
      file.clips.add(std::move(clip));
    }
  }

  Model file;

 private:
  std::vector<NodeId> copy(std::vector<NodeId> nodes) {
    std::erase_if(nodes, [&](NodeId id) { return !isNeeded_[id.index]; });
    std::ranges::stable_sort(nodes, {}, [&](NodeId id) { return model_.nodes[id].name; });
    for (NodeId& id : nodes) {
      const Node& node = model_.nodes[id];
      const NodeId own = ids_[id.index] = file.nodes.add({{isBone_[id.index] ? node.name : ""}, node.local});
      std::vector<NodeId> children = copy(node.children);
      file.nodes[own].children = std::move(children);
      id = own;
    }
    return nodes;
  }

  const Model& model_;
  std::vector<bool> isBone_;
  std::vector<bool> isNeeded_;
  std::vector<NodeId> ids_;
};

}  // namespace

Model bareSkeletonOf(const Model& model) {
  Model bare = model;
  for (Mesh& mesh : bare.meshes) {
    Primitive empty;
    empty.influences.resize(1);
    empty.targets.resize(mesh.targetCount());
    mesh.primitives = {empty};
  }
  for (Node& node : bare.nodes) {
    if (node.mesh && model.meshes[node.mesh].targetCount() == 0) node.mesh = {};
  }
  return bare;
}

void markAsLibraryClip(Clip& clip) { clip.extensions.push_back({std::string(kLibraryMark), "{}"}); }

std::vector<Model> takeClipFiles(Model& model, bool eachApart, Report& report) {
  // A player finds a bone by its name, so one that has none, or not its own, keeps its tracks in the model.
  std::map<std::string, size_t> uses;
  for (const Node& node : model.nodes) ++uses[node.name];
  const auto leaves = [&](const Track& track) {
    return track.node && track.property <= Track::Property::Scale && !model.nodes[track.node].name.empty() &&
           uses[model.nodes[track.node].name] == 1;
  };
  std::vector<std::vector<Clip>> groups;
  Remap remap(model);
  for (size_t i = 0; i < model.clips.size(); ++i) {
    Clip& clip = model.clips[i];
    const bool isMarked = clip.removeExtension(kLibraryMark);
    if ((!isMarked && !eachApart) || std::ranges::none_of(clip.tracks, leaves)) continue;
    if (eachApart || groups.empty()) groups.emplace_back();
    Clip& taken = groups.back().emplace_back(Clip{{clip.name, clip.extras}});
    std::ranges::copy_if(clip.tracks, std::back_inserter(taken.tracks), leaves);
    std::erase_if(clip.tracks.edit(), leaves);
    if (clip.tracks.empty()) remap.remove(ClipId(i));
  }
  std::vector<Model> files;
  for (std::vector<Clip>& clips : groups) files.push_back(ClipFileMaker(model, std::move(clips)).file);
  if (!files.empty()) remap.apply(model, report);
  return files;
}

}  // namespace smelt
