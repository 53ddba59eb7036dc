#include "model/level_marks.h"

#include <fmt/core.h>

namespace smelt {

Extension meshCollider(NodeId geometry, bool isConvex, bool isTrigger) {
  const char* role = isTrigger ? "trigger" : "collider";
  return {std::string(kBodiesExtension),
          fmt::format(R"({{"{}":{{"geometry":{{{}"node":0}}}}}})", role, isConvex ? R"("convexHull":true,)" : ""),
          {{fmt::format("/{}/geometry/node", role), Kind::Node, geometry.index}}};
}

Mesh bareSurfaceOf(const Mesh& mesh) {
  Primitive bare;
  for (const Primitive& primitive : mesh.primitives) {
    const auto first = static_cast<uint32_t>(bare.vertexCount());
    for (size_t i = 0; i < 3 * primitive.triangleCount(); ++i) bare.indices.push_back(first + primitive.indices[i]);
    bare.positions.insert(bare.positions.end(), primitive.positions.begin(), primitive.positions.end());
  }
  return {{mesh.name}, {std::move(bare)}};
}

}  // namespace smelt
