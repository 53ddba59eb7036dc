#pragma once

#include <array>

#include "model/skinning.h"
#include "render/texture_set.h"

namespace smelt {

/// A posed primitive with all that drawing it needs. Positions are in canvas samples, and normals in view space.
struct Surface {
  enum Slot : uint8_t { kBaseColor, kMetallicRoughness, kNormal, kOcclusion, kEmissive, kSlotCount };

  const Primitive* primitive = nullptr;
  const Material* material = nullptr;
  PosedVertices vertices;
  std::array<BoundTexture, kSlotCount> textures;
  std::array<const TextureSlot*, kSlotCount> slots{};

  Surface(const Primitive& source, const Material& look, PosedVertices posed, const TextureSet& set);
};

/// Gives the colour of points on one triangle, under lights that are fixed to the camera.
class TriangleShader {
 public:
  /// `backFacing` turns the normals round.
  TriangleShader(const Surface& surface, const uint32_t* indices, bool backFacing);

  /// Linear base colour and opacity, at the point with these weights of the corners.
  glm::vec4 baseColor(const glm::vec3& weights) const;
  glm::vec3 light(const glm::vec3& weights, const glm::vec3& base) const;

 private:
  struct Lookup {
    const Image* level = nullptr;
    std::array<glm::vec2, 3> uvs;
  };

  /// White if the slot is unused.
  glm::vec4 texel(Surface::Slot slot, const glm::vec3& weights) const;
  glm::vec3 normalAt(const glm::vec3& weights) const;

  const Surface& surface_;
  std::array<glm::vec3, 3> normals_;
  std::array<glm::vec4, 3> colors_;
  std::array<Lookup, Surface::kSlotCount> lookups_;
  glm::vec3 tangent_{0};  // along the normal map's U
  glm::vec3 bitangent_{0};
};

}  // namespace smelt
