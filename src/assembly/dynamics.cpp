#include "assembly/dynamics.h"

#include <map>

#include <fmt/core.h>

namespace smelt {
namespace {

// `normalise` puts a nameless copy's ids through the remap, and returns a key that equal items share, or none for an
// item that stays apart. `differs(item, earlier)` hears of each that shares a key with another source's, but no more.
template <class T, class Normalise, class Differs>
void mergeEqual(const Table<T>& table, const Origins& origins, Remap& remap, Normalise normalise, Differs differs) {
  std::multimap<uint64_t, std::pair<Id<T>, T>> seen;
  for (size_t i = 0; i < table.size(); ++i) {
    const Id<T> id(i);
    if (!remap(id)) continue;
    T item = table[i];
    static_cast<Element&>(item) = {};
    const std::optional<uint64_t> key = normalise(item, id);
    if (!key) continue;
    Id<T> rival;
    for (auto [at, end] = seen.equal_range(*key); at != end && remap(id) == id; ++at) {
      const auto& [earlier, content] = at->second;
      if (origins.of(earlier) == origins.of(id)) continue;
      rival = earlier;
      if (content == item) remap.merge(id, earlier);
    }
    if (remap(id) != id) continue;
    if (rival) differs(id, rival);
    seen.emplace(*key, std::pair{id, std::move(item)});
  }
}

uint64_t keyOf(uint32_t high, uint32_t low) { return uint64_t{high} << 32 | low; }

}  // namespace

void PhysicsMerger::add(Model& source, const std::string& label) {
  const PhysicsSettings physics = std::exchange(source.physics, {});
  if (source.rigidBodies.empty()) return;
  if (first_ && physics.profileRadiusScale != result_.profileRadiusScale) {
    throw Error("outfit.profile-differs",
                fmt::format("profileRadiusScale is {} in {}, but {} in {}", physics.profileRadiusScale, label,
                            result_.profileRadiusScale, *first_));
  }
  if (!first_) first_ = label;
  result_.profileRadiusScale = physics.profileRadiusScale;
  result_.requiresProfile |= physics.requiresProfile;
  result_.affineWriteback |= physics.affineWriteback;
  const glm::vec3 scale = physics.unitScale;
  for (RigidBody& body : source.rigidBodies) {
    body.position *= scale;
    body.size *= glm::abs(scale);
  }
  for (PhysicsJoint& joint : source.physicsJoints) {
    for (glm::vec3* length : {&joint.position, &joint.linearMin, &joint.linearMax}) *length *= scale;
  }
}

std::vector<Error> mergeEqualDynamics(const Model& model, const Origins& origins, Remap& remap) {
  using Key = std::optional<uint64_t>;
  std::vector<Error> conflicts;
  const auto both = [](auto, auto) {};
  const auto map = [&](auto&... ids) { ((ids = remap(ids)), ...); };

  const auto normaliseConstraint = [&](Constraint& it, auto) -> Key {
    map(it.node, it.source);
    it.order = 0;
    return keyOf(it.node.index, static_cast<uint32_t>(it.type));
  };
  mergeEqual(model.constraints, origins, remap, normaliseConstraint, [&](Id<Constraint> id, Id<Constraint> earlier) {
    conflicts.emplace_back(
        "outfit.constraint-conflict",
        fmt::format("bone \"{}\" is constrained one way in {}, and another in {}",
                    model.nodes[remap(model.constraints[id].node)].name, origins.labelOf(id), origins.labelOf(earlier)),
        "Make them the same, or leave out the later part's dynamics.");
  });

  const auto normaliseChain = [&](IkChain& it, auto) -> Key {
    map(it.controller, it.effector);
    for (IkLink& link : it.links) map(link.node);
    it.order = 0;
    return keyOf(it.controller.index, it.effector.index);
  };
  mergeEqual(model.ikChains, origins, remap, normaliseChain, both);

  const auto normaliseClosure = [&](Closure& it, auto) -> Key {
    map(it.first, it.second);
    return keyOf(it.first.index, it.second.index);
  };
  mergeEqual(model.closures, origins, remap, normaliseClosure, both);
  std::map<IkChainId, Id<Closure>> closed;
  for (size_t i = 0; i < model.closures.size(); ++i) {
    const Id<Closure> id(i);
    if (remap(id) != id) continue;
    for (const IkChainId chain : {remap(model.closures[i].first), remap(model.closures[i].second)}) {
      const auto [earlier, added] = closed.emplace(chain, id);
      if (added || !chain) continue;
      conflicts.emplace_back(
          "outfit.closure-conflict",
          fmt::format("IK chain \"{}\" is closed one way in {}, and another in {}", model.ikChains[chain].name,
                      origins.labelOf(id), origins.labelOf(earlier->second)));
    }
  }

  const auto normaliseBody = [&](RigidBody& it, auto) -> Key {
    map(it.node);
    return it.node ? Key(it.node.index) : std::nullopt;
  };
  mergeEqual(model.rigidBodies, origins, remap, normaliseBody, both);

  const auto normaliseJoint = [&](PhysicsJoint& it, Id<PhysicsJoint> id) -> Key {
    const bool joinedTwo = it.first != it.second;
    map(it.first, it.second);
    if (joinedTwo && it.first && it.first == it.second) {
      conflicts.emplace_back("outfit.joint-to-itself",
                             fmt::format("joint \"{}\" of {} would join the rigid body \"{}\" of {} to itself",
                                         model.physicsJoints[id].name, origins.labelOf(id),
                                         model.rigidBodies[it.first].name, origins.labelOf(it.first)));
    }
    return keyOf(it.first.index, it.second.index);
  };
  mergeEqual(model.physicsJoints, origins, remap, normaliseJoint, both);
  return conflicts;
}

void removeDynamics(const Model& source, const Remap& appended, Remap& remap) {
  const auto removeAll = [&]<class T>(const Table<T>& table) {
    for (size_t i = 0; i < table.size(); ++i) remap.remove(appended(Id<T>(i)));
  };
  removeAll(source.constraints);
  removeAll(source.ikChains);
  removeAll(source.closures);
  removeAll(source.rigidBodies);
  removeAll(source.physicsJoints);
}

}  // namespace smelt
