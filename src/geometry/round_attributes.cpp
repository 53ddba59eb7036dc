#include "geometry/round_attributes.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include <glm/geometric.hpp>

#include "model/material.h"
#include "model/quantise.h"
#include "platform/parallel.h"

namespace smelt {
namespace {

// A highlight is about roughness squared wide, in radians. Above this roughness, the 0.6 degrees by which 8 bits can
// turn a normal are under an eighth of it.
constexpr float kGlossyRoughness = 0.3f;
// A quarter of a texel of error at 4096 texels, and for UVs that no material samples, at 512.
constexpr float kUvStep = 0x1p-13f;
constexpr float kUnsampledUvStep = 0x1p-10f;
// Without filtering, a UV on the border of a texel must not slip into the next.
constexpr float kUnfilteredUvStep = 0x1p-16f;

std::vector<const Material*> materialsOf(const Model& model, const Primitive& primitive) {
  std::vector<const Material*> materials;
  if (primitive.material) materials.push_back(&model.materials[primitive.material]);
  for (const VariantMaterial& choice : primitive.variantMaterials)
    materials.push_back(&model.materials[choice.material]);
  return materials;
}

// A normal map brings 8-bit noise of its own, which hides that of the vertices.
bool mayMirror(const Material* material) {
  if (material->unlit) return false;
  return material->extension("KHR_materials_clearcoat") || material->roughness < kGlossyRoughness ||
         (material->metallicRoughnessMap.texture && !material->normalMap.texture);
}

// A flat face that turns a little shows no wobble.
bool isFlatShaded(const Primitive& primitive) {
  for (size_t i = 0; i < 3 * primitive.triangleCount(); ++i) {
    if (glm::distance(primitive.normals[primitive.indices[i]], primitive.normals[primitive.indices[i - i % 3]]) > 0.01f)
      return false;
  }
  return primitive.topology == Topology::Triangles;
}

// The decoder rounds its result once more, so the nearest point of the grid is not always the best of the four around.
glm::vec3 roundDirection(const glm::vec3& direction, int bits) {
  const auto unit = static_cast<float>(unitOf(bits));
  const auto decodedUnit = static_cast<float>(unitOf(bits > 8 ? 16 : 8));
  const glm::vec2 point = toOctahedral(direction) * unit;
  const glm::vec2 low = glm::floor(point);
  const glm::vec2 high = glm::ceil(point);
  glm::vec3 best(0, 0, 1);
  float least = INFINITY;
  for (const glm::vec2& corner : {low, glm::vec2(high.x, low.y), glm::vec2(low.x, high.y), high}) {
    const glm::vec3 candidate = fromOctahedral((corner + 0.0f) / unit);
    const glm::vec3 off = glm::normalize(glm::floor(candidate * decodedUnit + 0.5f)) - direction;
    if (glm::dot(off, off) >= least) continue;
    least = glm::dot(off, off);
    best = candidate;
  }
  return best + 0.0f;
}

int bitsFor(int usual, float tolerance) { return std::clamp(usual - std::ilogb(tolerance), 6, 16); }

void roundDirections(Primitive& primitive, std::span<const Material* const> materials, float tolerance) {
  if (primitive.normals.empty() && primitive.tangents.empty()) return;
  const bool mirrors =
      !primitive.normals.empty() && std::ranges::any_of(materials, mayMirror) && !isFlatShaded(primitive);
  const int bits = bitsFor(mirrors ? 10 : 8, tolerance);
  for (glm::vec3& normal : primitive.normals) normal = roundDirection(normal, bits);
  for (glm::vec4& tangent : primitive.tangents) tangent = {roundDirection(tangent, bitsFor(8, tolerance)), tangent.w};
  const float step = std::ldexp(1.0f, 2 - bits);
  for (MorphTarget& target : primitive.targets) {
    for (SharedArray<glm::vec3>* offsets : {&target.normals, &target.tangents}) {
      for (glm::vec3& offset : *offsets) {
        if (offset == glm::vec3(0)) continue;
        for (int k = 0; k < 3; ++k) offset[k] = roundToStep(offset[k], step);
      }
    }
  }
}

float uvStepOf(const Model& model, std::span<const Material* const> materials, size_t set) {
  // A further set is there for a lightmap or a shader of the game's own.
  float step = set == 0 ? kUnsampledUvStep : kUvStep;
  for (const Material* material : materials) {
    for (const Extension& extension : material->extensions) {
      // These slots are not typed, so one that tiles its texture is only known to have a transform.
      if (extension.links.empty()) continue;
      step = std::min(step,
                      extension.json.find("KHR_texture_transform") == std::string::npos ? kUvStep : kUnfilteredUvStep);
    }
    forEachSlot(*material, [&](std::string_view, const TextureSlot& slot) {
      if (!slot.texture || slot.uvSet != set) return;
      const glm::vec2 tiling = slot.transform ? glm::abs(slot.transform->scale) : glm::vec2(1);
      const bool unfiltered = model.textures[slot.texture].sampler.magFilter == Sampler::kNearest;
      step = std::min(step, (unfiltered ? kUnfilteredUvStep : kUvStep) / std::max({1.0f, tiling.x, tiling.y}));
    });
  }
  return step;
}

// Colours are linear, so dark ones need the finer steps. Those of 8 bits stay as they are.
void roundColors(ColorSet& set, float tolerance) {
  const auto isByte = [](const glm::vec4& color) {
    return glm::all(glm::lessThan(glm::abs(color * 255.0f - glm::floor(color * 255.0f + 0.5f)), glm::vec4(0.004f)));
  };
  if (std::ranges::all_of(set.values, isByte)) return;
  const float steps = std::max(16.0f, 512 / tolerance);
  for (glm::vec4& color : set.values) {
    for (int k = 0; k < 4; ++k) {
      if (!(color[k] > 0 && color[k] < 1)) continue;
      const float root = std::nearbyint(std::sqrt(color[k]) * steps) / steps;
      color[k] = std::min(root * root, 1.0f);
    }
  }
}

// Weights become bytes that add up to 255. They go heaviest first, which engines that use only some of them expect.
void roundWeights(Primitive& primitive, float tolerance) {
  const float whole = tolerance < 0.5f ? UINT16_MAX : UINT8_MAX;
  std::vector<std::pair<float, uint16_t>> pulls;
  for (size_t vertex = 0; vertex < primitive.vertexCount() && !primitive.influences.empty(); ++vertex) {
    pulls.clear();
    float sum = 0;
    for (const InfluenceSet& set : primitive.influences) {
      for (int k = 0; k < 4; ++k) {
        const float weight = std::isfinite(set.weights[vertex][k]) ? std::max(set.weights[vertex][k], 0.0f) : 0;
        pulls.emplace_back(weight, set.joints[vertex][k]);
        sum += weight;
      }
    }
    if (!std::isnormal(sum)) continue;
    std::ranges::sort(pulls, std::greater());
    // Rounding the running sum keeps the total, and leaves no weight off by more than one step.
    float exact = 0;
    float given = 0;
    for (size_t i = 0; i < pulls.size(); ++i) {
      exact += pulls[i].first / sum * whole;
      const float weight = std::nearbyint(exact) - std::exchange(given, std::nearbyint(exact));
      InfluenceSet& set = primitive.influences[i / 4];
      set.weights[vertex][i % 4] = weight / whole;
      set.joints[vertex][i % 4] = weight > 0 ? pulls[i].second : 0;
    }
  }
}

}  // namespace

void dropUnusedUvs(const Model& model, Mesh& mesh) {
  for (Primitive& primitive : mesh.primitives) {
    if (primitive.uvs.size() == 1 && uvStepOf(model, materialsOf(model, primitive), 0) == kUnsampledUvStep)
      primitive.uvs.clear();
  }
}

void roundAttributes(Model& model, float tolerance, float uvTolerance) {
  std::vector<Primitive*> primitives;
  for (Mesh& mesh : model.meshes) {
    for (Primitive& primitive : mesh.primitives) primitives.push_back(&primitive);
  }
  parallelFor(primitives.size(), [&](size_t i) {
    Primitive& primitive = *primitives[i];
    const std::vector<const Material*> materials = materialsOf(model, primitive);
    roundDirections(primitive, materials, tolerance);
    for (size_t set = 0; set < primitive.uvs.size(); ++set) {
      const float step = stepWithin(tolerance * (set == 0 ? uvTolerance : 1) * uvStepOf(model, materials, set));
      for (glm::vec2& uv : primitive.uvs[set]) uv = {roundToStep(uv.x, step), roundToStep(uv.y, step)};
    }
    for (ColorSet& set : primitive.colors) roundColors(set, tolerance);
    roundWeights(primitive, tolerance);
  });
}

}  // namespace smelt
