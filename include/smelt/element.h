#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "smelt/shared_array.h"

namespace smelt {

/// The tables of a Model.
enum class Kind : uint8_t {
  Node,
  Mesh,
  Material,
  Texture,
  Image,
  Skin,
  Camera,
  Light,
  Clip,
  Scene,
  Variant,
  Morph,
  Constraint,
  IkChain,
  Closure,
  Anchor,
  RigidBody,
  PhysicsJoint
};
constexpr size_t kKindCount = 18;

/// An index inside an extension's JSON. The writer puts `index` there, so passes keep it right without parsing.
struct Link {
  std::string at;  // a JSON pointer to a number, or to a path such as "/nodes/3/scale"
  Kind kind = Kind::Node;
  uint32_t index = 0;  // kNoIndex once its target is gone

  bool operator==(const Link&) const = default;
};

/// A glTF extension that has no typed field in the Model.
struct Extension {
  std::string name;
  std::string json;
  std::vector<Link> links = {};
  bool required = false;
  bool opaque = false;  // unknown, and holds whole numbers that may be indices

  bool operator==(const Extension&) const = default;
};

/// What every part of a Model carries.
struct Element {
  std::string name;
  std::string extras;  // JSON text, or empty
  SharedArray<Extension> extensions;

  const Extension* extension(std::string_view wanted) const {
    for (const Extension& candidate : extensions) {
      if (candidate.name == wanted) return &candidate;
    }
    return nullptr;
  }
  /// Returns whether it had one.
  bool removeExtension(std::string_view unwanted) {
    const auto isUnwanted = [&](const Extension& candidate) { return candidate.name == unwanted; };
    return extension(unwanted) && std::erase_if(extensions.edit(), isUnwanted) > 0;
  }

  bool operator==(const Element&) const = default;
};

}  // namespace smelt
