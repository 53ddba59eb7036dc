// A BVH joint has an offset but no rotation at rest, so all of them have the world's axes. Each key is therefore the
// turn that a bone has made in the world since the bind pose, less the turn that its parent has made.
#include "formats/bvh/write.h"

#include <algorithm>

#include <fmt/format.h>
#include <glm/gtc/quaternion.hpp>

#include "model/bone_names.h"
#include "model/hierarchy.h"
#include "model/pose.h"
#include "platform/error.h"

namespace smelt {
namespace {

constexpr double kCentimetres = 100;
// Centimetres. A joint that strays farther from where it starts gets position channels.
constexpr double kStray = 0.005;
// Frames times joints: about 1 GB of text.
constexpr double kMostBvhKeys = 2e7;

struct Place {
  glm::dvec3 position{0};
  glm::dquat rotation{1, 0, 0, 0};
};

struct BvhJoint {
  NodeId node;  // none for a root that only holds several others
  size_t parent = 0;
  size_t depth = 0;
  glm::dvec3 offset{0};
  bool moves = false;
  std::vector<Place> keys = {};
};

std::vector<Place> placesOf(const Model& model, const Pose& pose) {
  std::vector<Place> places;
  for (const glm::mat4& matrix : worldMatrices(model, pose))
    places.push_back({kCentimetres * glm::dvec3(matrix[3]), glm::normalize(glm::dquat(toTransform(matrix).rotation))});
  return places;
}

// Depth first, as the file lists them.
std::vector<BvhJoint> jointsOf(const Model& model) {
  std::vector<bool> isBone(model.nodes.size());
  for (const NodeId id : bonesOf(model)) isBone[id.index] = true;
  const std::vector<NodeId> parents = parentsOf(model);
  std::vector<BvhJoint> joints(1);
  std::vector<size_t> holder(model.nodes.size());
  for (const NodeId id : parentsFirst(model)) {
    const size_t parent = holder[id.index] = parents[id.index] ? holder[parents[id.index].index] : 0;
    const bool isEndSite = model.nodes[id].children.empty() && model.nodes[id].name.ends_with("_end");
    if (!isBone[id.index] || isEndSite) continue;
    holder[id.index] = joints.size();
    joints.push_back({id, parent, joints[parent].depth + 1});
  }
  if (joints.size() == 1) throw Error("bvh.no-skeleton", "has no bones to write as BVH");
  if (std::ranges::count(joints, size_t{1}, &BvhJoint::depth) > 1) return joints;
  joints.erase(joints.begin());
  for (BvhJoint& joint : joints) joint = {joint.node, std::max<size_t>(joint.parent, 1) - 1, joint.depth - 1};
  return joints;
}

// Degrees about Z, X and Y, which nest in that order.
glm::dvec3 anglesOf(const glm::dquat& rotation) {
  const glm::dmat3 m = glm::mat3_cast(rotation);
  const double x = std::atan2(m[1][2], std::hypot(m[1][0], m[1][1]));
  if (std::hypot(m[1][0], m[1][1]) < 1e-7) return glm::degrees(glm::dvec3(std::atan2(m[0][1], m[0][0]), x, 0));
  return glm::degrees(glm::dvec3(std::atan2(-m[1][0], m[1][1]), x, std::atan2(-m[0][2], m[2][2])));
}

std::string numbersOf(const glm::dvec3& vector) {
  const glm::dvec3 rounded = glm::round(vector * 1e4) / 1e4 + 0.0;
  return fmt::format("{:.4f} {:.4f} {:.4f}", rounded.x, rounded.y, rounded.z);
}

std::string hierarchyOf(const Model& model, const std::vector<BvhJoint>& joints, const std::vector<Place>& bound) {
  std::string text = "HIERARCHY\n";
  for (size_t i = 0; i < joints.size(); ++i) {
    const BvhJoint& joint = joints[i];
    std::string name = joint.node ? model.nodes[joint.node].name : "Root";
    std::ranges::replace_if(
        name, [](char c) { return static_cast<unsigned char>(c) <= ' ' || c == '{' || c == '}'; }, '_');
    const std::string indent(joint.depth, '\t');
    text += fmt::format("{0}{1} {2}\n{0}{{\n{0}\tOFFSET {3}\n{0}\tCHANNELS {4}Zrotation Xrotation Yrotation\n", indent,
                        i == 0 ? "ROOT" : "JOINT", name.empty() ? fmt::format("joint{}", i) : name,
                        numbersOf(joint.offset), joint.moves ? "6 Xposition Yposition Zposition " : "3 ");
    const size_t next = i + 1 < joints.size() ? joints[i + 1].depth : 0;
    if (next > joint.depth) continue;
    const std::vector<NodeId>& markers = model.nodes[joint.node].children;
    const glm::dvec3 tip =
        markers.size() == 1 ? bound[markers[0].index].position - bound[joint.node.index].position : joint.offset / 2.0;
    text += fmt::format("{0}\tEnd Site\n{0}\t{{\n{0}\t\tOFFSET {1}\n{0}\t}}\n", indent, numbersOf(tip));
    for (size_t depth = joint.depth + 1; depth-- > next;) text += std::string(depth, '\t') + "}\n";
  }
  return text;
}

}  // namespace

std::string writeBvh(const Model& model, const Clip& clip, double fps) {
  std::vector<BvhJoint> joints = jointsOf(model);
  const double frames = std::round(durationOf(clip) * fps) + 1;
  if (frames * static_cast<double>(joints.size()) > kMostBvhKeys)
    throw Error("clips.too-long",
                fmt::format("the clip \"{}\" lasts {:.0f} s, too long to write", clip.name, durationOf(clip)));
  const std::vector<Place> bound = placesOf(model, bindPose(model));
  const auto againstParent = [&](size_t i, const std::vector<Place>& places) {
    const auto changeOf = [&](NodeId id) {
      return id ? Place{places[id.index].position, places[id.index].rotation * glm::conjugate(bound[id.index].rotation)}
                : Place();
    };
    const Place own = changeOf(joints[i].node);
    const Place parent = i > 0 ? changeOf(joints[joints[i].parent].node) : Place();
    return Place{glm::conjugate(parent.rotation) * (own.position - parent.position),
                 glm::conjugate(parent.rotation) * own.rotation};
  };
  for (size_t f = 0; f < static_cast<size_t>(frames); ++f) {
    const std::vector<Place> places =
        placesOf(model, poseAt(model, clip, static_cast<float>(static_cast<double>(f) / fps)));
    for (size_t i = 0; i < joints.size(); ++i) {
      const Place& key = joints[i].keys.emplace_back(againstParent(i, places));
      if (f == 0) joints[i].offset = key.position;
      joints[i].moves |= i == 0 || glm::distance(key.position, joints[i].offset) > kStray;
    }
  }

  for (size_t i = 0; i < joints.size(); ++i) {
    if (joints[i].moves) joints[i].offset = againstParent(i, bound).position;
  }
  // Some readers add position channels to the offset, and others put them in its place. Both agree where it is zero,
  // which for the root and the hips costs nothing.
  for (size_t i = 0; i < joints.size() && joints[i].depth == i; ++i) {
    if (joints[i].moves) joints[i].offset = glm::dvec3(0);
    if (std::ranges::count(joints, i + 1, &BvhJoint::depth) != 1) break;
  }
  std::string text =
      hierarchyOf(model, joints, bound) + fmt::format("MOTION\nFrames: {:.0f}\nFrame Time: {:.8f}\n", frames, 1 / fps);
  for (size_t f = 0; f < static_cast<size_t>(frames); ++f) {
    for (const BvhJoint& joint : joints) {
      if (joint.moves) text += numbersOf(joint.keys[f].position) + ' ';
      text += numbersOf(anglesOf(joint.keys[f].rotation)) + ' ';
    }
    text.back() = '\n';
  }
  return text;
}

}  // namespace smelt
