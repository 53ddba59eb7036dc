#include "model/merge_equal.h"

#include <cmath>

#include "core/first_equal.h"
#include "model/mesh.h"
#include "model/remap.h"
#include "platform/bytes.h"

namespace smelt {
namespace {

template <class T, class Hash, class Equal>
size_t mergeWhere(Model& model, size_t count, Report& report, Hash hash, Equal equal) {
  const std::vector<uint32_t> first = firstEqual(count, hash, equal);
  Remap remap(model);
  size_t merged = 0;
  for (size_t i = 0; i < count; ++i) {
    remap.merge(Id<T>(i), Id<T>(first[i]));
    merged += first[i] != i;
  }
  remap.apply(model, report);
  return merged;
}

// Images from two files stay apart, since each file may have settings of its own.
void mergeImages(Model& model, Report& report) {
  const auto content = [&](size_t i) { return model.images[i].bytes ? asText(*model.images[i].bytes) : ""; };
  const auto hash = [&](size_t i) {
    return std::hash<std::string_view>()(model.images[i].uri.empty() ? content(i) : model.images[i].uri);
  };
  mergeWhere<ImageFile>(model, model.images.size(), report, hash, [&](size_t a, size_t b) {
    return model.images[a].uri == model.images[b].uri && content(a) == content(b);
  });
}

void mergeTextures(Model& model, Report& report) {
  std::vector<Texture> keys = model.textures;
  for (Texture& key : keys) key.name = key.sampler.name = "";
  mergeWhere<Texture>(
      model, keys.size(), report, [&](size_t i) { return keys[i].image.index; },
      [&](size_t a, size_t b) { return keys[a] == keys[b]; });
}

// Returns a hash of the rounded material.
size_t roundFactors(Material& material) {
  size_t hash = 0;
  for (float* factor : {&material.baseColor.r, &material.baseColor.g, &material.baseColor.b, &material.baseColor.a,
                        &material.emissive.r, &material.emissive.g, &material.emissive.b, &material.emissiveStrength,
                        &material.metallic, &material.roughness, &material.alphaCutoff}) {
    const float steps = *factor < 0.095f ? 1000 : 100;
    *factor = std::round(*factor * steps) / steps;
    hash = hash * 31 + std::hash<float>()(*factor);
  }
  forEachSlot(material, [&](std::string_view, const TextureSlot& slot) { hash = hash * 31 + slot.texture.index; });
  return hash + std::hash<std::string>()(material.extras + material.name);
}

bool isPlainMesh(const Mesh& mesh) {
  const auto isBare = [](const Element& element) { return element.extras.empty() && element.extensions.empty(); };
  return isBare(mesh) && std::ranges::all_of(mesh.primitives, [&](const Primitive& primitive) {
           return isBare(primitive) && primitive.targets.empty() && primitive.variantMaterials.empty() &&
                  primitive.custom.empty();
         });
}

bool areEqualPrimitives(const Primitive& a, const Primitive& b) {
  return a.material == b.material && a.topology == b.topology && a.indices == b.indices && a.positions == b.positions &&
         a.normals == b.normals && a.tangents == b.tangents && a.uvs == b.uvs &&
         std::ranges::equal(a.colors, b.colors, {}, &ColorSet::values, &ColorSet::values) &&
         std::ranges::equal(a.influences, b.influences, {}, &InfluenceSet::joints, &InfluenceSet::joints) &&
         std::ranges::equal(a.influences, b.influences, {}, &InfluenceSet::weights, &InfluenceSet::weights);
}

}  // namespace

std::vector<MeshId> firstEqualMeshes(const Model& model) {
  std::vector<size_t> hashes;
  for (const Mesh& mesh : model.meshes) {
    size_t hash = isPlainMesh(mesh) ? 0 : hashes.size();
    const auto add = [&](const auto& stream, size_t) {
      hash = hash * 31 + std::hash<std::string_view>()(asText(bytesOf(stream)));
    };
    for (const Primitive& primitive : mesh.primitives) {
      hash = hash * 31 + primitive.material.index;
      add(primitive.indices, 1);
      forEachVertexStream(primitive, add);
    }
    hashes.push_back(hash);
  }
  const std::vector<uint32_t> first = firstEqual(
      hashes.size(), [&](size_t i) { return hashes[i]; },
      [&](size_t a, size_t b) {
        return hashes[a] == hashes[b] && isPlainMesh(model.meshes[a]) && isPlainMesh(model.meshes[b]) &&
               std::ranges::equal(model.meshes[a].primitives, model.meshes[b].primitives, areEqualPrimitives);
      });
  return {first.begin(), first.end()};
}

size_t mergeEqualMaterials(Model& model, Report& report) {
  mergeImages(model, report);
  mergeTextures(model, report);
  std::vector<Material> keys = model.materials;
  for (Material& key : keys) key.name.clear();
  forEachReference(model, [&](const Reference& reference) {
    const Entry target = reference.target;
    const bool singledOut = reference.inExtension || reference.owner.kind == Kind::Morph;
    if (singledOut && target.kind == Kind::Material) keys[target.index].name = std::to_string(target.index);
  });
  std::vector<size_t> hashes;
  for (Material& key : keys) hashes.push_back(roundFactors(key));
  return mergeWhere<Material>(
      model, keys.size(), report, [&](size_t i) { return hashes[i]; },
      [&](size_t a, size_t b) { return keys[a] == keys[b]; });
}

}  // namespace smelt
