#pragma once

#include <vector>

#include "smelt/model.h"
#include "smelt/report.h"

/// Needs smelt::pipeline.
namespace smelt {

struct LodOptions {
  /// The share of the triangles that each level aims at, falling from the first, which is usually 1. If empty, only
  /// the levels that save enough are made.
  std::vector<double> ratios = {};
  double pixelError = 1;  // that a level may show at its distance
};

struct LevelOfDetail {
  Model model;  // with the nodes, materials and images of the source; only the first level has its clips
  size_t triangles = 0;
  float error = 0;      // in metres
  double distance = 0;  // from which to show it, in metres
};

/// The levels that a build would ship, finest first.
std::vector<LevelOfDetail> makeLevelsOfDetail(Model model, const LodOptions& options, Report& report);

}  // namespace smelt
