#include "smelt/physics.h"

#include <fmt/core.h>
#include <glm/gtc/quaternion.hpp>

#include "model/hierarchy.h"
#include "platform/error.h"

namespace smelt {
namespace {

void checkBody(const Model& model, RigidBodyId id) {
  if (id.index >= model.rigidBodies.size())
    throw Error("instance.unknown", fmt::format("the model has no rigid body {}", static_cast<int>(id.index)));
}

}  // namespace

PhysicsState::PhysicsState(const Model& model) : model_(model) {
  setProfile({});
  hasProfile_ = false;
  const std::vector<glm::mat4> rest = model.rigidBodies.empty() ? std::vector<glm::mat4>() : restMatrices(model);
  for (const BodyState& state : bodies_) {
    const glm::mat4 place = toMatrix({state.body.position, state.body.rotation});
    offsets_.push_back(state.body.node ? glm::inverse(rest[state.body.node.index]) * place : place);
  }
}

void PhysicsState::setEngine(PhysicsEngine engine) {
  if (engine && model_.physics.requiresProfile && !hasProfile_)
    throw Error("physics.no-profile", "the model's physics needs a profile", "Call setProfile before setEngine.");
  engine_ = std::move(engine);
  reset();
}

void PhysicsState::setProfile(const PhysicsProfile& profile) {
  for (const auto& [id, wishes] : profile.bodies) checkBody(model_, id);
  bodies_.clear();
  for (const RigidBody& source : model_.rigidBodies) {
    const auto wishes = profile.bodies.find(RigidBodyId(bodies_.size()));
    RigidBody& body = bodies_.emplace_back(BodyState{source}).body;
    body.position *= model_.physics.unitScale;
    body.size *= glm::abs(model_.physics.unitScale);
    if (wishes == profile.bodies.end()) {
      if (profile.onlyListed) body.mode = RigidBody::Mode::Kinematic;
      continue;
    }
    body.mode = wishes->second.mode.value_or(body.mode);
    body.mass = wishes->second.mass.value_or(body.mass);
    if (wishes->second.radius && body.shape != RigidBody::Shape::Box)
      body.size.x = *wishes->second.radius * model_.physics.profileRadiusScale;
  }
  hasProfile_ = true;
  reset();
}

void PhysicsState::beginDrag(RigidBodyId body, const glm::vec3& point) {
  checkBody(model_, body);
  const BodyState& state = bodies_[body.index];
  drag_ = Drag{body, glm::conjugate(state.rotation) * (point - state.position), point};
}

void PhysicsState::dragTo(const glm::vec3& point) {
  if (drag_) drag_->target = point;
}

void PhysicsState::gatherImpulses(std::span<const float> morphWeights) {
  for (BodyState& state : bodies_) state.impulse = state.torque = glm::vec3(0);
  for (size_t i = 0; i < morphWeights.size(); ++i) {
    for (const Morph::Impulse& impulse : model_.morphs[i].impulses) {
      BodyState& state = bodies_[impulse.body.index];
      const glm::quat axes = impulse.local ? state.rotation : glm::quat(1, 0, 0, 0);
      state.impulse += morphWeights[i] * (axes * impulse.velocity);
      state.torque += morphWeights[i] * (axes * impulse.torque);
    }
  }
}

void PhysicsState::advance(float seconds, std::span<const float> morphWeights, std::vector<glm::mat4>& world) {
  if (bodies_.empty()) return;
  for (size_t i = 0; i < bodies_.size(); ++i) {
    BodyState& state = bodies_[i];
    state.simulated = engine_ && state.body.mode != RigidBody::Mode::Kinematic;
    if (state.simulated && isStarted_) continue;
    const Transform place = toTransform(state.body.node ? world[state.body.node.index] * offsets_[i] : offsets_[i]);
    state.position = place.translation;
    state.rotation = place.rotation;
    state.velocity = state.spin = glm::vec3(0);
  }
  if (!engine_) return;
  isStarted_ = true;
  gatherImpulses(morphWeights);
  if (seconds > 0) engine_(seconds, bodies_, drag_);
  writeBack(world);
}

// Whatever hangs from a simulated bone goes with it.
void PhysicsState::writeBack(std::vector<glm::mat4>& world) const {
  std::vector<uint32_t> bodyOf(world.size(), kNoIndex);
  for (uint32_t i = 0; i < bodies_.size(); ++i) {
    if (bodies_[i].simulated && bodies_[i].body.node) bodyOf[bodies_[i].body.node.index] = i;
  }
  for (const Constraint& constraint : model_.constraints) {
    if (constraint.type == Constraint::Type::FollowBind) bodyOf[constraint.node.index] = kNoIndex;
  }
  std::vector<glm::mat4> changes(world.size(), glm::mat4(1));
  for (const NodeId id : parentsFirst(model_)) {
    const glm::mat4 animated = world[id.index];
    glm::mat4& matrix = world[id.index] = changes[id.index] * animated;
    if (const uint32_t i = bodyOf[id.index]; i != kNoIndex && glm::determinant(animated) != 0) {
      const BodyState& state = bodies_[i];
      const glm::mat4 carried = matrix;
      // The change of the body is rigid, so the bone keeps whatever scale and shear its clips gave it.
      const Transform was = toTransform(carried * offsets_[i]);
      matrix = toMatrix({state.position, state.rotation}) * glm::inverse(toMatrix({was.translation, was.rotation})) *
               carried;
      if (!model_.physics.affineWriteback) matrix = toMatrix(toTransform(matrix));
      if (state.body.mode == RigidBody::Mode::RotationOnly) matrix[3] = carried[3];
      changes[id.index] = matrix * glm::inverse(animated);
    }
    for (const NodeId child : model_.nodes[id].children) changes[child.index] = changes[id.index];
  }
}

}  // namespace smelt
