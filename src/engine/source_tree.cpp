#include "engine/source_tree.h"

#include <algorithm>

#include "core/text.h"
#include "platform/file.h"
#include "platform/parallel.h"

namespace smelt {
namespace {

// The fingerprint of a folder that must be looked at again, whatever it holds.
constexpr uint64_t kUnknownFingerprint = 0;

bool isRegularFile(const StampedEntry& entry) { return entry.stamp != FileStamp(); }

// It need only notice accidents, and is taken for every file in every build, so it is no cryptographic hash.
class Fingerprint {
 public:
  void add(const StampedEntry& entry) {
    const FileStamp& stamp = entry.stamp;
    for (const uint64_t word :
         {uint64_t{std::hash<std::string>()(entry.name)}, uint64_t{2U * entry.isFolder + entry.isLink}, stamp.size,
          stamp.inode, static_cast<uint64_t>(stamp.modified), static_cast<uint64_t>(stamp.changed)}) {
      constexpr uint64_t kOddMultiplier = 0x9E3779B97F4A7C15;
      value_ = std::rotl((value_ ^ word) * kOddMultiplier, 29);
    }
  }
  uint64_t value() const { return value_ | 1; }

 private:
  uint64_t value_ = 0;
};

template <class Entries>
auto entryNamed(Entries& entries, std::string_view name) -> decltype(entries.data()) {
  const auto nameOf = [](const auto& entry) -> const std::string& { return entry.found.name; };
  const auto found = std::ranges::lower_bound(entries, name, {}, nameOf);
  return found != entries.end() && found->found.name == name ? &*found : nullptr;
}

// The name of the source whose settings a file would hold, or nothing.
std::string_view ownerOfSettings(std::string_view name) {
  for (const std::string_view suffix : {kSidecarSuffix, kEngineSettingsSuffix}) {
    if (name.ends_with(suffix)) return name.substr(0, name.size() - suffix.size());
  }
  return {};
}

}  // namespace

SourceTree::SourceTree(const Project& project, const Registry& registry, Store& store, Graph& graph, Listings& listings,
                       bool isFrozen)
    : project_(project),
      registry_(registry),
      store_(store),
      graph_(graph),
      listings_(listings),
      isFrozen_(isFrozen),
      rootLength_(prefixOf(project.root).size()),
      sourceFolder_(prefixOf(project.source).substr(rootLength_)) {
  store_.forEach<Folder>(StoreTable::Folders, {}, [&](std::string_view name, Folder folder) {
    folders_.emplace_hint(folders_.end(), name, std::move(folder));
  });
}

std::vector<SourceTree::Entry> SourceTree::storedEntries(const std::string& folder) const {
  return store_.load<std::vector<Entry>>(StoreTable::Listings, folder).value_or(std::vector<Entry>());
}

void SourceTree::store(const std::string& name, Folder folder, const std::vector<Entry>& entries) {
  Fingerprint fingerprint;
  for (const Entry& entry : entries) fingerprint.add(entry.found);
  const bool isKnown =
      std::ranges::all_of(entries, &Entry::isSettled) &&
      std::ranges::none_of(folder.messages, [](const Message& each) { return each.severity == Severity::Error; });
  folder.fingerprint = isKnown ? fingerprint.value() : kUnknownFingerprint;
  store_.put(StoreTable::Listings, name, packed(entries));
  store_.put(StoreTable::Folders, name, packed(folder));
  folders_[name] = std::move(folder);
}

bool SourceTree::isOutOfSight(const std::string& name) const {
  const Path place = absolute(name + '/');
  const Path way = name;
  return realPath(place).normal() / "" != place || std::ranges::any_of(way.steps(), [](std::string_view step) {
           return isBookkeeping(step) || isEngineFolderName(step);
         });
}

bool SourceTree::hasUnwatchedFolders() const {
  return std::ranges::any_of(folders_, [](const auto& folder) { return folder.second.isUnwatched; });
}

bool SourceTree::isNeeded(const std::string& name, Scope scope) const {
  const std::string inside = name + '/';
  return scope != Scope::None || sourceFolder_.starts_with(inside) || graph_.isRead(input::content(inside)) ||
         graph_.isRead(input::presence(inside)) || graph_.isRead(input::listing(inside));
}

std::vector<SourceTree::Entry> SourceTree::classify(const std::string& name, std::vector<StampedEntry> found,
                                                    Folder& folder, std::map<std::string, Scope>& subfolders) const {
  const FolderRules rules(project_, absolute(name), found, folder.scope);
  if (folder.scope != Scope::None) folder.path = rules.path();
  folder.isEmpty = rules.isEmpty();
  if (rules.isIgnored()) folder.skipped.push_back(folder.path);

  std::vector<Entry> entries(found.size());
  for (size_t i = 0; i < found.size(); ++i) {
    const StampedEntry& entry = found[i];
    const Scope scope = rules.scopeOf(entry);
    folder.isUnwatched |= entry.isLink;
    entries[i].isSettled = isSettled(entry.stamp);
    if (scope == Scope::None) {
      if (folder.scope == Scope::All && rules.isEngineFolder(entry))
        folder.skipped.push_back(folder.path + '/' + entry.name);
    } else if (entry.isFolder && entry.isLink) {
      folder.messages.push_back({Severity::Warning, "project.linked-folder",
                                 (folder.path + '/' + toNfc(entry.name)).substr(1),
                                 "is a link to a folder, and was not followed"});
    } else if (entry.isFolder) {
      subfolders[entry.name] = scope;
    } else {
      const auto isDeclared = [&](const std::string& path) {
        return isIncluded(project_, path) || scriptImporterOf(project_, path);
      };
      entries[i].isSource =
          registry_.importerFor(entry.name, false) || isDeclared((folder.path + '/' + toNfc(entry.name)).substr(1));
      if (!entries[i].isSource) ++folder.heldBack[extensionOf(entry.name)];
    }
  }
  for (size_t i = 0; i < found.size(); ++i) entries[i].found = std::move(found[i]);
  return entries;
}

void SourceTree::markFileReaders(const std::string& folder, const Entry* before, const Entry* after) {
  const std::string& name = (before ? before : after)->found.name;
  const std::string file = folder + '/' + name;
  if (!after) store_.erase(StoreTable::Hashes, file);
  if (registry_.governsFolder(name) && isWithin(absolute(folder), project_.source)) {
    graph_.markAll(toNfc(folder.substr(sourceFolder_.size())) + '/', waves_.readers);
  } else if (registry_.governsFolder(name) && isWithin(project_.source, absolute(folder))) {
    graph_.markAll("/", waves_.readers);
  }
  if (!isFrozen_ && after && isAbandonedTemporary(name)) removeFile(absolute(file));

  graph_.markReaders(input::content(file), waves_.readers);
  const bool wasFolder = before && before->found.isFolder;
  const bool isFolderNow = after && after->found.isFolder;
  if (before && after && wasFolder == isFolderNow && isRegularFile(before->found) == isRegularFile(after->found))
    return;
  graph_.markReaders(input::presence(file), waves_.readers);
  for (const std::string& pattern : {namesakePattern(name), extensionPattern(name)})
    graph_.markReaders(input::listing(folder + '/' + pattern), waves_.readers);
  if (wasFolder || isFolderNow)
    graph_.markReaders(input::listing(folder + '/' + std::string(kSubfolderPattern)), waves_.readers);
}

void SourceTree::markSource(const std::string& folder, const std::string& path, const std::string& name, bool exists,
                            const std::vector<Entry>& entries) {
  Job& job = graph_.markChanged(path, waves_.sources);
  const bool hasSidecar = entryNamed(entries, name + std::string(kSidecarSuffix)) != nullptr;
  job.hasNoSettingsFiles = exists && !hasSidecar && !entryNamed(entries, name + std::string(kEngineSettingsSuffix));
  std::vector<std::string>& files = job.node.files;
  const std::string file = folder + '/' + name;
  const auto place = std::ranges::lower_bound(files, file);
  if (exists == (place != files.end() && *place == file)) return;
  if (exists) {
    files.insert(place, file);
    if (!hasSidecar) newcomers_.push_back(path);
  } else {
    files.erase(place);
    if (hasSidecar && job.node.inputs.content.size > 0)
      store_.put(StoreTable::LeftSidecars, file, packed(job.node.inputs.content));
  }
  graph_.markReaders(input::source(path), waves_.readers);
  const std::string pattern = namesakePattern(name);
  graph_.markReaders(input::search(pattern), waves_.readers);
  if (!namesakes_) return;
  std::set<std::string>& namesakes = (*namesakes_)[pattern];
  if (const std::string own = file.substr(sourceFolder_.size() + 1); exists) {
    namesakes.insert(own);
  } else {
    namesakes.erase(own);
  }
}

void SourceTree::markDifferences(const std::string& name, const Folder& folder, const std::vector<Entry>& before,
                                 const std::vector<Entry>& after) {
  bool sourcesCameOrWent = false;
  bool anyChanged = false;
  const auto mark = [&](const std::string& file, bool exists) {
    markSource(name, folder.path + '/' + toNfc(file), file, exists, after);
  };
  for (size_t i = 0, j = 0; i < before.size() || j < after.size();) {
    const int order = i == before.size()  ? 1
                      : j == after.size() ? -1
                                          : before[i].found.name.compare(after[j].found.name);
    const Entry* was = order <= 0 ? &before[i++] : nullptr;
    const Entry* now = order >= 0 ? &after[j++] : nullptr;
    const std::string& file = (was ? was : now)->found.name;
    const bool changed = !was || !now || !was->isSettled || was->found != now->found;
    const bool wasSource = was && was->isSource;
    const bool isSourceNow = now && now->isSource;
    anyChanged |= changed || wasSource != isSourceNow;
    sourcesCameOrWent |= wasSource != isSourceNow;
    if (changed) markFileReaders(name, was, now);
    if (wasSource != isSourceNow || (changed && isSourceNow)) mark(file, isSourceNow);
    const Entry* owner = changed ? entryNamed(after, ownerOfSettings(file)) : nullptr;
    if (owner && owner->isSource) mark(owner->found.name, true);
  }
  if (!anyChanged) return;
  ++changes_;
  listings_.forget(absolute(name));
  if (!sourcesCameOrWent) return;
  const std::string folded = foldCase(folder.path) + '/';
  for (size_t slash = 0; slash != folded.npos; slash = folded.find('/', slash + 1))
    graph_.markReaders(input::sourcesBelow(folded.substr(0, slash + 1)), waves_.readers);
}

void SourceTree::update(const std::string& name, Scope scope, const std::set<std::string>* onlyNames) {
  const auto known = folders_.find(name);
  const std::vector<Entry> before = storedEntries(name);
  Folder folder{.scope = scope, .path = known == folders_.end() ? "" : known->second.path};
  const Path place = absolute(name + '/');
  folder.isUnwatched = scope == Scope::None && isOutOfSight(name);

  std::vector<StampedEntry> found;
  const OpenFolder open(place);
  if (onlyNames && known != folders_.end() && known->second.fingerprint != kUnknownFingerprint) {
    for (const Entry& entry : before) {
      if (!onlyNames->contains(entry.found.name)) found.push_back(entry.found);
    }
    const auto kept = std::ssize(found);
    for (const std::string& each : *onlyNames) {
      if (std::optional<StampedEntry> entry = open.find(each)) found.push_back(std::move(*entry));
    }
    std::ranges::inplace_merge(found, found.begin() + kept, {}, &StampedEntry::name);
  } else {
    try {
      found = open.list();
    } catch (const Error& error) {
      // The sources in a folder that cannot be listed are not gone, so they keep what they have shipped.
      for (const Entry& entry : before) found.push_back(entry.found);
      Message& message = folder.messages.emplace_back(error.message());
      if (name.size() > sourceFolder_.size()) message.file = toNfc(name.substr(sourceFolder_.size() + 1));
      if (scope == Scope::None) folder.messages.clear();
    }
  }

  std::map<std::string, Scope> subfolders;
  const std::vector<Entry> after = classify(name, std::move(found), folder, subfolders);
  markDifferences(name, folder, before, after);
  if (isNeeded(name, scope)) {
    store(name, std::move(folder), after);
  } else {
    store_.erase(StoreTable::Listings, name);
    store_.erase(StoreTable::Folders, name);
    folders_.erase(name);
  }

  for (const Entry& entry : before) {
    if (entry.found.isFolder) subfolders.try_emplace(entry.found.name, Scope::None);
  }
  for (const auto& [subfolder, wanted] : subfolders) {
    const std::string below = name + '/' + subfolder;
    const auto tracked = folders_.find(below);
    const Scope had = tracked == folders_.end() ? Scope::None : tracked->second.scope;
    if (below != sourceFolder_ && (had != wanted || (rulesChanged_ && wanted != Scope::None))) update(below, wanted);
  }
}

void SourceTree::updateIfChanged(const std::vector<std::string>& names) {
  std::vector<char> changed(names.size(), true);
  parallelFor(names.size(), [&](size_t i) {
    ignoringErrors([&] {
      Fingerprint fingerprint;
      for (const StampedEntry& entry : OpenFolder(absolute(names[i] + '/')).list()) fingerprint.add(entry);
      changed[i] = fingerprint.value() != folders_.at(names[i]).fingerprint;
    });
  });
  for (size_t i = 0; i < names.size(); ++i) {
    const auto folder = folders_.find(names[i]);
    if (changed[i] && folder != folders_.end()) update(names[i], folder->second.scope);
  }
}

void SourceTree::trackWayToSources() {
  for (size_t slash = sourceFolder_.find('/'); slash != sourceFolder_.npos; slash = sourceFolder_.find('/', slash + 1))
    track(absolute(sourceFolder_.substr(0, slash)));
}

void SourceTree::rescan(Waves waves, bool rulesChanged) {
  waves_ = waves;
  std::vector<std::string> names;
  for (const auto& [name, folder] : folders_) names.push_back(name);
  if (rulesChanged || !folders_.contains(sourceFolder_)) {
    rulesChanged_ = true;
    trackWayToSources();
    update(sourceFolder_, Scope::All);
    rulesChanged_ = false;
    std::erase_if(names, [&](const std::string& name) { return !folders_.contains(name); });
  }
  updateIfChanged(names);
}

void SourceTree::refresh(std::span<const Path> paths, Waves waves) {
  waves_ = waves;
  std::map<std::string, std::set<std::string>> byFolder;
  std::set<std::string> whole;
  for (const Path& path : paths) {
    if (!isWithin(path, project_.root) || path == project_.root) continue;
    const std::string name = relative(path);
    byFolder[name.substr(0, name.rfind('/'))].insert(path.filename());
    // A folder that was moved or replaced sends no events for what it holds.
    if (folders_.contains(name)) whole.insert(name);
    const std::string inside = name + '/';
    for (auto below = folders_.lower_bound(inside); below != folders_.end() && below->first.starts_with(inside);
         ++below)
      whole.insert(below->first);
  }
  for (const auto& [name, names] : byFolder) {
    if (const auto folder = folders_.find(name); folder != folders_.end()) update(name, folder->second.scope, &names);
  }
  for (const auto& [name, folder] : folders_) {
    if (folder.isUnwatched) whole.insert(name);
  }
  std::erase_if(whole, [&](const std::string& name) { return !folders_.contains(name); });
  updateIfChanged({whole.begin(), whole.end()});
}

bool SourceTree::track(const Path& folder) {
  if (!isWithin(folder, project_.root)) return false;
  const std::string name = folder == project_.root ? "" : relative(folder);
  if (folders_.contains(name)) return false;
  const Path place = absolute(name + '/');
  std::vector<Entry> entries;
  Folder summary{.isUnwatched = isOutOfSight(name)};
  ignoringErrors([&] {
    for (StampedEntry& found : OpenFolder(place).list()) {
      summary.isUnwatched |= found.isLink;
      const bool settled = isSettled(found.stamp);
      entries.push_back({std::move(found), settled});
    }
  });
  listings_.forget(folder);
  store(name, std::move(summary), entries);
  return true;
}

void SourceTree::absorb(const Path& folder, std::span<const StampedEntry> added) {
  const std::string name = folder == project_.root ? "" : relative(folder);
  std::vector<Entry> entries = storedEntries(name);
  const std::vector<Entry> before = entries;
  for (const StampedEntry& entry : added) {
    if (!entryNamed(before, entry.name)) entries.push_back({entry});
  }
  std::ranges::sort(entries, {}, [](const Entry& entry) -> const std::string& { return entry.found.name; });
  listings_.forget(folder);
  store(name, folders_.at(name), entries);
}

std::vector<std::string> SourceTree::sourcesBelow(const std::string& foldedFolder) const {
  std::vector<std::string> paths;
  for (const auto& [name, folder] : folders_) {
    if (folder.scope == Scope::None || !(foldCase(folder.path) + '/').starts_with(foldedFolder)) continue;
    for (const Entry& entry : storedEntries(name)) {
      if (entry.isSource) paths.push_back(folder.path + '/' + toNfc(entry.found.name));
    }
  }
  std::ranges::sort(paths);
  return paths;
}

SourceSearch SourceTree::search(const std::string& pattern) {
  if (!namesakes_) {
    auto& index = namesakes_.emplace();
    for (const auto& [name, folder] : folders_) {
      if (folder.scope == Scope::None) continue;
      for (const Entry& entry : storedEntries(name)) {
        const std::string& file = entry.found.name;
        if (entry.isSource) index[namesakePattern(file)].insert((name + '/' + file).substr(sourceFolder_.size() + 1));
      }
    }
  }
  const std::set<std::string>& found = (*namesakes_)[pattern];
  return {project_.source, {found.begin(), found.end()}};
}

}  // namespace smelt
