#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "texture/etc1s/effort.h"

/// Geometry in the space where ETC1S endpoints are compared.
namespace smelt::etc1s {

/// Two axes of hue, then brightness and contrast, scaled so that a squared distance is about a block's added error.
using Point = std::array<float, 4>;

/// `colour` is a block's centre, and `contrast` the standard deviation of its grey level.
Point pointOf(const std::array<float, 3>& colour, float contrast);

struct WeightedPoint {
  Point point;
  float weight;
  uint32_t id;
};

struct Cluster {
  uint32_t begin;  // a range of the reordered points
  uint32_t end;
};

/// Splits the points again and again, while a split saves more error than its bits are worth at `price`. Reorders them
/// so that each cluster is a range, and neighbouring clusters are alike.
std::vector<Cluster> splitIntoClusters(std::vector<WeightedPoint>& points, float price, size_t maxClusters);

using Neighbours = std::array<uint16_t, Effort::kMostNeighbours>;

/// For each point, the indices of the `count` nearest others, plus `firstIndex`. With too few points, its own fills the
/// rest.
std::vector<Neighbours> nearestNeighbours(const std::vector<Point>& points, size_t count, size_t firstIndex);

}  // namespace smelt::etc1s
