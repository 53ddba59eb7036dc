// A skin keeps its bind pose, but a file of clips alone has only the pose that its nodes were saved in, which is often
// a frame of this clip or of another. Motion measured from that comes out turned, bent and displaced. So the rest pose
// is rebuilt: the mean of the clips gives each bone a start near its rest, t_pose.cpp straightens that, and the feet
// are taken from the frame in which each stands lowest.
#include "retarget/rest_pose.h"

#include <numbers>

#include "core/report.h"
#include "model/pose.h"
#include "retarget/stance.h"
#include "retarget/t_pose.h"

namespace smelt::rig {
namespace {

// Of a leg's length: how well the two sides of a rest pose mirror each other. Even an idle is less even.
constexpr double kMirrored = 0.01;
// Of a leg's length: how far from the origin a rest pose stands at most.
constexpr double kAtOrigin = 0.3;
// Degrees between the trunk's line and a leg that stands, splayed as a capture's may be.
constexpr double kStandingLeg = 35;
// Degrees within which a clip that starts near +Z is taken to be made for it, and within which a bone is not turned.
constexpr double kNearForward = 45;
constexpr double kUnturned = 20;
// Degrees. Hips that are turned farther from the way that they go belong to a sidestep.
constexpr double kSideOn = 75;
// Degrees. No animator's frame has both legs this upright.
constexpr double kPlumb = 0.01;
constexpr size_t kRestSamples = 48;
constexpr size_t kRestClips = 8;

Vec betweenPair(const Avatar& avatar, const RigPose& pose, Limb limb) {
  return (pose[avatar.at(limb, 0)].position + pose[avatar.at(limb, 1)].position) / 2.0;
}

Vec leftIn(const Avatar& avatar, const RigPose& pose) {
  return pose[avatar.at(Limb::UpperLeg, 0)].position - pose[avatar.at(Limb::UpperLeg, 1)].position;
}

bool isAtRest(const Rig& rig, const Avatar& avatar) {
  const double leg = arcLengths(rig.bind, avatar.chain(roleOf(Limb::UpperLeg, 0), roleOf(Limb::Foot, 0))).back();
  const Vec hips = betweenPair(avatar, rig.bind, Limb::UpperLeg);
  const Vec up = unit(betweenPair(avatar, rig.bind, Limb::UpperArm) - hips);
  const Vec left = unit(leftIn(avatar, rig.bind));
  for (size_t side = 0; side < kSides; ++side) {
    if (degreesBetween(rig.at(avatar.at(Limb::UpperLeg, side)) - rig.at(avatar.at(Limb::Foot, side)), up) >
        kStandingLeg)
      return false;
  }
  // A pose that was rebuilt before is as uneven as its offsets, and rebuilding it again would move it.
  const auto isPlumb = [&](size_t side) {
    return degreesBetween(rig.at(avatar.at(Limb::UpperLeg, side)) - rig.at(avatar.at(Limb::Foot, side)), kUp) < kPlumb;
  };
  if (isPlumb(0) && isPlumb(1) && glm::length(level(hips)) < kAtOrigin * leg) return true;
  // The offsets of a capture's skeleton are measured on a person, and are uneven even at rest.
  if (std::ranges::all_of(rig.model.nodes, [](const Node& node) { return node.local.rotation.w == 1; })) return true;
  for (const Limb limb : {Limb::LowerArm, Limb::Hand, Limb::LowerLeg, Limb::Foot}) {
    if (!avatar.at(limb, 0) || !avatar.at(limb, 1)) continue;
    const Vec own = rig.at(avatar.at(limb, 0)) - hips;
    if (glm::distance(own - 2 * glm::dot(own, left) * left, rig.at(avatar.at(limb, 1)) - hips) > kMirrored * leg)
      return false;
  }
  return std::abs(up.y) < 0.5 || glm::length(level(hips)) < kAtOrigin * leg;
}

Placement localIn(const Rig& rig, const RigPose& pose, NodeId id) {
  return rig.fileParents[id] ? pose[rig.fileParents[id]].inverse() * pose[id] : pose[id];
}

// Below the hips each bone has its mean turn. What carries them is as the first clip starts, less its travel.
RigPose meanOfFrames(const Rig& rig, NodeId hips, const Motion& frames) {
  RigPose mean(rig.bones.size());
  for (const NodeId id : rig.fileOrder) {
    Placement local = localIn(rig, frames[0], id);
    if (id != hips && rig.isUnderInFile(id, hips)) {
      Quat sum(0, 0, 0, 0);
      for (const RigPose& frame : frames) {
        const Quat turn = localIn(rig, frame, id).rotation;
        sum += glm::dot(turn, local.rotation) < 0 ? -turn : turn;
      }
      local.rotation = glm::normalize(sum);
    }
    mean[id] = rig.fileParents[id] ? mean[rig.fileParents[id]] * local : local;
    if (rig.isUnderInFile(hips, id)) mean[id].position = Vec(0, mean[id].position.y, 0);
  }
  return mean;
}

// Lays the foot and its toes as they are when they are lowest, pointing forwards. Returns the ankle's height then.
double flattenFoot(const Rig& rig, const Avatar& avatar, size_t side, const Motion& frames, RigPose& pose) {
  const NodeId foot = avatar.at(Limb::Foot, side);
  const Chain below = rig.subtree(foot);
  const NodeId toe = avatar.at(Limb::Toes, side) ? avatar.at(Limb::Toes, side) : below.back();
  const RigPose& flat = frames[indexOfBest(
      frames, [&](const RigPose& frame) { return -frame[foot].position.y - frame[toe].position.y; })];
  const Vec ahead = level(flat[toe].position - flat[foot].position);
  const Quat yaw = glm::angleAxis(
      unit(ahead) == Vec(0) ? angleAbout(kUp, leftIn(avatar, flat), kLeft) : angleAbout(kUp, ahead, kForward), kUp);
  const Placement change{pose[foot].position - yaw * flat[foot].position, yaw};
  for (const NodeId id : below) pose[id] = change * flat[id];
  return flat[foot].position.y;
}

// Gives the nodes the pose, and each clip a key for whatever it left to the old one.
void setRest(Model& model, const std::vector<Transform>& locals) {
  for (Clip& clip : model.clips) {
    std::vector<std::array<bool, 2>> driven(locals.size());
    for (const Track& track : clip.tracks) {
      if (track.node && track.property <= Track::Property::Rotation)
        driven[track.node.index][static_cast<size_t>(track.property)] = true;
    }
    for (size_t i = 0; i < locals.size(); ++i) {
      const Transform& old = model.nodes[i].local;
      if (!driven[i][0] && glm::distance(old.translation, locals[i].translation) > 1e-4f * glm::length(old.translation))
        clip.tracks.push_back({{},
                               NodeId(i),
                               Track::Property::Translation,
                               Interpolation::Linear,
                               {0},
                               {&old.translation.x, &old.translation.x + 3}});
      if (!driven[i][1] && angleBetween(old.rotation, locals[i].rotation) > 1e-4f)
        clip.tracks.push_back({{},
                               NodeId(i),
                               Track::Property::Rotation,
                               Interpolation::Linear,
                               {0},
                               {&old.rotation.x, &old.rotation.x + 4}});
    }
  }
  for (size_t i = 0; i < locals.size(); ++i) model.nodes[i].local = locals[i];
}

}  // namespace

RestPose restoreRestPose(Model& model) {
  const Rig rig(model);
  if (!model.skins.empty() || rig.hasFlesh || model.clips.empty()) return RestPose::Kept;
  std::optional<Avatar> avatar;
  ignoringErrors([&] { avatar = classifyHumanoid(rig, findBody(rig)); });
  if (!avatar || !avatar->at(Limb::Foot, 0) || !avatar->at(Limb::Foot, 1)) return RestPose::Unknown;
  if (isAtRest(rig, *avatar)) return RestPose::Kept;

  Motion frames;
  for (size_t i = 0; i < std::min(model.clips.size(), kRestClips); ++i) {
    for (const double time : timesAcross(model.clips[i], kRestSamples))
      frames.push_back(rig.sample(model.clips[i], time));
  }
  const NodeId hips = (*avatar)[Trunk::Hips];
  RigPose pose = meanOfFrames(rig, hips, frames);
  standStraight(rig, *avatar, pose);
  spreadArms(rig, *avatar, pose);
  const double ankle = std::min(flattenFoot(rig, *avatar, 0, frames, pose), flattenFoot(rig, *avatar, 1, frames, pose));
  rig.carry(pose, hips, {(ankle - betweenPair(*avatar, pose, Limb::Foot).y) * kUp});

  // Most conventions leave the hips unturned at rest, which tells forward even of a clip that starts sideways.
  const double start = angleAbout(kUp, kLeft, leftIn(*avatar, frames[0]));
  const auto isUnturned = [](const Quat& turn) {
    return glm::degrees(2 * std::acos(std::min(1.0, std::abs(turn.w)))) < kUnturned;
  };
  // A fighter advances with the hips side-on.
  const Vec trip = level(frames[kRestSamples - 1][hips].position - frames[0][hips].position);
  const bool advances = glm::length(trip) > kAtOrigin * glm::length(betweenPair(*avatar, pose, Limb::UpperLeg) -
                                                                    betweenPair(*avatar, pose, Limb::Foot)) &&
                        degreesBetween(trip, kForward) < kUnturned && glm::degrees(std::abs(start)) < kSideOn;
  const bool facesForward = glm::degrees(std::abs(start)) < kNearForward || advances ||
                            (glm::degrees(std::abs(start)) < 180 - kNearForward &&
                             (isUnturned(pose[hips].rotation) || isUnturned(localIn(rig, pose, hips).rotation)));
  constexpr double kQuarter = std::numbers::pi / 2;
  if (!facesForward) rig.turn(pose, hips, glm::angleAxis(std::round(start / kQuarter) * kQuarter, kUp));

  std::vector<Transform> locals(model.nodes.size());
  for (const NodeId id : rig.fileOrder) locals[id.index] = transformOf(localIn(rig, pose, id), model.nodes[id].local);
  setRest(model, locals);
  return facesForward ? RestPose::Rebuilt : RestPose::FacingGuessed;
}

}  // namespace smelt::rig
