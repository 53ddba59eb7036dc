#include "platform/open_folder.h"

#include <algorithm>
#include <cerrno>

#include "platform/disk.h"

namespace smelt {

OpenFolder::OpenFolder(Path path) : path_(std::move(path)), folder_(currentDisk().openFolder(path_)) {}

OpenFolder::~OpenFolder() = default;

std::optional<StampedEntry> OpenFolder::find(std::string name) const { return folder_->find(std::move(name)); }

std::vector<StampedEntry> OpenFolder::list(bool stamps) const {
  std::vector<StampedEntry> entries;
  const int failure = folder_->list(stamps, entries);
  if (failure && failure != ENOENT && failure != ENOTDIR && failure != EILSEQ)
    throwSystemError("file.read", "list", path_, failure);
  std::ranges::sort(entries, {}, &StampedEntry::name);
  return entries;
}

bool isSettled(const FileStamp& stamp) {
  // A time without a fraction comes from a file system that keeps whole seconds, or like FAT, every other second.
  const int64_t tick = stamp.changed % kNanosecondsPerSecond == 0 ? 2 * kNanosecondsPerSecond : 1;
  return stamp.changed + tick <= fileSystemTime();
}

bool isLocked(const Path& folder) {
  std::unique_ptr<DiskLock> lock;
  return currentDisk().lockFolder(folder, FolderLock::Mode::Exclusive, false, lock) == EAGAIN;
}

}  // namespace smelt
