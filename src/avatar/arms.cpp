// Finds a biped's arms among its pairs of limbs, and names their bones from the shoulder to the fingertips. An arm is
// followed down to where it fans out into fingers. Proportions then tell the collarbone, the upper arm and the forearm
// apart, once the joints that only split a bone to spread its twist are set aside.
#include "avatar/arms.h"

#include <optional>

#include "avatar/symmetry.h"

namespace smelt::rig {
namespace {

// Of the arm up to a joint: what fans out from there is no longer than this, if it is fingers.
constexpr double kFingerReach = 0.7;
// Degrees. A joint that only splits a bone, to spread its twist, lies in its line.
constexpr double kSplitAngle = 5;
// A collarbone is shorter than this share of an upper arm.
constexpr double kCollarbone = 0.55;
// What is left of an arm's score if its upper arm would start on the spine.
constexpr double kFromSpine = 0.3;
// A metacarpal is longer than this many proximal phalanges.
constexpr double kMetacarpal = 1.25;
// An arm has fewer joints before its fingers than this; a braid or a tentacle may have more.
constexpr size_t kLongestArm = 10;

// In a bone or an end marker. A mesh that rides on the bone is neither.
bool goesOn(const Rig& rig, NodeId id) {
  return std::ranges::any_of(rig.bones[id].children,
                             [&](NodeId child) { return rig.bones[child].isJoint || !rig.model.nodes[child].mesh; });
}

// Follows the branch with the most bones, since sleeves and weapons may reach farther than the hand; stops at fingers.
Chain pathToHand(const Rig& rig, NodeId top, bool* fansOut = nullptr) {
  Chain path{top};
  for (Chain next; !(next = rig.bodyChildren(path.back())).empty() && path.size() < kLongestArm;) {
    const NodeId last = path.back();
    const auto chains = std::ranges::count_if(next, [&](NodeId id) { return goesOn(rig, id); });
    if (path.size() > 2 && (chains > 1 || next.size() > 3) &&
        rig.bones[last].reach < kFingerReach * arcLengths(rig.bind, path).back() &&
        std::ranges::all_of(next, [&](NodeId id) { return rig.bones[id].bonesBelow < 9; })) {
      if (fansOut) *fansOut = true;
      break;
    }
    path.push_back(next[indexOfBest(next, [&](NodeId id) {
      return rig.bones[id].bonesBelow + glm::distance(rig.at(id), rig.at(last)) / rig.size;
    })]);
    // An unweighted joint in the place of the next only serves a constraint.
    if (!rig.bones[last].fleshed && rig.hasFlesh && glm::distance(rig.at(last), rig.at(path.back())) < 1e-4 * rig.size)
      path.erase(path.end() - 2);
  }
  return path;
}

// Whether the joints between two only split one bone into equal parts.
bool isOneBone(const Rig& rig, const Chain& path, size_t from, size_t to) {
  const Vec whole = rig.at(path[to]) - rig.at(path[from]);
  for (size_t i = from + 1; i < to; ++i) {
    const Vec part = rig.at(path[i]) - rig.at(path[from]);
    const double share = glm::length(part) / glm::length(whole);
    const double expected = static_cast<double>(i - from) / static_cast<double>(to - from);
    const bool named = rig.isCalled(path[i], {"twist", "roll"});
    if (!named && share > 0.02 && (degreesBetween(part, whole) > kSplitAngle || std::abs(share - expected) > 0.19))
      return false;
  }
  return true;
}

// The upper arm and the forearm are the two longest bones that are about as long as each other.
std::array<size_t, 3> armJoints(const Rig& rig, const Body& body, const Chain& path, NodeId hub, bool fansOut) {
  const auto outward = [&](size_t i) { return std::abs(body.inStance(rig.at(path[i]) - rig.at(hub)).x); };
  std::array<size_t, 3> best{0, 1, 2};
  std::optional<double> bestScore;
  for (size_t upper = 0; upper < std::min<size_t>(path.size(), 3); ++upper) {
    for (size_t lower = upper + 1; lower < path.size() && isOneBone(rig, path, upper, upper + 1); ++lower) {
      for (size_t hand = lower + 1; hand < path.size(); ++hand) {
        if (!isOneBone(rig, path, upper, lower) || !isOneBone(rig, path, lower, hand)) continue;
        const double first = glm::distance(rig.at(path[upper]), rig.at(path[lower]));
        const double second = glm::distance(rig.at(path[lower]), rig.at(path[hand]));
        double score = first + second - 1.5 * std::abs(first - second);
        if (outward(upper) < 0.3 * outward(upper + 1) && upper + 1 < lower) score -= first;  // from the spine itself
        // Broad shoulders make a collarbone as long as an upper arm, but it starts nearer to the spine.
        if (upper == 0 && score > 0) score *= std::min(1.0, kFromSpine + outward(0) / first);
        if (fansOut && hand + 1 == path.size()) score += 0.2 * first;
        if (lower - upper > hand - lower) score -= 0.3 * first;  // forearms are split more often than upper arms
        score += 0.15 * first *
                 (rig.isCalled(path[lower], {"forearm", "lowerarm", "lower_arm", "elbow"}) +
                  rig.isCalled(path[hand], {"hand", "wrist"}));
        if (bestScore && score <= *bestScore) continue;
        best = {upper, lower, hand};
        bestScore = score;
      }
    }
  }
  return best;
}

// The unbranched chains that end below the hand, without their end markers, metacarpals and sockets.
std::vector<Chain> fingersOf(const Rig& rig, NodeId hand) {
  const auto jointsBelow = [&](NodeId id) {
    Chain children = rig.bones[id].children;
    std::erase_if(children,
                  [&](NodeId child) { return !(rig.hasFlesh ? rig.bones[child].isJoint : rig.bones[child].inBody); });
    // Beside a chain that goes on, a single bone is a knuckle's corrective, a nail or a socket.
    if (id != hand && children.size() > 1 &&
        std::ranges::count(children, true, [&](NodeId child) { return rig.bones[child].bonesBelow > 1; }) == 1)
      std::erase_if(children, [&](NodeId child) { return rig.bones[child].bonesBelow <= 1; });
    return children;
  };
  std::vector<Chain> fingers;
  for (Chain open = jointsBelow(hand); !open.empty();) {
    Chain finger{open.back()};
    open.pop_back();
    Chain next;
    while ((next = jointsBelow(finger.back())).size() == 1) finger.push_back(next[0]);
    std::ranges::copy(next, std::back_inserter(open));
    if (!next.empty()) continue;
    const bool unpainted = !rig.bones[finger[0]].inBody && finger.size() >= kPhalanges;
    while (!unpainted && !finger.empty() && !rig.bones[finger.back()].inBody) finger.pop_back();
    // What only holds a prop has that as its flesh, and nothing else.
    while (!finger.empty() && !rig.model.skins.empty() &&
           std::ranges::any_of(rig.bones[finger.back()].children,
                               [&](NodeId id) { return bool(rig.model.nodes[id].mesh); }))
      finger.pop_back();
    // Without a skin, a lone bone is a finger only if a marker shows where it ends.
    if (finger.size() > 1 || (finger.size() == 1 && (rig.hasFlesh || !rig.bones[finger[0]].children.empty())))
      fingers.push_back(finger);
  }
  size_t longest = 0;
  for (const Chain& finger : fingers) longest = std::max(longest, finger.size());
  std::erase_if(fingers,
                [&](const Chain& finger) { return finger.size() == 1 && (longest > 2 || fingers.size() == 1); });
  std::ranges::stable_sort(fingers, std::greater(),
                           [&](const Chain& finger) { return std::min(finger.size(), kPhalanges); });
  fingers.resize(std::min(fingers.size(), kFingers));
  return fingers;
}

// Sorts the fingers from the thumb's side, and returns whether the first is a thumb: one that starts and ends nearer
// to the wrist than the others, and off to their side.
bool sortFingers(const Rig& rig, const Body& body, NodeId hand, std::vector<Chain>& fingers) {
  if (fingers.size() < 2) return false;
  const auto base = [&](const Chain& finger) {
    return rig.at(finger[startsWithMetacarpal(rig, finger, hand)]) - rig.at(hand);
  };
  const auto tip = [&](const Chain& finger) {
    return (finger.size() > 1 ? rig.at(finger.back()) : rig.tipOf(finger[0])) - rig.at(hand);
  };
  const Vec arm = unit(rig.at(hand) - rig.at(rig.bones[hand].parent));
  Vec along = arm * rig.size * 0.01;
  for (const Chain& finger : fingers) along += tip(finger);
  along = unit(fingers.size() == 2 ? arm : along);
  const auto reach = [&](const Chain& finger) { return glm::dot(base(finger) + tip(finger), along); };
  std::ranges::stable_sort(fingers, {}, reach);
  const bool hasThumb = fingers.size() == kFingers || reach(fingers[0]) < 0.88 * reach(fingers[1]);

  const std::span others = std::span(fingers).subspan(hasThumb);
  Vec middle(0);
  for (const Chain& finger : others) middle += base(finger) / static_cast<double>(others.size());
  const Vec thumbSide = hasThumb ? base(fingers[0]) + tip(fingers[0]) - 2.0 * middle
                                 : glm::conjugate(body.facing * body.upright) * kForward;
  Vec knuckles =
      across(base(others[indexOfBest(
                 others, [&](const Chain& finger) { return glm::length(across(base(finger) - middle, along)); })]) -
                 middle,
             along);
  if (glm::dot(knuckles, thumbSide) > 0) knuckles = -knuckles;
  std::ranges::stable_sort(others, {}, [&](const Chain& finger) { return glm::dot(base(finger), knuckles); });
  return hasThumb;
}

// Copies the fingers that names have given to this hand, and says whether there are any.
bool takeNamedFingers(const Rig& rig, NodeId hand, size_t side, Avatar& avatar) {
  bool any = false;
  for (size_t named = 0; named < kSides; ++named) {
    for (size_t finger = 0; finger < kFingers; ++finger) {
      size_t next = 0;
      for (size_t phalanx = 0; phalanx < kPhalanges; ++phalanx) {
        const NodeId id = rig.named[fingerRole(named, finger, phalanx)];
        if (!id || id == hand || !rig.isUnder(id, hand)) continue;
        avatar.bones[fingerRole(side, finger, next++)] = id;
        any = true;
      }
    }
  }
  return any;
}

}  // namespace

bool startsWithMetacarpal(const Rig& rig, const Chain& finger, NodeId hand) {
  const std::vector<double> arcs = arcLengths(rig.bind, finger);
  if (finger.size() <= kPhalanges)
    return finger.size() > 1 && glm::distance(rig.at(finger[0]), rig.at(hand)) < 0.1 * arcs[1];
  return arcs[1] > kMetacarpal * (arcs[2] - arcs[1]) && glm::distance(rig.at(finger[0]), rig.at(hand)) < 1.3 * arcs[1];
}

const LimbPair* findArms(const Rig& rig, const Body& body) {
  const Leg& leg = body.legs[0];
  const double legLength = std::max(arcLengths(rig.bind, leg.joints).back(), 0.2 * rig.size);
  const LimbPair* best = nullptr;
  double bestScore = 0.25;
  for (const LimbPair& pair : body.pairs) {
    bool fansOut = false;
    const Chain path = pathToHand(rig, pair.tops[0], &fansOut);
    const Vec start = body.inStance(rig.at(path[std::min<size_t>(1, path.size() - 1)]) - rig.at(pair.hub));
    if (path.size() < 2 || rig.isUnder(leg.hip(), pair.tops[0]) ||
        body.inStance(rig.at(path[0]) - rig.at(leg.hip())).y < 0.12 * legLength)
      continue;
    const double length = arcLengths(rig.bind, path).back() / legLength;
    double score =
        std::min(length, 0.7) + 0.6 * fansOut + 0.3 * (path.size() < 7) + 0.5 * std::min(0.0, unit(start).z + 0.5);
    score += 0.3 * std::ranges::any_of(path, [&](NodeId id) { return rig.isCalled(id, {"hand", "elbow", "arm"}); });
    // Braids and ears hang from farther up the same trunk.
    score -= 0.15 * body.inStance(rig.at(path[0]) - rig.at(leg.hip())).y / legLength;
    if (score <= bestScore) continue;
    best = &pair;
    bestScore = score;
  }
  return best;
}

void classifyArm(const Rig& rig, const Body& body, NodeId top, size_t side, Avatar& avatar) {
  bool fansOut = false;
  const Chain path = pathToHand(rig, top, &fansOut);
  const std::vector<double> arcs = arcLengths(rig.bind, path);
  const auto give = [&](Limb limb, size_t index) {
    if (index < path.size()) avatar.bones[roleOf(limb, side)] = path[index];
  };
  const bool lacksHand = path.size() == 3 && (arcs[1] < kCollarbone * (arcs[2] - arcs[1]) || startsAtItsTwin(rig, top));
  const auto [upper, lower, hand] =
      lacksHand ? std::array<size_t, 3>{1, 2, 3} : armJoints(rig, body, path, rig.bones[top].parent, fansOut);
  if (upper > 0) give(Limb::Shoulder, 0);
  give(Limb::UpperArm, upper);
  give(Limb::LowerArm, lower);
  give(Limb::Hand, hand);
}

void classifyFingers(const Rig& rig, const Body& body, size_t side, Avatar& avatar) {
  const bool hasHand = bool(avatar.at(Limb::Hand, side));
  const NodeId hand = avatar.at(hasHand ? Limb::Hand : Limb::LowerArm, side);
  if (!hand) return;
  std::vector<Chain> fingers = fingersOf(rig, hand);
  if (!hasHand)
    std::erase_if(fingers, [&](const Chain& finger) { return rig.words[finger.back()].part < Part::Thumb; });
  const bool hasThumb = sortFingers(rig, body, hand, fingers);
  const bool hasNames = takeNamedFingers(rig, hand, side, avatar);
  size_t slot = !hasThumb;
  for (const Chain& finger : fingers) {
    const auto isTaken = [&](NodeId id) { return std::ranges::count(avatar.bones, id) > 0; };
    // Beside named fingers, a single bone without a finger's name is a socket or a corrective.
    const BoneWords& words = rig.words[finger[0]];
    if (std::ranges::any_of(finger, isTaken) || words.kind != BoneKind::Plain ||
        (hasNames && words.part != Part::Finger && finger.size() == 1))
      continue;
    if (hasNames) slot = std::max<size_t>(slot, 1);
    while (slot < kFingers && avatar.bones[fingerRole(side, slot, 0)]) ++slot;
    if (slot == kFingers) return;
    const size_t first = slot != 0 && (words.isMetacarpal || startsWithMetacarpal(rig, finger, hand));
    for (size_t phalanx = 0; phalanx < kPhalanges && first + phalanx < finger.size(); ++phalanx)
      avatar.bones[fingerRole(side, slot, phalanx)] = finger[first + phalanx];
  }
}

}  // namespace smelt::rig
