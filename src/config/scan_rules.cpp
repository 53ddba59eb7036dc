#include "config/scan_rules.h"

#include <algorithm>

#include "cache/cache.h"
#include "config/sidecar.h"
#include "core/text.h"
#include "platform/file.h"

namespace smelt {
namespace {

constexpr std::string_view kUnityFolders[] = {"Build", "Builds",   "Library",         "Logs", "MemoryCaptures", "Obj",
                                              "obj",   "Packages", "ProjectSettings", "Temp", "UserSettings"};
constexpr std::string_view kUnrealFolders[] = {"Binaries", "Config", "DerivedDataCache", "Intermediate", "Saved"};

}  // namespace

bool leadsInto(const Project& project, std::string_view path) {
  const std::string way = foldCase(path.substr(1)) + '/';
  return std::ranges::any_of(project.include, [&](std::string_view glob) {
    if (glob.starts_with("./")) glob.remove_prefix(1);
    return (foldCase(glob.substr(glob.starts_with('/'))) + '/').starts_with(way);
  });
}

bool isBookkeeping(std::string_view name) {
  return name.starts_with('.') || name.ends_with(kSidecarSuffix) || name.ends_with(kLocalSidecarSuffix) ||
         name.ends_with(".meta") || name.ends_with('~') || name == kConfigName || name == kEngineConfigName ||
         name == kManifestName || name == "node_modules" || name == "Thumbs.db" || name == "desktop.ini" ||
         name == "__MACOSX";
}

bool isEngineFolderName(std::string_view name) {
  return std::ranges::count(kUnityFolders, name) || std::ranges::count(kUnrealFolders, name);
}

bool isIncluded(const Project& project, std::string_view path) {
  return std::ranges::any_of(project.include, [&](const std::string& glob) { return matchesAsset(glob, path); });
}

bool isOutputFolder(const Path& folder) { return stampOf(folder / kWriteLogName) || holdsOwnManifest(folder); }

bool holdsOwnManifest(const Path& folder) {
  if (!stampOf(folder / kManifestName)) return false;
  const std::string start(asText(readStart(folder / kManifestName, 256)));
  // Release 0.1 named no generator, so its manifests are known by their exact layout and their sorted keys.
  constexpr std::string_view kOldStart = "{\n  \"version\": 2,\n  \"assets\": [";
  const auto continuesWith = [&](std::string_view text) {
    return std::string_view(start).substr(kOldStart.size()).starts_with(text);
  };
  std::string minified = start;  // in case a formatter has been over it
  std::erase_if(minified, [](unsigned char c) { return std::isspace(c); });
  return minified.starts_with(kManifestStart) ||
         (start.starts_with(kOldStart) &&
          (continuesWith("],\n  \"folders\": ") || continuesWith("\n    {\n      \"files\": [") ||
           continuesWith("\n    {\n      \"atlas\": {")));
}

FolderRules::FolderRules(const Project& project, const Path& folder, std::span<const StampedEntry> entries, Scope scope)
    : project_(project), folder_(folder), entries_(entries), scope_(scope) {
  if (scope_ == Scope::None) return;
  path_ = toNfc(std::string_view(folder.text()).substr(project.source.text().size()));
  if (!path_.empty()) {
    const bool mayBeOutput = holds(kManifestName) || holds(kWriteLogName);
    if ((mayBeOutput && isOutputFolder(folder)) || holds(Cache::kTagName)) scope_ = Scope::None;
    ignored_ = scope_ == Scope::All && holds(".gdignore");
    if (ignored_) scope_ = leadsInto(project, path_) ? Scope::Included : Scope::None;
  }
  const auto isUnrealProject = [](const StampedEntry& entry) {
    return entry.name.ends_with(".uproject") || entry.name.ends_with(".uplugin");
  };
  if (holds("Assets") && (holds("ProjectSettings") || (holds("Packages") && holds("Library")))) {
    engineFolders_ = kUnityFolders;
  } else if (std::ranges::any_of(entries, isUnrealProject)) {
    engineFolders_ = kUnrealFolders;
  }
}

bool FolderRules::holds(std::string_view name) const {
  return std::ranges::binary_search(entries_, name, {}, &StampedEntry::name);
}

bool FolderRules::isEngineFolder(const StampedEntry& entry) const {
  return entry.isFolder && std::ranges::count(engineFolders_, entry.name);
}

bool FolderRules::isOwnFolder(const StampedEntry& entry) const {
  if (!entry.isFolder) return false;
  const Path folder = folder_ / entry.name;
  return folder == project_.output || folder == project_.usualOutput || folder == project_.cache ||
         (project_.remote && folder == project_.remote->url);
}

Scope FolderRules::scopeOf(const StampedEntry& entry) const {
  if (scope_ == Scope::None || isOwnFolder(entry) || (path_.empty() && entry.name == kManifestName)) return Scope::None;
  const bool skipped = isBookkeeping(entry.name) || isEngineFolder(entry);
  if (project_.exclude.empty() && project_.include.empty()) return skipped ? Scope::None : scope_;

  const std::string path = path_ + '/' + toNfc(entry.name);
  const std::string_view name = std::string_view(path).substr(1);
  if (std::ranges::any_of(project_.exclude, [&](const std::string& glob) { return matchesAsset(glob, name); }))
    return Scope::None;
  if (skipped) return leadsInto(project_, path) ? Scope::Included : Scope::None;
  return scope_ == Scope::All || entry.isFolder || isIncluded(project_, name) ? scope_ : Scope::None;
}

bool FolderRules::isEmpty() const {
  // A folder that only leads to the output would otherwise appear with the second build.
  if (scope_ != Scope::All || path_.empty() || isWithin(project_.output, folder_) ||
      isWithin(project_.usualOutput, folder_) || isWithin(project_.cache, folder_))
    return false;
  return std::ranges::all_of(
      entries_, [&](const StampedEntry& entry) { return isBookkeeping(entry.name) || isOwnFolder(entry); });
}

bool isSourcePlace(const Project& project, const Path& file) {
  if (!isWithin(file, project.source) || file == project.source) return false;
  Scope scope = Scope::All;
  Path folder = project.source;
  const Path relative = file.relativeTo(project.source);
  for (const std::string_view step : relative.steps()) {
    const std::vector<StampedEntry> entries = OpenFolder(folder).list();
    const bool isFolderStep = folder / step != file;
    if (isFolderStep && isLink(folder / step)) return false;
    scope = FolderRules(project, folder, entries, scope).scopeOf({std::string(step), isFolderStep});
    folder /= step;
  }
  return scope != Scope::None;
}

}  // namespace smelt
