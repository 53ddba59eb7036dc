#pragma once

#include "packs/unreal/package_writer.h"

namespace smelt::test {

/// A .umap in the layout of UE 5.3, or the package of one of its actors.
class MapWriter : public PackageWriter {
 public:
  /// `map` is empty for the map itself, and else names the one that the actor belongs to.
  explicit MapWriter(const std::string& path, const std::string& map = {});

  /// Adds an actor, and the component at its root. Returns that component. A `type` that starts with a slash is the
  /// package of a Blueprint.
  int32_t actor(const std::string& type, const std::string& label, const std::string& componentType,
                const Bytes& component, const Bytes& rest = {}, const Bytes& own = {});
  int32_t prop(const std::string& label, const std::string& mesh, const Bytes& component = {}, const Bytes& own = {});
  void sublevel(const std::string& path, const glm::dvec3& location);

  /// Unreal's numbers: centimetres, and pitch, yaw and roll in degrees.
  Bytes at(const glm::dvec3& location, const glm::dvec3& rotator = {}, const glm::dvec3& scale = glm::dvec3(1));

 private:
  int32_t level_ = 0;
  int32_t last_ = 0;
};

/// A Blueprint whose root component shows the mesh.
Bytes blueprintPackage(const std::string& path, const std::string& mesh);

}  // namespace smelt::test
