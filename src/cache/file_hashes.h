#pragma once

#include <optional>
#include <string>

#include "core/files.h"
#include "core/listings.h"

namespace smelt {

struct FileContent {
  Digest digest;
  uint64_t size = 0;

  bool operator==(const FileContent&) const = default;
};

/// The content hashes of source files, each remembered for as long as its file's stamp stays the same. Thread-safe.
class FileHashes {
 public:
  struct Known {
    FileStamp stamp;
    Digest digest;
  };

  /// Where they are kept.
  struct Table {
    std::function<std::optional<Known>(const Path&)> find;
    std::function<void(const Path&, const Known&)> keep;
  };

  FileHashes(Table table, Listings::Searcher searcher) : table_(std::move(table)), listings_(std::move(searcher)) {}

  /// Empty if there is no such file.
  std::optional<FileContent> contentOf(const Path& path) const;

  Listings& listings() { return listings_; }

  /// Whether the fact is still true.
  bool holds(const Dependency& dependency);

 private:
  Table table_;
  Listings listings_;
};

}  // namespace smelt
