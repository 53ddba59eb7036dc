#include "formats/common/material_builder.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>
#include <glm/common.hpp>

#include "image/codec.h"
#include "image/pixels.h"
#include "image/resample.h"
#include "platform/file_system.h"

namespace smelt {
namespace {

constexpr size_t kGreen = 1;
constexpr size_t kBlue = 2;
constexpr size_t kAlpha = 3;

// Both at the larger size. An unused map is white.
std::pair<Image, Image> decodePair(const SourceMap& first, const SourceMap& second, bool firstIsColor) {
  const Image white{1, 1, Bytes(Image::kPixelBytes, 255)};
  Image a = first ? decodeImage(*first.bytes) : white;
  Image b = second ? decodeImage(*second.bytes) : white;
  const Image& larger = a.pixelCount() >= b.pixelCount() ? a : b;
  const int width = larger.width;
  const int height = larger.height;
  const auto fit = [&](Image& image, bool srgb) {
    if (image.width == width && image.height == height) return;
    image = resized(image, width, height, {.srgb = srgb, .weightByAlpha = false});
  };
  fit(a, firstIsColor);
  fit(b, false);
  return {std::move(a), std::move(b)};
}

Image packOpacity(const SourceMap& color, const SourceMap& opacity) {
  auto [image, mask] = decodePair(color, opacity, true);
  const bool fromAlpha = !isOpaque(mask);
  for (size_t i = 0; i < mask.pixels.size(); i += Image::kPixelBytes) {
    const uint8_t* pixel = &mask.pixels[i];
    const int value = fromAlpha ? pixel[kAlpha] : (pixel[0] + pixel[1] + pixel[2]) / 3;
    image.pixels[i + kAlpha] = static_cast<uint8_t>(opacity.inverted && !fromAlpha ? 255 - value : value);
  }
  return std::move(image);
}

// Each comes from the channel that it goes to, which suits a grey map as well as one that is packed already.
Image packMetallicRoughness(const SourceMap& roughness, const SourceMap& metallic) {
  auto [image, metal] = decodePair(roughness, metallic, false);
  for (size_t i = 0; i < image.pixels.size(); i += Image::kPixelBytes) {
    uint8_t* pixel = &image.pixels[i];
    if (roughness && roughness.inverted) pixel[kGreen] = 255 - pixel[kGreen];
    pixel[kBlue] = metal.pixels[i + kBlue];
    pixel[0] = pixel[kAlpha] = 255;
  }
  return std::move(image);
}

// Tangent-space normals average out near (128, 128, 255); heights are grey. A baker may leave what lies between the
// UV islands black, white or transparent, which says nothing of either.
bool holdsNormals(const Image& image) {
  constexpr int kNoise = 24;  // what JPEG leaves around black and white
  std::array<double, 3> mean{};
  double counted = 0;
  for (size_t i = 0; i < image.pixels.size(); i += Image::kPixelBytes) {
    const auto [darkest, brightest] = std::ranges::minmax(std::span(&image.pixels[i], 3));
    if (brightest < kNoise || darkest > 255 - kNoise || image.pixels[i + kAlpha] == 0) continue;
    for (size_t k = 0; k < 3; ++k) mean[k] += image.pixels[i + k];
    ++counted;
  }
  for (double& channel : mean) channel /= std::max(counted, 1.0);
  return std::abs(mean[0] - 128) < 32 && std::abs(mean[kGreen] - 128) < 32 && mean[kBlue] > 192;
}

// A cut-out is partly transparent only along its outlines, where it is anti-aliased. Glass, smoke and shadows are so
// over whole areas, which a mask would make solid or remove.
bool hasTranslucentAreas(const Image& image) {
  constexpr int kNoise = 12;           // what JPEG leaves around black and white
  constexpr int kOutlinesAcross = 64;  // an outline reaches no farther than the image's side over this
  constexpr size_t kOneIn = 100;       // of the visible pixels
  const auto alphaAt = [&](int x, int y) {
    const size_t pixel =
        static_cast<size_t>(std::clamp(y, 0, image.height - 1)) * image.width + std::clamp(x, 0, image.width - 1);
    return image.pixels[pixel * Image::kPixelBytes + kAlpha];
  };
  const auto isPartial = [&](int x, int y) { return alphaAt(x, y) > kNoise && alphaAt(x, y) < 255 - kNoise; };
  const int reach = std::max(1, std::max(image.width, image.height) / kOutlinesAcross);
  size_t visible = 0;
  size_t translucent = 0;
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) {
      visible += alphaAt(x, y) > kNoise;
      translucent += isPartial(x, y) && isPartial(x - reach, y) && isPartial(x + reach, y) && isPartial(x, y - reach) &&
                     isPartial(x, y + reach);
    }
  }
  return translucent * kOneIn > visible;
}

void clampFactors(Material& material) {
  material.baseColor = glm::clamp(material.baseColor, 0.0f, 1.0f);
  material.metallic = std::clamp(material.metallic, 0.0f, 1.0f);
  material.roughness = std::clamp(material.roughness, 0.0f, 1.0f);
  material.emissiveStrength = std::max({1.0f, material.emissive.r, material.emissive.g, material.emissive.b});
  material.emissive = glm::max(material.emissive, 0.0f) / material.emissiveStrength;
  material.occlusionMap.strength = std::clamp(material.occlusionMap.strength, 0.0f, 1.0f);
}

}  // namespace

float roughnessOfExponent(double exponent) {
  return static_cast<float>(std::sqrt(std::sqrt(2 / (std::max(exponent, 0.0) + 2))));
}

void addMissingUvs(const Material& material, Primitive& primitive) {
  forEachSlot(material, [&](std::string_view, const TextureSlot& slot) {
    while (slot.texture && primitive.uvs.size() <= slot.uvSet)
      primitive.uvs.emplace_back(primitive.vertexCount(), glm::vec2(0));
  });
}

MaterialId MaterialBuilder::add(SourceMaterial source) {
  Material material = source.factors;
  for (SourceMap* map : {&source.baseColor, &source.opacity, &source.metallic, &source.roughness, &source.normal,
                         &source.bump, &source.occlusion, &source.emissive}) {
    dropIfUnreadable(*map, material.name);
  }
  clampFactors(material);
  addBaseColor(source, material);
  addMetallicRoughness(source, material);
  addNormals(source, material);
  if (source.occlusion) fill(material.occlusionMap, source.occlusion, imageOf(source.occlusion));
  if (source.emissive) fill(material.emissiveMap, source.emissive, imageOf(source.emissive));

  const auto [first, last] = materials_.equal_range(material.name);
  const auto same =
      std::find_if(first, last, [&](const auto& entry) { return model_.materials[entry.second] == material; });
  return (same != last ? same : materials_.emplace(material.name, model_.materials.add(material)))->second;
}

void MaterialBuilder::attach(SourceMap map, TextureSlot& slot, const std::string& material) {
  dropIfUnreadable(map, material);
  if (map) fill(slot, map, imageOf(map));
}

void MaterialBuilder::addBaseColor(const SourceMaterial& source, Material& material) {
  if (source.baseColor) material.baseColor = {1, 1, 1, material.baseColor.a};
  bool masked = static_cast<bool>(source.opacity);
  if (masked && source.baseColor && digestOf(source.baseColor) == digestOf(source.opacity)) {
    // The colour map's own alpha, which exporters link whether or not there is one.
    masked = !isOpaque(decodeImage(*source.baseColor.bytes));
    fill(material.baseColorMap, source.baseColor, imageOf(source.baseColor));
  } else if (masked) {
    warnIfMisaligned(source.baseColor, source.opacity, material.name);
    fill(material.baseColorMap, source.baseColor ? source.baseColor : source.opacity,
         packedImage(source.baseColor, source.opacity, "opacity", packOpacity));
  } else if (source.baseColor) {
    fill(material.baseColorMap, source.baseColor, imageOf(source.baseColor));
  }
  if (source.opacity) material.baseColor.a = 1;
  if (material.alphaMode != AlphaMode::Opaque) return;
  if (masked) material.alphaMode = alphaModeOf(model_.textures[material.baseColorMap.texture].image);
  if (material.baseColor.a < 1) material.alphaMode = AlphaMode::Blend;
}

AlphaMode MaterialBuilder::alphaModeOf(ImageId image) {
  const auto [entry, added] = alphaModes_.try_emplace(image, AlphaMode::Mask);
  if (added && hasTranslucentAreas(decodeImage(*model_.images[image].bytes))) entry->second = AlphaMode::Blend;
  return entry->second;
}

void MaterialBuilder::addMetallicRoughness(const SourceMaterial& source, Material& material) {
  const SourceMap& roughness = source.roughness;
  const SourceMap& metallic = source.metallic;
  if (!roughness && !metallic) return;
  if (roughness) material.roughness = 1;
  if (metallic) material.metallic = 1;
  warnIfMisaligned(roughness, metallic, material.name);
  const bool packed = roughness && metallic && !roughness.inverted && digestOf(roughness) == digestOf(metallic);
  fill(material.metallicRoughnessMap, roughness ? roughness : metallic,
       packed ? imageOf(roughness) : packedImage(roughness, metallic, "metallicRoughness", packMetallicRoughness));
}

void MaterialBuilder::addNormals(const SourceMaterial& source, Material& material) {
  const SourceMap& bump = source.bump;
  if (source.normal) fill(material.normalMap, source.normal, imageOf(source.normal));
  if (!bump || (source.normal && digestOf(bump) == digestOf(source.normal))) return;
  if (!source.normal && holdsNormals(decodeImage(*bump.bytes))) return fill(material.normalMap, bump, imageOf(bump));
  report_.warn("material.unused-map",
               fmt::format("material \"{}\": glTF has no place for the height map {}", material.name, bump.name),
               "Bake it into a normal map.");
}

void MaterialBuilder::warnIfMisaligned(const SourceMap& kept, const SourceMap& packed, const std::string& material) {
  if (!kept || !packed || (kept.uvSet == packed.uvSet && kept.transform == packed.transform)) return;
  report_.warn("material.packed-uvs",
               fmt::format("material \"{}\": {} shares a texture with {}, and so now has its UVs", material,
                           packed.name, kept.name));
}

void MaterialBuilder::dropIfUnreadable(SourceMap& map, const std::string& material) {
  if (!map) return;
  const auto [entry, added] = readable_.emplace(digestOf(map), true);
  try {
    if (added) decodeImage(*map.bytes);
  } catch (const Error& error) {
    entry->second = false;
    report_.warn("texture.unreadable",
                 fmt::format("material \"{}\": left out {}: {}", material, map.name, error.message().text),
                 "Save it as PNG under the same name.");
  }
  if (!entry->second) map = {};
}

const Digest& MaterialBuilder::digestOf(const SourceMap& map) {
  const auto [entry, added] = digests_.try_emplace(map.bytes);
  if (added && map) entry->second = sha256(*map.bytes);
  return entry->second;
}

ImageId MaterialBuilder::imageOf(const SourceMap& map) {
  ImageId& id = images_[digestOf(map)];
  if (id) return id;
  const std::string name = Path(map.name).stem();
  const ImageFormat format = probeImage(*map.bytes).format;
  if (format == ImageFormat::Png || format == ImageFormat::Jpeg) {
    return id = model_.images.add({Element{name}, std::string(mimeTypeOf(format)), map.bytes, map.uri});
  }
  return id = model_.images.add({Element{name}, "image/png", share(encodePng(decodeImage(*map.bytes))), map.uri});
}

ImageId MaterialBuilder::packedImage(const SourceMap& first, const SourceMap& second, std::string_view role,
                                     Image (*pack)(const SourceMap&, const SourceMap&)) {
  const auto keyOf = [&](const SourceMap& map) { return digestOf(map).hex() + (map.inverted ? "-" : "+"); };
  ImageId& id = images_[sha256Of({role, keyOf(first), keyOf(second)})];
  if (id) return id;
  const std::string name = fmt::format("{}_{}", Path((first ? first : second).name).stem().text(), role);
  return id = model_.images.add({Element{name}, "image/png", share(encodePng(pack(first, second)))});
}

void MaterialBuilder::fill(TextureSlot& slot, const SourceMap& map, ImageId image) {
  const auto [first, last] = textures_.equal_range(image);
  const auto same = std::find_if(
      first, last, [&](const auto& entry) { return model_.textures[entry.second].sampler == map.sampler; });
  slot.texture =
      (same != last ? same : textures_.emplace(image, model_.textures.add({{}, image, map.sampler})))->second;
  slot.uvSet = map.uvSet;
  slot.transform = map.transform;
}

}  // namespace smelt
