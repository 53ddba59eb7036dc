#pragma once

#include <span>

#include "sky/hdr_image.h"

/// Directions here are those by which a GPU looks into a cube map. That space is left-handed, so the world's, which is
/// glTF's, has the opposite X.
namespace smelt {

constexpr int kCubeFaces = 6;

/// The faces +X, -X, +Y, -Y, +Z and -Z, one after another.
struct Cubemap {
  int size = 0;
  std::vector<glm::vec3> texels;

  static Cubemap blank(int size) { return {size, std::vector<glm::vec3>(size_t{kCubeFaces} * size * size)}; }

  /// A unit vector through the middle of a texel.
  glm::vec3 directionOf(size_t texel) const;
  /// In steradians.
  float solidAngleOf(size_t texel) const;
};

inline glm::vec3 toWorld(glm::vec3 direction) { return {-direction.x, direction.y, direction.z}; }

/// Where a direction meets the cube: `u` and `v` run from 0 to 1 across and down the face.
struct CubePoint {
  int face;
  float u;
  float v;
};

inline CubePoint cubePointOf(glm::vec3 d) {
  const auto on = [](int face, float across, float down, float out) {
    const float scale = 0.5F / std::abs(out);
    return CubePoint{face, across * scale + 0.5F, down * scale + 0.5F};
  };
  if (std::abs(d.x) >= std::abs(d.y) && std::abs(d.x) >= std::abs(d.z))
    return d.x > 0 ? on(0, -d.z, -d.y, d.x) : on(1, d.z, -d.y, d.x);
  if (std::abs(d.y) >= std::abs(d.z)) return d.y > 0 ? on(2, d.x, d.z, d.y) : on(3, d.x, -d.z, d.y);
  return d.z > 0 ? on(4, d.x, -d.y, d.z) : on(5, -d.x, -d.y, d.z);
}

/// Bilinear filtering that crosses the edges of the faces.
class CubeSampler {
 public:
  explicit CubeSampler(const Cubemap& cube);

  glm::vec3 at(const CubePoint& point) const {
    const float x = point.u * size_ + 0.5F;
    const float y = point.v * size_ + 0.5F;
    const auto column = static_cast<int>(x);
    const auto row = static_cast<int>(y);
    const glm::vec3* top = &padded_[(point.face * stride_ + row) * stride_ + column];
    const glm::vec3* bottom = top + stride_;
    const float right = x - static_cast<float>(column);
    const glm::vec3 above = top[0] + (top[1] - top[0]) * right;
    return above + (bottom[0] + (bottom[1] - bottom[0]) * right - above) * (y - static_cast<float>(row));
  }

 private:
  float size_;
  size_t stride_;
  std::vector<glm::vec3> padded_;  // each face has a border of its neighbours' texels
};

/// The middle of the panorama faces the world's +X, as in three.js.
Cubemap cubeOfPanorama(const HdrImage& panorama, int size);
/// From a cross, lying or standing, or from a row or a column of faces. Throws "sky.layout" for another shape.
Cubemap cubeOfCross(const HdrImage& cross);
/// Throws "sky.layout" unless they are squares of one size.
Cubemap cubeOfFaces(std::span<const HdrImage> faces);

Cubemap resizedCube(const Cubemap& cube, int size);
/// The size must be even.
Cubemap halvedCube(const Cubemap& cube);

}  // namespace smelt
