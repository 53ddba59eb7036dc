#include "bake/image_uses.h"

#include <algorithm>
#include <map>

#include "bake/replaced_images.h"
#include "core/text.h"
#include "model/prune.h"
#include "model/remap.h"
#include "render/texture_set.h"

namespace smelt {
namespace {

int kindOf(TextureRole role) { return role == TextureRole::Normal ? 1 : role == TextureRole::Data ? 2 : 0; }

void dropSpareImages(Model& model, Report& report) {
  Remap remap(model);
  for (size_t i = 0; i < model.textures.size(); ++i) {
    Texture& texture = model.textures[i];
    // An extension's other encoding of the same picture stands in only for a missing one.
    for (const ImageId other : takeOtherEncodings(texture)) {
      if (!texture.image || !model.images[texture.image].bytes) texture.image = other;
    }
    if (!texture.image || !model.images[texture.image].bytes) remap.remove(TextureId(i));
  }
  remap.apply(model, report);
  pruneUnused(model, report);
}

class Separator {
 public:
  explicit Separator(Model& model)
      : model_(model), uses_(model.images.size()), textureKinds_(model.textures.size(), -1) {}

  // Points `index` at a texture that serves this kind of use.
  void assign(uint32_t& index, ImageUse use) {
    const int kind = kindOf(use.role);
    const auto [entry, isNew] = textures_.try_emplace({index, kind}, index);
    if (isNew && textureKinds_[index] >= 0) entry->second = model_.textures.add(model_.textures[index]).index;
    if (isNew && textureKinds_[index] < 0) textureKinds_[index] = kind;
    Texture& texture = model_.textures[index = entry->second];
    use.wrapS = toWrap(texture.sampler.wrapS);
    use.wrapT = toWrap(texture.sampler.wrapT);
    use.nearest = texture.sampler.magFilter == Sampler::kNearest;

    if (uses_[texture.image.index] && !sameKind(uses_[texture.image.index]->role, use.role)) {
      const auto [copy, needed] = images_.try_emplace({texture.image, kind});
      if (needed) copy->second = model_.images.add(model_.images[texture.image]);
      texture.image = copy->second;
      uses_.resize(model_.images.size());
    }
    std::optional<ImageUse>& known = uses_[texture.image.index];
    if (!known) known = use;
    known->channels = std::max(known->channels, use.channels);
    // Of two ways to treat alpha, the one that alters the texels less suits both.
    if (known->role != use.role)
      known->role = known->role == TextureRole::Opaque || use.role == TextureRole::Opaque ? TextureRole::Opaque
                                                                                          : TextureRole::Color;
  }

  void assignLinks(Element& element, const Material& material, bool onlyUnassigned) {
    for (Extension& extension : element.extensions) {
      for (Link& link : extension.links) {
        if (link.kind != Kind::Texture || link.index == kNoIndex || (onlyUnassigned && textureKinds_[link.index] >= 0))
          continue;
        assign(link.index, useOfSlot(link.at, material));
      }
    }
  }

  std::vector<std::optional<ImageUse>> uses() && { return std::move(uses_); }

 private:
  Model& model_;
  std::vector<std::optional<ImageUse>> uses_;
  std::vector<int> textureKinds_;  // of the textures that were there at the start
  std::map<std::pair<uint32_t, int>, uint32_t> textures_;
  std::map<std::pair<ImageId, int>, ImageId> images_;
};

}  // namespace

ImageUse useOfSlot(std::string_view slot, const Material& material) {
  const std::string name = toLower(slot);
  const auto mentions = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [&](std::string_view word) { return name.find(word) != name.npos; });
  };
  if (name == "occlusiontexture") return {.role = TextureRole::Data, .channels = SampledChannels::Red};
  // Renderers that work out a normal's third part do so for the main normal map alone.
  if (name == "normaltexture") return {.role = TextureRole::Normal, .channels = SampledChannels::RedGreen};
  if (mentions({"normal", "bump"})) return {TextureRole::Normal};
  if (mentions({"basecolor", "/diffusetexture"}) && material.alphaMode == AlphaMode::Blend) return {TextureRole::Color};
  if (mentions({"basecolor", "/diffusetexture"}) && material.alphaMode == AlphaMode::Mask) {
    return {TextureRole::Cutout, std::clamp(material.alphaCutoff / std::max(material.baseColor.a, 1e-3f), 0.0f, 1.0f)};
  }
  const bool isColor = mentions({"color", "/diffusetexture", "emissi", "glossiness", "matcap", "shademultiply",
                                 "rimmultiply", "_maintex", "_shadetexture", "_sphereadd", "_rimtexture", "/meta/"});
  return {isColor ? TextureRole::Opaque : TextureRole::Data};
}

std::vector<std::optional<TextureRole>> imageRoles(const Model& model) {
  std::vector<std::optional<TextureRole>> roles(model.images.size());
  const auto note = [&](uint32_t texture, TextureRole role) {
    if (texture == kNoIndex || !model.textures[texture].image) return;
    std::optional<TextureRole>& known = roles[model.textures[texture].image.index];
    if (!known || role == TextureRole::Normal) known = role;
  };
  for (const Material& material : model.materials) {
    forEachSlot(material, [&](std::string_view name, const TextureSlot& slot) {
      note(slot.texture.index, useOfSlot(name, material).role);
    });
    for (const Extension& extension : material.extensions) {
      for (const Link& link : extension.links) {
        if (link.kind == Kind::Texture) note(link.index, useOfSlot(link.at, material).role);
      }
    }
  }
  return roles;
}

bool sameKind(TextureRole a, TextureRole b) { return kindOf(a) == kindOf(b); }

void applyUse(const ImageUse& use, TextureSettings& settings) {
  settings.alphaCutoff = use.alphaCutoff;
  settings.wrapS = use.wrapS;
  settings.wrapT = use.wrapT;
  settings.filter = use.nearest ? Filter::Nearest : Filter::Lanczos;
  settings.iccProfile = false;
  settings.redOnly = use.channels == SampledChannels::Red;
  settings.hints.channels = use.channels;
  settings.hints.consumer = use.byModel ? TextureConsumer::Model : TextureConsumer::Scene;
}

std::vector<std::optional<ImageUse>> separateImageUses(Model& model, Report& report) {
  dropSpareImages(model, report);
  Separator separator(model);
  for (Material& material : model.materials) {
    forEachSlot(material, [&](std::string_view name, TextureSlot& slot) {
      if (slot.texture) separator.assign(slot.texture.index, useOfSlot(name, material));
    });
    separator.assignLinks(material, material, false);
  }
  separator.assignLinks(model, Material(), true);
  return std::move(separator).uses();
}

}  // namespace smelt
