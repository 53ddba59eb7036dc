#pragma once

#include <functional>

#include "model/model.h"

/// The one list of the places in a Model that hold an index. Validation, Remap and pruning all walk it.
namespace smelt {

template <class T>
constexpr Kind kindOf() {
  if constexpr (std::is_same_v<T, Node>) return Kind::Node;
  if constexpr (std::is_same_v<T, Mesh>) return Kind::Mesh;
  if constexpr (std::is_same_v<T, Material>) return Kind::Material;
  if constexpr (std::is_same_v<T, Texture>) return Kind::Texture;
  if constexpr (std::is_same_v<T, ImageFile>) return Kind::Image;
  if constexpr (std::is_same_v<T, Skin>) return Kind::Skin;
  if constexpr (std::is_same_v<T, Camera>) return Kind::Camera;
  if constexpr (std::is_same_v<T, Light>) return Kind::Light;
  if constexpr (std::is_same_v<T, Clip>) return Kind::Clip;
  if constexpr (std::is_same_v<T, Scene>) return Kind::Scene;
  if constexpr (std::is_same_v<T, Morph>) return Kind::Morph;
  if constexpr (std::is_same_v<T, Constraint>) return Kind::Constraint;
  if constexpr (std::is_same_v<T, IkChain>) return Kind::IkChain;
  if constexpr (std::is_same_v<T, Closure>) return Kind::Closure;
  if constexpr (std::is_same_v<T, Anchor>) return Kind::Anchor;
  if constexpr (std::is_same_v<T, RigidBody>) return Kind::RigidBody;
  if constexpr (std::is_same_v<T, PhysicsJoint>) return Kind::PhysicsJoint;
  return Kind::Variant;
}

/// "node", "mesh", ...
std::string_view nameOf(Kind kind);

/// Calls `visit(kind, pointer to the Model member)` for each table.
template <class Visit>
void forEachTable(Visit&& visit) {
  visit(Kind::Node, &Model::nodes);
  visit(Kind::Mesh, &Model::meshes);
  visit(Kind::Material, &Model::materials);
  visit(Kind::Texture, &Model::textures);
  visit(Kind::Image, &Model::images);
  visit(Kind::Skin, &Model::skins);
  visit(Kind::Camera, &Model::cameras);
  visit(Kind::Light, &Model::lights);
  visit(Kind::Clip, &Model::clips);
  visit(Kind::Scene, &Model::scenes);
  visit(Kind::Variant, &Model::variants);
  visit(Kind::Morph, &Model::morphs);
  visit(Kind::Constraint, &Model::constraints);
  visit(Kind::IkChain, &Model::ikChains);
  visit(Kind::Closure, &Model::closures);
  visit(Kind::Anchor, &Model::anchors);
  visit(Kind::RigidBody, &Model::rigidBodies);
  visit(Kind::PhysicsJoint, &Model::physicsJoints);
}

size_t tableSize(const Model& model, Kind kind);

/// An entry of a table, or with no index, the Model itself.
struct Entry {
  Kind kind = Kind::Node;
  uint32_t index = kNoIndex;
};

/// `node "Door"`, or `node 3` if it has no name.
std::string describe(const Model& model, Entry entry);

struct Reference {
  Entry owner;
  Entry target;
  bool inExtension = false;
};

/// Visits every index that is set.
void forEachReference(const Model& model, const std::function<void(const Reference&)>& visit);

/// Replaces every index that is set by what `change` returns.
void changeReferences(Model& model, const std::function<uint32_t(Entry)>& change);

/// Visits every Element, down to texture slots and tracks.
void forEachElement(const Model& model, const std::function<void(const Element&)>& visit);
void forEachElement(Model& model, const std::function<void(Element&)>& visit);

}  // namespace smelt
