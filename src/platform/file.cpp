#include "platform/file.h"

#include <atomic>
#include <cerrno>
#include <charconv>

#include <fmt/core.h>

#include <utility>
#include "platform/disk.h"
#include "platform/error.h"
#include "platform/large_bytes.h"
#include "platform/process.h"

namespace smelt {
namespace {

constexpr std::string_view kTemporaryPrefix = ".smelt-tmp-";

int openMakingFolders(const Path& path, DiskFile::Access access, std::unique_ptr<DiskFile>& file) {
  const int failure = currentDisk().open(path, access, file);
  if (failure != ENOENT) return failure;
  const int folderFailure = tryToMakeFolders(path.parent());
  return folderFailure ? folderFailure : currentDisk().open(path, access, file);
}

}  // namespace

File::File(Path path, Path name, std::unique_ptr<DiskFile> file)
    : path_(std::move(path)), name_(std::move(name)), file_(std::move(file)) {}
File::File(File&&) noexcept = default;
File::~File() = default;

File File::toRead(const Path& path) {
  std::unique_ptr<DiskFile> file;
  FileStatus status;
  int failure = currentDisk().open(path, DiskFile::Access::Read, file);
  if (!failure) failure = file->status(status);
  if (failure == EISDIR || status.kind == FileStatus::Kind::Folder)
    throw Error("file.read", "is a folder, not a file").in(path);
  if (failure) throwSystemError(failure == ENOENT ? "file.missing" : "file.read", "read", path, failure);
  if (status.kind != FileStatus::Kind::File) throw Error("file.read", "is not a regular file").in(path);
  return {path, path, std::move(file)};
}

File File::toUpdate(const Path& path) {
  std::unique_ptr<DiskFile> file;
  if (const int failure = openMakingFolders(path, DiskFile::Access::Update, file))
    throwSystemError("file.write", "write", path, failure);
  return {path, path, std::move(file)};
}

File File::draftOf(const Path& path) {
  static std::atomic<unsigned> counter;
  for (;;) {
    Path draft = path.parent() / fmt::format("{}{}-{}", kTemporaryPrefix, processId(), counter++);
    std::unique_ptr<DiskFile> file;
    const int failure = openMakingFolders(draft, DiskFile::Access::Create, file);
    if (!failure) return {std::move(draft), path, std::move(file)};
    if (failure != EEXIST) throwSystemError("file.write", "write", path, failure);
  }
}

FileStamp File::stamp() const {
  FileStatus status;
  if (const int failure = file_->status(status)) throwSystemError("file.read", "read", name_, failure);
  return status.stamp;
}

size_t File::read(uint64_t offset, std::span<uint8_t> bytes) const {
  size_t filled = 0;
  for (size_t count = 1; filled < bytes.size() && count > 0; filled += count) {
    if (const int failure = file_->read(offset + filled, bytes.subspan(filled), count))
      throwSystemError("file.read", "read", name_, failure);
  }
  return filled;
}

Bytes File::read(uint64_t offset, size_t count) const {
  Bytes bytes = largeBytes(count);
  bytes.resize(read(offset, std::span(bytes)));
  return bytes;
}

void File::write(uint64_t offset, ByteView bytes) const {
  for (size_t done = 0, count = 0; done < bytes.size(); done += count) {
    if (const int failure = file_->write(offset + done, bytes.subspan(done), count))
      throwSystemError("file.write", "write", name_, failure);
  }
}

void File::append(uint64_t end, ByteView bytes) const {
  try {
    write(end, bytes);
  } catch (const Error&) {
    resize(end);
    throw;
  }
}

void File::resize(uint64_t size) const {
  if (const int failure = file_->resize(size)) throwSystemError("file.write", "write", name_, failure);
}

void File::close() {
  if (const int failure = std::exchange(file_, nullptr)->close())
    throwSystemError("file.write", "write", name_, failure);
}

void File::lock() const {
  if (const int failure = file_->setLocked(true)) throwSystemError("file.lock", "lock", name_, failure);
}

void File::unlock() const { file_->setLocked(false); }

bool isAbandonedTemporary(std::string_view name) {
  if (!name.starts_with(kTemporaryPrefix)) return false;
  int owner = 0;
  std::from_chars(name.data() + kTemporaryPrefix.size(), name.data() + name.size(), owner);
  return owner > 0 && !isRunning(owner);
}

Bytes readStart(const Path& path, size_t count) {
  try {
    return File::toRead(path).read(0, count);
  } catch (const Error&) {
    return {};
  }
}

}  // namespace smelt
