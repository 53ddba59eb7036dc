#include "config/sidecar.h"

#include <fmt/core.h>

#include "atlas/slicing.h"
#include "audio/settings.h"
#include "bake/model_settings.h"
#include "bake/texture_settings.h"
#include "config/guid.h"
#include "core/json.h"
#include "doctor/fixes.h"
#include "font/settings.h"
#include "io/load_model.h"
#include "packs/unity/load.h"
#include "retarget/clip_settings.h"
#include "retarget/settings.h"
#include "sky/settings.h"

namespace smelt {
namespace {

constexpr std::array<std::string_view, 9> kRecordKeys{"$schema", "version",    "id",           "source",    "generated",
                                                      "rig",     "modelCache", "textureCache", "atlasCache"};

const Json* blockOf(const Json& layer, std::string_view block) {
  if (block.empty()) return &layer;
  const auto found = layer.find(block);
  return found == layer.end() || found->is_null() ? nullptr : &*found;
}

template <class Options>
void checkBlock(const Json& object, std::string_view block, std::vector<std::string>& known, Report& report) {
  known.emplace_back(block);
  Options options;
  if (const Json* values = blockOf(object, block)) applySettings(declare(options), *values, block, report);
}

}  // namespace

bool isRecordKey(std::string_view key) { return std::ranges::count(kRecordKeys, key) > 0; }

void checkSharedSettings(const Json& object, Report& report, std::vector<std::string> alsoKnown) {
  checkBlock<TextureSettings>(object, "texture", alsoKnown, report);
  checkBlock<SliceSettings>(object, "slice", alsoKnown, report);
  checkBlock<AudioSettings>(object, "audio", alsoKnown, report);
  checkBlock<FontSettings>(object, "font", alsoKnown, report);
  checkBlock<SkySettings>(object, "environment", alsoKnown, report);
  checkBlock<ModelSettings>(object, "model", alsoKnown, report);
  checkBlock<FixOptions>(object, "doctor", alsoKnown, report);
  checkBlock<unity::PackOptions>(object, "unity", alsoKnown, report);
  checkBlock<RetargetSettings>(object, "retarget", alsoKnown, report);
  checkBlock<ClipSettings>(object, "clips", alsoKnown, report);
  TextureType type{};
  std::string postprocessor;
  std::string encoding;
  bool keepNames = false;
  SettingLayers{{&object}}.apply("", declare(type) + declarePostprocessor(postprocessor) + declareKeepNames(keepNames) +
                                         declareEncoding(encoding));
  alsoKnown.insert(alsoKnown.end(), {"type", "postprocessor", "keepNames", "encoding"});
  warnOfUnknownKeys(object, alsoKnown, "", report);
}

std::shared_ptr<const Json> readSidecar(ByteView bytes, Report& report) {
  Json json = parseDocument(bytes, kSidecarVersion);
  if (const auto id = json.find("id"); id != json.end() && !(id->is_string() && isGuid(id->get<std::string>()))) {
    throw Error("settings.invalid", fmt::format("\"id\" is {:.60}, but must be a GUID", toText(*id)),
                "A GUID is 8-4-4-4-12 hex digits. Without the key, smelt derives one from the path.");
  }
  std::vector<std::string> known{"spriteMode", "spriteSheet", "sprites", "pivot", "border"};
  known.insert(known.end(), kRecordKeys.begin(), kRecordKeys.end());
  checkSharedSettings(json, report, std::move(known));
  return std::make_shared<const Json>(std::move(json));
}

Settings declarePostprocessor(std::string& id) {
  return {{.name = "postprocessor", .field = &id, .help = "The id of a script that the project declares, or none"}};
}

Settings declareKeepNames(bool& keepNames) {
  return {{.name = "keepNames",
           .field = &keepNames,
           .help = "Ship an image or a model under its own name, as sky.png or hero.glb"}};
}

std::string newSidecar(const std::string& guid) {
  return fmt::format("{{\n  \"version\": {},\n  \"id\": \"{}\"\n}}\n", kSidecarVersion, guid);
}

void SettingLayers::apply(std::string_view block, const Settings& settings) const {
  const auto applyLayer = [&](const Json& layer) {
    const Json* values = blockOf(layer, block);
    for (size_t i = 0; values && i < settings.size(); ++i) {
      const std::string_view name = settings[i].name;
      if (name.empty() || !values->contains(name)) continue;
      if (&layer == profile && name == "maxSize" && values->at(name) > valueOf(settings[i])) continue;
      Json value = values->at(name);
      if (&layer == profile && name == "lodRatios" && value.is_array()) {
        const Json own = valueOf(settings[i]);
        while (own.is_array() && value.size() > own.size()) value.erase(own.size());
      }
      applySetting(settings[i], value, fmt::format("\"{}\"", name));
    }
  };
  for (const Json* layer : layers) applyLayer(*layer);
  if (profile) applyLayer(*profile);
}

bool SettingLayers::sets(std::string_view block, std::string_view key) const {
  return std::ranges::any_of(layers, [&](const Json* layer) {
    const Json* values = blockOf(*layer, block);
    return values && values->contains(key);
  });
}

}  // namespace smelt
