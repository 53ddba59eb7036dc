#include "assembly/grafting.h"

#include <algorithm>

#include <glm/gtc/quaternion.hpp>

#include "core/first_equal.h"
#include "model/bone_names.h"
#include "model/hierarchy.h"
#include "model/pose.h"

namespace smelt {

void moveObjects(Node& from, Node& to) {
  to.mesh = std::exchange(from.mesh, {});
  to.skin = std::exchange(from.skin, {});
  to.camera = std::exchange(from.camera, {});
  to.light = std::exchange(from.light, {});
  to.weights = std::exchange(from.weights, {});
  to.instances = std::exchange(from.instances, {});
}

void rebase(Model& model, NodeId node, const glm::mat4& change) {
  if (change == glm::mat4(1)) return;
  Transform& local = model.nodes[node].local;
  const Transform before = std::exchange(local, toTransform(glm::dmat4(change) * glm::dmat4(toMatrix(local))));
  const glm::quat turn = local.rotation * glm::inverse(before.rotation);
  for (Clip& clip : model.clips) {
    for (Track& track : clip.tracks) {
      if (track.node != node || track.property > Track::Property::Scale) continue;
      const int width = track.property == Track::Property::Rotation ? 4 : 3;
      for (size_t i = 0; i < track.values.size() / width; ++i) {
        float* value = &track.values[i * width];
        const bool isTangent = track.interpolation == Interpolation::CubicSpline && i % 3 != 1;
        const glm::vec4 moved = change * glm::vec4(value[0], value[1], value[2], isTangent ? 0 : 1);
        const glm::quat turned = width == 4 ? turn * quatAt(value) : turn;
        for (int k = 0; k < width; ++k) {
          if (track.property == Track::Property::Translation) value[k] = moved[k];
          if (track.property == Track::Property::Rotation) value[k] = turned[k];
          if (track.property == Track::Property::Scale && before.scale[k] != 0) {
            value[k] *= local.scale[k] / before.scale[k];
          }
        }
      }
    }
  }
}

void renumberJoints(Primitive& primitive, std::span<const uint16_t> numbers) {
  const size_t slots = 4 * primitive.influences.size();
  for (size_t vertex = 0; vertex < primitive.vertexCount(); ++vertex) {
    const auto joint = [&](size_t i) -> uint16_t& { return primitive.influences[i / 4].joints[vertex][i % 4]; };
    const auto weight = [&](size_t i) -> float& { return primitive.influences[i / 4].weights[vertex][i % 4]; };
    for (size_t i = 0; i < slots; ++i) {
      joint(i) = numbers[joint(i)];
      for (size_t earlier = 0; earlier < i; ++earlier) {
        if (joint(earlier) == joint(i) && weight(earlier) != 0) weight(earlier) += std::exchange(weight(i), 0.0f);
      }
      if (weight(i) == 0) joint(i) = 0;
    }
  }
}

NodeId rootJoint(const Model& model) {
  const std::vector<bool> isJoint = jointFlags(model);
  const std::vector<NodeId> order = parentsFirst(model);
  std::vector<size_t> below(model.nodes.size());
  NodeId root;
  for (auto id = order.rbegin(); id != order.rend(); ++id) {
    below[id->index] = isJoint[id->index];
    for (const NodeId child : model.nodes[*id].children) below[id->index] += below[child.index];
    if (isJoint[id->index] && (!root || below[id->index] >= below[root.index])) root = *id;
  }
  return root;
}

std::vector<NodeId>& shownRoots(Model& model) {
  if (model.scenes.empty()) {
    const std::vector<NodeId> parents = parentsOf(model);
    model.defaultScene = model.scenes.add({});
    for (size_t i = 0; i < parents.size(); ++i) {
      if (!parents[i]) model.scenes[0].roots.emplace_back(i);
    }
  }
  return model.scenes[model.defaultScene ? model.defaultScene : SceneId(0)].roots;
}

void mergeEqualSkins(const Model& model, Remap& remap) {
  const auto hash = [&](size_t i) {
    size_t sum = 0;
    for (const NodeId joint : model.skins[i].joints) sum = sum * 31 + remap(joint).index;
    return sum;
  };
  const std::vector<uint32_t> first = firstEqual(model.skins.size(), hash, [&](size_t a, size_t b) {
    return std::ranges::equal(model.skins[a].joints, model.skins[b].joints, {}, std::cref(remap), std::cref(remap)) &&
           model.skins[a].inverseBinds == model.skins[b].inverseBinds;
  });
  for (size_t i = 0; i < first.size(); ++i) remap.merge(SkinId(i), SkinId(first[i]));
}

void warnOfLostExtensions(const Model& source, const std::string& file, Report& report) {
  for (const Extension& extension : source.extensions) {
    report.add({Severity::Warning, "merge.extension-dropped", file,
                "its top-level " + extension.name + " was dropped, since only the first model's is kept"});
  }
}

}  // namespace smelt
