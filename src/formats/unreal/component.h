#pragma once

#include "formats/unreal/placement.h"

namespace smelt::unreal {

/// An actor or one of its components. It stores only what differs from its template, so the objects that it takes the
/// rest from follow it, nearest first.
struct Layers {
  std::vector<Object> objects;

  /// The nearest that sets the property, or else the first.
  const Properties& with(std::string_view name) const;
  /// Likewise, for a member of a struct.
  Properties with(std::string_view name, std::string_view member) const;
  bool flag(std::string_view name, bool otherwise = false) const { return with(name).flag(name, otherwise); }
  std::string word(std::string_view name, std::string_view otherwise = {}) const {
    return with(name).word(name, otherwise);
  }
  float number(std::string_view name, float otherwise) const { return with(name).value<float>(name, otherwise); }
  glm::dvec3 triple(std::string_view name, const glm::dvec3& otherwise = {}) const {
    return readTriple(with(name), name, otherwise);
  }
};

/// Those of an instanced static mesh component, in its own space.
std::vector<Placement> readInstances(const Layers& component);

/// Of a directional, point or spot light's component, whose class is `type`. It shines along the component's +X.
Light readLight(const Layers& component, std::string_view type);

}  // namespace smelt::unreal
