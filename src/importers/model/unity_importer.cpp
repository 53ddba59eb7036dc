#include "importers/model/unity_importer.h"

#include "bake/model_settings.h"
#include "core/text.h"
#include "importers/claims.h"
#include "importers/model/model_importer.h"
#include "packs/unity/game_parts.h"

namespace smelt {

bool isUnityLevelName(std::string_view name) { return name.ends_with(".unity") || name.ends_with(".prefab"); }

bool isMarkedAsLevel(const Source& source) {
  ModelSettings settings;
  source.settings.apply("model", declare(settings));
  return settings.level;
}

void identifyUnityLevel(ImportContext& context, Asset& asset) {
  if (context.project().entries.empty()) {
    if (!isMarkedAsLevel(asset)) asset.holdBack(kNoAsset);
    return;
  }
  std::set<Path> used;
  context.withFiles([&](Files& files) {
    Report toldWhenRead;
    const auto scans = context.shared<unity::MetaScans>();
    unity::Assets assets(asset.file, std::nullopt, files, *scans, toldWhenRead);
    used = unity::filesUsedByScripts(assets);
  });
  for (const Path& file : used) {
    if (const std::string path = context.sourcePathOf(file); !path.empty()) linkByName(context, asset, path);
  }
}

void readUnityLevel(ImportContext& context, Asset& asset) {
  const bool isWanted = isMarkedAsLevel(asset) || isEntry(context.project(), asset.path, asset.guid) ||
                        context.firstFact(namedKey(asset.path)) || context.firstFact(namedKey(asset.guid));
  if (!isWanted) return asset.holdBack(kNoAsset);
  readModelAsset(context, asset);
}

}  // namespace smelt
