#include "retarget/even_scale.h"

#include <fmt/core.h>

#include "avatar/body.h"
#include "model/hierarchy.h"
#include "model/key_reduction.h"
#include "model/pose.h"
#include "retarget/retargeter.h"

namespace smelt {
namespace {

using Property = Track::Property;

// Between a node's largest and smallest scale. Exporters leave a few percent of noise, which does no visible harm.
constexpr float kUnevenScale = 1.05f;
// Radians, or a share of a bone's offset or scale.
constexpr float kEvenedKeyError = 1e-4f;

NodeId unevenAboveLimb(const rig::Rig& rig) {
  rig::Chain ends(rig.named.begin(), rig.named.end());
  for (const rig::Leg& leg : rig::findBody(rig).legs) ends.push_back(leg.foot());
  for (const NodeId end : ends) {
    for (NodeId id = end ? rig.fileParents[end] : end; id; id = rig.fileParents[id]) {
      if (isUneven(rig.model.nodes[id].local.scale)) return id;
    }
  }
  return {};
}

class ScaleEvener {
 public:
  explicit ScaleEvener(const rig::Rig& rig)
      : model_(rig.model), parents_(rig.fileParents), isEvened_(parents_.size()), changes_(parents_.size()) {
    for (const NodeId id : rig.fileOrder) {
      for (NodeId above = id; rig.bones[id].isJoint && above && !isEvened_[above]; above = parents_[above])
        isEvened_[above] = 1;
    }
    for (const NodeId id : rig.fileOrder) {
      const bool isBelow = parents_[id] && changes_[parents_[id]];
      changes_[id] = isBelow || (isEvened_[id] && isUneven(model_.nodes[id].local.scale));
      if (changes_[id]) changed.push_back(id);
    }
  }

  rig::Chain changed;  // parents first

  /// A transform for each of `changed`.
  std::vector<Transform> localsOf(const Pose& pose) const {
    std::vector<glm::mat4> world = worldMatrices(model_, pose);
    std::vector<Transform> locals;
    for (const NodeId id : changed) {
      Transform place = toTransform(world[id.index]);
      if (isEvened_[id]) {
        place.scale = glm::sign(place.scale) * static_cast<float>(std::abs(rig::placementOf(place).scale));
        world[id.index] = toMatrix(place);
      }
      const glm::dmat4 parent = parents_[id] ? world[parents_[id].index] : glm::mat4(1);
      // Below a bone that is scaled to nothing, any transform will do.
      const bool isHidden = glm::determinant(parent) == 0;
      locals.push_back(isHidden ? pose.locals[id.index]
                                : toTransform(glm::inverse(parent) * glm::dmat4(world[id.index])));
    }
    return locals;
  }

  void rewrite(Clip& clip, double fps) const {
    const rig::Timing timing = rig::timingOf(clip, fps, parents_.size());
    std::vector<std::vector<Transform>> frames;
    for (const double time : timing.times) frames.push_back(localsOf(poseAt(model_, clip, static_cast<float>(time))));
    std::erase_if(clip.tracks.edit(),
                  [&](const Track& track) { return track.property <= Property::Scale && changes_[track.node]; });
    for (size_t i = 0; i < changed.size(); ++i) {
      const auto add = [&](Property property, auto member) {
        Track track{{}, changed[i], property, Interpolation::Linear, {timing.times.begin(), timing.times.end()}};
        auto before = frames[0][i].*member;
        for (const std::vector<Transform>& frame : frames) {
          const auto& value = frame[i].*member;
          before = property == Property::Rotation && glm::dot(value, before) < 0 ? -value : value;
          track.values.insert(track.values.end(), &before.x, &before.x + before.length());
        }
        reduceKeys(track, kEvenedKeyError * glm::length(before));
        clip.tracks.push_back(std::move(track));
      };
      add(Property::Translation, &Transform::translation);
      add(Property::Rotation, &Transform::rotation);
      add(Property::Scale, &Transform::scale);
    }
  }

 private:
  const Model& model_;
  const rig::ByNode<NodeId>& parents_;
  rig::ByNode<int> isEvened_;  // the joints, and what carries them
  rig::ByNode<int> changes_;
};

}  // namespace

bool isUneven(const glm::vec3& scale) {
  const glm::vec3 size = glm::abs(scale);
  return std::max({size.x, size.y, size.z}) > kUnevenScale * std::min({size.x, size.y, size.z});
}

void evenOutScales(Model& model, double fps, Report& report) {
  const auto shears = [](const Node& node) { return !node.children.empty() && isUneven(node.local.scale); };
  if (std::ranges::none_of(model.nodes, shears)) return;
  const rig::Rig rig(model);
  const NodeId first = unevenAboveLimb(rig);
  const std::vector<glm::mat4> before = restMatrices(model);
  // What is squashed flat cannot be stood up again.
  if (!first || glm::determinant(before[first.index]) == 0) return;
  const ScaleEvener evener(rig);
  for (Clip& clip : model.clips) evener.rewrite(clip, fps);
  const std::vector<Transform> locals = evener.localsOf(restPose(model));
  for (size_t i = 0; i < locals.size(); ++i) model.nodes[evener.changed[i]].local = locals[i];
  const std::vector<glm::mat4> after = restMatrices(model);
  for (Skin& skin : model.skins) {
    for (size_t j = 0; j < skin.joints.size(); ++j) {
      const size_t joint = skin.joints[j].index;
      if (after[joint] == before[joint] || glm::determinant(after[joint]) == 0) continue;
      skin.inverseBinds[j] = glm::inverse(after[joint]) * before[joint] * skin.inverseBinds[j];
    }
  }
  report.note("retarget.scale-evened",
              fmt::format("\"{}\" was scaled unevenly, which shears the bones under it, so that scale was applied",
                          rig.name(first)));
}

}  // namespace smelt
