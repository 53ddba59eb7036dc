#include "geometry/vertex_order.h"

#include <meshoptimizer.h>

namespace smelt {

void optimiseVertexOrder(Model& model) {
  for (Mesh& mesh : model.meshes) {
    for (Primitive& primitive : mesh.primitives) {
      if (primitive.topology != Topology::Triangles) continue;
      std::vector<uint32_t>& indices = primitive.indices;
      if (!primitive.material || model.materials[primitive.material].alphaMode != AlphaMode::Blend) {
        meshopt_optimizeVertexCache(indices.data(), indices.data(), indices.size(), primitive.vertexCount());
      }
      std::vector<uint32_t> places(primitive.vertexCount(), kNoIndex);
      std::vector<uint32_t> sources;
      for (uint32_t& index : indices) {
        if (places[index] == kNoIndex) {
          places[index] = static_cast<uint32_t>(sources.size());
          sources.push_back(index);
        }
        index = places[index];
      }
      gatherVertices(primitive, sources);
    }
  }
}

}  // namespace smelt
