#include "bake/replaced_images.h"

#include <fmt/core.h>

#include "model/remap.h"

namespace smelt {

std::vector<ImageId> takeOtherEncodings(Texture& texture) {
  std::vector<ImageId> images;
  std::erase_if(texture.extensions.edit(), [&](const Extension& extension) {
    if (extension.links.size() != 1 || extension.links[0].kind != Kind::Image) return false;
    if (extension.links[0].index != kNoIndex) images.emplace_back(extension.links[0].index);
    return true;
  });
  return images;
}

void dropReplacedImages(Model& model, const std::set<TextureId>& textures, std::set<ImageId> formerImages,
                        Report& report) {
  for (const TextureId id : textures) {
    for (const ImageId other : takeOtherEncodings(model.textures[id])) {
      formerImages.insert(other);
      report.note("texture.encoding-dropped",
                  fmt::format("{} has a new image, so its other encoding, {}, is left out",
                              describe(model, {Kind::Texture, id.index}), describe(model, {Kind::Image, other.index})));
    }
  }
  forEachReference(model, [&](const Reference& reference) {
    if (reference.target.kind == Kind::Image) formerImages.erase(ImageId(reference.target.index));
  });
  if (formerImages.empty()) return;
  Remap remap(model);
  for (const ImageId image : formerImages) remap.remove(image);
  remap.apply(model, report);
}

}  // namespace smelt
