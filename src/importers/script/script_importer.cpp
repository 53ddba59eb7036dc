#include "importers/script/script_importer.h"

#include <fmt/core.h>

#include <set>
#include "core/json.h"
#include "core/text.h"
#include "engine/manifest.h"
#include "importers/code_digests.h"
#include "importers/originals.h"
#include "script/import_script.h"

namespace smelt {

namespace {

// Whatever its format, a file spells a path between quotes, commas or line ends.
void addNamedFiles(std::string_view text, std::set<std::string>& names) {
  constexpr size_t kLongestPath = 1024;
  for (size_t at = 0; at < text.size();) {
    const size_t end = std::min(text.find_first_of("\",\r\n", at), text.size());
    const std::string_view word = text.substr(at, end - at);
    if (word.size() <= kLongestPath && word.find('.') != word.npos && mayShipByName(word) && isUtf8(word))
      names.emplace(word);
    at = end + 1;
  }
}

}  // namespace

void runScripted(ImportContext& context, Asset& asset) {
  const ScriptImporter& declared = *scriptImporterOf(context.project(), asset.name());
  Script script{declared.file};
  context.withFiles([&](Files& files) {
    const std::optional<Path> file = files.find(context.project().root, declared.file);
    if (!file)
      throw Error("file.missing", fmt::format("its importer {} is missing", declared.file),
                  "The path starts from the project's folder.");
    script.text = asText(*files.read(*file));
  });
  const std::string name = Path(asset.path).filename().text();
  const auto bake = [&](ByteView bytes, ActionContext& job) {
    const auto read = [&](const std::string& path) {
      const std::optional<Path> file = job.files.find(Path(asset.file).parent(), path);
      return file ? job.files.read(*file) : nullptr;
    };
    std::vector<std::pair<std::string, std::string>> outputs;
    job.facts = {{"data", runImportScript(script, {name, bytes, read}, outputs, job.report)},
                 {"suffixes", Json::array()}};
    std::set<std::string> named;
    addNamedFiles(toText(job.facts["data"]), named);
    for (const auto& [suffix, content] : outputs) {
      addNamedFiles(content, named);
      job.add(asBytes(content));
      job.facts["suffixes"].push_back(suffix);
    }
    job.facts["named"] = named;
  };
  constexpr size_t kMemoryPerByte = 32;
  const Record& record = asset.kept<Record>() = bakeSource(
      context, asset, kScriptCode, sha256Of({script.name, script.text, name}).hex(),
      [&] { return kMemoryPerByte * asset.content.size; }, bake);
  for (const Json& path : record.facts->at("named")) stateMention(context, path);
}

void encodeScripted(ImportContext& context, Asset& asset) {
  const ScriptImporter& declared = *scriptImporterOf(context.project(), asset.name());
  const Record& record = asset.kept<Record>();
  for (const Json& suffix : record.facts->at("suffixes"))
    asset.outputs.push_back(
        context.outputOf(asset.path + suffix.get<std::string>(), record.blobs[asset.outputs.size()]));
  Json fields = Json::object();
  if (const Json& data = record.facts->at("data"); !data.is_null()) fields["data"] = data;
  // A game that reads only the fields must hear of their change too.
  if (asset.outputs.empty()) fields["hash"] = sha256(asBytes(toText(fields))).hex(16);
  asset.entries = {makeEntry(asset.guid, asset.path, declared.type, asset.outputs, std::move(fields))};
}

}  // namespace smelt
