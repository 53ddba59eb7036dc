#include "bake/optimise.h"

#include <fmt/core.h>

#include "bake/image_uses.h"
#include "bake/texture.h"
#include "model/author_paths.h"
#include "model/merge_equal.h"
#include "model/prune.h"

namespace smelt {
namespace {

void embedImage(ImageFile& image, const ImageUse& use, std::optional<int> maxSize, Report& report) {
  TextureSettings settings;
  applyUse(use, settings);
  settings.maxSize = maxSize.value_or(settings.maxSize);
  settings.hints.maxSizeIsSet = maxSize.has_value();
  BakedTexture baked = bakeTexture(*image.bytes, withRole(settings, use.role), report);
  image.bytes = share(std::move(baked.variants[baked.modelVariant].bytes));
  image.mimeType = mimeTypeOf(probeImage(*image.bytes).format);
}

}  // namespace

void embedPickedTextures(Model& model, std::optional<int> maxSize, Report& report) {
  const std::vector<std::optional<ImageUse>> uses = separateImageUses(model, report);
  // One image at a time: the encoders use every thread, and much memory.
  for (uint32_t i = 0; i < model.images.size(); ++i) {
    ImageFile& image = model.images[i];
    const std::string& type = image.mimeType;
    if (!uses[i] || type == "image/ktx2" || type == "image/avif" || type == "image/vnd-ms.dds") continue;
    try {
      embedImage(image, *uses[i], maxSize, report);
    } catch (const Error& error) {
      const Message& cause = error.message();
      throw Error(cause.code, fmt::format("{}: {}", describe(model, {Kind::Image, i}), cause.text), cause.advice);
    }
  }
}

void tidyAsBuilt(Model& model, Report& report) {
  pruneUnused(model, report);
  mergeEqualMaterials(model, report);
  removeAuthorPaths(model, report);
}

Lod bakeFirstLod(Model model, ModelSettings settings, Report& report) {
  settings.lodCount = 1;
  return std::move(bakeLods(std::move(model), settings, report).front());
}

}  // namespace smelt
