#include "render/surface.h"

#include <algorithm>
#include <cmath>

#include <glm/common.hpp>
#include <glm/geometric.hpp>

namespace smelt {
namespace {

struct Lamp {
  glm::vec3 direction;  // towards the lamp, in view space
  float strength;
};

// A key light from the upper left and a fill from the right. With the sky, a white wall facing the key is white.
const Lamp kLamps[] = {{glm::normalize(glm::vec3(-0.4f, 0.6f, 0.7f)), 0.68f},
                       {glm::normalize(glm::vec3(0.8f, 0, 0.4f)), 0.16f}};

float skyTowards(const glm::vec3& direction) { return 0.24f + 0.12f * direction.y; }

glm::vec3 unit(const glm::vec3& v) {
  const float length = glm::length(v);
  return length > 0 ? v / length : glm::vec3(0, 0, 1);
}

template <class T>
T blend(const std::array<T, 3>& corners, const glm::vec3& weights) {
  return corners[0] + (corners[1] - corners[0]) * weights.y + (corners[2] - corners[0]) * weights.z;
}

glm::vec2 transformed(glm::vec2 uv, const std::optional<UvTransform>& transform) {
  if (!transform) return uv;
  uv *= transform->scale;
  const float cosine = std::cos(transform->rotation);
  const float sine = std::sin(transform->rotation);
  return transform->offset + glm::vec2(cosine * uv.x + sine * uv.y, cosine * uv.y - sine * uv.x);
}

}  // namespace

Surface::Surface(const Primitive& source, const Material& look, PosedVertices posed, const TextureSet& set)
    : primitive(&source),
      material(&look),
      vertices(std::move(posed)),
      slots{&look.baseColorMap, &look.metallicRoughnessMap, &look.normalMap, &look.occlusionMap, &look.emissiveMap} {
  for (size_t slot = 0; slot < kSlotCount; ++slot) {
    const uint32_t uvSet = slots[slot]->uvSet;
    if (uvSet < source.uvs.size() && !source.uvs[uvSet].empty())
      textures[slot] = set.bind(*slots[slot], slot == kBaseColor || slot == kEmissive);
  }
}

TriangleShader::TriangleShader(const Surface& surface, const uint32_t* indices, bool backFacing) : surface_(surface) {
  const Primitive& primitive = *surface.primitive;
  const std::vector<glm::vec3>& positions = surface.vertices.positions;
  const glm::vec3 upwards(1, -1, 1);  // rows count down the canvas
  const glm::vec3 first = (positions[indices[1]] - positions[indices[0]]) * upwards;
  const glm::vec3 second = (positions[indices[2]] - positions[indices[0]]) * upwards;
  const glm::vec3 face = glm::cross(first, second);
  const bool colored = !primitive.colors.empty() && !primitive.colors[0].values.empty();
  for (int k = 0; k < 3; ++k) {
    normals_[k] = surface.vertices.normals.empty() ? (face.z < 0 ? -face : face)
                                                   : surface.vertices.normals[indices[k]] * (backFacing ? -1.0f : 1.0f);
    colors_[k] = surface.material->baseColor * (colored ? primitive.colors[0].values[indices[k]] : glm::vec4(1));
  }

  for (size_t slot = 0; slot < Surface::kSlotCount; ++slot) {
    if (!surface.textures[slot].mips) continue;
    auto& [level, uvs] = lookups_[slot];
    for (int k = 0; k < 3; ++k)
      uvs[k] = transformed(primitive.uvs[surface.slots[slot]->uvSet][indices[k]], surface.slots[slot]->transform);
    const glm::vec2 a = uvs[1] - uvs[0];
    const glm::vec2 b = uvs[2] - uvs[0];
    const float uvArea = a.x * b.y - a.y * b.x;
    level = &surface.textures[slot].levelFor(std::abs(uvArea / face.z));
    if (slot != Surface::kNormal || uvArea == 0) continue;
    // Green points up the image, against V.
    tangent_ = unit((first * b.y - second * a.y) / uvArea);
    bitangent_ = unit((first * b.x - second * a.x) / uvArea);
  }
}

glm::vec4 TriangleShader::texel(Surface::Slot slot, const glm::vec3& weights) const {
  const Lookup& lookup = lookups_[slot];
  return lookup.level ? surface_.textures[slot].sample(*lookup.level, blend(lookup.uvs, weights)) : glm::vec4(1);
}

glm::vec4 TriangleShader::baseColor(const glm::vec3& weights) const {
  return blend(colors_, weights) * texel(Surface::kBaseColor, weights);
}

glm::vec3 TriangleShader::normalAt(const glm::vec3& weights) const {
  const glm::vec3 normal = unit(blend(normals_, weights));
  if (!lookups_[Surface::kNormal].level) return normal;
  const glm::vec3 local = glm::vec3(texel(Surface::kNormal, weights)) * 2.0f - 1.0f;
  const glm::vec3 lean = (tangent_ * local.x + bitangent_ * local.y) * surface_.material->normalMap.strength;
  return unit(lean + normal * (local.z - glm::dot(lean, normal)));
}

glm::vec3 TriangleShader::light(const glm::vec3& weights, const glm::vec3& base) const {
  const Material& material = *surface_.material;
  if (material.unlit) return base;
  const glm::vec3 normal = normalAt(weights);
  const glm::vec4 packed = texel(Surface::kMetallicRoughness, weights);
  const float metallic = material.metallic * packed.b;
  const float width = std::max(material.roughness * packed.g, 0.15f);
  const float alphaSquared = width * width * width * width;
  const glm::vec3 diffuse = base * (1 - metallic);
  const glm::vec3 specular = glm::mix(glm::vec3(0.04f), base, metallic);

  const float open = 1 + material.occlusionMap.strength * (texel(Surface::kOcclusion, weights).r - 1);
  const glm::vec3 towardsViewer(0, 0, 1);
  glm::vec3 sum = (diffuse * skyTowards(normal) + specular * skyTowards(glm::reflect(-towardsViewer, normal))) * open;
  for (const Lamp& lamp : kLamps) {
    const float facing = glm::dot(normal, lamp.direction);
    if (facing <= 0) continue;
    // The GGX distribution, without shadowing between its facets.
    const float halfway = glm::dot(normal, glm::normalize(lamp.direction + towardsViewer));
    const float spread = halfway * halfway * (alphaSquared - 1) + 1;
    sum += (diffuse + specular * (alphaSquared / (4 * spread * spread))) * (facing * lamp.strength);
  }
  return sum + material.emissive * material.emissiveStrength * glm::vec3(texel(Surface::kEmissive, weights));
}

}  // namespace smelt
