#include "importers/model/assembly_importer.h"

#include <fmt/core.h>

#include "assembly/model_xml.h"
#include "core/json.h"
#include "engine/manifest.h"
#include "importers/claims.h"
#include "importers/code_digests.h"
#include "importers/data/data_importer.h"
#include "io/load_model.h"
#include "smelt/merge.h"

namespace smelt {
namespace {

// A guess, since the XML's size says nothing of its models'.
constexpr size_t kMemoryToCheckMerge = size_t{256} << 20;

// The facts' `levels` list each level's files, from the XML's folder. Other XML has none.
Json listLevels(ImportContext& context, Asset& asset) {
  const Path xml = asset.file;
  const auto list = [&](ActionContext& job) {
    if (!holdsModelInfo(*job.files.read(xml))) return;
    for (const XmlLod& lod : readModelXml(xml, job.files, job.report)) {
      Json& level = job.facts["levels"].emplace_back(Json{{"minSize", lod.minSize}});
      for (const Path& model : lod.models) level["models"].push_back(model.normal().relativeTo(xml.parent()).text());
    }
  };
  const Record record = asset.take(
      context.run({sha256Of({kModelReadCode, "levels", asText(asset.content.digest.bytes), xml.filename().text()}), xml,
                   asset.content.digest, [&] { return 8 * asset.content.size; }, list}));
  return record.facts->value("levels", Json::array());
}

// A conflict would otherwise first show in the game.
void checkMerges(ImportContext& context, Asset& asset, const Json& levels) {
  const Path xml = asset.file;
  const auto check = [&](ActionContext& job) {
    for (const Json& level : levels) {
      if (level["models"].size() < 2) continue;
      std::vector<NamedModel> models;
      for (const std::string& name : level["models"].get<std::vector<std::string>>()) {
        Report toldWithTheModel;
        models.push_back({name, inFile(name, [&] {
                            return loadModel((xml.parent() / name).normal(), job.files, toldWithTheModel);
                          })});
      }
      mergeSubmodels(models, job.report);
    }
  };
  asset.take(context.run({sha256Of({kModelReadCode, "merges", asText(asset.content.digest.bytes), toText(levels)}), xml,
                          asset.content.digest, [] { return kMemoryToCheckMerge; }, check}));
}

std::string sourceOfModel(ImportContext& context, const Asset& asset, const Json& name) {
  std::string path = context.sourcePathOf((Path(asset.file).parent() / name.get<std::string>()).normal());
  if (!path.empty()) return path;
  throw Error("merge.file-missing", fmt::format("names \"{}\", which is not there", name.get<std::string>()),
              "It is excluded, or outside the source folder.");
}

}  // namespace

void identifyXml(ImportContext& context, Asset& asset) {
  identifyData(context, asset);
  if (!asset.ships || context.project().entries.empty()) return;
  for (const Json& level : listLevels(context, asset)) {
    for (const Json& name : level["models"]) linkByName(context, asset, sourceOfModel(context, asset, name));
  }
}

void readXml(ImportContext& context, Asset& asset) {
  readData(context, asset);
  for (const Json& level : listLevels(context, asset)) {
    for (const Json& name : level["models"]) asset.links.push_back(sourceOfModel(context, asset, name));
  }
}

void encodeXml(ImportContext& context, Asset& asset) {
  encodeData(context, asset);
  Json levels = listLevels(context, asset);
  if (!asset.ships || levels.empty()) return;
  checkMerges(context, asset, levels);
  for (Json& level : levels) {
    for (Json& model : level["models"]) model = context.describe(sourceOfModel(context, asset, model)).guid;
  }
  // What ships has had its author's paths cut out.
  const Bytes shipped = asset.outputs[0].make ? asset.outputs[0].make() : readFile(asset.file);
  const std::string behaviours = asset.path + ".behaviours.json";
  asset.outputs.push_back(outputOfText(behaviours, behavioursOfModelXml(shipped)));
  asset.entries = {makeEntry(asset.guid, asset.path, "assembly", asset.outputs,
                             {{"assembly", {{"levels", levels}, {"behaviours", behaviours}}}})};
}

}  // namespace smelt
