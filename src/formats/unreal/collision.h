#pragma once

#include "formats/unreal/placement.h"

namespace smelt::unreal {

/// One shape of a body's simple collision, in metres.
struct CollisionShape {
  enum class Type : uint8_t { Box, Sphere, Capsule, Hull };

  Type type = Type::Box;
  Placement local;
  glm::vec3 size{0};  // a box's sides; else the radius and, of a capsule along Y, the length between its caps
  Primitive hull;
};

struct Collision {
  std::vector<CollisionShape> shapes;
  bool usesTriangles = false;  // the drawn mesh stands in for the shapes
  std::string profile;         // as "BlockAll", for the components that do not choose
};

/// From the BodySetup that the property `name` of a mesh or a brush names. Empty if there is none.
Collision readCollision(const Properties& owner, std::string_view name);

/// The outward triangles around the points. Empty if they lie in a plane.
Primitive convexHullOf(std::span<const glm::vec3> points);

}  // namespace smelt::unreal
