#include "assembly/faces.h"

#include <algorithm>

namespace smelt {

VertexNumbers removeFaces(Model& model, std::span<const uint32_t> faces) {
  VertexNumbers all;
  size_t first = 0;
  for (size_t m = 0; m < model.meshes.size() && !faces.empty(); ++m) {
    std::vector<Primitive>& primitives = model.meshes[m].primitives;
    for (uint32_t p = 0; p < primitives.size(); ++p) {
      Primitive& primitive = primitives[p];
      const size_t start = std::exchange(first, first + faceCount(primitive));
      if (faces.empty() || faces[0] >= first) continue;
      const size_t corners = cornersOf(primitive.topology);
      std::vector<uint32_t> kept;
      for (size_t face = start; face < first; ++face) {
        if (!faces.empty() && faces[0] == face) {
          faces = faces.subspan(1);
        } else {
          std::copy_n(&primitive.indices[(face - start) * corners], corners, std::back_inserter(kept));
        }
      }
      std::vector<uint32_t>& numbers = all[{MeshId(m), p}];
      numbers.assign(kept.empty() ? 0 : primitive.vertexCount(), kNoIndex);
      for (const uint32_t vertex : kept) numbers[vertex] = 0;
      uint32_t next = 0;
      for (uint32_t& number : numbers) number = number == kNoIndex ? number : next++;
      primitive.indices = std::move(kept);
      dropUnusedVertices(primitive);
    }
    std::erase_if(primitives, [](const Primitive& primitive) { return primitive.indices.empty(); });
  }
  return all;
}

}  // namespace smelt
