#include <algorithm>

#include "core/json.h"
#include "formats/gltf/document.h"

namespace smelt::gltf {
namespace {

Json writeSampler(Document& document, const Sampler& sampler) {
  Json json = document.object(sampler);
  if (sampler.wrapS != Sampler::Wrap::Repeat) json["wrapS"] = sampler.wrapS;
  if (sampler.wrapT != Sampler::Wrap::Repeat) json["wrapT"] = sampler.wrapT;
  if (sampler.magFilter) json["magFilter"] = sampler.magFilter;
  if (sampler.minFilter) json["minFilter"] = sampler.minFilter;
  return json;
}

void setSource(Document& document, const Texture& texture, Json& json) {
  const auto type = std::ranges::find(kImageTypes, document.model.images[texture.image].mimeType, &ImageType::mimeType);
  const bool plain = type == kImageTypes.end() || type->extension.empty() || texture.extension(type->extension);
  (plain ? json : document.extend(json, type->extension, true))["source"] = texture.image.index;
}

void setSlot(Document& document, Json& owner, const char* key, const TextureSlot& slot,
             const char* strength = nullptr) {
  if (!slot.texture) return;
  Json& json = owner[key] = document.object(slot);
  json["index"] = slot.texture.index;
  if (slot.uvSet) json["texCoord"] = slot.uvSet;
  if (strength) setUnless(json, strength, slot.strength, 1.0f);
  if (!slot.transform) return;
  Json& transform = document.extend(json, "KHR_texture_transform") = Json::object();
  setUnless(transform, "offset", slot.transform->offset, glm::vec2(0));
  setUnless(transform, "rotation", slot.transform->rotation, 0.0f);
  setUnless(transform, "scale", slot.transform->scale, glm::vec2(1));
}

Json writeMaterial(Document& document, const Material& material) {
  Json pbr = Json::object();
  setUnless(pbr, "baseColorFactor", material.baseColor, glm::vec4(1));
  setUnless(pbr, "metallicFactor", material.metallic, 1.0f);
  setUnless(pbr, "roughnessFactor", material.roughness, 1.0f);
  setSlot(document, pbr, "baseColorTexture", material.baseColorMap);
  setSlot(document, pbr, "metallicRoughnessTexture", material.metallicRoughnessMap);

  Json json = document.object(material);
  if (!pbr.empty()) json["pbrMetallicRoughness"] = std::move(pbr);
  setSlot(document, json, "normalTexture", material.normalMap, "scale");
  setSlot(document, json, "occlusionTexture", material.occlusionMap, "strength");
  setSlot(document, json, "emissiveTexture", material.emissiveMap);
  setUnless(json, "emissiveFactor", material.emissive, glm::vec3(0));
  if (material.alphaMode != AlphaMode::Opaque) json["alphaMode"] = kAlphaModes[static_cast<size_t>(material.alphaMode)];
  setUnless(json, "alphaCutoff", material.alphaCutoff, 0.5f);
  if (material.doubleSided) json["doubleSided"] = true;
  if (material.unlit) document.extend(json, "KHR_materials_unlit") = Json::object();
  if (material.emissiveStrength != 1) {
    setUnless(document.extend(json, "KHR_materials_emissive_strength"), "emissiveStrength", material.emissiveStrength,
              1.0f);
  }
  return json;
}

}  // namespace

void writeMaterials(Document& document, Json& root) {
  std::map<Json, size_t> samplers;
  for (const Texture& texture : document.model.textures) {
    Json json = document.object(texture);
    if (texture.image) setSource(document, texture, json);
    if (texture.sampler != Sampler()) {
      const auto [entry, isNew] = samplers.try_emplace(writeSampler(document, texture.sampler), samplers.size());
      if (isNew) root["samplers"].push_back(entry->first);
      json["sampler"] = entry->second;
    }
    root["textures"].push_back(std::move(json));
  }
  for (const Material& material : document.model.materials)
    root["materials"].push_back(writeMaterial(document, material));
  for (const Variant& variant : document.model.variants) {
    Json json = document.object(variant);
    json["name"] = variant.name;
    document.extend(root, "KHR_materials_variants")["variants"].push_back(std::move(json));
  }
}

}  // namespace smelt::gltf
