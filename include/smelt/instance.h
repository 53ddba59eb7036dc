#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "smelt/physics.h"
#include "smelt/pose.h"

namespace smelt {

/// What morphs make of a material: each colour is its own, times `multiply`, plus `add`.
struct MaterialState {
  MaterialColors multiply;
  MaterialColors add;
  int frame = 0;
  int sprite = 0;
};

struct SkinnedVertices {
  std::vector<glm::vec3> positions;  // in the model's space
  std::vector<glm::vec3> normals;    // empty if the primitive has none
  std::vector<glm::vec2> uvs;        // of the first set
};

/// One character's own state over a model that many may share. Set what you want, call `update`, then read.
/// A name or an id that the model does not have is an Error.
class Instance {
 public:
  explicit Instance(std::shared_ptr<const Model> model);
  Instance(Instance&&) noexcept;
  Instance& operator=(Instance&&) noexcept;
  ~Instance();

  const Model& model() const;

  /// Starts a clip from its beginning, over those that play already.
  void play(std::string_view clip, bool loop = true);
  void play(PoseSampler sampler, bool loop = true);
  /// Stops all clips and samplers.
  void stop();

  /// These hold until `reset`, and win over clips.
  void setMorph(std::string_view name, float weight);
  void setMorph(MorphId morph, float weight);
  void setBone(NodeId node, const Transform& local);
  void setIk(IkChainId chain, bool enabled);
  void set(const PartialPose& pose);
  void reset();

  /// Decides what the named frames of poses and samplers refer to. Until then, `materialsOf` the model does.
  void setMaterialResolver(MaterialResolver resolver);

  /// This character's rigid bodies, for the host's engine to move.
  PhysicsState& physics();
  const PhysicsState& physics() const;

  /// Moves the clock on, then applies clips, morphs, inheritance, fixed axes and IK, and then steps the physics.
  void update(float seconds = 0);

  /// By node.
  std::span<const glm::mat4> worldMatrices() const;
  glm::mat4 anchorMatrix(AnchorId anchor) const;
  /// What takes a bound vertex to the model's space, for each joint.
  std::vector<glm::mat4> jointMatrices(SkinId skin) const;
  /// For each morph target of the node's mesh.
  std::span<const float> targetWeights(NodeId node) const;
  /// With what groups and flips add. The host reads it for impulses and custom morphs.
  float morphWeight(MorphId morph) const;
  const MaterialState& material(MaterialId material) const;
  /// Morphs and skins one primitive of the node's mesh.
  SkinnedVertices vertices(NodeId node, size_t primitive) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace smelt
