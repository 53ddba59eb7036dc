#include "avatar/rig.h"

#include <ranges>

#include <fmt/core.h>

#include "avatar/named_bones.h"
#include "avatar/reattach.h"
#include "core/text.h"
#include "model/bone_names.h"
#include "model/hierarchy.h"
#include "model/skinning.h"
#include "platform/error.h"

namespace smelt::rig {
namespace {

// Less weight than this on every vertex is stray paint, which control bones often pick up.
constexpr float kFleshWeight = 0.2f;
// Of its bones. A body of rigid parts has meshes on more, even if its fingers and its hair have none.
constexpr double kMinParts = 0.2;

RigPose compose(const Rig& rig, const Pose& pose) {
  RigPose world(pose.locals.size());
  for (const NodeId id : rig.fileOrder) {
    const Placement local = placementOf(pose.locals[id.index]);
    world[id] = rig.fileParents[id] ? world[rig.fileParents[id]] * local : local;
  }
  return world;
}

SkinPoint skinPointOf(const Skin& skin, const InfluenceSet& set, size_t vertex, const glm::vec3& position) {
  SkinPoint point{position, {}, set.weights[vertex]};
  for (int k = 0; k < 4; ++k) {
    point.bones[k] = skin.joints[set.joints[vertex][k]];
    if (point.weights[k] <= point.weights[0]) continue;
    std::swap(point.bones[k], point.bones[0]);
    std::swap(point.weights[k], point.weights[0]);
  }
  const float sum = point.weights.x + point.weights.y + point.weights.z + point.weights.w;
  if (sum > 0) point.weights /= sum;
  return point;
}

// Some exporters list only the bones that have weights.
void fillGapsInSkins(Rig& rig) {
  ByNode<int> isBelowJoint(rig.bones.size());
  for (const NodeId id : rig.fileOrder) {
    if (const NodeId parent = rig.fileParents[id]) isBelowJoint[id] = isBelowJoint[parent] || rig.bones[parent].isJoint;
  }
  for (const NodeId id : rig.fileOrder | std::views::reverse) {
    if (rig.bones[id].isJoint && isBelowJoint[id]) rig.bones[rig.fileParents[id]].isJoint = true;
  }
}

// Without a skin any node may be a bone, except a mesh that only rides on one.
void findJoints(Rig& rig) {
  const Model& model = rig.model;
  for (const NodeId id : bonesOf(model)) rig.bones[id].isJoint = true;
  if (!model.skins.empty()) return fillGapsInSkins(rig);
  const std::vector<NodeId> moved = movedNodes(model);
  for (const NodeId id : rig.fileOrder) {
    const NodeId parent = rig.fileParents[id];
    const bool rides = model.nodes[id].mesh && model.nodes[id].children.empty() && parent && !model.nodes[parent].mesh;
    if (rides && !std::ranges::binary_search(moved, id)) rig.bones[id].isJoint = false;
  }
}

void numberNamesakeJoints(Rig& rig) {
  const std::vector<bool> inSkin = jointFlags(rig.model);
  std::map<std::string_view, int> uses;
  for (size_t i = 0; i < inSkin.size(); ++i) {
    const bool counts = rig.model.skins.empty() ? rig.bones[NodeId(i)].isJoint : inSkin[i];
    rig.namesakesBefore.push_back(counts ? uses[rig.model.nodes[i].name]++ : 0);
  }
}

// A mesh without a skin is the flesh of the joint that it hangs from, as on a robot of rigid parts.
void gatherFlesh(Rig& rig, const Pose& bound) {
  const PosedVisitor gather = [&](NodeId id, const Primitive& primitive, PosedVertices&& vertices) {
    const SkinId skin = rig.model.nodes[id].skin;
    if (!skin || primitive.influences.empty()) {
      while (id && !rig.bones[id].isJoint) id = rig.fileParents[id];
      if (!id) return;
      rig.bones[id].fleshed = true;
      for (const glm::vec3& position : vertices.positions)
        rig.bones[id].flesh.push_back({position, {id, id, id, id}, {1, 0, 0, 0}});
      return;
    }
    for (size_t v = 0; v < vertices.positions.size(); ++v) {
      const SkinPoint point = skinPointOf(rig.model.skins[skin], primitive.influences[0], v, vertices.positions[v]);
      if (point.weights[0] > 0) rig.bones[point.bones[0]].flesh.push_back(point);
      for (int k = 0; k < 4; ++k) rig.bones[point.bones[k]].fleshed |= point.weights[k] >= kFleshWeight;
    }
  };
  forEachPosedPrimitive(rig.model, bound, shownNodes(rig.model), WithNormals::No, gather);
  rig.hasFlesh = std::ranges::any_of(rig.bones, &Bone::fleshed);
}

// A file of clips often has a weapon or a face on its skeleton, and no body.
bool holdsOnlyProps(const Rig& rig) {
  if (!rig.model.skins.empty()) return false;
  const auto parts = static_cast<double>(std::ranges::count_if(rig.bones, &Bone::fleshed));
  return parts < kMinParts * static_cast<double>(std::ranges::count_if(rig.bones, &Bone::isJoint));
}

// A hat or a pair of boots comes with a whole skeleton, and its skin says nothing of the body.
bool isGarment(const Rig& rig) {
  if (!hasNamedLimbs(rig.named)) return false;
  return std::ranges::any_of(std::array{Limb::UpperArm, Limb::UpperLeg}, [&](Limb limb) {
    return !rig.bones[rig.named[roleOf(limb, 0)]].carriesFlesh && !rig.bones[rig.named[roleOf(limb, 1)]].carriesFlesh;
  });
}

void dropFlesh(Rig& rig) {
  for (Bone& bone : rig.bones) bone.flesh.clear();
  rig.hasFlesh = false;
}

// Without a skin, what tells a last bone from a marker is that clips move it.
void fleshOutBareBones(Rig& rig) {
  for (const NodeId id : rig.fileOrder) {
    rig.bones[id].fleshed = rig.bones[id].isJoint && (!rig.model.nodes[id].children.empty() || rig.model.clips.empty());
  }
  for (const Clip& clip : rig.model.clips) {
    for (const Track& track : clip.tracks) {
      if (track.node) rig.bones[track.node].fleshed = rig.bones[track.node].isJoint;
    }
  }
}

void measureFlesh(Bone& bone, const Vec& joint) {
  bone.centre = joint;
  if (bone.flesh.empty()) return;
  const auto count = static_cast<double>(bone.flesh.size());
  bone.centre = Vec(0);
  for (const SkinPoint& point : bone.flesh) bone.centre += Vec(point.position) / count;
  glm::dmat3 spread(0);
  for (const SkinPoint& point : bone.flesh) {
    const Vec offset = Vec(point.position) - bone.centre;
    spread += glm::outerProduct(offset, offset) / count;
  }
  bone.volume = std::sqrt(std::max(0.0, glm::determinant(spread)));
}

double sizeOf(const Rig& rig) {
  Vec middle(0);
  const auto count = static_cast<double>(std::ranges::count_if(rig.bones, &Bone::fleshed));
  for (const Bone& bone : rig.bones) middle += bone.fleshed ? bone.centre / count : Vec(0);
  double radius = 0;
  for (const Bone& bone : rig.bones) radius = std::max(radius, bone.fleshed ? glm::distance(bone.centre, middle) : 0);
  return 2 * radius;
}

void summariseBody(Rig& rig) {
  for (const NodeId id : rig.fileOrder) {
    if (const NodeId parent = rig.bones[id].parent) rig.bones[parent].children.push_back(id);
  }
  for (const NodeId id : rig.fileOrder) {
    if (!rig.bones[id].parent) std::ranges::copy(rig.subtree(id), std::back_inserter(rig.order));
  }
  for (const NodeId id : rig.order | std::views::reverse) {
    Bone& bone = rig.bones[id];
    bone.inBody |= bone.fleshed || std::ranges::count(rig.named, id) > 0;
    if (!bone.inBody) continue;
    bone.volumeBelow += bone.volume;
    ++bone.bonesBelow;
    if (!bone.parent) continue;
    Bone& parent = rig.bones[bone.parent];
    parent.inBody = true;
    parent.volumeBelow += bone.volumeBelow;
    parent.bonesBelow += bone.bonesBelow;
    parent.reach = std::max(parent.reach, bone.reach + glm::distance(rig.at(id), rig.at(bone.parent)));
  }
}

}  // namespace

Rig::Rig(const Model& source) : model(source), bones(source.nodes.size()), fileOrder(parentsFirst(source)) {
  std::ranges::copy(parentsOf(model), std::back_inserter(fileParents));
  findJoints(*this);
  numberNamesakeJoints(*this);
  const Pose bound = bindPose(model);
  rest = compose(*this, restPose(model));
  bind = compose(*this, bound);
  gatherFlesh(*this, bound);
  if (holdsOnlyProps(*this)) dropFlesh(*this);
  if (!hasFlesh) fleshOutBareBones(*this);
  for (const NodeId id : fileOrder | std::views::reverse) {
    bones[id].carriesFlesh |= bones[id].fleshed;
    if (fileParents[id]) bones[fileParents[id]].carriesFlesh |= bones[id].carriesFlesh;
  }
  words = readBoneWords(model, fileParents, fileOrder);
  const NamedBones byName = readNamedBones(*this);
  named = byName.bones;
  if (hasFlesh && isGarment(*this)) {
    dropFlesh(*this);
    fleshOutBareBones(*this);
  }
  for (const NodeId id : fileOrder) {
    bones[id].parent = fileParents[id];
    measureFlesh(bones[id], at(id));
  }
  size = sizeOf(*this);
  if (hasFlesh) reattachLooseParts(*this);
  linkNamedBones(*this, byName);
  summariseBody(*this);
  for (const NodeId id : fileOrder) {
    if (bones[id].inBody) continue;
    const Placement local = placementOf(model.nodes[id].local);
    bind[id] = fileParents[id] ? bind[fileParents[id]] * local : local;
  }
}

std::string Rig::name(NodeId id) const {
  const std::string& own = model.nodes[id].name;
  return own.empty()               ? fmt::format("#{}", id.index)
         : namesakesBefore[id] > 0 ? fmt::format("{} {}", own, namesakesBefore[id])
                                   : own;
}

Chain Rig::bodyChildren(NodeId id) const {
  Chain children = bones[id].children;
  std::erase_if(children, [&](NodeId child) { return !bones[child].inBody; });
  return children;
}

Chain Rig::subtree(NodeId top) const {
  Chain all{top};
  for (size_t i = 0; i < all.size(); ++i) std::ranges::copy(bones[all[i]].children, std::back_inserter(all));
  return all;
}

bool Rig::isUnder(NodeId id, NodeId top) const {
  while (id && id != top) id = bones[id].parent;
  return bool(id);
}

bool Rig::isUnderInFile(NodeId id, NodeId top) const {
  while (id && id != top) id = fileParents[id];
  return bool(id);
}

NodeId Rig::commonAncestor(NodeId a, NodeId b) const {
  while (a && !isUnder(b, a)) a = bones[a].parent;
  return a;
}

Chain Rig::between(NodeId top, NodeId bottom) const {
  Chain chain;
  for (; bottom && bottom != top; bottom = bones[bottom].parent) chain.push_back(bottom);
  std::ranges::reverse(chain);
  return chain;
}

Vec Rig::tipOf(NodeId id) const {
  const Bone& bone = bones[id];
  const bool hasMarker = bone.children.size() == 1 && !model.nodes[bone.children[0]].mesh;
  return hasMarker ? at(bone.children[0]) : 2.0 * bone.centre - at(id);
}

bool Rig::isCalled(NodeId id, std::initializer_list<std::string_view> wanted) const {
  const std::string lower = toLower(bareName(name(id)));
  return std::ranges::any_of(wanted, [&](std::string_view word) { return lower.find(word) != lower.npos; });
}

RigPose Rig::sample(const Clip& clip, double time) const {
  return compose(*this, poseAt(model, clip, static_cast<float>(time)));
}

void Rig::carry(RigPose& pose, NodeId top, const Placement& change, NodeId except) const {
  if (top == except) return;
  pose[top] = change * pose[top];
  for (const NodeId child : bones[top].children) carry(pose, child, change, except);
}

void Rig::turn(RigPose& pose, NodeId top, const Quat& rotation) const {
  const Vec pivot = pose[top].position;
  carry(pose, top, {pivot - rotation * pivot, rotation});
}

NodeId boneCalled(const Rig& rig, const std::string& name, const std::string& code, std::string_view who) {
  if (const NodeId id = BoneNames(rig.model).find(name)) return id;
  std::vector<std::string> known;
  for (const NodeId id : rig.fileOrder) {
    if (known.emplace_back(rig.name(id)) == name) return id;
  }
  throw Error(code, fmt::format("names the bone \"{}\", which {} does not have", name, who),
              didYouMean(name, known, "`smelt retarget --skeletons` lists the bones."));
}

}  // namespace smelt::rig
