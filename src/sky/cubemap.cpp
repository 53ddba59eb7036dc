#include "sky/cubemap.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <fmt/core.h>
#include <glm/geometric.hpp>

#include "image/image.h"
#include "platform/parallel.h"

namespace smelt {
namespace {

// `x` and `y` are in texels from the face's top left corner. The result ends on the cube from -1 to 1.
glm::vec3 pointOnFace(int face, float x, float y, int size) {
  const float across = 2 * x / static_cast<float>(size) - 1;
  const float down = 2 * y / static_cast<float>(size) - 1;
  switch (face) {
    case 0: return {1, -down, -across};
    case 1: return {-1, -down, across};
    case 2: return {across, 1, down};
    case 3: return {across, -1, -down};
    case 4: return {across, -down, 1};
    default: return {-across, -down, -1};
  }
}

glm::vec3 middleOf(size_t texel, int size) {
  const size_t row = texel / size;
  return pointOnFace(static_cast<int>(row / size), static_cast<float>(texel % size) + 0.5F,
                     static_cast<float>(row % size) + 0.5F, size);
}

// Each texel is the mean of as many looks as the source has texels there, so that a small sun is never missed.
template <class Look>
Cubemap renderCube(int size, int sourceSize, Look look) {
  const int looks = (sourceSize + size - 1) / size;
  const float step = 1 / static_cast<float>(looks);
  Cubemap cube = Cubemap::blank(size);
  parallelFor(size_t{kCubeFaces} * size, [&](size_t row) {
    for (int x = 0; x < size; ++x) {
      glm::vec3 sum(0);
      for (int down = 0; down < looks; ++down) {
        for (int across = 0; across < looks; ++across) {
          sum += look(pointOnFace(static_cast<int>(row / size),
                                  static_cast<float>(x) + (static_cast<float>(across) + 0.5F) * step,
                                  static_cast<float>(row % size) + (static_cast<float>(down) + 0.5F) * step, size));
        }
      }
      cube.texels[row * size + x] = sum * (step * step);
    }
  });
  return cube;
}

glm::vec3 panoramaAt(const HdrImage& image, glm::vec3 world) {
  constexpr float kPi = std::numbers::pi_v<float>;
  const float longitude = std::atan2(world.z, world.x);
  const float latitude = std::atan2(world.y, std::sqrt(world.x * world.x + world.z * world.z));
  const float x = (longitude / (2 * kPi) + 0.5F) * static_cast<float>(image.width) - 0.5F;
  const float y = (0.5F - latitude / kPi) * static_cast<float>(image.height) - 0.5F;
  const float column = std::floor(x);
  const float row = std::floor(y);
  const auto along = [&](int down) {
    const int line = wrapped(static_cast<int>(row) + down, image.height, Wrap::Clamp);
    const glm::vec3& left = image.at(wrapped(static_cast<int>(column), image.width, Wrap::Repeat), line);
    return left +
           (image.at(wrapped(static_cast<int>(column) + 1, image.width, Wrap::Repeat), line) - left) * (x - column);
  };
  const glm::vec3 above = along(0);
  return above + (along(1) - above) * (y - row);
}

}  // namespace

glm::vec3 Cubemap::directionOf(size_t texel) const { return glm::normalize(middleOf(texel, size)); }

float Cubemap::solidAngleOf(size_t texel) const {
  const float distance = glm::length(middleOf(texel, size));
  return 4 / (static_cast<float>(size * size) * distance * distance * distance);
}

CubeSampler::CubeSampler(const Cubemap& cube) : size_(static_cast<float>(cube.size)), stride_(cube.size + 2) {
  const int size = cube.size;
  padded_.reserve(kCubeFaces * stride_ * stride_);
  const auto texelAt = [&](int face, int x, int y) {
    return cube.texels[(static_cast<size_t>(face) * size + y) * size + x];
  };
  const auto beyondEdge = [&](int face, int x, int y) {
    const CubePoint point =
        cubePointOf(pointOnFace(face, static_cast<float>(x) + 0.5F, static_cast<float>(y) + 0.5F, size));
    return texelAt(point.face, std::min(static_cast<int>(point.u * size_), size - 1),
                   std::min(static_cast<int>(point.v * size_), size - 1));
  };
  for (int face = 0; face < kCubeFaces; ++face) {
    for (int y = -1; y <= size; ++y) {
      for (int x = -1; x <= size; ++x)
        padded_.push_back(std::min(x, y) >= 0 && std::max(x, y) < size ? texelAt(face, x, y) : beyondEdge(face, x, y));
    }
  }
}

Cubemap cubeOfPanorama(const HdrImage& panorama, int size) {
  return renderCube(size, std::max(panorama.width / 4, 1),
                    [&](glm::vec3 direction) { return panoramaAt(panorama, toWorld(direction)); });
}

Cubemap cubeOfCross(const HdrImage& cross) {
  struct Net {
    int columns;
    int rows;
    std::array<int, kCubeFaces> cells;  // counted along the rows
  };
  constexpr std::array<Net, 4> kNets{{{4, 3, {6, 4, 1, 9, 5, 7}},
                                      {3, 4, {5, 3, 1, 7, 4, 10}},
                                      {6, 1, {0, 1, 2, 3, 4, 5}},
                                      {1, 6, {0, 1, 2, 3, 4, 5}}}};
  for (const auto& [columns, rows, cells] : kNets) {
    const int size = cross.width / columns;
    if (cross.width != size * columns || cross.height != size * rows) continue;
    Cubemap cube{size};
    for (const int cell : cells) {
      for (int y = 0; y < size; ++y) {
        const glm::vec3* first = &cross.at(cell % columns * size, cell / columns * size + y);
        cube.texels.insert(cube.texels.end(), first, first + size);
      }
    }
    // In a standing cross the last face hangs below the floor, and so is upside down.
    if (rows == 4) std::reverse(cube.texels.end() - static_cast<ptrdiff_t>(size) * size, cube.texels.end());
    return cube;
  }
  throw Error("sky.layout",
              fmt::format("at {} x {} pixels it is no cross, row or column of square faces", cross.width, cross.height),
              "Those are 4 by 3, 3 by 4, 6 by 1 or 1 by 6.");
}

Cubemap cubeOfFaces(std::span<const HdrImage> faces) {
  Cubemap cube{faces[0].width};
  for (const HdrImage& face : faces) {
    if (face.width != cube.size || face.height != cube.size)
      throw Error("sky.layout", fmt::format("a face is {0} x {1} pixels, but all must be {2} x {2}", face.width,
                                            face.height, cube.size));
    cube.texels.insert(cube.texels.end(), face.pixels.begin(), face.pixels.end());
  }
  return cube;
}

Cubemap resizedCube(const Cubemap& cube, int size) {
  if (size == cube.size) return cube;
  const CubeSampler sampler(cube);
  return renderCube(size, cube.size, [&](glm::vec3 direction) { return sampler.at(cubePointOf(direction)); });
}

Cubemap halvedCube(const Cubemap& cube) {
  Cubemap half = Cubemap::blank(cube.size / 2);
  for (size_t i = 0; i < half.texels.size(); ++i) {
    const glm::vec3* top = &cube.texels[2 * (i / half.size * cube.size + i % half.size)];
    half.texels[i] = (top[0] + top[1] + top[cube.size] + top[cube.size + 1]) * 0.25F;
  }
  return half;
}

}  // namespace smelt
