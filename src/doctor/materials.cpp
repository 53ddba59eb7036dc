#include "doctor/materials.h"

#include <algorithm>

#include <fmt/core.h>

#include "core/json.h"
#include "model/references.h"
#include "platform/parallel.h"
#include "texture/decode_texture.h"

namespace smelt {
namespace {

constexpr float kBrightEmissive = 0.5f;
constexpr float kMinMetal = 0.01f;
// Shares of texels: a smaller hole is taken for noise, and with less soft edge than this a blend is really a cut-out.
constexpr double kMinHole = 0.05;
constexpr double kMaxSoftEdge = 0.02;

ImageId imageOf(const Model& model, const TextureSlot& slot) {
  return slot.texture ? model.textures[slot.texture].image : ImageId();
}

bool isSelfLit(const Model& model, const Material& material) {
  const float brightest =
      std::max({material.emissive.r, material.emissive.g, material.emissive.b}) * material.emissiveStrength;
  if (material.unlit || brightest < kBrightEmissive) return false;
  const ImageId glow = imageOf(model, material.emissiveMap);
  const ImageId base = imageOf(model, material.baseColorMap);
  if (!glow || glow == base) return true;
  return base && model.images[glow].bytes && model.images[base].bytes &&
         *model.images[glow].bytes == *model.images[base].bytes;
}

bool isFalseMetal(const Material& material) {
  return !material.unlit && material.metallic > kMinMetal && !material.metallicRoughnessMap.texture &&
         !material.extension("KHR_materials_pbrSpecularGlossiness");
}

// The extension's JSON with its colour held to 1, if that is a change.
std::optional<std::string> clampedSpecular(const Extension& extension) {
  if (extension.name != "KHR_materials_specular") return std::nullopt;
  Json json = parseJson(extension.json);
  if (!json.contains("specularColorFactor")) return std::nullopt;
  bool boosted = false;
  for (Json& channel : json["specularColorFactor"]) {
    if (!channel.is_number() || channel <= 1) continue;
    channel = 1;
    boosted = true;
  }
  return boosted ? std::optional(toText(json)) : std::nullopt;
}

// By material: whether its alpha also comes from vertices or may be animated, so that its texture does not tell.
std::vector<bool> alphaFromElsewhere(const Model& model) {
  std::vector<bool> flags(model.materials.size());
  forEachReference(model, [&](const Reference& reference) {
    const bool mayAnimate = reference.inExtension || reference.owner.kind == Kind::Morph;
    if (mayAnimate && reference.target.kind == Kind::Material) flags[reference.target.index] = true;
  });
  for (const Mesh& mesh : model.meshes) {
    for (const Primitive& primitive : mesh.primitives) {
      const bool fades =
          !primitive.colors.empty() &&
          std::ranges::any_of(primitive.colors[0].values, [](const glm::vec4& color) { return color.a < 1; });
      if (fades && primitive.material) flags[primitive.material.index] = true;
      for (const VariantMaterial& choice : primitive.variantMaterials)
        flags[choice.material.index] = flags[choice.material.index] || fades;
    }
  }
  return flags;
}

AlphaMode fittingMode(const Model& model, const Material& material, const AlphaByImage& alpha) {
  const ImageId image = imageOf(model, material.baseColorMap);
  if ((image && !alpha[image.index]) || material.extension("KHR_materials_pbrSpecularGlossiness"))
    return material.alphaMode;
  const AlphaShares shares = image ? *alpha[image.index] : AlphaShares();
  if (material.baseColor.a < 1)
    return material.alphaMode == AlphaMode::Opaque && material.baseColor.a > 0 ? AlphaMode::Blend : material.alphaMode;
  if (shares.clear + shares.partial == 0) return material.alphaCutoff > 1 ? material.alphaMode : AlphaMode::Opaque;
  const bool hasHoles = shares.clear > kMinHole && shares.clear < 1 - kMinHole;
  const bool isCutout = material.alphaMode == AlphaMode::Opaque || shares.partial < kMaxSoftEdge;
  return hasHoles && isCutout ? AlphaMode::Mask : material.alphaMode;
}

Finding alphaFinding(const std::string& place, AlphaMode has, AlphaMode needs) {
  if (needs == AlphaMode::Opaque) {
    return {Severity::Warning,
            "doctor.alpha-mode",
            place,
            "blends or tests alpha, but is wholly opaque",
            "It draws slower, and if it blends its far side can show through.",
            "--fix"};
  }
  if (has == AlphaMode::Blend) {
    return {Severity::Warning,
            "doctor.alpha-mode",
            place,
            "blends, but its alpha is only on or off",
            "Its layers sort wrongly and flicker as the camera moves.",
            "--fix-alpha"};
  }
  return {Severity::Note,
          "doctor.alpha-mode",
          place,
          "is opaque, but its colour has alpha",
          "What is meant to be see-through is solid.",
          "--fix-alpha"};
}

template <class Change>
size_t changeMaterials(Model& model, Change change) {
  size_t count = 0;
  for (Material& material : model.materials) {
    const Material before = material;
    change(material);
    count += material != before;
  }
  return count;
}

void dropEmissive(Material& material) {
  material.emissive = glm::vec3(0);
  material.emissiveStrength = 1;
  material.emissiveMap = {};
}

}  // namespace

AlphaByImage measureAlpha(const Model& model) {
  AlphaByImage all(model.images.size());
  std::vector<bool> wanted(all.size());
  for (const Material& material : model.materials) {
    if (const ImageId image = imageOf(model, material.baseColorMap))
      wanted[image.index] = model.images[image].bytes != nullptr;
  }
  parallelFor(all.size(), [&](size_t i) {
    Report ignored;  // the texture checks name an image that cannot be decoded
    if (wanted[i] && model.images[i].mimeType == "image/jpeg") all[i].emplace();
    if (!wanted[i] || all[i]) return;
    ignoringErrors([&] {
      const Image image = decodeTexture(*model.images[i].bytes, {}, ignored);
      size_t clear = 0;
      size_t partial = 0;
      for (size_t at = 3; at < image.pixels.size(); at += Image::kPixelBytes) {
        clear += image.pixels[at] < 16;
        partial += image.pixels[at] >= 16 && image.pixels[at] < UINT8_MAX;
      }
      const auto count = static_cast<double>(image.pixelCount());
      all[i] = {static_cast<double>(clear) / count, static_cast<double>(partial) / count};
    });
  });
  return all;
}

void checkMaterials(const Model& model, const AlphaByImage& alpha, Findings& findings) {
  const std::vector<bool> unknowable = alphaFromElsewhere(model);
  for (uint32_t i = 0; i < model.materials.size(); ++i) {
    const Material& material = model.materials[i];
    const std::string place = describe(model, {Kind::Material, i});
    if (isSelfLit(model, material)) {
      findings.push_back(
          {material.emissiveMap.texture ? Severity::Warning : Severity::Note, "doctor.self-lit", place,
           material.emissiveMap.texture ? "gives off its own base colour map as light" : "gives off light all over",
           "Unless it is a lamp, it looks washed out and flat, even in the dark.", "--fix-emissive"});
    }
    if (isFalseMetal(material)) {
      findings.push_back({Severity::Note, "doctor.metallic", place,
                          fmt::format("is {:.2g} metallic, with no metal map", material.metallic),
                          "Unless it is metal, it looks dark wherever there is nothing to reflect.", "--fix-metallic"});
    }
    if (std::ranges::any_of(material.extensions,
                            [](const Extension& each) { return clampedSpecular(each).has_value(); })) {
      findings.push_back({Severity::Note, "doctor.specular-boost", place, "has a specular colour above 1",
                          "Its highlights are too bright.", "--fix-specular"});
    }
    const AlphaMode fitting = unknowable[i] ? material.alphaMode : fittingMode(model, material, alpha);
    if (fitting != material.alphaMode) findings.push_back(alphaFinding(place, material.alphaMode, fitting));
  }
}

size_t dropSelfLighting(Model& model) {
  return changeMaterials(model, [&](Material& material) {
    if (isSelfLit(model, material)) dropEmissive(material);
  });
}

size_t dropFalseMetal(Model& model) {
  return changeMaterials(
      model, [](Material& material) { material.metallic = isFalseMetal(material) ? 0 : material.metallic; });
}

size_t clampSpecular(Model& model) {
  return changeMaterials(model, [](Material& material) {
    for (Extension& extension : material.extensions)
      extension.json = clampedSpecular(extension).value_or(extension.json);
  });
}

size_t makeUnlit(Model& model) {
  return changeMaterials(model, [](Material& material) {
    material.unlit = true;
    dropEmissive(material);
    material.normalMap = material.occlusionMap = material.metallicRoughnessMap = {};
    material.metallic = 0;
    // Some engines refuse an unlit material that has any of these, and light it after all.
    std::erase_if(material.extensions.edit(),
                  [](const Extension& extension) { return extension.name.starts_with("KHR_materials_"); });
  });
}

size_t correctAlphaModes(Model& model, const AlphaByImage& alpha, bool invisibleOnly) {
  const std::vector<bool> unknowable = alphaFromElsewhere(model);
  return changeMaterials(model, [&](Material& material) {
    const AlphaMode fitting = fittingMode(model, material, alpha);
    if (unknowable[&material - model.materials.data()] || (invisibleOnly && fitting != AlphaMode::Opaque)) return;
    if (std::exchange(material.alphaMode, fitting) != fitting) material.alphaCutoff = Material().alphaCutoff;
  });
}

}  // namespace smelt
