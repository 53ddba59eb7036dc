#include "recipes/compress_textures.h"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "core/limits.h"
#include "core/text.h"
#include "model/prune.h"
#include "model/remap.h"
#include "recipes/bake_texture.h"
#include "render/texture_set.h"

namespace smelt {
namespace {

constexpr int kKtx2MaxSize = 2048;

struct Use {
  TextureRole role = TextureRole::Auto;
  float alphaCutoff = 0.5f;

  auto operator<=>(const Use&) const = default;
};

// glTF's slots, and those of its extensions, say in their names what they hold.
Use useOfSlot(std::string_view slot, const Material& material) {
  const std::string name = toLower(slot);
  const auto mentions = [&](std::string_view word) { return name.find(word) != name.npos; };
  if (mentions("normal")) return {TextureRole::Normal};
  if (mentions("basecolor") || mentions("diffusetexture")) {
    if (material.alphaMode == AlphaMode::Mask) return {TextureRole::Cutout, material.alphaCutoff};
    return {material.alphaMode == AlphaMode::Blend ? TextureRole::Color : TextureRole::Opaque};
  }
  for (const std::string_view color :
       {"color", "emissive", "specularglossiness", "shademultiply", "matcap", "rimmultiply"}) {
    if (mentions(color)) return {TextureRole::Opaque};
  }
  return {TextureRole::Data};
}

// Gives each texture one use, by copying those that have several.
std::map<TextureId, Use> separateUses(Model& model) {
  std::map<TextureId, Use> uses;
  std::map<std::pair<TextureId, Use>, TextureId> copies;
  const auto claim = [&](uint32_t& index, const Use& use) {
    if (index == kNoIndex) return;
    const TextureId texture(index);
    TextureId& copy = copies[{texture, use}];
    if (!copy) copy = uses.contains(texture) ? model.textures.add(model.textures[texture]) : texture;
    uses[copy] = use;
    index = copy.index;
  };
  for (Material& material : model.materials) {
    forEachSlot(material, [&](std::string_view name, TextureSlot& slot) {
      claim(slot.texture.index, useOfSlot(name, material));
    });
    for (Extension& extension : material.extensions) {
      for (Link& link : extension.links) {
        if (link.kind == Kind::Texture) claim(link.index, useOfSlot(link.at, material));
      }
    }
  }
  return uses;
}

TextureSettings settingsFor(const Use& use, const Sampler& sampler, const CompressOptions& options) {
  TextureSettings settings;
  const bool uastc = options.ktx2Uastc || (options.ktx2Hq && use.role == TextureRole::Normal);
  settings.format = !options.wantsKtx2() ? TextureFormat::Png
                    : uastc              ? TextureFormat::Ktx2Uastc
                                         : TextureFormat::Ktx2Etc1s;
  settings.zstdLevel = 18;
  settings.maxSize = options.maxSize.value_or(kKtx2MaxSize);
  settings.wrapS = toWrap(sampler.wrapS);
  settings.wrapT = toWrap(sampler.wrapT);
  if (sampler.magFilter == Sampler::kNearest) settings.filter = Filter::Nearest;
  settings.iccProfile = false;
  settings.alphaCutoff = std::clamp(use.alphaCutoff, 0.0f, 1.0f);
  return withRole(settings, use.role);
}

// Empty if the image is fine as it is.
std::optional<ImageFile> bake(const ImageFile& source, TextureSettings settings, Report& report) {
  const ImageInfo info = probeImage(*source.bytes);
  const bool block = isBlockFormat(settings.format);
  if (info.format == ImageFormat::Ktx2 || (!block && std::max(info.width, info.height) <= settings.maxSize))
    return std::nullopt;
  if (!block && info.format == ImageFormat::Webp) settings.format = TextureFormat::Webp;
  Bytes bytes = std::move(bakeTexture(*source.bytes, settings, report).variants[0].bytes);
  if (!block && info.format == ImageFormat::Jpeg)
    bytes = encodeJpeg(decodeImage(bytes), settings.colorspace == ColorSpace::Srgb ? 85 : 92);
  return ImageFile{Element(source), std::string(mimeTypeOf(probeImage(bytes).format)), share(std::move(bytes))};
}

}  // namespace

Settings declare(CompressOptions& options) {
  return {
      {.flag = "--ktx2", .field = &options.ktx2, .help = "Encode textures as KTX2 in ETC1S, the smallest"},
      {.flag = "--ktx2-hq", .field = &options.ktx2Hq, .help = "The same, but normal maps in UASTC"},
      {.flag = "--ktx2-uastc", .field = &options.ktx2Uastc, .help = "Encode textures as KTX2 in UASTC, the best"},
      {.flag = "--max-size N",
       .field = &options.maxSize,
       .help = "The longest side of a texture [2048 for KTX2]",
       .min = 4,
       .max = limits::kImageSide},
  };
}

void compressTextures(Model& model, const CompressOptions& options, Report& report) {
  if (!options.wantsKtx2() && !options.maxSize) return;
  std::multimap<ImageId, std::pair<TextureSettings, ImageId>> baked;
  // One image at a time: the encoders use every thread, and their memory is large.
  for (const auto& [id, use] : separateUses(model)) {
    const ImageId source = model.textures[id].image;
    if (!source || !model.images[source].bytes) continue;
    const TextureSettings settings = settingsFor(use, model.textures[id].sampler, options);
    const auto [first, last] = baked.equal_range(source);
    auto entry = std::find_if(first, last, [&](const auto& known) { return known.second.first == settings; });
    if (entry == last) {
      std::optional<ImageFile> image;
      try {
        image = bake(model.images[source], settings, report);
      } catch (const Error& error) {
        const Message& cause = error.message();
        throw Error(cause.code, fmt::format("{}: {}", describe(model, {Kind::Image, source.index}), cause.text),
                    cause.advice);
      }
      entry = baked.emplace(source, std::pair(settings, image ? model.images.add(std::move(*image)) : source));
    }
    model.textures[id].image = entry->second.second;
  }

  Remap remap(model);
  for (const Entry& unused : findUnused(model)) {
    if (unused.kind == Kind::Image && baked.contains(ImageId(unused.index))) {
      const bool inTexture = std::ranges::count(model.textures, ImageId(unused.index), &Texture::image) > 0;
      if (!inTexture) remap.remove(unused);
    }
  }
  remap.apply(model, report);
}

}  // namespace smelt
