#include "platform/file_system.h"

#include <algorithm>
#include <cerrno>

#include <fmt/core.h>

#include "platform/disk.h"
#include "platform/error.h"
#include "platform/file.h"
#include "platform/interrupts.h"

namespace smelt {
namespace {

using Kind = FileStatus::Kind;

constexpr size_t kPartBytes = size_t{256} << 10;

std::optional<FileStatus> statusOf(const Path& path, bool followsLinks) {
  FileStatus status;
  return currentDisk().status(path, followsLinks, status) == 0 ? std::optional(status) : std::nullopt;
}

size_t sizeToRead(const File& file) {
  const uint64_t size = file.size();
  if (size <= kMaxFileBytes) return size;
  throw Error("file.too-large", fmt::format("is over the limit of {} GiB", kMaxFileBytes >> 30)).in(file.path());
}

// Writes a draft and renames it. Returns the errno value of that last step.
int writeThroughDraft(const Path& path, const ByteStream& stream, bool replaces) {
  const InterruptDelay delay;
  Path draft;
  try {
    File file = File::draftOf(path);
    draft = file.path();
    uint64_t end = 0;
    stream([&](ByteView part) {
      file.write(end, part);
      end += part.size();
    });
    file.close();
  } catch (...) {
    if (!draft.empty()) removeFile(draft);
    throw;
  }
  const int failure = currentDisk().rename(draft, path, replaces);
  if (failure) removeFile(draft);
  return failure;
}

}  // namespace

std::optional<FileStamp> stampOf(const Path& path) {
  const std::optional<FileStatus> status = statusOf(path, true);
  return status && status->kind == Kind::File ? std::optional(status->stamp) : std::nullopt;
}

bool isFolder(const Path& path) { return statusOf(path, true).value_or(FileStatus()).kind == Kind::Folder; }
bool isLink(const Path& path) { return statusOf(path, false).value_or(FileStatus()).kind == Kind::Link; }
bool isTaken(const Path& path) { return statusOf(path, false).has_value(); }
bool isWritable(const Path& path) { return currentDisk().isWritable(path); }
bool mayIgnoreCase() { return currentDisk().mayIgnoreCase(); }

bool isSameFile(const Path& a, const Path& b) {
  const std::optional<FileStatus> first = statusOf(a, true);
  const std::optional<FileStatus> second = statusOf(b, true);
  if (!first || !second) return false;
  // Some network shares number no files.
  if (first->stamp.inode == 0) return realPath(a) == realPath(b);
  return first->device == second->device && first->stamp.inode == second->stamp.inode;
}

Bytes readFile(const Path& path) {
  const File file = File::toRead(path);
  return file.read(0, sizeToRead(file));
}

ByteStream streamOfFile(Path path) {
  return [path = std::move(path)](const ByteSink& sink) {
    const File file = File::toRead(path);
    const uint64_t size = sizeToRead(file);
    Bytes part(std::min<uint64_t>(kPartBytes, size));
    for (uint64_t at = 0; at < size; at += part.size()) {
      part.resize(file.read(at, std::span(part).first(std::min<uint64_t>(part.size(), size - at))));
      if (part.empty()) break;
      sink(part);
    }
  };
}

std::vector<FolderEntry> listFolder(const Path& folder) {
  std::vector<FolderEntry> entries;
  for (StampedEntry& entry : OpenFolder(folder.empty() ? "." : folder).list(false))
    entries.push_back({std::move(entry.name), entry.isFolder, entry.isLink});
  return entries;
}

void writeFile(const Path& path, ByteView bytes) { writeFile(path, std::span(&bytes, 1)); }

void writeFile(const Path& path, std::span<const ByteView> parts) {
  writeStream(path, [&](const ByteSink& sink) { std::ranges::for_each(parts, sink); });
}

void writeStream(const Path& path, const ByteStream& stream) {
  if (const std::optional<FileStatus> status = statusOf(path, true); status && status->kind != Kind::File)
    throw Error("file.write", "cannot write: it exists and is not a regular file").in(path);
  if (const int failure = writeThroughDraft(path, stream, true)) throwSystemError("file.write", "write", path, failure);
}

bool createFile(const Path& path, ByteView bytes) {
  const int failure = writeThroughDraft(path, [&](const ByteSink& sink) { sink(bytes); }, false);
  if (failure && failure != EEXIST) throwSystemError("file.write", "write", path, failure);
  return !failure;
}

bool removeFile(const Path& path) { return currentDisk().remove(path) == 0; }

void removeFolderTree(const Path& folder) {
  std::vector<StampedEntry> entries;
  if (statusOf(folder, false).value_or(FileStatus()).kind == Kind::Folder)
    currentDisk().openFolder(folder)->list(false, entries);
  for (const StampedEntry& entry : entries) {
    entry.isFolder && !entry.isLink ? removeFolderTree(folder / entry.name) : void(removeFile(folder / entry.name));
  }
  removeFile(folder);
}

int tryToMakeFolders(const Path& folder) {
  if (folder.empty() || isFolder(folder)) return 0;
  const Path parent = folder.parent();
  int failure = parent == folder ? ENOENT : tryToMakeFolders(parent);
  if (!failure) failure = currentDisk().makeFolder(folder);
  return failure != EEXIST ? failure : isFolder(folder) ? 0 : ENOTDIR;
}

void makeFolders(const Path& folder) {
  if (const int failure = tryToMakeFolders(folder)) throwSystemError("file.write", "make the folder", folder, failure);
}

void moveFile(const Path& from, const Path& to) {
  makeFolders(to.parent());
  if (const int failure = currentDisk().rename(from, to, true)) throwSystemError("file.write", "write", to, failure);
}

Path absolutePath(const Path& path) { return currentDisk().absolute(path.empty() ? "." : path); }

Path checkedRealPath(const Path& path) {
  Path existing = absolutePath(path);
  std::string rest;
  for (;;) {
    Path real;
    const int failure = currentDisk().resolve(existing, real);
    if (!failure) return rest.empty() ? real : (real / rest.substr(1)).normal();
    const bool isMissing = failure == ENOENT || failure == ENOTDIR || failure == EILSEQ;
    if (!isMissing) throwSystemError("file.read", "resolve the path", path, failure);
    if (existing.parent() == existing) return absolutePath(path).normal();
    rest.insert(0, '/' + existing.filename().text());
    existing = existing.parent();
  }
}

Path realPath(const Path& path) {
  try {
    return checkedRealPath(path);
  } catch (const Error&) {
    return absolutePath(path).normal();
  }
}

FolderLock::FolderLock(const Path& path, Mode mode) {
  makeFolders(path);
  if (const int failure = currentDisk().lockFolder(path, mode, true, lock_))
    throwSystemError("file.lock", "lock", path, failure);
}

FolderLock::~FolderLock() = default;

}  // namespace smelt
