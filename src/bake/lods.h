#pragma once

#include <string_view>
#include <vector>

#include "bake/model_settings.h"
#include "core/report.h"
#include "formats/gltf/write.h"
#include "model/model.h"

namespace smelt {

/// 1080 lines over a vertical field of view of 60 degrees.
constexpr double kPixelsPerRadian = 935;

/// Whether a level saves enough triangles over the one before it to be worth a download.
bool lodPays(double triangles, double trianglesBefore);

struct Lod {
  Model model;  // ready to write; every level has the same nodes, materials, images and primitive counts
  GltfWriteOptions format;
  size_t triangles = 0;
  double ratio = 1;           // of the source's triangles
  float error = 0;            // measured, in metres
  float shadingError = 0;     // as a distance; see Simplified
  double distance = 0;        // from which it shows, in metres from the model's origin, as engines measure it
  double centreDistance = 0;  // the same from the centre of its bounds, for screen coverage
  std::string_view stoppedBy;
};

/// Returns the model itself, and after it each simpler level that saves enough triangles to be worth a download; with
/// `lodCount`, also those that do not. A level whose ratio or distance is out of order is left out with a warning.
///
/// Each level is welded, ordered for the vertex cache and rounded. Meshes named `_LOD1` and so on become the levels of
/// their namesake, and collision meshes are never simplified. Clips stay in the first level only.
std::vector<Lod> bakeLods(Model model, const ModelSettings& settings, Report& report);

/// The first level, with the others in it as MSFT_lod and their distances as screen coverage.
Model joinAsMsftLod(const std::vector<Lod>& lods, Report& report);

Metrics metricsOf(const Lod& lod);

}  // namespace smelt
