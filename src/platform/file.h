#pragma once

#include <memory>

#include "platform/file_system.h"

namespace smelt {

class DiskFile;

/// An open file, read and written at any place. Each call throws an Error that names it.
class File {
 public:
  /// Only a regular file opens.
  static File toRead(const Path& path);
  /// Makes the file and its folders if they are missing.
  static File toUpdate(const Path& path);
  /// A new file beside `path` under a temporary name, whose errors name `path`.
  static File draftOf(const Path& path);

  File(File&&) noexcept;
  ~File();

  const Path& path() const { return path_; }
  FileStamp stamp() const;
  uint64_t size() const { return stamp().size; }

  /// Fills `bytes`, unless the file ends sooner. Returns how many it read.
  size_t read(uint64_t offset, std::span<uint8_t> bytes) const;
  Bytes read(uint64_t offset, size_t count) const;
  void write(uint64_t offset, ByteView bytes) const;
  /// Writes all of `bytes` at the file's end, which is `end`, or none of them.
  void append(uint64_t end, ByteView bytes) const;
  void resize(uint64_t size) const;
  /// Unlike the destructor, it reports what the last writes have run into.
  void close();

  /// For std::lock_guard. Keeps out other processes that lock the file, but not other threads that use this object.
  void lock() const;
  void unlock() const;

 private:
  File(Path path, Path name, std::unique_ptr<DiskFile> file);

  Path path_;
  Path name_;  // for errors
  std::unique_ptr<DiskFile> file_;
};

/// Whether `name` is that of a draft whose process has ended.
bool isAbandonedTemporary(std::string_view name);

/// The first `count` bytes of a file, or fewer. None if it cannot be read.
Bytes readStart(const Path& path, size_t count);

}  // namespace smelt
