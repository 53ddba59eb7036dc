#include "platform/disk.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <ctime>
#include <utility>

#include "platform/process.h"

namespace smelt {
namespace {

// Users need not tell a full quota from a full disk.
int failureOf(int64_t result) { return result >= 0 ? 0 : errno == EDQUOT ? ENOSPC : errno; }

int64_t inNanoseconds(const timespec& time) { return time.tv_sec * kNanosecondsPerSecond + time.tv_nsec; }

FileStatus statusFrom(const struct stat& status) {
  using enum FileStatus::Kind;
  return {S_ISREG(status.st_mode)   ? File
          : S_ISDIR(status.st_mode) ? Folder
          : S_ISLNK(status.st_mode) ? Link
                                    : Other,
          {static_cast<uint64_t>(status.st_size), status.st_ino, inNanoseconds(status.st_mtim),
           inNanoseconds(status.st_ctim)},
          status.st_dev};
}

class PosixFile : public DiskFile, public DiskLock {
 public:
  explicit PosixFile(int descriptor) : descriptor_(descriptor) {}
  PosixFile(const PosixFile&) = delete;
  ~PosixFile() override {
    if (descriptor_ >= 0) ::close(descriptor_);
  }

  int status(FileStatus& status) override {
    struct stat found{};
    if (fstat(descriptor_, &found) != 0) return errno;
    status = statusFrom(found);
    return 0;
  }
  int read(uint64_t offset, std::span<uint8_t> bytes, size_t& count) override {
    const ssize_t result = pread(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    count = std::max<ssize_t>(result, 0);
    return failureOf(result);
  }
  int write(uint64_t offset, ByteView bytes, size_t& count) override {
    const ssize_t result = pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    count = std::max<ssize_t>(result, 0);
    return failureOf(result);
  }
  int resize(uint64_t size) override { return failureOf(ftruncate(descriptor_, static_cast<off_t>(size))); }
  int setLocked(bool locked) override { return failureOf(flock(descriptor_, locked ? LOCK_EX : LOCK_UN)); }
  int close() override { return failureOf(::close(std::exchange(descriptor_, -1))); }

 private:
  int descriptor_;
};

// The system resolves its path once, and not again for each of its files.
class PosixFolder : public DiskFolder {
 public:
  explicit PosixFolder(const Path& path) : folder_(opendir(path.c_str())), failure_(errno) {}
  PosixFolder(const PosixFolder&) = delete;
  ~PosixFolder() override {
    if (folder_) closedir(folder_);
  }

  int list(bool stamps, std::vector<StampedEntry>& entries) override {
    if (!folder_) return failure_;
    for (errno = 0; const dirent* item = readdir(folder_); errno = 0) {
      const std::string_view name = item->d_name;
      if (name == "." || name == "..") continue;
      if (item->d_type == DT_DIR || (item->d_type == DT_REG && !stamps)) {
        entries.push_back({std::string(name), item->d_type == DT_DIR});
      } else if (std::optional<StampedEntry> entry = find(std::string(name))) {
        entries.push_back(std::move(*entry));
      } else if (errno != ENOENT) {
        return errno;
      }
    }
    return errno;
  }

  std::optional<StampedEntry> find(std::string name) override {
    struct stat status{};
    if (!folder_ || fstatat(dirfd(folder_), name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) return std::nullopt;
    StampedEntry entry{std::move(name), false, S_ISLNK(status.st_mode)};
    if (entry.isLink && fstatat(dirfd(folder_), entry.name.c_str(), &status, 0) != 0) return entry;
    entry.isFolder = S_ISDIR(status.st_mode);
    if (S_ISREG(status.st_mode)) entry.stamp = statusFrom(status).stamp;
    return entry;
  }

 private:
  DIR* folder_;
  int failure_;
};

class PosixDisk : public Disk {
 public:
  int status(const Path& path, bool followsLinks, FileStatus& status) override {
    struct stat found{};
    if (fstatat(AT_FDCWD, path.c_str(), &found, followsLinks ? 0 : AT_SYMLINK_NOFOLLOW) != 0) return errno;
    status = statusFrom(found);
    return 0;
  }

  int open(const Path& path, DiskFile::Access access, std::unique_ptr<DiskFile>& file) override {
    // A named pipe must not block.
    constexpr std::array kFlags{O_RDONLY | O_NONBLOCK, O_RDWR | O_CREAT, O_WRONLY | O_CREAT | O_EXCL};
    const int descriptor = ::open(path.c_str(), kFlags[static_cast<size_t>(access)] | O_CLOEXEC, 0666);
    if (descriptor >= 0) file = std::make_unique<PosixFile>(descriptor);
    return failureOf(descriptor);
  }

  std::unique_ptr<DiskFolder> openFolder(const Path& path) override { return std::make_unique<PosixFolder>(path); }

  int rename(const Path& from, const Path& to, bool replaces) override {
    if (replaces) return failureOf(std::rename(from.c_str(), to.c_str()));
#ifdef __linux__
    // FAT has no links, and network and WSL file systems lack this flag.
    const int failure = failureOf(renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE));
    if (failure != EINVAL) return failure;
#endif
    return failureOf(link(from.c_str(), to.c_str()) == 0 ? unlink(from.c_str()) : -1);
  }

  int remove(const Path& path) override { return failureOf(std::remove(path.c_str())); }
  int makeFolder(const Path& path) override { return failureOf(mkdir(path.c_str(), 0777)); }

  int resolve(const Path& path, Path& real) override {
    std::array<char, PATH_MAX> text;
    if (!realpath(path.c_str(), text.data())) return errno;
    real = text.data();
    return 0;
  }

  Path absolute(const Path& path) override {
    std::array<char, PATH_MAX> text;
    return path.isAbsolute() || !getcwd(text.data(), text.size()) ? path : text.data() / path;
  }

  bool isWritable(const Path& path) override { return access(path.c_str(), W_OK) == 0; }

  int lockFolder(const Path& path, FolderLock::Mode mode, bool waits, std::unique_ptr<DiskLock>& lock) override {
    const int descriptor = ::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0) return errno;
    lock = std::make_unique<PosixFile>(descriptor);
    return failureOf(flock(descriptor, (mode == FolderLock::Mode::Shared ? LOCK_SH : LOCK_EX) | (waits ? 0 : LOCK_NB)));
  }

  bool mayIgnoreCase() const override { return false; }
};

}  // namespace

Disk& systemDisk() {
  static auto* const disk = new PosixDisk();
  return *disk;
}

int64_t fileSystemTime() {
  timespec now{};
  clock_gettime(CLOCK_REALTIME_COARSE, &now);
  return inNanoseconds(now);
}

Path temporaryFolder() {
  const std::string named = environmentVariable("TMPDIR");
  return named.empty() ? "/tmp" : named;
}

bool sendsAllEvents(const Path& folder) {
  struct statfs status{};
  return statfs(folder.c_str(), &status) == 0 && !isSharedFileSystem(static_cast<uint32_t>(status.f_type));
}

}  // namespace smelt
