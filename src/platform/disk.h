#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "platform/file_system.h"
#include "platform/open_folder.h"

/// The few calls that each system implements, and on which all other file functions are built. A call that returns an
/// `int` returns zero or an errno value.
namespace smelt {

constexpr int64_t kNanosecondsPerSecond = 1'000'000'000;

struct FileStatus {
  enum class Kind : uint8_t { File, Folder, Link, Other };

  Kind kind = Kind::Other;
  FileStamp stamp;
  uint64_t device = 0;
};

/// Held until it is destroyed, or the process ends.
class DiskLock {
 public:
  virtual ~DiskLock() = default;
};

class DiskFile {
 public:
  enum class Access : uint8_t {
    Read,
    Update,  // makes the file if it is missing
    Create,  // fails with EEXIST if it is not
  };

  virtual ~DiskFile() = default;

  virtual int status(FileStatus& status) = 0;
  /// These two may do only a part, and say how much in `count`.
  virtual int read(uint64_t offset, std::span<uint8_t> bytes, size_t& count) = 0;
  virtual int write(uint64_t offset, ByteView bytes, size_t& count) = 0;
  virtual int resize(uint64_t size) = 0;
  /// Keeps out other processes that lock the file, and waits for them.
  virtual int setLocked(bool locked) = 0;
  /// A network disk may only now find that it is full.
  virtual int close() = 0;
};

class DiskFolder {
 public:
  virtual ~DiskFolder() = default;

  /// In any order. Without `stamps`, those may be left zero.
  virtual int list(bool stamps, std::vector<StampedEntry>& entries) = 0;
  virtual std::optional<StampedEntry> find(std::string name) = 0;
};

class Disk {
 public:
  virtual ~Disk() = default;

  virtual int status(const Path& path, bool followsLinks, FileStatus& status) = 0;
  virtual int open(const Path& path, DiskFile::Access access, std::unique_ptr<DiskFile>& file) = 0;
  /// A folder that is missing fails once it is listed.
  virtual std::unique_ptr<DiskFolder> openFolder(const Path& path) = 0;
  /// Without `replaces`, it fails with EEXIST if the name is taken.
  virtual int rename(const Path& from, const Path& to, bool replaces) = 0;
  /// A file, a link or an empty folder.
  virtual int remove(const Path& path) = 0;
  virtual int makeFolder(const Path& path) = 0;
  /// The absolute path without links, and spelt as on the disk, of something that exists.
  virtual int resolve(const Path& path, Path& real) = 0;
  virtual Path absolute(const Path& path) = 0;
  virtual bool isWritable(const Path& path) = 0;
  /// Without `waits`, it fails with EAGAIN if the lock cannot be had now.
  virtual int lockFolder(const Path& path, FolderLock::Mode mode, bool waits, std::unique_ptr<DiskLock>& lock) = 0;
  /// Whether a name may find a file that is spelt in another letter case.
  virtual bool mayIgnoreCase() const = 0;
};

Disk& systemDisk();
/// The system's, unless the thread works for runOnDisk.
Disk& currentDisk();
/// Runs `work`, and the loops inside it, with all their files on `disk`.
void runOnDisk(Disk& disk, const std::function<void()>& work);

/// The entry that a listing has for `path`, from calls of Disk::status.
std::optional<StampedEntry> entryOf(Disk& disk, const Path& folder, std::string name);

/// Whether Linux's number for a kind of file system is that of a network or virtual-machine share.
bool isSharedFileSystem(uint32_t type);

/// Throws "cannot `action`", with the meaning of the errno value `number`.
[[noreturn]] void throwSystemError(const char* code, const char* action, const Path& path, int number);

}  // namespace smelt
