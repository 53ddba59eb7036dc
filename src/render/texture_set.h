#pragma once

#include <map>
#include <vector>

#include "core/report.h"
#include "image/image.h"
#include "model/model.h"

namespace smelt {

Wrap toWrap(Sampler::Wrap wrap);

/// One image with its mips, as a material slot reads it.
struct BoundTexture {
  const std::vector<Image>* mips = nullptr;  // null if the slot is unused
  bool srgb = false;
  Wrap wrapS = Wrap::Repeat;
  Wrap wrapT = Wrap::Repeat;
  bool nearest = false;

  /// The mip whose texels are about as large as a sample that covers `uvArea`.
  const Image& levelFor(float uvArea) const;
  /// Linear RGBA, filtered between the four nearest texels.
  glm::vec4 sample(const Image& level, glm::vec2 uv) const;
};

/// The decoded images of a model's materials.
class TextureSet {
 public:
  /// An image that cannot be decoded is reported, and its slots stay unused.
  TextureSet(const Model& model, Report& report);

  BoundTexture bind(const TextureSlot& slot, bool srgb) const;

 private:
  const Model& model_;
  std::map<std::pair<ImageId, bool>, std::vector<Image>> mips_;  // by image and whether it is sRGB
};

}  // namespace smelt
