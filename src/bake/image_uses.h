#pragma once

#include <optional>
#include <vector>

#include "bake/texture_settings.h"
#include "core/report.h"
#include "model/model.h"

namespace smelt {

/// How a model samples an image.
struct ImageUse {
  TextureRole role = TextureRole::Opaque;
  double alphaCutoff = 0.5;
  Wrap wrapS = Wrap::Repeat;
  Wrap wrapT = Wrap::Repeat;
  bool nearest = false;
  bool byModel = true;  // if not, an engine's own texture asset tells all this
  SampledChannels channels = SampledChannels::All;
};

/// The role and alpha test. `slot` is a name such as "normalTexture", or a place in an extension such as
/// "/sheenColorTexture/index".
ImageUse useOfSlot(std::string_view slot, const Material& material);

/// By image: its first role in a material, or Normal if that is among them.
std::vector<std::optional<TextureRole>> imageRoles(const Model& model);

/// Whether one encoding serves both: colour with colour, normals with normals, data with data.
bool sameKind(TextureRole a, TextureRole b);

/// Sets what the sampler and the material decide, other than the role.
void applyUse(const ImageUse& use, TextureSettings& settings);

/// Leaves each texture one image and each image one kind of use, by copying those that have several and dropping
/// textures whose image is missing. Returns each image's use: none if no material samples it.
std::vector<std::optional<ImageUse>> separateImageUses(Model& model, Report& report);

}  // namespace smelt
