#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "core/hash.h"
#include "platform/file_system.h"

namespace smelt {

/// A bake that searches a folder depends only on the names that could answer its search, which a pattern stands for:
/// "rock.*" for those with that stem, or "*.meta" for those with that extension. Letter case does not count.
std::string namesakePattern(std::string_view name);
std::string extensionPattern(std::string_view name);
constexpr std::string_view kSubfolderPattern = ":folders";

/// The names in one folder, by pattern.
class FolderListing {
 public:
  explicit FolderListing(const Path& folder);

  /// By name, without the names that start with a dot.
  std::vector<FolderEntry> matching(const std::string& pattern) const;
  Digest digestOf(const std::string& pattern) const;

 private:
  std::unordered_map<std::string, std::vector<FolderEntry>> byPattern_;
};

/// The sources of a build whose names match a pattern, however deep they lie. A bake depends on this as one fact, where
/// a listing of each folder would cost it time and a record for every folder of the project.
struct SourceSearch {
  Path folder;                     // the source folder
  std::vector<std::string> found;  // from there, in order

  Digest digest() const;
};

/// Lists each folder once for all bakes, until it is told that the folder has changed: a pack may hold thousands of
/// models in one. Thread-safe.
class Listings {
 public:
  using Searcher = std::function<SourceSearch(const std::string& namesakePattern)>;

  explicit Listings(Searcher searcher) : searcher_(std::move(searcher)) {}

  SourceSearch search(const std::string& namesakePattern) const { return searcher_(namesakePattern); }
  std::shared_ptr<const FolderListing> of(const Path& folder);
  void forget(const Path& folder);

 private:
  Searcher searcher_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const FolderListing>> known_;
};

}  // namespace smelt
