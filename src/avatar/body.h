#pragma once

#include <array>
#include <string>
#include <vector>

#include "avatar/rig.h"

namespace smelt::rig {

struct Leg {
  Chain links;   // between the trunk and the hip joint, as a collarbone is
  Chain joints;  // from the hip joint to the foot
  Chain toes;

  NodeId hip() const { return joints.front(); }
  NodeId foot() const { return joints.back(); }
};

/// Two branches of one bone that mirror each other.
struct LimbPair {
  NodeId hub;
  std::array<NodeId, 2> tops;  // left, right
};

/// What a skeleton says of its body, whatever kind of creature it is.
struct Body {
  enum class Plan : uint8_t { Unknown, Biped, Quadruped };

  Plan plan = Plan::Unknown;
  Quat upright = kNoTurn;  // stands up a bind pose that lies down, as a Z-up one does; its clips stand already
  Quat facing = kNoTurn;   // about Y: from where it then looks to +Z
  NodeId root;             // takes the travel: a joint above the hips, else the hips
  NodeId hips;
  std::vector<Leg> legs;        // left before right, and front before hind
  std::vector<LimbPair> pairs;  // all of them: legs, arms, ears, wings, braids
  std::vector<std::string> uncertainties;
  bool isByNames = false;  // the shape showed no biped, but the names do

  // Only of a quadruped.
  Chain spine;  // after the hips, up to the bone that carries the front legs
  Chain neck;
  NodeId head;
  NodeId jaw;
  std::array<Chain, 2> ears;
  Chain tail;

  /// From the world at the bind pose to the axes of the stance space.
  Vec inStance(const Vec& vector) const { return facing * (upright * vector); }
};

/// Finds the plane of symmetry, the legs, which way is up and which forward. The plan is Unknown without legs.
Body findBody(const Rig& rig);

/// The joint above `hips` that should take root motion, else `hips`.
NodeId rootAbove(const Rig& rig, const Body& body, NodeId hips);

/// The leg that ends in `foot`, up to where it leaves the trunk.
Leg legEndingIn(const Rig& rig, const Body& body, NodeId foot);

/// The turn about Y that takes `left`, in an upright world, to +X. Unless the pose is `symmetric`, it may be twisted,
/// and a nearby world axis is the better guess.
Quat facingFor(const Vec& left, bool symmetric);

std::string_view nameOf(Body::Plan plan);

}  // namespace smelt::rig
