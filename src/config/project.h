#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cache/remote_store.h"
#include "config/budget.h"
#include "core/hash.h"
#include "core/json_fwd.h"
#include "core/report.h"
#include "core/settings.h"
#include "platform/file_system.h"

namespace smelt {

constexpr std::string_view kConfigName = "smelt.json";
// Where some engines declare their postprocessors.
constexpr std::string_view kEngineConfigName = "project.config.json";
constexpr std::string_view kManifestName = "assets.manifest.json";
/// How each manifest that smelt writes begins.
constexpr std::string_view kManifestStart = R"({"version":2,"generator":"smelt",)";
constexpr std::string_view kCacheName = ".smelt";

/// Settings for the assets that a glob matches, shaped like a sidecar.
struct Rule {
  std::string match;
  std::shared_ptr<const Json> settings;
  Digest digest;  // of the settings
};

/// A Lua script that models may choose by its id.
struct Postprocessor {
  std::string file;  // relative to the root
  int recipeVersion = 0;
};

/// A Lua script that imports the files that a glob matches.
struct ScriptImporter {
  std::string match;
  std::string file;           // relative to the root
  std::string type = "data";  // of their manifest entries
};

/// As flags and as keys of smelt.json.
struct RemoteOptions {
  std::optional<std::string> url;
  std::optional<std::string> mode;
};

Settings declare(RemoteOptions& options);

/// A project folder and what its smelt.json, if it has one, says. Paths are absolute and free of links.
struct Project {
  Path root;  // nothing outside it is read
  Path source;
  Path output;
  Path usualOutput;  // if a server has put a folder of its own in its place
  Path cache;
  std::optional<RemotePlace> remote;
  std::vector<Budget> budgets;
  std::vector<std::string> include;
  std::vector<std::string> exclude;
  std::vector<std::string> entries;  // paths, globs or GUIDs; if any, a build ships only what they reach
  std::vector<Rule> defaults;
  std::map<std::string, Postprocessor> postprocessors;
  std::vector<ScriptImporter> importers;
  std::optional<std::string> oodle;
  std::shared_ptr<const Json> profile;  // shaped like a sidecar, and above them all
  bool shipsParts = false;              // the generated .mesh.json and .mat.json files
  Digest sharedSettings;                // of the profile, the scripts, `parts` and `entries`, which concern every asset
  Digest identity;                      // of all that the configuration decides about outputs
};

struct ProjectOptions {
  std::optional<std::string> output;
  std::optional<std::string> cache;
  std::optional<std::string> oodle;
  bool frozen = false;
  std::string profile = "web";
  RemoteOptions remote = {};
};

Project openProject(const Path& folder, const ProjectOptions& options, Report& report);

/// Whether one of the project's entries names the source at that path, which starts with a slash.
bool isEntry(const Project& project, const std::string& path, const std::string& guid);

/// The first that matches the path, which is relative to the source folder. Null if none does.
const ScriptImporter* scriptImporterOf(const Project& project, std::string_view path);

/// A glob without a slash matches a name in any folder. `path` is relative to the source folder.
bool matchesAsset(std::string_view glob, std::string_view path);

}  // namespace smelt
