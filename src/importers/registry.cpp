#include "importers/registry.h"

#include "core/json.h"
#include "core/text.h"
#include "formats/unreal/oodle.h"
#include "importers/atlas/atlas_importer.h"
#include "importers/claims.h"
#include "importers/data/data_importer.h"
#include "importers/data/gitignore.h"
#include "importers/model/assembly_importer.h"
#include "importers/model/model_importer.h"
#include "importers/model/unity_importer.h"
#include "importers/texture/sprites.h"
#include "importers/texture/texture_importer.h"
#include "importers/unreal/unreal_importer.h"
#include "io/load_model.h"
#include "packs/unreal/load.h"

namespace smelt {
namespace {

const Importer kTextureImporter{.type = "texture",
                                .accepts = isImageName,
                                .readEngineSettings = readUnityTextureSettings,
                                .read = listSprites,
                                .encode = encodeImage,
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

const Importer kDataImporter{.type = "copy",
                             .accepts = isDataName,
                             .identify = identifyData,
                             .read = readData,
                             .encode = encodeData,
                             .cost = costOfData};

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
constexpr std::array kImporters{&kTextureImporter, &kModelImporter, &kAtlasImporter, &kUnrealImporter,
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

const Registry kRegistry{importerFor, [](std::string_view name) { return name == kGitIgnoreName; }, probeMachine};

}  // namespace smelt
