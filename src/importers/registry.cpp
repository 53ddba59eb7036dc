#include "importers/registry.h"

#include "core/json.h"
#include "core/text.h"
#include "formats/unreal/oodle.h"
#include "importers/atlas/atlas_importer.h"
#include "importers/audio/audio_importer.h"
#include "importers/claims.h"
#include "importers/data/data_importer.h"
#include "importers/data/gitignore.h"
#include "importers/font/font_importer.h"
#include "importers/model/assembly_importer.h"
#include "importers/model/model_importer.h"
#include "importers/model/unity_importer.h"
#include "importers/script/script_importer.h"
#include "importers/sky/sky_importer.h"
#include "importers/texture/array_importer.h"
#include "importers/texture/found_sprites.h"
#include "importers/texture/sprites.h"
#include "importers/texture/texture_importer.h"
#include "importers/unreal/unreal_importer.h"
#include "io/load_model.h"
#include "packs/unreal/load.h"

namespace smelt {
namespace {

const Importer kDataImporter{.type = "copy",
                             .accepts = isDataName,
                             .identify = identifyData,
                             .read = readData,
                             .encode = encodeData,
                             .cost = costOfData};

const Importer kSkyImporter{
    .type = "environment", .accepts = isHdrName, .read = readSky, .encode = encodeSky, .cost = costOfSky};

const Importer kSoundImporter{.type = "audio", .accepts = isSoundName, .encode = encodeSound, .cost = costOfSound};

const Importer kFontImporter{.type = "font", .accepts = isFontName, .encode = encodeFont, .cost = costOfFont};

const Importer kScriptImporter{.type = "script", .read = runScripted, .encode = encodeScripted, .cost = costOfData};

const Importer kTextureImporter{
    .type = "texture",
    .accepts = [](std::string_view name) { return isImageName(name) || isAsepriteName(name); },
    .readEngineSettings = readUnityTextureSettings,
    .identify =
        [](ImportContext& context, Asset& asset) {
          if (isMarkedAsSky(asset)) asset.importer = &kSkyImporter;
          if (!isAsepriteName(asset.path) || isAsepriteAskedFor(context.project(), asset)) return;
          asset.importer = &kDataImporter;
          identifyData(context, asset);
        },
    .read = listSprites,
    .encode = encodeImage,
    .prune = pruneImage,
    .cost = costOfImageAsset,
    .checkSidecar = [](const Source& image) { spriteSheetOf(image); }};

const Importer kModelImporter{.type = "model",
                              .accepts = [](std::string_view name) { return isModelFile(name); },
                              .read = readModelAsset,
                              .encode = encodeModel,
                              .link = linkModel,
                              .cost = costOfModel,
                              .isReadOnlyIfReached = true};

const Importer kAtlasImporter{.type = "atlas",
                              .accepts = [](std::string_view name) { return name.ends_with(".atlas.json"); },
                              .identify = identifyAtlas,
                              .read = readAtlas,
                              .encode = encodeAtlas,
                              .cost = costOfAtlas,
                              .checkOwnSettings = checkAtlasFile};

const Importer kUnrealImporter{.type = "texture",
                               .accepts = [](std::string_view name) { return isUnrealPackage(name); },
                               .identify =
                                   [](ImportContext& context, Asset& asset) {
                                     if (identifyPackage(context, asset) == PackageKind::Model)
                                       asset.importer = &kModelImporter;
                                   },
                               .encode = encodePackage,
                               .cost = costOfPackage};

const Importer kArrayImporter{.type = "texture",
                              .accepts = [](std::string_view name) { return name.ends_with(".array.json"); },
                              .identify =
                                  [](ImportContext& context, Asset& asset) {
                                    if (identifyArray(asset)) return;
                                    asset.importer = &kDataImporter;
                                    identifyData(context, asset);
                                  },
                              .read = readArray,
                              .encode = encodeArray,
                              .cost = costOfAtlas};

const Importer kUnityImporter{.type = "model",
                              .accepts = isUnityLevelName,
                              .identify =
                                  [](ImportContext& context, Asset& asset) {
                                    if (!asset.isIncluded || isMarkedAsLevel(asset))
                                      return identifyUnityLevel(context, asset);
                                    asset.importer = &kDataImporter;
                                    identifyData(context, asset);
                                  },
                              .read = readUnityLevel,
                              .encode = encodeModel,
                              .link = linkModel,
                              .cost = costOfModel};

const Importer kXmlImporter{.type = "copy",
                            .accepts = [](std::string_view name) { return name.ends_with(".xml"); },
                            .identify = identifyXml,
                            .read = readXml,
                            .encode = encodeXml,
                            .cost = costOfData};

// The first that accepts a name takes the file.
constexpr std::array kImporters{&kTextureImporter, &kModelImporter, &kAtlasImporter, &kArrayImporter,
                                &kSkyImporter,     &kSoundImporter, &kFontImporter,  &kUnrealImporter,
                                &kUnityImporter,   &kXmlImporter,   &kDataImporter};

const Importer* importerFor(std::string_view path, bool included) {
  const std::string name = toLower(path.substr(path.rfind('/') + 1));
  for (const Importer* importer : kImporters) {
    if (importer->accepts(name)) return importer;
  }
  return included ? &kDataImporter : nullptr;
}

std::string probeMachine(const Project& project, std::string_view name) {
  if (name == kGitIgnoreProbe) return describeGitIgnoresAbove(project.root);
  return name == kOodleProbe ? unreal::Oodle(project.oodle).file() : "";
}

}  // namespace

const Registry kRegistry{importerFor, &kScriptImporter, [](std::string_view name) { return name == kGitIgnoreName; },
                         probeMachine};

}  // namespace smelt
