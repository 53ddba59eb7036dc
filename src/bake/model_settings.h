#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/settings.h"
#include "geometry/simplify.h"

namespace smelt {

struct ModelSettings {
  std::string encoder = "gltf-transform";
  std::vector<std::string> lodEncoders;
  std::optional<int> lodCount;       // unset writes only the levels that pay
  std::vector<double> lodRatios;     // empty is "auto"
  std::vector<double> lodDistances;  // empty is "auto", which follows from `lodPixelError`
  double lodPixelError = 1;
  double simplifyError = 0.5;
  bool weld = true;
  bool meshopt = true;
  std::vector<bool> lodMeshopt;
  bool meshoptKhr = false;
  double tolerance = 1;
  bool dropUnusedUvs = false;
  bool aggressiveSimplify = false;
  std::vector<bool> lodAggressive;
  bool msftLod = false;

  bool level = false;
  std::vector<std::string> keep;
  std::string colliders = "authored";
  double cellSize = 0;
};

Settings declare(ModelSettings& settings);
/// Only those that say how one level is compressed.
Settings declarePacking(ModelSettings& settings);

/// The share of the source's triangles that each level aims at. There are `lodCount` levels, or as many as the shorter
/// of the two lists has. If the settings give no number, there are three, or `authoredLevels` if that is more.
std::vector<double> plannedLodRatios(const ModelSettings& settings, size_t authoredLevels = 0);

/// The settings as a manifest shows them, with numbers for `lodRatios` and for `lodCount`, which counts what shipped.
ModelSettings asShipped(ModelSettings settings, size_t levels);

SimplifyOptions simplifyOptionsFor(const ModelSettings& settings, size_t level, double ratio);
bool compresses(const ModelSettings& settings, size_t level);

}  // namespace smelt
