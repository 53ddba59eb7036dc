#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "smelt/model.h"

/// smelt simulates nothing. It keeps each character's rigid bodies in step with its bones, and the host's engine moves
/// them. Places are in the model's space, in metres.
namespace smelt {

/// One character's own copy of a rigid body.
struct BodyState {
  RigidBody body;          // with the profile applied, and its size in metres
  bool simulated = false;  // otherwise it follows its bone
  glm::vec3 position{0};
  glm::quat rotation{1, 0, 0, 0};
  glm::vec3 velocity{0};  // these two are the engine's to keep
  glm::vec3 spin{0};
  glm::vec3 impulse{0};  // what impulse morphs ask for in this step: a velocity, and a torque
  glm::vec3 torque{0};
};

/// How the host wants a character's bodies to behave. Its ids are the outfit's: see PartRemap::rigidBody.
struct PhysicsProfile {
  struct Body {
    std::optional<RigidBody::Mode> mode = {};
    std::optional<float> mass = {};
    std::optional<float> radius = {};  // of a sphere or a capsule; PhysicsSettings::profileRadiusScale scales it
  };

  std::map<RigidBodyId, Body> bodies = {};
  bool onlyListed = false;  // the other bodies follow their bones
};

/// A body that the player holds. The engine pulls `grip`, a point in the body's own space, to `target`.
struct Drag {
  RigidBodyId body;
  glm::vec3 grip{0};
  glm::vec3 target{0};
};

/// Moves the simulated ones of `bodies` on by `seconds`. The others are where their bones have put them.
using PhysicsEngine = std::function<void(float seconds, std::span<BodyState> bodies, const std::optional<Drag>& drag)>;

class PhysicsState {
 public:
  /// The model must outlive the state.
  explicit PhysicsState(const Model& model);

  /// Until there is one, every body follows its bone. Throws if the model requires a profile and none is set.
  void setEngine(PhysicsEngine engine);
  /// Throws for a body that the model does not have. Starts the bodies anew.
  void setProfile(const PhysicsProfile& profile);
  /// Puts the bodies back on their bones at the next update, at rest, as after a teleport.
  void reset() { isStarted_ = false; }

  /// Takes hold of a body at a point in the model's space.
  void beginDrag(RigidBodyId body, const glm::vec3& point);
  void dragTo(const glm::vec3& point);
  void endDrag() { drag_.reset(); }

  /// By RigidBodyId.
  std::span<const BodyState> bodies() const { return bodies_; }

 private:
  friend class Instance;

  /// Moves the bodies to the animated bones, runs the engine, and moves the bones of simulated bodies after them.
  void advance(float seconds, std::span<const float> morphWeights, std::vector<glm::mat4>& world);
  void gatherImpulses(std::span<const float> morphWeights);
  void writeBack(std::vector<glm::mat4>& world) const;

  const Model& model_;
  std::vector<BodyState> bodies_;
  std::vector<glm::mat4> offsets_;  // of each body, against its bone
  PhysicsEngine engine_;
  std::optional<Drag> drag_;
  bool hasProfile_ = false;
  bool isStarted_ = false;
};

}  // namespace smelt
