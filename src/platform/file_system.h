#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "platform/bytes.h"
#include "platform/path.h"

/// The operating system's files. Bakes read through Files instead, which records what they depend on.
namespace smelt {

class DiskLock;

/// No larger file is read. WebAssembly can address only 4 GiB in all.
constexpr size_t kMaxFileBytes = size_t{sizeof(size_t) > 4 ? 4 : 1} << 30;

/// What changes when a file does.
struct FileStamp {
  uint64_t size = 0;
  uint64_t inode = 0;
  int64_t modified = 0;  // nanoseconds since 1970
  int64_t changed = 0;   // likewise; unlike `modified`, no program can set it back

  bool operator==(const FileStamp&) const = default;
};

struct FolderEntry {
  std::string name;
  bool isFolder = false;
  bool isLink = false;
};

/// Empty unless `path` is a regular file.
std::optional<FileStamp> stampOf(const Path& path);

/// Now, in nanoseconds, by the clock that stamps files. It lags the system's by a few milliseconds.
int64_t fileSystemTime();

/// Links are followed.
bool isFolder(const Path& path);
bool isLink(const Path& path);
/// Whether anything has that name, even a link to nothing.
bool isTaken(const Path& path);
bool isWritable(const Path& path);
/// Whether a name may find a file that is spelt in another letter case, as on Windows and macOS.
bool mayIgnoreCase();
/// Whether both exist and are one file or folder.
bool isSameFile(const Path& a, const Path& b);

Bytes readFile(const Path& path);
/// Reads the file anew each time that it is called.
ByteStream streamOfFile(Path path);

/// The files and folders in `folder`, by name. Empty if there is no such folder.
std::vector<FolderEntry> listFolder(const Path& folder);

/// Makes missing folders, writes under a temporary name and renames, so `path` is always whole: old or new.
void writeFile(const Path& path, ByteView bytes);
void writeFile(const Path& path, std::span<const ByteView> parts);
/// If the stream throws, `path` stays as it was.
void writeStream(const Path& path, const ByteStream& stream);

/// Like writeFile, but leaves an existing file alone and returns false.
bool createFile(const Path& path, ByteView bytes);

/// Returns whether there was a file, or an empty folder, to remove.
bool removeFile(const Path& path);
/// Removes a folder with all that it holds. Links in it are not followed.
void removeFolderTree(const Path& folder);

/// Makes the folder and its missing parents.
void makeFolders(const Path& folder);
/// The same, but returns an errno value where that throws.
int tryToMakeFolders(const Path& folder);
/// Renames a file, in place of any at `to`, and makes missing folders.
void moveFile(const Path& from, const Path& to);

/// Absolute, with links followed as far as the path exists and can be read.
Path realPath(const Path& path);
/// Like realPath, but throws "file.read" for a loop of links or a folder that may not be read.
Path checkedRealPath(const Path& path);
/// From the working folder, without following links.
Path absolutePath(const Path& path);

Path temporaryFolder();

/// Holds a lock on a folder, across processes, until destroyed or the process ends.
class FolderLock {
 public:
  enum class Mode { Shared, Exclusive };

  /// Waits for the lock, and makes the folder if it is missing.
  FolderLock(const Path& path, Mode mode);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

 private:
  std::unique_ptr<DiskLock> lock_;
};

}  // namespace smelt
