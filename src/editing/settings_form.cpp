#include "editing/settings_form.h"

#include "atlas/slicing.h"
#include "audio/settings.h"
#include "bake/atlas.h"
#include "bake/model_settings.h"
#include "core/json.h"
#include "doctor/fixes.h"
#include "editing/sidecar_edits.h"
#include "font/settings.h"
#include "importers/sky/sky_importer.h"
#include "importers/texture/texture_importer.h"
#include "packs/unity/load.h"
#include "retarget/clip_settings.h"
#include "retarget/settings.h"
#include "sky/settings.h"

namespace smelt {
namespace {

struct Form {
  const Project& project;
  Json own;
  SettingLayers rules = {};
  Json sections = Json::array();

  void add(std::string_view title, const std::string& block, const Settings& settings) {
    rules.apply(block, settings);
    const Json schemas = schemaOf(settings)["properties"];
    Json fields = Json::array();
    for (const Setting& setting : settings) {
      if (setting.name.empty()) continue;
      const std::string name(setting.name);
      const Json::json_pointer place(block.empty() ? '/' + name : '/' + block + '/' + name);
      fields.push_back({{"name", name}, {"schema", schemas[name]}});
      if (own.contains(place)) fields.back()["own"] = own[place];
      if (project.profile->contains(place)) fields.back()["profile"] = project.profile->at(place);
    }
    sections.push_back({{"title", title}, {"block", block}, {"fields", std::move(fields)}});
  }

  template <class Options>
  void addBlock(std::string_view title, const std::string& block) {
    Options options;
    add(title, block, declare(options));
  }

  void addTexture() {
    TextureType type{};
    add("Use", "", declare(type));
    // An invalid type is the build's to report, and this form's to fix.
    ignoringErrors([&] { SettingLayers{{&own}}.apply("", declare(type)); });
    TextureSettings texture = defaultsFor(type);
    add("Texture", "texture", declare(texture));
  }

  void addModel(const Source& asset) {
    ModelSettings model;
    add("Levels of detail", "model", declare(model));
    FixOptions fixes;
    add("Fixes", "doctor", declare(fixes));
    TextureSettings texture;
    Settings embedded = declare(texture);
    std::erase_if(embedded, [](const Setting& setting) {  // which each image's slot decides
      return setting.name == "role" || setting.name == "colorspace" || setting.name.starts_with("wrap");
    });
    add("Embedded textures", "texture", embedded);
    unity::PackOptions unity;
    if (extensionOf(asset.file) == ".fbx" || own.contains("unity")) add("Unity", "unity", declare(unity));
    RetargetSettings retarget;
    if (own.contains("retarget") || rules.sets("retarget", "from")) add("Retargeting", "retarget", declare(retarget));
    ClipSettings clips;
    if (own.contains("clips")) add("Clips", "clips", declare(clips));
    if (project.postprocessors.empty() && !own.contains("postprocessor")) return;
    std::string id = "none";
    add("Hook", "", declarePostprocessor(id));
    Json& choices = sections.back()["fields"][0]["schema"]["enum"] = {"none"};
    for (const auto& [name, postprocessor] : project.postprocessors) choices.push_back(name);
  }

  void addAtlas() {
    rules = {};
    std::vector<std::string> members;
    AtlasSettings atlas;
    add("Packing", "",
        Settings{{.name = "members", .field = &members, .help = "GUIDs of sprites or images, and globs of images"}} +
            declare(atlas));
    TextureSettings pages = atlasPageDefaults();
    add("Pages", "texture", declare(pages));
  }
};

}  // namespace

Json settingsFormOf(const Project& project, const Source& asset, std::string_view type, const std::string& rule) {
  Form form{project, rule.empty() ? readOwnSettings(project, asset) : Json::object()};
  for (const Rule& each : project.defaults) {
    if (each.match == rule) {
      form.own = *each.settings;
    } else if (matchesAsset(each.match, asset.name())) {
      form.rules.layers.push_back(each.settings.get());
    }
  }
  if (type == "environment" || isHdrName(asset.path)) {
    form.addBlock<SkySettings>("Sky", "environment");
  } else if (type == "texture") {
    form.addTexture();
    if (!asset.path.ends_with(".json")) form.addBlock<SliceSettings>("Slicing", "slice");
    if (isImageName(asset.path)) form.addBlock<SkySettings>("As a sky", "environment");
  }
  if (type == "audio") form.addBlock<AudioSettings>("Sound", "audio");
  if (type == "font") form.addBlock<FontSettings>("Font", "font");
  if (type == "model") form.addModel(asset);
  if (type == "atlas") form.addAtlas();
  return std::move(form.sections);
}

}  // namespace smelt
