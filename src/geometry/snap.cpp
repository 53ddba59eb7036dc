#include "geometry/snap.h"

#include <algorithm>
#include <cmath>

#include "model/bounds.h"

namespace smelt {
namespace {

constexpr float kStepsAlongPart = 0x1p15f;
constexpr float kStepsAcrossPart = 0x1p8f;
// A part thinner than this share of its length is a plane, whose thickness is only rounding noise.
constexpr float kFlatShare = 0x1p-13f;
constexpr float kDirectionStep = 0x1p-10f;
constexpr float kUvStep = 0x1p-16f;

template <class Vector>
void snap(std::vector<Vector>& values, float step) {
  for (Vector& value : values) {
    for (int k = 0; k < Vector::length(); ++k) {
      // Larger floats are multiples already; adding zero removes a negative zero.
      if (std::abs(value[k]) < step * 0x1p23f) value[k] = std::nearbyint(value[k] / step) * step + 0.0f;
    }
  }
}

}  // namespace

float gridStepOf(const Model& model) {
  float step = INFINITY;
  for (const Mesh& mesh : model.meshes) {
    for (const Primitive& primitive : mesh.primitives) {
      Bounds bounds;
      for (const glm::vec3& position : primitive.positions) bounds.add(position);
      const glm::vec3 size = bounds.size();
      const float longest = std::max({size.x, size.y, size.z});
      if (longest > 0) step = std::min(step, longest / kStepsAlongPart);
      for (int k = 0; k < 3; ++k) {
        if (size[k] > longest * kFlatShare) step = std::min(step, size[k] / kStepsAcrossPart);
      }
    }
  }
  return std::ldexp(1.0f, std::isnormal(step) ? std::ilogb(step) : -20);
}

void snapToGrid(Model& model, float step) {
  for (Mesh& mesh : model.meshes) {
    for (Primitive& primitive : mesh.primitives) {
      snap(primitive.positions, step);
      for (std::vector<glm::vec2>& uvs : primitive.uvs) snap(uvs, kUvStep);
      for (MorphTarget& target : primitive.targets) {
        snap(target.positions, step);
        snap(target.normals, kDirectionStep);
        snap(target.tangents, kDirectionStep);
      }
    }
  }
}

}  // namespace smelt
