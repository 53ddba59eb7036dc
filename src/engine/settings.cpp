#include "engine/settings.h"

#include <fmt/core.h>

#include "config/scan_rules.h"
#include "core/json.h"
#include "core/text.h"

namespace smelt {
namespace {

template <class Parse>
std::shared_ptr<const Json> readBeside(const Project& project, const Source& source, std::string_view suffix,
                                       Report& report, Parse parse) {
  const Path file = source.file + std::string(suffix);
  if (!isTaken(file) || isFolder(file)) return nullptr;
  const std::string name = source.name() + std::string(suffix);
  if (isLink(file) && !Files(project.root).allows(file)) {
    throw Error("file.outside-project", "is a link that leaves the project", "Copy the file into the project.")
        .in(name);
  }
  Report reading;
  std::shared_ptr<const Json> settings = inFile(name, [&] { return parse(readFile(file), reading); });
  report.addMessages(reading, name);
  return settings;
}

void listLayer(const Json& layer, std::string_view origin, std::map<std::string, std::string>& list) {
  for (const auto& block : layer.items()) {
    if (isRecordKey(block.key()) || block.value().is_null()) continue;
    const std::string name = fmt::format("{}{}", origin, block.key());
    if (!block.value().is_object()) {
      // A list, such as of a sheet's slices, may be long.
      list[name] = fmt::format("{:.60}", toText(block.value()));
      continue;
    }
    for (const auto& item : block.value().items()) list[name + '.' + item.key()] = toText(item.value());
  }
}

}  // namespace

Source sourceAt(const Project& project, const Registry& registry, const Path& file) {
  const size_t prefix = prefixOf(project.source).size();
  Source source{toNfc(std::string_view(file.text()).substr(prefix)), file};
  source.isIncluded = isIncluded(project, source.name());
  source.importer = scriptImporterOf(project, source.name()) ? registry.scripted
                                                             : registry.importerFor(source.path, source.isIncluded);
  return source;
}

void addRules(const Project& project, Source& source) {
  for (const Rule& rule : project.defaults) {
    if (matchesAsset(rule.match, source.name())) source.settings.layers.push_back(rule.settings.get());
  }
  source.settings.profile = project.profile.get();
}

void readSettings(const Project& project, Source& source, Report& report) {
  if (source.importer && source.importer->readEngineSettings) {
    source.engineSettings =
        readBeside(project, source, kEngineSettingsSuffix, report, [&](ByteView bytes, Report& own) {
          return std::make_shared<const Json>(source.importer->readEngineSettings(bytes, source, own));
        });
    if (source.engineSettings) source.settings.layers.push_back(source.engineSettings.get());
  }
  addRules(project, source);
  source.sidecar = readBeside(project, source, kSidecarSuffix, report, readSidecar);
  if (!source.sidecar) return;
  source.settings.layers.push_back(source.sidecar.get());
  source.guid = source.sidecar->value("id", "");
}

Digest digestOfRules(const Project& project, const std::string& path) {
  const std::string_view name = std::string_view(path).substr(1);
  Bytes digests = copyOf(project.sharedSettings.bytes);
  digests.push_back(isIncluded(project, name));
  for (const Rule& rule : project.defaults) {
    if (matchesAsset(rule.match, name)) append(digests, rule.digest.bytes);
  }
  return sha256(digests);
}

std::map<std::string, std::string> listSettings(const SettingLayers& settings) {
  std::map<std::string, std::string> list;
  for (const Json* layer : settings.layers) listLayer(*layer, "", list);
  if (settings.profile) listLayer(*settings.profile, "the profile's ", list);
  return list;
}

}  // namespace smelt
