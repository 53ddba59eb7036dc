#pragma once

#include <string>

#include "assembly/origins.h"
#include "model/remap.h"

namespace smelt {

/// Gathers the physics settings of the sources that have rigid bodies.
class PhysicsMerger {
 public:
  /// Also takes the source's lengths to metres. Throws if its profileRadiusScale differs from an earlier one.
  void add(Model& source, const std::string& label);
  const PhysicsSettings& result() const { return result_; }

 private:
  PhysicsSettings result_;
  std::optional<std::string> first_;
};

/// Once `remap` knows the twin nodes, tells it of the constraints, chains, closures, bodies and joints that an earlier
/// source has too. Returns the conflicts.
std::vector<Error> mergeEqualDynamics(const Model& model, const Origins& origins, Remap& remap);

/// Tells `remap` to remove those five tables of a source that `appended` brought.
void removeDynamics(const Model& source, const Remap& appended, Remap& remap);

}  // namespace smelt
