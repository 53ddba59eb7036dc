#include "server/watcher.h"

#include <utility>

#include "config/scan_rules.h"
#include "config/sidecar.h"
#include "importers/registry.h"
#include "platform/console.h"

namespace smelt::server {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// The silence that ends a save. A file that is still open, or has come or gone, may be one step of a longer one.
constexpr auto kRestAfterSave = 10ms;
constexpr auto kRestMidSave = 300ms;
constexpr auto kLongestWait = 3s;
constexpr auto kPollingPeriod = 1000ms;
constexpr auto kPatienceForSave = 1s;

bool mayBePartOfSave(const Path& file) {
  const std::string extension = extensionOf(file);
  return kRegistry.importerFor(file.text(), false) || extension == kEngineSettingsSuffix || extension == ".lua";
}

}  // namespace

Watcher::Watcher(const Project& project, ProjectOptions options, std::function<void(Save)> saved, Report& report)
    : options_(std::move(options)), saved_(std::move(saved)), project_(project) {
  for (const Path& file : outputStreamFiles()) logs_.insert(file);
  watchProject();
  if (complete_) return;
  report.warn("watch.polling", "the system cannot watch every folder, so smelt looks for changes each second",
              "Raise fs.inotify.max_user_watches and fs.inotify.max_user_instances.");
}

bool Watcher::ignores(const Path& path) const {
  if (isWithin(project_.source, path)) return false;
  if (path == project_.output || path == project_.cache || logs_.contains(path)) return true;
  const std::string name = path.filename();
  const bool isNoise = (name.starts_with('.') && name != ".gitignore" && name != ".gdignore") || name.ends_with('~') ||
                       name.ends_with(kLocalSidecarSuffix) || name == "node_modules";
  return isNoise &&
         !(isWithin(path, project_.source) && leadsInto(project_, '/' + path.relativeTo(project_.source).text()));
}

// The whole project is watched, since hooks and the files that a model names may lie outside the sources.
void Watcher::watchFolder(const Path& folder) {
  if (!isWithin(project_.source, folder) && isOutputFolder(folder)) return;
  complete_ &= folders_.add(folder);
  // The build reports a folder that cannot be listed.
  ignoringErrors([&] {
    const std::vector<StampedEntry> entries = OpenFolder(folder).list();
    const FolderRules rules(project_, folder, entries, isWithin(folder, project_.source) ? Scope::All : Scope::None);
    for (const StampedEntry& entry : entries) {
      if (!entry.isFolder || entry.isLink || ignores(folder / entry.name)) continue;
      if (!rules.isEngineFolder(entry) || rules.scopeOf(entry) != Scope::None) watchFolder(folder / entry.name);
    }
  });
}

void Watcher::watchProject() {
  // While smelt.json is broken, the folders stay those that it last named.
  Report opening;
  ignoringErrors([&] { project_ = openProject(project_.root, options_, opening); });
  complete_ = true;
  watchFolder(project_.root);
  seesAll_ = complete_ && sendsAllEvents(project_.root);
}

bool Watcher::takeEvent(const FolderEvent& event) {
  using enum FolderEvent::Kind;
  const auto& [kind, path, isFolder] = event;
  if (kind == Lost && path == project_.root) {
    folders_.remove(path);
    return rootIsLost_ = true;
  }
  // A folder's own going is told by its parent.
  if (kind == Lost) return path.empty() && (save_.lostEvents = true);
  if (ignores(path)) return false;
  const bool isFirstTouch = touched_.insert(path).second;
  if (isFolder && kind == Removed) folders_.remove(path);
  // A folder that is being copied in must be watched now, or its silence would be taken for the end.
  if (isFolder && kind != Removed) watchFolder(path);
  // A log that some program keeps appending to must not hold up every save.
  if (!isFolder && !mayBePartOfSave(path)) return touched_.size() == 1 && isFirstTouch;
  if (kind == Written) beingWritten_.insert(path);
  if (kind == Closed || kind == Removed) beingWritten_.erase(path);
  if (kind == MovedIn) cameOrWent_.erase(path);
  if ((kind == Created || kind == Removed) && !cameOrWent_.erase(path)) cameOrWent_.insert(path);
  return true;
}

bool Watcher::takeEvents(std::chrono::milliseconds patience) {
  const auto deadline = Clock::now() + patience;
  for (bool matters = false; !matters;) {
    const auto left = std::max(0ms, std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()));
    const std::vector<FolderEvent> events = folders_.wait(left);
    if (events.empty() && Clock::now() >= deadline) return false;
    for (const FolderEvent& event : events) matters |= takeEvent(event);
  }
  return true;
}

void Watcher::followSave() {
  const bool rootIsBack = rootIsLost_ && isFolder(project_.root);
  if (!takeEvents(0ms) && !rootIsBack) return;
  const auto deadline = Clock::now() + kLongestWait;
  do {
    if (!rootIsLost_ || !isFolder(project_.root)) continue;
    rootIsLost_ = false;
    save_.rootWasReplaced = true;
    cameOrWent_.insert(project_.root);
    watchProject();
  } while (Clock::now() < deadline &&
           takeEvents(beingWritten_.empty() && cameOrWent_.empty() && !rootIsLost_ ? kRestAfterSave : kRestMidSave));
  if (save_.lostEvents || touched_.contains(project_.root / kConfigName)) watchProject();
  save_.rootWasReplaced |= rootIsLost_;
  save_.paths.assign(touched_.begin(), touched_.end());
  for (std::set<Path>* paths : {&touched_, &beingWritten_, &cameOrWent_}) paths->clear();
  saved_(std::exchange(save_, {}));
}

void Watcher::run() {
  for (;;) {
    const bool hasEvents = folders_.hasEvents(kPollingPeriod);
    const std::lock_guard lock(mutex_);
    followSave();
    if (!hasEvents) saved_({.lostEvents = !complete_});
  }
}

void Watcher::catchUp() {
  const std::unique_lock lock(mutex_, kPatienceForSave);
  if (lock) followSave();
}

}  // namespace smelt::server
