#include "config/project.h"

#include <algorithm>
#include <cstdlib>

#include <fmt/core.h>

#include "cache/remote_store.h"
#include "config/sidecar.h"
#include "core/encoding.h"
#include "core/files.h"
#include "core/json.h"
#include "core/settings.h"
#include "core/text.h"
#include "platform/process.h"

namespace smelt {
namespace {

constexpr int kConfigVersion = 1;

constexpr std::string_view kProfiles = R"({
  "web": {},
  "mobile": {"texture": {"maxSize": 1024, "maxLoss": 1.25}, "model": {"lodRatios": [1, 0.25, 0.08]}},
  "small": {"texture": {"maxLoss": 3, "zstdLevel": 18, "webpQuality": 70}},
  "desktop": {"texture": {"gpuFormat": "bc"}, "environment": {"format": "both"}},
  "plain": {"keepNames": true, "audio": {"format": "copy"}, "font": {"format": "copy"}, "environment": {"format": "copy"},
    "texture": {"format": "png"}, "model": {"meshopt": false, "lodMeshopt": []}}
})";

struct Config {
  std::string source = ".";
  std::string output = "dist";
  std::optional<std::string> cache;
  std::vector<std::string> include;
  std::vector<std::string> exclude;
  std::vector<std::string> entries;
  bool parts = false;
  RemoteOptions remote;
};

Settings declare(Config& config) {
  return Settings{
             {.name = "source", .field = &config.source, .help = "The folder of art"},
             {.name = "output", .field = &config.output, .help = "The folder that a build fills"},
             {.name = "cache", .field = &config.cache, .help = "The folder of the cache"},
             {.name = "include", .field = &config.include, .help = "Globs of files that ship, whatever they are"},
             {.name = "exclude", .field = &config.exclude, .help = "Globs of files and folders to leave out"},
             {.name = "entries", .field = &config.entries, .help = "Ship only what these paths, globs or GUIDs reach"},
             {.name = "parts",
              .field = &config.parts,
              .help = "Ship a .mesh.json and a .mat.json for each part of a model"}} +
         declare(config.remote);
}

Path resolve(const Path& path) {
  const Path real = checkedRealPath(path);
  return real.filename().empty() ? real.parent() : real;
}

std::vector<Rule> readRules(const Json& list, Report& report) {
  if (!list.is_array())
    throw Error("settings.invalid", "\"defaults\" must be a list of objects, each with a \"match\"");
  std::vector<Rule> rules;
  for (Json rule : list) {
    if (!rule.is_object() || !rule["match"].is_string()) {
      throw Error("settings.invalid",
                  fmt::format("\"defaults\" item {} needs a \"match\" with a glob", rules.size() + 1));
    }
    const std::string match = toNfc(withForwardSlashes(rule["match"]));
    rule.erase("match");
    checkSharedSettings(rule, report);
    const Digest digest = sha256(asBytes(toText(rule)));
    rules.push_back({match, std::make_shared<const Json>(std::move(rule)), digest});
  }
  return rules;
}

void readPostprocessors(const Json& config, Project& project, Report& report) {
  const Json all = config.contains("postprocessors") ? config["postprocessors"] : Json::object();
  if (!all.is_object()) throw Error("settings.invalid", "\"postprocessors\" must be an object, by id");
  for (const auto& item : all.items()) {
    Postprocessor declared;
    applySettings(
        {{.name = "file", .field = &declared.file}, {.name = "recipeVersion", .field = &declared.recipeVersion}},
        item.value(), "postprocessors." + item.key(), report);
    declared.file = withForwardSlashes(declared.file);
    project.postprocessors.emplace(item.key(), std::move(declared));
  }
}

std::vector<ScriptImporter> readImporters(const Json& list, Report& report) {
  // The runtime and the inspector rely on what entries of these types hold.
  constexpr std::array<std::string_view, 7> kOwnTypes{"texture", "model", "atlas",      "sprite",
                                                      "audio",   "font",  "environment"};
  if (!list.is_array()) throw Error("settings.invalid", "\"importers\" must be a list");
  std::vector<ScriptImporter> importers;
  for (const Json& item : list) {
    auto& [match, file, type] = importers.emplace_back();
    applySettings(
        {{.name = "match", .field = &match}, {.name = "file", .field = &file}, {.name = "type", .field = &type}}, item,
        "importers", report);
    if (match.empty() || file.empty() || type.empty() || std::ranges::count(kOwnTypes, type) > 0) {
      throw Error(
          "settings.invalid",
          fmt::format("\"importers\" item {} needs a \"match\", a \"file\", and no \"type\" that is smelt's own",
                      importers.size()));
    }
    match = toNfc(withForwardSlashes(match));
    file = withForwardSlashes(file);
  }
  return importers;
}

void readProfile(const Json& config, const std::string& name, Project& project, Report& report) {
  Json profiles = parseJson(kProfiles);
  const Json own = config.value("profiles", Json::object());
  if (!own.is_object()) throw Error("settings.invalid", "\"profiles\" must be an object, by name");
  for (const auto& item : own.items()) {
    if (!item.value().is_object())
      throw Error("settings.invalid", fmt::format("the profile \"{}\" must be an object", item.key()));
    checkSharedSettings(profiles[item.key()] = item.value(), report);
  }
  if (!profiles.contains(name)) {
    std::vector<std::string> names;
    for (const auto& item : profiles.items()) names.push_back(item.key());
    throw Error("usage.invalid", fmt::format("there is no profile \"{}\"", name),
                "There are: " + listNames(names, names.size()));
  }
  project.profile = std::make_shared<const Json>(profiles[name]);
  // No build would ever check such a budget.
  for (const Json& budget : config.value("budgets", Json::array())) {
    const auto named = budget.find("profile");
    if (named != budget.end() && named->is_string() && !profiles.contains(named->get<std::string>()))
      report.warn("budget.unmatched", fmt::format("a budget is for the profile {}, which is unknown", toText(*named)));
  }
}

void readConfig(const Json& json, Config& config, Project& project, Report& report) {
  std::vector<std::string> known{"$schema",   "version",  "defaults", "postprocessors",
                                 "importers", "profiles", "budgets"};
  for (const Setting& setting : declare(config)) {
    known.emplace_back(setting.name);
    if (json.contains(setting.name)) applySetting(setting, json[setting.name], fmt::format("\"{}\"", setting.name));
  }
  warnOfUnknownKeys(json, known, "", report);
  readPostprocessors(json, project, report);
  project.importers = readImporters(json.value("importers", Json::array()), report);
  project.defaults = readRules(json.value("defaults", Json::array()), report);
  for (const std::string& glob : config.include) project.include.push_back(toNfc(withForwardSlashes(glob)));
  for (const std::string& glob : config.exclude) project.exclude.push_back(toNfc(withForwardSlashes(glob)));
  for (const std::string& word : config.entries) project.entries.push_back(toNfc(withForwardSlashes(word)));
}

// A frozen build may not add a folder to the project, so unless one is there it keeps its cache with the user's.
// So does the build of a read-only project.
Path defaultCache(const Path& root, bool frozen) {
  const Path caches = userCacheFolder().empty() ? temporaryFolder() : userCacheFolder();
  const Path outside = caches / "smelt/projects" / sha256(asBytes(root.text())).hex(16);
  const bool inside =
      isTaken(root / kCacheName) ? isWritable(root / kCacheName) : !frozen && !isTaken(outside) && isWritable(root);
  return inside ? root / kCacheName : outside;
}

// A flag's folder is relative to the working folder, and the file's to the project.
std::optional<RemotePlace> remotePlaceOf(const RemoteOptions& flags, const RemoteOptions& file, const Path& root) {
  std::string url = flags.url.value_or(file.url.value_or(""));
  if (url.empty() || url == "none") return std::nullopt;
  if (isFolderUrl(url)) {
    const size_t scheme = url.find("://");
    Path folder = scheme == url.npos ? withForwardSlashes(url) : unescapeUri(url.substr(scheme + 3));
    // As in file:///C:/cache.
    if (folder.withoutRoot().isAbsolute()) folder = folder.withoutRoot();
    url = resolve(flags.url ? folder : root / folder);
  }
  return RemotePlace{url, flags.mode.value_or(file.mode.value_or("")) == "read-only"};
}

}  // namespace

Settings declare(RemoteOptions& options) {
  return {{.name = "remoteCache",
           .flag = "--remote-cache URL",
           .field = &options.url,
           .help = "The team's cache: a folder, an http(s):// URL, s3://bucket/prefix, or none"},
          {.name = "remoteCacheMode",
           .flag = "--remote-cache-mode MODE",
           .field = &options.mode,
           .help = "Whether to upload to it, as is the default",
           .choices = {"read-write", "read-only"}}};
}

Project openProject(const Path& folder, const ProjectOptions& options, Report& report) {
  Project project{.root = resolve(folder), .oodle = options.oodle};
  if (!isFolder(project.root)) throw Error("project.missing", "is not a folder").in(folder);
  Config config;
  const auto textOf = [&](std::string_view name) {
    return stampOf(project.root / name) ? std::string(asText(readFile(project.root / name))) : "{}";
  };
  const std::string own = textOf(kConfigName);
  const std::string engine = textOf(kEngineConfigName);
  Report reading;
  inFile(std::string(kConfigName), [&] {
    const Json json = parseDocument(asBytes(own), kConfigVersion);
    readConfig(json, config, project, reading);
    readProfile(json, options.profile, project, reading);
    project.budgets = readBudgets(json.value("budgets", Json::array()), options.profile, reading);
  });
  report.addMessages(reading, std::string(kConfigName));
  // The rest of that file is not smelt's to judge.
  ignoringErrors([&] { readPostprocessors(parseJson(engine), project, reading); });
  project.shipsParts = config.parts;
  std::string scripts;
  for (const auto& [id, script] : project.postprocessors)
    scripts += toText(Json::array({id, script.file, script.recipeVersion}));
  for (const auto& [match, file, type] : project.importers) scripts += toText(Json::array({match, file, type}));
  if (!project.entries.empty()) scripts += toText(project.entries);
  project.sharedSettings = sha256Of({toText(*project.profile), scripts, config.parts ? "parts" : ""});
  project.identity = sha256Of({own, engine, options.profile});
  project.source = resolve(project.root / withForwardSlashes(config.source));
  project.output = resolve(options.output ? Path(*options.output) : project.root / withForwardSlashes(config.output));
  project.cache = resolve(options.cache  ? Path(*options.cache)
                          : config.cache ? project.root / withForwardSlashes(*config.cache)
                                         : defaultCache(project.root, options.frozen));
  if (!isWithin(project.source, project.root) || !isFolder(project.source)) {
    throw Error("project.source",
                fmt::format("\"source\" is \"{}\", which is not a folder inside the project", config.source))
        .in(std::string(kConfigName));
  }
  project.remote = remotePlaceOf(options.remote, config.remote, project.root);
  const Path remoteFolder = project.remote && isFolderUrl(project.remote->url) ? project.remote->url : "";
  if (remoteFolder == project.cache || remoteFolder == project.output)
    throw Error("project.output", "cannot also be the remote cache", "Choose a folder of its own.").in(remoteFolder);
  if (project.cache == project.output)
    throw Error("project.output", "cannot also be the cache", "Choose a folder of its own.").in(project.output);
  for (const Path& written : {project.output, project.cache, remoteFolder}) {
    if (written.empty() || !isWithin(project.source, written)) continue;
    throw Error("project.output", "holds the sources, so a build cannot write to it", "Choose a folder of its own.")
        .in(written);
  }
  return project;
}

bool isEntry(const Project& project, const std::string& path, const std::string& guid) {
  return std::ranges::any_of(project.entries, [&](const std::string& word) {
    return word == path || '/' + word == path || toLower(word) == toLower(guid) || matchesAsset(word, path.substr(1));
  });
}

const ScriptImporter* scriptImporterOf(const Project& project, std::string_view path) {
  const auto found = std::ranges::find_if(project.importers,
                                          [&](const ScriptImporter& each) { return matchesAsset(each.match, path); });
  return found == project.importers.end() ? nullptr : &*found;
}

bool matchesAsset(std::string_view glob, std::string_view path) {
  if (glob.ends_with('/')) return matchesAsset(std::string(glob) + "**", path);
  if (glob.starts_with("./")) glob.remove_prefix(1);
  if (glob.find('/') == glob.npos) path.remove_prefix(path.rfind('/') + 1);
  return matchesGlob(foldCase(glob.substr(glob.starts_with('/'))), foldCase(path));
}

}  // namespace smelt
