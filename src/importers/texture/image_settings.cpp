#include "importers/texture/image_settings.h"

#include <climits>

#include "bake/texture_role.h"
#include "core/json.h"
#include "core/limits.h"
#include "formats/unity/texture_meta.h"
#include "importers/texture/found_sprites.h"
#include "importers/texture/sprites.h"

namespace smelt {
namespace {

bool setsMaxSize(const SettingLayers& layers) {
  TextureSettings probe{.maxSize = INT_MAX};
  layers.apply("texture", declare(probe));
  return probe.maxSize != INT_MAX;
}

}  // namespace

TextureType textureTypeOf(const Source& image) {
  TextureSettings settings;
  SettingLayers{image.settings.layers}.apply("texture", declare(settings));
  const bool forBrowsers = settings.format == TextureFormat::Webp || settings.format == TextureFormat::Png;
  TextureType type = forBrowsers || findsOwnSprites(image) ? TextureType::Sprite : TextureType::Model;
  image.settings.apply("", declare(type));
  return type;
}

TextureSettings textureSettingsOf(const Source& image, const std::optional<ImageUse>& use) {
  const bool isSheet = !use && findsOwnSprites(image);
  const TextureType type = image.settings.sets("", "type") || isSheet ? textureTypeOf(image) : TextureType::Model;
  TextureSettings settings = defaultsFor(type);
  if (isSheet) {
    // Its spritesheet counts in the source's pixels, and names one file that any loader can open.
    settings.maxSize = limits::kImageSide;
    settings.hints.consumer = TextureConsumer::Browser;
  }
  if (type == TextureType::Model && image.settings.sets("", "type") && !isSliced(image))
    settings.hints.consumer = TextureConsumer::Scene;
  if (use) applyUse(*use, settings);
  SettingLayers layers = image.settings;
  Json unityMeta;
  if (image.engineSettings) {
    layers.layers.erase(layers.layers.begin());
    const bool roleIsKnown = use || layers.sets("texture", "role") || layers.sets("texture", "colorspace");
    unityMeta = roleIsKnown ? unity::withoutRole(*image.engineSettings) : *image.engineSettings;
    layers.layers.insert(layers.layers.begin(), &unityMeta);
  }
  layers.apply("texture", declare(settings));
  settings.hints.maxSizeIsSet = setsMaxSize(layers);
  if (isSliced(image) || isSheet) settings.snap = Snap::Pad;
  const bool nameTells = !use && type == TextureType::Model && !isSliced(image);
  if (nameTells) return withRoleFromName(settings, Path(image.path).filename().text());
  return withRole(settings, use ? use->role : TextureRole::Auto);
}

TextureSettings embeddedTextureSettingsOf(const Source& model, const ImageUse& use) {
  TextureSettings settings;
  applyUse(use, settings);
  model.settings.apply("texture", declare(settings));
  settings.hints.maxSizeIsSet = setsMaxSize(model.settings);
  settings.wrapS = use.wrapS;
  settings.wrapT = use.wrapT;
  settings.colorspace = ColorSpace::Auto;
  settings.redOnly &= use.channels == SampledChannels::Red;
  settings.flipGreen &= use.role == TextureRole::Normal;
  settings.role = TextureRole::Auto;
  return withRole(settings, use.role);
}

Json inheritedTextureSettingsOf(const Source& model, const ImageUse& use) {
  Json block = Json::object();
  for (const Json* layer : model.settings.layers) {
    if (layer->contains("texture") && layer->at("texture").is_object()) block.update(layer->at("texture"));
  }
  for (const char* decidedBySlot : {"role", "colorspace", "wrapS", "wrapT", "redOnly"}) block.erase(decidedBySlot);
  if (use.role != TextureRole::Normal) block.erase("flipGreen");
  return {{"texture", std::move(block)}};
}

}  // namespace smelt
