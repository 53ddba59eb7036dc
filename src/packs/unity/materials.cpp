#include "packs/unity/materials.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include <glm/gtc/color_space.hpp>
#include "core/decode_text.h"
#include "core/text.h"
#include "image/codec.h"
#include "image/pixels.h"
#include "image/resample.h"
#include "packs/unity/shader_source.h"

namespace smelt::unity {
namespace {

constexpr int kMaxParents = 16;
constexpr size_t kAlphaOffset = 3;

// The pixels that Unity's importer would hand to a shader.
Image imported(ByteView bytes, const TextureMeta& meta) {
  Image image = decodeImage(bytes);
  if (meta.flipGreen) invertGreen(image);
  for (size_t i = 0; (meta.alphaFromGrey || meta.ignoreAlpha) && i < image.pixels.size(); i += Image::kPixelBytes) {
    uint8_t* pixel = &image.pixels[i];
    pixel[kAlphaOffset] = meta.ignoreAlpha ? 255 : static_cast<uint8_t>((pixel[0] + pixel[1] + pixel[2]) / 3);
  }
  return image;
}

// The colour and alpha whose plain blending gives the same: over black for adding, and over white for multiplying.
glm::vec4 asBlended(const glm::vec4& color, Blending blending) {
  const glm::vec3 rgb(color);
  const float brightest = std::max({rgb.r, rgb.g, rgb.b});
  const float darkest = std::min({rgb.r, rgb.g, rgb.b});
  const auto over = [](const glm::vec3& part, float whole) { return whole > 0 ? part / whole : glm::vec3(0); };
  switch (blending) {
    case Blending::Add: return {over(rgb, brightest), color.a * brightest};
    case Blending::Multiply: return {over(rgb - darkest, 1 - darkest), color.a * (1 - darkest)};
    case Blending::Premultiplied: return {over(rgb, std::max(color.a, brightest)), std::max(color.a, brightest)};
    case Blending::Alpha: break;
  }
  return color;
}

void makeBlended(Image& image, Blending blending, const glm::vec3& tint) {
  for (size_t i = 0; i < image.pixels.size(); i += Image::kPixelBytes) {
    uint8_t* pixel = &image.pixels[i];
    const glm::vec4 color = glm::vec4(pixel[0], pixel[1], pixel[2], pixel[3]) / 255.0f;
    const glm::vec4 blended = asBlended(color * glm::vec4(tint, 1), blending);
    for (int k = 0; k < 4; ++k) pixel[k] = static_cast<uint8_t>(std::lround(255 * blended[k]));
  }
}

void copyChannel(const Image& from, const PackedSource& source, Image& to, size_t channel) {
  std::array<uint8_t, 256> stretched{};
  for (int value = 0; value < 256; ++value) {
    const float level = source.atZero * 255 + (source.atOne - source.atZero) * static_cast<float>(value);
    stretched[value] = static_cast<uint8_t>(std::lround(std::clamp(level, 0.0f, 255.0f)));
  }
  for (size_t i = 0; i < to.pixels.size(); i += Image::kPixelBytes)
    to.pixels[i + channel] = stretched[from.pixels[i + source.channel]];
}

}  // namespace

MaterialFile readMaterialFile(ByteView bytes) {
  for (const Object& object : readObjects(bytes, [](int id) { return id == kMaterialClass; })) {
    if (object.classId == kMaterialClass) return readMaterial(object.fields());
  }
  throw Error("unity.no-material", "holds no Material");
}

MaterialId MaterialMaker::add(const Path& file, const std::string& name) {
  const auto [entry, added] = added_.try_emplace({file, name});
  if (!added) return entry->second;
  assets_.attempt(file, [&] {
    MaterialFile material = readMaterialFile(*assets_.files().read(file));
    material.name = name.empty() ? file.stem().text() : name;
    entry->second = add(std::move(material));
  });
  return entry->second;
}

MaterialId MaterialMaker::add(MaterialFile file) {
  inherit(file);
  if (!isKnownShader(file.shader)) noteUnknownShader(file);
  const Surface surface = surfaceOf(file);
  Material material = surface.factors;
  const Alpha alpha = material.alphaMode == AlphaMode::Opaque ? Alpha::Unused : Alpha::Used;
  attach(surface.baseColor, surface.tiling, alpha, material, material.baseColorMap, surface.blending);
  if (!material.baseColorMap.texture) material.baseColor = asBlended(material.baseColor, surface.blending);
  if (!material.unlit) {
    attach(surface.normal, surface.tiling, Alpha::Unused, material, material.normalMap);
    attach(surface.emissive, surface.emissiveTiling, Alpha::Unused, material, material.emissiveMap);
    attachPacked(surface, material);
  }
  // Without the map that says where, the whole surface would glow.
  if (material.unlit || (surface.emissive && !material.emissiveMap.texture)) {
    material.emissive = glm::vec3(0);
    material.emissiveStrength = 1;
  }
  if (!surface.dropped.empty()) {
    assets_.report().warn("material.unused-map", fmt::format("material \"{}\": glTF has no place for {}", file.name,
                                                             listNames(surface.dropped, surface.dropped.size())));
  }
  const MaterialId id = model_.materials.add(std::move(material));
  if (!surface.usesVertexColors) ignoresVertexColors_.insert(id);
  return id;
}

MaterialId MaterialMaker::copy(const Model& from, MaterialId id) {
  Material material = from.materials[id];
  forEachSlot(material, [&](std::string_view, TextureSlot& slot) {
    if (!slot.texture) return;
    const Texture& texture = from.textures[std::exchange(slot.texture, {})];
    const ImageFile& image = from.images[texture.image];
    builder_.attach({image.bytes, image.name + ".png", {}, false, slot.uvSet, slot.transform, texture.sampler}, slot,
                    material.name);
  });
  const auto same = std::ranges::find(model_.materials, material);
  return same != model_.materials.end() ? MaterialId(same - model_.materials.begin())
                                        : model_.materials.add(std::move(material));
}

void MaterialMaker::assign(MaterialId material, Primitive& primitive) const {
  primitive.material = material;
  addMissingUvs(model_.materials[material], primitive);
  if (!ignoresVertexColors_.contains(material)) return;
  // glTF would multiply by them, so they stay under a name that it does not.
  for (size_t set = 0; set < primitive.colors.size(); ++set) {
    const std::vector<glm::vec4>& colors = primitive.colors[set].values;
    const auto* values = reinterpret_cast<const float*>(colors.data());
    primitive.custom.push_back({fmt::format("_COLOR_{}", set), 4, {values, values + 4 * colors.size()}});
  }
  primitive.colors.clear();
}

void MaterialMaker::inherit(MaterialFile& material) {
  for (int depth = 0; material.parent && depth < kMaxParents; ++depth) {
    const std::optional<Path> path = assets_.find(material.parent.guid, "material");
    MaterialFile parent;
    if (path) assets_.attempt(*path, [&] { parent = readMaterialFile(*assets_.files().read(*path)); });
    material.textures.merge(parent.textures);
    material.floats.merge(parent.floats);
    material.colors.merge(parent.colors);
    material.parent = parent.parent;
  }
}

void MaterialMaker::noteUnknownShader(MaterialFile& material) {
  const bool builtIn = isBuiltIn(material.shader);
  const std::optional<Path> path = builtIn ? std::nullopt : assets_.find(material.shader.guid, {});
  if (path) {
    assets_.attempt(*path, [&] {
      fitToShader(material, decodeText(*assets_.files().read(*path)), extensionOf(*path) == ".shader");
    });
  }
  const std::string shader = path      ? assets_.relative(*path)
                             : builtIn ? fmt::format("number {} of Unity's own", material.shader.fileId)
                                       : material.shader.guid;
  assets_.report().warn(
      "unity.unknown-shader",
      fmt::format("material \"{}\" has a shader that smelt does not know, {}; took its textures by their names",
                  material.name, shader));
}

const MaterialMaker::TextureAsset* MaterialMaker::textureOf(const Reference& texture) {
  if (!texture) return nullptr;
  if (isBuiltIn(texture)) {
    if (builtInTextures_.insert(texture.fileId).second)
      assets_.report().warn("unity.left-out",
                            fmt::format("left out Unity's own texture {}, which no pack holds", texture.fileId));
    return nullptr;
  }
  const auto [entry, added] = textures_.try_emplace(texture.guid);
  const std::optional<Path> path = added ? assets_.find(texture.guid, "texture") : std::nullopt;
  if (path) {
    assets_.attempt(*path, [&] {
      TextureAsset asset{{assets_.files().read(*path), path->filename(), assets_.relative(*path)}};
      probeImage(*asset.map.bytes);
      if (const SharedBytes meta = assets_.metaOf(*path))
        assets_.attempt(path->text() + ".meta", [&] { asset.meta = readTextureMeta(*meta); });
      if (asset.meta.normalsFromHeight)
        throw Error("material.unused-map", "is a height map that Unity turns into normals",
                    "Bake it into a normal map.");
      asset.map.sampler = asset.meta.sampler;
      entry->second = std::move(asset);
    });
  }
  return entry->second ? &*entry->second : nullptr;
}

void MaterialMaker::attach(const Reference& texture, const std::optional<UvTransform>& tiling, Alpha alpha,
                           Material& material, TextureSlot& slot, Blending blending) {
  const TextureAsset* asset = textureOf(texture);
  if (!asset) return;
  SourceMap map = asset->map;
  map.transform = tiling;
  if (asset->meta.flipGreen || blending != Blending::Alpha ||
      (alpha == Alpha::Used && (asset->meta.alphaFromGrey || asset->meta.ignoreAlpha))) {
    map.uri.clear();
    ignoringErrors([&] {
      Image image = imported(*map.bytes, asset->meta);
      // How much a tinted texel darkens depends on the tint, which therefore moves into the image.
      glm::vec4 tint(1, 1, 1, material.baseColor.a);
      if (blending == Blending::Multiply) std::swap(tint, material.baseColor);
      if (blending != Blending::Alpha) makeBlended(image, blending, glm::convertLinearToSRGB(glm::vec3(tint), 2.4f));
      map.bytes = share(encodePng(image));
    });
  }
  builder_.attach(std::move(map), slot, material.name);
}

// At the size of the largest map. A channel without one is white.
SourceMap MaterialMaker::pack(const std::array<PackedSource, 3>& sources) {
  std::map<std::string, Image> images;
  SourceMap result;
  Image packed;
  for (const PackedSource& source : sources) {
    const TextureAsset* asset = textureOf(source.texture);
    if (!asset || images.contains(source.texture.guid)) continue;
    const Image& image = images[source.texture.guid] = imported(*asset->map.bytes, asset->meta);
    if (image.pixelCount() > packed.pixelCount()) packed = {image.width, image.height, Bytes(image.pixels.size(), 255)};
    result = {.name = Path(asset->map.name).stem().text() + "_orm.png", .sampler = asset->map.sampler};
  }
  for (size_t channel = 0; channel < sources.size(); ++channel) {
    if (!sources[channel].texture) continue;
    Image& image = images[sources[channel].texture.guid];
    if (image.width != packed.width || image.height != packed.height)
      image = resized(image, packed.width, packed.height, {.srgb = false, .weightByAlpha = false});
    copyChannel(image, sources[channel], packed, channel);
  }
  result.bytes = share(encodePng(packed));
  return result;
}

void MaterialMaker::attachPacked(const Surface& surface, Material& material) {
  std::array sources{surface.occlusion, surface.roughness, surface.metallic};
  std::string recipe;
  bool packedAlready = true;
  for (int channel = 0; channel < 3; ++channel) {
    PackedSource& source = sources[channel];
    if (!textureOf(source.texture)) source = {};
    packedAlready &=
        source.texture == sources[0].texture && source.channel == channel && source.atZero == 0 && source.atOne == 1;
    recipe += fmt::format("{} {} {} {};", source.texture.guid, source.channel, source.atZero, source.atOne);
  }
  const auto& [occlusion, roughness, metallic] = sources;
  if (!occlusion.texture && !roughness.texture && !metallic.texture) return;

  const auto [entry, added] = packed_.try_emplace(recipe);
  try {
    if (added) entry->second = packedAlready ? textureOf(occlusion.texture)->map : pack(sources);
  } catch (const Error& error) {
    assets_.report().warn("texture.unreadable",
                          fmt::format("material \"{}\": left out its metal, roughness and occlusion maps: one {}",
                                      material.name, error.message().text));
  }
  SourceMap map = entry->second;
  map.transform = surface.tiling;
  if (occlusion.texture) builder_.attach(map, material.occlusionMap, material.name);
  if (roughness.texture || metallic.texture) builder_.attach(map, material.metallicRoughnessMap, material.name);
  if (!material.metallicRoughnessMap.texture) return;
  if (roughness.texture) material.roughness = 1;
  if (metallic.texture) material.metallic = 1;
}

}  // namespace smelt::unity
