#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>
#include <glm/matrix.hpp>

#include "assembly/grafting.h"
#include "geometry/transform_mesh.h"
#include "model/bone_names.h"
#include "model/bounds.h"
#include "model/hierarchy.h"
#include "model/merge_equal.h"
#include "model/pose.h"
#include "model/prune.h"
#include "model/sharing.h"
#include "smelt/merge.h"

namespace smelt {
namespace {

// As a share of the base's diagonal. Past it, a bone is visibly not where the donor's vertices expect it.
constexpr float kBindSlack = 0.005f;

bool nearlyEqual(const glm::mat4& a, const glm::mat4& b) {
  for (int k = 0; k < 4; ++k) {
    if (glm::distance(a[k], b[k]) > 1e-5f * std::max(1.0f, glm::length(a[k]))) return false;
  }
  return true;
}

class SkinMerge {
 public:
  SkinMerge(const NamedModel& base, Report& report)
      : base_(base), report_(report), model_(base.model), names_(base.model) {
    if (model_.skins.empty()) {
      throw Error("merge.no-skin", "has no skin for other meshes to join", "Name a skinned model first.").in(base.file);
    }
    const auto jointCount = [](const Skin& skin) { return skin.joints.size(); };
    skin_ = SkinId(std::ranges::max_element(model_.skins, {}, jointCount) - model_.skins.begin());
    bound_ = worldMatrices(model_, bindPose(model_));
    const Skin& skin = model_.skins[skin_];
    for (size_t j = 0; j < skin.joints.size(); ++j) numbers_[skin.joints[j]] = static_cast<uint16_t>(j);
    space_ = bound_[skin.joints[0].index] * skin.inverseBinds[0];
    root_ = rootJoint(model_);
    // A submodel that is cut from the result needs an ancestor in common with its bones, as the base's mesh has.
    const auto skinned = std::ranges::find(model_.nodes, skin_, &Node::skin);
    if (skinned != model_.nodes.end()) holder_ = parentsOf(model_)[skinned - model_.nodes.begin()];
    slack_ = kBindSlack * extentOf(model_).diagonal();
  }

  void add(const NamedModel& named) {
    Model donor = named.model;
    const std::vector<glm::mat4> bound = worldMatrices(donor, bindPose(donor));
    const std::vector<bool> isJoint = jointFlags(donor);
    std::vector<NodeId> targets(donor.nodes.size());
    for (size_t i = 0; i < targets.size(); ++i) {
      if (isJoint[i] || !holdsObject(donor.nodes[i])) targets[i] = names_.find(donor.nodes[i].name);
    }
    const Table<Mesh> meshes = std::exchange(donor.meshes, {});
    std::vector<NodeId> holders(targets.size());
    Findings findings;
    for (size_t i = 0; i < targets.size(); ++i) {
      Node node;
      moveObjects(donor.nodes[i], node);
      node.name = donor.nodes[i].name;
      if (!node.mesh || !node.skin) {
        if (holdsObject(node))
          warn("merge.unskinned-dropped", named, describeNode(donor, i) + " has no skinned mesh, and was dropped");
        continue;
      }
      Mesh mesh = meshes[node.mesh];
      rebind(mesh, donor.skins[node.skin], targets, bound, findings);
      node.mesh = donor.meshes.add(std::move(mesh));
      node.skin = {};
      node.name = freeName(node.name);
      holders[i] = donor.nodes.add(std::move(node));
    }
    if (donor.meshes.empty()) throw Error("merge.no-skin", "has no skinned mesh to move to " + base_.file);
    if (!findings.matched) {
      throw Error("merge.no-common-bones", fmt::format("has no bone that {} has, such as \"{}\"", base_.file,
                                                       donor.nodes[donor.skins[0].joints[0]].name));
    }
    reportFindings(named, findings);
    warnOfLostExtensions(donor, named.file, report_);
    join(std::move(donor), named, targets, holders);
  }

  Model finish() {
    Remap remap(model_);
    mergeEqualSkins(model_, remap);
    remap.apply(model_, report_);
    pruneUnused(model_, report_);
    mergeEqualMaterials(model_, report_);
    return std::move(model_);
  }

 private:
  struct Findings {
    bool matched = false;
    double totalWeight = 0;
    std::map<NodeId, double> lostWeight;
    std::pair<float, NodeId> furthest;  // from its namesake, among the bones that carry weight
  };

  static std::string describeNode(const Model& model, size_t i) {
    return describe(model, {Kind::Node, static_cast<uint32_t>(i)});
  }
  void warn(const char* code, const NamedModel& donor, std::string text) {
    report_.add({Severity::Warning, code, donor.file, std::move(text)});
  }

  std::string freeName(const std::string& wished) {
    std::string name = wished;
    const auto taken = [&] {
      return std::ranges::count(base_.model.nodes, name, &Node::name) || !added_.insert(name).second;
    };
    for (int n = 2; !name.empty() && taken(); ++n) name = fmt::format("{}_{}", wished, n);
    return name;
  }

  // The skin gains the node if it lacks it.
  uint16_t numberOf(NodeId node) {
    Skin& skin = model_.skins[skin_];
    const auto [entry, added] = numbers_.emplace(node, static_cast<uint16_t>(skin.joints.size()));
    if (added) {
      skin.joints.push_back(node);
      skin.inverseBinds.push_back(glm::inverse(bound_[node.index]) * space_);
      skin.skeleton = {};
    }
    return entry->second;
  }

  void rebind(Mesh& mesh, const Skin& skin, std::span<const NodeId> targets, std::span<const glm::mat4> bound,
              Findings& findings) {
    std::vector<double> weights(skin.joints.size());
    for (const Primitive& primitive : mesh.primitives) {
      for (const InfluenceSet& set : primitive.influences) {
        for (size_t i = 0; i < 4 * set.joints.size(); ++i)
          weights[set.joints[i / 4][i % 4]] += set.weights[i / 4][i % 4];
      }
    }
    std::vector<uint16_t> numbers(weights.size());
    for (size_t j = 0; j < weights.size(); ++j) {
      const NodeId joint = skin.joints[j];
      const NodeId target = targets[joint.index];
      findings.totalWeight += weights[j];
      findings.matched |= static_cast<bool>(target);
      if (!target) findings.lostWeight[joint] += weights[j];
      if (weights[j] == 0) continue;
      numbers[j] = numberOf(target ? target : root_);
      if (!target) continue;
      const float distance = glm::distance(bound[joint.index][3], bound_[target.index][3]);
      findings.furthest = std::max(findings.furthest, {distance, joint});
    }
    const glm::mat4 space = bound[skin.joints[0].index] * skin.inverseBinds[0];
    for (Primitive& primitive : mesh.primitives) {
      renumberJoints(primitive, numbers);
      if (!nearlyEqual(space, space_)) transformPrimitive(primitive, glm::inverse(space_) * space);
    }
  }

  void reportFindings(const NamedModel& donor, const Findings& findings) {
    for (const auto& [bone, weight] : findings.lostWeight) {
      report_.add({weight > 0 ? Severity::Warning : Severity::Note, "merge.missing-bone", donor.file,
                   fmt::format("bone \"{}\" is not in {}; its weight of {:.4g} ({:.3g}% of all) moved to \"{}\"",
                               donor.model.nodes[bone].name, base_.file, weight,
                               weight > 0 ? 100 * weight / findings.totalWeight : 0, model_.nodes[root_].name)});
    }
    if (const auto [distance, bone] = findings.furthest; distance > slack_) {
      warn("merge.bind-differs", donor,
           fmt::format(
               "bone \"{}\" is bound {:.3g} m from its place in {} (the tolerance is {:.2g} m), so the mesh will "
               "bend about another point",
               donor.model.nodes[bone].name, distance, base_.file, slack_));
    }
  }

  void join(Model donor, const NamedModel& named, std::span<const NodeId> targets, std::span<const NodeId> holders) {
    if (!donor.morphs.empty() || !donor.constraints.empty() || !donor.ikChains.empty() || !donor.rigidBodies.empty() ||
        !donor.anchors.empty()) {
      warn("merge.dynamics-dropped", named,
           "its constraints, IK, anchors, physics and morphs other than targets were dropped; an outfit keeps them");
    }
    forEachTable([&](Kind kind, auto table) {
      if (kind >= Kind::Morph || kind == Kind::Scene || kind == Kind::Skin) (donor.*table).clear();
    });
    donor.defaultScene = {};
    donor.extensions.clear();
    for (Node& node : donor.nodes) node.children.clear();
    for (Clip& clip : donor.clips) {
      for (Track& track : clip.tracks) {
        if (track.property == Track::Property::Weights) track.node = holders[track.node.index];
      }
    }
    const size_t firstClip = model_.clips.size();
    const Remap appended = Remap::append(model_, std::move(donor), report_);
    Remap remap(model_);
    for (size_t i = 0; i < targets.size(); ++i) {
      remap.merge(appended(NodeId(i)), targets[i]);  // none removes it
      if (!holders[i]) continue;
      model_.nodes[appended(holders[i])].skin = skin_;
      (holder_ ? model_.nodes[holder_].children : shownRoots(model_)).push_back(appended(holders[i]));
    }
    // Of a clip that the base has too, only the tracks of the donor's own morphs are new.
    for (size_t i = firstClip; i < model_.clips.size(); ++i) {
      Clip& clip = model_.clips[i];
      std::erase_if(clip.tracks.edit(),
                    [&](const Track& it) { return it.property != Track::Property::Other && !remap(it.node); });
      Clip* const end = model_.clips.data() + firstClip;
      Clip* const namesake = std::ranges::find(model_.clips.data(), end, clip.name, &Clip::name);
      if (namesake == end && !clip.tracks.empty()) continue;
      for (const Track& track : clip.tracks) {
        if (track.property == Track::Property::Weights) namesake->tracks.push_back(track);
      }
      remap.remove(ClipId(i));
      report_.add({Severity::Note, "merge.clip-dropped", named.file,
                   fmt::format("clip \"{}\" is in the model already, or drives none of its bones", clip.name)});
    }
    remap.apply(model_, report_);
  }

  const NamedModel& base_;
  Report& report_;
  Model model_;
  BoneNames names_;
  SkinId skin_;
  NodeId root_;
  NodeId holder_;  // of the base's own skinned mesh, if that is not at the top
  std::vector<glm::mat4> bound_;
  glm::mat4 space_;  // from the skin's vertices to the world
  float slack_;
  std::map<NodeId, uint16_t> numbers_;
  std::set<std::string> added_;
};

}  // namespace

Model mergeSkins(const NamedModel& base, std::span<const NamedModel> donors, Report& report) {
  SkinMerge merge(base, report);
  for (const NamedModel& donor : donors) inFile(donor.file, [&] { merge.add(donor); });
  Model merged = merge.finish();
  shareUnchangedLists(merged, base.model);
  return merged;
}

}  // namespace smelt
