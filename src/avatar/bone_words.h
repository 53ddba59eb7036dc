#pragma once

#include <optional>

#include "avatar/placement.h"

namespace smelt::rig {

/// The part of a body that a name speaks of. Some words fit several bones: a "shoulder" is a collarbone to Mixamo and
/// an upper arm to DAZ, and a "leg" is a shin to Mixamo and a thigh to MMD.
enum class Part : uint8_t {
  None,
  Hips,
  Spine,
  Neck,
  Head,
  Jaw,
  Eye,
  Collar,
  Shoulder,
  UpperArm,
  Arm,
  LowerArm,
  Hand,
  Palm,
  Hip,
  UpperLeg,
  Leg,
  LowerLeg,
  Foot,
  Toes,
  Thumb,
  Index,
  Middle,
  Ring,
  Little,
  Finger
};

/// What a name says that a bone is for, from the most to the least like a bone of the body.
enum class BoneKind : uint8_t {
  Plain,
  Twist,    // spreads or corrects another bone's skin
  Control,  // for the animator: IK targets, poles, and Rigify's mechanism
  Marker,   // only shows where a chain ends
  Foreign,  // clothes, sockets, and the limbs of animals
};

struct BoneWords {
  Part part = Part::None;
  BoneKind kind = BoneKind::Plain;
  std::optional<uint8_t> side;  // 0 is left. A limb's bone that names none has that of the bone above it
  bool deforms = false;         // is marked as one of the bones that hold the skin, as by "DEF-"
  bool isMetacarpal = false;
  bool isCopy = false;  // ends in a number such as ".001"
  int unknownWords = 0;
  std::vector<int> numbers;
};

/// Reads the name of each node. `order` has parents first.
ByNode<BoneWords> readBoneWords(const Model& model, const ByNode<NodeId>& parents, const Chain& order);

}  // namespace smelt::rig
