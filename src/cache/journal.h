#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <unordered_map>

#include <deque>
#include "core/hash.h"
#include "platform/file.h"

namespace smelt {

/// Many small values in one file, where a file for each would cost far more than its content. Entries are only
/// appended, and the last of a name counts. Damage loses the entries that it touches; it is for the caller to check a
/// value's own bytes. Safe for many threads and processes.
class Journal {
 public:
  /// Opens nothing until it is first used.
  explicit Journal(Path path) : path_(std::move(path)) {}

  const Path& path() const { return path_; }

  /// Zero for a name without a value.
  size_t sizeOf(const Digest& name) { return find(name).size; }
  /// Empty for a name without a value.
  Bytes get(const Digest& name);
  /// An empty value removes the name.
  void put(const Digest& name, ByteView value);

  size_t count();
  /// How many stretches of the file hold no entry.
  size_t damagedStretches();

  /// Rewrites the file with just the values to `keep`, and returns how many others there were. Nobody else may be
  /// using the file.
  size_t keepOnly(const std::function<bool(const Digest& name, ByteView value)>& keep);

 private:
  struct Place {
    size_t offset = 0;
    size_t size = 0;
  };

  /// What has been read of the file.
  struct Index {
    /// Where each entry starts, by the first eight bytes of its name. A build that bakes one asset reads the whole
    /// file, so what the first reading finds is kept in the least room: sorted, with the last of equal names counting.
    std::deque<std::pair<uint64_t, size_t>> first;
    std::unordered_map<uint64_t, size_t> later;
    bool isFirstReading = true;
    size_t end = 0;
    bool endsInTornEntry = false;  // which starts at `end`
    bool isInDamage = false;
    size_t damagedStretches = 0;

    void add(const Digest& name, size_t size);
  };

  Place find(const Digest& name);
  /// Without looking for new entries.
  Place findKnown(const Digest& name);
  /// Those that have a value, in the order of the file.
  std::vector<std::pair<Digest, Place>> liveEntries();
  /// Reads what has been appended since the last call, and returns the file's size.
  size_t catchUp();
  const File& file();

  Path path_;
  std::mutex mutex_;
  std::optional<File> file_;
  Index index_;
};

}  // namespace smelt
