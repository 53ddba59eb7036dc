#include "platform/disk.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

#include <fmt/core.h>

#include "platform/error.h"

namespace smelt {

std::optional<StampedEntry> entryOf(Disk& disk, const Path& folder, std::string name) {
  const Path path = folder / name;
  FileStatus status;
  if (disk.status(path, false, status) != 0) return std::nullopt;
  StampedEntry entry{std::move(name), false, status.kind == FileStatus::Kind::Link};
  if (entry.isLink && disk.status(path, true, status) != 0) return entry;
  entry.isFolder = status.kind == FileStatus::Kind::Folder;
  if (status.kind == FileStatus::Kind::File) entry.stamp = status.stamp;
  return entry;
}

bool isSharedFileSystem(uint32_t type) {
  // NFS, three of SMB, 9P, FUSE and Ceph.
  constexpr std::array<uint32_t, 7> kShares{0x6969, 0x517B, 0xFE534D42, 0xFF534D42, 0x01021997, 0x65735546, 0x00C36400};
  return std::ranges::count(kShares, type) > 0;
}

void throwSystemError(const char* code, const char* action, const Path& path, int number) {
  std::string cause = std::generic_category().message(number);
  std::string advice;
  if (number == EBUSY) {
    cause = "another program has it open";
    advice = "Close it there, and run the command again.";
  } else if (number == EILSEQ) {
    cause = "this system does not allow the name";
  } else if (number == ENOSPC) {
    cause = "No space left on device";
    advice = "Free some space, and run the command again.";
  }
  throw Error(code, fmt::format("cannot {}: {}", action, cause), advice).in(path.text());
}

}  // namespace smelt
