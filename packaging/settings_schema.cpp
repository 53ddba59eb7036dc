#include "atlas/slicing.h"
#include "audio/settings.h"
#include "bake/atlas.h"
#include "bake/model_settings.h"
#include "config/sidecar.h"
#include "core/json.h"
#include "doctor/fixes.h"
#include "font/settings.h"
#include "io/load_model.h"
#include "manuals.h"
#include "packs/unity/load.h"
#include "retarget/clip_settings.h"
#include "retarget/settings.h"
#include "sky/settings.h"

namespace smelt::packaging {
namespace {

template <class Options>
Json blockOf() {
  Options options;
  Json schema = schemaOf(declare(options));
  schema["additionalProperties"] = false;
  return schema;
}

}  // namespace

std::string settingsSchema() {
  TextureType type{};
  std::string postprocessor = "none";
  std::string encoding;
  bool keepNames = false;
  Json shared = schemaOf(declare(type) + declarePostprocessor(postprocessor) + declareKeepNames(keepNames) +
                         declareEncoding(encoding));
  shared["properties"].update({{"texture", {{"$ref", "#/$defs/texture"}}},
                               {"slice", blockOf<SliceSettings>()},
                               {"audio", blockOf<AudioSettings>()},
                               {"font", blockOf<FontSettings>()},
                               {"environment", blockOf<SkySettings>()},
                               {"model", blockOf<ModelSettings>()},
                               {"doctor", blockOf<FixOptions>()},
                               {"unity", blockOf<unity::PackOptions>()},
                               {"clips", blockOf<ClipSettings>()},
                               {"retarget", blockOf<RetargetSettings>()}});
  AtlasSettings atlas;
  return toPrettyText(
      {{"$schema", "https://json-schema.org/draft/2020-12/schema"},
       {"$comment", "Written by smelt_manuals from the declared settings."},
       {"$defs", {{"asset", shared}, {"texture", blockOf<TextureSettings>()}, {"packing", schemaOf(declare(atlas))}}}});
}

}  // namespace smelt::packaging
