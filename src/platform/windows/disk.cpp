#include "platform/disk.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>

#include <fmt/core.h>

#include "platform/process.h"
#include "platform/windows/system.h"

namespace smelt {
namespace {

using namespace windows;

// Virus scanners, indexers and editors hold a file for a moment after each change. This long, they are waited for.
constexpr DWORD kPatienceMilliseconds = 2000;
constexpr size_t kMaxTransferBytes = size_t{1} << 30;
// A lock on Windows also stops reads, so it covers a byte that no file reaches.
constexpr uint64_t kLockedByte = uint64_t{1} << 62;

// From tenths of a microsecond since 1601.
int64_t sinceUnixEpoch(int64_t ticks) { return (ticks - 116'444'736'000'000'000) * 100; }

// FAT keeps no time of change.
FileStamp stampFrom(LARGE_INTEGER size, uint64_t number, LARGE_INTEGER written, LARGE_INTEGER changed) {
  return {static_cast<uint64_t>(size.QuadPart), number, sinceUnixEpoch(written.QuadPart),
          sinceUnixEpoch(changed.QuadPart ? changed.QuadPart : written.QuadPart)};
}

// OneDrive's files are reparse points too, but stand for no other path.
bool isLinkTag(DWORD attributes, DWORD tag) {
  return (attributes & FILE_ATTRIBUTE_REPARSE_POINT) && (tag == 0 || IsReparseTagNameSurrogate(tag));
}

int statusOfHandle(HANDLE handle, FileStatus& status) {
  status = {};
  if (GetFileType(handle) != FILE_TYPE_DISK) return 0;
  BY_HANDLE_FILE_INFORMATION file;
  FILE_BASIC_INFO times;
  if (!GetFileInformationByHandle(handle, &file) ||
      !GetFileInformationByHandleEx(handle, FileBasicInfo, &times, sizeof(times)))
    return lastFailure();
  const LARGE_INTEGER size{{file.nFileSizeLow, static_cast<LONG>(file.nFileSizeHigh)}};
  status = {
      file.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? FileStatus::Kind::Folder : FileStatus::Kind::File,
      stampFrom(size, uint64_t{file.nFileIndexHigh} << 32 | file.nFileIndexLow, times.LastWriteTime, times.ChangeTime),
      file.dwVolumeSerialNumber};
  return 0;
}

template <class Attempt>
int patiently(Attempt attempt) {
  int failure = attempt();
  for (DWORD pause = 1; failure == EBUSY && 2 * pause <= kPatienceMilliseconds; pause *= 2) {
    Sleep(pause);
    failure = attempt();
  }
  return failure;
}

OVERLAPPED placeAt(uint64_t offset) {
  OVERLAPPED place{};
  place.Offset = static_cast<DWORD>(offset);
  place.OffsetHigh = static_cast<DWORD>(offset >> 32);
  return place;
}

class WindowsFile : public DiskFile, public DiskLock {
 public:
  explicit WindowsFile(Handle handle) : handle_(std::move(handle)) {}

  int status(FileStatus& status) override { return statusOfHandle(handle_.get(), status); }
  int read(uint64_t offset, std::span<uint8_t> bytes, size_t& count) override {
    OVERLAPPED place = placeAt(offset);
    DWORD done = 0;
    const bool succeeded =
        ReadFile(handle_.get(), bytes.data(), std::min(bytes.size(), kMaxTransferBytes), &done, &place);
    count = done;
    return succeeded || GetLastError() == ERROR_HANDLE_EOF ? 0 : lastFailure();
  }
  int write(uint64_t offset, ByteView bytes, size_t& count) override {
    OVERLAPPED place = placeAt(offset);
    DWORD done = 0;
    const bool succeeded =
        WriteFile(handle_.get(), bytes.data(), std::min(bytes.size(), kMaxTransferBytes), &done, &place);
    count = done;
    return succeeded ? 0 : lastFailure();
  }
  int resize(uint64_t size) override {
    FILE_END_OF_FILE_INFO end{{.QuadPart = static_cast<LONGLONG>(size)}};
    return SetFileInformationByHandle(handle_.get(), FileEndOfFileInfo, &end, sizeof(end)) ? 0 : lastFailure();
  }
  int setLocked(bool locked) override {
    OVERLAPPED place = placeAt(kLockedByte);
    return locked ? lock(LOCKFILE_EXCLUSIVE_LOCK) : UnlockFileEx(handle_.get(), 0, 1, 0, &place) ? 0 : lastFailure();
  }
  int close() override { return CloseHandle(handle_.release()) ? 0 : lastFailure(); }

  int lock(DWORD flags) {
    OVERLAPPED place = placeAt(kLockedByte);
    if (LockFileEx(handle_.get(), flags, 0, 1, 0, &place)) return 0;
    return GetLastError() == ERROR_LOCK_VIOLATION ? EAGAIN : lastFailure();
  }

 private:
  Handle handle_;
};

// A listing has the stamps, and opening each file for its own would take many times as long.
class WindowsFolder : public DiskFolder {
 public:
  explicit WindowsFolder(Path path) : path_(std::move(path)) {}

  int list(bool, std::vector<StampedEntry>& entries) override {
    const Handle folder = openHandle(nativePath(path_), FILE_LIST_DIRECTORY | FILE_READ_ATTRIBUTES);
    if (!folder) return lastFailure();
    FileStatus status;
    if (const int failure = statusOfHandle(folder.get(), status)) return failure;
    if (status.kind != FileStatus::Kind::Folder) return ENOTDIR;
    std::vector<uint64_t> buffer(size_t{1} << 13);
    while (GetFileInformationByHandleEx(folder.get(), FileIdBothDirectoryInfo, buffer.data(), 8 * buffer.size())) {
      for (const char* at = reinterpret_cast<const char*>(buffer.data()); at;) {
        const auto& item = *reinterpret_cast<const FILE_ID_BOTH_DIR_INFO*>(at);
        add(item, entries);
        at = item.NextEntryOffset ? at + item.NextEntryOffset : nullptr;
      }
    }
    return GetLastError() == ERROR_NO_MORE_FILES ? 0 : lastFailure();
  }

  std::optional<StampedEntry> find(std::string name) override {
    if (!listing_) {
      list(true, listing_.emplace());
      std::ranges::sort(*listing_, {}, &StampedEntry::name);
    }
    const auto found = std::ranges::lower_bound(*listing_, name, {}, &StampedEntry::name);
    return found != listing_->end() && found->name == name ? std::optional(*found) : std::nullopt;
  }

 private:
  void add(const FILE_ID_BOTH_DIR_INFO& item, std::vector<StampedEntry>& entries) const {
    std::string name = toNarrow({item.FileName, item.FileNameLength / sizeof(wchar_t)});
    if (name == "." || name == "..") return;
    // For a reparse point, that field holds its tag.
    if (isLinkTag(item.FileAttributes, item.EaSize)) {
      StampedEntry entry = entryOf(systemDisk(), path_, name).value_or(StampedEntry{name});
      entry.isLink = true;
      entries.push_back(std::move(entry));
    } else if (item.FileAttributes & FILE_ATTRIBUTE_DIRECTORY) {
      entries.push_back({std::move(name), true});
    } else {
      entries.push_back({std::move(name), false, false,
                         stampFrom(item.EndOfFile, item.FileId.QuadPart, item.LastWriteTime, item.ChangeTime)});
    }
  }

  Path path_;
  std::optional<std::vector<StampedEntry>> listing_;
};

// Windows replaces no file that is open, but it moves one aside if its holder allows that, as smelt's own server does.
int replaceOpenFile(const std::wstring& from, const std::wstring& to) {
  static std::atomic<unsigned> counter;
  const DWORD attributes = GetFileAttributesW(to.c_str());
  if (attributes == INVALID_FILE_ATTRIBUTES || (attributes & (FILE_ATTRIBUTE_READONLY | FILE_ATTRIBUTE_DIRECTORY)))
    return EACCES;
  const std::wstring aside =
      to.substr(0, to.rfind('\\')) + toWide(fmt::format("\\.smelt-tmp-{}-old{}", processId(), counter++));
  if (!MoveFileExW(to.c_str(), aside.c_str(), 0)) return lastFailure();
  const int failure = MoveFileExW(from.c_str(), to.c_str(), 0) ? 0 : lastFailure();
  if (!failure || !MoveFileExW(aside.c_str(), to.c_str(), 0)) DeleteFileW(aside.c_str());
  return failure;
}

class WindowsDisk : public Disk {
 public:
  int status(const Path& path, bool followsLinks, FileStatus& status) override {
    const std::wstring native = nativePath(path);
    const Handle handle =
        openHandle(native, FILE_READ_ATTRIBUTES, OPEN_EXISTING, followsLinks ? 0 : FILE_FLAG_OPEN_REPARSE_POINT);
    if (!handle) return lastFailure();
    if (const int failure = statusOfHandle(handle.get(), status)) return failure;
    FILE_ATTRIBUTE_TAG_INFO tag{};
    if (!followsLinks && GetFileInformationByHandleEx(handle.get(), FileAttributeTagInfo, &tag, sizeof(tag)) &&
        isLinkTag(tag.FileAttributes, tag.ReparseTag))
      status.kind = FileStatus::Kind::Link;
    return 0;
  }

  int open(const Path& path, DiskFile::Access access, std::unique_ptr<DiskFile>& file) override {
    constexpr std::array<DWORD, 3> kRights{GENERIC_READ, GENERIC_READ | GENERIC_WRITE, GENERIC_WRITE};
    constexpr std::array<DWORD, 3> kDispositions{OPEN_EXISTING, OPEN_ALWAYS, CREATE_NEW};
    const std::wstring native = nativePath(path);
    return patiently([&] {
      Handle handle =
          openHandle(native, kRights[static_cast<size_t>(access)], kDispositions[static_cast<size_t>(access)]);
      if (!handle) return lastFailure();
      file = std::make_unique<WindowsFile>(std::move(handle));
      return 0;
    });
  }

  std::unique_ptr<DiskFolder> openFolder(const Path& path) override { return std::make_unique<WindowsFolder>(path); }

  int rename(const Path& from, const Path& to, bool replaces) override {
    const std::wstring source = nativePath(from);
    const std::wstring target = nativePath(to);
    if (source.empty() || target.empty()) return EILSEQ;
    return patiently([&] {
      if (MoveFileExW(source.c_str(), target.c_str(), replaces ? MOVEFILE_REPLACE_EXISTING : 0)) return 0;
      const int failure = lastFailure();
      return replaces && (failure == EACCES || failure == EBUSY) ? replaceOpenFile(source, target) : failure;
    });
  }

  int remove(const Path& path) override {
    const std::wstring native = nativePath(path);
    const DWORD attributes = GetFileAttributesW(native.c_str());
    if (attributes == INVALID_FILE_ATTRIBUTES) return lastFailure();
    const auto removeIt = attributes & FILE_ATTRIBUTE_DIRECTORY ? RemoveDirectoryW : DeleteFileW;
    return patiently([&] { return removeIt(native.c_str()) ? 0 : lastFailure(); });
  }

  int makeFolder(const Path& path) override {
    const std::wstring native = nativePath(path);
    return native.empty() ? EILSEQ : CreateDirectoryW(native.c_str(), nullptr) ? 0 : lastFailure();
  }

  int resolve(const Path& path, Path& real) override {
    const Handle handle = openHandle(nativePath(path), FILE_READ_ATTRIBUTES);
    if (!handle) return lastFailure();
    real = pathOfHandle(handle.get());
    // Some virtual drives cannot say.
    if (real.empty()) real = absolute(path).normal();
    return 0;
  }

  // Each drive has a working folder of its own, which "D:art" and "/art" start from.
  Path absolute(const Path& path) override {
    const std::string root(path.root());
    if (root.size() > 2) return path;
    const std::wstring start = toWide(root.empty() ? "." : root);
    const auto fill = [&](wchar_t* text, DWORD size) { return GetFullPathNameW(start.c_str(), size, text, nullptr); };
    return Path(toNarrow(filledText(fill))) / path.withoutRoot();
  }

  bool isWritable(const Path& path) override { return openHandle(nativePath(path), FILE_WRITE_DATA) != nullptr; }

  // Windows locks no folders, and a lock file in an output folder would ship, so it is kept with the temporary files.
  int lockFolder(const Path& path, FolderLock::Mode mode, bool waits, std::unique_ptr<DiskLock>& lock) override {
    Path real;
    if (const int failure = resolve(path, real)) return failure;
    const Path folder = temporaryFolder() / "smelt-locks";
    makeFolder(folder);
    const Path file = folder / fmt::format("{:016x}", std::hash<std::string>()(real.text()));
    Handle handle = openHandle(nativePath(file), GENERIC_READ | GENERIC_WRITE, OPEN_ALWAYS);
    if (!handle) return lastFailure();
    auto held = std::make_unique<WindowsFile>(std::move(handle));
    const int failure = held->lock((mode == FolderLock::Mode::Exclusive ? LOCKFILE_EXCLUSIVE_LOCK : 0) |
                                   (waits ? 0 : LOCKFILE_FAIL_IMMEDIATELY));
    lock = std::move(held);
    return failure;
  }

  bool mayIgnoreCase() const override { return true; }
};

}  // namespace

Disk& systemDisk() {
  static auto* const disk = new WindowsDisk();
  return *disk;
}

int64_t fileSystemTime() {
  FILETIME now;
  GetSystemTimeAsFileTime(&now);
  return sinceUnixEpoch(static_cast<int64_t>(uint64_t{now.dwHighDateTime} << 32 | now.dwLowDateTime));
}

Path temporaryFolder() {
  return toNarrow(filledText([](wchar_t* text, DWORD size) { return GetTempPathW(size, text); }));
}

bool sendsAllEvents(const Path& folder) { return !folder.isOnShare(); }

}  // namespace smelt
