// Recovers a rig's anatomy where its file's hierarchy differs from it. Rigs for animators often hang a foot or a whole
// limb from a control bone, and the classifier needs it under the bone that it really continues. Each such loose part
// is given the parent whose skin is nearest to it. Only the Rig changes: the model's nodes keep their parents.
#include "avatar/reattach.h"

#include <ranges>

namespace smelt::rig {
namespace {

// Of the body's size. A part farther than this from all skin is a prop, not a limb.
constexpr double kTouching = 0.12;
constexpr double kAsNear = 1.5;
// Of the height of the bone above it. A foot or a paw starts below this, and a knee or a hock above.
constexpr double kFootLevel = 0.3;
// Of the body's size: a lower joint is no knee, whatever is above it.
constexpr double kLowestKnee = 0.08;
// Of the body's size: a joint this near to a shin's skin is inside it.
constexpr double kInside = 0.05;
// Of a forearm's length: fingers are no longer than the first, and start in one point if within the second.
constexpr double kLongestFinger = 1.2;
constexpr double kOnePoint = 0.02;
// Enough vertices of a bone to tell which bone is nearest.
constexpr size_t kSamples = 64;
// Attaching costs parts times bones. A file with more parts is scenery or debris, and keeps its hierarchy.
constexpr size_t kMaxParts = 256;

struct LoosePart {
  NodeId top;
  Chain bones;  // fleshed
  double volume = 0;
  NodeId nearest;  // of the bones attached so far
  double distance = kFar;
  Vec anchor{0};  // where it joins the body
};

double distanceTo(const Bone& bone, const Vec& point) {
  double distance = kFar;
  for (size_t i = 0; i < bone.flesh.size(); i += bone.flesh.size() / kSamples + 1)
    distance = std::min(distance, glm::distance(Vec(bone.flesh[i].position), point));
  return distance;
}

double lowestOf(const Bone& bone) {
  double lowest = kFar;
  for (const SkinPoint& point : bone.flesh) lowest = std::min<double>(lowest, point.position.y);
  return lowest;
}

std::vector<LoosePart> partsOf(const Rig& rig, double ground) {
  ByNode<NodeId> above(rig.bones.size());  // the nearest fleshed ancestor
  ByNode<int> branches(rig.bones.size());
  for (const NodeId id : rig.fileOrder) {
    if (const NodeId parent = rig.fileParents[id]) above[id] = rig.bones[parent].fleshed ? parent : above[parent];
    if (rig.bones[id].fleshed && above[id]) ++branches[above[id]];
  }

  std::vector<LoosePart> parts;
  ByNode<size_t> partOf(rig.bones.size());
  for (const NodeId id : rig.fileOrder) {
    const Bone& bone = rig.bones[id];
    if (!bone.fleshed) continue;
    const bool isFootOnTrunk =
        above[id] && branches[above[id]] > 2 && rig.at(above[id]).y > ground + kLowestKnee * rig.size &&
        std::max(rig.at(id).y, bone.centre.y) < glm::mix(ground, rig.at(above[id]).y, kFootLevel);
    partOf[id] = above[id] && !isFootOnTrunk ? partOf[above[id]] : parts.size();
    if (partOf[id] == parts.size()) {
      // Vertices that an artist forgot to weight hang from their mesh's own node, which is at the origin.
      const bool isStray = !bone.flesh.empty() && rig.model.nodes[id].children.empty() &&
                           distanceTo(bone, rig.at(id)) > kTouching * rig.size;
      parts.push_back({.top = id, .anchor = isStray ? Vec(bone.flesh[0].position) : rig.at(id)});
    }
    parts[partOf[id]].bones.push_back(id);
    parts[partOf[id]].volume += bone.volume;
  }
  return parts;
}

// Parts that meet in an unweighted joint inside the body, such as a thigh whose twist bones hold all its skin, are
// already jointed. A control that carries a part from afar is not.
bool hangsInBody(const Rig& rig, const LoosePart& part, NodeId trunk, double ground) {
  const NodeId shared = rig.commonAncestor(part.top, trunk);
  if (!shared || !rig.bones[shared].isJoint || rig.bones[shared].fleshed) return false;
  const auto isLow = [&](NodeId id, NodeId above) {
    return rig.at(id).y < glm::mix(ground, rig.at(above).y, kFootLevel);
  };
  const NodeId parent = rig.bones[part.top].parent;
  if (isLow(shared, trunk) || (parent == shared && isLow(part.top, shared)) ||
      glm::distance(rig.at(shared), rig.at(trunk)) > kTouching * rig.size)
    return false;
  return std::ranges::all_of(rig.between(shared, parent), [&](NodeId id) {
    return std::ranges::any_of(rig.bones,
                               [&](const Bone& bone) { return distanceTo(bone, rig.at(id)) < kTouching * rig.size; });
  });
}

// A weapon that was left at the origin lies at the feet, but is far larger than one, and no names make it part of a
// leg.
bool liesAtFeet(const Rig& rig, const LoosePart& part, double ground) {
  const NodeId hip = rig.named[roleOf(Limb::UpperLeg, 0)];
  if (!hip || std::ranges::any_of(rig.named, [&](NodeId id) { return id && rig.isUnderInFile(id, part.top); }))
    return false;
  const double leg = rig.at(hip).y - ground;
  const bool isOnLeg =
      rig.isUnder(part.nearest, hip) || rig.isUnder(part.nearest, rig.named[roleOf(Limb::UpperLeg, 1)]);
  return isOnLeg && std::ranges::any_of(part.bones, [&](NodeId id) {
           return std::ranges::any_of(rig.bones[id].flesh, [&](const SkinPoint& point) {
             return glm::distance(Vec(point.position), part.anchor) > leg;
           });
         });
}

void joinParts(Rig& rig, double ground) {
  std::vector<LoosePart> loose = partsOf(rig, ground);
  if (loose.size() > kMaxParts) return;
  size_t next = indexOfBest(loose, &LoosePart::volume);
  // The part that holds the others in the file stays their holder, however small.
  for (size_t i = loose.size(); i-- > 0;) {
    if (rig.isUnder(loose[next].top, loose[i].top)) next = i;
  }
  const NodeId trunk = loose[next].top;
  Chain moved;
  while (true) {
    const LoosePart joined = std::move(loose[next]);
    loose.erase(loose.begin() + static_cast<ptrdiff_t>(next));
    for (LoosePart& part : loose) {
      for (const NodeId id : joined.bones) {
        const double distance = distanceTo(rig.bones[id], part.anchor);
        if (distance >= part.distance || rig.isUnder(id, part.top)) continue;
        part.distance = distance;
        part.nearest = id;
      }
    }
    next = indexOfBest(loose, [](const LoosePart& part) { return -part.distance; });
    if (loose.empty() || loose[next].distance > kTouching * rig.size) return;
    const LoosePart& part = loose[next];
    if (hangsInBody(rig, part, trunk, ground) || rig.isUnder(part.nearest, part.top) || liesAtFeet(rig, part, ground))
      continue;
    NodeId holder = part.nearest;
    // Twins share a holder that is about as near to both, whatever the vertices' scatter says.
    for (const NodeId other : moved) {
      if (std::abs(rig.at(other).y - rig.at(part.top).y) < 1e-3 * rig.size && !rig.isUnder(other, part.top) &&
          distanceTo(rig.bones[rig.bones[other].parent], part.anchor) < kAsNear * part.distance)
        holder = rig.bones[other].parent;
    }
    rig.bones[part.top].parent = holder;
    moved.push_back(part.top);
  }
}

// Where a shin holds the foot's skin too, the ankle is the marker or the IK target at its lower end.
void adoptBareAnkles(Rig& rig, double ground) {
  ByNode<int> fleshBelow(rig.bones.size());
  for (const NodeId id : rig.fileOrder) {
    for (NodeId above = rig.bones[id].parent; rig.bones[id].fleshed && above && !fleshBelow[above]++;)
      above = rig.bones[above].parent;
  }
  for (const NodeId shin : rig.fileOrder) {
    const Bone& bone = rig.bones[shin];
    const double height = rig.at(shin).y - ground;
    if (fleshBelow[shin] || !bone.parent || lowestOf(bone) > ground + kInside * rig.size ||
        height < std::max(kLowestKnee * rig.size, kFootLevel * (rig.at(bone.parent).y - ground)))
      continue;
    const auto gapOf = [&](NodeId id) {
      const Bone& other = rig.bones[id];
      const bool isFree = (other.isJoint || other.parent == shin) && !other.fleshed && !fleshBelow[id];
      if (!isFree || rig.at(id).y > ground + kFootLevel * height) return kFar;
      return other.parent == shin ? 0 : distanceTo(bone, rig.at(id));
    };
    const NodeId ankle = std::ranges::min(rig.fileOrder, {}, gapOf);
    if (gapOf(ankle) > kInside * rig.size) continue;
    rig.bones[ankle].parent = shin;
    rig.bones[ankle].fleshed = true;
  }
}

// Some rigs have no hand bone, and start each finger at the wrist. The straightest then stands in for it.
void gatherFingers(Rig& rig) {
  ByNode<double> reach(rig.bones.size());
  for (const NodeId id : rig.fileOrder | std::views::reverse) {
    if (const NodeId parent = rig.fileParents[id])
      reach[parent] = std::max(reach[parent], reach[id] + glm::distance(rig.at(id), rig.at(parent)));
  }
  for (const NodeId arm : rig.fileOrder) {
    Chain fingers = rig.model.nodes[arm].children;
    std::erase_if(fingers, [&](NodeId id) { return reach[id] == 0 || rig.bones[id].parent != arm; });
    if (fingers.size() < 3 || !rig.bones[arm].fleshed) continue;
    const Vec forearm = rig.at(fingers[0]) - rig.at(arm);
    if (std::ranges::any_of(fingers, [&](NodeId id) {
          return reach[id] > kLongestFinger * glm::length(forearm) ||
                 glm::distance(rig.at(id), rig.at(fingers[0])) > kOnePoint * glm::length(forearm);
        }))
      continue;
    const NodeId hand = fingers[indexOfBest(fingers, [&](NodeId id) {
      return -degreesBetween(forearm, rig.at(rig.model.nodes[id].children[0]) - rig.at(id));
    })];
    // A short finger has no bone to spare.
    if (rig.words[hand].part >= Part::Thumb && rig.model.nodes[rig.model.nodes[hand].children[0]].children.empty())
      continue;
    for (const NodeId id : fingers) rig.bones[id].parent = id == hand ? arm : hand;
  }
}

}  // namespace

void reattachLooseParts(Rig& rig) {
  double ground = kFar;
  for (const Bone& bone : rig.bones) ground = std::min(ground, lowestOf(bone));
  joinParts(rig, ground);
  adoptBareAnkles(rig, ground);
  gatherFingers(rig);
}

}  // namespace smelt::rig
