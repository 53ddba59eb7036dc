#include "bake/compress_textures.h"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include "bake/image_uses.h"
#include "bake/replaced_images.h"
#include "bake/texture.h"
#include "core/limits.h"
#include "model/references.h"
#include "render/texture_set.h"

namespace smelt {
namespace {

constexpr int kKtx2MaxSize = 2048;

TextureSettings settingsFor(const ImageUse& use, const Sampler& sampler, const CompressOptions& options) {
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
  settings.hints.consumer = TextureConsumer::Model;
  settings.alphaCutoff = use.alphaCutoff;
  settings.redOnly = use.channels == SampledChannels::Red;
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

class Compressor {
 public:
  Compressor(Model& model, const CompressOptions& options, Report& report)
      : model_(model), options_(options), report_(report) {
    for (const Texture& texture : model.textures) sources_.push_back(texture.image);
  }

  /// An occlusion map that shares its image with other data must keep all channels, so every use is noted first.
  void note(uint32_t index, const ImageUse& use) {
    if (index != kNoIndex && use.role == TextureRole::Data && use.channels != SampledChannels::Red)
      packedMaps_.insert(sources_[index]);
  }

  /// Points a slot's index at a texture whose image suits that use: its own, unless another use has taken that.
  void serve(uint32_t& index, ImageUse use) {
    if (index == kNoIndex || !sources_[index] || !model_.images[sources_[index]].bytes) return;
    if (packedMaps_.contains(sources_[index])) use.channels = SampledChannels::All;
    const ImageId image = imageFor(sources_[index], settingsFor(use, model_.textures[index].sampler, options_));
    std::map<ImageId, TextureId>& versions = textures_[index];
    const auto [version, added] = versions.emplace(image, TextureId(index));
    if (added && versions.size() > 1) version->second = model_.textures.add(model_.textures[index]);
    model_.textures[version->second].image = image;
    if (image != sources_[index]) replaced_.insert(version->second);
    index = version->second.index;
  }

  void removeReplacedImages() {
    std::set<ImageId> former;
    for (const auto& [source, results] : baked_) former.insert(source);
    dropReplacedImages(model_, replaced_, std::move(former), report_);
  }

 private:
  // One image at a time: the encoders use every thread, and much memory.
  ImageId imageFor(ImageId source, const TextureSettings& settings) {
    for (const auto& [known, result] : baked_[source]) {
      if (known == settings) return result;
    }
    try {
      std::optional<ImageFile> image = bake(model_.images[source], settings, report_);
      return baked_[source].emplace_back(settings, image ? model_.images.add(std::move(*image)) : source).second;
    } catch (const Error& error) {
      const Message& cause = error.message();
      throw Error(cause.code, fmt::format("{}: {}", describe(model_, {Kind::Image, source.index}), cause.text),
                  cause.advice);
    }
  }

  Model& model_;
  const CompressOptions& options_;
  Report& report_;
  std::vector<ImageId> sources_;  // by texture, as they were at first
  std::map<ImageId, std::vector<std::pair<TextureSettings, ImageId>>> baked_;
  std::map<uint32_t, std::map<ImageId, TextureId>> textures_;
  std::set<TextureId> replaced_;
  std::set<ImageId> packedMaps_;
};

/// Calls `visit(textureIndex, use)` for each slot of each material.
template <class Visit>
void forEachTextureUse(Model& model, const Visit& visit) {
  for (Material& material : model.materials) {
    forEachSlot(material, [&](std::string_view name, TextureSlot& slot) {
      visit(slot.texture.index, useOfSlot(name, material));
    });
    for (Extension& extension : material.extensions) {
      for (Link& link : extension.links) {
        if (link.kind == Kind::Texture) visit(link.index, useOfSlot(link.at, material));
      }
    }
  }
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
  Compressor compressor(model, options, report);
  forEachTextureUse(model, [&](uint32_t index, const ImageUse& use) { compressor.note(index, use); });
  forEachTextureUse(model, [&](uint32_t& index, const ImageUse& use) { compressor.serve(index, use); });
  compressor.removeReplacedImages();
}

}  // namespace smelt
