// Mirrors a clip key by key, without sampling it. Each bone makes the mirror image of the change that its twin makes
// from the bind pose. In the parents' axes that is a linear map of a key's numbers, so steps and splines stay what they
// are, the bones' own axes may follow any convention, and an uneven skeleton keeps its own lengths.
#include "retarget/mirror.h"

#include <fmt/core.h>

#include "avatar/body.h"
#include "core/text.h"
#include "model/hierarchy.h"
#include "model/pose.h"

namespace smelt::rig {
namespace {

using Property = Track::Property;

// Of the body's size: how far from its twin's image a bone may be, if their names pair and if they do not.
constexpr double kNamedTwinGap = 0.05;
constexpr double kTwinGap = 0.01;
// Pairing is quadratic in a bone's children. A node with more holds scenery, which is left as it is.
constexpr size_t kMostSiblings = 512;

// Equal for "LeftHand" and "RightHand", and for "hand_l" and "hand_r".
std::string withoutSide(std::string_view name) {
  std::string text = toLower(name);
  for (const auto& [from, to] :
       {std::pair<std::string_view, std::string_view>{"right", "left"}, {"右", "左"}, {"r", "l"}}) {
    for (size_t at = 0; (at = text.find(from, at)) != text.npos;) text.replace(at, from.size(), to);
  }
  return text;
}

bool namesMirror(std::string_view a, std::string_view b) {
  return toLower(a) != toLower(b) && withoutSide(a) == withoutSide(b);
}

Vec normalOf(const Rig& rig, std::string_view axis) {
  if (axis != "auto") return axis == "x" ? kLeft : axis == "y" ? kUp : kForward;
  const Body body = findBody(rig);
  return glm::conjugate(body.facing * body.upright) * kLeft;
}

}  // namespace

Mirror::Mirror(const Rig& rig, std::string_view axis, Report& report)
    : rig_(rig),
      normal_(normalOf(rig, axis)),
      centre_(0),
      bound_(bindPose(rig.model).locals),
      axes_(rig.bones.size()),
      twins_(rig.bones.size()) {
  Chain roots;
  for (const NodeId id : rig.fileOrder) {
    const Transform& local = bound_[id.index];
    glm::dmat3 own = glm::mat3_cast(glm::normalize(Quat(local.rotation)));
    for (int k = 0; k < 3; ++k) own[k] *= local.scale[k] < 0 ? -1.0 : 1.0;
    axes_[id] = rig.fileParents[id] ? axes_[rig.fileParents[id]] * own : own;
    if (!rig.fileParents[id]) roots.push_back(id);
  }
  if (const NodeId hips = findBody(rig).hips) centre_ = rig.at(hips);
  std::vector<std::string> uneven;
  pairChildren(roots, roots, uneven);
  for (const NodeId id : rig.fileOrder) {
    if (twins_[id]) pairChildren(rig.model.nodes[id].children, rig.model.nodes[twins_[id]].children, uneven);
  }
  if (!uneven.empty()) {
    report.warn("mirror.uneven",
                fmt::format("{} and their twins do not mirror each other in the bind pose", listNames(uneven)),
                "Check the result, and the axis.");
  }
  std::vector<std::string> alone;
  for (const NodeId id : rig.fileOrder) {
    if (!twins_[id] && rig.bones[id].isJoint && (!rig.fileParents[id] || twins_[rig.fileParents[id]]))
      alone.push_back(rig.name(id));
  }
  if (!alone.empty())
    report.note("mirror.no-twin",
                fmt::format("{} have no twin on the other side, and keep their own motion", listNames(alone)));
}

double Mirror::gapTo(NodeId id, NodeId twin) const {
  const Vec image = rig_.at(id) - 2 * glm::dot(rig_.at(id) - centre_, normal_) * normal_;
  return glm::distance(image, rig_.at(twin)) / std::max(rig_.size, 1e-12);
}

void Mirror::pairChildren(const Chain& own, const Chain& others, std::vector<std::string>& uneven) {
  if (own.size() > kMostSiblings || others.size() > kMostSiblings) return;
  const auto pair = [&](auto&& fits) {
    for (const NodeId id : own) {
      NodeId best;
      for (const NodeId other : others) {
        if (!twins_[id] && !twins_[other] && fits(id, other) && (!best || gapTo(id, other) < gapTo(id, best)))
          best = other;
      }
      if (!best) continue;
      twins_[id] = best;
      twins_[best] = id;
      if (best != id && rig_.bones[id].inBody && gapTo(id, best) > kNamedTwinGap) uneven.push_back(rig_.name(id));
    }
  };
  const auto sideOf = [&](NodeId id) { return rig_.words[id].side; };
  pair([&](NodeId a, NodeId b) { return namesMirror(rig_.model.nodes[a].name, rig_.model.nodes[b].name); });
  // Two collarbones may start in one point, and only the bones below them tell that they are a pair.
  const auto endOf = [&](NodeId id) { return rig_.subtree(id).back(); };
  pair([&](NodeId a, NodeId b) {
    return a != b && gapTo(a, b) < kTwinGap && gapTo(endOf(a), endOf(b)) < kNamedTwinGap &&
           std::max(gapTo(a, a), gapTo(endOf(a), endOf(a))) > 2 * kTwinGap;
  });
  pair([&](NodeId a, NodeId b) { return a == b && (!sideOf(a) || gapTo(a, a) < kTwinGap); });
}

// The track moves to the twin of its node.
void Mirror::reflect(Track& track) const {
  const NodeId from = track.node;
  const NodeId to = track.node = twins_[from];
  const glm::dmat3 plane = glm::dmat3(1) - 2.0 * glm::outerProduct(normal_, normal_);
  const auto between = [&](NodeId own, NodeId twin) {
    return own ? glm::transpose(axes_[own]) * plane * axes_[twin] : plane;
  };
  const NodeId parent = rig_.fileParents[to];
  const glm::dmat3 change = between(parent, rig_.fileParents[from]);
  const double unitRatio = parent ? std::abs(rig_.bind[rig_.fileParents[from]].scale / rig_.bind[parent].scale) : 1;
  const auto image = [&](const Quat& turn) {
    return Quat(turn.w, glm::determinant(change) * (change * Vec(turn.x, turn.y, turn.z)));
  };
  const Transform& own = bound_[to.index];
  const Transform& other = bound_[from.index];
  const Quat offset = glm::conjugate(image(glm::normalize(Quat(other.rotation)))) * glm::normalize(Quat(own.rotation));
  const size_t width = widthOf(track);
  for (size_t i = 0; i * width < track.values.size(); ++i) {
    float* values = &track.values[i * width];
    if (track.property == Property::Rotation) {
      const glm::quat turn(image(Quat(quatAt(values))) * offset);
      std::copy_n(&turn.x, 4, values);
      continue;
    }
    const Vec value(values[0], values[1], values[2]);
    const double isPlace = track.interpolation != Interpolation::CubicSpline || i % 3 == 1;
    glm::vec3 result =
        isPlace * Vec(own.translation) + unitRatio * (change * (value - isPlace * Vec(other.translation)));
    for (int k = 0; k < 3 && track.property == Property::Scale; ++k) {
      const Vec row = glm::abs(glm::transpose(between(to, from))[k]);
      const int source = row.x >= std::max(row.y, row.z) ? 0 : row.y >= row.z ? 1 : 2;
      result[k] = other.scale[source] == 0 ? values[source] : values[source] * own.scale[k] / other.scale[source];
    }
    std::copy_n(&result.x, 3, values);
  }
}

void Mirror::swapMorphs(Track& track) const {
  const std::vector<std::string>& names = rig_.model.meshes[rig_.model.nodes[track.node].mesh].targetNames;
  std::vector<bool> done(names.size());
  for (size_t a = 0; a < names.size(); ++a) {
    for (size_t b = 0; b < a && !done[a]; ++b) {
      if (done[b] || !namesMirror(names[a], names[b])) continue;
      done[a] = done[b] = true;
      for (size_t at = 0; at < track.values.size(); at += names.size())
        std::swap(track.values[at + a], track.values[at + b]);
    }
  }
}

Clip Mirror::operator()(const Clip& clip) const {
  Clip result = clip;
  ByNode<std::array<bool, 3>> driven(twins_.size());
  for (Track& track : result.tracks) {
    if (track.property == Property::Weights) swapMorphs(track);
    if (track.property > Property::Scale || !twins_[track.node]) continue;
    driven[track.node][static_cast<size_t>(track.property)] = true;
    reflect(track);
  }
  // Where the clip leaves a bone at a rest that is uneven, the twin needs a key.
  for (const NodeId id : rig_.fileOrder) {
    if (!twins_[id] || !rig_.bones[id].isJoint) continue;
    const Transform& rest = rig_.model.nodes[id].local;
    const Transform& twin = rig_.model.nodes[twins_[id]].local;
    const auto hold = [&](Property property, const float* value, size_t count, auto&& differs) {
      Track track{{}, id, property, Interpolation::Linear, {0}, {value, value + count}};
      reflect(track);
      if (!driven[id][static_cast<size_t>(property)] && differs(track.values.data()))
        result.tracks.push_back(std::move(track));
    };
    hold(Property::Translation, &rest.translation.x, 3, [&](const float* it) {
      return glm::distance(glm::vec3(it[0], it[1], it[2]), twin.translation) >
             1e-5f * glm::length(twin.translation) + 1e-9f;
    });
    hold(Property::Rotation, &rest.rotation.x, 4, [&](const float* it) {
      return angleBetween(glm::normalize(quatAt(it)), glm::normalize(twin.rotation)) > 1e-5f;
    });
  }
  return result;
}

}  // namespace smelt::rig
