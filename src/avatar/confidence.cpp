// Says how far an avatar can be trusted. Each of its three parts, the legs, the arms and the trunk, starts from how
// often a reading on that evidence is right. Each check that fails then names a doubt, and lowers the whole.
#include "avatar/confidence.h"

#include <fmt/core.h>

#include "avatar/named_bones.h"

namespace smelt::rig {
namespace {

// A forearm or a shin is within this factor of the bone above it. Past that, a role is likely on the wrong joint.
constexpr double kLimbProportion = 2.5;
// What is left of the confidence after each doubt.
constexpr double kAfterDoubt = 0.7;
// Of a leg's length: a foot is no higher than this above the lowest skin.
constexpr double kHighestAnkle = 0.45;

double trustIn(Witness witness) {
  constexpr double kByWitness[] = {0.9, 0.7, 0.985, 0.997};
  return kByWitness[static_cast<size_t>(witness)];
}

void checkLimb(const Rig& rig, Limb upper, Avatar& avatar) {
  const Role role = roleOf(upper, 0);
  const Chain limb = avatar.chain(role, role + 2);
  const std::vector<double> arcs = arcLengths(rig.bind, limb);
  std::vector<std::string>& doubts = avatar.uncertainties;
  if (limb.size() != avatar.chain(roleOf(upper, 1), roleOf(upper, 1) + 2).size())
    doubts.push_back(fmt::format("the two sides differ below {}", roleNames()[role]));
  if (limb.size() == 3 && std::max(arcs[1], arcs[2] - arcs[1]) > kLimbProportion * std::min(arcs[1], arcs[2] - arcs[1]))
    doubts.push_back(fmt::format("{} and {} differ much in length", roleNames()[role], roleNames()[role + 1]));
  for (size_t i = 0; i + 1 < limb.size(); ++i) {
    if (const NodeId id = jointBetween(rig, limb[i], limb[i + 1])) {
      doubts.push_back(fmt::format("\"{}\" is one more joint between {} and {}, and might have the role of either",
                                   rig.name(id), roleNames()[role + i], roleNames()[role + i + 1]));
    }
  }
  if (rig.hasFlesh && std::ranges::none_of(limb, [&](NodeId id) { return rig.bones[id].carriesFlesh; }))
    doubts.push_back(fmt::format("{}, \"{}\", moves no skin", roleNames()[role], rig.name(limb[0])));
}

void checkFeet(const Rig& rig, Avatar& avatar) {
  const NodeId foot = avatar.at(Limb::Foot, 0);
  if (!foot) return avatar.uncertainties.emplace_back("no feet were found"), void();
  const Vec leg = rig.at(avatar.at(Limb::UpperLeg, 0)) - rig.at(foot);
  double lowest = 0;
  for (const NodeId id : rig.subtree(avatar.at(Limb::UpperLeg, 0))) {
    for (const SkinPoint& point : rig.bones[id].flesh)
      lowest = std::min(lowest, glm::dot(Vec(point.position) - rig.at(foot), unit(leg)));
  }
  if (-lowest > kHighestAnkle * (glm::length(leg) - lowest))
    avatar.uncertainties.push_back(fmt::format("the foot \"{}\" is far above the sole", rig.name(foot)));
}

void checkTrunk(const Rig& rig, Avatar& avatar) {
  if (!avatar[Trunk::Head]) avatar.uncertainties.emplace_back("no head was found above the arms");
  // Whichever of the two the author meant, one must be passed over.
  for (const NodeId id : rig.order) {
    const BoneWords& words = rig.words[id];
    const bool isPelvis =
        words.part == Part::Hips && !words.side && words.kind == BoneKind::Plain && rig.bones[id].fleshed;
    if (!isPelvis || rig.words[avatar[Trunk::Hips]].part == Part::Hips) continue;
    avatar.uncertainties.push_back(
        fmt::format("\"{}\" was taken for the hips, since \"{}\" does not carry both legs and spine",
                    rig.name(avatar[Trunk::Hips]), rig.name(id)));
    return;
  }
}

}  // namespace

void judgeAvatar(const Rig& rig, const Witnesses& witnesses, Avatar& avatar) {
  checkLimb(rig, Limb::UpperArm, avatar);
  checkLimb(rig, Limb::UpperLeg, avatar);
  checkFeet(rig, avatar);
  checkTrunk(rig, avatar);
  if (const NodeId head = avatar[Trunk::Head]; head && witnesses.trunk == Witness::Names) {
    // Rigify's head is the last bone of its numbered spine.
    const BoneWords& words = rig.words[head];
    if (words.part != Part::Head && !(words.part == Part::Spine && words.isCopy))
      avatar.uncertainties.push_back(fmt::format("no bone is called a head, so \"{}\" was taken", rig.name(head)));
  }
  avatar.confidence = std::pow(kAfterDoubt, static_cast<double>(avatar.uncertainties.size()));
  bool anyNames = false;
  bool anyShape = false;
  std::string unnamed;
  for (const auto& [witness, what] :
       {std::pair{witnesses.legs, "legs"}, {witnesses.arms, "arms"}, {witnesses.trunk, "trunk"}}) {
    avatar.confidence *= trustIn(witness);
    anyNames |= witness >= Witness::Names;
    anyShape |= witness != Witness::Names;
    if (witness == Witness::Shape) unnamed += (unnamed.empty() ? "" : ", ") + std::string(what);
    if (witness == Witness::ShapeAgainstNames)
      avatar.uncertainties.push_back(
          fmt::format("the names of its {} do not fit its shape, and were not believed", what));
    if (witness == Witness::Names && what != std::string_view("trunk"))
      avatar.notes.push_back(fmt::format("its {} were found by their names, and not by their shape", what));
  }
  avatar.evidence = anyNames && anyShape ? "names and shape" : anyNames ? "names" : "shape";
  if (avatar.confidence < kSure && !unnamed.empty())
    avatar.uncertainties.push_back(fmt::format("no names confirm what its shape suggests for its {}", unnamed));
}

}  // namespace smelt::rig
