// Gives a biped's bones the roles of Unity's and VRM's humanoid.
//
// There are two readings of each pair of limbs: that of the names (named_bones.cpp) and that of the shape (body.cpp and
// arms.cpp). Both are scored alike, and the better is taken. The trunk follows the names if both pairs did. Otherwise
// the hips are where legs and arms meet in the tree, the spine is the chain from there to the arms, and the neck and
// head are the unpaired chain that rises highest above them (head.cpp). confidence.cpp then checks the whole.
#include <fmt/core.h>

#include "avatar/arms.h"
#include "avatar/avatar.h"
#include "avatar/confidence.h"
#include "avatar/head.h"
#include "avatar/named_bones.h"
#include "platform/error.h"

namespace smelt::rig {
namespace {

// What being the shape's own choice adds to a limb's score. That decides among vague names such as "leg_2", and is less
// than one plain name is worth.
constexpr double kShapeVote = 0.4;
// Of a leg's length. Feet that point this far backwards show that the names of the sides are swapped.
constexpr double kFeetBackwards = 0.02;
// Degrees between the line of the shoulders and that of the hips. No pose twists a trunk as far.
constexpr double kCrossed = 150;

[[noreturn]] void refuse(const std::string& cause) {
  throw Error("avatar.not-humanoid", "is no humanoid: " + cause,
              "If it is one, write its .avatar.json by hand, or take Unity's map with --meta.");
}

// The Biped rigs of 3ds Max hang the legs from the first spine bone, with the pelvis between them above it.
NodeId hipsOf(const Rig& rig, const Body& body, NodeId armHub) {
  const NodeId hub = rig.commonAncestor(body.hips, armHub);
  if (!hub) refuse("its arms and its legs hang from different roots");
  const NodeId parent = rig.bones[hub].parent;
  const Vec between = (rig.at(body.legs[0].hip()) + rig.at(body.legs[1].hip())) / 2.0;
  const bool isPelvis = parent && rig.bones[parent].isJoint &&
                        glm::distance(rig.at(parent), between) < 0.3 * glm::distance(rig.at(hub), between);
  return isPelvis ? parent : hub;
}

Chain pathToHead(const Rig& rig, const Body& body, NodeId armHub) {
  Chain best;
  double bestHeight = 0;
  for (const NodeId child : centralChildren(rig, body, armHub)) {
    Chain path = centralPath(rig, body, child);
    path.resize(headIndex(rig, body, path) + 1);
    const auto heightOf = [&](const Vec& point) {
      const Vec offset = body.inStance(point - rig.at(armHub));
      return offset.y + 0.5 * std::min(offset.z, 0.0) - std::abs(offset.x);
    };
    // Long hair draws the centre of a head's flesh down its back.
    const double height = std::max(heightOf(rig.bones[path.back()].centre), heightOf(rig.at(path.back()))) +
                          std::cbrt(rig.bones[child].volumeBelow);
    if (height <= bestHeight) continue;
    best = path;
    bestHeight = height;
  }
  return best;
}

void classifyTrunk(const Rig& rig, const Body& body, const LimbPair& arms, Avatar& avatar) {
  const auto give = [&](Trunk role, NodeId id) { avatar.bones[roleOf(role)] = id; };
  give(Trunk::Hips, hipsOf(rig, body, arms.hub));
  Chain spine = rig.between(avatar[Trunk::Hips], arms.hub);
  std::erase(spine, body.hips);
  Chain neck = pathToHead(rig, body, arms.hub);
  // The Biped rigs of 3ds Max hang the arms from the neck bone.
  if (neck.size() == 1 && spine.size() > 1 &&
      body.inStance(rig.at(arms.tops[0]) - rig.at(arms.hub)).y < 1e-3 * rig.size && avatar.at(Limb::Shoulder, 0)) {
    neck.insert(neck.begin(), spine.back());
    spine.pop_back();
  }
  if (spine.size() > 3) {
    const std::vector<double> arcs = arcLengths(rig.bind, spine);
    const size_t middle = indexOfBest(arcs, [&](double arc) { return -std::abs(arc - arcs.back() / 2); });
    spine = {spine.front(), spine[std::clamp<size_t>(middle, 1, spine.size() - 2)], spine.back()};
  }
  for (size_t i = 0; i < spine.size(); ++i) avatar.bones[roleOf(Trunk::Spine) + i] = spine[i];
  if (neck.empty()) return;
  give(Trunk::Head, neck.back());
  if (neck.size() > 1)
    give(Trunk::Neck, neck[neck.size() > 2 && glm::distance(rig.at(neck[0]), rig.at(arms.hub)) < 1e-3 * rig.size]);
  give(Trunk::Jaw, jawOf(rig, body, neck.back()));
}

// Eyes are the pair of single bones in the front of the head, with their joints inside their flesh.
void classifyEyes(const Rig& rig, const Body& body, Avatar& avatar) {
  const NodeId head = avatar[Trunk::Head];
  std::vector<LimbPair> found;
  for (const LimbPair& pair : body.pairs) {
    if (!head || !rig.isUnder(pair.hub, head) || rig.bones[pair.tops[0]].bonesBelow > 1 ||
        rig.isCalled(pair.tops[0], {"brow", "lid", "lash", "hair"}))
      continue;
    const Vec offset = body.inStance(rig.bones[pair.tops[0]].centre - rig.at(head));
    if (offset.y > 0 && offset.z > 0.8 * std::abs(offset.x)) found.push_back(pair);
  }
  if (found.size() > 1)
    std::erase_if(found, [&](const LimbPair& pair) { return !rig.isCalled(pair.tops[0], {"eye"}); });
  for (size_t side = 0; side < kSides && !found.empty(); ++side)
    avatar.bones[roleOf(Limb::Eye, side)] = found[0].tops[side];
}

void swapSides(RoleBones& bones) {
  std::swap_ranges(&bones[roleOf(Limb::Eye, 0)], &bones[roleOf(Limb::Eye, 1)], &bones[roleOf(Limb::Eye, 1)]);
  std::swap_ranges(&bones[fingerRole(0, 0, 0)], &bones[fingerRole(1, 0, 0)], &bones[fingerRole(1, 0, 0)]);
}

// Some riggers name the sides as they see them on the screen. The feet tell, if the body stands straight.
bool hasSidesSwapped(const Rig& rig, const RoleBones& bones) {
  const auto at = [&](Limb limb, size_t side) { return rig.at(bones[roleOf(limb, side)]); };
  if (!bones[roleOf(Limb::UpperLeg, 0)]) return false;
  const Vec left = unit(at(Limb::UpperLeg, 0) - at(Limb::UpperLeg, 1));
  double ahead = 0;
  for (size_t side = 0; side < kSides; ++side) {
    const NodeId foot = bones[roleOf(Limb::Foot, side)];
    const NodeId toes = bones[roleOf(Limb::Toes, side)];
    if (!foot) return false;
    const Vec leg = at(Limb::UpperLeg, side) - rig.at(foot);
    if (std::abs(glm::dot(unit(leg), left)) > 0.5) return false;
    const Chain below = rig.bodyChildren(foot);
    const Vec tip = toes ? rig.at(toes) : !below.empty() ? rig.at(below[0]) : rig.tipOf(foot);
    ahead = std::max(side == 0 ? -kFar : ahead,
                     glm::dot(tip - rig.at(foot), glm::cross(left, unit(leg))) / glm::length(leg));
  }
  return ahead < -kFeetBackwards;
}

// Where the left arm is over the right leg, one pair is misnamed. The legs are turned to the arms, and the result is
// true; hasSidesSwapped then tells whether both are wrong.
bool uncrossSides(const Rig& rig, RoleBones& bones) {
  if (!hasNamedLimbs(bones)) return false;
  const auto leftOf = [&](Limb limb) { return rig.at(bones[roleOf(limb, 0)]) - rig.at(bones[roleOf(limb, 1)]); };
  if (degreesBetween(leftOf(Limb::UpperArm), leftOf(Limb::UpperLeg)) < kCrossed) return false;
  std::swap_ranges(&bones[roleOf(Limb::UpperLeg, 0)], &bones[roleOf(Limb::Toes, 0)] + 1,
                   &bones[roleOf(Limb::UpperLeg, 1)]);
  // Without feet that tell, glTF's forward axis is the best guess.
  if (leftOf(Limb::UpperArm).x < 0 && !bones[roleOf(Limb::Foot, 0)]) swapSides(bones);
  return true;
}

// Takes one pair of limbs from the better reading, with their shoulders or their toes.
Witness chooseLimbs(const Rig& rig, Limb upper, const RoleBones& named, const RoleBones& shaped, Avatar& avatar) {
  const auto scoreOf = [&](const RoleBones& bones) {
    if (!bones[roleOf(upper, 0)] || !bones[roleOf(upper, 1)]) return -kFar;
    return scoreLimb(rig, upper, limbOf(bones, upper, 0)) + scoreLimb(rig, upper, limbOf(bones, upper, 1));
  };
  const auto agrees = [&](size_t side, size_t other) {
    const LimbBones own = limbOf(named, upper, side);
    const LimbBones theirs = limbOf(shaped, upper, other);
    return own[0] && own[0] == theirs[0] && own[1] == theirs[1] && (own[2] == theirs[2] || !own[2] || !theirs[2]);
  };
  const bool agree = (agrees(0, 0) && agrees(1, 1)) || (agrees(0, 1) && agrees(1, 0));
  const bool byNames = agree || scoreOf(named) > scoreOf(shaped) + 2 * kShapeVote;
  const Limb first = upper == Limb::UpperArm ? Limb::Shoulder : Limb::UpperLeg;
  for (size_t side = 0; side < kSides; ++side) {
    const Role from = roleOf(first, side);
    for (Role role = from; role < from + 4; ++role) avatar.bones[role] = (byNames ? named : shaped)[role];
    // The shape may know a last bone that has no telling name.
    const size_t other = agrees(side, side) ? side : 1 - side;
    const Role end = roleOf(upper, side) + 2;
    const NodeId last = shaped[roleOf(upper, other) + 2];
    const bool isOneFinger = last && rig.words[last].part >= Part::Thumb && rig.bodyChildren(last).size() < 2;
    if (agree && !avatar.bones[end] && !isOneFinger) avatar.bones[end] = last;
    if (agree && upper == Limb::UpperLeg && !avatar.bones[end + 1]) {
      const NodeId toes = shaped[roleOf(Limb::Toes, other)];
      if (toes && rig.words[toes].kind == BoneKind::Plain) avatar.bones[end + 1] = toes;
    }
  }
  return agree                     ? Witness::Both
         : byNames                 ? Witness::Names
         : named[roleOf(upper, 0)] ? Witness::ShapeAgainstNames
                                   : Witness::Shape;
}

// The body as the chosen legs have it.
Body bodyOnLegs(const Rig& rig, const Body& shape, Avatar avatar) {
  const NodeId left = avatar.at(Limb::UpperLeg, 0);
  avatar.bones[roleOf(Trunk::Hips)] = rig.commonAncestor(left, avatar.at(Limb::UpperLeg, 1));
  if (!avatar[Trunk::Hips]) refuse("its legs hang from different roots");
  Body body = bodyOf(rig, avatar);
  if (body.legs.empty()) return shape;
  body.pairs = shape.pairs;
  const auto offset = [&](NodeId id) { return body.inStance(rig.bones[id].centre).x; };
  for (LimbPair& pair : body.pairs) {
    if (offset(pair.tops[0]) < offset(pair.tops[1])) std::ranges::reverse(pair.tops);
  }
  return body;
}

LimbPair pairOfArms(const Rig& rig, const Avatar& avatar) {
  LimbPair arms{rig.commonAncestor(avatar.at(Limb::UpperArm, 0), avatar.at(Limb::UpperArm, 1))};
  if (!arms.hub || arms.hub == avatar.at(Limb::UpperArm, 0) || arms.hub == avatar.at(Limb::UpperArm, 1))
    refuse("its arms hang from different roots");
  for (size_t side = 0; side < kSides; ++side)
    arms.tops[side] = rig.between(arms.hub, avatar.at(Limb::UpperArm, side))[0];
  return arms;
}

bool isByNames(Witness witness) { return witness == Witness::Names || witness == Witness::Both; }

}  // namespace

Avatar classifyHumanoid(const Rig& rig, const Body& shape) {
  if (shape.plan == Body::Plan::Quadruped) refuse("it stands on four legs");
  if (shape.plan == Body::Plan::Unknown) refuse("no two chains of bones reach the ground side by side");
  Avatar avatar;
  RoleBones named = rig.named;
  if (uncrossSides(rig, named))
    avatar.uncertainties.emplace_back("the arm and the leg that are called left lie on opposite sides");
  const bool shapeAgrees = !shape.isByNames && shape.legs[0].hip() == named[roleOf(Limb::UpperLeg, 0)];
  if (!shapeAgrees && hasSidesSwapped(rig, named)) {
    swapSides(named);
    avatar.uncertainties.emplace_back(
        "its feet point the other way than its names say, so the bones called left were taken as right");
  }

  Avatar shaped;
  for (size_t side = 0; side < kSides && !shape.isByNames; ++side) {
    const Leg& leg = shape.legs[side];
    std::ranges::copy(leg.joints, &shaped.bones[roleOf(Limb::UpperLeg, side)]);
    if (!leg.toes.empty()) shaped.bones[roleOf(Limb::Toes, side)] = leg.toes[0];
  }
  Witnesses witnesses{.legs = chooseLimbs(rig, Limb::UpperLeg, named, shaped.bones, avatar)};
  Body body = isByNames(witnesses.legs) ? bodyOnLegs(rig, shape, avatar) : shape;
  if (!isByNames(witnesses.legs)) std::ranges::copy(shape.uncertainties, std::back_inserter(avatar.uncertainties));
  if (const LimbPair* arms = findArms(rig, body)) {
    for (size_t side = 0; side < kSides; ++side) classifyArm(rig, body, arms->tops[side], side, shaped);
  }
  if (const NodeId left = named[roleOf(Limb::UpperArm, 0)]; left && !isByNames(witnesses.legs)) {
    if (body.inStance(rig.at(left) - rig.at(named[roleOf(Limb::UpperArm, 1)])).x < 0) swapSides(named);
  }
  witnesses.arms = chooseLimbs(rig, Limb::UpperArm, named, shaped.bones, avatar);
  if (!avatar.at(Limb::UpperArm, 0) || !avatar.at(Limb::UpperArm, 1)) refuse("it has no pair of arms above its legs");

  if (named[roleOf(Trunk::Hips)] && isByNames(witnesses.legs) && isByNames(witnesses.arms)) {
    std::copy_n(named.begin(), roleOf(Trunk::Jaw) + 1, avatar.bones.begin());
    for (size_t side = 0; side < kSides; ++side) avatar.bones[roleOf(Limb::Eye, side)] = named[roleOf(Limb::Eye, side)];
    if (!avatar[Trunk::Jaw]) avatar.bones[roleOf(Trunk::Jaw)] = jawOf(rig, body, avatar[Trunk::Head]);
    witnesses.trunk = Witness::Names;
  } else {
    const LimbPair arms = pairOfArms(rig, avatar);
    body.pairs.push_back(arms);
    classifyTrunk(rig, body, arms, avatar);
    classifyEyes(rig, body, avatar);
  }
  for (size_t side = 0; side < kSides; ++side) classifyFingers(rig, body, side, avatar);
  completeAvatar(rig, avatar);
  judgeAvatar(rig, witnesses, avatar);
  return avatar;
}

}  // namespace smelt::rig
