// Clusters ETC1S endpoints from the top down. All points start in one cluster. The cluster whose split saves the most
// is split by two-means, until no split saves more error than its bits are worth. The leaves are then listed so that
// similar ones are neighbours, because BasisLZ stores an endpoint's index as its difference from the previous one.
#include "texture/etc1s/clusters.h"

#include <algorithm>
#include <cassert>
#include <numeric>
#include <queue>
#include <span>

#include "platform/parallel.h"

namespace smelt::etc1s {
namespace {

constexpr size_t kBrightnessAxis = 2;
constexpr int kSplitRounds = 3;
constexpr float kEndpointBits = 16;  // about what one more entry takes in the codebook

float dot(const Point& a, const Point& b) { return (a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3]); }

Point minus(const Point& a, const Point& b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2], a[3] - b[3]}; }

float squaredDistance(const Point& a, const Point& b) { return dot(minus(a, b), minus(a, b)); }

struct Mass {
  Point sum{};
  float weight = 0;

  void add(const Point& point, float pointWeight) {
    for (size_t i = 0; i < sum.size(); ++i) sum[i] += point[i] * pointWeight;
    weight += pointWeight;
  }

  Point centre() const {
    Point point = sum;
    for (float& value : point) value /= std::max(weight, 1e-6F);
    return point;
  }
};

struct Node {
  Cluster range;
  Point centre;
  uint32_t middle = 0;  // where a split would divide the range
  std::array<Point, 2> halves{};
  size_t firstChild = 0;  // 0 while it is a leaf
};

/// Plans a split by a few rounds of two-means, and returns what it saves beyond the price of its bits.
float planSplit(Node& node, std::span<WeightedPoint> all, float price) {
  const auto points = all.subspan(node.range.begin, node.range.end - node.range.begin);
  if (points.size() < 2) return 0;
  Point spread{};
  for (const WeightedPoint& each : points) {
    const Point offset = minus(each.point, node.centre);
    for (size_t i = 0; i < spread.size(); ++i) spread[i] += offset[i] * offset[i] * each.weight;
  }
  Point normal{};
  normal[std::ranges::max_element(spread) - spread.begin()] = 1;
  float boundary = dot(normal, node.centre);
  const auto side = [&](const WeightedPoint& each) { return dot(each.point, normal) > boundary; };
  std::array<Mass, 2> masses;
  for (int round = 0;; ++round) {
    masses = {};
    for (const WeightedPoint& each : points) masses[side(each)].add(minus(each.point, node.centre), each.weight);
    if (masses[0].weight == 0 || masses[1].weight == 0) return 0;
    for (int half = 0; half < 2; ++half) node.halves[half] = minus(node.centre, minus({}, masses[half].centre()));
    if (round + 1 == kSplitRounds) break;
    normal = minus(node.halves[1], node.halves[0]);
    boundary = (dot(normal, node.halves[0]) + dot(normal, node.halves[1])) / 2;
  }
  node.middle = node.range.begin;
  for (WeightedPoint& each : points) {
    if (!side(each)) std::swap(each, all[node.middle++]);
  }
  assert(node.middle > node.range.begin && node.middle < node.range.end);
  // Splitting lowers the squared error by the squared distance between the halves, times `pairing`.
  const float weight = masses[0].weight + masses[1].weight;
  const float pairing = masses[0].weight * masses[1].weight / weight;
  // A new entry takes bits in the codebook, and telling the halves apart takes some in each block.
  const float bits = kEndpointBits + 3 * pairing;
  return pairing * squaredDistance(node.halves[0], node.halves[1]) - price * bits;
}

/// Lists the leaves, visiting first the child that lies nearer to the leaf before and farther from what follows.
std::vector<Cluster> leavesInOrder(const std::vector<Node>& nodes) {
  std::vector<Cluster> leaves;
  Point last{};
  for (std::vector<size_t> pending{0}; !pending.empty();) {
    const Node& node = nodes[pending.back()];
    pending.pop_back();
    if (node.firstChild == 0) {
      leaves.push_back(node.range);
      last = node.centre;
      continue;
    }
    const auto detour = [&](size_t first) {
      return squaredDistance(last, node.halves[first]) +
             (pending.empty() ? 0 : squaredDistance(node.halves[1 - first], nodes[pending.back()].centre));
    };
    const size_t first = detour(1) < detour(0) ? 1 : 0;
    pending.insert(pending.end(), {node.firstChild + 1 - first, node.firstChild + first});
  }
  return leaves;
}

}  // namespace

Point pointOf(const std::array<float, 3>& colour, float contrast) {
  // Four times an orthonormal basis, for 16 texels. Selectors make up for part of a miss in brightness or contrast.
  constexpr float kUncompensated = 0.7F;
  return {2.83F * (colour[0] - colour[2]), 1.63F * (colour[0] + colour[2] - 2 * colour[1]),
          2.31F * kUncompensated * (colour[0] + colour[1] + colour[2]), 6.93F * kUncompensated * contrast};
}

std::vector<Cluster> splitIntoClusters(std::vector<WeightedPoint>& points, float price, size_t maxClusters) {
  Mass whole;
  for (const WeightedPoint& each : points) whole.add(each.point, each.weight);
  std::vector<Node> nodes;
  std::priority_queue<std::pair<float, size_t>> worthSplitting;
  const auto addNode = [&](Cluster range, const Point& centre) {
    nodes.push_back({range, centre});
    if (const float gain = planSplit(nodes.back(), points, price); gain > 0)
      worthSplitting.emplace(gain, nodes.size() - 1);
  };
  addNode({0, static_cast<uint32_t>(points.size())}, whole.centre());
  for (size_t leaves = 1; leaves < maxClusters && !worthSplitting.empty(); ++leaves) {
    const size_t index = worthSplitting.top().second;
    worthSplitting.pop();
    nodes[index].firstChild = nodes.size();
    const Node parent = nodes[index];
    addNode({parent.range.begin, parent.middle}, parent.halves[0]);
    addNode({parent.middle, parent.range.end}, parent.halves[1]);
  }
  return leavesInOrder(nodes);
}

std::vector<Neighbours> nearestNeighbours(const std::vector<Point>& points, size_t count, size_t firstIndex) {
  std::vector<uint16_t> order(points.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](uint16_t i) { return points[i][kBrightnessAxis]; });
  std::vector<Neighbours> result(points.size());
  std::vector<Point> sorted;
  for (const uint16_t i : order) sorted.push_back(points[i]);
  parallelFor(order.size(), [&](size_t rank) {
    const Point& point = sorted[rank];
    std::array<std::pair<float, uint16_t>, Effort::kMostNeighbours> storage;
    const auto nearest = std::span(storage).first(count);
    std::ranges::fill(nearest, std::pair{1e30F, order[rank]});
    // Looks outward in order of brightness, until that alone is too far.
    const auto consider = [&](size_t otherRank) {
      if (otherRank >= order.size()) return false;
      const Point& other = sorted[otherRank];
      const float distance = squaredDistance(point, other);
      if (distance < nearest.back().first) {
        size_t slot = count - 1;
        for (; slot > 0 && nearest[slot - 1].first > distance; --slot) nearest[slot] = nearest[slot - 1];
        nearest[slot] = {distance, order[otherRank]};
      }
      const float gap = point[kBrightnessAxis] - other[kBrightnessAxis];
      return gap * gap < nearest.back().first;
    };
    bool darker = true;
    bool lighter = true;
    for (size_t step = 1; darker || lighter; ++step) {
      darker = darker && consider(rank - step);
      lighter = lighter && consider(rank + step);
    }
    for (size_t i = 0; i < count; ++i) result[order[rank]][i] = static_cast<uint16_t>(firstIndex + nearest[i].second);
  });
  return result;
}

}  // namespace smelt::etc1s
