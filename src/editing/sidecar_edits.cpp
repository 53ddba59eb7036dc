#include "editing/sidecar_edits.h"

#include "config/guid.h"
#include "core/json.h"
#include "editing/document.h"
#include "engine/importer.h"

namespace smelt {
namespace {

// By block and key.
constexpr std::pair<const char*, const char*> kLocalMetrics[] = {
    {"modelCache", "hash"}, {"modelCache", "triCounts"}, {"modelCache", "lodBytes"}, {"textureCache", "variantBytes"}};

void moveLocalMetrics(Json& from, Json& to) {
  for (const auto& [block, key] : kLocalMetrics) {
    if (!from.contains(block) || !from[block].contains(key) || (to.contains(block) && !to[block].is_object())) continue;
    to[block][key] = std::move(from[block][key]);
    from[block].erase(key);
    if (from[block].empty()) from.erase(block);
  }
}

void checkSidecar(const Source& asset, const Json& sidecar) {
  Report warnings;
  Source trial{asset.path, asset.file};
  trial.sidecar = readSidecar(asBytes(toText(sidecar)), warnings);
  trial.guid = sidecar.at("id");
  if (asset.importer && asset.importer->checkSidecar) asset.importer->checkSidecar(trial);
}

void writeSidecar(const Project& project, const Source& asset, const Document& document, Json sidecar) {
  sidecar.emplace("version", kSidecarVersion);
  sidecar.emplace("id", document.readOrEmpty().value("id", Json(deriveGuid(asset.path))));
  inFile(document.name, [&] { checkSidecar(asset, sidecar); });
  const Document localDocument(project, asset, kLocalSidecarSuffix);
  Json local = localDocument.readOrEmpty();
  Json stale = Json::object();
  moveLocalMetrics(local, stale);
  moveLocalMetrics(sidecar, local);
  document.write(sidecar);
  localDocument.write(local);
}

Json picked(const Json& object, std::initializer_list<const char*> keys) {
  Json result = Json::object();
  for (const char* key : keys) result[key] = object.at(key);
  return result;
}

}  // namespace

Json readMergedSidecar(const Project& project, const Source& asset) {
  Json sidecar = Document(project, asset, kSidecarSuffix).read();
  if (sidecar.empty()) return sidecar;
  Json local = Document(project, asset, kLocalSidecarSuffix).readOrEmpty();
  moveLocalMetrics(local, sidecar);
  return sidecar;
}

void editSidecar(const Project& project, const Source& asset, const std::function<void(Json&)>& edit) {
  const std::lock_guard lock(Document::editing);
  Json sidecar = readMergedSidecar(project, asset);
  edit(sidecar);
  writeSidecar(project, asset, Document(project, asset, kSidecarSuffix), std::move(sidecar));
}

void replaceSidecar(const Project& project, const Source& asset, const Json& sidecar) {
  const std::lock_guard lock(Document::editing);
  writeSidecar(project, asset, Document(project, asset, kSidecarSuffix), sidecar);
}

void recordCacheBlock(const Project& project, const Source& asset, const Json& entry) {
  editSidecar(project, asset, [&](Json& sidecar) {
    sidecar.emplace("id", entry.at("guid"));
    if (entry.contains("modelCache")) {
      sidecar["modelCache"] =
          picked(entry["modelCache"], {"hash", "processedPath", "lodPaths", "lodDistances", "triCounts", "lodBytes"});
    }
    if (entry.contains("rig") && (!sidecar.contains("rig") || sidecar["rig"].is_object()))
      sidecar["rig"]["clips"] = entry["rig"]["clips"];
    if (entry.contains("textureCache")) {
      sidecar["textureCache"] = picked(entry["textureCache"], {"hash", "variants", "width", "height", "srcWidth",
                                                               "srcHeight", "mipLevels", "variantBytes"});
    }
    if (entry.contains("atlas")) {
      Json& block = sidecar["atlasCache"] = entry["atlas"];
      for (Json& page : block["pages"]) page = picked(page, {"hash", "variants", "w", "h"});
    }
  });
}

Json readOwnSettings(const Project& project, const Source& asset) {
  return Document(project, asset, asset.importer->checkOwnSettings ? "" : kSidecarSuffix).read();
}

void patchSettings(const Project& project, const Source& asset, const Json& patch) {
  if (!asset.importer->checkOwnSettings)
    return editSidecar(project, asset, [&](Json& sidecar) { applyPatch(sidecar, patch); });
  const std::lock_guard lock(Document::editing);
  const Document document(project, asset, "");
  Json atlas = document.read();
  applyPatch(atlas, patch);
  atlas.emplace("version", 1);
  inFile(document.name, [&] { asset.importer->checkOwnSettings(asBytes(toText(atlas))); });
  document.write(atlas);
}

}  // namespace smelt
