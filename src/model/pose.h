#pragma once

#include <span>
#include <vector>

#include "model/model.h"

namespace smelt {

/// The state of every node, by node index.
struct Pose {
  std::vector<Transform> locals;
  std::vector<std::vector<float>> weights;  // one for each morph target of the node's mesh
};

/// The nodes' own transforms and morph weights.
Pose restPose(const Model& model);

/// The pose in which the skins were bound. Nodes that are no joint keep their local transform.
Pose bindPose(const Model& model);

/// The time of the last key, in seconds.
float durationOf(const Clip& clip);

/// How many floats one sample of the track has.
size_t widthOf(const Track& track);

/// Writes the track's value at `time` to `out`, which holds widthOf(track) floats. The end keys hold for ever.
void sampleTrack(const Track& track, float time, std::span<float> out);

/// Overwrites what the clip animates, and leaves the rest of `pose` as it is.
void applyClip(const Clip& clip, float time, Pose& pose);

/// The clip at `time`, over the rest pose.
Pose poseAt(const Model& model, const Clip& clip, float time);

/// Each node's world matrix.
std::vector<glm::mat4> worldMatrices(const Model& model, const Pose& pose);

/// The quaternion stored as x, y, z, w at `values`, as in a rotation track.
inline glm::quat quatAt(const float* values) { return {values[3], values[0], values[1], values[2]}; }

/// The angle of the shortest turn between two unit quaternions, in radians.
float angleBetween(const glm::quat& a, const glm::quat& b);

}  // namespace smelt
