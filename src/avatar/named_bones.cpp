// Finds a humanoid's bones by their names, and checks them against the skeleton.
//
// A name rarely settles a role alone: a Rigify character has a dozen bones called "thigh". So every bone whose name
// fits is a candidate, and the candidates for a limb are scored together, by how plain their names are, whether they
// move skin, whether they follow each other in the tree, and whether their proportions are a limb's. The trunk is then
// the column of bones from where the legs meet up to the head.
#include "avatar/named_bones.h"

#include "avatar/arms.h"

namespace smelt::rig {
namespace {

// The search for a limb is cubic in this.
constexpr size_t kCandidates = 8;
// The logarithm of the ratio of a limb's two bones, up to which it counts as natural.
constexpr double kNaturalRatio = 0.5;
// Of the longer: left and right limbs that differ by more in length are not a pair.
constexpr double kUnevenSides = 0.3;
// Of a leg's length: a bone farther than this from between the hip joints is a root, not the hips.
constexpr double kHipsReach = 0.6;
// Degrees between the trunk and the legs.
constexpr double kErect = 135;
// Bones whose quality is this near to the best belong to the same family of bones.
constexpr double kSameFamily = 0.35;
// Degrees. The halves of a split bone lie in one line.
constexpr double kHalvesInLine = 10;
// Of a bone's length: one that starts this near to its twin on the other side starts on the spine.
constexpr double kOnSpine = 0.15;
// What a limb loses if its first bone cannot be one. That is more than a last bone with a vague name adds.
constexpr double kNoLimbsTop = 1.5;
// Of the skin's extent on the bone below it: a head is no smaller, and a lock of hair or a jaw is.
constexpr double kHeadBulk = 0.7;

// How well a word fits the upper, the lower and the last bone of a limb.
std::array<double, 3> fitOf(Part part, Limb upper) {
  const bool isArm = upper == Limb::UpperArm;
  if (part == (isArm ? Part::UpperArm : Part::UpperLeg)) return {1, 0, 0};
  if (part == (isArm ? Part::LowerArm : Part::LowerLeg)) return {0, 1, 0};
  if (part == (isArm ? Part::Hand : Part::Foot)) return {0, 0, 1};
  if (part == (isArm ? Part::Shoulder : Part::Hip)) return {0.55, 0, 0};
  if (part == (isArm ? Part::Arm : Part::Leg)) return {0.75, 0.6, 0.3};
  return {0, 0, isArm && part == Part::Palm ? 0.5 : 0};
}

// The second half of a split bone repeats the name of the first.
bool repeatsParent(const Rig& rig, NodeId id) {
  const NodeId parent = rig.fileParents[id];
  if (!parent) return false;
  const BoneWords& own = rig.words[id];
  const BoneWords& above = rig.words[parent];
  return own.part == above.part && own.part != Part::Arm && own.part != Part::Leg && own.part != Part::None &&
         own.side == above.side && own.deforms == above.deforms && above.kind == BoneKind::Plain &&
         rig.at(id) != rig.at(parent);
}

// How much a node looks like a bone of the body, whichever that may be.
double qualityOf(const Rig& rig, NodeId id) {
  const BoneWords& words = rig.words[id];
  const Bone& bone = rig.bones[id];
  const double skin = bone.fleshed ? 0.5 : bone.carriesFlesh ? 0.3 : 0;
  return skin + 0.4 * words.deforms + 0.1 * bone.isJoint - 0.7 * (words.kind != BoneKind::Plain) - 0.1 * words.isCopy -
         0.1 * std::min(words.unknownWords, 3);
}

double scoreOf(const Rig& rig, Limb upper, size_t slot, NodeId id) {
  const double fit = fitOf(rig.words[id].part, upper)[slot];
  const bool isCalledOtherwise = fit == 0 && rig.words[id].part != Part::None;
  return fit + qualityOf(rig, id) - 0.6 * (repeatsParent(rig, id) + isCalledOtherwise);
}

double gapOf(const Rig& rig, NodeId a, NodeId b) { return glm::distance(rig.at(a), rig.at(b)); }

// The second half of an upper arm or a thigh, however well its length would suit the rest of the limb.
bool isSecondHalf(const Rig& rig, NodeId id, NodeId next) {
  const Part part = rig.words[id].part;
  return (part == Part::UpperArm || part == Part::UpperLeg) && repeatsParent(rig, id) &&
         degreesBetween(rig.at(id) - rig.at(rig.fileParents[id]), rig.at(next) - rig.at(id)) < kHalvesInLine;
}

// A "shoulder" or a "hip" that starts where its twin does only leads out to the limb.
bool startsOnSpine(const Rig& rig, NodeId id, NodeId next) {
  const NodeId parent = rig.fileParents[id];
  const BoneWords& own = rig.words[id];
  if (!parent || (own.part != Part::Shoulder && own.part != Part::Hip)) return false;
  return std::ranges::any_of(rig.model.nodes[parent].children, [&](NodeId twin) {
    return rig.words[twin].part == own.part && rig.words[twin].side != own.side &&
           gapOf(rig, twin, id) < kOnSpine * gapOf(rig, id, next);
  });
}

double extentOf(const Bone& bone) {
  if (bone.flesh.empty()) return 0;
  glm::vec3 low = bone.flesh[0].position;
  glm::vec3 high = low;
  for (const SkinPoint& point : bone.flesh) {
    low = glm::min(low, point.position);
    high = glm::max(high, point.position);
  }
  return glm::distance(low, high);
}

double lengthOfLimb(const Rig& rig, const LimbBones& limb) {
  return gapOf(rig, limb[0], limb[1]) + (limb[2] ? gapOf(rig, limb[1], limb[2]) : gapOf(rig, limb[0], limb[1]));
}

Vec middleOfPair(const Rig& rig, const RoleBones& bones, Limb limb) {
  return (rig.at(bones[roleOf(limb, 0)]) + rig.at(bones[roleOf(limb, 1)])) / 2.0;
}

class NameReader {
 public:
  explicit NameReader(const Rig& rig) : rig_(rig), depths_(rig.bones.size()) {
    ByNode<int> inSkeleton(rig.bones.size());
    for (const NodeId id : rig.fileOrder) {
      const NodeId parent = rig.fileParents[id];
      depths_[id] = parent ? depths_[parent] + 1 : 0;
      // A bone without weights is often left out of the skin.
      inSkeleton[id] = rig.bones[id].isJoint || (parent && inSkeleton[parent] && !rig.model.nodes[id].mesh);
      if (inSkeleton[id] && rig.words[id].part != Part::None && rig.words[id].kind < BoneKind::Marker)
        named_.push_back(id);
    }
  }

  NamedBones read() {
    readPair(Limb::UpperLeg);
    readPair(Limb::UpperArm);
    if (hasNamedLimbs(bones_)) readTrunk();
    // Names that put the head at the legs' end are those of another creature, or lies.
    if (const NodeId head = bones_[roleOf(Trunk::Head)];
        head && standsErect(rig_, bones_) &&
        glm::distance(rig_.at(head), middleOfPair(rig_, bones_, Limb::UpperLeg)) <
            glm::distance(rig_.at(head), middleOfPair(rig_, bones_, Limb::UpperArm)) / 2)
      return {};
    for (size_t side = 0; side < kSides; ++side) {
      if (bones_[roleOf(Limb::UpperLeg, side)]) readLeg(side);
      if (bones_[roleOf(Limb::UpperArm, side)]) readArm(side);
    }
    if (!hasNamedLimbs(bones_)) links_.clear();
    return {bones_, links_};
  }

 private:
  template <class Keep>
  Chain all(Keep&& keep) const {
    Chain found;
    std::ranges::copy_if(named_, std::back_inserter(found), [&](NodeId id) { return keep(id, rig_.words[id]); });
    return found;
  }

  NodeId best(const Chain& candidates) const {
    if (candidates.empty()) return {};
    return candidates[indexOfBest(candidates,
                                  [&](NodeId id) { return qualityOf(rig_, id) - 0.6 * repeatsParent(rig_, id); })];
  }

  void link(NodeId child, NodeId parent) {
    if (child && parent) links_.emplace_back(child, parent);
  }

  LimbBones bestLimb(Limb upper, size_t side) const {
    // Several palms are the metacarpals of a hand that has no bone of its own.
    const size_t palms =
        all([&](NodeId, const BoneWords& it) { return it.part == Part::Palm && it.side == side; }).size();
    std::array<Chain, 3> candidates;
    for (size_t slot = 0; slot < 3; ++slot) {
      candidates[slot] = all([&](NodeId, const BoneWords& it) {
        return it.side == side && fitOf(it.part, upper)[slot] > 0 && (it.part != Part::Palm || palms == 1);
      });
      std::ranges::stable_sort(candidates[slot], std::greater(),
                               [&](NodeId id) { return scoreOf(rig_, upper, slot, id); });
      candidates[slot].resize(std::min(candidates[slot].size(), kCandidates));
    }
    // A bone may have a name that is misspelt or unknown, if it carries one that has not.
    for (const auto& [slot, below] : {std::pair<size_t, size_t>{1, 2}, {0, 1}}) {
      for (const NodeId id : Chain(candidates[below])) {
        NodeId parent = rig_.fileParents[id];
        while (parent && rig_.words[parent].isCopy && rig_.fileParents[parent]) parent = rig_.fileParents[parent];
        if (parent && rig_.words[parent].part == Part::None && rig_.words[parent].kind == BoneKind::Plain &&
            rig_.words[parent].side == side)
          candidates[slot].push_back(parent);
      }
    }
    // So may the last, if fingers or toes hang from it. Some call an ankle the heel.
    for (const NodeId digit : all([&](NodeId, const BoneWords& it) {
           return it.side == side && (upper == Limb::UpperArm ? it.part >= Part::Thumb : it.part == Part::Toes);
         })) {
      const NodeId parent = rig_.fileParents[digit];
      if (parent && rig_.words[parent].part == Part::None && rig_.bones[parent].fleshed &&
          holds(candidates[1], rig_.fileParents[parent]) && !holds(candidates[2], parent))
        candidates[2].push_back(parent);
    }
    candidates[2].emplace_back();
    LimbBones found;
    double most = 1;
    for (const NodeId first : candidates[0]) {
      for (const NodeId second : candidates[1]) {
        for (const NodeId third : candidates[2]) {
          const double score = scoreLimb(rig_, upper, {first, second, third});
          if (score <= most) continue;
          most = score;
          found = {first, second, third};
        }
      }
    }
    return found;
  }

  void readPair(Limb upper) {
    const std::array limbs{bestLimb(upper, 0), bestLimb(upper, 1)};
    if (!limbs[0][0] || !limbs[1][0] || rig_.isUnderInFile(limbs[0][0], limbs[1][0]) ||
        rig_.isUnderInFile(limbs[1][0], limbs[0][0]))
      return;
    const double left = gapOf(rig_, limbs[0][0], limbs[0][1]);
    const double right = gapOf(rig_, limbs[1][0], limbs[1][1]);
    if (std::abs(left - right) > kUnevenSides * std::max(left, right)) return;
    for (size_t side = 0; side < kSides; ++side) std::ranges::copy(limbs[side], &bones_[roleOf(upper, side)]);
  }

  bool isInLimb(NodeId id) const {
    return std::ranges::any_of(std::array{Limb::UpperArm, Limb::UpperLeg}, [&](Limb limb) {
      return rig_.isUnderInFile(id, bones_[roleOf(limb, 0)]) || rig_.isUnderInFile(id, bones_[roleOf(limb, 1)]);
    });
  }

  // Where the limbs are marked as deforming, the bones that are not marked are controls.
  Chain central(std::initializer_list<Part> parts) const {
    const bool deforms = rig_.words[bones_[roleOf(Limb::UpperLeg, 0)]].deforms;
    return all([&](NodeId id, const BoneWords& it) {
      return std::ranges::count(parts, it.part) > 0 && !it.side && it.kind != BoneKind::Control &&
             (it.deforms || !deforms) && !isInLimb(id);
    });
  }

  Chain ancestry(NodeId id) const {
    Chain chain;
    for (; id; id = rig_.fileParents[id]) chain.push_back(id);
    std::ranges::reverse(chain);
    return chain;
  }

  // From the top of the file's tree to the head.
  Chain column() const {
    Chain vertebrae = central({Part::Spine, Part::Neck});
    const double finest = vertebrae.empty() ? 0 : qualityOf(rig_, best(vertebrae));
    std::erase_if(vertebrae, [&](NodeId id) { return qualityOf(rig_, id) < finest - kSameFamily; });
    const NodeId head = best(central({Part::Head}));
    // Rigify hangs the neck from a control, apart from the spine.
    Chain neck;
    for (const NodeId id : ancestry(head)) {
      if (holds(vertebrae, id)) neck.push_back(id);
    }
    const auto isSpine = [&](NodeId id) { return rig_.words[id].part == Part::Spine; };
    const bool isApart = std::ranges::none_of(neck, isSpine) && std::ranges::any_of(vertebrae, isSpine);
    if (head && (vertebrae.empty() || (!neck.empty() && !isApart))) return ancestry(head);
    if (vertebrae.empty()) return {};
    std::erase_if(vertebrae, [&](NodeId id) { return holds(neck, id); });
    const Vec hips = middleOfPair(rig_, bones_, Limb::UpperLeg);
    const NodeId top = vertebrae[indexOfBest(
        vertebrae, [&](NodeId id) { return std::pair(depths_[id], glm::distance(rig_.at(id), hips)); })];
    Chain chain = ancestry(top);
    // A bone that only hangs beside the column, such as a belly's, is not its top.
    if (!neck.empty() && !rig_.words[top].deforms && rig_.isUnderInFile(head, rig_.fileParents[top]))
      return ancestry(head);
    if (head && !holds(chain, head)) {
      std::ranges::copy(neck, std::back_inserter(chain));
      chain.push_back(head);
    }
    if (const NodeId skull = head ? NodeId() : unnamedHeadOn(top)) chain.push_back(skull);
    return chain;
  }

  // Rigify numbers its spine on into the head, which is then `top`. Elsewhere the head may have a name of its own.
  NodeId unnamedHeadOn(NodeId top) const {
    const bool isBelowHead =
        rig_.words[top].part == Part::Neck || rig_.isUnderInFile(bones_[roleOf(Limb::UpperArm, 0)], top);
    NodeId bulkiest;
    double most = isBelowHead ? 0 : kHeadBulk * extentOf(rig_.bones[top]);
    for (const NodeId child : rig_.model.nodes[top].children) {
      if (rig_.words[child].side || isInLimb(child) || rig_.words[child].kind != BoneKind::Plain) continue;
      const double extent = extentOf(rig_.bones[child]);
      if (extent <= most || rig_.words[child].part == Part::Jaw) continue;
      bulkiest = child;
      most = extent;
    }
    return bulkiest;
  }

  // The last bone of the column that has both of the pair below it in the file, or its size.
  size_t hubOf(const Chain& chain, Limb limb) const {
    for (size_t i = chain.size(); i-- > 0;) {
      if (rig_.isUnderInFile(bones_[roleOf(limb, 0)], chain[i]) &&
          rig_.isUnderInFile(bones_[roleOf(limb, 1)], chain[i]))
        return i;
    }
    return chain.size();
  }

  size_t hipsOf(const Chain& chain) const {
    const LimbBones leg = limbOf(bones_, Limb::UpperLeg, 0);
    const auto gap = [&](NodeId id) {
      return glm::distance(rig_.at(id), middleOfPair(rig_, bones_, Limb::UpperLeg)) / lengthOfLimb(rig_, leg);
    };
    const auto fits = [&](NodeId id) {
      return gap(id) < kHipsReach && (rig_.words[id].deforms || !rig_.words[leg[0]].deforms);
    };
    size_t hub = hubOf(chain, Limb::UpperLeg);
    if (hub < chain.size() && fits(chain[hub])) {
      // The Biped rigs of 3ds Max hang the legs from the first spine bone.
      if (hub > 0 && rig_.words[chain[hub]].part == Part::Spine && rig_.words[chain[hub - 1]].part == Part::Hips) --hub;
      return hub;
    }
    hub = indexOfBest(chain, [&](NodeId id) {
      return fits(id) && rig_.bones[id].isJoint ? 0.3 * (rig_.words[id].part == Part::Hips) - gap(id) : -kFar;
    });
    return fits(chain[hub]) ? hub : chain.size();
  }

  // The last bone of the spine, in a column that runs from the hips to just below the head.
  size_t chestOf(const Chain& chain) const {
    const auto isNeck = [&](NodeId id) { return rig_.words[id].part == Part::Neck; };
    const size_t last = static_cast<size_t>(std::find_if(chain.begin() + 1, chain.end(), isNeck) - chain.begin()) - 1;
    if (const size_t hub = hubOf(chain, Limb::UpperArm); hub > 0 && hub < chain.size()) return std::min(hub, last);
    const Vec shoulders = middleOfPair(rig_, bones_, Limb::UpperArm);
    const Vec up = shoulders - middleOfPair(rig_, bones_, Limb::UpperLeg);
    size_t chest = last;
    while (chest > 0 && glm::dot(rig_.at(chain[chest]) - shoulders, up) > 0) --chest;
    return chest;
  }

  void giveSpine(Chain spine) {
    // The CAT rigs of 3ds Max may call the chest a pelvis too.
    const NodeId chest = spine.size() > 1 && rig_.words[spine[0]].part == Part::Spine ? spine.back() : NodeId();
    std::erase_if(spine, [&](NodeId id) {
      return (rig_.words[id].part == Part::Hips && id != chest) || rig_.words[id].kind == BoneKind::Control;
    });
    if (spine.size() > 3 && rig_.isUnderInFile(bones_[roleOf(Limb::UpperLeg, 0)], spine[0])) spine.erase(spine.begin());
    if (spine.size() > 3) {
      const std::vector<double> arcs = arcLengths(rig_.bind, spine);
      const size_t middle = indexOfBest(arcs, [&](double arc) { return -std::abs(arc - arcs.back() / 2); });
      spine = {spine.front(), spine[std::clamp<size_t>(middle, 1, spine.size() - 2)], spine.back()};
    }
    std::ranges::copy(spine, &bones_[roleOf(Trunk::Spine)]);
  }

  void readTrunk() {
    Chain chain = column();
    const size_t hips = chain.empty() ? 0 : hipsOf(chain);
    if (hips + 1 >= chain.size()) return;
    chain.erase(chain.begin(), chain.begin() + static_cast<ptrdiff_t>(hips));
    const NodeId head = chain.back();
    if (rig_.words[head].part != Part::Head && chestOf(chain) + 1 == chain.size()) return;
    for (size_t i = 1; i < chain.size(); ++i) link(chain[i], chain[i - 1]);
    chain.pop_back();
    const auto chest = chain.begin() + static_cast<ptrdiff_t>(chestOf(chain));
    bones_[roleOf(Trunk::Hips)] = chain[0];
    giveSpine({chain.begin() + 1, chest + 1});
    const auto neck =
        std::find_if(chest + 1, chain.end(), [&](NodeId id) { return rig_.words[id].part == Part::Neck; });
    if (chest + 1 != chain.end()) bones_[roleOf(Trunk::Neck)] = neck != chain.end() ? *neck : chest[1];
    bones_[roleOf(Trunk::Head)] = head;
    chest_ = *chest;
    column_ = chain;

    const auto inHead = [&](Part part, std::optional<uint8_t> side) {
      return best(all([&](NodeId id, const BoneWords& it) {
        return it.part == part && it.side == side && it.kind == BoneKind::Plain && rig_.isUnderInFile(id, head);
      }));
    };
    bones_[roleOf(Trunk::Jaw)] = inHead(Part::Jaw, {});
    for (uint8_t side = 0; side < kSides; ++side) bones_[roleOf(Limb::Eye, side)] = inHead(Part::Eye, side);
  }

  // Where a limb leaves the trunk: at the bone that the file says, unless that is off the column.
  void hangFromTrunk(NodeId top, NodeId usual) {
    NodeId above = top;
    while (above && !holds(column_, above)) above = rig_.fileParents[above];
    const bool isArmOnHips = above && above == column_[0] && usual != above;
    link(top, above && !isArmOnHips ? above : usual);
  }

  void readLeg(size_t side) {
    const LimbBones leg = limbOf(bones_, Limb::UpperLeg, side);
    hangFromTrunk(leg[0], bones_[roleOf(Trunk::Hips)]);
    link(leg[1], leg[0]);
    link(leg[2], leg[1]);
    if (!leg[2]) return;
    Chain toes = all([&](NodeId id, const BoneWords& it) {
      return it.part == Part::Toes && it.side == side && it.kind == BoneKind::Plain &&
             !rig_.isUnderInFile(leg[2], id) &&
             (rig_.isUnderInFile(id, leg[2]) ||
              (rig_.bones[id].fleshed && gapOf(rig_, id, leg[2]) < gapOf(rig_, leg[1], leg[2])));
    });
    link(bones_[roleOf(Limb::Toes, side)] = best(toes), leg[2]);
  }

  NodeId shoulderOf(size_t side, NodeId upper) const {
    Chain found = all([&](NodeId id, const BoneWords& it) {
      if ((it.part != Part::Collar && it.part != Part::Shoulder) || it.side != side || rig_.isUnderInFile(id, upper))
        return false;
      return rig_.words[upper].deforms ? it.deforms : rig_.isUnderInFile(upper, id);
    });
    if (std::ranges::any_of(found, [&](NodeId id) { return rig_.words[id].part == Part::Collar; }))
      std::erase_if(found, [&](NodeId id) { return rig_.words[id].part != Part::Collar; });
    if (!found.empty()) return best(found);
    const NodeId parent = rig_.fileParents[upper];
    const bool isOwn = parent && !rig_.isUnderInFile(bones_[roleOf(Limb::UpperArm, 1 - side)], parent);
    return isOwn && rig_.bones[parent].fleshed && rig_.words[parent].kind == BoneKind::Plain && !holds(column_, parent)
               ? parent
               : NodeId();
  }

  void readArm(size_t side) {
    const LimbBones arm = limbOf(bones_, Limb::UpperArm, side);
    const NodeId shoulder = bones_[roleOf(Limb::Shoulder, side)] = shoulderOf(side, arm[0]);
    hangFromTrunk(shoulder ? shoulder : arm[0], chest_);
    link(arm[0], shoulder);
    link(arm[1], arm[0]);
    link(arm[2], arm[1]);
    for (size_t finger = 0; finger < kFingers; ++finger) {
      const Chain chain = fingerOf(side, finger, arm);
      std::ranges::copy(chain, &bones_[fingerRole(side, finger, 0)]);
      for (size_t i = 0; i < chain.size() && arm[2]; ++i) link(chain[i], i == 0 ? arm[2] : chain[i - 1]);
    }
  }

  Chain fingerOf(size_t side, size_t finger, const LimbBones& arm) const {
    const NodeId wrist = arm[2] ? arm[2] : arm[1];
    Chain chain = all([&](NodeId id, const BoneWords& it) {
      const bool isNear =
          it.side == side && rig_.bones[id].fleshed && gapOf(rig_, id, wrist) < lengthOfLimb(rig_, arm) / 2;
      return static_cast<size_t>(it.part) == static_cast<size_t>(Part::Thumb) + finger && it.kind == BoneKind::Plain &&
             it.deforms == rig_.words[wrist].deforms && (finger == 0 || !it.isMetacarpal) &&
             !rig_.isUnderInFile(wrist, id) && (rig_.isUnderInFile(id, wrist) || isNear);
    });
    // Correctives have the finger's name with more words to it.
    const auto strangeness = [&](NodeId id) { return rig_.words[id].unknownWords; };
    const int plainest = chain.empty() ? 0 : strangeness(std::ranges::min(chain, {}, strangeness));
    if (chain.size() > kPhalanges) std::erase_if(chain, [&](NodeId id) { return strangeness(id) > plainest; });
    std::ranges::stable_sort(chain, {}, [&](NodeId id) { return std::pair(depths_[id], rig_.words[id].numbers); });
    // A bone that starts where the hand does only leads to the finger.
    const bool startsInPalm = chain.size() > 1 && gapOf(rig_, chain[0], wrist) < 0.05 * gapOf(rig_, chain[1], wrist);
    const bool endsInBone = chain.size() > kPhalanges && (!rig_.hasFlesh || rig_.bones[chain[kPhalanges]].fleshed);
    if ((startsInPalm && chain.size() > kPhalanges) ||
        (finger > 0 && endsInBone && startsWithMetacarpal(rig_, chain, wrist)))
      chain.erase(chain.begin());
    chain.resize(std::min(chain.size(), kPhalanges));
    return chain;
  }

  const Rig& rig_;
  ByNode<int> depths_;
  Chain named_;  // the bones whose names speak of a part of the body, parents first
  RoleBones bones_;
  std::vector<std::pair<NodeId, NodeId>> links_;
  Chain column_;  // from the hips to below the head
  NodeId chest_;
};

}  // namespace

double scoreLimb(const Rig& rig, Limb upper, const LimbBones& limb) {
  if (!limb[0] || !limb[1]) return -kFar;
  double score = scoreOf(rig, upper, 0, limb[0]) -
                 kNoLimbsTop * (isSecondHalf(rig, limb[0], limb[1]) || startsOnSpine(rig, limb[0], limb[1]));
  for (size_t slot = 1; slot < 3 && limb[slot]; ++slot) {
    if (rig.isUnderInFile(limb[0], limb[slot]) || rig.isUnderInFile(limb[slot - 1], limb[slot])) return -kFar;
    if (gapOf(rig, limb[slot], limb[slot - 1]) == 0) return -kFar;
    score += scoreOf(rig, upper, slot, limb[slot]) + 0.4 * rig.isUnderInFile(limb[slot], limb[slot - 1]);
  }
  if (!limb[2]) return score;
  const double ratio = std::abs(std::log(gapOf(rig, limb[0], limb[1]) / gapOf(rig, limb[1], limb[2])));
  return score - 0.1 * ratio - 1.5 * std::max(0.0, ratio - kNaturalRatio);
}

NamedBones readNamedBones(const Rig& rig) { return NameReader(rig).read(); }

void linkNamedBones(Rig& rig, const NamedBones& named) {
  const auto restore = [&](NodeId from, NodeId to) {
    for (NodeId id = from; id != to; id = rig.fileParents[id]) rig.bones[id].parent = rig.fileParents[id];
  };
  if (const NodeId hips = named.bones[roleOf(Trunk::Hips)]) restore(hips, {});
  for (const NodeId id : named.bones) {
    if (id) rig.bones[id].isJoint = true;
  }
  for (const auto& [child, parent] : named.links) {
    Chain before;
    for (NodeId id = child; id; id = rig.fileParents[id]) before.push_back(rig.bones[id].parent);
    if (rig.isUnderInFile(child, parent)) {
      restore(child, parent);
    } else if (!rig.isUnder(child, parent)) {
      // It goes on from the last segment of a split bone.
      NodeId last = parent;
      for (const NodeId id : rig.fileOrder) {
        if (rig.fileParents[id] == last && repeatsParent(rig, id) && rig.words[id].part >= Part::UpperArm &&
            id != child)
          last = id;
      }
      rig.bones[child].parent = last;
    }
    // Names that contradict the tree must not tie it into a loop.
    NodeId above = child;
    for (size_t steps = 0; above && steps <= rig.bones.size(); ++steps) above = rig.bones[above].parent;
    NodeId id = child;
    for (size_t i = 0; above && id; id = rig.fileParents[id]) rig.bones[id].parent = before[i++];
  }
}

bool standsErect(const Rig& rig, const RoleBones& bones) {
  const Vec hips = middleOfPair(rig, bones, Limb::UpperLeg);
  return degreesBetween(middleOfPair(rig, bones, Limb::UpperArm) - hips,
                        middleOfPair(rig, bones, Limb::LowerLeg) - hips) > kErect;
}

}  // namespace smelt::rig
