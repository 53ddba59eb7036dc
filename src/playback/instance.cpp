#include "smelt/instance.h"

#include <algorithm>
#include <charconv>
#include <map>

#include <fmt/core.h>
#include <glm/gtc/quaternion.hpp>

#include "model/hierarchy.h"
#include "model/references.h"
#include "model/skinning.h"
#include "platform/error.h"
#include "playback/deform.h"
#include "playback/morphs.h"
#include "playback/solver.h"

namespace smelt {
namespace {

template <class T>
const T& checked(const Table<T>& table, Id<T> id) {
  if (id.index < table.size()) return table[id];
  throw Error("instance.unknown",
              fmt::format("the model has no {} {}", nameOf(kindOf<T>()), static_cast<int>(id.index)));
}

constexpr MaterialColors kOnes{glm::vec4(1), glm::vec4(1), glm::vec3(1), glm::vec4(1), 1,
                               glm::vec4(1), glm::vec4(1), glm::vec4(1)};

void applyOffset(const Morph::MaterialOffset& offset, float weight, MaterialState& state) {
  const auto each = [&](auto... members) {
    if (offset.multiplies) {
      ((state.multiply.*members *= 1.0f + (offset.by.*members - 1.0f) * weight), ...);
    } else {
      ((state.add.*members += offset.by.*members * weight), ...);
    }
  };
  using Colors = MaterialColors;
  each(&Colors::color, &Colors::specular, &Colors::ambient, &Colors::edge, &Colors::edgeSize, &Colors::textureTint,
       &Colors::sphereTint, &Colors::toonTint);
}

struct Playing {
  const Clip* clip;  // or else
  PoseSampler sampler;
  bool loop;
  double time = 0;
};

}  // namespace

MaterialResolver materialsOf(const Model& model) {
  return [&model](std::string_view name) {
    auto index =
        static_cast<size_t>(std::ranges::find(model.materials, name, &Material::name) - model.materials.begin());
    const char* end = name.data() + name.size();
    if (index == model.materials.size() && std::from_chars(name.data(), end, index).ptr != end) return MaterialId();
    return index < model.materials.size() ? MaterialId(index) : MaterialId();
  };
}

struct Instance::State {
  explicit State(std::shared_ptr<const Model> shared)
      : owner(std::move(shared)),
        model(*owner),
        solver(model),
        rest(restPose(model)),
        morphOrder(groupsFirst(model)),
        resolver(materialsOf(model)),
        physics(model) {
    nodesOfMesh.resize(model.meshes.size());
    for (size_t i = 0; i < model.nodes.size(); ++i) {
      if (const MeshId mesh = model.nodes[i].mesh) nodesOfMesh[mesh.index].emplace_back(i);
    }
  }

  std::shared_ptr<const Model> owner;
  const Model& model;
  Solver solver;
  Pose rest;
  std::vector<MorphId> morphOrder;
  std::vector<std::vector<NodeId>> nodesOfMesh;
  MaterialResolver resolver;
  PhysicsState physics;

  std::vector<Playing> playing;
  std::map<NodeId, Transform> heldBones;
  std::map<MorphId, float> heldMorphs;
  std::map<std::pair<MeshId, size_t>, float> heldTargets;
  std::map<IkChainId, bool> heldChains;
  std::map<MaterialId, MaterialFrame> heldFrames;

  Pose pose;
  std::vector<float> morphWeights;
  std::vector<bool> ikEnabled;
  std::vector<MaterialState> materials;
  std::vector<glm::mat4> world;

  void check(const PartialPose& values) const {
    for (const auto& bone : values.bones) checked(model.nodes, bone.first);
    for (const auto& morph : values.morphs) checked(model.morphs, morph.first);
    for (const auto& chain : values.ikEnabled) checked(model.ikChains, chain.first);
    for (const MaterialFrame& frame : values.frames) checked(model.materials, frame.material);
  }

  std::vector<MaterialFrame> framesOf(const PartialPose& values) const {
    std::vector<MaterialFrame> frames = values.frames;
    for (const NamedMaterialFrame& named : values.namedFrames) {
      const MaterialId id = resolver(named.material);
      if (!id) continue;
      checked(model.materials, id);
      frames.push_back({id, named.frame, named.sprite});
    }
    return frames;
  }

  void show(const MaterialFrame& frame) {
    materials[frame.material.index].frame = frame.frame;
    materials[frame.material.index].sprite = frame.sprite;
  }

  template <class Change>
  void changeTarget(MeshId mesh, size_t index, Change change) {
    for (const NodeId node : nodesOfMesh[mesh.index]) {
      if (index < pose.weights[node.index].size()) change(pose.weights[node.index][index]);
    }
  }

  // A weight that is set replaces what the rest pose and the clips give the morph's targets.
  void weigh(MorphId id, float weight) {
    morphWeights[id.index] = weight;
    for (const auto [mesh, index] : model.morphs[id].targets) changeTarget(mesh, index, [](float& it) { it = 0; });
  }

  void apply(const auto& bones, const auto& morphs, const auto& chains) {
    for (const auto& [node, local] : bones) pose.locals[node.index] = local;
    for (const auto& [morph, weight] : morphs) weigh(morph, weight);
    for (const auto& [chain, enabled] : chains) ikEnabled[chain.index] = enabled;
  }

  void advance(Playing& item, float seconds) {
    const double duration = item.sampler.duration;
    item.time += seconds;
    item.time = item.loop && duration > 0 ? item.time - std::floor(item.time / duration) * duration
                                          : std::max(std::min(item.time, duration), 0.0);
    if (item.clip) return applyClip(*item.clip, static_cast<float>(item.time), pose);
    const PartialPose values = item.sampler.at(static_cast<float>(item.time));
    check(values);
    apply(values.bones, values.morphs, values.ikEnabled);
    for (const MaterialFrame& frame : framesOf(values)) show(frame);
  }

  void applyMorph(const Morph& morph, float weight) {
    for (const auto [mesh, index] : morph.targets) changeTarget(mesh, index, [&](float& it) { it += weight; });
    for (const auto& [node, offset] : morph.bones) {
      Transform& local = pose.locals[node.index];
      local.translation += offset.translation * weight;
      local.rotation = glm::normalize(local.rotation * glm::slerp(glm::quat(1, 0, 0, 0), offset.rotation, weight));
      local.scale *= glm::mix(glm::vec3(1), offset.scale, weight);
    }
    for (const Morph::MaterialOffset& offset : morph.materials) {
      applyOffset(offset, weight, materials[offset.material.index]);
    }
    for (const MaterialFrame& frame : morph.frames) {
      if (weight >= 0.5f) show(frame);
    }
  }
};

Instance::Instance(std::shared_ptr<const Model> model) {
  if (!model) throw Error("instance.unknown", "an instance needs a model");
  state_ = std::make_unique<State>(std::move(model));
  update();
}

Instance::Instance(Instance&&) noexcept = default;
Instance& Instance::operator=(Instance&&) noexcept = default;
Instance::~Instance() = default;

const Model& Instance::model() const { return state_->model; }

void Instance::play(std::string_view clip, bool loop) {
  const auto found = std::ranges::find(model().clips, clip, &Clip::name);
  if (found == model().clips.end()) throw Error("instance.unknown", fmt::format("the model has no clip \"{}\"", clip));
  std::erase_if(state_->playing, [&](const Playing& item) { return item.clip == &*found; });
  state_->playing.push_back({&*found, {durationOf(*found)}, loop});
}

void Instance::play(PoseSampler sampler, bool loop) {
  if (!sampler.at) throw Error("instance.unknown", "the sampler has no function");
  state_->playing.push_back({nullptr, std::move(sampler), loop});
}

void Instance::stop() { state_->playing.clear(); }

void Instance::setMorph(std::string_view name, float weight) {
  const auto found = std::ranges::find(model().morphs, name, &Morph::name);
  if (found != model().morphs.end()) return setMorph(MorphId(found - model().morphs.begin()), weight);
  bool known = false;
  for (size_t m = 0; m < model().meshes.size(); ++m) {
    const std::vector<std::string>& names = model().meshes[m].targetNames;
    for (size_t t = 0; t < names.size(); ++t) {
      if (names[t] != name) continue;
      state_->heldTargets[{MeshId(m), t}] = weight;
      known = true;
    }
  }
  if (!known) throw Error("instance.unknown", fmt::format("the model has no morph \"{}\"", name));
}

void Instance::setMorph(MorphId morph, float weight) { set({.morphs = {{morph, weight}}}); }
void Instance::setBone(NodeId node, const Transform& local) { set({.bones = {{node, local}}}); }
void Instance::setIk(IkChainId chain, bool enabled) { set({.ikEnabled = {{chain, enabled}}}); }

void Instance::set(const PartialPose& pose) {
  state_->check(pose);
  for (const MaterialFrame& frame : state_->framesOf(pose)) state_->heldFrames[frame.material] = frame;
  for (const auto& [node, local] : pose.bones) state_->heldBones[node] = local;
  for (const auto& [morph, weight] : pose.morphs) state_->heldMorphs[morph] = weight;
  for (const auto& [chain, enabled] : pose.ikEnabled) state_->heldChains[chain] = enabled;
}

void Instance::reset() {
  state_->heldBones.clear();
  state_->heldMorphs.clear();
  state_->heldTargets.clear();
  state_->heldChains.clear();
  state_->heldFrames.clear();
}

void Instance::setMaterialResolver(MaterialResolver resolver) {
  state_->resolver = resolver ? std::move(resolver) : materialsOf(model());
}

PhysicsState& Instance::physics() { return state_->physics; }
const PhysicsState& Instance::physics() const { return state_->physics; }

void Instance::update(float seconds) {
  State& state = *state_;
  state.pose = state.rest;
  state.morphWeights.assign(model().morphs.size(), 0);
  state.ikEnabled.assign(model().ikChains.size(), true);
  state.materials.assign(model().materials.size(), {kOnes});
  for (Playing& item : state.playing) state.advance(item, seconds);
  state.apply(state.heldBones, state.heldMorphs, state.heldChains);
  for (const auto& held : state.heldFrames) state.show(held.second);
  for (const auto& held : state.heldTargets) {
    state.changeTarget(held.first.first, held.first.second, [&](float& weight) { weight = held.second; });
  }
  spreadWeights(model(), state.morphOrder, state.morphWeights);
  for (size_t i = 0; i < model().morphs.size(); ++i) {
    if (state.morphWeights[i] != 0) state.applyMorph(model().morphs[i], state.morphWeights[i]);
  }
  state.solver.solve(state.pose, state.ikEnabled);
  state.world = smelt::worldMatrices(model(), state.pose);
  state.physics.advance(seconds, state.morphWeights, state.world);
}

std::span<const glm::mat4> Instance::worldMatrices() const { return state_->world; }

glm::mat4 Instance::anchorMatrix(AnchorId anchor) const {
  const Anchor& found = checked(model().anchors, anchor);
  return state_->world[found.node.index] * toMatrix(found.local);
}

std::vector<glm::mat4> Instance::jointMatrices(SkinId skin) const {
  return smelt::jointMatrices(checked(model().skins, skin), state_->world);
}

std::span<const float> Instance::targetWeights(NodeId node) const {
  checked(model().nodes, node);
  return state_->pose.weights[node.index];
}

float Instance::morphWeight(MorphId morph) const {
  checked(model().morphs, morph);
  return state_->morphWeights[morph.index];
}

const MaterialState& Instance::material(MaterialId material) const {
  checked(model().materials, material);
  return state_->materials[material.index];
}

SkinnedVertices Instance::vertices(NodeId node, size_t primitive) const {
  const Node& holder = checked(model().nodes, node);
  const Mesh& mesh = checked(model().meshes, holder.mesh);
  if (primitive >= mesh.primitives.size()) {
    throw Error("instance.unknown", fmt::format("mesh \"{}\" has no primitive {}", mesh.name, primitive));
  }
  return deform(mesh.primitives[primitive], targetWeights(node),
                holder.skin ? jointMatrices(holder.skin) : std::vector<glm::mat4>(), state_->world[node.index]);
}

}  // namespace smelt
