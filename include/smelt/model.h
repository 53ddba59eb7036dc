#pragma once

#include <optional>
#include <string>
#include <vector>

#include <glm/ext/quaternion_float.hpp>
#include <glm/mat4x4.hpp>

#include "smelt/dynamics.h"
#include "smelt/element.h"
#include "smelt/id.h"
#include "smelt/material.h"
#include "smelt/mesh.h"

/// The one in-memory form of every model, in glTF's conventions: metres, Y up, right-handed.
namespace smelt {

struct Skin : Element {
  std::vector<NodeId> joints;
  SharedArray<glm::mat4> inverseBinds;  // one for each joint
  NodeId skeleton;
};
using SkinId = Id<Skin>;

/// Looks along -Z.
struct Camera : Element {
  bool orthographic = false;
  float yfov = 0.8f;      // radians
  float aspectRatio = 0;  // 0 follows the viewport
  float xmag = 1;         // half the width of an orthographic view
  float ymag = 1;
  float znear = 0.1f;
  float zfar = 0;  // 0 is infinite
};
using CameraId = Id<Camera>;

/// Shines along -Z.
struct Light : Element {
  enum class Type : uint8_t { Directional, Point, Spot };

  Type type = Type::Point;
  glm::vec3 color{1};
  float intensity = 1;  // lux if directional, else candela
  float range = 0;      // 0 is infinite
  float innerConeAngle = 0;
  float outerConeAngle = 0.78539816f;
};
using LightId = Id<Light>;

struct Node : Element {
  Transform local;
  std::vector<NodeId> children;
  MeshId mesh;
  SkinId skin;
  CameraId camera;
  LightId light;
  std::vector<float> weights;          // overrides the mesh's morph weights
  std::vector<NamedStream> instances;  // GPU instancing: TRANSLATION, ROTATION, SCALE and custom streams
};

enum class Interpolation : uint8_t { Linear, Step, CubicSpline };

/// The keys of one property.
struct Track : Element {
  /// An `Other` track has no node: an extension of its `target` says what it drives.
  enum class Property : uint8_t { Translation, Rotation, Scale, Weights, Other };

  NodeId node;
  Property property = Property::Translation;
  Interpolation interpolation = Interpolation::Linear;
  SharedArray<float> times;  // seconds, rising
  /// For each key: xyz, a quaternion's xyzw, or a weight for each morph target.
  /// A cubic spline has three such groups: in-tangent, value, out-tangent.
  SharedArray<float> values;
  uint32_t otherComponents = 1;  // of each value of an `Other` track
  Element target;
};

struct Clip : Element {
  SharedArray<Track> tracks;
};
using ClipId = Id<Clip>;

struct Scene : Element {
  std::vector<NodeId> roots;
};
using SceneId = Id<Scene>;

struct Model : Element {
  Table<Node> nodes;
  Table<Mesh> meshes;
  Table<Material> materials;
  Table<Texture> textures;
  Table<ImageFile> images;
  Table<Skin> skins;
  Table<Camera> cameras;
  Table<Light> lights;
  Table<Clip> clips;
  Table<Scene> scenes;
  Table<Variant> variants;
  SceneId defaultScene;
  std::string copyright;
  Element asset;
  Table<Morph> morphs;  // a mesh's morph targets need no entry here
  Table<Constraint> constraints;
  Table<IkChain> ikChains;
  Table<Closure> closures;
  Table<Anchor> anchors;
  Table<RigidBody> rigidBodies;
  Table<PhysicsJoint> physicsJoints;
  PhysicsSettings physics;
};

/// Makes the model's vertex streams, tracks, bind matrices and extensions immutable, so that its copies, merges and
/// outfits hold the same memory. A model that `load` returns is so already.
void shareArrays(Model& model);

}  // namespace smelt
