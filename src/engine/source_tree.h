#pragma once

#include <map>
#include <set>

#include "config/scan_rules.h"
#include "core/listings.h"
#include "engine/graph.h"

namespace smelt {

/// What the store says of the project's folders, and the changes that looking at them again finds, as dirty nodes.
///
/// The folder is the unit: it has a fingerprint of its entries' names and stamps, so an unchanged one costs a listing
/// and nothing else. Tracked are the folders of sources, and any other in which a node has looked. Not thread-safe.
class SourceTree {
 public:
  /// What is kept in memory of each folder.
  struct Folder {
    Scope scope = Scope::None;
    uint64_t fingerprint = 0;
    std::string path;  // from the source folder
    bool isEmpty = false;
    /// It holds links or lies behind one, or it is outside the scan, so it may change without an event.
    bool isUnwatched = false;
    std::map<std::string, uint64_t> heldBack;  // the counts of files that no importer takes, by extension
    std::vector<std::string> skipped;          // the folders that an engine generates or is told to ignore
    std::vector<Message> messages;

    static auto fields(auto& self) {
      return std::tie(self.scope, self.fingerprint, self.path, self.isEmpty, self.isUnwatched, self.heldBack,
                      self.skipped, self.messages);
    }
  };

  /// Where the nodes that a look dirties go.
  struct Waves {
    int readers = 0;
    int sources = 0;  // whose own files have changed
  };

  SourceTree(const Project& project, const Registry& registry, Store& store, Graph& graph, Listings& listings,
             bool isFrozen);

  /// Looks at all tracked folders. With `rulesChanged`, it applies the scan rules even to those that are as they were.
  void rescan(Waves waves, bool rulesChanged);
  /// Looks only at these files and folders.
  void refresh(std::span<const Path> paths, Waves waves);
  /// Starts tracking a folder in which a node has looked. Returns whether it was not tracked before.
  bool track(const Path& folder);
  /// Takes note of new files in one folder, without dirtying anything.
  void absorb(const Path& folder, std::span<const StampedEntry> entries);

  /// Grows whenever a look finds a change.
  size_t changes() const { return changes_; }
  /// By path from the root, which is empty for the root itself.
  const std::map<std::string, Folder>& folders() const { return folders_; }
  bool hasUnwatchedFolders() const;
  std::vector<std::string> sourcesBelow(const std::string& foldedFolder) const;
  SourceSearch search(const std::string& pattern);

  /// The sources that have come without a sidecar since the last call.
  std::vector<std::string> takeNewcomers() { return std::exchange(newcomers_, {}); }

  std::string relative(const Path& file) const { return file.text().substr(rootLength_); }
  Path absolute(const std::string& relative) const { return project_.root.text().substr(0, rootLength_) + relative; }

 private:
  struct Entry {
    StampedEntry found;
    bool isSettled = true;  // if not, it counts as changed at the next look
    bool isSource = false;

    static auto fields(auto& self) { return std::tie(self.found, self.isSettled, self.isSource); }
  };

  std::vector<Entry> storedEntries(const std::string& folder) const;
  void store(const std::string& name, Folder folder, const std::vector<Entry>& entries);
  void update(const std::string& name, Scope scope, const std::set<std::string>* onlyNames = nullptr);
  void updateIfChanged(const std::vector<std::string>& names);
  std::vector<Entry> classify(const std::string& name, std::vector<StampedEntry> found, Folder& folder,
                              std::map<std::string, Scope>& subfolders) const;
  void markDifferences(const std::string& name, const Folder& folder, const std::vector<Entry>& before,
                       const std::vector<Entry>& after);
  void markFileReaders(const std::string& folder, const Entry* before, const Entry* after);
  void markSource(const std::string& folder, const std::string& path, const std::string& name, bool exists,
                  const std::vector<Entry>& entries);
  bool isNeeded(const std::string& name, Scope scope) const;
  bool isOutOfSight(const std::string& name) const;
  void trackWayToSources();

  const Project& project_;
  const Registry& registry_;
  Store& store_;
  Graph& graph_;
  Listings& listings_;
  bool isFrozen_;
  size_t rootLength_;
  std::string sourceFolder_;

  std::map<std::string, Folder> folders_;
  /// The sources' paths from the source folder, by pattern. Few projects need it, so the first search makes it.
  std::optional<std::map<std::string, std::set<std::string>>> namesakes_;
  Waves waves_;
  bool rulesChanged_ = false;
  size_t changes_ = 0;
  std::vector<std::string> newcomers_;
};

}  // namespace smelt
