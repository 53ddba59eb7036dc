#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include "assembly/dynamics.h"
#include "assembly/grafting.h"
#include "assembly/unique_ids.h"
#include "core/first_equal.h"
#include "model/hierarchy.h"
#include "model/sharing.h"
#include "model/validate.h"
#include "smelt/merge.h"

namespace smelt {
namespace {

constexpr const char* kExportAgain = "Export the submodel again from the current hierarchy.";

std::string quotedOrTop(const std::string& parent) {
  return parent.empty() ? "at the top" : "under \"" + parent + "\"";
}

// Appends each source whole, then folds its twins away with one Remap.
class SubmodelMerge {
 public:
  SubmodelMerge(std::span<const NamedModel> sources, Report& report) : sources_(sources), report_(report) {
    if (sources.empty()) throw Error("merge.no-input", "there is no model to merge");
    for (const NamedModel& source : sources) add(source);
    model_.physics = physics_.result();
    hangRoots();
    Remap remap(model_);
    for (size_t i = 0; i < facts_.size(); ++i) remap.merge(NodeId(i), facts_[i].kept);
    for (const SceneId scene : spentScenes_) remap.remove(scene);
    checkSkins();
    mergeClips(remap);
    mergeVariants(remap);
    mergeEqualSkins(model_, remap);
    warnOfNamesakes(model_.nodes, remap, "merge.duplicate-node");
    warnOfNamesakes(model_.materials, remap, "merge.duplicate-material");
    for (const Error& error : mergeEqualDynamics(model_, origins_, remap)) conflicts.push_back(error);
    if (!conflicts.empty()) return;
    remap.apply(model_, report_);
    try {
      validate(model_);
    } catch (const Error& error) {
      conflicts.push_back(error.in(sources.back().file));
    }
  }

  // A game may hold many results, whose tables would each keep the room that they grew by.
  Model take() {
    forEachTable([&](Kind, auto table) { (model_.*table).shrink_to_fit(); });
    for (Clip& clip : model_.clips) clip.tracks.shrink_to_fit();
    shareUnchangedLists(model_, sources_[0].model);
    return std::move(model_);
  }

  std::vector<Error> conflicts;

 private:
  struct NodeFacts {
    std::string id;
    NodeId kept;           // itself, unless it is a twin
    NodeId parent;         // a kept node
    std::string parentId;  // known before `parent`, if a scene names it
    NodeId objectsFrom;
  };

  template <class T>
  void conflict(const char* code, Id<T> at, std::string text, const char* advice) {
    conflicts.push_back(Error(code, std::move(text), advice).in(origins_.labelOf(at)));
  }
  template <class T>
  void warn(const char* code, Id<T> at, std::string text, const char* advice = "") {
    report_.add({Severity::Warning, code, origins_.labelOf(at), std::move(text), advice});
  }
  std::string called(NodeId id) const { return describe(model_, {Kind::Node, id.index}); }

  void add(const NamedModel& source) {
    Model copy = source.model;
    const bool isBase = &source == sources_.data();
    shownRoots(copy);
    inFile(source.file, [&] { physics_.add(copy, source.file); });
    const std::vector<NodeId> order = parentsFirst(copy);
    const std::vector<NodeId> parents = parentsOf(copy);
    const size_t firstScene = model_.scenes.size();
    const SceneId shown = copy.defaultScene ? copy.defaultScene : SceneId(0);
    Report appending;
    if (isBase) model_ = std::move(copy);
    // NOLINTNEXTLINE(bugprone-use-after-move): only the base was moved
    const Remap appended = isBase ? Remap(model_) : Remap::append(model_, std::move(copy), appending);
    report_.addMessages(appending, source.file);
    if (!isBase) warnOfLostExtensions(source.model, source.file, report_);
    origins_.add(source.file, model_);
    facts_.resize(model_.nodes.size());

    for (size_t i = firstScene; i < model_.scenes.size(); ++i) {
      const std::string parent = idIn(model_.scenes[i]);
      for (const NodeId root : model_.scenes[i].roots) facts_[root.index].parentId = parent;
      setUniqueId(model_.scenes[i], "");
    }
    std::map<std::string, size_t> uses;
    for (const NodeId own : order) {
      const NodeId id = appended(own);
      NodeFacts& facts = facts_[id.index];
      facts.id = uniqueIdOf(model_.nodes[id]);
      facts.kept = facts.objectsFrom = id;
      if (const NodeId parent = appended(parents[own.index])) {
        facts.parent = facts_[parent.index].kept;
        facts.parentId = facts_[parent.index].id.empty() ? called(parent) : facts_[parent.index].id;
      }
      if (facts.id.empty()) continue;
      const size_t use = uses[facts.id]++;
      if (use == 1) {
        warn("merge.duplicate-id", id, fmt::format("several nodes have the id \"{}\"", facts.id),
             "Give them ids of their own, as `smelt convert --resolve-ids` does.");
      }
      place(id, use > 0);
    }
    joinScenes(firstScene, appended(shown), isBase);
  }

  // Nodes of one id pair up by parent, and then in order.
  void place(NodeId id, bool repeatsId) {
    NodeFacts& facts = facts_[id.index];
    std::vector<NodeId>& namesakes = byId_[facts.id];
    const size_t source = origins_.of(id);
    NodeId twin;
    NodeId misplaced;
    for (const NodeId other : namesakes) {
      if (origins_.of(other) == source) break;
      if (taken_.contains({source, other})) continue;
      if (!misplaced) misplaced = other;
      if (facts_[other.index].parentId != facts.parentId) continue;
      if (!twin || facts_[other.index].parent == facts.parent) twin = other;
      if (facts_[other.index].parent == facts.parent) break;
    }
    if (!twin && misplaced && !repeatsId) {
      twin = misplaced;
      conflict("merge.parent-differs", id,
               fmt::format("{} is {}, but {} in {}", called(id), quotedOrTop(facts.parentId),
                           quotedOrTop(facts_[twin.index].parentId), origins_.labelOf(twin)),
               kExportAgain);
    }
    if (!twin) return namesakes.push_back(id);
    taken_.emplace(source, twin);
    facts.kept = twin;
    fold(id, twin);
  }

  void fold(NodeId id, NodeId twin) {
    Node& from = model_.nodes[id];
    Node& to = model_.nodes[twin];
    if (from.name != to.name) {
      warn("merge.name-differs", id,
           fmt::format("{} is \"{}\" in {}, and keeps that name", called(id), to.name, origins_.labelOf(twin)));
    }
    if (!holdsObject(from)) return;
    NodeId& holder = facts_[twin.index].objectsFrom;
    if (holdsObject(to)) {
      return conflict(
          "merge.two-objects", id,
          fmt::format("{} has a mesh, camera or light here and in {}", called(id), origins_.labelOf(holder)),
          "Export each object in one file only.");
    }
    holder = id;
    moveObjects(from, to);
    if (to.extras.empty()) to.extras = from.extras;
    for (const Extension& extension : from.extensions) {
      if (!to.extension(extension.name)) to.extensions.push_back(extension);
    }
  }

  // A submodel's shown scene joins the base's. Its other scenes stay, if they still have roots of their own.
  void joinScenes(size_t first, SceneId shown, bool isBase) {
    for (size_t i = first; i < model_.scenes.size(); ++i) {
      std::vector<NodeId>& roots = model_.scenes[i].roots;
      for (NodeId& root : roots) root = facts_[root.index].parentId.empty() ? facts_[root.index].kept : NodeId();
      const bool emptied = std::erase(roots, NodeId()) && roots.empty();
      if (isBase && emptied && SceneId(i) != shown) spentScenes_.emplace_back(i);
      if (isBase) continue;
      const std::string& name = model_.scenes[i].name;
      Scene* const begin = model_.scenes.data();
      Scene* const namesake = std::ranges::find(begin, begin + first, name, &Scene::name);
      const bool joins = SceneId(i) == shown || (!name.empty() && namesake != begin + first);
      if (joins) {
        std::vector<NodeId>& joined = SceneId(i) == shown ? shownRoots(model_) : namesake->roots;
        const std::set<NodeId> listed(joined.begin(), joined.end());
        std::ranges::copy_if(roots, std::back_inserter(joined), [&](NodeId root) { return !listed.contains(root); });
      }
      if (joins || roots.empty()) spentScenes_.emplace_back(i);
    }
  }

  // Comes after the last source, since shipped aircraft name parents from files that are merged later.
  void hangRoots() {
    for (size_t i = 0; i < facts_.size(); ++i) {
      const NodeId id(i);
      NodeFacts& facts = facts_[i];
      if (facts.kept != id || facts.parent || facts.parentId.empty()) continue;
      const auto found = byId_.find(facts.parentId);
      if (found == byId_.end()) {
        conflict("merge.parent-missing", id,
                 fmt::format("{} is under \"{}\", which is neither in {} nor in a submodel", called(id), facts.parentId,
                             sources_[0].file),
                 kExportAgain);
        continue;
      }
      const NodeId parent = found->second[0];
      NodeId above = parent;
      for (size_t steps = 0; above && above != id && steps < facts_.size(); ++steps) above = facts_[above.index].parent;
      if (above) {
        conflict("merge.cycle", id,
                 fmt::format("{} is under \"{}\" of {}, which is below it", called(id), facts.parentId,
                             origins_.labelOf(parent)),
                 kExportAgain);
        continue;
      }
      facts.parent = parent;
      model_.nodes[parent].children.push_back(id);
    }
  }

  void checkSkins() {
    DisjointSets trees(facts_.size());
    for (uint32_t i = 0; i < facts_.size(); ++i) {
      trees.join(i, facts_[i].kept.index);
      if (facts_[i].parent) trees.join(i, facts_[i].parent.index);
    }
    for (uint32_t i = 0; i < facts_.size(); ++i) {
      const SkinId skin = model_.nodes[i].skin;
      if (!skin || origins_.of(skin) == 0) continue;
      const std::vector<NodeId>& joints = model_.skins[skin].joints;
      const auto apart = [&](NodeId node) { return trees.find(node.index) != trees.find(joints[0].index); };
      if (const auto stray = std::ranges::find_if(joints, apart); stray != joints.end()) {
        conflict("merge.skin-roots", skin,
                 fmt::format("the skin of {} has more than one root: {} and {} share no ancestor, here or in {}",
                             called(NodeId(i)), called(joints[0]), called(*stray), sources_[0].file),
                 "Put all of its bones under one node.");
      } else if (apart(NodeId(i))) {
        warn("merge.skin-ancestor", skin, fmt::format("{} shares no ancestor with its bones", called(NodeId(i))),
             "glTF allows that, but Microsoft Flight Simulator does not.");
      }
    }
  }

  void mergeClips(Remap& remap) {
    using Target = std::tuple<ClipId, NodeId, Track::Property, std::string>;
    std::map<std::pair<std::string, size_t>, ClipId> byName;  // and by how many of that name its file had before
    std::map<std::pair<std::string, size_t>, size_t> namesakes;
    std::map<Target, ClipId> driven;
    for (size_t i = 0; i < model_.clips.size(); ++i) {
      const ClipId id(i);
      const std::string& name = model_.clips[i].name;
      const ClipId kept = byName.emplace(std::pair{name, namesakes[{name, origins_.of(id)}]++}, id).first->second;
      remap.merge(id, kept);
      for (Track& track : std::exchange(model_.clips[i].tracks, {})) {
        const auto named = byId_.find(idIn(track.target, "ASOBO_animation_retargeting"));
        if (track.node && named != byId_.end()) track.node = named->second[0];
        const Target target{kept, remap(track.node), track.property, pointerOf(track, remap)};
        const ClipId first = driven.emplace(target, id).first->second;
        if (first == id) {
          model_.clips[kept].tracks.push_back(std::move(track));
        } else {
          warn("merge.track-ignored", id,
               fmt::format("clip \"{}\" of {} drives {} already, so this track is ignored", name,
                           origins_.labelOf(first), track.node ? called(track.node) : "that property"),
               "Export a node's animation in one file only.");
        }
      }
    }
  }

  // What a track without a node drives.
  static std::string pointerOf(const Track& track, const Remap& remap) {
    std::string key;
    for (const Extension& extension : track.target.extensions) {
      if (track.node) break;
      std::ranges::copy_if(extension.json, std::back_inserter(key), [](char c) { return c < '0' || c > '9'; });
      for (const Link& link : extension.links) {
        key += " " + std::to_string(link.kind == Kind::Node ? remap(NodeId(link.index)).index : link.index);
      }
    }
    return key;
  }

  void mergeVariants(Remap& remap) const {
    std::map<std::string_view, VariantId> byName;
    for (size_t i = 0; i < model_.variants.size(); ++i) {
      remap.merge(VariantId(i), byName.emplace(model_.variants[i].name, VariantId(i)).first->second);
    }
  }

  template <class T>
  void warnOfNamesakes(const Table<T>& table, const Remap& remap, const char* code) {
    std::map<std::string_view, Id<T>> byName;
    for (size_t i = 0; i < table.size(); ++i) {
      const Id<T> id(i);
      if (remap(id) != id || table[i].name.empty()) continue;
      const Id<T> first = byName.emplace(table[i].name, id).first->second;
      if (origins_.of(first) == origins_.of(id)) continue;
      warn(code, id,
           fmt::format("{} has the name of another in {}; both stay, and a look-up by name may find either",
                       describe(model_, {kindOf<T>(), id.index}), origins_.labelOf(first)));
    }
  }

  std::span<const NamedModel> sources_;
  Report& report_;
  Model model_;
  Origins origins_;
  PhysicsMerger physics_;
  std::vector<NodeFacts> facts_;
  std::map<std::string, std::vector<NodeId>> byId_;  // the kept nodes
  std::set<std::pair<size_t, NodeId>> taken_;        // by a twin from that source
  std::vector<SceneId> spentScenes_;
};

}  // namespace

Model mergeSubmodels(std::span<const NamedModel> models, Report& report) {
  SubmodelMerge merge(models, report);
  if (!merge.conflicts.empty()) throw Error(merge.conflicts[0]);
  return merge.take();
}

void checkSubmodels(std::span<const NamedModel> models, Report& report) {
  const SubmodelMerge merge(models, report);
  for (const Error& conflict : merge.conflicts) report.add(conflict.message());
}

}  // namespace smelt
