#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

/// The stages of unwrapping: cut a surface into patches, flatten each into charts, and pack those.
namespace smelt::lightmap {

/// Triangles in world space. Corner c belongs to face c / 3, and its edge leads to the face's next corner.
struct Shell {
  std::vector<glm::vec3> positions;  // by corner
  std::vector<uint32_t> points;      // by corner: equal for corners at one place
  std::vector<uint32_t> across;      // by corner: the other face's corner on its edge, or kNoIndex
  std::vector<glm::vec3> normals;    // by face
  std::vector<float> areas;          // by face; 0 for one that has no area to unwrap
  float thinnest = 0;                // a narrower face would close up in float UVs, so it is left unjoined, and widened

  /// Corners are joined only within one `group`, which is given by face.
  Shell(std::vector<glm::vec3> corners, std::span<const uint32_t> groups);

  glm::vec3 centreOf(uint32_t face) const {
    return (positions[3 * size_t{face}] + positions[3 * size_t{face} + 1] + positions[3 * size_t{face} + 2]) / 3.0f;
  }
};

constexpr uint32_t nextCorner(uint32_t corner) { return corner % 3 == 2 ? corner - 2 : corner + 1; }

inline float cross(const glm::vec2& a, const glm::vec2& b) { return a.x * b.y - a.y * b.x; }

using Patch = std::vector<uint32_t>;

/// Connected faces that look about the same way. No face with area is left out.
std::vector<Patch> cutPatches(const Shell& shell, int attempts);

struct Chart {
  std::vector<uint32_t> faces;
  std::vector<glm::vec2> uvs;  // three for each face: in metres from the origin when flattened, 0 to 1 when packed
  glm::vec2 size{0};
};

/// One chart, or several if it would overlap itself, stretch, or be longer than `longest`.
std::vector<Chart> flatten(const Shell& shell, Patch patch, float longest);

/// The face's area times the mean square of its stretch from UVs to the surface.
double stretchOf(const Shell& shell, uint32_t face, const glm::vec2* uvs);

/// Places the charts at the largest scale that fits, and returns it in texels a metre; 0 if none does.
double pack(std::vector<Chart>& charts, int size, int padding);

}  // namespace smelt::lightmap
