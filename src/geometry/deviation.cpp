// Estimates the Hausdorff distance between a model and one of its levels of detail: the farthest that any point of
// either surface is from the other surface. Both directions count, since one alone would miss a spike or a part that
// vanished.
//
// Points are sampled on each surface and looked up in a tree of the other's triangles. Only the maximum matters, so a
// search stops at the first triangle that is nearer than the largest distance so far, which is usually the first one
// tried. Where thousands of triangles overlap, no tree tells them apart. The searches then run out of their budget and
// settle for a triangle that is not the nearest, which can only overstate the distance.
#include "geometry/deviation.h"

#include <algorithm>
#include <array>

#include "geometry/placement.h"
#include "geometry/triangle_tree.h"
#include "model/skinning.h"

namespace smelt {
namespace {

// Samples can only underestimate a maximum.
constexpr float kMargin = 1.25f;
constexpr float kPosesPerSecond = 15;
// Bounds on the work, in sample points: for one pose, and for all.
constexpr size_t kPointsAtRest = 400'000;
constexpr size_t kPointsInMotion = 12'000'000;
// In boxes and triangles tried: what the searches start with, and what each point adds.
constexpr size_t kTriesAtFirst = 1'000'000;
constexpr size_t kTriesPerPoint = 32;

// Barycentric. A dense mesh needs only the first; vertices are sampled apart.
constexpr std::array<glm::vec3, 7> kSamplePoints{{{1 / 3.0f, 1 / 3.0f, 1 / 3.0f},
                                                  {0.5f, 0.5f, 0},
                                                  {0, 0.5f, 0.5f},
                                                  {0.5f, 0, 0.5f},
                                                  {2 / 3.0f, 1 / 6.0f, 1 / 6.0f},
                                                  {1 / 6.0f, 2 / 3.0f, 1 / 6.0f},
                                                  {1 / 6.0f, 1 / 6.0f, 2 / 3.0f}}};

// One model's triangles in world space, with each mesh drawn once.
class Side {
 public:
  Side(const Model& model, const std::vector<NodeId>& nodes, const Pose& pose, size_t fewestPoints)
      : model_(model), nodes_(nodes), tree_(positionsAt(pose), allIndices()) {
    const size_t affordable = kPointsAtRest / std::max<size_t>(tree_.triangles().size(), 1);
    pointsPerTriangle_ = std::clamp(affordable, fewestPoints, kSamplePoints.size());
  }

  void move(const Pose& pose) { tree_.refit(positionsAt(pose)); }
  size_t pointCount() const { return tree_.positions().size() + pointsPerTriangle_ * tree_.triangles().size(); }

  // Raises `farthest`, which is squared, to cover each of this side's sample points.
  void measureTo(const Side& other, float& farthest) {
    const bool first = hints_.empty();
    hints_.resize(pointCount());
    size_t next = 0;
    const auto sample = [&](const glm::vec3& point) {
      // The last pose's nearest triangle is the best guess, and failing that the last point's.
      if (first && next) hints_[next] = hints_[next - 1];
      budget_ += kTriesPerPoint;
      farthest = std::max(farthest, other.tree_.nearest(point, farthest, hints_[next++], budget_));
    };
    const std::vector<glm::vec3>& positions = tree_.positions();
    std::vector<bool> sampled(positions.size());
    for (const glm::uvec3& corners : tree_.triangles()) {
      for (const uint32_t vertex : {corners.x, corners.y, corners.z}) {
        if (!sampled[vertex]) sample(positions[vertex]);
        sampled[vertex] = true;
      }
      const glm::mat3 triangle(positions[corners.x], positions[corners.y], positions[corners.z]);
      for (size_t k = 0; k < pointsPerTriangle_; ++k) sample(triangle * kSamplePoints[k]);
    }
  }

 private:
  std::vector<glm::vec3> positionsAt(const Pose& pose) const {
    std::vector<glm::mat4> world = worldMatrices(model_, pose);
    // Measured from one of the meshes, since at map coordinates the floats' rounding would pass for an error.
    const glm::vec4 origin = nodes_.empty() ? glm::vec4(0) : glm::vec4(glm::vec3(world[nodes_[0].index][3]), 0);
    for (glm::mat4& matrix : world) matrix[3] -= origin;
    std::vector<glm::vec3> all;
    for (const NodeId id : nodes_) {
      const Node& node = model_.nodes[id];
      const auto joints = node.skin ? jointMatrices(model_.skins[node.skin], world) : std::vector<glm::mat4>();
      for (const Primitive& primitive : model_.meshes[node.mesh].primitives) {
        const PosedVertices posed =
            poseVertices(primitive, pose.weights[id.index], joints, world[id.index], WithNormals::No);
        all.insert(all.end(), posed.positions.begin(), posed.positions.end());
      }
    }
    return all;
  }

  std::vector<uint32_t> allIndices() const {
    std::vector<uint32_t> all;
    uint32_t base = 0;
    for (const NodeId id : nodes_) {
      for (const Primitive& primitive : model_.meshes[model_.nodes[id].mesh].primitives) {
        for (size_t i = 0; i < 3 * primitive.triangleCount(); ++i) all.push_back(base + primitive.indices[i]);
        base += primitive.vertexCount();
      }
    }
    return all;
  }

  const Model& model_;
  const std::vector<NodeId>& nodes_;
  TriangleTree tree_;
  size_t pointsPerTriangle_ = 0;
  std::vector<uint32_t> hints_;
  size_t budget_ = kTriesAtFirst;
};

}  // namespace

float measureDeviation(const Model& source, const Model& level) {
  std::vector<NodeId> nodes;
  bool deforms = false;
  for (const MeshPlacement& placement : placementsOf(source)) {
    if (!placement.node) continue;
    const Node& node = source.nodes[nodes.emplace_back(placement.node)];
    deforms |= node.skin || source.meshes[node.mesh].targetCount();
  }
  const Pose rest = restPose(source);
  Side fine(source, nodes, rest, 0);
  Side coarse(level, nodes, rest, 1);
  float farthest = 0;
  const auto measure = [&] {
    coarse.measureTo(fine, farthest);
    fine.measureTo(coarse, farthest);
  };
  measure();

  double seconds = 0;
  for (const Clip& clip : source.clips) seconds += durationOf(clip);
  const double affordable = static_cast<double>(kPointsInMotion) /
                            static_cast<double>(fine.pointCount() + coarse.pointCount() + source.nodes.size() + 1);
  const double rate = std::min<double>(kPosesPerSecond, affordable / std::max(seconds, 1.0));
  for (size_t i = 0; deforms && i < source.clips.size(); ++i) {
    const float duration = std::max(durationOf(source.clips[i]), 0.0f);
    const int poses = 1 + static_cast<int>(duration * rate);
    for (int k = 0; k < poses; ++k) {
      const Pose pose =
          poseAt(source, source.clips[i], duration * (static_cast<float>(k) + 0.5f) / static_cast<float>(poses));
      fine.move(pose);
      coarse.move(pose);
      measure();
    }
  }
  return kMargin * std::sqrt(farthest);
}

}  // namespace smelt
