#include "bake/packing.h"

#include "formats/gltf/write.h"
#include "geometry/round_attributes.h"
#include "geometry/vertex_order.h"
#include "geometry/weld.h"
#include "model/clip_compression.h"

namespace smelt {

void packForDownload(Model& model, const ModelSettings& settings, bool compress, const PositionRounding& rounding,
                     float uvTolerance) {
  for (size_t i = 0; settings.dropUnusedUvs && i < model.meshes.size(); ++i) dropUnusedUvs(model, model.meshes[i]);
  if (!compress) return optimiseVertexOrder(model);
  const auto tolerance = static_cast<float>(settings.tolerance);
  compressClips(model, tolerance);
  roundPositions(model, rounding, tolerance);
  roundAttributes(model, tolerance, uvTolerance);
  // Vertices that differed only by noise are now equal.
  if (settings.weld) weld(model);
  optimiseVertexOrder(model, compressedSizeOf);
}

}  // namespace smelt
