#include <algorithm>
#include <array>

#include "assembly/faces.h"
#include "model/bounds.h"
#include "model/hierarchy.h"
#include "model/skinning.h"
#include "smelt/outfit.h"

namespace smelt {
namespace {

using Triangle = std::array<glm::vec3, 3>;

// Answers whether a short segment meets any triangle.
class Obstacles {
 public:
  explicit Obstacles(std::vector<Triangle> triangles)
      : triangles_(std::move(triangles)), boxes_(2 * triangles_.size() + 2) {
    build(1, 0, triangles_.size());
  }

  bool block(const glm::vec3& from, const glm::vec3& step) const {
    Bounds box;
    box.add(from);
    box.add(from + step);
    return block(from, step, box, 1, 0, triangles_.size());
  }

 private:
  static constexpr size_t kLeaf = 4;

  void build(size_t node, size_t begin, size_t end) {
    for (size_t i = 3 * begin; i < 3 * end; ++i) boxes_[node].add(triangles_[i / 3][i % 3]);
    if (end - begin <= kLeaf) return;
    const glm::vec3 size = boxes_[node].size();
    const int axis = size.x > size.y && size.x > size.z ? 0 : size.y > size.z ? 1 : 2;
    const size_t middle = (begin + end) / 2;
    Triangle* const all = triangles_.data();
    std::ranges::nth_element(all + begin, all + middle, all + end, {},
                             [&](const Triangle& it) { return it[0][axis] + it[1][axis] + it[2][axis]; });
    build(2 * node, begin, middle);
    build(2 * node + 1, middle, end);
  }

  static bool meets(const Triangle& triangle, const glm::vec3& from, const glm::vec3& step) {
    constexpr float kOverlap = 1e-4f;  // so that no ray slips between neighbours
    const glm::vec3 ab = triangle[1] - triangle[0];
    const glm::vec3 ac = triangle[2] - triangle[0];
    const glm::vec3 offset = from - triangle[0];
    const glm::vec3 normal = glm::cross(ab, ac);
    const float facing = -glm::dot(step, normal);
    if (facing == 0) return false;
    const glm::vec3 swept = glm::cross(offset, step);
    const float u = glm::dot(ac, swept) / facing;
    const float v = -glm::dot(ab, swept) / facing;
    const float along = glm::dot(offset, normal) / facing;
    return u >= -kOverlap && v >= -kOverlap && u + v <= 1 + kOverlap && along >= 0 && along <= 1;
  }

  bool block(const glm::vec3& from, const glm::vec3& step, const Bounds& box, size_t node, size_t begin,
             size_t end) const {
    if (glm::any(glm::lessThan(box.max, boxes_[node].min)) || glm::any(glm::lessThan(boxes_[node].max, box.min))) {
      return false;
    }
    if (end - begin <= kLeaf) {
      return std::any_of(&triangles_[begin], &triangles_[begin] + (end - begin),
                         [&](const Triangle& triangle) { return meets(triangle, from, step); });
    }
    const size_t middle = (begin + end) / 2;
    return block(from, step, box, 2 * node, begin, middle) || block(from, step, box, 2 * node + 1, middle, end);
  }

  std::vector<Triangle> triangles_;
  std::vector<Bounds> boxes_;  // node n has the children 2n and 2n + 1
};

// Calls `visit(primitive, face, triangle)` for each shown triangle at rest, wound outward.
template <class Visit>
void forEachTriangle(const Model& model, Visit visit) {
  forEachPosedPrimitive(model, restPose(model), shownNodes(model), WithNormals::No,
                        [&](NodeId, const Primitive& primitive, PosedVertices&& posed) {
                          for (size_t face = 0; face < primitive.triangleCount(); ++face) {
                            const auto at = [&](size_t k) { return posed.positions[primitive.indices[3 * face + k]]; };
                            visit(primitive, face,
                                  posed.mirrored ? Triangle{at(2), at(1), at(0)} : Triangle{at(0), at(1), at(2)});
                          }
                        });
}

// From the corners, the edges and the middle, straight out and at 45 degrees all round. The slanted rays keep the
// skin just inside a collar or a cuff, which shows from the side.
bool isCovered(const Triangle& face, const Obstacles& clothes, float distance) {
  const glm::vec3 area = glm::cross(face[1] - face[0], face[2] - face[0]);
  if (!(glm::length(area) > 0)) return false;
  const glm::vec3 out = glm::normalize(area);
  const glm::vec3 along = glm::normalize(face[1] - face[0]);
  const glm::vec3 across = glm::cross(out, along);
  const float depth = distance / 10;  // skin may poke through the cloth by this much
  for (const glm::vec3& point : {(face[0] + face[1] + face[2]) / 3.0f, face[0], face[1], face[2],
                                 (face[0] + face[1]) / 2.0f, (face[1] + face[2]) / 2.0f, (face[2] + face[0]) / 2.0f}) {
    for (const glm::vec3& slant : {glm::vec3(0), along, -along, across, -across}) {
      if (!clothes.block(point - out * depth, (out + slant) * (distance + depth))) return false;
    }
  }
  return true;
}

}  // namespace

std::vector<uint32_t> coveredFaces(const Model& body, std::span<const SharedModel> clothes, float distance) {
  std::vector<Triangle> opaque;
  for (const SharedModel& part : clothes) {
    forEachTriangle(*part, [&](const Primitive& primitive, size_t, const Triangle& triangle) {
      const bool sheer = primitive.material && part->materials[primitive.material].alphaMode != AlphaMode::Opaque;
      if (!sheer && std::isfinite(glm::length(triangle[0] + triangle[1] + triangle[2]))) opaque.push_back(triangle);
    });
  }
  const Obstacles obstacles(std::move(opaque));

  std::map<const Primitive*, size_t> firstFace;
  size_t count = 0;
  for (const Mesh& mesh : body.meshes) {
    for (const Primitive& primitive : mesh.primitives)
      firstFace[&primitive] = std::exchange(count, count + faceCount(primitive));
  }
  // A mesh on several nodes loses a face only if it is covered on each.
  std::vector<std::optional<bool>> covered(count);
  forEachTriangle(body, [&](const Primitive& primitive, size_t face, const Triangle& triangle) {
    std::optional<bool>& verdict = covered[firstFace[&primitive] + face];
    verdict = verdict.value_or(true) && isCovered(triangle, obstacles, distance);
  });
  std::vector<uint32_t> faces;
  for (uint32_t face = 0; face < count; ++face) {
    if (covered[face].value_or(false)) faces.push_back(face);
  }
  return faces;
}

}  // namespace smelt
