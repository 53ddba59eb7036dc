// Finds a skeleton's mirror plane and its pairs of limbs.
//
// Two branches of one bone are candidate twins if they are about equally long, which holds in any pose. Each of the
// longest candidates suggests a plane halfway between them, and the plane that best mirrors all the joints onto each
// other wins. The candidates that lie across that plane become pairs, best first, with no branch used twice.
#include "avatar/symmetry.h"

#include <set>

namespace smelt::rig {
namespace {

// Of the longer: a weapon or a holster makes one limb reach farther than its twin.
constexpr double kLengthSlack = 0.35;
constexpr int kMoreBones = 3;
// In a posed rig no plane mirrors well, so equal lengths must count too.
constexpr double kMismatchCost = 0.3;
// Of the body's size: joints nearer than this are in one place.
constexpr double kApart = 0.015;
constexpr double kExact = 0.002;
// Degrees between the line that joins two twins and the mirror's normal.
constexpr double kSkew = 35;
// The search is quadratic in these, and the longest branches decide it.
constexpr size_t kMaxBranches = 48;
constexpr size_t kMaxPlanes = 8;
constexpr size_t kMaxJoints = 160;

struct Twins {
  LimbPair pair;
  std::array<Vec, 2> points;  // the first joints of the two that lie apart
  double length = 0;
  double mismatch = 0;  // of their lengths, from 0 to 1

  Vec line() const { return points[0] - points[1]; }
};

NodeId longestChild(const Rig& rig, NodeId id) {
  const Chain children = rig.bodyChildren(id);
  if (children.empty()) return {};
  return children[indexOfBest(
      children, [&](NodeId child) { return rig.bones[child].reach + glm::distance(rig.at(child), rig.at(id)); })];
}

Twins twinsOf(const Rig& rig, NodeId hub, NodeId a, NodeId b) {
  const auto lengthOf = [&](NodeId id) { return rig.bones[id].reach + glm::distance(rig.at(id), rig.at(hub)); };
  Twins twins{{hub, {a, b}}, {}, std::min(lengthOf(a), lengthOf(b))};
  // The first steps are compared too: a front and a hind leg may be equally long, but do not fold alike.
  double difference = std::abs(glm::distance(rig.at(a), rig.at(hub)) - glm::distance(rig.at(b), rig.at(hub)));
  difference += std::abs(lengthOf(a) - lengthOf(b));
  twins.mismatch = difference / std::max({lengthOf(a), lengthOf(b), kExact * rig.size});
  const auto [fewer, more] = std::minmax(rig.bones[a].bonesBelow, rig.bones[b].bonesBelow);
  // A spine with its arms may reach as far as a leg, but has far more bones.
  if (more > kMoreBones * fewer) twins.mismatch += kLengthSlack / 2;
  while (glm::distance(rig.at(a), rig.at(b)) < kApart * rig.size && longestChild(rig, a) && longestChild(rig, b)) {
    a = longestChild(rig, a);
    b = longestChild(rig, b);
  }
  twins.points = {rig.at(a), rig.at(b)};
  return twins;
}

std::vector<Twins> candidateTwins(const Rig& rig) {
  std::vector<Twins> all;
  for (const NodeId hub : rig.order) {
    Chain children = rig.bodyChildren(hub);
    std::ranges::stable_sort(children, std::greater(), [&](NodeId id) { return rig.bones[id].reach; });
    children.resize(std::min(children.size(), kMaxBranches));
    for (size_t a = 0; a < children.size(); ++a) {
      for (size_t b = 0; b < a; ++b) {
        const Twins twins = twinsOf(rig, hub, children[a], children[b]);
        if (twins.mismatch < kLengthSlack && glm::length(twins.line()) > kApart * rig.size) all.push_back(twins);
      }
    }
  }
  std::ranges::stable_sort(all, std::greater(),
                           [](const Twins& twins) { return twins.length * (1 - twins.mismatch / kLengthSlack); });
  return all;
}

// The mean distance from a mirrored joint to the nearest real one.
double mirrorError(const std::vector<Vec>& joints, const Twins& twins) {
  const Vec normal = unit(twins.line());
  const Vec middle = (twins.points[0] + twins.points[1]) / 2.0;
  double sum = 0;
  for (const Vec& joint : joints) {
    const Vec image = joint - 2 * glm::dot(joint - middle, normal) * normal;
    double nearest = kFar;
    for (const Vec& other : joints) nearest = std::min(nearest, glm::distance(image, other));
    sum += nearest;
  }
  return sum / static_cast<double>(joints.size());
}

}  // namespace

bool startsAtItsTwin(const Rig& rig, NodeId top) {
  const NodeId hub = rig.bones[top].parent;
  return hub && std::ranges::any_of(rig.bodyChildren(hub), [&](NodeId twin) {
           return twin != top && rig.bones[twin].bonesBelow == rig.bones[top].bonesBelow &&
                  glm::distance(rig.at(twin), rig.at(top)) < kApart * rig.size / 2;
         });
}

Symmetry findSymmetry(const Rig& rig) {
  std::vector<Twins> all = candidateTwins(rig);
  if (all.empty()) return {};
  std::vector<Vec> joints;
  for (const NodeId id : rig.order) {
    if (rig.bones[id].inBody && joints.size() < kMaxJoints) joints.push_back(rig.at(id));
  }
  std::vector<double> errors;
  for (size_t i = 0; i < std::min(all.size(), kMaxPlanes); ++i)
    errors.push_back(mirrorError(joints, all[i]) / rig.size + kMismatchCost * all[i].mismatch);
  const Twins plane = all[indexOfBest(errors, std::negate())];
  Symmetry symmetry{unit(plane.line()), {}, std::ranges::min(errors) < kExact};

  const auto offCentre = [&](const Twins& twins) {
    return std::abs(glm::dot(twins.points[0] + twins.points[1] - plane.points[0] - plane.points[1], symmetry.normal)) /
           2;
  };
  std::ranges::stable_sort(all, {}, [&](const Twins& twins) {
    return twins.mismatch + (offCentre(twins) + glm::length(across(twins.line(), symmetry.normal))) / rig.size;
  });
  std::set<NodeId> taken;
  for (Twins& twins : all) {
    const double skew = degreesBetween(twins.line(), symmetry.normal);
    std::array<NodeId, 2>& tops = twins.pair.tops;
    if (std::min(skew, 180 - skew) > kSkew || offCentre(twins) > glm::length(twins.line()) / 2 + 2 * kApart * rig.size)
      continue;
    if (taken.contains(tops[0]) || taken.contains(tops[1])) continue;
    taken.insert(tops.begin(), tops.end());
    if (skew > 90) std::ranges::reverse(tops);
    symmetry.pairs.push_back(twins.pair);
  }
  return symmetry;
}

}  // namespace smelt::rig
