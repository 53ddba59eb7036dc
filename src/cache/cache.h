#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "cache/journal.h"
#include "core/files.h"
#include "core/json_fwd.h"
#include "core/report.h"

namespace smelt {

struct Blob {
  Digest digest;
  uint64_t size = 0;

  bool operator==(const Blob&) const = default;
};

/// What an action gave. It holds no project path and no GUID, so it serves a source wherever that lies.
struct Record {
  std::vector<Dependency> dependencies;  // relative to the source's folder
  std::vector<Blob> blobs;
  std::shared_ptr<const Json> facts;  // what the importer needs in order to ship the blobs
  Report report;
};

/// Whether the blobs and facts are equal.
bool haveSameResult(const Record& a, const Record& b);

Bytes encodeRecords(std::span<const Record> records);
/// Empty if the bytes are not records.
std::optional<std::vector<Record>> decodeRecords(ByteView bytes);

/// As a cache keeps them: sealed with their key, so that those in the wrong place are as damaged as any other.
Bytes sealRecords(const Digest& key, std::span<const Record> records);
std::optional<std::vector<Record>> unsealRecords(const Digest& key, Bytes bytes);

/// What a key holds once `newest` is added: it comes first, and replaces one with the same dependencies.
std::vector<Record> withNewest(const Record& newest, std::span<const Record> older);

/// Two tables in a folder: blobs by their SHA-256, and records by action key. A large blob is a file; the small ones
/// share a journal, as the records do. Anything damaged is a miss. Safe for many threads and processes.
class Cache {
 public:
  /// The file that marks a cache. Backup programs know it, and skip the folder.
  static constexpr std::string_view kTagName = "CACHEDIR.TAG";

  /// Marks the folder. Builds share the cache; collecting garbage waits to have it alone.
  explicit Cache(Path folder, FolderLock::Mode mode = FolderLock::Mode::Shared);

  /// Whether smelt has marked the folder as its cache.
  static bool isMarked(const Path& folder);

  /// Lets others have the cache alone, while a resident engine is idle.
  void release();
  /// Takes it again. Returns false if it has been collected or deleted since, and so must be opened anew.
  bool resume();

  const Path& folder() const { return folder_; }

  Blob store(ByteView bytes) const;
  /// Removes a blob that turns out to be damaged.
  std::optional<Bytes> load(const Blob& blob) const;
  /// Checks the size only.
  bool has(const Blob& blob) const;

  /// Newest first. One key has several when the same source was baked with other dependencies.
  std::vector<Record> recordsOf(const Digest& key) const;
  void addRecord(const Digest& key, const Record& record) const;

  /// "ab/cdef...", which spreads a table's files over folders.
  static std::string fileNameOf(const Digest& digest);

  /// The parts, for looking after the cache.
  Journal& records() const { return records_; }
  Journal& smallBlobs() const { return smallBlobs_; }
  /// Stray files too.
  std::vector<Path> largeBlobs() const;
  /// The digest that such a file is named for.
  static std::optional<Digest> digestOf(const Path& file);

 private:
  Path pathOf(const Blob& blob) const;
  std::array<uint64_t, 2> journalInodes() const;

  Path folder_;
  std::optional<FolderLock> lock_;
  std::array<uint64_t, 2> inodesAtRelease_{};
  mutable Journal records_;
  mutable Journal smallBlobs_;
};

}  // namespace smelt
