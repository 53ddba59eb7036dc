#pragma once

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "smelt/pose.h"
#include "smelt/report.h"

/// Dresses a body in parts that share its bind pose:
///
///     const SharedOutfit outfit = OutfitBuilder("body", body).part("shirt", shirt).assemble(cache);
///
/// Faces are numbered through a model's meshes and their primitives, in order.
namespace smelt {

using SharedModel = std::shared_ptr<const Model>;
struct Outfit;
using SharedOutfit = std::shared_ptr<const Outfit>;
class OutfitCache;

constexpr float kDefaultBindTolerance = 1e-4f;

struct OutfitPart {
  std::string id;
  SharedModel model;     // compared by address, never by content
  int64_t revision = 0;  // change it after changing the model in place
  std::map<NodeId, std::string> boneMap = {};
  std::vector<uint32_t> hiddenFaces = {};
  bool matchBodyBones = true;
  bool includeDynamics = true;
  std::string file = {};  // for messages

  bool operator==(const OutfitPart&) const = default;
};

/// A checked, immutable list of parts, the body first. It is the cache's key, and cheap to copy.
class OutfitRequest {
 public:
  explicit OutfitRequest(std::vector<OutfitPart> parts, float bindTolerance = kDefaultBindTolerance);

  const std::vector<OutfitPart>& parts() const { return *parts_; }
  float bindTolerance() const { return bindTolerance_; }
  size_t hash() const { return hash_; }
  bool operator==(const OutfitRequest& other) const;

 private:
  std::shared_ptr<const std::vector<OutfitPart>> parts_;
  float bindTolerance_;
  size_t hash_ = 0;
};

class PartBuilder {
 public:
  /// `target` names a bone of the body, or one of an earlier part, as "part/bone".
  PartBuilder& mapBone(std::string_view source, std::string target);
  PartBuilder& mapBone(NodeId source, std::string target);
  PartBuilder& matchBodyBones(bool enabled);
  /// Off, the part brings no constraints, IK or physics.
  PartBuilder& includeDynamics(bool enabled);
  PartBuilder& hideFaces(const std::vector<uint32_t>& faces);
  /// Replaces a region of that name.
  PartBuilder& region(std::string name, std::vector<uint32_t> faces);
  PartBuilder& hideRegions(const std::vector<std::string>& names);
  /// What messages call the part's source.
  PartBuilder& file(std::string name);

 private:
  friend class OutfitBuilder;
  explicit PartBuilder(OutfitPart part) : part_(std::move(part)) {}
  OutfitPart finish();

  OutfitPart part_;
  std::map<std::string, std::vector<uint32_t>> regions_;
  std::vector<std::string> hiddenRegions_;
};

class OutfitBuilder {
 public:
  /// Runs at once, and is not kept.
  using Configure = std::function<void(PartBuilder&)>;

  OutfitBuilder(std::string bodyId, SharedModel body, int64_t revision = 0, const Configure& configure = {});

  OutfitBuilder& part(std::string id, SharedModel model, int64_t revision = 0, const Configure& configure = {});
  /// How far each component of a shared bone's bind matrix may differ.
  OutfitBuilder& bindTolerance(float tolerance);

  OutfitRequest build() const;
  SharedOutfit assemble() const;
  SharedOutfit assemble(OutfitCache& cache) const;

 private:
  std::vector<OutfitPart> parts_;
  float bindTolerance_ = kDefaultBindTolerance;
};

struct VertexRef {
  MeshId mesh;
  uint32_t primitive = 0;
  uint32_t vertex = 0;

  bool operator==(const VertexRef&) const = default;
};

/// Where the things of one part are in the outfit. An id that the part's source does not have is an Error, and what
/// was hidden or left out gives none.
class PartRemap {
 public:
  const std::string& id() const { return id_; }
  const SharedModel& source() const { return source_; }

  NodeId bone(NodeId source) const { return map(Kind::Node, source); }
  MeshId mesh(MeshId source) const { return map(Kind::Mesh, source); }
  MaterialId material(MaterialId source) const { return map(Kind::Material, source); }
  MorphId morph(MorphId source) const { return map(Kind::Morph, source); }
  ClipId clip(ClipId source) const { return map(Kind::Clip, source); }
  AnchorId anchor(AnchorId source) const { return map(Kind::Anchor, source); }
  IkChainId ikChain(IkChainId source) const { return map(Kind::IkChain, source); }
  RigidBodyId rigidBody(RigidBodyId source) const { return map(Kind::RigidBody, source); }
  std::optional<VertexRef> vertex(const VertexRef& source) const;
  std::optional<uint32_t> face(uint32_t source) const;

  /// By the name in the source, which may also be that of a morph target. None if there is no such morph.
  MorphId morph(std::string_view name) const;
  /// A name that the source does not have comes back as it is.
  std::string boneName(std::string_view source) const;
  std::string ikName(std::string_view source) const;
  std::string clipName(std::string_view source) const { return prefix_ + std::string(source); }
  std::string anchorName(std::string_view source) const { return prefix_ + std::string(source); }

  /// Leaves out what the source or the outfit does not have. A named material that is a number counts in the source;
  /// other names pass as they are.
  PartialPose pose(const PartialPose& source) const;
  PoseSampler sampler(PoseSampler source) const;

 private:
  friend class OutfitAssembly;

  uint32_t indexOf(Kind kind, uint32_t source) const;
  template <class T>
  Id<T> map(Kind kind, Id<T> source) const {
    return Id<T>(indexOf(kind, source.index));
  }

  std::string id_;
  std::string prefix_;
  SharedModel source_;
  SharedModel result_;
  std::array<std::vector<uint32_t>, kKindCount> ids_;
  std::vector<uint32_t> hiddenFaces_;
  uint32_t firstFace_ = 0;
  /// By mesh and primitive, each vertex's new number; only for primitives that lost faces.
  std::map<std::pair<MeshId, uint32_t>, std::vector<uint32_t>> vertices_;
};

/// One model on one skeleton. It shares its parts' image bytes, and those of their arrays that are shared and
/// unchanged.
struct Outfit {
  SharedModel model;
  OutfitRequest request;
  std::vector<PartRemap> parts;
  Report report = {};  // what was left behind

  /// Throws if there is none.
  const PartRemap& part(std::string_view id) const;
};

/// Gives the outfit's copy of a part's morph, which the assembler then names.
using MorphRemapper = std::function<Morph(const Morph& source, const PartRemap& part)>;
/// The standard remapper. Throws for a morph of the type Custom.
Morph remapMorph(const Morph& source, const PartRemap& part);

using OutfitAssembler = std::function<SharedOutfit(const OutfitRequest&)>;
/// The standard assembler.
SharedOutfit assembleOutfit(const OutfitRequest& request);
OutfitAssembler outfitAssemblerWith(MorphRemapper remapper);

/// The faces of `body` that opaque faces of `clothes` cover at rest, from no further than `distance` metres.
std::vector<uint32_t> coveredFaces(const Model& body, std::span<const SharedModel> clothes, float distance = 0.05f);

}  // namespace smelt
